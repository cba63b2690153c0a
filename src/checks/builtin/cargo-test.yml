roles: [test]
ecosystem: rust
commands: [cargo test]
never: [--no-run, --ignored]
extensions: [rs]
by_manifest: true
usual: [run: cargo test --workspace]
selects: [--workspace, --all, --features=, -F=, --all-features, --no-default-features, -p=, --package=, --manifest-path=, --target=, --doc, --lib, --test=]
drops: [--message-format=, --no-fail-fast, -q, --quiet, -v, --verbose, --nocapture, --no-capture]
reports: --no-fail-fast --message-format=json
variables: { RUST_BACKTRACE: "0", CARGO_TERM_QUIET: "false", INSTA_UPDATE: "no" }
format: cargo-test
narrow: cargo-packages
rerun: "{name}"
compiles: [rs]
subsumes: [cargo-check]
sample:
  command: "cargo test --lib 2>&1"
  exit: 101
  stdout: |2
       Compiling shop v1.0.0 (/shop)
        Finished `test` profile [unoptimized + debuginfo] target(s) in 0.30s
         Running unittests src/lib.rs (target/debug/deps/shop-472d488db38a4917)

    running 1 test
    test adds ... FAILED

    failures:

    ---- adds stdout ----

    thread 'adds' (6704) panicked at src/lib.rs:3:5:
    assertion `left == right` failed
      left: 2
     right: 3
    note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace


    failures:
        adds

    test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s

    error: test failed, to rerun pass `--lib`
  finds: ["adds"]
