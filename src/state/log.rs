//! The verdict log: one line of JSON for each stop, in one file for each day.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::{Store, in_folder, private_file};
use crate::change::Unchecked;
use crate::review::{Finding, Review};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    #[default]
    Allow,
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
    /// What the user was told.
    pub message: Option<String>,
}

impl Entry {
    pub fn record(&mut self, review: Review) {
        self.dropped = review.dropped;
        (self.files, self.findings, self.unchecked) = (review.files, review.findings, review.unchecked);
    }
}

impl Store {
    pub fn append(&self, entry: &Entry) -> io::Result<()> {
        let folder = self.root.join("log");
        let day = entry.time.get(..10).unwrap_or_default();
        // One write keeps parallel hooks apart, and the leading newline ends a line that was cut short.
        let line = format!("\n{}", serde_json::to_string(entry)?);
        in_folder(&folder, || private_file().append(true).open(folder.join(format!("{day}.jsonl"))))?
            .write_all(line.as_bytes())
    }
}
