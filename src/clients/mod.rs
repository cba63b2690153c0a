//! The clients that run agents: what each sends to a hook and reads back, how it records turns,
//! and where its hooks are installed. Each client has a module that implements [`Client`].

mod claude;
mod client;
mod codex;
mod copilot;
mod cursor;
mod droid;
mod gemini;
pub mod journal;
mod json;
mod opencode;
mod patch;
pub mod payload;
mod pi;
mod qwen;
mod receive;
mod registry;
mod rows;
pub mod setup;
pub mod transcripts;

pub use self::client::{Client, Format};
pub use self::receive::{Received, receive};
pub use self::registry::{ALL, default, named, names};
