//! What a review says: its findings, and what it could not check.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::ascii::re;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Block,
    Warn,
}

/// One problem that a review found. A finding is shown and stored unchanged, so its texts are
/// redacted when it is made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub rule: String,
    pub level: Level,
    pub path: String,
    pub line: usize,
    pub message: String,
    pub evidence: String,
    pub fix: String,
    /// The hook blocks this finding only once.
    #[serde(skip)]
    pub once: bool,
    /// The finding is a way to silence a check, so it blocks once if it appears after a check has
    /// blocked.
    #[serde(skip)]
    pub silences: bool,
    /// Set for a failing test or command. The evidence is then what that printed, and not the line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<FailureId>,
    /// Set for a check's finding. The identity stays the same as long as the check fails in the
    /// same way in that file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub identity: Option<String>,
    /// Set for a failing test. It counts the new failures of its run, which may not all be listed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failing_tests: Option<usize>,
    /// Set for a failing test. It is the folder that its check ran in.
    #[serde(skip)]
    pub run_in: Option<String>,
    /// A check reported this finding at the level `block`, even if it only warns at this stop.
    #[serde(skip)]
    pub is_proven_by_check: bool,
    /// The user asked for this, or the agent's last message mentions it.
    #[serde(skip)]
    pub is_announced: bool,
    /// The hash of the whole line, before redaction.
    #[serde(skip)]
    pub line_hash: String,
}

/// Identifies a failing test or command, independently of the wording and the location of its
/// finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FailureId {
    Command,
    Test {
        /// `None` in a finding that was stored before suites were recorded.
        suite: Option<String>,
        /// Empty for the suite as a whole.
        name: String,
    },
}

impl FailureId {
    /// The id of a finding that was stored without one, whose message starts with its subject.
    pub fn from_message(message: &str) -> Self {
        let named = re!(r"^the test `(.+)` (?:passed|is new|is flaky|fail)").first(message);
        let suite = re!(r"^the suite (.+?) (?:passed|is new|is flaky|fail)").first(message);
        if message.starts_with('`') {
            return Self::Command;
        }
        Self::Test {
            suite: suite.map(str::to_owned),
            name: named.unwrap_or_default().to_owned(),
        }
    }

    /// Whether `later` is the same failure as this stored one.
    pub fn matches(&self, later: Option<&Self>) -> bool {
        match (self, later) {
            (Self::Test { suite: None, name }, Some(Self::Test { name: other, .. })) => {
                name == other
            }
            _ => Some(self) == later,
        }
    }
}

impl Finding {
    pub fn hash_of(line: &str) -> String {
        super::hash(line.trim().as_bytes())
    }

    pub fn is_from_check(&self) -> bool {
        self.identity.is_some()
    }

    /// Whether both are from one check, and about the same failure.
    pub fn is_same_failure(&self, other: &Self) -> bool {
        self.identity.is_some() && (&self.rule, &self.identity) == (&other.rule, &other.identity)
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.path, self.line)
    }
}

/// An old failure of a check that the change moved, renamed or reworded.
#[derive(Clone, Debug)]
pub struct Successor {
    /// The identity that it had before the change.
    pub was: String,
    pub finding: Finding,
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
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CheckRun {
    pub id: String,
    /// The check's running time. It is 0 if the result came from the cache.
    pub milliseconds: u64,
    /// The failures that were there before the change.
    pub old_failures: usize,
    /// The files that hold the output of its runs.
    #[serde(default)]
    pub logs: Vec<std::path::PathBuf>,
    #[serde(skip)]
    pub seen: Seen,
}

/// Everything that a check reported for the project with the change, including failures that are
/// old.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Seen {
    /// The identity of each failure, with the line of a diagnostic.
    pub failures: Vec<(String, Option<usize>)>,
    /// The identities that the passing tests would have as failures.
    pub passed: HashSet<String>,
    /// The identities of the tests that ran, by their titles.
    pub titles: HashMap<String, HashSet<String>>,
    /// The suites that did not run to their end.
    pub stopped_suites: Vec<String>,
    /// The folders that the check ran on as a whole, and the files that it was narrowed to.
    pub whole: Vec<String>,
    pub files: Vec<String>,
    /// The check did not produce one of the results that it should have.
    pub has_gap: bool,
}
