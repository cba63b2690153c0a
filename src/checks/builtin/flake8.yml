roles: [lint]
ecosystem: python
commands: [flake8]
extensions: [py]
configs: [.flake8]
sections: [[setup.cfg, "[flake8"], [tox.ini, "[flake8"]]
usual: [run: flake8]
hooks: { flake8: flake8 }
hook_files: \.py$
selects: [--select=]
drops: [--format=, --show-source, --output-file=, -q, --quiet]
reports: --format=default
format: text
sample:
  command: "flake8 --format=default"
  exit: 1
  stdout: |2
    ./cart.py:1:1: F401 'os' imported but unused
  finds: ["./cart.py:1"]
