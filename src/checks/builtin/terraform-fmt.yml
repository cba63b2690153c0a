roles: [format]
ecosystem: terraform
commands: [terraform fmt, tofu fmt]
stand_in: tofu
extensions: [tf, tofu, tfvars, hcl]
configs: ["*.tf", "*.tofu"]
usual: [run: terraform fmt -recursive]
hooks: { terraform_fmt: terraform fmt, terraform-fmt: terraform fmt, tofu_fmt: tofu fmt }
hook_files: \.(?:tf|tofu|tfvars)$
drops: [-check, --check, -diff, --diff, -write*, -list*]
checks: -check
options_first: true
format: listing
fix: { options: "" }
sample:
  command: "tofu fmt -check"
  exit: 3
  stdout: |2
    legacy.tf
    main.tf
  finds: ["legacy.tf", "main.tf"]
