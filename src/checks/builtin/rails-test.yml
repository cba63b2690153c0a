roles: [test]
ecosystem: ruby
commands: [rails]
goals: [test]
extensions: [rb, erb]
configs: [config.ru]
usual: [{ beside: [bin/rails, test/test_helper.rb], run: bin/rails test }]
# System tests need a browser.
drops: [-f, --fail-fast, "test:system"]
exports: |
  export RUBYLIB="$STOPGATE_SUPPORT${RUBYLIB:+:$RUBYLIB}" RUBYOPT="${RUBYOPT-} -rstopgate_minitest"
format: junit
sample:
  command: "bin/rails test"
  exit: 1
  report: |2
    <testsuites><testcase name="CartTest::test_known_red" file="/shop/test/cart_test.rb" line="4"><failure>Minitest::Assertion: Expected: 0
      Actual: 1</failure></testcase><testcase name="CartTest::test_adds_the_prices" file="/shop/test/cart_test.rb" line="5"><failure>Minitest::Assertion: Expected: 7
      Actual: 4</failure></testcase></testsuites>
  finds: ["CartTest::test_known_red", "CartTest::test_adds_the_prices"]
