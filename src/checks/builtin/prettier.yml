roles: [format]
ecosystem: node
commands: [prettier]
never: [--stdin-filepath, --file-info, --find-config-path]
extensions: ["*"]
configs: [.prettierrc*, prettier.config.*, .prettierignore]
inputs: [.editorconfig]
sections: [[package.json, prettier]]
packages: [prettier]
usual: [run: prettier .]
hooks: { prettier: prettier --ignore-unknown }
drops: [--write, -w, --check, -c, -l, --list-different, --cache, --cache-location=, --cache-strategy=, --log-level=, --loglevel=]
checks: --check
format: listing
narrow: files
related: --ignore-unknown
fix: { options: --write }
hook_files: ""
sample:
  command: "prettier . --check"
  exit: 1
  stdout: |2
    Checking formatting...
  stderr: |2
    [warn] tax.js
    [warn] Code style issues found in the above file. Run Prettier with --write to fix.
  finds: ["tax.js"]
