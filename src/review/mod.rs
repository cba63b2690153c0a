//! From a change and a config to findings and a verdict.

pub mod announced;
pub mod bending;
mod engine;
mod file;
mod findings;
mod proof;
mod waivers;

use std::collections::HashSet;

pub use engine::run_rules;
pub use findings::Reporter;

use crate::base::finding::{CheckRun, Finding, Level, Seen, Unchecked};
use crate::base::path;
use crate::config::Mode;
use crate::rules::{self, Trait};

pub const DOUBT: &str = " (this change may be someone else's, or a tool's)";
pub const SIDE_EFFECT: &str = " (through what a command of the agent's rewrote)";
pub const INTERRUPTED: &str = " (from an earlier turn, which was interrupted)";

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

    /// Adds, as warnings, what only another review has found. `remark` says why that does not block.
    pub fn add_as_warnings(&mut self, other: Self, remark: &str) {
        let known: HashSet<_> = self
            .findings
            .iter()
            .map(|finding| (finding.rule.clone(), finding.place()))
            .collect();
        for mut finding in other.findings {
            if !known.contains(&(finding.rule.clone(), finding.place())) {
                finding.level = Level::Warn;
                finding.message += remark;
                self.findings.push(finding);
            }
        }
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

    /// The lines at which the check of an earlier finding has that same failure now.
    pub fn lines_of(&self, finding: &Finding) -> Vec<usize> {
        let failures = self.seen_by(finding).flat_map(|seen| &seen.failures);
        let same = failures.filter(|(identity, _)| Some(identity) == finding.identity.as_ref());
        same.map(|(_, line)| *line).collect()
    }

    /// Whether that check would have reported the failure, if it were still there.
    pub fn has_covered(&self, finding: &Finding) -> bool {
        let mut covered = self.seen_by(finding).flat_map(|seen| &seen.covered);
        self.has_passed(finding) || covered.any(|place| path::is_within(&finding.path, place))
    }

    /// Whether the test of an earlier finding was seen to pass.
    pub fn has_passed(&self, finding: &Finding) -> bool {
        let is_in = |seen: &Seen| {
            finding
                .identity
                .as_ref()
                .is_some_and(|own| seen.passed.contains(own))
        };
        self.seen_by(finding).any(is_in)
    }

    /// A fault that a rule and a check both find at one line is listed once. The rule's finding stays
    /// if it always blocks, since its words are plainer.
    pub fn drop_repeats(&mut self) {
        let is_compilers = |finding: &Finding| {
            let rule = rules::find(&finding.rule).filter(|_| finding.identity.is_none());
            rule.is_some_and(|rule| rule.has(Trait::FoundByTools))
        };
        let is_firm = |finding: &Finding| finding.level == Level::Block && !finding.once;
        let is_diagnostic =
            |finding: &Finding| finding.identity.is_some() && finding.failure.is_none();
        let replaces = |one: &Finding, other: &Finding| {
            let is_rule_first = is_compilers(one) && is_firm(one) && is_diagnostic(other);
            let is_check_first = is_diagnostic(one)
                && one.level <= other.level
                && is_compilers(other)
                && !is_firm(other);
            (is_rule_first || is_check_first) && one.place() == other.place()
        };
        if !self.checks.is_empty() && self.findings.iter().any(is_compilers) {
            let all = self.findings.clone();
            self.findings
                .retain(|own| !all.iter().any(|other| replaces(other, own)));
        }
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
