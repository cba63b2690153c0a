//! Walking back through a session's turns, for a replay. A transcript leaves the text of a long
//! file out, so that is taken from a later turn, the disk, the client's backups or a commit.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::edits;
use super::resolve::{self, Certainty, Resolved};
use super::writes::{Evidence, FileWrite};
use crate::base::content::Content;
use crate::base::{disk, limits};
use crate::git::{Repo, Revision, Version};
use crate::project::stored;
use crate::turn::{Backup, Edit};

#[derive(Default)]
pub struct Afterwards {
    /// What each file held when the turn after this one began. A walk from the newest turn to the
    /// oldest fills it in.
    starts: HashMap<PathBuf, Content>,
    pub backups: Vec<Backup>,
    repo: Option<Arc<Repo>>,
    /// The commits that changed each file.
    revisions: HashMap<String, Vec<Revision>>,
}

/// A file that a past turn wrote.
pub struct PastFile<'a> {
    pub path: &'a Path,
    /// The file's path from the root of its project.
    pub name: String,
    pub writes: &'a [FileWrite],
    /// When the turn began, in milliseconds since 1970.
    pub time: Option<i64>,
}

impl Afterwards {
    /// `repo` holds the history of the project that the turns ran in.
    pub fn new(repo: Option<Arc<Repo>>) -> Self {
        Self {
            repo,
            ..Self::default()
        }
    }

    /// The file at the end of the turn, and the steps that led there.
    pub(super) fn rewind(&mut self, file: &PastFile, on_disk: Content) -> (Content, Resolved) {
        let unrecorded = Content::unreadable("the transcript does not show what it held");
        let later = match self.starts.remove(file.path) {
            Some(later) => later,
            None if on_disk == Content::Absent => unrecorded.clone(),
            None => on_disk,
        };
        let mut resolved = rebuilt(file.writes, &later);
        if !resolved.is_whole()
            && let Some(proven) = self.rebuilt_from_copies(file)
        {
            resolved = proven;
        }
        let (start, end) = match (resolved.steps.first(), resolved.steps.last()) {
            (Some(first), Some(last)) if resolved.is_whole() => {
                (first.before.clone(), last.after.clone())
            }
            _ => (later, unrecorded),
        };
        resolved.gap = None;
        self.starts.insert(file.path.to_owned(), start);
        (end, resolved)
    }

    /// Rebuilds the turn's steps from a backup or a commit. A copy is used only if every patch fits
    /// it at exactly the recorded lines.
    fn rebuilt_from_copies(&mut self, file: &PastFile) -> Option<Resolved> {
        let edits = patches(file.writes)?;
        for copy in self.copies(file) {
            let Some(text) = copy.text().map(|text| edits::with_lf(&text)) else {
                continue;
            };
            let end = edits::redo_in_place(&edits, &text)
                .or_else(|| edits::undo_in_place(&edits, &text).map(|_| text));
            let resolved = end.map(|end| rebuilt(file.writes, &Content::Bytes(end.into())));
            if resolved.as_ref().is_some_and(Resolved::is_whole) {
                return resolved;
            }
        }
        None
    }

    /// The client's backups of the file, and then its commits, the nearest in time first.
    fn copies(&mut self, file: &PastFile) -> Vec<Content> {
        let backups = self
            .backups
            .iter()
            .filter(|backup| file.path.ends_with(&backup.of));
        let mut copies: Vec<_> = backups.map(|backup| disk::read(&backup.copy)).collect();
        let Some(repo) = &self.repo else {
            return copies;
        };
        let revisions = self.revisions.entry(file.name.clone());
        let revisions = revisions.or_insert_with(|| repo.revisions(&file.name).unwrap_or_default());
        let seconds = file.time.map_or(i64::MAX, |time| time / 1000);
        revisions.sort_by_key(|revision| revision.time.abs_diff(seconds));
        for revision in revisions.iter().take(limits::REPLAYED_VERSIONS) {
            let version = Version::Commit(revision.id.clone());
            copies.push(stored::file(repo, &version, &file.name));
        }
        copies
    }
}

fn rebuilt(writes: &[FileWrite], end: &Content) -> Resolved {
    resolve::resolve(writes, end, &|| None, Certainty::Proven)
}

/// The edits of `writes`, if each has a patch.
fn patches(writes: &[FileWrite]) -> Option<Vec<&Edit>> {
    let mut edits = Vec::new();
    for write in writes {
        match &write.evidence {
            Evidence::Transcript(recorded) if !recorded.edit.patch.is_empty() => {
                edits.push(&recorded.edit)
            }
            _ => return None,
        }
    }
    Some(edits)
}
