//! A call's snapshot as it is stored.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::vocabulary::Vocabulary;
use crate::base::content::Content;
use crate::base::disk;
use crate::base::unknown::{Answer, Unknown};
use crate::project::places::Place;
use crate::shell::{Area, WriteExtent};
use crate::state::Session;

/// The kind of session record that holds a call's snapshot.
pub const CALL: &str = "call";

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
pub struct CallRecord {
    pub entries: Vec<Entry>,
    /// The working directory that the hook assumed for the call.
    pub cwd: Option<OsString>,
    pub areas: Vec<WatchedArea>,
    /// The commits that git may bring content from. `None` when git leaves the files alone.
    pub revisions: Option<Vec<String>>,
    /// For each repository, how often its HEAD had moved when the call began.
    pub head_moves: BTreeMap<String, usize>,
    /// The words that the command may insert. `sought` holds those by which it selects files and
    /// lines.
    pub words: Vec<u32>,
    pub sought: Vocabulary,
    /// Folders and files that were past the limits.
    pub skipped: Vec<OsString>,
    pub failures: Vec<Failure>,
    /// The ids of the saved copies of work that the call destroyed.
    pub losses: Vec<String>,
    pub finished: bool,
}

impl CallRecord {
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
    /// In a linked worktree, the same file of the main checkout.
    pub twin: Option<OsString>,
    /// The file before and after the call. Once the call has ended, the two differ only in changes
    /// that are certainly the call's. Both are `None` for a file that is ignored or outside any
    /// project.
    pub before: Option<SavedContent>,
    pub after: Option<SavedContent>,
    /// The file before and after the call, including lines of uncertain authorship.
    pub doubt: Option<[SavedContent; 2]>,
    /// The file as the call found it, if the call used it as a source or git overwrote it.
    pub found: Option<SavedContent>,
    /// The file's version in the index, which git may restore during the call.
    pub staged: Option<SavedContent>,
    pub sources: Vec<OsString>,
    #[serde(rename = "reach")]
    pub extent: WriteExtent,
    /// The call replaces the file's whole content, unless the file is also one of its sources.
    pub replaced: bool,
    /// The command removes the file by name.
    pub removed: bool,
    pub is_source: bool,
    /// Git may throw away the file's uncommitted changes.
    pub is_at_risk: bool,
}

impl Entry {
    pub fn new(path: &Path, place: Option<&Place>, before: Option<SavedContent>) -> Self {
        Self {
            path: path.into(),
            twin: place.and_then(|place| place.twin_of(path)).map(Into::into),
            before,
            extent: WriteExtent::None,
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

/// A folder in which a command touches files that it does not name.
#[derive(Serialize, Deserialize)]
pub struct WatchedArea {
    pub files: Area,
    pub head: Option<String>,
    /// The dirty files for which the snapshot had no room, each with its stamp.
    #[serde(default)]
    pub uncopied: BTreeMap<String, Option<String>>,
}

/// The files of an area that differ from HEAD or are untracked. Outside a repository, that is all
/// of them.
pub fn dirty_files(area: &Area, place: &Place) -> Answer<Vec<PathBuf>> {
    let most = crate::base::limits::WATCHED_FILES;
    let mut files = match &place.repo {
        Some(repo) => repo.dirty()?,
        None => disk::files_under(&area.under).take(most + 1).collect(),
    };
    let is_truncated = place.repo.is_none() && files.len() > most;
    files.retain(|file| area.covers(file));
    if is_truncated || files.len() > most {
        return Err(Unknown::because(format!(
            "a command may have written to any of more than {most} uncommitted files; have git ignore or track them"
        )));
    }
    Ok(files)
}
