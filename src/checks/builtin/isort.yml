# It only sorts imports, so it does not take a formatter's place.
roles: [lint]
ecosystem: python
commands: [isort]
extensions: [py, pyi]
configs: [.isort.cfg]
inputs: [tox.ini]
packages: [isort]
# pylint depends on isort, so the package alone does not show that the project uses it.
usual: [{ when: '(?m)^\[(?:tool\.isort|isort|settings)', run: isort . }]
hooks: { isort: isort --filter-files }
hook_files: \.pyi?$
drops: [-c, --check, --check-only, --diff, --df]
checks: --check-only
format: listing
fix: { options: --quiet }
sample:
  command: "isort . --check-only"
  exit: 1
  stderr: |2
    ERROR: /shop/tax.py Imports are incorrectly sorted and/or formatted.
  finds: ["/shop/tax.py"]
