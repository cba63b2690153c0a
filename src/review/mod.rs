//! From a change and a config to findings and a verdict.

pub mod announced;
pub mod bending;
mod engine;
mod file;
mod findings;
mod proof;
mod waivers;

use std::collections::{HashMap, HashSet};

pub use engine::run_rules;
pub use findings::Reporter;

use crate::base::finding::{CheckRun, FailureId, Finding, Level, Seen, Successor, Unchecked};
use crate::base::{limits, path};
use crate::config::Mode;
use crate::rules::{self, Trait};

pub const DOUBT: &str = " (this change may be someone else's, or a tool's)";
pub const SIDE_EFFECT: &str = " (through a file that changed while a command of the agent's ran)";
pub const EDITED_SINCE: &str = " (in a file that was edited again before the checks ended)";
pub const INTERRUPTED: &str = " (from an earlier turn, which was interrupted)";

#[derive(Debug, Default)]
pub struct Review {
    pub files: Vec<String>,
    /// After [`Self::settle`], the blocking findings come first.
    pub findings: Vec<Finding>,
    /// The failing tests that are too many to list. [`Self::settle`] moves them here.
    pub unlisted: Vec<Finding>,
    /// The old failures that now have another identity. They are only collected at a stop.
    pub successors: Vec<Successor>,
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

    pub fn listed_and_unlisted(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(&self.unlisted)
    }

    /// Adds another review, whose paths are shown after `prefix`.
    pub fn absorb(&mut self, other: Self, prefix: &str) {
        self.dropped += other.dropped;
        self.checks.extend(other.checks);
        for path in other.files {
            self.files.push(format!("{prefix}{path}"));
        }
        for mut finding in other.findings.into_iter().chain(other.unlisted) {
            finding.path.insert_str(0, prefix);
            self.findings.push(finding);
        }
        for mut successor in other.successors {
            successor.finding.path.insert_str(0, prefix);
            self.successors.push(successor);
        }
        for mut entry in other.unchecked {
            entry.path.insert_str(0, prefix);
            self.unchecked.push(entry);
        }
    }

    /// Adds, as warnings, what only another review has found. `remark` says why that does not
    /// block.
    pub fn add_as_warnings(&mut self, other: Self, remark: &str) {
        let known: HashSet<_> = self
            .findings
            .iter()
            .map(|finding| (finding.rule.clone(), finding.place()))
            .collect();
        for mut finding in other.findings {
            if !known.contains(&(finding.rule.clone(), finding.place())) {
                (finding.level, finding.silences) = (Level::Warn, false);
                finding.message += remark;
                self.findings.push(finding);
            }
        }
        for mut finding in other.unlisted {
            finding.level = Level::Warn;
            finding.message += remark;
            self.unlisted.push(finding);
        }
        self.successors.extend(other.successors);
        for check in other.checks {
            if self.checks.iter().all(|own| own.id != check.id) {
                self.checks.push(check);
            }
        }
    }

    fn seen_by<'r>(&'r self, finding: &'r Finding) -> impl Iterator<Item = &'r Seen> {
        let own = self.checks.iter().filter(|check| check.id == finding.rule);
        own.map(|check| &check.seen)
    }

    /// The line of each current failure that has the same identity as an earlier finding.
    pub fn lines_of(&self, finding: &Finding) -> Vec<Option<usize>> {
        let failures = self.seen_by(finding).flat_map(|seen| &seen.failures);
        let same = failures.filter(|(identity, _)| Some(identity) == finding.identity.as_ref());
        same.map(|(_, line)| *line).collect()
    }

    /// Whether the finding's check would have reported the failure if it were still there.
    pub fn has_covered(&self, finding: &Finding) -> bool {
        self.seen_by(finding).any(|seen| {
            let mut folders = seen.whole.iter();
            let is_whole = folders.any(|folder| path::is_within(&finding.path, folder));
            match (&finding.failure, &finding.identity) {
                (Some(FailureId::Test { suite, .. }), Some(identity)) => {
                    let is_own =
                        |stopped: &String| stopped.is_empty() || Some(stopped) == suite.as_ref();
                    seen.passed.contains(identity)
                        || is_whole && !seen.stopped_suites.iter().any(is_own)
                }
                (Some(_), _) => is_whole,
                (None, _) => is_whole || seen.files.contains(&finding.path),
            }
        })
    }

    /// The identities of the tests with this title that the finding's check ran, in any suite.
    pub fn tests_titled(&self, finding: &Finding, title: &str) -> Vec<String> {
        let tests = self
            .seen_by(finding)
            .filter_map(|seen| seen.titles.get(title));
        tests.flatten().cloned().collect()
    }

    /// A fault that a rule and a check both find at one line is listed once: as the check's, unless
    /// that only warns where the rule blocks.
    pub fn drop_repeats(&mut self) {
        let is_found_by_tools = |finding: &&Finding| {
            let rule = rules::find(&finding.rule).filter(|_| !finding.is_from_check());
            rule.is_some_and(|rule| rule.has(Trait::FoundByTools))
        };
        let is_diagnostic =
            |finding: &&Finding| finding.is_from_check() && finding.failure.is_none();
        let mut repeats = Vec::new();
        for of_rule in self.findings.iter().filter(is_found_by_tools) {
            for of_check in self.findings.iter().filter(is_diagnostic) {
                match (of_rule.level, of_check.level) {
                    _ if of_rule.place() != of_check.place() => {}
                    (Level::Block, Level::Warn) => repeats.push(of_check.clone()),
                    _ => repeats.push(of_rule.clone()),
                }
            }
        }
        self.findings.retain(|finding| !repeats.contains(finding));
    }

    /// Applies the mode, puts the findings in their order, and shortens the lists of failing tests.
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
        let mut counts = HashMap::new();
        let is_surplus = |finding: &mut Finding| {
            let Some(folder) = finding.run_in.clone() else {
                return false;
            };
            let run = (finding.rule.clone(), folder, finding.failing_tests);
            let count = counts.entry(run).or_insert(0);
            *count += 1;
            *count > limits::FAILED_TESTS
        };
        self.unlisted
            .extend(self.findings.extract_if(.., is_surplus));
    }
}
