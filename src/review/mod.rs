//! From a change and a config to findings and a verdict.

mod engine;
mod proof;
mod waivers;

use serde::{Deserialize, Serialize};

pub use engine::{admit, run_rules};

use crate::change::Unchecked;
use crate::config::Mode;
use crate::rules::Level;
use crate::{limits, secrets};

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
    /// The evidence is what a command printed, and not the line.
    #[serde(skip)]
    pub quotes_output: bool,
}

impl Finding {
    /// The only way to make one, so that none can hold a secret.
    pub fn new(rule: &str, path: &str, hit: crate::rules::Hit, line_text: &str) -> Self {
        let evidence = hit
            .evidence
            .as_deref()
            .unwrap_or(line_text)
            .lines()
            .map(excerpt);
        Self {
            rule: rule.to_owned(),
            level: hit.level,
            path: path.to_owned(),
            line: hit.line,
            message: shorten(
                &secrets::redact_excerpt(&hit.message),
                2 * limits::EVIDENCE_CHARS,
            ),
            evidence: evidence.collect::<Vec<_>>().join("\n"),
            fix: secrets::redact_excerpt(&hit.fix).into_owned(),
            once: false,
            quotes_output: false,
        }
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.path, self.line)
    }
}

/// A line of someone's text that is safe to show and to store.
pub fn excerpt(line: &str) -> String {
    // Enough is searched that no secret which starts in the shown part is cut short first.
    let searched = &line[..line.floor_char_boundary(16 * limits::EVIDENCE_CHARS)];
    shorten(
        secrets::redact_excerpt(searched).trim_end(),
        limits::EVIDENCE_CHARS,
    )
}

pub fn shorten(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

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
