//! A temporary project, and an agent that works in it the way a client records it.

mod agent;
pub mod cursor;
#[cfg(any(target_os = "linux", feature = "real-tools"))]
pub mod dice;
mod gemini;
mod hooks;
mod project;
pub mod rate;
mod run;
// These two find processes in `/proc`.
#[cfg(target_os = "linux")]
pub mod waiting;
#[cfg(target_os = "linux")]
pub mod watched;

use std::path::{Path, PathBuf};

pub use agent::Agent;
pub use gemini::Gemini;
pub use hooks::installed_hooks;
pub use project::Project;
pub use run::{Run, run};

pub const BINARY: &str = env!("CARGO_BIN_EXE_stopgate");
pub const SOURCE: &str = env!("CARGO_MANIFEST_DIR");
pub const NOTHING: [&str; 0] = [];

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part:?} is in:\n{text}");
    }
}

/// The paths in a folder. A folder that does not exist has none.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let Ok(listing) = std::fs::read_dir(folder) else {
        return Vec::new();
    };
    listing.flatten().map(|entry| entry.path()).collect()
}

/// Seeded random text, so that no secret is ever written in a test.
pub fn random(seed: &str, alphabet: &str, length: usize) -> String {
    let mut bytes = vec![0; length];
    blake3::Hasher::new()
        .update(seed.as_bytes())
        .finalize_xof()
        .fill(&mut bytes);
    bytes
        .iter()
        .map(|&byte| char::from(alphabet.as_bytes()[usize::from(byte) % alphabet.len()]))
        .collect()
}

pub const ALNUM: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

pub fn token() -> String {
    format!("ghp_{}", random("token", ALNUM, 36))
}

/// Runs a test with snapshots, and again from the transcript alone.
pub fn both_ways(test: impl Fn(&Project, &Agent)) {
    for snapshots in [true, false] {
        println!("with snapshots: {snapshots}");
        let project = Project::new();
        test(&project, &project.agent_named("session", snapshots));
    }
}
