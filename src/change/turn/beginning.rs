//! What git knows of a file as it stood when the turn began.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use crate::base::content::Content;
use crate::base::unknown::{Answer, Unknown};
use crate::git::{Repo, Version};
use crate::project::places::Place;
use crate::project::stored;
use crate::turn::Turn;

/// A file system's clock may lag this far behind the client's, in milliseconds.
const CLOCK_LAG: i64 = 20;

pub struct Beginning<'a> {
    turn: &'a Turn,
    /// How many commits the turn may have made.
    commits: usize,
    /// For each repository, the commit on which the turn began.
    known: RefCell<HashMap<PathBuf, Answer<Option<Version>>>>,
}

impl<'a> Beginning<'a> {
    pub fn of(turn: &'a Turn, commits: usize) -> Self {
        Self {
            turn,
            commits,
            known: RefCell::default(),
        }
    }

    /// `None` for an untracked file that is older than the turn, since nothing says what it held.
    pub fn file(&self, place: &Place, path: &Path, on_disk: &Content) -> Option<Content> {
        let stored = match &place.repo {
            Some(repo) => self.stored(repo, &place.relative(path), on_disk),
            None => Content::Absent,
        };
        (stored != Content::Absent || !self.is_older(path)).then_some(stored)
    }

    /// The files that git had below `folder`, relative to that folder.
    pub fn files_in(&self, place: &Place, folder: &Path) -> Vec<String> {
        let (name, Some(repo)) = (place.relative(folder), &place.repo) else {
            return Vec::new();
        };
        let Ok(Some(version)) = self.version(repo) else {
            return Vec::new();
        };
        // If `folder` is really a file, skip listing the whole project.
        if repo.file_id(&version, &name).is_ok_and(|id| id.is_some()) {
            return Vec::new();
        }
        let (listing, prefix) = (
            repo.listing(&version).unwrap_or_default(),
            format!("{name}/"),
        );
        let later = listing.range(prefix.clone()..);
        let inside = later.map_while(|(path, _)| path.strip_prefix(&prefix));
        inside.map(str::to_owned).collect()
    }

    fn version(&self, repo: &Repo) -> Answer<Option<Version>> {
        let mut known = self.known.borrow_mut();
        let version = known.entry(repo.root().to_owned());
        version.or_insert_with(|| self.commit(repo)).clone()
    }

    fn stored(&self, repo: &Repo, path: &str, on_disk: &Content) -> Content {
        match self.version(repo) {
            Ok(Some(version)) => stored::checked_out(repo, &version, path, on_disk),
            Ok(None) => Content::Absent,
            Err(unknown) => unknown.into(),
        }
    }

    fn commit(&self, repo: &Repo) -> Answer<Option<Version>> {
        let Some(head) = repo.head()? else {
            return Ok(None);
        };
        let mut commit = repo.commit(&head)?;
        for _ in 0..self.commits {
            let Some(newest) = &commit else { break };
            if self
                .turn
                .started
                .is_some_and(|started| newest.time < started / 1000)
            {
                break;
            }
            commit = match newest.parents.first() {
                Some(parent) => Some(repo.commit(parent)?.ok_or_else(|| {
                    Unknown::because("this clone lacks the commit that the turn began at; fetch it")
                })?),
                None => None,
            };
        }
        Ok(commit.map(|commit| Version::Commit(commit.id)))
    }

    fn is_older(&self, path: &Path) -> bool {
        match (creation_time(path), self.turn.started) {
            (Some(created), Some(started)) => {
                self.turn.is_recorded && created + CLOCK_LAG < started
            }
            _ => false,
        }
    }
}

/// The file's creation time, in milliseconds since 1970.
fn creation_time(path: &Path) -> Option<i64> {
    let created = path.metadata().ok()?.created().ok()?;
    Some(created.duration_since(UNIX_EPOCH).ok()?.as_millis() as i64)
}
