//! The change under review: each file before and after, and which of its lines are new.

pub mod disk;
mod file;
pub mod imports;
pub mod lines;
mod moves;
pub mod places;
mod project;
pub mod snapshot;
pub mod turn;
pub mod versioned;

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use file::{FileChange, Run, Status};

use crate::config::{Config, ConfigError};
use crate::limits;
use crate::syntax::Source;

/// One version of a file, as it was found on disk, in git or in a snapshot.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// Nothing is there, or something that is no regular file.
    Absent,
    Bytes(Vec<u8>),
    /// With the cause and the remedy.
    Unreadable(String),
}

impl Content {
    /// A file past the size limit. Rules do not read binary files, so for one of those any
    /// binary stand-in that changes with its size will do.
    pub fn oversized(size: u64, is_binary: bool) -> Self {
        if is_binary {
            return Self::Bytes(format!("\0{size}").into_bytes());
        }
        let limit = limits::megabytes(limits::FILE_BYTES);
        Self::Unreadable(format!(
            "larger than {limit}; list it under `exclude` to hear no more of it"
        ))
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }

    fn source(&self, path: &str) -> Result<Option<Arc<Source>>, String> {
        match self {
            Self::Absent => Ok(None),
            Self::Bytes(bytes) => Ok(Some(Arc::new(Source::new(path, bytes)))),
            Self::Unreadable(reason) => Err(reason.clone()),
        }
    }
}

/// Something that was not reviewed, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unchecked {
    pub path: String,
    pub reason: String,
}

impl Unchecked {
    pub fn new(path: impl Into<String>, reason: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            reason: reason.into(),
        }
    }
}

/// The rest of the project, as it stands after the change. Paths start at its root.
pub trait Project: Send + Sync {
    /// The names in a folder, or `None` when there is no such folder.
    fn list(&self, folder: &str) -> Option<Vec<String>>;
    fn read(&self, path: &str) -> Option<Source>;
    fn is_ignored(&self, path: &str) -> bool;
    /// The files with one of these extensions that hold `text`.
    fn mentioning(&self, text: &str, extensions: &[&str]) -> Vec<String>;
    /// Whether line endings on disk are converted before they are stored.
    fn converts_endings(&self, path: &str) -> bool;
    /// The files that stand differently on disk, when the index or a commit is under review.
    fn differing_on_disk(&self) -> Vec<String>;

    fn exists(&self, path: &str) -> bool {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        self.list(folder)
            .is_some_and(|names| names.iter().any(|found| found == name))
    }
}

/// The change to one repository, or to a project folder that is none.
pub struct ChangeSet {
    pub root: PathBuf,
    /// Sorted by path.
    pub files: Vec<FileChange>,
    pub unchecked: Vec<Unchecked>,
    pub project: Box<dyn Project>,
}

impl ChangeSet {
    /// Pairs renamed files and finds moved lines, which takes all the files together.
    fn new(
        root: PathBuf,
        files: Vec<FileChange>,
        unchecked: Vec<Unchecked>,
        project: Box<dyn Project>,
    ) -> Self {
        let mut files = moves::pair_renames(files);
        files.sort_by(|a, b| a.path.cmp(&b.path));
        moves::mark_moved_lines(&mut files);
        Self {
            root,
            files,
            unchecked,
            project,
        }
    }

    /// The existing file that a new one is a copy of.
    pub fn original_of(&self, copy: &Source) -> Option<Arc<Source>> {
        moves::original_of(copy, self)
    }
}

/// The change to one project, with the config that judges it.
pub struct Part {
    pub change: ChangeSet,
    pub config: Result<Config, ConfigError>,
    /// What goes before its paths when they are shown.
    pub prefix: String,
}

/// Counts what a review has read, so that a huge change cannot exhaust memory.
#[derive(Default)]
pub struct Budget(usize);

impl Budget {
    fn admit(&mut self, read: impl FnOnce() -> Content) -> Content {
        if self.0 > limits::CHANGE_BYTES {
            let limit = limits::megabytes(limits::CHANGE_BYTES);
            return Content::Unreadable(format!(
                "the change is larger than {limit}; review it in parts"
            ));
        }
        let content = read();
        self.0 += content.bytes().map_or(0, <[u8]>::len);
        content
    }
}
