roles: [test]
ecosystem: rust
commands: [cargo nextest]
never: [list, archive, --archive-file, --no-run, --run-ignored]
extensions: [rs]
subsumes: [cargo-check]
selects: [--workspace, --all, --features=, -F=, --all-features, --no-default-features, -p=, --package=, -E=, --target=]
drops: [--fail-fast, --no-fail-fast, --max-fail=, --status-level=, --final-status-level=, --failure-output=, --no-capture, --partition=]
reports: --no-fail-fast --status-level=pass --final-status-level=fail --failure-output=final --cargo-message-format=json
variables: { RUST_BACKTRACE: "0", INSTA_UPDATE: "no" }
format: nextest
narrow: cargo-packages
rerun: "{name}"
compiles: [rs]
sample:
  command: "cargo nextest run --failure-output=final"
  exit: 100
  stderr: |2
       Compiling shop v1.0.0 (/shop)
        Finished `test` profile [unoptimized + debuginfo] target(s) in 0.32s
    ────────────
     Nextest run ID fa4a1da8-9c5c-4d2c-a912-0998120903d1 with nextest profile: default
        Starting 1 test across 1 binary
            FAIL [   0.017s] (1/1) shop adds
      Cancelling due to test failure:
    ────────────
         Summary [   0.023s] 1 test run: 0 passed, 1 failed, 0 skipped
            FAIL [   0.017s] (1/1) shop adds
      stdout ───

        running 1 test
        test adds ... FAILED

        failures:

        failures:
            adds

        test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s

      stderr ───

        thread 'adds' (25829) panicked at src/lib.rs:3:5:
        assertion `left == right` failed
          left: 2
         right: 3
        note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace

    error: test run failed
  finds: ["adds"]
