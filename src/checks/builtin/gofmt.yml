roles: [format]
ecosystem: go
commands: [gofmt, gofumpt, goimports]
extensions: [go]
by_manifest: true
usual: [run: gofmt .]
aliases: { go fmt: gofmt . }
hooks: { go-fmt: gofmt }
drops: [-w, -l, -d]
checks: -l
options_first: true
format: listing
fix: { options: -w }
hook_files: \.go$
sample:
  command: "gofmt -l ."
  exit: 0
  stdout: |2
    tax.go
  finds: ["tax.go"]
