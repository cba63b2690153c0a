roles: [lint]
commands: [yamllint]
never: [--list-files]
extensions: [yml, yaml]
configs: [.yamllint, .yamllint.yaml, .yamllint.yml]
usual: [run: yamllint .]
hooks: { yamllint: yamllint }
hook_files: \.ya?ml$
selects: [-c=, --config-file=, -d=, --config-data=]
strict: [--strict, -s]
drops: [-f=, --format=, --no-warnings]
# The reader would take the `[warning]` of `--format parsable` for an error.
reports: --format standard
format: text
sample:
  command: "yamllint . --format standard"
  exit: 1
  stdout: |2
    ./tax.yml
      1:1       warning  missing document start "---"  (document-start)
      1:8       error    too many spaces after colon  (colons)
  finds: ["./tax.yml:1"]
