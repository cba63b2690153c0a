roles: [drift]
ecosystem: python
commands: [poetry check]
configs: [poetry.lock]
usual: [{ not_beside: [uv.lock, pdm.lock], run: poetry check --lock }]
hooks: { poetry-check: poetry check }
complaint:
  pattern: changed significantly|is not consistent
  file: pyproject.toml
  message: poetry.lock is behind this file; run `poetry lock`
sample:
  command: "poetry check --lock"
  exit: 1
  stderr: |2
    Error: pyproject.toml changed significantly since poetry.lock was last generated. Run `poetry lock` to fix the lock file.
  finds: ["pyproject.toml:1"]
