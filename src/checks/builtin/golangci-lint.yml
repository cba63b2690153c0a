roles: [lint]
ecosystem: go
commands: [golangci-lint run]
extensions: [go]
configs: [.golangci.*]
usual: [run: golangci-lint run]
hooks: { golangci-lint: golangci-lint run, golangci-lint-full: golangci-lint run }
actions: { golangci/golangci-lint-action: golangci-lint run }
selects: [--build-tags=, -c=, --config=]
drops: [--fix, --out-format=, --output.*, --max-issues-per-linter=, --max-same-issues=]
checks: --fix=false
reports: --max-issues-per-linter=0 --max-same-issues=0 --uniq-by-line=false --allow-parallel-runners
adds:
  - { when: '(?m)^version\s*[:=]\s*.?2', options: --output.text.path=stdout }
options_first: true
format: golangci-lint
sample:
  command: "golangci-lint run --default=none -E errcheck"
  exit: 1
  stdout: |2
    cart.go:6:10: Error return value of `os.Chdir` is not checked (errcheck)
    	os.Chdir("a")
    	        ^
    1 issues:
    * errcheck: 1
  finds: ["cart.go:6"]
