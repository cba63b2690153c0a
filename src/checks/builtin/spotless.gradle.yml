roles: [format]
ecosystem: jvm
commands: [gradle, gradlew]
goals: ["*spotlessCheck", "*spotlessApply"]
extensions: ["*"]
drops: [--scan, --daemon, --refresh-dependencies, --offline, --continue, --console=]
rewrites: { "*spotlessApply": spotlessCheck }
checks: --offline
reports: --continue --console=plain
writes: true
format: build
# The sample is written from the tool's documents, and was not recorded.
sample:
  command: "gradle spotlessCheck --offline --continue --console=plain"
  exit: 1
  stderr: |2
    Execution failed for task ':spotlessJavaCheck'.
    > The following files had format violations:
          src/main/java/shop/Cart.java
              @@ -3,1 +3,1 @@
              -class··Cart·{}
              +class·Cart·{}
      Violations also present in:
          src/main/java/shop/Till.java
      Run './gradlew :spotlessApply' to fix these violations.
  finds: ["src/main/java/shop/Cart.java:1", "src/main/java/shop/Till.java:1"]
