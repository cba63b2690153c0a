roles: [types]
ecosystem: php
commands: [phpstan]
never: [-b, --generate-baseline, --pro, --watch, --fix, clear-result-cache]
extensions: [php, neon]
configs: [phpstan.neon, phpstan.neon.dist, phpstan.dist.neon]
usual: [run: phpstan analyse]
selects: [-c=, --configuration=]
drops: [--error-format=, --ansi, --no-progress]
reports: --error-format=raw --no-progress
writes: true
format: text
# The sample is written from the tool's documents, and was not recorded.
sample:
  command: "phpstan analyse --error-format=raw --no-progress"
  exit: 1
  stdout: |2
    /shop/src/Till.php:9:Function total invoked with 2 parameters, 3 required.
  stderr: |2
    Note: Using configuration file /shop/phpstan.neon.
  finds: ["/shop/src/Till.php:9"]
