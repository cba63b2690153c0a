//! Finding transcripts, and reading them into turns.

use std::cmp::Reverse;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::client::{Candidate, Client, Format};
use super::registry::formats;
use super::rows::Rows;
use crate::base::{REVIEW_REQUEST, disk};
use crate::git;
use crate::turn::{Backup, Turn};

/// The turns of a transcript, newest first. Only as much of the file is read as is asked for.
pub struct Turns {
    format: &'static dyn Format,
    rows: Rows,
}

impl Turns {
    pub fn open(transcript: &Path) -> Result<Self> {
        let rows = Rows::open(transcript).with_context(|| {
            format!(
                "cannot read the transcript {}; check the path and its permissions",
                transcript.display()
            )
        })?;
        let recognised = formats().find(|format| format.starts_like(&rows.opening));
        let format = recognised.unwrap_or(&super::claude::Claude);
        Ok(Self { format, rows })
    }

    /// Leaves out all that the transcript held when it had this size.
    pub fn since(mut self, size: u64) -> Self {
        self.rows.floor = size;
        self
    }

    /// Leaves out all that is more than this many bytes before the turns that have been read.
    pub fn within(mut self, bytes: u64) -> Self {
        self.rows.floor = self.rows.unread_bytes().saturating_sub(bytes);
        self
    }

    pub fn backups(&self) -> Vec<Backup> {
        self.format.backups(&self.rows.path)
    }
}

impl Iterator for Turns {
    type Item = Result<Turn>;

    fn next(&mut self) -> Option<Self::Item> {
        let turn = self.format.previous_turn(&mut self.rows);
        turn.with_context(|| format!("cannot read the transcript {}", self.rows.path.display()))
            .transpose()
    }
}

pub fn last_turn(transcript: &Path) -> Result<Turn> {
    Turns::open(transcript)?.next().with_context(|| {
        format!(
            "{} holds no prompt and no tool call; give a transcript of Claude Code or Codex, as JSON Lines or one JSON array",
            transcript.display()
        )
    })?
}

/// Gives `turn` the calls of the subagents that finished in it, except those that were reviewed at
/// a stop of their own. Returns why any could not be read.
pub fn adopt_subagents(
    turn: &mut Turn,
    transcript: &Path,
    was_reviewed: impl Fn(&str, &Turn) -> bool,
) -> Vec<String> {
    let mut failures = Vec::new();
    // A subagent's own subagents join the list as it is read.
    let mut next = 0;
    while let Some(id) = turn.subagents.get(next).cloned() {
        next += 1;
        let file = formats().find_map(|format| format.of_subagent(transcript, &id));
        match file.map(|file| last_turn(&file)) {
            Some(Ok(own)) if was_reviewed(&id, &own) => {
                log::debug!("subagent {id}: reviewed at its own stop")
            }
            Some(Ok(own)) => turn.adopt(own),
            Some(Err(error)) if error.is::<io::Error>() => {
                failures.push(format!("a subagent's work was not reviewed: {error:#}"));
            }
            Some(Err(error)) => log::debug!("subagent {id}: {error:#}"),
            None => log::debug!("subagent {id}: it has no transcript of its own"),
        }
    }
    failures
}

/// The transcripts of the project at `root`, newest first.
pub fn in_project(root: &Path) -> impl Iterator<Item = PathBuf> {
    let candidates = formats().flat_map(|format| format.candidates(root));
    newest_first(candidates.collect(), root)
}

/// The project's last turn, as the client itself recorded it.
pub fn newest_turn(client: &dyn Client, root: &Path) -> Option<Turn> {
    last_turn(&newest_first(client.transcripts()?.candidates(root), root).next()?).ok()
}

fn newest_first(mut candidates: Vec<Candidate>, root: &Path) -> impl Iterator<Item = PathBuf> {
    candidates.sort_by_cached_key(|candidate| {
        Reverse(
            candidate
                .path
                .metadata()
                .and_then(|file| file.modified())
                .ok(),
        )
    });
    candidates
        .into_iter()
        .filter(|candidate| candidate.ran_in(root))
        .map(|candidate| candidate.path)
}

impl Candidate {
    /// Whether the session ran in the project at `root`. A transcript's location can fit several
    /// projects, so its rows decide.
    fn ran_in(&self, root: &Path) -> bool {
        let Ok(turn) = last_turn(&self.path) else {
            return false;
        };
        if turn.prompt.starts_with(REVIEW_REQUEST) {
            return false;
        }
        let Some(cwd) = turn.cwd.as_deref().map(disk::real) else {
            return self.started_there;
        };
        cwd.starts_with(root)
            && (self.started_there || git::root_of(&cwd).is_none_or(|found| found == root))
    }
}
