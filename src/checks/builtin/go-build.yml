roles: [types]
ecosystem: go
commands: [go build]
extensions: [go]
selects: [-tags=, --tags=]
options_first: true
writes: true
emits: true
format: go-build
sample:
  command: "go build ./..."
  exit: 1
  stderr: |2
    # example.invalid/shop
    ./cart.go:3:17: cannot use "1" (untyped string constant) as int value in variable declaration
  finds: ["./cart.go:3"]
