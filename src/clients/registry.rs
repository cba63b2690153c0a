//! The list of the supported clients.

use super::client::{Client, Format};
use super::{claude, codex, copilot, cursor, droid, gemini, journal, opencode, pi, qwen};

/// The first client is the default. It is assumed when a hook's command names no client, and when
/// no other client recognises a payload or a transcript.
pub static ALL: &[&dyn Client] = &[
    &claude::Claude,
    &codex::Codex,
    &gemini::Gemini,
    &qwen::Qwen,
    &copilot::Copilot,
    &pi::Pi,
    &opencode::OpenCode,
    &droid::Droid,
    &cursor::Cursor,
];

pub fn formats() -> impl Iterator<Item = &'static dyn Format> {
    let own: &dyn Format = &journal::Journals;
    ALL.iter()
        .filter_map(|client| client.transcripts())
        .chain([own])
}

pub fn default() -> &'static dyn Client {
    ALL[0]
}

pub fn named(id: &str) -> Option<&'static dyn Client> {
    ALL.iter()
        .copied()
        .find(|client| client.ids().contains(&id))
}

/// Every client's name, for a message.
pub fn names() -> String {
    let names: Vec<_> = ALL.iter().map(|client| client.name()).collect();
    names.join(", ")
}
