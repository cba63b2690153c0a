roles: [types]
ecosystem: go
commands: [go vet]
extensions: [go]
by_manifest: true
usual: [run: go vet ./...]
hooks: { go-vet-mod: go vet ./..., go-vet-repo-mod: go vet ./... }
selects: [-tags=, --tags=]
options_first: true
format: go-vet
nothing: matched no packages
compiles: [go]
subsumes: [go-build]
sample:
  command: "go vet ./..."
  exit: 1
  stderr: |2
    cart.go:4:2: self-assignment of n
  finds: ["cart.go:4"]
