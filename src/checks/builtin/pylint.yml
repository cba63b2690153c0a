roles: [lint]
ecosystem: python
commands: [pylint]
never: [--generate-*, --list-*]
extensions: [py]
configs: [.pylintrc, pylintrc]
sections: [[pyproject.toml, "[tool.pylint"]]
usual: [{ run: pylint, files: ["*.py"] }]
hooks: { pylint: pylint }
hook_files: \.py$
selects: [--rcfile=]
drops: [-f=, --output-format=, --msg-template=, --output=]
reports: --output-format=text --persistent=n --msg-template='{path}:{line}:{msg_id} {msg} ({symbol})'
format: text
needs_own_install: true
unresolved: "E0401 Unable to import '(\\w+)"
sample:
  command: "pylint -E cart.py --output-format=text --persistent=n --msg-template='{path}:{line}:{msg_id} {msg} ({symbol})'"
  exit: 2
  stdout: |2
    ************* Module cart
    cart.py:2:E0602 Undefined variable 'c' (undefined-variable)
  finds: ["cart.py:2"]
