roles: [lint]
ecosystem: php
commands: [phpcs]
never: [-i, -a, --config-*]
extensions: [php, inc]
configs: [phpcs.xml, phpcs.xml.dist, .phpcs.xml, .phpcs.xml.dist]
usual: [run: phpcs]
selects: [--standard=]
drops: [--report*, -p, --cache*, --colors]
reports: -q --no-cache --no-colors --report=emacs
format: text
sample:
  command: "phpcs src -q --no-cache --no-colors --report=emacs"
  exit: 2
  stdout: |2
    /shop/src/cart.php:5:14: error - Expected at least 1 space before "+"; 0 found
    /shop/src/cart.php:5:14: error - Expected at least 1 space after "+"; 0 found
  finds: ["/shop/src/cart.php:5"]
