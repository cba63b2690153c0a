//! The foundations that every other module uses. Nothing here knows about a language, a client or
//! git.

pub mod ascii;
pub mod code_pages;
pub mod content;
pub mod crash;
pub mod deadline;
pub mod debug;
pub mod disk;
pub mod finding;
pub mod globs;
pub mod limits;
pub mod path;
pub mod platform;
pub mod programs;
pub mod secrets;
pub mod show;
pub mod text;
pub mod threads;
pub mod unknown;

/// How each request to the reviewer starts, which tells a reviewer's session from an agent's.
pub const REVIEW_REQUEST: &str =
    "Review one code change for stopgate, against these criteria and no others:";

/// A hash of `bytes` that is short enough to be a file name.
pub fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..32].to_owned()
}
