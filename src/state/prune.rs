//! Removing old state.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Store;
use crate::base::limits;

const INTERVAL: Duration = Duration::from_secs(3600);

pub(super) fn age(path: &Path) -> Option<Duration> {
    Some(
        path.symlink_metadata()
            .ok()?
            .modified()
            .ok()?
            .elapsed()
            .unwrap_or_default(),
    )
}

impl Store {
    /// Whether an hourly chore is to be done now, which is then noted as done.
    pub(super) fn is_due(&self, chore: &str) -> bool {
        let mark = self.root.join(chore);
        age(&mark).is_none_or(|age| age >= INTERVAL) && super::write(&mark, b"").is_ok()
    }

    /// Does nothing if it ran within the last hour.
    pub fn prune(&self) {
        if !self.is_due("pruned") {
            return;
        }
        self.expire_scratch_dirs();
        keep_newest(
            self.session_files(),
            limits::SESSION_AGE,
            limits::SESSION_BYTES,
        );
        self.remove_empty_sessions();
        keep_newest(
            self.own_entries("results"),
            limits::SESSION_AGE,
            limits::LOG_BYTES,
        );
        keep_newest(
            self.own_entries("lost"),
            limits::LOG_AGE,
            limits::SESSION_BYTES,
        );
        for folder in ["log", "runs"] {
            keep_newest(self.own_entries(folder), limits::LOG_AGE, limits::LOG_BYTES);
        }
    }
}

fn keep_newest(files: Vec<PathBuf>, oldest: Duration, most_bytes: usize) {
    let mut files: Vec<_> = files
        .into_iter()
        .filter_map(|file| Some((age(&file)?, file)))
        .collect();
    files.sort();
    let mut bytes = 0;
    for (age, file) in files {
        bytes += file.symlink_metadata().map_or(0, |metadata| metadata.len());
        if age > oldest || bytes > most_bytes as u64 {
            let _ = fs::remove_file(file);
        }
    }
}
