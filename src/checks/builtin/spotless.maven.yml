roles: [format]
ecosystem: jvm
commands: [mvn, mvnw]
goals: ["spotless:check", "spotless:apply"]
extensions: ["*"]
configs: [pom.xml]
usual:
  - { when: spotless-maven-plugin, beside: [mvnw], run: "./mvnw spotless:check" }
  - { when: spotless-maven-plugin, run: "mvn spotless:check" }
drops: [-U, -q, --quiet, -o, --offline]
rewrites: { "spotless:apply": "spotless:check" }
checks: --offline
reports: --batch-mode --fail-at-end
writes: true
format: build
# The sample is written from the tool's documents, and was not recorded.
sample:
  command: "mvn spotless:check --offline --batch-mode"
  exit: 1
  stdout: |2
    [ERROR] Failed to execute goal com.diffplug.spotless:spotless-maven-plugin:2.44.0:check (default-cli) on project shop: The following files had format violations:
    [ERROR]     src/main/java/shop/Cart.java
    [ERROR]         @@ -3,1 +3,1 @@
    [ERROR]         -class··Cart·{}
    [ERROR]         +class·Cart·{}
    [ERROR] Run 'mvn spotless:apply' to fix these violations.
  finds: ["src/main/java/shop/Cart.java:1"]
