roles: [test]
ecosystem: php
commands: [pest]
never: [--init, --watch, --mutate, --type-coverage, --dirty, --retry]
extensions: [php]
configs: [tests/Pest.php]
replaces: [phpunit]
usual: [run: pest]
selects: [-c=, --configuration=, --testsuite=, --group=, --exclude-group=, --filter=]
drops: [--bail, --stop-on-*, --update-snapshots, --log-junit=, --coverage-clover=, --coverage-html=, --coverage*, --min=]
reports: --no-coverage --log-junit "$STOPGATE_REPORT"
format: junit
nothing: No tests found
rerun: "{suite} --filter {pattern}"
# The sample is written from the tool's documents, and was not recorded.
sample:
  command: "pest --no-coverage --log-junit report"
  exit: 1
  report: |2
    <testsuites><testsuite name="Tests\Unit\CartTest" file="tests/Unit/CartTest.php" tests="1" failures="1">
      <testcase name="it adds with data set &quot;(3, 4)&quot;" file="tests/Unit/CartTest.php::it adds" class="Tests\Unit\CartTest" classname="Tests.Unit.CartTest">
        <failure type="PHPUnit\Framework\ExpectationFailedException">it addsFailed asserting that 12 is identical to 7.
    at tests/Unit/CartTest.php:4</failure>
      </testcase>
    </testsuite></testsuites>
  finds: ["it adds[\"(3, 4)\"]"]
