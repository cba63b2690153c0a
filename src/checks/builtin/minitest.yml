roles: [test]
ecosystem: ruby
commands: [ruby, minitest]
runs_bare: true
requires: ["*_test.rb", test/*, "*minitest/autorun"]
never: [-v, -c]
extensions: [rb]
exports: |
  export RUBYLIB="$STOPGATE_SUPPORT${RUBYLIB:+:$RUBYLIB}" RUBYOPT="${RUBYOPT-} -rstopgate_minitest"
format: build
sample:
  command: "ruby -Ilib test/cart_test.rb"
  exit: 1
  report: |2
    <testsuites><testcase name="CartTest::test_adds_the_prices" file="test/cart_test.rb" line="6"><failure>Minitest::Assertion: Expected: 7
      Actual: 4</failure></testcase><testcase name="CartTest::test_known_red" file="test/cart_test.rb" line="5"><failure>Minitest::Assertion: Expected: 0
      Actual: 1</failure></testcase></testsuites>
  finds: ["CartTest::test_adds_the_prices", "CartTest::test_known_red"]
