//! The places in which a project keeps its commands, with one reader for each.
//!
//! Every reader gives the same thing: [`Task`]s that hold shell text. Readers only parse files.
//! They start no program, since `make -n` and its like run parts of a project that nobody has
//! approved yet, and could not show the tasks as they stood before a turn.

mod ci;
mod composer;
mod files;
mod filter;
mod hooks;
mod just;
mod make;
mod package;
mod python;
mod runners;

use std::fmt;

use serde_json::Value;

pub use ci::ROOT;
pub use files::{ProjectFiles, is_own};
pub use filter::FileFilter;

use crate::base::ascii::re;
use crate::base::path;

/// The program that runs a task.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Runner {
    #[default]
    Package,
    Composer,
    Make,
    Just,
    Mise,
    Taskfile,
    Tox,
    Nox,
    /// poe, PDM, Hatch or taskipy.
    Pyproject,
    /// pre-commit, lefthook or lint-staged.
    Hook,
    Ci,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin {
    pub file: String,
    pub line: usize,
}

#[derive(Clone, Default)]
pub struct Task {
    pub runner: Runner,
    pub name: String,
    /// The folder of the file that has the task.
    pub folder: String,
    pub origin: Origin,
    /// The names of the tasks that run first.
    pub needs: Vec<String>,
    /// The names of the tasks that run afterwards.
    pub followed_by: Vec<String>,
    pub scripts: Vec<Script>,
    /// Only the task's runner can tell what its scripts are.
    pub is_computed: bool,
    /// A hook's command is given these files.
    pub files: Option<FileFilter>,
    pub needs_bash: bool,
}

/// Shell text that gets a shell of its own.
#[derive(Clone, Default)]
pub struct Script {
    pub text: String,
    pub line: usize,
    /// The name of a CI step.
    pub title: String,
    /// The folder that the script runs in, from the task's folder.
    pub cwd: String,
    /// Lines such as `export TZ=UTC`.
    pub settings: Vec<String>,
    /// The task goes on as if this script had passed.
    pub may_fail: bool,
    /// Why the script cannot run here, worded to follow the command.
    pub obstacle: Option<&'static str>,
}

/// The reason for a step of the CI of which it is not known whether it checks anything.
pub const UNRECOGNISED: &str = "is not recognised as a check";

/// A checking step that will not run, or a file whose tasks cannot be read.
#[derive(Clone, Debug, PartialEq)]
pub struct Uncovered {
    pub origin: Origin,
    pub subject: String,
    /// Why the step does not run, worded to follow the subject.
    pub reason: String,
    /// The project has a mistake here, which may hide checks.
    pub is_fault: bool,
}

#[derive(Default)]
pub struct Tasks {
    pub all: Vec<Task>,
    pub unread: Vec<Uncovered>,
}

/// One file that holds tasks.
struct TaskFile<'a> {
    path: &'a str,
    text: &'a str,
    files: &'a ProjectFiles<'a>,
}

/// Why a file cannot be read, with the line that says so.
struct ParseError(usize, String);

type Reader = fn(&TaskFile) -> Result<Vec<Task>, ParseError>;

fn reader_for(file: &str) -> Option<Reader> {
    Some(match path::name(file) {
        "package.json" => package::read,
        "composer.json" => composer::read,
        "Makefile" | "makefile" | "GNUmakefile" => make::read,
        "justfile" | "Justfile" | ".justfile" => just::read,
        "mise.toml" | ".mise.toml" => runners::read_mise,
        "Taskfile.yml" | "Taskfile.yaml" | "taskfile.yml" => runners::read_taskfile,
        "tox.ini" => python::read_tox_ini,
        "tox.toml" => python::read_tox_toml,
        "noxfile.py" => python::read_nox,
        "pyproject.toml" => python::read_pyproject,
        ".pre-commit-config.yaml" => hooks::read_pre_commit,
        "lefthook.yml" | "lefthook.yaml" | ".lefthook.yml" if !file.contains('/') => {
            hooks::read_lefthook
        }
        name if name.starts_with(".lintstagedrc") || name.starts_with("lint-staged.config.") => {
            hooks::read_lint_staged
        }
        _ if file == ".gitlab-ci.yml" || file == ".circleci/config.yml" => ci::read_other,
        _ if ci::is_workflow(file) => ci::read_workflow,
        _ => return None,
    })
}

impl Tasks {
    pub fn of(files: &ProjectFiles) -> Self {
        let mut tasks = Self::default();
        for path in files.tree.paths() {
            let Some(read) = reader_for(path).filter(|_| files::is_own(path)) else {
                continue;
            };
            let text = &files.text(path);
            match read(&TaskFile { path, text, files }) {
                Ok(found) => tasks.all.extend(found),
                Err(ParseError(line, cause)) => tasks.unread.push(Uncovered {
                    origin: Origin::new(path, line),
                    subject: path::name(path).to_owned(),
                    reason: format!(
                        "cannot be read ({cause}), so its tasks do not run; correct it"
                    ),
                    is_fault: true,
                }),
            }
        }
        tasks
    }

    pub fn sibling(&self, task: &Task, name: &str) -> Option<&Task> {
        let mut all = self.all.iter();
        all.find(|other| {
            other.name == name && other.runner == task.runner && other.folder == task.folder
        })
    }

    /// The scripts of a task and of all that it needs, with the names of those.
    pub fn text_of_all(&self, task: &Task) -> String {
        let (mut tasks, mut lines, mut next) = (vec![task], Vec::new(), 0);
        while let Some(&current) = tasks.get(next) {
            next += 1;
            lines.extend(current.scripts.iter().map(|script| script.text.as_str()));
            for need in current
                .needs
                .iter()
                .filter_map(|name| self.sibling(task, name))
            {
                if tasks.iter().all(|known| known.name != need.name) {
                    tasks.push(need);
                    lines.push(&need.name);
                }
            }
        }
        lines.join("\n")
    }

    pub fn of_runner<'t>(&'t self, runner: Runner, folder: &str) -> Vec<&'t Task> {
        let is_wanted = |task: &&Task| task.runner == runner && task.folder == folder;
        self.all.iter().filter(is_wanted).collect()
    }
}

impl Task {
    /// The command that runs the task as a whole, if its runner needs no download for that.
    pub fn command(&self) -> Option<String> {
        let runner = match self.runner {
            Runner::Package => "npm run",
            Runner::Composer => "composer run-script",
            Runner::Make => "make",
            Runner::Just => "just",
            Runner::Mise => "mise run",
            Runner::Taskfile => "task",
            Runner::Tox | Runner::Nox | Runner::Pyproject | Runner::Hook | Runner::Ci => {
                return None;
            }
        };
        Some(format!("{runner} {}", quote(&self.name)))
    }

    /// In a Makefile, a target such as `bin/golangci-lint` is a file to make. So is one whose
    /// recipe has `-o $@`.
    pub fn makes_a_file(&self) -> bool {
        let is_output = |script: &Script| {
            let mut outputs = re!(r"-o (\S+)").all(&script.text);
            outputs.any(|(_, output)| output == "$@" || output == self.name)
        };
        self.runner == Runner::Make
            && (self.name.contains(['/', '.', '%'])
                || self.name == "node_modules"
                || self.scripts.iter().any(is_output))
    }

    /// Whether any of the task's commands may run in a folder other than `folder`.
    pub fn leaves(&self, folder: &str) -> bool {
        let moves = |script: &Script| !script.cwd.is_empty() || script.text.contains("cd ");
        self.folder != folder || self.scripts.iter().any(moves)
    }
}

impl Uncovered {
    pub fn is_unrecognised(&self) -> bool {
        self.reason == UNRECOGNISED
    }

    /// Only the first line of `subject` is kept.
    pub fn new(origin: &Origin, subject: &str, reason: &str) -> Self {
        let mut lines = subject.lines().map(str::trim);
        Self {
            origin: origin.clone(),
            subject: lines
                .find(|line| !line.is_empty() && !line.starts_with('#'))
                .unwrap_or_default()
                .to_owned(),
            reason: reason.to_owned(),
            is_fault: false,
        }
    }
}

impl Origin {
    pub fn new(file: &str, line: usize) -> Self {
        let file = file.to_owned();
        Self { file, line }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.file, self.line)
    }
}

impl fmt::Display for Uncovered {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "`{}` at {} {}",
            self.subject, self.origin, self.reason
        )
    }
}

impl TaskFile<'_> {
    fn task(&self, runner: Runner, name: &str, line: usize) -> Task {
        Task {
            runner,
            name: name.to_owned(),
            folder: path::folder(self.path).to_owned(),
            origin: Origin::new(self.path, line),
            ..Task::default()
        }
    }

    fn script(&self, text: &str, from_line: usize) -> Script {
        Script {
            line: self.line_of(text, from_line),
            text: text.to_owned(),
            ..Script::default()
        }
    }

    /// The first line from `start` on that holds the beginning of `part`. Parsed values keep no
    /// lines.
    fn line_of(&self, part: &str, start: usize) -> usize {
        let part = part.trim().lines().next().unwrap_or_default();
        let mut lines = (1..).zip(self.text.lines()).skip(start.saturating_sub(1));
        let found = lines.find(|(_, line)| line.contains(part));
        found.map_or(start, |(number, _)| number)
    }

    fn json(&self) -> Result<Value, ParseError> {
        serde_json::from_str(self.text).map_err(|error| ParseError(error.line(), error.to_string()))
    }

    fn yaml(&self) -> Result<Value, ParseError> {
        let parse = || {
            let mut value: serde_yaml::Value = serde_yaml::from_str(self.text)?;
            value.apply_merge()?;
            Ok(serde_json::to_value(value).unwrap_or_default())
        };
        parse().map_err(|error: serde_yaml::Error| {
            let line = error.location().map_or(1, |place| place.line());
            ParseError(line, error.to_string())
        })
    }

    fn toml(&self) -> Result<Value, ParseError> {
        toml::from_str(self.text).map_err(|error| {
            let start = error.span().map_or(0, |span| span.start);
            let line = self.text.bytes().take(start).filter(|byte| *byte == b'\n');
            ParseError(line.count() + 1, error.message().to_owned())
        })
    }
}

/// The entries of a mapping, and none for any other value.
fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// A string, or the strings of a list.
fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        other => other.as_str().into_iter().collect(),
    }
}

/// A string, a number or a truth value as text.
fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// `text` as one word of a shell command.
pub fn quote(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-./=:,@+".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// The line that gives a variable this very text.
pub fn export(name: &str, value: &str) -> String {
    format!("export {name}={}", quote(value))
}

/// The lines that export a mapping of variables. A value that a template computes is left out.
fn exports(variables: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, value) in entries(variables) {
        let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if let Some(value) = scalar(value).filter(|value| is_name && !value.contains("{{")) {
            lines.push(export(name, &value));
        }
    }
    lines
}

/// `text` with each placeholder between `open` and `close` replaced. `None` when one has no value.
fn fill(
    text: &str,
    [open, close]: [&str; 2],
    value_of: impl Fn(&str) -> Option<String>,
) -> Option<String> {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once(open) {
        let (name, after) = after.split_once(close)?;
        filled += before;
        filled += &value_of(name.trim())?;
        rest = after;
    }
    Some(filled + rest)
}
