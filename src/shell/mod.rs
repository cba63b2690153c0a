//! Predicts which files a shell command may write, by parsing it. The command is never run. The
//! prediction only says which files to snapshot, and the snapshots then show what really changed.
//!
//! For `cd web && sed -i s/old/new/ app.js && make > build.log`, [`effects`] returns two writes. In
//! `web/app.js`, the command can write only words from its own text, such as `new`. In
//! `web/build.log` it can write anything. [`WriteExtent`] records that difference. If a path is
//! computed at run time, as in `rm "$(pick)"`, the result has an [`Area`] to watch instead of a
//! path.
//!
//! `walk` follows the command's structure and `words` expands its arguments. `commands` models each
//! known program, with help from `editors`, `git`, `interpreters` and `listings`.

mod arguments;
mod commands;
mod editors;
mod effects;
mod files;
mod git;
mod interpreters;
mod listings;
mod powershell;
mod printing;
mod scripts;
mod stream;
#[cfg(test)]
mod tests;
mod walk;
mod words;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use brush_parser::ast::FunctionBody;

pub use effects::{Area, Decision, Effects, Undoing, Write, WriteExtent, WriteKind};

use self::stream::Stream;
use self::words::Word;
use crate::base::limits;
use crate::turn::{Command, Dialect};

/// What earlier calls made of the files that a command reads.
pub trait Earlier {
    /// The text of a script, if the turn spelled it out.
    fn script(&self, file: &Path) -> Option<String>;
    /// Whether the file was filled from git, or holds a copy of the project's that was set aside.
    fn is_from_git(&self, file: &Path) -> bool;
}

/// For a command that is analysed without the calls before it.
pub struct NothingEarlier;

impl Earlier for NothingEarlier {
    fn script(&self, _: &Path) -> Option<String> {
        None
    }

    fn is_from_git(&self, _: &Path) -> bool {
        false
    }
}

pub fn effects(command: &Command, cwd: &Path, earlier: &dyn Earlier) -> Effects {
    let mut shell = Shell::new(cwd, earlier);
    shell.follow(command);
    if shell.has_unsure_cd {
        // A `cd` in a branch, or to a folder that is not there yet, may happen or not. Both
        // readings are watched.
        let mut other = Shell::new(cwd, earlier);
        other.skips_unsure_cd = true;
        other.follow(command);
        shell.effects.widen(other.effects);
    }
    shell.effects.runs_other_programs = shell.has_run_others;
    shell.effects
}

/// What is known at one point of a command.
struct Shell<'a> {
    cwd: PathBuf,
    variables: HashMap<String, Vec<Word>>,
    functions: HashMap<String, FunctionBody>,
    /// What the command has put in files so far, and the folders that it has made.
    contents: HashMap<PathBuf, Stream>,
    new_folders: Vec<PathBuf>,
    earlier: &'a dyn Earlier,
    /// A program that is not known has run, so files may be there that are not on disk yet.
    has_run_others: bool,
    has_unsure_cd: bool,
    skips_unsure_cd: bool,
    in_branch: bool,
    /// The variables that got another value, in order.
    reassigned: Vec<String>,
    in_background: bool,
    /// The writes, by index, of background jobs that nothing has waited for.
    unawaited: Vec<usize>,
    depth: usize,
    steps: usize,
    effects: Effects,
}

impl<'a> Shell<'a> {
    fn new(cwd: &Path, earlier: &'a dyn Earlier) -> Self {
        Self {
            cwd: cwd.to_owned(),
            variables: HashMap::new(),
            functions: HashMap::new(),
            contents: HashMap::new(),
            new_folders: Vec::new(),
            earlier,
            has_run_others: false,
            has_unsure_cd: false,
            skips_unsure_cd: false,
            in_branch: false,
            reassigned: Vec::new(),
            in_background: false,
            unawaited: Vec::new(),
            depth: 0,
            steps: 0,
            effects: Effects::default(),
        }
    }

    fn follow(&mut self, command: &Command) {
        match command.dialect {
            _ if command.text.len() > limits::COMMAND_BYTES => self.effects.is_truncated = true,
            Dialect::Posix => drop(self.run_text(&command.text, &Stream::empty())),
            Dialect::PowerShell => self.run_powershell(&command.text),
        }
        if command.in_background {
            self.unawaited = (0..self.effects.writes.len()).collect();
        }
        // The output of a background job that is still running, such as a server's log, is not an
        // edit.
        for &index in self.unawaited.iter().rev() {
            match self.effects.writes[index].extent {
                WriteExtent::AppendsOutput | WriteExtent::Open => {
                    drop(self.effects.writes.remove(index))
                }
                _ => self.effects.outlives_call = true,
            }
        }
    }

    /// Goes one level deeper, unless that is past the limits.
    fn nested<T: Default>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        self.steps += 1;
        if self.depth >= limits::COMMAND_DEPTH || self.steps >= limits::COMMAND_STEPS {
            self.effects.is_truncated = true;
            return T::default();
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    /// Follows what runs only if a condition holds.
    fn branch<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let was_in_branch = std::mem::replace(&mut self.in_branch, true);
        let first = self.reassigned.len();
        let result = inner(self);
        self.forget_reassigned(first);
        self.in_branch = was_in_branch;
        result
    }

    /// The assignments from the index `first` on may not have run, so their variables are unknown.
    fn forget_reassigned(&mut self, first: usize) {
        for name in self.reassigned.drain(first..) {
            self.variables.insert(name, vec![Word::unknown()]);
        }
    }

    /// Follows a subshell, whose `cd` does not affect the commands after it.
    fn subshell<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let cwd = self.cwd.clone();
        let result = inner(self);
        self.cwd = cwd;
        result
    }
}
