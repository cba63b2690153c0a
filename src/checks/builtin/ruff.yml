roles: [lint]
ecosystem: python
commands: [ruff check]
never: [--watch, -w, --add-noqa, --statistics]
extensions: [py, pyi, ipynb]
configs: [ruff.toml, .ruff.toml]
sections: [[pyproject.toml, "[tool.ruff"]]
packages: [ruff]
usual: [run: ruff check .]
hooks: { ruff: ruff check --force-exclude, ruff-check: ruff check --force-exclude }
actions: { astral-sh/ruff-action: ruff check, chartboost/ruff-action: ruff check }
selects: [--select=]
drops: [--fix, --no-fix, --fix-only, --diff, --show-fixes, --output-format=, --no-cache, -n, -o=, --output-file=]
checks: --no-fix
reports: --no-fix-only --no-cache --output-format json
format: ruff-json
hook_files: \.(?:pyi?|ipynb)$
sample:
  command: "ruff check --output-format json"
  exit: 1
  stdout: |2
    [
      {
        "cell": null,
        "code": "F821",
        "end_location": {
          "column": 14,
          "row": 1
        },
        "filename": "/shop/cart.py",
        "fix": null,
        "location": {
          "column": 9,
          "row": 1
        },
        "message": "Undefined name `price`",
        "name": "undefined-name",
        "noqa_row": 1,
        "severity": "error",
        "url": "https://docs.astral.sh/ruff/rules/undefined-name"
      }
    ]
  finds: ["/shop/cart.py:1"]
