# Without `verbose`, a hook that passes shows no warning, and not what it left unchecked.
- id: stopgate
  name: stopgate
  description: Refuses a commit that adds a proven fault. Builds stopgate with cargo.
  entry: stopgate check --staged
  language: rust
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  # Earlier versions have other names for these stages.
  minimum_pre_commit_version: "3.2.0"
- id: stopgate-system
  name: stopgate
  description: The same, with the stopgate that is on the PATH. Does nothing where there is none.
  entry: sh -c 'command -v stopgate >/dev/null || exit 0; exec stopgate check --staged "$@"' sh
  language: system
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  # Earlier versions have other names for these stages.
  minimum_pre_commit_version: "3.2.0"
