//! What a review says: its findings, and what it could not check.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Block,
    Warn,
}

/// It is shown and stored as it is, so its texts are redacted when it is made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub rule: String,
    pub level: Level,
    pub path: String,
    pub line: usize,
    pub message: String,
    pub evidence: String,
    pub fix: String,
    /// The hook blocks it only once.
    #[serde(skip)]
    pub once: bool,
    /// It is a way to silence a check, so it blocks once where it answers a check's block.
    #[serde(skip)]
    pub silences: bool,
    /// The evidence is what a command printed, and not the line.
    #[serde(skip)]
    pub quotes_output: bool,
    /// Of the whole line, unredacted.
    #[serde(skip)]
    pub line_hash: String,
}

impl Finding {
    pub fn hash_of(line: &str) -> String {
        super::hash(line.trim().as_bytes())
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.path, self.line)
    }
}

/// Something that was not reviewed, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unchecked {
    pub path: String,
    pub reason: String,
}

impl Unchecked {
    pub fn new(path: impl Into<String>, reason: impl Display) -> Self {
        Self {
            path: path.into(),
            reason: reason.to_string(),
        }
    }
}

/// What one check cost in a review, and what it left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckRun {
    pub id: String,
    /// 0 when its result was on record.
    pub milliseconds: u64,
    /// The failures that were there before the change.
    pub old_failures: usize,
}
