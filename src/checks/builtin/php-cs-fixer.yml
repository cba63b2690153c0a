roles: [format]
ecosystem: php
commands: [php-cs-fixer]
requires: [fix, check]
extensions: [php]
configs: [.php-cs-fixer.php, .php-cs-fixer.dist.php]
usual: [run: php-cs-fixer fix]
drops: [--dry-run, --diff, --format=, --using-cache=, --stop-on-violation]
rewrites: { check: fix }
checks: --dry-run
reports: --format=json --using-cache=no
format: php-cs-fixer-json
fix: { options: --path-mode=intersection }
# The sample is written from the tool's documents, and was not recorded.
sample:
  command: "php-cs-fixer fix --dry-run --format=json --using-cache=no"
  exit: 8
  stdout: |2
    {"files":[{"name":"src\/cart.php"}],"time":{"total":0.01},"memory":14}
  finds: ["src/cart.php"]
