//! Loads a stored snapshot, with the contents of its files, for the review of a turn.

use std::path::PathBuf;

use super::record::{self, CALL, CallRecord, SavedContent};
use crate::base::content::Content;
use crate::base::limits;
use crate::base::unknown::Unknown;
use crate::change::Budget;
use crate::git;
use crate::state::Session;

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
    let record: CallRecord = session.load(CALL, id)?;
    let mut files = Vec::new();
    for entry in record.entries {
        files.push(FileSnapshot::load(entry, session, budget)?);
    }
    let mut unseen = Vec::new();
    for path in record.skipped {
        let reason = format!(
            "one command may have written to more than {} files or {} here; `stopgate check --worktree` reviews them",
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
