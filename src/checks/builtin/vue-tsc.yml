roles: [types]
ecosystem: node
commands: [vue-tsc]
never: [--watch, -w, --clean]
extensions: [vue, js, jsx, mjs, cjs, ts, tsx, mts, cts, json]
packages: [vue-tsc]
replaces: [tsc]
usual:
  - { when: '"references"\s*:\s*\[\s*\{', run: vue-tsc --build }
  - { run: vue-tsc --noEmit }
selects: [-p=, --project=, -b=, --build=]
drops: [--pretty?]
reports: --pretty false
writes: true
format: tsc
reads_packages: { unless: [-b, --build] }
sample:
  command: "vue-tsc --noEmit --pretty false --lib es2020 --module esnext --moduleResolution bundler"
  exit: 2
  stdout: |2
    Cart.vue(2,7): error TS2322: Type 'string' is not assignable to type 'number'.
  finds: ["Cart.vue:2"]
