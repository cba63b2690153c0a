roles: [format]
ecosystem: php
commands: [pint]
extensions: [php]
configs: [pint.json]
inputs: [composer.json]
packages: [laravel/pint]
usual: [run: pint]
actions: { aglipanci/laravel-pint-action: pint }
drops: [--test, --repair, --bail, --dirty, --diff=, --format=]
checks: --test
reports: --format=json
format: php-cs-fixer-json
fix: { options: "" }
# The sample is written from the tool's documents, and was not recorded.
sample:
  command: "pint --test --format=json"
  exit: 1
  stdout: |2
    {"files":[{"name":"\/shop\/app\/Cart.php","appliedFixers":["binary_operator_spaces"]}],"time":{"total":0.02},"memory":18}
  finds: ["/shop/app/Cart.php"]
