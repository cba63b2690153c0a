roles: [types]
ecosystem: node
commands: [tsgo]
never: [--watch, -w, --init, --clean, --showConfig, -v, --lsp]
extensions: [js, jsx, mjs, cjs, ts, tsx, mts, cts, json]
selects: [-p=, --project=, -b=, --build=]
drops: [--pretty?]
reports: --pretty false
writes: true
emits: true
format: tsc
reads_packages: { unless: [-b, --build] }
sample:
  command: "tsgo --noEmit --pretty false"
  exit: 1
  stdout: |2
    legacy.ts(1,14): error TS2322: Type 'number' is not assignable to type 'string'.
    till.ts(3,5): error TS2345: Argument of type 'number' is not assignable to parameter of type 'string'.
  finds: ["legacy.ts:1", "till.ts:3"]
