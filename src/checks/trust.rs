//! Which commands the user has approved for a repository.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::{disk, hash};
use crate::git::Repo;
use crate::state::{Collection, Store};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    /// Hashes, since a command may hold a secret.
    commands: Vec<String>,
}

pub struct Trust<'a> {
    store: &'a Store,
    key: String,
    record: Record,
}

impl<'a> Trust<'a> {
    /// Linked worktrees share their repository's record.
    pub fn of(store: &'a Store, root: &Path) -> Self {
        let shared = Repo::around(root).and_then(|repo| repo.shared_path("config").ok());
        let key = hash(
            disk::real(shared.as_deref().unwrap_or(root))
                .as_os_str()
                .as_encoded_bytes(),
        );
        Self {
            store,
            record: store.load(Collection::Trust, &key).unwrap_or_default(),
            key,
        }
    }

    pub fn allows(&self, command: &str) -> bool {
        self.record.commands.contains(&hash(command.as_bytes()))
    }

    /// Earlier ones stay, since another branch may still have them.
    pub fn grant<'c>(mut self, commands: impl Iterator<Item = &'c str>) -> io::Result<()> {
        self.record
            .commands
            .extend(commands.map(|command| hash(command.as_bytes())));
        self.record.commands.sort();
        self.record.commands.dedup();
        self.store.save(Collection::Trust, &self.key, &self.record)
    }

    pub fn revoke(self) -> io::Result<()> {
        self.store
            .save(Collection::Trust, &self.key, &Record::default())
    }
}
