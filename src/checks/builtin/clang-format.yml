roles: [format]
ecosystem: c
commands: [clang-format]
never: [--dump-config]
extensions: [c, h, cc, cpp, cxx, hh, hpp, hxx, cu, m, mm]
configs: [.clang-format, _clang-format]
inputs: [.clang-format-ignore]
usual:
  - run: clang-format
    files: ["*.c", "*.h", "*.cc", "*.cpp", "*.cxx", "*.hh", "*.hpp", "*.hxx"]
hooks: { clang-format: clang-format }
hook_files: \.(?:c|h|cc|cpp|cxx|hh|hpp|hxx|cu)$
drops: [-i, -n, --dry-run, -Werror, --Werror, --ferror-limit=]
checks: --dry-run -Werror
format: listing
fix: { options: -i }
sample:
  command: "clang-format tax.c --dry-run -Werror"
  exit: 1
  stderr: |2
    tax.c:1:8: error: code should be clang-formatted [-Wclang-format-violations]
    int a =21;
           ^
  finds: ["tax.c"]
