//! Findings that were handed to the user, and those of them that the user has accepted.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Collection, Store, prune};
use crate::base::finding::{Finding, Level};
use crate::base::{disk, hash, limits};

const ACCEPTED: &str = " (accepted by the user)";

/// Those of one working tree, oldest first.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct HandOvers {
    root: PathBuf,
    pub items: Vec<HandedOver>,
}

#[derive(Serialize, Deserialize)]
pub struct HandedOver {
    /// Its path starts at the root of its own working tree.
    pub finding: Finding,
    /// The id of its turn in the log.
    pub turn: String,
    /// When it was accepted, in milliseconds since 1970.
    pub accepted: Option<i64>,
    line_hash: String,
    quotes_output: bool,
}

impl HandedOver {
    fn is(&self, other: &Finding) -> bool {
        // A test or a command is named in the message, wherever its finding is put.
        let is_same = match self.quotes_output {
            true => self.finding.message == other.message,
            false => self.finding.path == other.path && self.line_hash == other.line_hash,
        };
        self.finding.rule == other.rule && is_same
    }

    /// Whether its line is still as it was. A finding about a deleted or binary file has none.
    fn stands(&self, root: &Path) -> bool {
        let content = disk::read(&root.join(&self.finding.path));
        let Some(text) = content.text() else {
            return true;
        };
        let mut lines = text.lines().chain([""]);
        lines.any(|line| Finding::hash_of(line) == self.line_hash)
    }
}

impl HandOvers {
    pub fn of(store: &Store, root: &Path) -> Self {
        let stored = store.load(Collection::Accepted, &key(root));
        Self {
            root: root.to_owned(),
            ..stored.unwrap_or_default()
        }
    }

    pub fn save(&self, store: &Store) -> io::Result<()> {
        store.save(Collection::Accepted, &key(&self.root), self)
    }

    /// Each stop of a turn replaces what its earlier ones handed over.
    pub fn hand_over(&mut self, turn: &str, findings: Vec<Finding>) {
        self.items
            .retain(|item| item.accepted.is_some() || item.turn != turn && item.stands(&self.root));
        for finding in findings {
            self.items.push(HandedOver {
                turn: turn.to_owned(),
                accepted: None,
                line_hash: finding.line_hash.clone(),
                quotes_output: finding.quotes_output,
                finding,
            });
        }
        let excess = self.items.len().saturating_sub(limits::LOGGED);
        self.items.drain(..excess);
    }

    /// Those that wait for the user's decision.
    pub fn open(&mut self) -> Vec<&mut HandedOver> {
        let items = self.items.iter_mut();
        items
            .filter(|item| item.accepted.is_none() && item.stands(&self.root))
            .collect()
    }

    /// Undoes what was accepted from `time` on.
    pub fn reopen_since(&mut self, time: i64) {
        for item in &mut self.items {
            item.accepted.take_if(|accepted| *accepted >= time);
        }
    }

    /// Lowers each accepted finding to a warning. An item that has done so is used up.
    pub fn excuse(&mut self, findings: &mut [Finding]) {
        for finding in findings {
            let excuses = |item: &HandedOver| {
                item.accepted.is_some()
                    && item.is(finding)
                    && (!item.quotes_output || item.stands(&self.root))
            };
            if finding.level == Level::Block
                && let Some(index) = self.items.iter().position(excuses)
            {
                self.items.remove(index);
                (finding.level, finding.silences) = (Level::Warn, false);
                finding.message += ACCEPTED;
            }
        }
    }
}

fn key(root: &Path) -> String {
    hash(root.as_os_str().as_encoded_bytes())
}

/// The mark that an agent's call of `stopgate accept` is under way, in whichever repository.
impl Store {
    fn agent_mark(&self) -> PathBuf {
        self.run_mark("".as_ref(), "agent", "accept")
    }

    pub fn note_agent_accepts(&self) {
        self.mark_run("".as_ref(), "agent", "accept");
    }

    pub fn note_agent_call_ended(&self) {
        let _ = std::fs::remove_file(self.agent_mark());
    }

    /// A call that is denied has no end, so the mark expires.
    pub fn is_agent_accepting(&self) -> bool {
        prune::age(&self.agent_mark()).is_some_and(|age| age < limits::CALL_TIME)
    }
}
