//! From a change and a config to findings and a verdict.

mod engine;
mod proof;
mod waivers;

pub use engine::{admit, run_rules};

use crate::base::finding::{Finding, Level, Unchecked};
use crate::base::show::{excerpt, shorten};
use crate::base::{limits, secrets};
use crate::config::Mode;

#[derive(Debug, Default)]
pub struct Review {
    pub files: Vec<String>,
    /// Blocking findings first.
    pub findings: Vec<Finding>,
    pub unchecked: Vec<Unchecked>,
    /// How many of the reviewer's findings were not proven.
    pub dropped: usize,
}

impl Review {
    pub fn blocks(&self) -> bool {
        self.blocking().next().is_some()
    }

    pub fn blocking(&self) -> impl Iterator<Item = &Finding> {
        self.findings
            .iter()
            .filter(|finding| finding.level == Level::Block)
    }

    /// Adds the review of another repository, whose paths are shown after `prefix`.
    pub fn absorb(&mut self, mut other: Self, prefix: &str) {
        let findings = other.findings.iter_mut().map(|finding| &mut finding.path);
        let unchecked = other.unchecked.iter_mut().map(|entry| &mut entry.path);
        other
            .files
            .iter_mut()
            .chain(findings)
            .chain(unchecked)
            .for_each(|path| path.insert_str(0, prefix));
        self.dropped += other.dropped;
        self.files.append(&mut other.files);
        self.findings.append(&mut other.findings);
        self.unchecked.append(&mut other.unchecked);
    }

    /// Applies the mode and puts the findings in their order.
    pub fn settle(&mut self, mode: Mode) {
        if mode == Mode::Warn {
            self.findings
                .iter_mut()
                .for_each(|finding| finding.level = Level::Warn);
        }
        self.findings.sort_by(|a, b| {
            (a.level, &a.path, a.line, &a.rule).cmp(&(b.level, &b.path, b.line, &b.rule))
        });
        self.findings.dedup();
    }
}

/// The only way to make a finding, so that none can hold a secret.
pub fn finding(rule: &str, path: &str, hit: crate::rules::Hit, line_text: &str) -> Finding {
    let quoted = hit.evidence.as_deref().unwrap_or(line_text);
    let evidence: Vec<_> = quoted.lines().map(excerpt).collect();
    Finding {
        rule: rule.to_owned(),
        level: hit.level,
        path: path.to_owned(),
        line: hit.line,
        message: shorten(
            &secrets::redact_excerpt(&hit.message),
            2 * limits::EVIDENCE_CHARS,
        ),
        evidence: evidence.join("\n"),
        fix: secrets::redact_excerpt(&hit.fix).into_owned(),
        once: false,
        quotes_output: false,
    }
}
