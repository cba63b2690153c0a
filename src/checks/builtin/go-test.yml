roles: [test]
ecosystem: go
commands: [go test]
never: [-c, -bench*, -fuzz*, -update]
extensions: [go]
by_manifest: true
usual: [run: go test ./...]
selects: [-tags=, --tags=, -run=, -short]
drops: [-json, -failfast]
reports: -json
options_first: true
format: go-test-json
nothing: matched no packages
narrow: go-packages
suites: ""
rerun: "{suite} -run {pattern}"
compiles: [go]
subsumes: [go-build]
sample:
  command: "go test -json ./..."
  exit: 1
  stdout: |2
    {"Time":"2026-12-30T00:07:16.523673662Z","Action":"start","Package":"example.invalid/shop"}
    {"Time":"2026-12-30T00:07:16.527800681Z","Action":"run","Package":"example.invalid/shop","Test":"TestAdds"}
    {"Time":"2026-12-30T00:07:16.52782688Z","Action":"output","Package":"example.invalid/shop","Test":"TestAdds","Output":"=== RUN   TestAdds\n"}
    {"Time":"2026-12-30T00:07:16.527909384Z","Action":"output","Package":"example.invalid/shop","Test":"TestAdds","Output":"    cart_test.go:5: no\n"}
    {"Time":"2026-12-30T00:07:16.527945702Z","Action":"output","Package":"example.invalid/shop","Test":"TestAdds","Output":"--- FAIL: TestAdds (0.00s)\n"}
    {"Time":"2026-12-30T00:07:16.527954679Z","Action":"fail","Package":"example.invalid/shop","Test":"TestAdds","Elapsed":0}
    {"Time":"2026-12-30T00:07:16.527962003Z","Action":"output","Package":"example.invalid/shop","Output":"FAIL\n"}
    {"Time":"2026-12-30T00:07:16.528031864Z","Action":"output","Package":"example.invalid/shop","Output":"FAIL\texample.invalid/shop\t0.004s\n"}
    {"Time":"2026-12-30T00:07:16.528045279Z","Action":"fail","Package":"example.invalid/shop","Elapsed":0.004}
  finds: ["TestAdds"]
