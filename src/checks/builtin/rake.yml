# Only Rake can tell whether a task runs Minitest or RSpec, so both are made to report.
roles: [test]
ecosystem: ruby
commands: [rake]
runs_bare: true
goals: [default, test, spec, ci, "test:unit*", "spec:unit*"]
never: [-T, --tasks, release*, install*]
extensions: [rb]
configs: [Rakefile]
usual:
  - { when: TestTask, beside: [Gemfile], run: bundle exec rake test }
  - { when: TestTask, run: rake test }
exports: |
  export RUBYLIB="$STOPGATE_SUPPORT${RUBYLIB:+:$RUBYLIB}" RUBYOPT="${RUBYOPT-} -rstopgate_minitest"
  export SPEC_OPTS="${SPEC_OPTS-} --no-fail-fast -r stopgate_rspec -f progress -f StopgateFormatter"
format: build
sample:
  command: "rake test"
  exit: 1
  report: |2
    <testsuites><testcase name="CartTest::test_adds_the_prices" file="/shop/test/cart_test.rb" line="6"><failure>Minitest::Assertion: Expected: 7
      Actual: 4</failure></testcase><testcase name="CartTest::test_known_red" file="/shop/test/cart_test.rb" line="5"><failure>Minitest::Assertion: Expected: 0
      Actual: 1</failure></testcase></testsuites>
  finds: ["CartTest::test_adds_the_prices", "CartTest::test_known_red"]
