//! The clients that run agents: what each sends to a hook and reads back, how it records turns,
//! and where its hooks are installed. One module a client, behind [`Client`].

mod claude;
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
mod rows;
pub mod setup;
pub mod transcripts;

use std::io;
use std::path::{Path, PathBuf};

use self::json::Fields;
use self::payload::{Payload, Reply};
use self::rows::Rows;
use self::setup::{Inspection, Remark, Setup};
use self::transcripts::Candidate;
use crate::turn::{Backup, Turn};

/// The first is the default: a hook's command that names no client is its, and so is a payload or
/// a transcript that no other recognises.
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

/// Only the methods about replies have a default, so the compiler asks a new client every other question.
pub trait Client: Sync {
    /// What `--agent` takes. Any after the first are aliases.
    fn ids(&self) -> &'static [&'static str];
    /// What users call it.
    fn name(&self) -> &'static str;

    /// Whether a payload can only be this client's. Clients also run each other's hooks.
    fn recognises(&self, payload: &Fields) -> bool;
    fn read_payload(&self, payload: &Fields) -> Payload;
    /// What the hook prints at a stop or a prompt.
    fn write_reply(&self, reply: &Reply) -> String {
        reply.to_json()
    }
    /// Whether it expects JSON from the hook of every event.
    fn expects_every_reply(&self) -> bool {
        false
    }
    /// Whether this version of the client is known to go on after a stop that gives it context.
    fn continues_on_context(&self, _version: &str) -> bool {
        false
    }
    /// The line that shows `message` while a hook still runs, for a client that can show one.
    fn write_progress(&self, _message: &str) -> Option<String> {
        None
    }

    /// `None` where they lag or lack ids, so that turns come from the hooks' own [`journal`].
    fn transcripts(&self) -> Option<&'static dyn Format>;

    fn setup(&self) -> &'static Setup;
    /// What would keep it from running the hooks.
    fn inspect(&self, inspection: &Inspection) -> Vec<Remark>;
}

/// One kind of file that records turns.
pub trait Format: Sync {
    /// Whether a file that starts like this can only be of this kind.
    fn starts_like(&self, opening: &str) -> bool;
    /// Reads back to the start of the turn before the last one read.
    fn previous_turn(&self, rows: &mut Rows) -> io::Result<Option<Turn>>;
    /// Whether each call that a hook sees gets a row, so that a missing one is yet to be written.
    fn records_every_call(&self) -> bool;
    fn of_subagent(&self, parent: &Path, id: &str) -> Option<PathBuf>;
    /// The copies that the client kept of files in the session of this transcript.
    fn backups(&self, transcript: &Path) -> Vec<Backup>;
    /// Those that may be of sessions in the project at `root`.
    fn candidates(&self, root: &Path) -> Vec<Candidate>;
}

fn formats() -> impl Iterator<Item = &'static dyn Format> {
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
