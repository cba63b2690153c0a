//! The folders that checks work in. Each has a part that is kept, for caches and a copy of the
//! project, and a part for one run, which is removed afterwards.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use tempfile::TempDir;

use super::{Store, in_folder, private_file};
use crate::base::{disk, hash, limits};

const FOLDER: &str = "copies";
/// This file is locked while the folder is in use. Its time is that of the last use.
const LOCK: &str = "lock";
const RUN: &str = "run";
const COPY: &str = "tree";

/// A folder that no other process uses meanwhile.
pub struct ScratchDir {
    folder: PathBuf,
    _lock: Option<File>,
    _temporary: Option<TempDir>,
}

impl ScratchDir {
    /// The first free folder that is kept for this project and purpose, or else a temporary one.
    pub fn take(store: Option<&Store>, project: &Path, purpose: &str) -> io::Result<Self> {
        let kept = store.and_then(|store| store.free_scratch_dir(project, purpose).ok());
        let scratch = kept.map_or_else(Self::temporary, Ok)?;
        fs::create_dir(scratch.for_run())?;
        Ok(scratch)
    }

    fn temporary() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("stopgate-").tempdir()?;
        Ok(Self {
            folder: disk::real(folder.path()),
            _lock: None,
            _temporary: Some(folder),
        })
    }

    pub fn kept(&self) -> &Path {
        &self.folder
    }

    pub fn for_run(&self) -> PathBuf {
        self.folder.join(RUN)
    }

    pub fn for_copy(&self) -> PathBuf {
        self.folder.join(COPY)
    }

    /// A supervisor holds this lock, since it goes on using the folder when stopgate is killed.
    pub fn supervisors_lock(&self) -> PathBuf {
        self.for_run().join(LOCK)
    }

    /// `None` while another process has the folder.
    fn lock(folder: &Path) -> io::Result<Option<Self>> {
        let Some(lock) = try_lock(&folder.join(LOCK))? else {
            return Ok(None);
        };
        let (run, copy) = (folder.join(RUN), folder.join(COPY));
        if run.exists() {
            if try_lock(&run.join(LOCK))?.is_none() {
                return Ok(None);
            }
            // The last run was killed, so its copy may be half made, and may hold ignored files.
            disk::remove(&copy)?;
            disk::remove(&run)?;
        }
        Ok(Some(Self {
            folder: disk::real(folder),
            _lock: Some(lock),
            _temporary: None,
        }))
    }
}

impl Drop for ScratchDir {
    fn drop(&mut self) {
        // What cannot be removed now goes when the folder is next taken.
        let _ = disk::remove(&self.for_run());
    }
}

/// `None` while someone else holds the lock.
pub fn try_lock(file: &Path) -> io::Result<Option<File>> {
    let open = || private_file().write(true).open(file);
    let lock = in_folder(file.parent().unwrap_or(file), open)?;
    match lock.try_lock() {
        Ok(()) => lock.set_modified(SystemTime::now()).map(|()| Some(lock)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

impl Store {
    fn free_scratch_dir(&self, project: &Path, purpose: &str) -> io::Result<ScratchDir> {
        let owner = &hash(project.as_os_str().as_encoded_bytes())[..16];
        let mut number = 0;
        loop {
            let name = format!("{owner}-{}-{number}", super::file_name(purpose));
            if let Some(scratch) = ScratchDir::lock(&self.root.join(FOLDER).join(name))? {
                return Ok(scratch);
            }
            number += 1;
        }
    }

    pub fn scratch_bytes(&self) -> u64 {
        disk::size(&self.root.join(FOLDER))
    }

    /// Removes the folders that have not been used for long, and those that a killed run left.
    pub(super) fn expire_scratch_dirs(&self) {
        for folder in self.own_entries(FOLDER) {
            // Earlier releases kept ignored files in their copies, and a manifest at the top.
            let holds_ignored_files = folder.join("manifest.json").exists();
            if idle_time(&folder) > limits::SESSION_AGE || holds_ignored_files {
                discard(&folder);
            } else if folder.join(RUN).exists() {
                let _ = ScratchDir::lock(&folder);
            }
        }
    }

    /// Removes the least recently used folders until the rest fit. Measuring them takes a while, so
    /// that part is done at most once in an hour.
    pub fn tidy_scratch_dirs(&self) {
        self.expire_scratch_dirs();
        if !self.is_due("capped") {
            return;
        }
        let mut folders = self.own_entries(FOLDER);
        folders.sort_by_cached_key(|folder| idle_time(folder));
        let mut bytes = 0;
        for folder in folders {
            bytes += disk::size(&folder);
            if bytes > limits::KEPT_COPIES_BYTES {
                discard(&folder);
            }
        }
    }
}

/// A folder with no lock is being made or removed.
fn idle_time(folder: &Path) -> Duration {
    let age = super::prune::age;
    age(&folder.join(LOCK)).or(age(folder)).unwrap_or_default()
}

fn discard(folder: &Path) {
    if let Ok(Some(scratch)) = ScratchDir::lock(folder) {
        let _ = disk::remove(scratch.kept());
    }
}
