roles: [types]
ecosystem: node
commands: [tsc]
never: [--watch, -w, --init, --clean, --showConfig, -v]
extensions: [js, jsx, mjs, cjs, ts, tsx, mts, cts, json]
configs: [tsconfig.json]
comes_from: typescript
usual:
  - { when: '"references"\s*:\s*\[\s*\{', run: tsc --build }
  - { when: emitDeclarationOnly, run: tsc }
  - { run: tsc --noEmit }
selects: [-p=, --project=, -b=, --build=]
drops: [--pretty?]
reports: --pretty false
adds:
  - { options: --listFiles, unless: [-b, --build] }
  - options: --incremental --tsBuildInfoFile "$STOPGATE_CACHE"
    with: [--noEmit]
    unless: [-b, --build, --incremental, --composite]
    only_reads: true
writes: true
emits: true
format: tsc
compiles: [ts, tsx, mts, cts]
reads_packages: { unless: [-b, --build] }
sample:
  command: "tsc --noEmit --pretty false"
  exit: 2
  stdout: |2
    cart.ts(1,14): error TS2322: Type 'string' is not assignable to type 'number'.
  finds: ["cart.ts:1"]
