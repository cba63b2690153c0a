//! Lists the tools' data files, and sets how a release is linked.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const TOOLS: &str = "src/checks/builtin";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    link_for_a_quick_start();
    list_tools()
}

/// With this list, a new tool needs no edit but its own file.
fn list_tools() -> io::Result<()> {
    println!("cargo::rerun-if-changed={TOOLS}");
    let mut names = Vec::new();
    for entry in fs::read_dir(TOOLS)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        names.extend(name.ends_with(".yml").then_some(name));
    }
    names.sort();
    let (mut rows, mut ids) = (String::new(), Vec::new());
    for name in &names {
        let file = std::path::absolute(Path::new(TOOLS).join(name))?;
        rows += &format!("({name:?}, include_str!({file:?})),");
        ids.extend(name.split('.').next());
    }
    ids.dedup();
    println!("cargo::rustc-env=STOPGATE_TOOLS={}", ids.join(" "));
    let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    fs::write(folder.join("tools.rs"), format!("&[{rows}]"))
}

/// A hook runs around every tool call, so the time in which the binary starts counts.
fn link_for_a_quick_start() {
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
