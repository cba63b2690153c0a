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
mod skipped_test;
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

/// What a rule's verdict rests on, which decides how a hit is proven to be the change's own.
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
    /// What it finds and why that matters, in one sentence.
    pub summary: &'static str,
    /// When it blocks, warns and stays silent. Empty where it never does.
    pub blocks: &'static str,
    pub warns: &'static str,
    pub silent: &'static str,
    pub example: Example,
    pub scope: Scope,
    /// The kinds of file that it is not run on.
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
    /// What it warns of can silence a check. After a check has blocked a turn, a new one blocks once.
    SilencesChecks,
    /// What it finds also makes a parser fail.
    BreaksParsers,
    /// It reports a parser's failure, which would only repeat a block by a rule that breaks them.
    ReportsParsing,
    /// Compilers and linters report the same fault at the same line.
    FoundByTools,
    /// Its warning is no news to the user if the prompt or the agent's last message has one of these
    /// stems beside the subject's name, its file's name or this noun.
    AnnouncedBy {
        verbs: &'static str,
        noun: &'static str,
    },
    /// It also runs on the gate's own files where git ignores them or the config excludes them.
    WatchesGate,
    /// These comments of other tools waive it too.
    WaivedBy(&'static [&'static str]),
}

/// A rule's function, by what it needs.
#[derive(Clone, Copy)]
pub enum Check {
    /// Takes a change that leaves a text file, and that file.
    Text(fn(&FileChange, &Source) -> Vec<Hit>),
    /// Takes any change, and finds at most one thing.
    File(fn(&FileChange) -> Option<Hit>),
    /// Also looks at other files, about which the answer may be unknown.
    Project(fn(&FileChange, &ChangeSet) -> Answer<Vec<Hit>>),
    /// Takes the line of a waiver that the change wrote, and the id of the rule that it silences.
    Waiver(fn(usize, &str) -> Hit),
    /// Takes uncommitted lines that the turn destroyed.
    Loss(fn(&MissingLines) -> Hit),
    /// Like `File`, and also takes what was done to the gate in other ways.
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

/// A rule's own account of a fault. The review turns it into a finding.
pub struct Hit {
    pub level: Level,
    pub line: usize,
    pub message: String,
    pub fix: String,
    /// What the hit is about, where the message does not tell two hits apart.
    pub subject: String,
    /// Shown in place of the line's text.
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
