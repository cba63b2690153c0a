roles: [test, types]
ecosystem: jvm
commands: [mvn, mvnw]
goals: [test, verify, package, install]
never: [deploy, "release:*", "*:run", "sonar:*", -DskipTests*, "*maven.test.skip"]
extensions: [java, kt, scala, groovy]
configs: [pom.xml]
usual:
  - { beside: [mvnw], run: ./mvnw test }
  - { run: mvn test }
selects: [-P=, -pl=, --projects=, -f=, --file=]
drops: [-X, --debug, -U, --update-snapshots, -ff, --fail-fast, -fae, --fail-at-end, -q, --quiet, -o, --offline]
rewrites: { install: verify, "spotless:apply": "spotless:check" }
checks: --offline
reports: --batch-mode --fail-at-end -Dmaven.test.failure.ignore=true
writes: true
format: build
report_files: "*-reports/TEST-*.xml"
rerun: -Dtest={class} -Dsurefire.failIfNoSpecifiedTests=false
sample:
  command: "mvn test --offline --batch-mode --fail-at-end -Dmaven.test.failure.ignore=true"
  exit: 0
  report: |2
    <?xml version="1.0" encoding="UTF-8"?>
    <testsuite name="shop.CartTest" time="0.335" tests="2" errors="0" skipped="0" failures="2">
      <testcase name="addsThePrices" classname="shop.CartTest" time="0.05">
        <failure message="expected:&lt;7&gt; but was:&lt;13&gt;" type="java.lang.AssertionError"><![CDATA[java.lang.AssertionError: expected:<7> but was:<13>
    	at shop.CartTest.addsThePrices(CartTest.java:12)
    ]]></failure>
      </testcase>
      <testcase name="knownRed" classname="shop.CartTest" time="0">
        <failure message="expected:&lt;0&gt; but was:&lt;6&gt;" type="java.lang.AssertionError"><![CDATA[java.lang.AssertionError: expected:<0> but was:<6>
    	at shop.CartTest.knownRed(CartTest.java:9)
    ]]></failure>
      </testcase>
    </testsuite>
  finds: ["addsThePrices", "knownRed"]
