roles: [lint]
ecosystem: node
commands: [oxlint]
extensions: [js, jsx, mjs, cjs, ts, tsx, mts, cts, vue, svelte, astro]
configs: [.oxlintrc.*, oxlint.config.*]
packages: [oxlint]
usual: [run: oxlint]
strict: [--deny-warnings, --max-warnings 0]
drops: [--fix*, -f=, --format=]
reports: --format github
format: text
nothing: No files found to lint
sample:
  command: "oxlint --format github"
  exit: 0
  stdout: |2
    ::warning file=cart.js,line=1,endLine=1,col=1,endColumn=10,title=eslint(no-debugger)::cart.js:1:1: `debugger` statement is not allowed

    Found 1 warning and 0 errors.
    Finished in 41ms on 1 file with 96 rules using 2 threads.
  finds: ["cart.js:1"]
