//! Which commands and which detected tools the user has approved for a repository.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::{disk, hash};
use crate::git::Repo;
use crate::state::{Collection, Store};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    /// Hashes, since a command may hold a secret.
    commands: BTreeSet<String>,
    /// Those that were approved with notice that they also run on a copy. The first release gave none.
    copying: BTreeSet<String>,
    /// The ids of detected tools.
    tools: BTreeSet<String>,
    /// Those that were shown, and left out on purpose.
    declined: BTreeSet<String>,
    /// Tools are detected with no config to ask for it.
    detects: bool,
}

pub struct Trust<'a> {
    store: &'a Store,
    key: String,
    record: Record,
}

impl<'a> Trust<'a> {
    /// Linked worktrees share their repository's record.
    pub fn of(store: &'a Store, root: &Path) -> Self {
        let shared = Repo::around(root).and_then(|repo| repo.config_path().ok());
        let place = disk::real(shared.as_deref().unwrap_or(root));
        let key = hash(place.as_os_str().as_encoded_bytes());
        Self {
            store,
            record: store.load(Collection::Trust, &key).unwrap_or_default(),
            key,
        }
    }

    pub fn allows_command(&self, command: &str) -> bool {
        self.record.commands.contains(&hash(command.as_bytes()))
    }

    pub fn allows_on_copies(&self, command: &str) -> bool {
        self.record.copying.contains(&hash(command.as_bytes()))
    }

    pub fn allows_detected(&self, id: &str) -> bool {
        self.record.tools.contains(id)
    }

    pub fn has_declined(&self, id: &str) -> bool {
        self.record.declined.contains(id)
    }

    pub fn detects(&self) -> bool {
        self.record.detects
    }

    /// Earlier ones stay, since another branch may still have them.
    pub fn grant(&mut self, command: &str) {
        let id = hash(command.as_bytes());
        self.record.commands.insert(id.clone());
        self.record.copying.insert(id);
    }

    pub fn grant_tool(&mut self, id: &str) {
        self.record.declined.remove(id);
        self.record.tools.insert(id.to_owned());
    }

    pub fn decline_tool(&mut self, id: &str) {
        self.record.tools.remove(id);
        self.record.declined.insert(id.to_owned());
    }

    pub fn switch_detection_on(&mut self) {
        self.record.detects = true;
    }

    pub fn revoke(&mut self) {
        self.record = Record::default();
    }

    pub fn save(&self) -> anyhow::Result<()> {
        let saved = self.store.save(Collection::Trust, &self.key, &self.record);
        saved.map_err(|error| self.store.write_error(error))
    }
}
