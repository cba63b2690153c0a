roles: [test]
ecosystem: php
commands: [phpunit, simple-phpunit, paratest, artisan test]
never: [--list-*, --generate-*, --migrate-configuration]
extensions: [php]
configs: [phpunit.xml, phpunit.xml.dist, phpunit.dist.xml]
usual:
  - { beside: [artisan], run: php artisan test }
  - { run: phpunit }
selects: [-c=, --configuration=, --testsuite=, --group=, --exclude-group=, --filter=]
drops: [--stop-on-*, --log-junit=, --coverage-clover=, --coverage-html=, --coverage-xml=, --coverage-cobertura=, --coverage-php=, --coverage*, --min=]
reports: --no-coverage --log-junit "$STOPGATE_REPORT"
format: junit
nothing: No tests (?:executed|found)
rerun: "{suite} --filter {pattern}"
sample:
  command: "phpunit tests --no-coverage --log-junit \"$STOPGATE_REPORT\""
  exit: 1
  report: |2
    <?xml version="1.0" encoding="UTF-8"?>
    <testsuites>
      <testsuite name="/shop/tests" tests="2" assertions="2" errors="0" warnings="0" failures="2" skipped="0" time="0.017211">
        <testsuite name="CartTest" file="/shop/tests/CartTest.php" tests="2" assertions="2" errors="0" warnings="0" failures="2" skipped="0" time="0.017211">
          <testcase name="testKnownRed" class="CartTest" classname="CartTest" file="/shop/tests/CartTest.php" line="6" assertions="1" time="0.017083">
            <failure type="PHPUnit\Framework\ExpectationFailedException">CartTest::testKnownRed
    Failed asserting that 6 is identical to 0.

    /shop/tests/CartTest.php:6</failure>
          </testcase>
          <testcase name="testAddsThePrices" class="CartTest" classname="CartTest" file="/shop/tests/CartTest.php" line="7" assertions="1" time="0.000128">
            <failure type="PHPUnit\Framework\ExpectationFailedException">CartTest::testAddsThePrices
    Failed asserting that 13 is identical to 7.

    /shop/tests/CartTest.php:7</failure>
          </testcase>
        </testsuite>
      </testsuite>
    </testsuites>
  finds: ["testKnownRed", "testAddsThePrices"]
