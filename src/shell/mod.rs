//! Which files a shell command visibly writes. The command is parsed, and never run.

mod commands;
mod editors;
mod git;
mod scripts;
mod walk;
mod words;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::base::show::count;
use crate::base::{disk, limits};

#[derive(Debug, Default)]
pub struct Effects {
    pub writes: Vec<Write>,
    /// Places where the command writes files whose names it computes.
    pub unlisted: Vec<Unlisted>,
    /// Git changes the working tree too, so not every difference is the agent's.
    pub brings_from_git: bool,
    /// What git may bring content from: revisions, or `revision:path`.
    pub revisions: Vec<String>,
    /// It stages or commits, which declares conflicts resolved.
    pub stages: bool,
    pub commits: usize,
    /// The text of the script files that it runs and that the turn wrote.
    pub scripts: Vec<String>,
    /// It is past the limits of what is read, so it may do more than this.
    pub is_cut: bool,
}

impl Effects {
    /// For the debug log.
    pub fn summary(&self) -> String {
        if self.writes.is_empty() && self.unlisted.is_empty() {
            return "writes nothing that it shows".to_owned();
        }
        format!(
            "writes {} by name, and unnamed files in {}",
            count(self.writes.len(), "path"),
            count(self.unlisted.len(), "folder")
        )
    }
}

#[derive(Debug)]
pub struct Write {
    /// A file or, for a copy or a removal, perhaps a folder.
    pub path: PathBuf,
    pub kind: WriteKind,
    /// Files whose content may end up in this one.
    pub sources: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum WriteKind {
    /// The command spells out the whole new content.
    Overwrite(String),
    Append(String),
    /// Replaced by the output of a program.
    Output,
    /// Changed in a way that only running it would show. The text is what it might insert.
    Edit(String),
    /// Changed in place, with no new words but those of this text.
    Substitute(String),
    Copy,
    Remove,
}

impl WriteKind {
    /// Whether nothing of the earlier content is left.
    pub fn replaces(&self) -> bool {
        matches!(self, Self::Overwrite(_) | Self::Output | Self::Copy)
    }

    /// Whether it acts on a link itself, and not on the file behind it.
    pub fn acts_on_link(&self) -> bool {
        matches!(self, Self::Remove | Self::Copy)
    }
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Unlisted {
    pub under: PathBuf,
    /// Globs, one of which a file's name must match. None means any file.
    pub names: Vec<String>,
    pub removes: bool,
}

impl Unlisted {
    /// The same, with the links in its folder resolved.
    pub fn located(&self) -> Self {
        Self {
            under: disk::real(&self.under),
            ..self.clone()
        }
    }

    pub fn covers(&self, path: &Path) -> bool {
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let matches = |glob: &String| {
            glob::Pattern::new(&glob.to_lowercase()).is_ok_and(|it| it.matches(&name))
        };
        path.starts_with(&self.under) && (self.names.is_empty() || self.names.iter().any(matches))
    }
}

/// The text of a script file, if the turn wrote it.
pub type Scripts<'a> = &'a dyn Fn(&Path) -> Option<String>;

pub fn effects(command: &str, cwd: &Path, scripts: Scripts) -> Effects {
    let mut shell = Shell {
        cwd: cwd.to_owned(),
        variables: HashMap::new(),
        scripts,
        depth: 0,
        steps: 0,
        effects: Effects::default(),
    };
    if command.len() <= limits::COMMAND_BYTES {
        shell.run_text(command);
    } else {
        shell.effects.is_cut = true;
    }
    shell.effects
}

/// What is known at one point of a command.
struct Shell<'a> {
    cwd: PathBuf,
    variables: HashMap<String, Vec<words::Word>>,
    scripts: Scripts<'a>,
    depth: usize,
    steps: usize,
    effects: Effects,
}

/// What flows through a pipe or a redirection.
#[derive(Clone, Default)]
struct Stream {
    /// Its exact content.
    text: Option<String>,
    /// Files that its content comes from.
    sources: Vec<PathBuf>,
    /// It comes from git or the network, so the agent did not write it.
    is_imported: bool,
    /// It lists these files.
    files: Vec<words::Word>,
}

impl Stream {
    fn of_text(text: String) -> Self {
        Self {
            text: Some(text),
            ..Self::default()
        }
    }
}
