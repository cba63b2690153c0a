roles: [test]
ecosystem: node
commands: [bun test]
never: [--watch, --hot]
extensions: [js, jsx, mjs, cjs, ts, tsx, mts, cts]
sections: [[bunfig.toml, "[test]"]]
usual: [run: bun test]
drops: [-u, --update-snapshots, --bail?, --reporter=, --reporter-outfile=]
reports: --reporter=junit --reporter-outfile="$STOPGATE_REPORT"
format: bun-junit
nothing: 0 test files matching|No tests found
suites: ""
rerun: "{suite} -t {pattern}"
reads_packages: {}
sample:
  command: "bun test --reporter=junit --reporter-outfile=report"
  exit: 1
  stdout: |2
    bun test v1.5.0 (9749a871a)
  stderr: |2
    cart.test.js:
    1 | test("adds", () => {
    2 |   expect(1 + 1).toBe(3);
                        ^
    error: expect(received).toBe(expected)

    Expected: 3
    Received: 2

          at <anonymous> (/shop/cart.test.js:2:17)
    (fail) adds [3.89ms]

     0 pass
     1 fail
     1 expect() calls
    Ran 1 test across 1 file. [68.00ms]
  report: |2
    <?xml version="1.0" encoding="UTF-8"?>
    <testsuites name="bun test" tests="1" assertions="1" failures="1" skipped="0" time="0.068780061">
      <testsuite name="cart.test.js" file="cart.test.js" tests="1" assertions="1" failures="1" skipped="0" time="0.025067102" hostname="host" timestamp="2026-12-30T00:07:08.992Z">
        <testcase name="adds" classname="" time="0.00389" file="cart.test.js" line="1" assertions="1">
          <failure type="AssertionError" message="expect(received).toBe(expected)&#10;&#10;Expected: 3&#10;Received: 2&#10;">AssertionError: expect(received).toBe(expected)&#10;&#10;Expected: 3&#10;Received: 2&#10;&#10;      at cart.test.js:2:17&#10;</failure>
        </testcase>
      </testsuite>
    </testsuites>
  finds: ["adds"]
