roles: [drift]
ecosystem: python
commands: [uv lock]
requires: [--check, --locked]
configs: [uv.lock]
usual: [{ not_beside: [poetry.lock, pdm.lock], run: uv lock --locked }]
hooks: { uv-lock: uv lock --locked }
checks: --offline
writes: true
complaint:
  # uv only resolves again if the lock file is behind, and offline it may not get to the end of that.
  pattern: needs to be updated|No solution found
  file: pyproject.toml
  message: uv.lock is behind this file; run `uv lock`
sample:
  command: "uv lock --locked --offline"
  exit: 1
  stderr: |2
    Using CPython 3.11.2 interpreter at: /usr/bin/python3
    warning: No `requires-python` value found in the workspace. Defaulting to `>=3.11`.
    error: No solution found when resolving dependencies
      cause: Because six was not found in the cache and your project depends on six, we can conclude that your project's requirements are unsatisfiable.

    hint: Packages were unavailable because the network was disabled. When the network is disabled, registry packages may only be read from the cache.
  finds: ["pyproject.toml:1"]
