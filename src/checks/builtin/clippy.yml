roles: [lint]
ecosystem: rust
commands: [cargo clippy]
extensions: [rs]
configs: [clippy.toml, .clippy.toml]
by_manifest: true
usual: [run: cargo clippy --workspace]
hooks: { clippy: cargo clippy -- -D warnings }
selects: [--workspace, --all, --features=, -F=, --all-features, --no-default-features, -p=, --package=, --manifest-path=, --target=, --all-targets, --tests]
strict: [-- -D warnings, -- -Dwarnings, -- --deny warnings]
drops: [--fix, --allow-dirty, --allow-staged, --message-format=, --keep-going]
reports: --keep-going --message-format=json
writes: true
format: cargo-json
compiles: [rs]
subsumes: [cargo-check]
sample:
  command: "cargo clippy -q --message-format=json"
  exit: 101
  stdout: |2
    {"reason":"compiler-message","package_id":"path+file:///shop#1.0.0","manifest_path":"/shop/Cargo.toml","target":{"kind":["lib"],"crate_types":["lib"],"name":"shop","src_path":"/shop/src/lib.rs","edition":"2021","doc":true,"doctest":true,"test":true},"message":{"rendered":"error: equal expressions as operands to `==`\n --> src/lib.rs:2:5\n  |\n2 |     n == n\n  |     ^^^^^^\n  |\n  = help: for further information visit https://rust-lang.github.io/rust-clippy/rust-1.95.0/index.html#eq_op\n  = note: `#[deny(clippy::eq_op)]` on by default\n\n","$message_type":"diagnostic","children":[{"children":[],"code":null,"level":"help","message":"for further information visit https://rust-lang.github.io/rust-clippy/rust-1.95.0/index.html#eq_op","rendered":null,"spans":[]},{"children":[],"code":null,"level":"note","message":"`#[deny(clippy::eq_op)]` on by default","rendered":null,"spans":[]}],"level":"error","message":"equal expressions as operands to `==`","spans":[{"byte_end":39,"byte_start":33,"column_end":11,"column_start":5,"expansion":null,"file_name":"src/lib.rs","is_primary":true,"label":null,"line_end":2,"line_start":2,"suggested_replacement":null,"suggestion_applicability":null,"text":[{"highlight_end":11,"highlight_start":5,"text":"    n == n"}]}],"code":{"code":"clippy::eq_op","explanation":null}}}
    {"reason":"build-finished","success":false}
  stderr: |2
    error: could not compile `shop` (lib) due to 1 previous error
  finds: ["src/lib.rs:2"]
