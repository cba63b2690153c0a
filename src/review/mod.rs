//! From a change and a config to findings and a verdict.

mod engine;
mod file;
mod findings;
mod proof;
mod waivers;

use std::collections::HashSet;

pub use engine::run_rules;
pub use findings::Reporter;

use crate::base::finding::{CheckRun, Finding, Level, Unchecked};
use crate::config::Mode;

const DOUBT: &str = " (this change may be someone else's, or a tool's)";

#[derive(Debug, Default)]
pub struct Review {
    pub files: Vec<String>,
    /// Blocking findings first, once it is settled.
    pub findings: Vec<Finding>,
    pub unchecked: Vec<Unchecked>,
    /// How many of the reviewer's findings were not proven.
    pub dropped: usize,
    pub checks: Vec<CheckRun>,
}

impl Review {
    pub fn blocks(&self) -> bool {
        !self.at(Level::Block).is_empty()
    }

    pub fn at(&self, level: Level) -> Vec<&Finding> {
        self.findings
            .iter()
            .filter(|finding| finding.level == level)
            .collect()
    }

    /// Adds another review, whose paths are shown after `prefix`.
    pub fn absorb(&mut self, other: Self, prefix: &str) {
        self.dropped += other.dropped;
        self.checks.extend(other.checks);
        for path in other.files {
            self.files.push(format!("{prefix}{path}"));
        }
        for mut finding in other.findings {
            finding.path.insert_str(0, prefix);
            self.findings.push(finding);
        }
        for mut entry in other.unchecked {
            entry.path.insert_str(0, prefix);
            self.unchecked.push(entry);
        }
    }

    /// Adds, as warnings, what only the review of a change with its doubtful parts has found.
    pub fn add_doubtful(&mut self, wider: Self) {
        let proven: HashSet<_> = self
            .findings
            .iter()
            .map(|finding| (finding.rule.clone(), finding.place()))
            .collect();
        for mut finding in wider.findings {
            if !proven.contains(&(finding.rule.clone(), finding.place())) {
                finding.level = Level::Warn;
                finding.message += DOUBT;
                self.findings.push(finding);
            }
        }
        self.files = wider.files;
    }

    /// Applies the mode and puts the findings in their order.
    pub fn settle(&mut self, mode: Mode) {
        if mode == Mode::Warn {
            for finding in &mut self.findings {
                finding.level = Level::Warn;
            }
        }
        self.findings.sort_by_cached_key(|finding| {
            (
                finding.level,
                finding.path.clone(),
                finding.line,
                finding.rule.clone(),
            )
        });
        self.findings.dedup();
    }
}
