roles: [drift]
ecosystem: php
commands: [composer validate]
configs: [composer.lock]
inputs: [composer.json]
usual: [run: composer validate --no-check-publish --no-check-all]
checks: --no-interaction
complaint:
  pattern: '(?m)^- (The lock file is not up to date|Required .*?package "[^"]+" is .+?)(?: with|\.$)'
  file: composer.json
  message: "{}; run `composer update` for what changed"
sample:
  command: "composer validate --no-check-publish --no-check-all --no-interaction"
  exit: 2
  stderr: |2
    ./composer.json is valid for simple usage with Composer but has
    strict errors that make it unable to be published as a package
    See https://getcomposer.org/doc/04-schema.md for details on the schema
    # Lock file errors
    - The lock file is not up to date with the latest changes in composer.json, it is recommended that you run `composer update` or `composer update <package name>`.
    - Required package "psr/log" is not present in the lock file.
    This usually happens when composer files are incorrectly merged or the composer.json file is manually edited.
    Read more about correctly resolving merge conflicts https://getcomposer.org/doc/articles/resolving-merge-conflicts.md
    and prefer using the "require" command over editing the composer.json file directly https://getcomposer.org/doc/03-cli.md#require-r
    # General warnings
    - No license specified, it is recommended to do so. For closed-source software you may use "proprietary" as license.
    # Publish warnings
    - name : The property name is required
    - description : The property description is required
  finds: ["composer.json:1"]
