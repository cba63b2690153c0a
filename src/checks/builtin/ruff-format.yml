roles: [format]
ecosystem: python
commands: [ruff format]
extensions: [py, pyi, ipynb, md]
inputs: [ruff.toml, .ruff.toml]
sections:
  - [pyproject.toml, "[tool.ruff.format"]
  - [pyproject.toml, format.]
  - [ruff.toml, "[format"]
  - [ruff.toml, format.]
  - [.ruff.toml, "[format"]
usual: [run: ruff format .]
hooks: { ruff-format: ruff format --force-exclude }
drops: [--check, --diff, --no-cache, -n, --output-format=, -q, --quiet, --exit-non-zero-on-format]
checks: --check
reports: --no-cache
variables: { RUFF_OUTPUT_FORMAT: full }
format: listing
fix: { options: --no-cache }
hook_files: \.pyi?$
sample:
  command: "ruff format --check"
  exit: 1
  stdout: |2
    unformatted: File would be reformatted
     --> tax.py:1:5
      |
      - RATE=1
    1 + RATE = 1
      |

    1 file would be reformatted
  finds: ["tax.py:1"]
