roles: [lint]
commands: [biome lint]
usual: [run: biome lint .]
strict: [--error-on-warnings]
ecosystem: node
extensions: [js, jsx, mjs, cjs, ts, tsx, mts, cts, json, jsonc, css, vue, svelte, astro, graphql]
configs: [biome.json, biome.jsonc]
packages: ["@biomejs/biome"]
drops: [--write, --fix, --unsafe, --apply*, --staged, --changed, --reporter=, --max-diagnostics=]
reports: --reporter=github --max-diagnostics=none
format: biome
sample:
  command: "biome lint cart.js --reporter=github"
  exit: 1
  stdout: |2
    ::error title=lint/suspicious/noDebugger,file=/shop/cart.js,line=1,endLine=1,col=1,endColumn=10::This is an unexpected use of the debugger statement.
  stderr: |2
    lint ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━

      × Some errors were emitted while running checks.
  finds: ["/shop/cart.js:1"]
