//! The version of the project that a command is to see, as its differences from the disk.

use std::fs;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::Cache;
use crate::base::{disk, platform};
use crate::tree::ignored::Ignored;
use crate::tree::{Mode, Tree};

pub struct View<'a> {
    pub project: &'a Path,
    pub on_disk: &'a Tree,
    pub ignored: &'a Ignored,
    pub replaced: Vec<Replacement>,
    /// The files on disk that the command must not see.
    pub removed: Vec<String>,
    /// The folder that the command runs in, from the root.
    pub folder: &'a str,
    pub caches: &'static [Cache],
    /// The command may write into the project, so a project that is only readable will not do.
    pub is_written_to: bool,
}

/// A file that the disk lacks, or has in another version.
#[derive(Clone)]
pub struct Replacement {
    pub path: String,
    pub bytes: Arc<[u8]>,
    pub mode: Mode,
}

impl View<'_> {
    pub(super) fn is_as_on_disk(&self) -> bool {
        self.replaced.is_empty() && self.removed.is_empty()
    }
}

impl Replacement {
    /// Writes the file below `root`. `hidden` is the time of the file whose place it takes.
    pub(super) fn write(&self, root: &Path, hidden: Option<SystemTime>) -> io::Result<()> {
        let file = root.join(&self.path);
        disk::make_room(root, &self.path)?;
        if self.mode == Mode::Link && cfg!(unix) {
            return platform::link(Path::new(&*String::from_utf8_lossy(&self.bytes)), &file);
        }
        fs::write(&file, &self.bytes)?;
        if let Some(permissions) =
            platform::permissions(0o755).filter(|_| self.mode == Mode::Executable)
        {
            fs::set_permissions(&file, permissions)?;
        }
        mark_as_new(&file, hidden)
    }
}

/// Build tools know a changed file by its time, and some caches only by its size and its second.
pub(super) fn mark_as_new(file: &Path, earlier: Option<SystemTime>) -> io::Result<()> {
    let now = SystemTime::now();
    let next_second = earlier.map_or(now, |time| time + Duration::from_secs(1));
    platform::set_modified(file, now.max(next_second))
}

pub(super) fn modified(file: &Path) -> Option<SystemTime> {
    file.symlink_metadata().ok()?.modified().ok()
}
