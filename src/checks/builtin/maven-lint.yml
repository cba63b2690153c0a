roles: [lint]
ecosystem: jvm
commands: [mvn, mvnw]
goals: ["checkstyle:check", "pmd:check", "spotbugs:check", "ktlint:check", "detekt:check"]
extensions: [java, kt, xml]
drops: [-U, -q, --quiet, -o, --offline]
rewrites: { "spotless:apply": "spotless:check" }
checks: --offline
reports: --batch-mode --fail-at-end
writes: true
format: build
# The sample is written from the tool's documents, and was not recorded.
sample:
  command: "mvn checkstyle:check --offline --batch-mode"
  exit: 1
  stdout: |2
    [INFO] --- checkstyle:3.6.0:check (default-cli) @ shop ---
    [INFO] There is 1 error reported by Checkstyle 9.3 with checks.xml ruleset.
    [ERROR] src/main/java/shop/Cart.java:[3,8] (imports) UnusedImports: Unused import - java.util.List.
    [INFO] BUILD FAILURE
  finds: ["src/main/java/shop/Cart.java:3"]
