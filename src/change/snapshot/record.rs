//! A call's snapshot as it is stored.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::content::Content;
use crate::base::disk;
use crate::base::unknown::{Answer, Unknown};
use crate::project::places::Place;
use crate::shell::Unlisted;
use crate::state::Session;

/// One version of a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SavedContent {
    Absent,
    /// The name under which the session keeps the bytes.
    Stored(String),
    Unreadable(String),
}

impl SavedContent {
    pub fn new(session: &Session, content: &Content) -> io::Result<Self> {
        Ok(match content {
            Content::Absent => Self::Absent,
            Content::Bytes(bytes) => Self::Stored(session.put(bytes)?),
            Content::Unreadable(unknown) => Self::Unreadable(unknown.to_string()),
        })
    }

    /// `None` when the stored content is lost.
    pub fn load(&self, session: &Session) -> Option<Content> {
        Some(match self {
            Self::Absent => Content::Absent,
            Self::Stored(name) => Content::Bytes(session.get(name)?),
            Self::Unreadable(reason) => Content::unreadable(reason),
        })
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// In seconds since 1970.
    pub started: i64,
    pub entries: Vec<Entry>,
    pub areas: Vec<Area>,
    /// The commits that git may bring content from. `None` when git leaves the files alone.
    pub revisions: Option<Vec<String>>,
    /// The words of the command and of its scripts, hashed, since a command may hold a secret.
    pub words: Vec<u32>,
    /// Folders and files that were past the limits.
    pub skipped: Vec<OsString>,
    pub failures: Vec<Failure>,
    pub finished: bool,
}

impl Record {
    pub fn skip(&mut self, path: &Path) {
        if !self.skipped.iter().any(|known| known == path) {
            self.skipped.push(path.into());
        }
    }

    pub fn fail(&mut self, path: &Path, unknown: &Unknown) {
        self.failures.push(Failure {
            path: path.into(),
            reason: unknown.to_string(),
        });
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub path: OsString,
    /// `None` for a file that is ignored or outside any project, and so is never copied.
    pub before: Option<SavedContent>,
    pub after: Option<SavedContent>,
    /// The whole text that the command spells out for it.
    pub expected: Option<SavedContent>,
    /// Its version in the index, which git may bring back during the call.
    pub staged: Option<SavedContent>,
    pub sources: Vec<OsString>,
    /// Nothing of its earlier content is left after the call.
    pub replaced: bool,
    pub removed: bool,
    /// The command does not name it, so a change must also be explained by the command's text.
    pub unnamed: bool,
    /// Only substitutions touch it, so a hunk that they do not explain is someone else's.
    pub substituted: bool,
}

impl Entry {
    pub fn unnamed(path: &Path, before: Option<SavedContent>) -> Self {
        Self {
            path: path.into(),
            before,
            unnamed: true,
            ..Self::default()
        }
    }
}

/// A file or a folder about which git had no answer.
#[derive(Serialize, Deserialize)]
pub struct Failure {
    pub path: OsString,
    pub reason: String,
}

/// A folder in which a command writes files that it does not name.
#[derive(Serialize, Deserialize)]
pub struct Area {
    pub files: Unlisted,
    pub head: Option<String>,
}

impl Area {
    /// At most `count` of the area's files that git does not vouch for.
    pub fn dirty_files(&self, place: &Place, count: usize) -> Answer<Vec<PathBuf>> {
        let is_covered = |file: &PathBuf| self.files.covers(file);
        Ok(match &place.repo {
            Some(repo) => repo
                .dirty()?
                .into_iter()
                .filter(is_covered)
                .take(count)
                .collect(),
            None => disk::files_under(&self.files.under)
                .filter(is_covered)
                .take(count)
                .collect(),
        })
    }
}
