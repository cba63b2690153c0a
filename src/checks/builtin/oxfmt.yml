roles: [format]
ecosystem: node
commands: [oxfmt]
never: [--init, --migrate, --lsp, --stdin-filepath]
extensions: ["*"]
configs: [.oxfmtrc.*, oxfmt.config.*]
inputs: [.editorconfig, .prettierignore]
packages: [oxfmt]
usual: [run: oxfmt]
drops: [--write, --check, --list-different]
checks: --list-different
format: listing
fix: { options: --write }
sample:
  command: "oxfmt --list-different"
  exit: 1
  stdout: |2
    cart.js
    untidy.js
  finds: ["cart.js", "untidy.js"]
