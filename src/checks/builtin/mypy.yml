roles: [types]
ecosystem: python
commands: [mypy]
extensions: [py, pyi]
configs: [mypy.ini, .mypy.ini]
sections: [[pyproject.toml, "[tool.mypy"], [setup.cfg, "[mypy"]]
packages: [mypy]
usual:
  - { when: '(?m)^\[(?:tool\.)?mypy\]\s*\n(?:[^\[\n].*\n|\n)*?(?:files|packages|modules) *=', run: mypy }
  - { run: mypy . }
hooks: { mypy: mypy }
hook_arguments: --ignore-missing-imports --scripts-are-modules
selects: [-p=, --package=, -m=, --config-file=]
strict: [--strict]
drops: [--install-types, --non-interactive, --pretty, --cache-dir=]
reports: --no-pretty --show-error-codes --cache-dir "$STOPGATE_CACHE"
format: mypy
needs_own_install: true
unresolved: 'Cannot find implementation or library stub for module named "(\w+)'
hook_files: \.pyi?$
sample:
  command: "mypy cart.py --no-pretty --show-error-codes"
  exit: 1
  stdout: |2
    cart.py:1: error: Incompatible types in assignment (expression has type "str", variable has type "int")  [assignment]
    Found 1 error in 1 file (checked 1 source file)
  finds: ["cart.py:1"]
