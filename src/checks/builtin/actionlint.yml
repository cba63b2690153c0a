roles: [lint]
commands: [actionlint]
extensions: [yml, yaml]
configs: [.github/actionlint.yaml, .github/actionlint.yml]
usual: [run: actionlint]
hooks: { actionlint: actionlint }
hook_files: ^\.github/workflows/
actions: { rhysd/actionlint: actionlint, reviewdog/action-actionlint: actionlint, raven-actions/actionlint: actionlint }
drops: [-color, -format=, -oneline]
reports: -oneline -no-color
options_first: true
format: text
sample:
  command: "actionlint -oneline -no-color ci.yml"
  exit: 1
  stdout: |2
    ci.yml:3:3: "runs-on" section is missing in job "one" [syntax-check]
  finds: ["ci.yml:3"]
