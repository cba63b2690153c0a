roles: [test]
ecosystem: node
commands: [vitest]
never: [--watch, -w, watch, dev, --ui, bench, list, init, related, --changed, --merge-reports]
extensions: [js, jsx, mjs, cjs, ts, tsx, mts, cts]
configs: [vitest.config.*, vitest.workspace.*]
packages: [vitest]
usual: [run: vitest --passWithNoTests]
selects: [-c=, --config=, --project=, --dir=, --root=, -t=, --typecheck*, --browser*]
drops: [run, --run, -u, --update, --bail=, --reporter=, --outputFile*, --shard=]
checks: --run
reports: --bail=0 --reporter=json --reporter=dot --outputFile.json="$STOPGATE_REPORT"
format: vitest
narrow: imports
related: --passWithNoTests related
suites: ""
rerun: "{suite} -t {pattern}"
reads_packages: {}
sample:
  command: "vitest --globals --run --reporter=json --reporter=dot --outputFile.json=report"
  exit: 1
  stderr: |2
    ⎯⎯⎯⎯⎯⎯⎯ Failed Tests 1 ⎯⎯⎯⎯⎯⎯⎯

     FAIL  cart.test.js > adds
    AssertionError: expected 2 to be 3 // Object.is equality

    - Expected
    + Received

    - 3
    + 2

     ❯ cart.test.js:2:17
          1| test("adds", () => {
          2|   expect(1 + 1).toBe(3);
           |                 ^
          3| });
          4|

    ⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯[1/1]⎯
  report: |2
    {"numTotalTestSuites":1,"numPassedTestSuites":0,"numFailedTestSuites":1,"numPendingTestSuites":0,"numTotalTests":1,"numPassedTests":0,"numFailedTests":1,"numPendingTests":0,"numTodoTests":0,"snapshot":{"added":0,"failure":false,"filesAdded":0,"filesRemoved":0,"filesRemovedList":[],"filesUnmatched":0,"filesUpdated":0,"matched":0,"total":0,"unchecked":0,"uncheckedKeysByFile":[],"unmatched":0,"updated":0,"didUpdate":false},"startTime":1798589227284,"success":false,"testResults":[{"assertionResults":[{"ancestorTitles":[],"fullName":"adds","status":"failed","title":"adds","duration":18.24199100000004,"failureMessages":["AssertionError: expected 2 to be 3 // Object.is equality\n    at /shop/cart.test.js:2:17"],"meta":{},"tags":[]}],"startTime":1798589227757,"endTime":1798589227775.242,"status":"failed","message":"","name":"/shop/cart.test.js"}]}
  finds: ["adds"]
