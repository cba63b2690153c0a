//! Folders that checks work in: the copies of a project, and the caches of its tools.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use tempfile::TempDir;

use super::{Store, in_folder, private_file};
use crate::base::{hash, limits};

const FOLDER: &str = "copies";
/// Locked while the workshop is in use. Its time is that of the last use.
const LOCK: &str = "lock";

/// A folder that no other process uses meanwhile.
pub struct Workshop {
    folder: PathBuf,
    _lock: Option<File>,
    _temporary: Option<TempDir>,
}

impl Workshop {
    /// One that is removed afterwards, for when no state can be kept.
    pub fn temporary() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("stopgate-").tempdir()?;
        Ok(Self {
            folder: folder.path().to_owned(),
            _lock: None,
            _temporary: Some(folder),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// `None` while another process has it.
    fn take(folder: PathBuf) -> io::Result<Option<Self>> {
        let lock = in_folder(&folder, || {
            private_file().write(true).open(folder.join(LOCK))
        })?;
        match lock.try_lock() {
            Err(fs::TryLockError::WouldBlock) => return Ok(None),
            locked => locked?,
        }
        lock.set_modified(SystemTime::now())?;
        Ok(Some(Self {
            folder,
            _lock: Some(lock),
            _temporary: None,
        }))
    }
}

impl Store {
    /// The first free one of the project's workshops for this purpose.
    pub fn workshop(&self, project: &Path, purpose: &str) -> io::Result<Workshop> {
        let owner = &hash(project.as_os_str().as_encoded_bytes())[..16];
        let mut number = 0;
        loop {
            let folder = self
                .root
                .join(FOLDER)
                .join(format!("{owner}-{purpose}-{number}"));
            if let Some(workshop) = Workshop::take(folder)? {
                return Ok(workshop);
            }
            number += 1;
        }
    }

    pub fn workshop_bytes(&self) -> u64 {
        size(&self.root.join(FOLDER))
    }

    /// Removes the workshops that have not been used for long.
    pub(super) fn expire_workshops(&self) {
        for folder in self.own_entries(FOLDER) {
            if idle_time(&folder) > limits::SESSION_AGE {
                discard(folder);
            }
        }
    }

    /// Removes the least recently used until the rest fit. Measuring them takes a while, so this is
    /// for after a run of checks, and does nothing if it ran within the hour.
    pub fn cap_workshops(&self) {
        if !self.is_due("capped") {
            return;
        }
        let mut folders = self.own_entries(FOLDER);
        folders.sort_by_cached_key(|folder| idle_time(folder));
        let mut bytes = 0;
        for folder in folders {
            bytes += size(&folder);
            if bytes > limits::KEPT_COPIES_BYTES {
                discard(folder);
            }
        }
    }
}

fn idle_time(folder: &Path) -> Duration {
    super::prune::age(&folder.join(LOCK)).unwrap_or(Duration::MAX)
}

fn discard(folder: PathBuf) {
    if let Ok(Some(workshop)) = Workshop::take(folder) {
        let _ = fs::remove_dir_all(workshop.folder());
    }
}

/// Links count as nothing.
fn size(folder: &Path) -> u64 {
    let mut walk = ignore::WalkBuilder::new(folder);
    let found = walk.standard_filters(false).build().flatten();
    let files = found.filter_map(|entry| entry.metadata().ok());
    files
        .filter(fs::Metadata::is_file)
        .map(|metadata| metadata.len())
        .sum()
}
