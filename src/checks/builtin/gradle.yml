roles: [test, types]
ecosystem: jvm
commands: [gradle, gradlew]
goals: [build, check, test*, "*Test", "*Tests", "*:build", "*:check", "*:test"]
never: [-t, --continuous, publish*, connected*, run, bootRun, sonar*]
never_with: [-x test, -x check, --exclude-task test]
extensions: [java, kt, kts, scala, groovy, gradle]
configs: [settings.gradle, settings.gradle.kts, build.gradle, build.gradle.kts]
inputs: [gradle.properties, libs.versions.toml]
usual:
  - { beside: [gradlew], run: ./gradlew check }
  - { run: gradle check }
selects: [-p=, --project-dir=, --tests=, -x=, --exclude-task=]
drops: [--scan, --daemon, --refresh-dependencies, --fail-fast, --offline, --continue, --console=]
rewrites: { "*spotlessApply": spotlessCheck, "*ktlintFormat": ktlintCheck }
checks: --offline
reports: --continue --console=plain --init-script "$STOPGATE_SUPPORT/stopgate.gradle"
writes: true
format: build
report_files: "*test-results/*TEST-*.xml"
sample:
  command: "gradle check --offline --continue --console=plain --init-script \"$STOPGATE_SUPPORT/stopgate.gradle\""
  exit: 1
  stdout: |2
    Welcome to Gradle 9.3.1!

    Here are the highlights of this release:
     - Test reporting improvements
     - Error and warning improvements
     - Build authoring improvements

    For more details see https://docs.gradle.org/9.3.1/release-notes.html

    To honour the JVM settings for this build a single-use Daemon process will be forked. For more on this, please refer to https://docs.gradle.org/9.3.1/userguide/gradle_daemon.html#sec:disabling_the_daemon in the Gradle documentation.
    Daemon will be stopped at the end of the build

    > Task :compileJava

    > Task :compileJava FAILED
    > Task :processResources NO-SOURCE
    > Task :processTestResources NO-SOURCE

    [Incubating] Problems report is available at: file:///shop/build/reports/problems/problems-report.html
    1 actionable task: 1 executed
  stderr: |2
    /shop/src/main/java/shop/Till.java:4: error: method total in class Cart cannot be applied to given types;
        int due() { return Cart.total(1, 2); }
                               ^
      required: int,int,int
      found:    int,int
      reason: actual and formal argument lists differ in length
    1 error

    FAILURE: Build failed with an exception.

    * What went wrong:
    Execution failed for task ':compileJava'.
    > Compilation failed; see the compiler output below.
      /shop/src/main/java/shop/Till.java:4: error: method total in class Cart cannot be applied to given types;
          int due() { return Cart.total(1, 2); }
                                 ^
        required: int,int,int
        found:    int,int
        reason: actual and formal argument lists differ in length
      1 error

    * Try:
    > Check your code and dependencies to fix the compilation error(s)
    > Run with --scan to get full insights from a Build Scan (powered by Develocity).

    BUILD FAILED in 33s
  finds: ["/shop/src/main/java/shop/Till.java:4"]
