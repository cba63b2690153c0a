//! Removing old state.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Collection, Store};
use crate::base::disk::entries;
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
        self.expire_workshops();
        let sessions = entries(&self.root.join("sessions"));
        let mut files = Vec::new();
        for session in &sessions {
            files.extend(entries(session));
            files.extend(entries(&session.join("notices")));
        }
        keep_newest(files, limits::SESSION_AGE, limits::SESSION_BYTES);
        for session in sessions {
            // Only an empty folder goes.
            let _ = fs::remove_dir(session.join("notices"));
            let _ = fs::remove_dir(session);
        }
        keep_newest(
            entries(&self.root.join("log")),
            limits::LOG_AGE,
            limits::LOG_BYTES,
        );
        keep_newest(
            entries(&self.collection(Collection::Results)),
            limits::SESSION_AGE,
            limits::LOG_BYTES,
        );
        keep_newest(
            entries(&self.root.join("runs")),
            limits::LOG_AGE,
            limits::LOG_BYTES,
        );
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
