roles: [lint, format]
commands: [biome check, biome ci]
usual: [run: biome check .]
hooks: { biome-check: biome check --no-errors-on-unmatched, biome-ci: biome ci --no-errors-on-unmatched }
strict: [--error-on-warnings]
fix: { run: biome format --write }
ecosystem: node
extensions: [js, jsx, mjs, cjs, ts, tsx, mts, cts, json, jsonc, css, vue, svelte, astro, graphql]
configs: [biome.json, biome.jsonc]
packages: ["@biomejs/biome"]
drops: [--write, --fix, --unsafe, --apply*, --staged, --changed, --reporter=, --max-diagnostics=]
reports: --reporter=github --max-diagnostics=none
format: biome
hook_files: ""
sample:
  command: "biome check cart.js tax.js --reporter=github"
  exit: 1
  stdout: |2
    ::error title=lint/suspicious/noDebugger,file=/shop/cart.js,line=1,endLine=1,col=1,endColumn=10::This is an unexpected use of the debugger statement.
    ::error title=format,file=/shop/tax.js,line=1,endLine=1,col=2,endColumn=2::Formatter would have printed the following content:
  stderr: |2
    check ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━

      × Some errors were emitted while running checks.
  finds: ["/shop/cart.js:1", "/shop/tax.js"]
