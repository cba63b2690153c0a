roles: [types]
ecosystem: rust
commands: [cargo check, cargo build]
never: [--release]
extensions: [rs]
hooks: { cargo-check: cargo check }
selects: [--workspace, --all, --features=, -F=, --all-features, --no-default-features, -p=, --package=, --manifest-path=, --target=, --all-targets, --tests, --examples, --benches]
drops: [--message-format=, --keep-going]
reports: --keep-going --message-format=json
writes: true
format: cargo-json
compiles: [rs]
sample:
  command: "cargo check -q --message-format=json"
  exit: 101
  stdout: |2
    {"reason":"compiler-message","package_id":"path+file:///shop#1.0.0","manifest_path":"/shop/Cargo.toml","target":{"kind":["lib"],"crate_types":["lib"],"name":"shop","src_path":"/shop/src/lib.rs","edition":"2021","doc":true,"doctest":true,"test":true},"message":{"rendered":"error: cannot find macro `nothing` in this scope\n --> src/lib.rs:1:19\n  |\n1 | pub const N: u8 = nothing!();\n  |                   ^^^^^^^\n\n","$message_type":"diagnostic","children":[],"level":"error","message":"cannot find macro `nothing` in this scope","spans":[{"byte_end":25,"byte_start":18,"column_end":26,"column_start":19,"expansion":null,"file_name":"src/lib.rs","is_primary":true,"label":null,"line_end":1,"line_start":1,"suggested_replacement":null,"suggestion_applicability":null,"text":[{"highlight_end":26,"highlight_start":19,"text":"pub const N: u8 = nothing!();"}]}],"code":null}}
    {"reason":"build-finished","success":false}
  stderr: |2
    error: could not compile `shop` (lib) due to 1 previous error
  finds: ["src/lib.rs:1"]
