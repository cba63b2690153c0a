//! Which entries of the state's folder are stopgate's. The user may have pointed it at a folder
//! that holds files of their own, so nothing else is ever deleted.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::Store;
use crate::base::ascii::re;
use crate::base::disk;
use crate::base::text::listed;

/// The kinds of record that a session keeps.
pub const RECORD_KINDS: &str = "activity at-prompt blocked borrowed call caught-up commands content current early-worker \
    edited heard journal last-call late late-count late-stop late-worker overruns owner pending prompt \
    prompt-worker reviewed running said spent standing turn waker waker-order waking written";
/// The folders whose entries are named by a hash.
const HASHED: [&str; 7] = [
    "accepted", "copies", "lost", "places", "results", "runs", "trust",
];
const CHORES: [&str; 2] = ["capped", "pruned"];

impl Store {
    /// stopgate's entries in one of the store's folders.
    pub(super) fn own_entries(&self, folder: &str) -> Vec<PathBuf> {
        let form = match folder {
            "log" => re!(r"^\d{4}-\d\d-\d\d\.jsonl$"),
            "lost" => re!(r"^[0-9a-f]{8}$"),
            "copies" => re!(r"^[0-9a-f]{16}-.+-\d+$"),
            _ => re!(r"^[0-9a-f]{32}"),
        };
        let mut entries = disk::entries(&self.root.join(folder));
        entries.retain(|entry| {
            let name = disk::file_name(entry);
            form.is_match(&name) || is_staged(&name)
        });
        entries
    }

    /// The records of every session.
    pub(super) fn session_files(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for session in disk::entries(&self.root.join("sessions")) {
            let is_record = |file: &PathBuf| {
                let name = disk::file_name(file);
                let (kind, _) = name.split_once('.').unwrap_or_default();
                listed(RECORD_KINDS, kind) || is_staged(&name)
            };
            files.extend(disk::entries(&session).into_iter().filter(is_record));
            let notices = disk::entries(&session.join("notices")).into_iter();
            files.extend(notices.filter(|file| file.extension().is_none()));
        }
        files
    }

    pub(super) fn remove_empty_sessions(&self) {
        for session in disk::entries(&self.root.join("sessions")) {
            remove_if_empty(&session.join("notices"));
            remove_if_empty(&session);
        }
    }

    /// Removes everything that is kept, but the saved work with these ids. Returns whether the
    /// folder is gone, having held nothing else.
    pub fn erase(&self, spared: &[String]) -> io::Result<bool> {
        let folders = || HASHED.into_iter().chain(["log"]);
        let mut entries = self.session_files();
        entries.extend(folders().flat_map(|folder| self.own_entries(folder)));
        entries.extend(
            CHORES
                .map(|mark| self.root.join(mark))
                .into_iter()
                .filter(|mark| mark.is_file()),
        );
        entries.retain(|entry| {
            spared
                .iter()
                .all(|id| !entry.ends_with(Path::new("lost").join(id)))
        });
        for entry in entries {
            disk::remove(&entry)?;
        }
        self.remove_empty_sessions();
        for folder in folders().chain(["sessions"]) {
            remove_if_empty(&self.root.join(folder));
        }
        self.root.ancestors().take(2).for_each(remove_if_empty);
        Ok(!self.root.exists())
    }
}

/// A file that was being written when its process ended.
fn is_staged(name: &str) -> bool {
    name.starts_with(".tmp")
}

fn remove_if_empty(folder: &Path) {
    let _ = fs::remove_dir(folder);
}
