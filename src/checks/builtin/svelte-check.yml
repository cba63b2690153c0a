roles: [types]
ecosystem: node
commands: [svelte-check]
never: [--watch]
extensions: [svelte, ts, js, json]
packages: [svelte-check]
replaces: [tsc]
usual: [run: svelte-check]
selects: [--tsconfig=, --workspace=]
strict: [--fail-on-warnings]
drops: [--output=]
reports: --output machine
writes: true
format: svelte-machine
reads_packages: {}
sample:
  command: "svelte-check --output machine"
  exit: 1
  stdout: |2
    1798589225116 START "/shop"
    1798589225117 ERROR "Cart.svelte" 2:9 "Type 'string' is not assignable to type 'number'."
    1798589225117 COMPLETED 1 FILES 1 ERRORS 0 WARNINGS 1 FILES_WITH_PROBLEMS
  finds: ["Cart.svelte:2"]
