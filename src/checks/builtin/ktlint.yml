roles: [lint]
ecosystem: jvm
commands: [ktlint]
never: [install*, generateEditorConfig]
extensions: [kt, kts]
inputs: [.editorconfig]
hooks: { ktlint: ktlint }
hook_files: \.kts?$
drops: [-F, --format, --reporter=, --color, --limit=, -l=, --log-level=]
reports: --reporter=plain --log-level=error
format: text
sample:
  command: "ktlint --reporter=plain --log-level=error"
  exit: 1
  stdout: |2
    /shop/Legacy.kt:1:8: Missing spacing around "=" (standard:op-spacing)
    /shop/Tax.kt:1:11: Missing spacing after "=" (standard:op-spacing)

    Summary error count (descending) by rule:
      standard:op-spacing: 2
  finds: ["/shop/Legacy.kt:1", "/shop/Tax.kt:1"]
