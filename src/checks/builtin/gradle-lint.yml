roles: [lint]
ecosystem: jvm
commands: [gradle, gradlew]
goals: [lint*, detekt*, ktlintCheck, checkstyle*, apiCheck]
never: [lintFix, "*Baseline"]
extensions: [java, kt, kts, xml]
drops: [--scan, --daemon, --refresh-dependencies, --auto-correct, --offline, --continue, --console=]
rewrites: { "*spotlessApply": spotlessCheck, "*ktlintFormat": ktlintCheck }
checks: --offline
reports: --continue --console=plain
writes: true
format: build
# The sample is written from the tool's documents, and was not recorded.
sample:
  command: "gradle ktlintCheck checkstyleMain --offline --continue --console=plain"
  exit: 1
  stderr: |2
    /shop/src/main/kotlin/Tax.kt:1:9 Missing spacing around "=" (standard:op-spacing)
    [ant:checkstyle] [ERROR] /shop/src/main/java/shop/Cart.java:3:8: Unused import - java.util.List. [UnusedImports]

    FAILURE: Build completed with 2 failures.
  finds: ["/shop/src/main/java/shop/Cart.java:3", "/shop/src/main/kotlin/Tax.kt:1"]
