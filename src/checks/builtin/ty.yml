roles: [types]
ecosystem: python
commands: [ty check]
never: [--watch, -W]
extensions: [py, pyi, ipynb]
configs: [ty.toml]
sections: [[pyproject.toml, "[tool.ty]"], [pyproject.toml, "[tool.ty."]]
packages: [ty]
usual: [run: ty check]
strict: [--error-on-warning]
drops: [--output-format=, --fix, --add-ignore]
reports: --output-format concise
format: text
unresolved: 'Cannot resolve imported module `(\w+)'
sample:
  command: "ty check --output-format concise"
  exit: 1
  stdout: |2
    cart.py:1:14: error[invalid-assignment] Object of type `Literal["1"]` is not assignable to `int`
    Found 1 diagnostic
  finds: ["cart.py:1"]
