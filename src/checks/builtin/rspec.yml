roles: [test]
ecosystem: ruby
commands: [rspec]
never: [--init, --bisect, --only-failures, -n, --next-failure, --dry-run]
extensions: [rb]
configs: [.rspec, spec/spec_helper.rb]
usual:
  - { beside: [Gemfile], run: bundle exec rspec }
  - { run: rspec }
selects: [-t=, --tag=, -P=, --pattern=, --exclude-pattern=, -e=]
drops: [--fail-fast?, -f=, --format=, -o=, --out=]
exports: |
  export RUBYLIB="$STOPGATE_SUPPORT${RUBYLIB:+:$RUBYLIB}"
  export SPEC_OPTS="${SPEC_OPTS-} --no-fail-fast -r stopgate_rspec -f progress -f StopgateFormatter"
format: junit
suites: ""
rerun: "{suite}:{line}"
sample:
  command: "rspec"
  exit: 1
  report: |2
    <testsuites><testcase name="Cart &gt; is known red" file="./spec/cart_spec.rb" line="4"><failure>RSpec::Expectations::ExpectationNotMetError: expected: 0
         got: 1

    (compared using ==)</failure></testcase><testcase name="Cart &gt; adds the prices" file="./spec/cart_spec.rb" line="5"><failure>RSpec::Expectations::ExpectationNotMetError: expected: 7
         got: 4

    (compared using ==)</failure></testcase></testsuites>
  finds: ["Cart > is known red", "Cart > adds the prices"]
