roles: [drift]
ecosystem: node
commands: [pnpm install]
requires: [--lockfile-only]
configs: [pnpm-lock.yaml]
inputs: [pnpm-workspace.yaml]
usual:
  - { when: '"packageManager":\s*"pnpm@', run: pnpm install --lockfile-only }
  - except: '"packageManager":\s*"(?:yarn|npm|bun)@'
    not_beside: [yarn.lock, package-lock.json, bun.lock, bun.lockb]
    run: pnpm install --lockfile-only
drops: [--frozen-lockfile, --no-frozen-lockfile]
checks: --frozen-lockfile --offline --ignore-scripts
writes: true
complaint:
  pattern: ERR_PNPM_(?:OUTDATED_LOCKFILE|LOCKFILE_CONFIG_MISMATCH)
  file: pnpm-lock.yaml
  message: the lock file is behind its manifests; run `pnpm install`
sample:
  command: "pnpm install --lockfile-only --frozen-lockfile --offline --ignore-scripts"
  exit: 1
  stdout: |2
     ERR_PNPM_OUTDATED_LOCKFILE  Cannot install with "frozen-lockfile" because pnpm-lock.yaml is not up to date with <ROOT>/package.json

    Note that in CI environments this setting is true by default. If you still need to run install in such cases, use "pnpm install --no-frozen-lockfile"

      Failure reason:
      specifiers in the lockfile don't match specifiers in package.json:
    * 1 dependencies were added: ms@2
  finds: ["pnpm-lock.yaml:1"]
