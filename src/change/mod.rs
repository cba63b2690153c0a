//! The change under review: each file before and after, and which of its lines are new.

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

pub use file::{FileChange, Run, Status};

use crate::base::content::Content;
use crate::base::finding::Unchecked;
use crate::base::limits;
use crate::base::unknown::Answer;
use crate::config::{Config, ConfigError};
use crate::lang::Source;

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
            return Content::unreadable(format!(
                "the change is larger than {limit}; review it in parts"
            ));
        }
        let content = read();
        self.0 += content.bytes().map_or(0, <[u8]>::len);
        content
    }
}

/// `None` when there is no such file.
fn source(content: &Content, path: &str) -> Answer<Option<Arc<Source>>> {
    match content {
        Content::Absent => Ok(None),
        Content::Bytes(bytes) => Ok(Some(Arc::new(Source::new(path, bytes)))),
        Content::Unreadable(unknown) => Err(unknown.clone()),
    }
}
