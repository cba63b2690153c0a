roles: [test]
ecosystem: node
commands: [jest]
never: [--watch, --watchAll, --init, --listTests, --clearCache, --findRelatedTests, --onlyChanged, -o]
extensions: [js, jsx, mjs, cjs, ts, tsx, mts, cts]
configs: [jest.config.*]
sections: [[package.json, jest]]
packages: [jest]
usual: [run: jest --passWithNoTests]
selects: [-c=, --config=, --selectProjects=, --projects=, -t=, --testPathPattern=, --testPathPatterns=]
drops: [-u, --updateSnapshot, --bail?, -b, --json, --outputFile=, --shard=]
reports: --bail=0 --watchman=false --json --outputFile="$STOPGATE_REPORT"
format: jest-json
narrow: imports
related: --passWithNoTests --findRelatedTests
suites: --runTestsByPath
rerun: "--runTestsByPath {suite} -t {pattern}"
reads_packages: {}
sample:
  command: "jest --noStackTrace --json --outputFile=report"
  exit: 1
  report: |2
    {"numFailedTestSuites":1,"numFailedTests":1,"numPassedTestSuites":0,"numPassedTests":0,"numPendingTestSuites":0,"numPendingTests":0,"numRuntimeErrorTestSuites":0,"numTodoTests":0,"numTotalTestSuites":1,"numTotalTests":1,"openHandles":[],"snapshot":{"added":0,"didUpdate":false,"failure":false,"filesAdded":0,"filesRemoved":0,"filesRemovedList":[],"filesUnmatched":0,"filesUpdated":0,"matched":0,"total":0,"unchecked":0,"uncheckedKeysByFile":[],"unmatched":0,"updated":0},"startTime":1798589228313,"success":false,"testResults":[{"assertionResults":[{"ancestorTitles":[],"duration":8,"failing":false,"failureDetails":[{"matcherResult":{"actual":2,"expected":3,"message":"expect(received).toBe(expected) // Object.is equality\n\nExpected: 3\nReceived: 2","name":"toBe","pass":false}}],"failureMessages":["Error: expect(received).toBe(expected) // Object.is equality\n\nExpected: 3\nReceived: 2\n    at Object.toBe (/shop/cart.test.js:2:17)\n    at Promise.finally.completed (/shop/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)\n    at new Promise (<anonymous>)\n    at callAsyncCircusFn (/shop/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)\n    at _callCircusTest (/shop/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)\n    at _runTestInContext (/shop/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)\n    at runTestWithContext (/shop/node_modules/jest-circus/build/jestAdapterInit.js:996:5)\n    at _runTestsForDescribeBlockOnce (/shop/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)\n    at _runTestsForDescribeBlock (/shop/node_modules/jest-circus/build/jestAdapterInit.js:824:5)\n    at run (/shop/node_modules/jest-circus/build/jestAdapterInit.js:789:3)\n    at runAndTransformResultsToJestFormat (/shop/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)\n    at jestAdapter (/shop/node_modules/jest-circus/build/runner.js:111:19)\n    at runTestInternal (/shop/node_modules/jest-runner/build/index.js:247:16)\n    at runTest (/shop/node_modules/jest-runner/build/index.js:315:7)"],"fullName":"adds","invocations":1,"location":null,"numPassingAsserts":0,"retryMessages":[],"retryReasons":[],"status":"failed","title":"adds","startAt":1798589228881}],"endTime":1798589228895,"message":"  ● adds\n\n    expect(received).toBe(expected) // Object.is equality\n\n    Expected: 3\n    Received: 2\n","name":"/shop/cart.test.js","startTime":1798589228521,"status":"failed","summary":""}],"wasInterrupted":false}
  finds: ["adds"]
