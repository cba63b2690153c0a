roles: [format]
ecosystem: rust
commands: [cargo fmt]
extensions: [rs]
configs: [rustfmt.toml, .rustfmt.toml]
by_manifest: true
usual: [run: cargo fmt --all]
hooks: { fmt: cargo fmt }
drops: [--check, --emit=, --color=, -v, --verbose]
checks: --check
format: rustfmt
# `cargo fmt` would also format the files that the change did not touch.
fix: { run: "rustfmt --edition {edition}" }
sample:
  command: "cargo fmt --check"
  exit: 1
  stdout: |2
    Diff in /shop/src/lib.rs:1:
    -pub const N:u8=1;
    +pub const N: u8 = 1;
  finds: ["/shop/src/lib.rs"]
