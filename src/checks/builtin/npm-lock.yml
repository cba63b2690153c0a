roles: [drift]
ecosystem: node
commands: [npm ls]
requires: [--package-lock-only]
configs: [package-lock.json]
# A lock file may be left over from a package manager that the project no longer uses.
usual:
  - { when: '"packageManager":\s*"npm@', run: npm ls --package-lock-only }
  - except: '"packageManager":\s*"(?:yarn|pnpm|bun)@'
    beside: [package.json]
    not_beside: [yarn.lock, pnpm-lock.yaml, bun.lock, bun.lockb]
    run: npm ls --package-lock-only
complaint:
  pattern: '(?m)^npm (?:error|ERR!) (?:missing|invalid): ([^\s,]+)'
  file: package.json
  message: package-lock.json does not match what is asked of {}; run `npm install`
sample:
  command: "npm ls --package-lock-only --logs-max=0"
  exit: 1
  stdout: |2
    shop@1.0.1 /shop
    └── UNMET DEPENDENCY ms@2
  stderr: |2
    npm error code ELSPROBLEMS
    npm error missing: ms@2, required by shop@1.0.1
    npm error Log files were not written due to the config logs-max=0
  finds: ["package.json:1"]
