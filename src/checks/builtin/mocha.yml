roles: [test]
ecosystem: node
commands: [mocha, _mocha]
never: [-w, --watch, init]
extensions: [js, jsx, mjs, cjs, ts, tsx, mts, cts]
configs: [.mocharc.*]
sections: [[package.json, mocha]]
usual: [run: mocha]
selects: [-g=, --grep=, --config=]
drops: [-b, --bail, -R=, --reporter=, -O=, --reporter-option=, --reporter-options=]
reports: --no-bail --reporter json --reporter-option output="$STOPGATE_REPORT"
format: mocha-json
nothing: No test files found
rerun: "{suite} --grep {pattern}"
reads_packages: {}
sample:
  command: "mocha -g adds --no-bail --reporter json --reporter-option output=\"$STOPGATE_REPORT\""
  exit: 1
  report: |2
    {
      "stats": {
        "suites": 1,
        "tests": 1,
        "passes": 0,
        "pending": 0,
        "failures": 1,
        "start": "2026-12-30T07:55:42.698Z",
        "end": "2026-12-30T07:55:42.710Z",
        "duration": 12
      },
      "tests": [
        {
          "title": "adds the prices",
          "fullTitle": "cart adds the prices",
          "file": "/shop/test/cart.test.js",
          "duration": 7,
          "currentRetry": 0,
          "err": {
            "stack": "AssertionError [ERR_ASSERTION]: 13 == 7\n    at Context.<anonymous> (test/cart.test.js:6:38)\n    at process.processImmediate (node:internal/timers:483:21)",
            "message": "13 == 7",
            "generatedMessage": true,
            "name": "AssertionError",
            "code": "ERR_ASSERTION",
            "actual": "13",
            "expected": "7",
            "operator": "=="
          }
        }
      ],
      "pending": [],
      "failures": [
        {
          "title": "adds the prices",
          "fullTitle": "cart adds the prices",
          "file": "/shop/test/cart.test.js",
          "duration": 7,
          "currentRetry": 0,
          "err": {
            "stack": "AssertionError [ERR_ASSERTION]: 13 == 7\n    at Context.<anonymous> (test/cart.test.js:6:38)\n    at process.processImmediate (node:internal/timers:483:21)",
            "message": "13 == 7",
            "generatedMessage": true,
            "name": "AssertionError",
            "code": "ERR_ASSERTION",
            "actual": "13",
            "expected": "7",
            "operator": "=="
          }
        }
      ],
      "passes": []
    }
  finds: ["cart > adds the prices"]
