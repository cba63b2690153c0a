//! The result of analysing a command: the files that it may write, and what it asks of git.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::base::disk;
use crate::base::show::count;

#[derive(Debug, Default)]
pub struct Effects {
    pub writes: Vec<Write>,
    /// The folders in which the command writes files whose names it computes.
    pub areas: Vec<Area>,
    /// Where git may throw uncommitted changes away.
    pub discards: Vec<Area>,
    /// The other ways in which git takes edits out of the working tree or puts them back, in order.
    pub undoings: Vec<Undoing>,
    /// The texts from which the command may insert words.
    pub inserted: BTreeSet<Rc<str>>,
    /// The patterns and names by which the command selects files and lines.
    pub sought: BTreeSet<Rc<str>>,
    /// The files whose content the command copies into other files.
    pub sources: BTreeSet<PathBuf>,
    /// The files that the command fills from git or the network.
    pub from_git: Vec<PathBuf>,
    /// Git changes the working tree too, so not every difference is the agent's.
    pub brings_from_git: bool,
    /// What git may bring content from: revisions, or `revision:path`.
    pub revisions: Vec<String>,
    /// The command runs an unknown program, which may write anything.
    pub runs_other_programs: bool,
    /// The command stages or commits, which declares conflicts resolved.
    pub stages: bool,
    pub commits: usize,
    pub decisions: BTreeSet<Decision>,
    /// Some of the writes may happen after the call has returned.
    pub outlives_call: bool,
    /// The command was too long or too complex to analyse in full, so it may do more than this.
    pub is_truncated: bool,
}

/// A git command that decides whether an earlier edit is still in the working tree.
#[derive(Debug)]
pub enum Undoing {
    /// `git checkout` or `git restore` with these operands, whether or not they exist now.
    Restore(Vec<Area>),
    /// `git revert`, in the repository that the area covers.
    Revert(Vec<Area>),
    Stash(Vec<Area>),
    /// `git stash pop`, `apply` or `branch`.
    Unstash,
    DropStash,
}

/// A decision that a `stopgate` command makes, and that only the user should make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decision {
    /// To keep findings.
    Acceptance,
    /// To approve checks and the reviewer, or to revoke an approval or an acceptance.
    Approval,
    /// To let a check run without isolation.
    DirectRun,
    /// To suspend reviews for a while.
    Pause,
}

impl Effects {
    pub fn edits(&self) -> bool {
        !self.writes.is_empty() || !self.areas.is_empty()
    }

    /// Whether the command affects the review of its turn.
    pub fn matters(&self) -> bool {
        let undoes = !self.discards.is_empty() || !self.undoings.is_empty();
        let moves_git = self.stages || self.commits > 0 || undoes;
        let decides = !self.decisions.is_empty();
        self.edits() || moves_git || !self.from_git.is_empty() || decides || self.is_truncated
    }

    /// A short description for the debug log.
    pub fn summary(&self) -> String {
        if !self.edits() {
            return "writes nothing that it shows".to_owned();
        }
        format!(
            "writes {} by name, and unnamed files in {}",
            count(self.writes.len(), "path"),
            count(self.areas.len(), "folder")
        )
    }

    /// Adds the paths from another analysis of the same command.
    pub(super) fn widen(&mut self, other: Self) {
        let known: HashSet<_> = self.writes.iter().map(|write| write.path.clone()).collect();
        let writes = other.writes.into_iter();
        self.writes
            .extend(writes.filter(|write| !known.contains(&write.path)));
        self.areas.extend(other.areas);
        self.discards.extend(other.discards);
        self.sources.extend(other.sources);
    }
}

#[derive(Clone, Debug)]
pub struct Write {
    /// A file or, for a copy or a removal, perhaps a folder.
    pub path: PathBuf,
    pub kind: WriteKind,
    pub extent: WriteExtent,
    /// Files whose content may end up in this one.
    pub sources: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum WriteKind {
    /// The command spells out the whole new content, or all that it appends.
    Overwrite(Rc<str>),
    Append(Rc<str>),
    /// The file is replaced, or changed in place. The text is what the command may insert.
    Rewrite(Rc<str>),
    Edit(Rc<str>),
    Copy,
    Remove,
}

impl WriteKind {
    /// Whether the file's earlier content is gone, unless it is among the sources.
    pub fn replaces(&self) -> bool {
        matches!(self, Self::Overwrite(_) | Self::Rewrite(_) | Self::Copy)
    }

    /// Whether the write acts on a link itself, and not on the link's target.
    pub fn acts_on_link(&self) -> bool {
        matches!(self, Self::Remove | Self::Copy)
    }
}

/// How much of a change to a file can be attributed to a command, from the least to the most.
/// Snapshots store these values by name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WriteExtent {
    /// The command only reads or removes the file.
    None,
    /// The command may write the file. Only hunks that its own words account for are attributed to
    /// it.
    #[default]
    Possible,
    /// The command writes only words from its own text and its sources, and removes only lines that
    /// it searches for.
    Adding,
    /// Like `Adding`, but the command may remove any line.
    Spelled,
    /// Like `Adding`, but the command may append anything at the end of the file, as in `cmd >>
    /// file`.
    #[serde(rename = "tail")]
    AppendsOutput,
    /// The command may write anything to the file, as in `cmd > file`.
    Open,
}

/// The files below a folder that a command may touch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Area {
    pub under: PathBuf,
    /// Globs for the file's name. For a removal, a folder above the file may match instead. An
    /// empty list matches any file.
    pub names: Vec<String>,
    pub removes: bool,
    #[serde(default)]
    pub edits: bool,
}

impl Area {
    /// This area with the links in its folder resolved.
    pub fn located(&self) -> Self {
        Self {
            under: disk::real(&self.under),
            ..self.clone()
        }
    }

    pub fn covers(&self, file: &Path) -> bool {
        let Ok(inside) = file.strip_prefix(&self.under) else {
            return false;
        };
        let levels = if self.removes { usize::MAX } else { 1 };
        let mut parts = inside.iter().rev().take(levels);
        self.names.is_empty() || parts.any(|part| self.has_name(&part.to_string_lossy()))
    }

    fn has_name(&self, name: &str) -> bool {
        self.names.iter().any(|glob| {
            let pattern = glob::Pattern::new(&glob.to_lowercase());
            pattern.map_or(true, |pattern| pattern.matches(&name.to_lowercase()))
        })
    }
}
