roles: [format]
ecosystem: python
commands: [black]
extensions: [py, pyi]
sections: [[pyproject.toml, "[tool.black"]]
packages: [black]
usual: [run: black .]
hooks: { black: black, black-jupyter: black }
actions: { psf/black: black . }
drops: [--check, --diff, --color, -q, --quiet]
checks: --check
format: listing
narrow: files
fix: { options: --quiet }
hook_files: \.pyi?$
sample:
  command: "black . --check"
  exit: 1
  stderr: |2
    would reformat /shop/tax.py

    Oh no! 💥 💔 💥
    1 file would be reformatted.
  finds: ["/shop/tax.py"]
