//! The verdict log: one line of JSON for each stop, in one file for each day.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result};

use serde::{Deserialize, Serialize};

use super::{Store, append_line};
use crate::base::disk::entries;
use crate::base::finding::{CheckRun, Finding, Unchecked};
use crate::base::limits;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    #[default]
    Allow,
    /// Nothing blocked, but a check that was due gave no result, or the gate was paused.
    Unchecked,
    Block,
    /// Findings that would block were given to the user instead.
    HandOver,
    /// Nothing was reviewed, because of the failure in `message`.
    Error,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    /// RFC 3339, in UTC.
    pub time: String,
    pub project: String,
    pub session: String,
    pub turn: String,
    pub subagent: Option<String>,
    pub prompt: String,
    pub verdict: Verdict,
    /// The blocks of this turn so far, this one included.
    pub reworks: u32,
    pub milliseconds: u64,
    pub files: Vec<String>,
    pub findings: Vec<Finding>,
    pub unchecked: Vec<Unchecked>,
    /// How many of the reviewer's findings were not proven.
    pub dropped: usize,
    pub checks: Vec<CheckRun>,
    /// How many files, findings and unchecked entries were past the limit of one stop.
    pub omitted: usize,
    /// What the user was told.
    pub message: Option<String>,
}

/// The stops of one turn, oldest first. There is at least one.
pub struct LoggedTurn(Vec<Entry>);

impl LoggedTurn {
    pub fn stops(&self) -> &[Entry] {
        &self.0
    }

    pub fn last(&self) -> &Entry {
        &self.0[self.0.len() - 1]
    }

    pub fn reworks(&self) -> u32 {
        self.0.iter().map(|stop| stop.reworks).max().unwrap_or(0)
    }

    pub fn milliseconds(&self) -> u64 {
        self.0.iter().map(|stop| stop.milliseconds).sum()
    }

    /// The findings of every stop, each once.
    pub fn findings(&self) -> Vec<&Finding> {
        let mut seen = HashSet::new();
        self.0
            .iter()
            .flat_map(|stop| &stop.findings)
            .filter(|finding| seen.insert((&finding.rule, finding.place())))
            .collect()
    }
}

impl Store {
    /// The turns under one of `roots`, or else of all projects, newest first. A damaged line is skipped.
    pub fn logged_turns(&self, roots: Option<&[PathBuf]>) -> Result<Vec<LoggedTurn>> {
        let mut turns: HashMap<String, Vec<Entry>> = HashMap::new();
        for file in entries(&self.root.join("log")) {
            let bytes = std::fs::read(&file).with_context(|| {
                format!("cannot read {}; check its permissions", file.display())
            })?;
            for line in bytes.split(|&byte| byte == b'\n') {
                if let Ok(stop) = serde_json::from_slice::<Entry>(line)
                    && roots.is_none_or(|roots| {
                        roots
                            .iter()
                            .any(|root| stop.project == root.to_string_lossy())
                    })
                {
                    turns.entry(stop.turn.clone()).or_default().push(stop);
                }
            }
        }
        let mut turns: Vec<_> = turns.into_values().map(LoggedTurn).collect();
        turns.sort_by(|one, other| other.last().time.cmp(&one.last().time));
        Ok(turns)
    }

    pub fn append(&self, mut entry: Entry) -> io::Result<()> {
        entry.omitted =
            cap(&mut entry.files) + cap(&mut entry.findings) + cap(&mut entry.unchecked);
        let day = entry.time.get(..10).unwrap_or_default();
        append_line(&self.root.join(format!("log/{day}.jsonl")), &entry)
    }
}

/// Cuts a list to the log's limit, and returns how many items were cut.
fn cap<T>(list: &mut Vec<T>) -> usize {
    let excess = list.len().saturating_sub(limits::LOGGED);
    list.truncate(limits::LOGGED);
    excess
}
