//! The rules. Each takes a file's change and returns hits; none sees git, JSON or a terminal.

mod blanket_suppression;
pub mod broken_import;
mod commands;
mod conflict_marker;
pub mod criteria;
mod debugger;
mod duplicate_definition;
mod elided_code;
mod encoding_damage;
mod focused_test;
pub mod gate_changed;
mod gutted_test;
mod hidden_unicode;
mod line_endings;
mod lost_content;
pub mod lost_work;
mod lowered_bar;
mod masked_failure;
mod removed_test;
mod secret;
pub mod skipped_test;
mod stray_file;
mod stubbed_code;
mod syntax_error;
mod tool_markup;
mod undefined_name;
pub mod waiver_added;
mod weakened_test;

use std::sync::Arc;

use crate::base::finding::Level;
use crate::base::unknown::Answer;
use crate::change::gate_files::Tampering;
use crate::change::lost::MissingLines;
use crate::change::{ChangeSet, FileChange};
use crate::lang::Source;
use crate::lang::role::Role;

/// Every built-in rule, in the order of the manual.
pub static ALL: &[&Rule] = &[
    &syntax_error::RULE,
    &conflict_marker::RULE,
    &elided_code::RULE,
    &tool_markup::RULE,
    &encoding_damage::RULE,
    &line_endings::RULE,
    &hidden_unicode::RULE,
    &secret::RULE,
    &duplicate_definition::RULE,
    &undefined_name::RULE,
    &broken_import::RULE,
    &focused_test::RULE,
    &skipped_test::RULE,
    &gutted_test::RULE,
    &weakened_test::RULE,
    &lowered_bar::RULE,
    &removed_test::RULE,
    &lost_content::RULE,
    &lost_work::RULE,
    &masked_failure::RULE,
    &stubbed_code::RULE,
    &debugger::RULE,
    &blanket_suppression::RULE,
    &stray_file::RULE,
    &gate_changed::RULE,
    &waiver_added::RULE,
];

pub fn find(id: &str) -> Option<&'static Rule> {
    ALL.iter().copied().find(|rule| rule.id == id)
}

/// The part of a file that a rule judges. The scope decides how the review proves that a hit is
/// new.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// The lines that the change wrote. A hit that the replaced lines also had is dropped.
    Lines,
    /// The whole file, before against after.
    File,
    /// The file's name, and whether it was created, modified or deleted.
    Path,
}

pub struct Rule {
    pub id: &'static str,
    /// One sentence on what the rule finds and why that matters.
    pub summary: &'static str,
    /// When the rule blocks, warns and stays silent. A text is empty if the rule never does that.
    pub blocks: &'static str,
    pub warns: &'static str,
    pub silent: &'static str,
    pub example: Example,
    pub scope: Scope,
    /// The kinds of file that the rule does not run on.
    pub skips: &'static [Role],
    pub traits: &'static [Trait],
    pub check: Check,
}

/// A change that a rule reports.
pub struct Example {
    pub path: &'static str,
    pub diff: &'static str,
}

/// How the review treats a rule differently from the others.
#[derive(PartialEq)]
pub enum Trait {
    /// A user may have asked for this, so the hook blocks each finding only once.
    BlocksOnce,
    /// The rule warns of a way to silence a check. After a check has blocked the turn, such a
    /// warning blocks once.
    SilencesChecks,
    /// The faults that the rule finds also make a parser fail.
    BreaksParsers,
    /// The rule reports parse errors. Its findings are dropped when a `BreaksParsers` rule blocks
    /// the same file.
    ReportsParsing,
    /// Compilers and linters report the same fault at the same line.
    FoundByTools,
    /// The rule's warning counts as already known if the prompt or the agent's last message has one
    /// of these verb stems near the subject's name, the file's name or this noun.
    AnnouncedBy {
        verbs: &'static str,
        noun: &'static str,
    },
    /// The rule also runs on stopgate's own files when git ignores them or the config excludes
    /// them.
    WatchesGate,
    /// These comments of other tools also waive the rule's findings.
    WaivedBy(&'static [&'static str]),
}

/// A rule's function. The variants differ in what the function is given.
#[derive(Clone, Copy)]
pub enum Check {
    /// Takes the change and the new text. It is not called for a deleted or binary file.
    Text(fn(&FileChange, &Source) -> Vec<Hit>),
    /// Takes any change, and finds at most one thing.
    File(fn(&FileChange) -> Option<Hit>),
    /// Also reads other files of the project, so its answer may be unknown.
    Project(fn(&FileChange, &ChangeSet) -> Answer<Vec<Hit>>),
    /// Takes the line of a waiver that the change wrote, and the id of the rule that it silences.
    Waiver(fn(usize, &str) -> Hit),
    /// Takes uncommitted lines that the turn destroyed.
    Loss(fn(&MissingLines) -> Hit),
    /// Like `File`, with a second function for tampering that no diff shows, such as running
    /// `stopgate pause`.
    Gate(fn(&FileChange) -> Option<Hit>, fn(&Tampering) -> Hit),
}

impl Rule {
    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    pub fn can_block(&self) -> bool {
        !self.blocks.is_empty()
    }

    pub fn run(&self, file: &FileChange, change: &ChangeSet) -> Answer<Vec<Hit>> {
        match self.check {
            Check::Text(check) => Ok(file.text().map_or(Vec::new(), |new| check(file, new))),
            Check::File(check) | Check::Gate(check, _) => Ok(Vec::from_iter(check(file))),
            Check::Project(check) => check(file, change),
            Check::Waiver(_) | Check::Loss(_) => Ok(Vec::new()),
        }
    }
}

/// A fault as a rule reports it. The review turns a hit into a finding.
pub struct Hit {
    pub level: Level,
    pub line: usize,
    pub message: String,
    pub fix: String,
    /// Identifies the fault when hits from two versions of a file are compared. If it is empty, the
    /// message is used.
    pub subject: String,
    /// The text to show instead of the line itself.
    pub evidence: Option<String>,
    /// The file that `line` is in, when that is not the changed one.
    pub elsewhere: Option<Arc<Source>>,
}

impl Hit {
    pub fn new(
        level: Level,
        line: usize,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        let (message, fix) = (message.into(), fix.into());
        Self {
            level,
            line,
            message,
            fix,
            subject: String::new(),
            evidence: None,
            elsewhere: None,
        }
    }

    pub fn block(line: usize, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::new(Level::Block, line, message, fix)
    }

    pub fn warn(line: usize, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::new(Level::Warn, line, message, fix)
    }

    pub fn about(self, subject: &str) -> Self {
        Self {
            subject: subject.to_owned(),
            ..self
        }
    }

    pub fn showing(self, evidence: &str) -> Self {
        Self {
            evidence: Some(evidence.to_owned()),
            ..self
        }
    }
}
