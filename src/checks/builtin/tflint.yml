roles: [lint]
ecosystem: terraform
commands: [tflint]
never: [--init, --langserver]
extensions: [tf, tfvars]
configs: [.tflint.hcl]
usual: [run: tflint --recursive]
hooks: { terraform_tflint: tflint --recursive, tflint: tflint --recursive }
drops: [--fix, -f=, --format=]
reports: --format=compact --no-color
format: text
sample:
  command: "tflint --only=terraform_unused_declarations --format=compact --no-color"
  exit: 2
  stdout: |2
    2 issue(s) found:

    main.tf:1:1: Warning - variable "rate" is declared but not used (terraform_unused_declarations)
    legacy.tf:5:1: Warning - variable "unused" is declared but not used (terraform_unused_declarations)
  finds: ["legacy.tf:5", "main.tf:1"]
