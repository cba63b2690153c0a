//! What the agent's commands rewrote without showing it, as generators and package managers do.
//!
//! No command is read for this. A worker keeps the working tree as it is at the prompt, and the
//! hooks note when each command ran. A file that differs at the stop, and was last written during
//! one of those commands, is a side effect. Only the checks see it, and what fails through it only
//! warns.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::now;
use crate::base::disk;
use crate::change::FileChange;
use crate::hook::Hook;
use crate::lang::Language;
use crate::state::Session;
use crate::tree::moment::Moment;
use crate::turn::{Span, Turn};

/// The kinds of record, each under the id of a prompt: the working tree, the lock of the worker
/// that keeps it, and when the commands ran.
const AT_PROMPT: &str = "at-prompt";
const WORKER_LOCK: &str = "prompt-worker";
const COMMANDS: &str = "commands";
/// A file's time may lag the clock by this many milliseconds.
const CLOCK_TICK: i64 = 10;

#[derive(Serialize, Deserialize)]
pub struct PromptJob {
    session: String,
    prompt: String,
    home: PathBuf,
    time: i64,
}

impl PromptJob {
    /// Starts the worker. A queued prompt repeats the id of the running turn, so only the first
    /// prompt with an id counts.
    pub fn start(session: &Session, session_id: &str, prompt: &str, home: &Path) {
        let job = Self {
            session: session_id.to_owned(),
            prompt: prompt.to_owned(),
            home: home.to_owned(),
            time: now(),
        };
        if !session.path(AT_PROMPT, prompt).exists()
            && let Ok(Some(lock)) = session.try_lock(WORKER_LOCK, prompt)
        {
            let _ = super::Job::<()>::Prompt(job).start(lock);
        }
    }

    pub(super) fn run(&self, hook: &Hook) {
        let Some(store) = &hook.store else { return };
        let session = store.session(&self.session);
        if let Some(moment) = Moment::take(&session, &self.home, &[]) {
            let _ = session.save(AT_PROMPT, &self.prompt, &moment.rewound_to(self.time));
        }
    }
}

pub fn note_command(session: &Session, prompt: &str, start: i64) {
    let mut spans: Vec<Span> = session.load(COMMANDS, prompt).unwrap_or_default();
    spans.push(Span { start, end: now() });
    let _ = session.save(COMMANDS, prompt, &spans);
}

/// The side effects of a turn's commands on the project at `home`.
pub fn of(turn: &Turn, session: &Session, home: &Path) -> Vec<FileChange> {
    let mut spans: Vec<Span> = Vec::new();
    for prompt in &turn.prompt_ids {
        spans.extend(
            session
                .load::<Vec<Span>>(COMMANDS, prompt)
                .unwrap_or_default(),
        );
    }
    let Some(prompt) = turn.prompt_ids.first().filter(|_| !spans.is_empty()) else {
        return Vec::new();
    };
    // The worker may still be keeping the tree.
    drop(session.lock(WORKER_LOCK, prompt));
    let moment = session.load::<Moment>(AT_PROMPT, prompt);
    let changes = moment.and_then(|moment| {
        let committed = moment.committed_since(spans[0].start).unwrap_or_default();
        match moment.changes(session, &committed) {
            // The committed files may be too many, and the uncommitted ones still count then.
            None if !committed.is_empty() => moment.changes(session, &[]),
            changes => changes,
        }
    });
    let mut changes = changes.unwrap_or_default();
    changes.retain(|file| {
        // For a file that is gone, the nearest folder that is left tells the time.
        let time = home.join(&file.path).ancestors().find_map(disk::modified);
        let is_within =
            |span: &Span| (Some(span.start - CLOCK_TICK)..=Some(span.end)).contains(&time);
        // A new file that is no program is taken for a report or a log.
        let matters = file.before.is_some() || Language::of(&file.path, "").is_program();
        matters && spans.iter().any(is_within)
    });
    changes
}
