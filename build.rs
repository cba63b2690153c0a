//! A hook runs around every tool call, so the time in which the binary starts counts.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |name: &str, value: &str| env::var(name).is_ok_and(|own| own == value);
    let is_static =
        env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|own| own.contains("crt-static"));
    if is("PROFILE", "release") && is("TARGET", "x86_64-unknown-linux-gnu") && !is_static {
        // At a fixed address, the parsers' tables need no relocating. That gives up address
        // randomisation for the program's own code; the heap, the stack and libc keep theirs.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder linked in, there is one library less to load.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
