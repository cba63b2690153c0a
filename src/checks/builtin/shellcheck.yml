roles: [lint]
commands: [shellcheck]
extensions: [sh, bash, ""]
configs: [.shellcheckrc, shellcheckrc]
usual: [{ run: shellcheck --external-sources, files: ["*.sh", "*.bash"] }]
hooks: { shellcheck: shellcheck }
drops: [-f=, --format=]
reports: --format json1
format: shellcheck-json
narrow: files
hook_files: \.(?:sh|bash)$
sample:
  command: "shellcheck run.sh --format json1"
  exit: 1
  stdout: |2
    {"comments":[{"file":"run.sh","line":2,"endLine":2,"column":6,"endColumn":8,"level":"info","code":2086,"message":"Double quote to prevent globbing and word splitting.","fix":{"replacements":[{"column":6,"endColumn":6,"endLine":2,"insertionPoint":"afterEnd","line":2,"precedence":7,"replacement":"\""},{"column":8,"endColumn":8,"endLine":2,"insertionPoint":"beforeStart","line":2,"precedence":7,"replacement":"\""}]}}]}
  finds: ["run.sh:2"]
