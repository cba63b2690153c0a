//! What stopgate has to know of a client, and of a kind of transcript.

use std::io;
use std::path::{Path, PathBuf};

use super::json::Fields;
use super::payload::{Payload, Reply};
use super::rows::Rows;
use super::setup::{Inspection, Remark, Setup};
use crate::turn::{Backup, Turn};

/// Only the methods about replies have a default, so the compiler asks a new client every other
/// question.
pub trait Client: Sync {
    /// The names that `--agent` takes. Those after the first are aliases.
    fn ids(&self) -> &'static [&'static str];
    /// The client's name in messages.
    fn name(&self) -> &'static str;

    /// Whether a payload can only be this client's. Clients also run each other's hooks.
    fn recognises(&self, payload: &Fields) -> bool;
    fn read_payload(&self, payload: &Fields) -> Payload;
    /// What the hook prints at a stop or a prompt.
    fn write_reply(&self, reply: &Reply) -> String {
        reply.to_json()
    }
    /// Whether the client expects JSON from the hook of every event.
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

    /// Returns `None` if the client's transcripts lag or lack ids. Turns then come from the hooks'
    /// journal.
    fn transcripts(&self) -> Option<&'static dyn Format>;

    fn setup(&self) -> &'static Setup;
    /// Finds whatever would keep the client from running the hooks.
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
    /// The transcripts that may be of sessions in the project at `root`.
    fn candidates(&self, root: &Path) -> Vec<Candidate>;
}

/// A transcript that may be of a session in some project.
pub struct Candidate {
    pub path: PathBuf,
    /// Whether its location shows that the session started at the project's root.
    pub started_there: bool,
}
