//! Snapshots: the files of a writing call just before and just after it. A difference inside a
//! call is the agent's, and a difference between calls is someone else's.

mod after;
mod before;
mod brought;
mod discarded;
mod prompt;
mod provenance;
mod record;
mod wording;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use after::after_call;
pub use before::{before_call, effects_of};
pub use prompt::{at_prompt, config_at_prompt};
pub use wording::explained;

use self::record::{Record, SavedContent};
use super::Budget;
use crate::base::content::Content;
use crate::base::unknown::Unknown;
use crate::base::{disk, limits};
use crate::git;
use crate::project::places::Places;
use crate::shell::Write;
use crate::state::Session;

/// The kinds of record that snapshots keep in a session.
const CALL: &str = "call";
const LAST_CALL: &str = "last-call";

/// Where and for whom a call runs.
pub struct CallSite<'a> {
    pub session: &'a Session,
    pub id: &'a str,
    /// The subagent's id, or an empty text for the main agent.
    pub actor: &'a str,
    pub prompt: Option<&'a str>,
    pub cwd: &'a Path,
    pub project: &'a Path,
}

pub struct CallSnapshot {
    /// The working directory that the hook assumed for the call.
    pub cwd: Option<PathBuf>,
    pub files: Vec<FileSnapshot>,
    pub unseen: Vec<Unseen>,
    /// The ids of the saved copies of work that the call destroyed.
    pub losses: Vec<String>,
    /// The hook also saw the call end, so the snapshot has both halves.
    pub finished: bool,
}

/// See [`record::Entry`].
pub struct FileSnapshot {
    pub path: PathBuf,
    twin: Option<PathBuf>,
    pub before: Option<Content>,
    pub after: Option<Content>,
    pub doubt: Option<[Content; 2]>,
    pub found: Option<Content>,
    pub sources: Vec<PathBuf>,
    pub replaced: bool,
}

impl FileSnapshot {
    /// Loads an entry's contents. Returns `None` if any of them is missing from the state.
    fn load(entry: record::Entry, session: &Session, budget: &mut Budget) -> Option<Self> {
        let mut is_whole = true;
        let mut load = |saved: SavedContent| {
            let content = budget.refusal().or_else(|| saved.load(session));
            is_whole &= content.is_some();
            budget.spend(content.unwrap_or(Content::Absent))
        };
        let file = Self {
            path: entry.path.into(),
            twin: entry.twin.map(PathBuf::from),
            doubt: entry.doubt.map(|pair| pair.map(&mut load)),
            found: entry.found.map(&mut load),
            before: entry.before.map(&mut load),
            after: entry.after.map(&mut load),
            sources: entry.sources.into_iter().map(PathBuf::from).collect(),
            replaced: entry.replaced,
        };
        is_whole.then_some(file)
    }

    /// The path at which the file is now. If its linked worktree was removed, that is the path in
    /// the main checkout.
    pub fn place_now(&self) -> PathBuf {
        let main = self.twin.as_deref().and_then(git::root_of);
        let is_worktree_gone = git::root_of(&self.path).is_none_or(|root| Some(root) == main);
        self.twin
            .clone()
            .filter(|_| is_worktree_gone)
            .unwrap_or_else(|| self.path.clone())
    }
}

/// A file or a folder in which a call's writes could not be followed.
pub struct Unseen {
    pub path: PathBuf,
    pub reason: Unknown,
}

/// `None` when there is no snapshot of the call, or a part of it is lost.
pub fn of_call(session: &Session, id: &str, budget: &mut Budget) -> Option<CallSnapshot> {
    let record: Record = session.load(CALL, id)?;
    let mut files = Vec::new();
    for entry in record.entries {
        files.push(FileSnapshot::load(entry, session, budget)?);
    }
    let mut unseen = Vec::new();
    for path in record.skipped {
        let reason = format!(
            "one command wrote among more than {} files or {} here; `stopgate check --worktree` reviews them",
            limits::SNAPSHOT_FILES,
            limits::megabytes(limits::SNAPSHOT_BYTES)
        );
        unseen.push(Unseen {
            path: path.into(),
            reason: Unknown::because(reason),
        });
    }
    for failure in record.failures {
        unseen.push(Unseen {
            path: failure.path.into(),
            reason: Unknown::because(failure.reason),
        });
    }
    Some(CallSnapshot {
        cwd: record.cwd.map(PathBuf::from),
        files,
        unseen,
        losses: record.losses,
        finished: record.finished,
    })
}

#[derive(Serialize, Deserialize)]
struct LastCall {
    id: String,
    prompt: Option<String>,
}

/// The id of the last writing call that `actor` began for this prompt.
pub fn last_call(session: &Session, actor: &str, prompt: &str) -> Option<String> {
    let last: LastCall = session.load(LAST_CALL, actor)?;
    (last.prompt? == prompt).then_some(last.id)
}

/// The file or the folder that a command's write changes.
pub fn target_of(write: &Write, places: &Places) -> PathBuf {
    if write.kind.acts_on_link() {
        disk::locate(&write.path)
    } else {
        places.written_through(&write.path)
    }
}
