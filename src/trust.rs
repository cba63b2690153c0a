//! What the user has approved for a repository: which commands and detected tools may run, and
//! which of them may run without isolation.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::{disk, hash};
use crate::config;
use crate::git::Repo;
use crate::state::accepted::Acceptance;
use crate::state::{Collection, Store};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    /// The approved commands. They are stored as hashes, since a command may hold a secret.
    commands: BTreeSet<String>,
    /// The commands that may run directly, by their hashes. A record from before isolation lacks
    /// this.
    direct: Option<BTreeMap<String, Acceptance>>,
    /// The hash of the command that was last approved as direct, by the id of its check.
    last_direct: BTreeMap<String, String>,
    /// The ids of detected tools.
    tools: BTreeSet<String>,
    /// The tools that were shown, and left out on purpose.
    declined: BTreeSet<String>,
    /// `install --checks` has switched detection on, so no config has to.
    detects: bool,
    pause: Option<Pause>,
}

/// A time in which no stop is reviewed.
#[derive(Serialize, Deserialize)]
pub struct Pause {
    pub given: Acceptance,
    /// In milliseconds since 1970.
    pub until: i64,
}

#[derive(Default)]
pub struct Trust {
    /// The key of the repository's record. Linked worktrees share it.
    pub key: String,
    record: Record,
    /// Everything counts as approved, as CI needs it to.
    trusts_all: bool,
}

impl Trust {
    pub fn of(store: Option<&Store>, root: &Path) -> Self {
        let shared = Repo::around(root).and_then(|repo| repo.config_path().ok());
        let place = disk::real(shared.as_deref().unwrap_or(root));
        let key = hash(place.as_os_str().as_encoded_bytes());
        let stored = store.and_then(|store| store.load(Collection::Trust, &key));
        let mut record: Record = stored.unwrap_or_default();
        // Before isolation, to approve a command of the config was to approve its direct run.
        record.direct.get_or_insert_with(|| {
            let commands = record.commands.iter().cloned();
            commands
                .map(|command| (command, Acceptance::default()))
                .collect()
        });
        Self {
            key,
            record,
            trusts_all: false,
        }
    }

    pub fn trusting_all(self, trusts_all: bool) -> Self {
        Self { trusts_all, ..self }
    }

    pub fn allows_command(&self, tool: &config::Tool) -> bool {
        self.trusts_all
            || !tool.needs_trust
            || self.record.commands.contains(&hash(tool.run.as_bytes()))
    }

    pub fn allows_detected(&self, id: &str) -> bool {
        self.trusts_all || self.record.tools.contains(id)
    }

    /// `is_requested` says that the config asks for the direct run, which is all that CI needs.
    pub fn allows_direct(&self, command: &str, is_requested: bool) -> bool {
        let mut direct = self.record.direct.iter();
        self.trusts_all && is_requested
            || direct.any(|all| all.contains_key(&hash(command.as_bytes())))
    }

    /// Whether some command of this check is approved to run directly. It may have changed since.
    pub fn has_allowed_direct(&self, id: &str) -> bool {
        let approved = self
            .record
            .direct
            .as_ref()
            .zip(self.record.last_direct.get(id));
        approved.is_some_and(|(all, command)| all.contains_key(command))
    }

    pub fn allows_any(&self) -> bool {
        !self.record.tools.is_empty() || !self.record.commands.is_empty()
    }

    pub fn has_declined(&self, id: &str) -> bool {
        self.record.declined.contains(id)
    }

    pub fn detects(&self, config: &config::Config) -> bool {
        config.detects || self.record.detects
    }

    /// Earlier commands stay approved, since another branch may still have them.
    pub fn grant(&mut self, command: &str) {
        self.record.commands.insert(hash(command.as_bytes()));
    }

    pub fn grant_direct(&mut self, id: &str, command: &str, given: Acceptance) {
        let command = hash(command.as_bytes());
        self.record
            .last_direct
            .insert(id.to_owned(), command.clone());
        let direct = self.record.direct.get_or_insert_default();
        direct.entry(command).or_insert(given);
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

    pub fn set_pause(&mut self, pause: Option<Pause>) {
        self.record.pause = pause;
    }

    /// The pause that holds now, if any.
    pub fn pause(&self) -> Option<&Pause> {
        let now = jiff::Timestamp::now().as_millisecond();
        self.record.pause.as_ref().filter(|pause| now < pause.until)
    }

    /// Takes over what was approved under `key`, unless this repository has approvals of its own.
    pub fn inherit(&self, store: &Store, key: &str) -> std::io::Result<()> {
        match store.load::<Record>(Collection::Trust, key) {
            Some(record) if !self.allows_any() => store.save(Collection::Trust, &self.key, &record),
            _ => Ok(()),
        }
    }

    pub fn revoke(&mut self) {
        self.record = Record::default();
    }

    /// Takes back the direct runs that an agent may have approved from `time` on. Returns whether
    /// there were any.
    pub fn revoke_direct_since(&mut self, time: i64) -> bool {
        let direct = self.record.direct.get_or_insert_default();
        direct
            .extract_if(.., |_, given| given.may_be_agents(time))
            .count()
            > 0
    }

    pub fn save(&self, store: &Store) -> anyhow::Result<()> {
        let saved = store.save(Collection::Trust, &self.key, &self.record);
        saved.map_err(|error| store.write_error(error))
    }
}
