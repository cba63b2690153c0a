roles: [format]
commands: [biome format]
fix: { options: --write }
ecosystem: node
extensions: [js, jsx, mjs, cjs, ts, tsx, mts, cts, json, jsonc, css, vue, svelte, astro, graphql]
configs: [biome.json, biome.jsonc]
packages: ["@biomejs/biome"]
drops: [--write, --fix, --unsafe, --apply*, --staged, --changed, --reporter=, --max-diagnostics=]
reports: --reporter=github --max-diagnostics=none
format: biome
sample:
  command: "biome format tax.js --reporter=github"
  exit: 1
  stdout: |2
    ::error title=format,file=/shop/tax.js,line=1,endLine=1,col=2,endColumn=2::Formatter would have printed the following content:
  stderr: |2
    format ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━

      × Some errors were emitted while running checks.
  finds: ["/shop/tax.js"]
