roles: [test]
ecosystem: node
commands: [node, tsx]
requires: [--test]
never: [--watch]
extensions: [js, mjs, cjs, ts, mts, cts]
selects: [--test-name-pattern=]
drops: [--test-reporter=, --test-reporter-destination=, --test-update-snapshots, --test-shard=]
reports: --test-reporter="file://$STOPGATE_SUPPORT/node-test.mjs" --test-reporter-destination="$STOPGATE_REPORT"
options_first: true
format: junit
reads_packages: {}
sample:
  command: "node --test --test-reporter=\"file://$STOPGATE_SUPPORT/node-test.mjs\" --test-reporter-destination=\"$STOPGATE_REPORT\""
  exit: 1
  report: |2
    <testsuites><testcase name="cart &#62; is known red" file="/shop/test/cart.test.js" line="6"><failure>AssertionError: 6 == 0</failure></testcase><testcase name="cart &#62; adds the prices" file="/shop/test/cart.test.js" line="7"><failure>AssertionError: 13 == 7</failure></testcase></testsuites>
  finds: ["cart > is known red", "cart > adds the prices"]
