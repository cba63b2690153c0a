//! One call's write to one file, with the evidence for what it changed.

use std::path::PathBuf;
use std::rc::Rc;

use super::step::Step;
use crate::base::content::Content;
use crate::turn::{Edit, Operation};

/// One call's write to one file.
pub struct FileWrite {
    /// The index of the call in the turn.
    pub call: usize,
    pub evidence: Evidence,
    /// Files whose content may have ended up in this one.
    pub sources: Vec<PathBuf>,
    /// Nothing of the file's earlier content is left.
    pub replaces: bool,
    /// The file as the call found it, if the call used it as a source or git overwrote it.
    pub found: Option<Content>,
    /// A hook saw the call begin but never end, so the user may have denied it.
    pub may_not_have_run: bool,
}

impl FileWrite {
    pub fn new(call: usize, evidence: Evidence) -> Self {
        Self {
            call,
            evidence,
            sources: Vec::new(),
            replaces: false,
            found: None,
            may_not_have_run: false,
        }
    }

    /// The file's text before this call, if git replaced that with a version of its own.
    pub fn displaced(&self) -> Option<&Content> {
        let (Evidence::Snapshot(step) | Evidence::Doubted(step, _)) = &self.evidence else {
            return None;
        };
        let found = self.found.as_ref();
        found.filter(|found| found.bytes().is_some() && **found != step.before)
    }

    /// The write's step, if it comes from a snapshot and involves no other file.
    pub fn plain_step(&mut self) -> Option<&mut Step> {
        match &mut self.evidence {
            Evidence::Snapshot(step) if self.sources.is_empty() && self.found.is_none() => {
                Some(step)
            }
            _ => None,
        }
    }
}

pub enum Evidence {
    Snapshot(Step),
    /// A snapshot that may include someone else's edits. The first step leaves those out, and the
    /// second includes them.
    Doubted(Step, Step),
    Transcript(Recorded),
    /// The file is not one that is reviewed.
    None,
}

/// A write as the transcript has it.
pub struct Recorded {
    pub edit: Edit,
    pub author: Author,
    /// The first half of a snapshot, if there is one.
    pub before: Option<Content>,
    /// The patterns and literals in the command that made the write.
    pub sought: Rc<str>,
}

impl Recorded {
    pub fn is_whole_text_of_command(&self) -> bool {
        self.author != Author::EditTool && matches!(self.edit.operation, Operation::Write(_))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    EditTool,
    /// An edit call with no result, or a command that failed: it counts if its text is there.
    Unconfirmed,
    Shell,
    Copy,
}
