roles: [lint]
ecosystem: node
commands: [eslint]
never: [--init, --print-config, --inspect-config, --suppress-all, --prune-suppressions]
extensions: [js, jsx, mjs, cjs, ts, tsx, mts, cts, vue, svelte, astro, json]
configs: [eslint.config.*, .eslintrc*]
inputs: [.eslintignore, eslint-suppressions.json, tsconfig*]
sections: [[package.json, eslintConfig]]
packages: [eslint]
usual: [run: eslint .]
hooks: { eslint: eslint }
selects: [-c=, --config=]
strict: [--max-warnings 0]
drops: [--fix, --fix-type=, -f=, --format=, -o=, --output-file=, --cache, --cache-location=, --cache-strategy=]
reports: --format json
format: eslint-json
narrow: files
hook_files: \.jsx?$
reads_packages: { when: 'projectService|TypeChecked|type-check|\bproject\W*:' }
sample:
  command: "eslint cart.js --format json"
  exit: 1
  stdout: |2
    [{"filePath":"/shop/cart.js","messages":[{"ruleId":"no-var","severity":2,"message":"Unexpected var, use let or const instead.","line":1,"column":1,"messageId":"unexpectedVar","endLine":1,"endColumn":11,"fix":{"range":[0,10],"text":"let total;"}}],"suppressedMessages":[],"errorCount":1,"fatalErrorCount":0,"warningCount":0,"fixableErrorCount":1,"fixableWarningCount":0,"source":"var total;\n","usedDeprecatedRules":[]}]
  finds: ["/shop/cart.js:1"]
