//! Which of the project's commands have passed, if a command of the agent's exited with 0.

use super::command::Detected;
use super::statements::{self, Statement, text_of, values};
use super::walk::Walker;
use crate::base::ascii::re;
use crate::base::{disk, path};
use crate::checks::tasks::{ProjectFiles, Runner, Script, Task, Tasks};

/// Whether the exit code of `text` is 0 only if that of each command in it is.
pub(super) fn shows_each_failure(text: &str) -> bool {
    let rest = text.trim().replace("&&", "").replace("2>&1", "");
    !re!(r"[;|&\n`]|\$\(|(?:^|\s)! ").is_match(&rest)
}

/// `text` ran in `folder`. It counts only if all that it does is to change its folder and to run
/// commands that are `known`, since any other may have set up what they did.
pub fn passed_with(
    text: &str,
    folder: &str,
    tasks: &Tasks,
    files: &ProjectFiles,
    known: &[Detected],
) -> Vec<Detected> {
    let (mut folder, mut passed) = (folder.to_owned(), Vec::new());
    let statements = shows_each_failure(text).then(|| statements::parse(text));
    for statement in statements.flatten().unwrap_or_default() {
        match statement {
            Statement::EnterFolder(route) => match folder_at(&route, &folder, files) {
                Some(entered) => folder = entered,
                None => return Vec::new(),
            },
            Statement::Command(simple) => {
                let mut found = commands_of(&text_of(&simple.words), &folder, tasks, files);
                // An option or a variable for a task's runner may change or skip what the task
                // does.
                let is_adjusted = |word: &&str| word.starts_with('-') || word.contains('=');
                let is_called_as_usual = !values(&simple.words).iter().any(is_adjusted);
                found.retain(|command| {
                    let is_direct_call = command.origin.file.is_empty();
                    (is_direct_call || is_called_as_usual)
                        && known.iter().any(|own| own.is_same_as(command))
                });
                if found.is_empty() {
                    return Vec::new();
                }
                passed.extend(found);
            }
            _ => return Vec::new(),
        }
    }
    passed
}

fn folder_at(route: &str, from: &str, files: &ProjectFiles) -> Option<String> {
    if !route.starts_with('/') {
        return path::resolve(from, route);
    }
    let place = disk::real(route.as_ref());
    Some(place.strip_prefix(files.root).ok()?.to_str()?.to_owned())
}

/// The checks that one command leads to, unless a task on the way may hide a failure.
fn commands_of(text: &str, folder: &str, tasks: &Tasks, files: &ProjectFiles) -> Vec<Detected> {
    // The walk starts at a task, so the command stands in one whose name says that it checks.
    let task = Task {
        runner: Runner::Just,
        name: "test".to_owned(),
        folder: folder.to_owned(),
        scripts: vec![Script {
            text: text.to_owned(),
            ..Script::default()
        }],
        ..Task::default()
    };
    let mut walker = Walker::new(tasks, files);
    walker.start_at(&task);
    match walker.may_hide_failure {
        true => Vec::new(),
        false => walker.collector.found,
    }
}

impl Detected {
    /// Whether two commands check the same in the same way, however each finds its program.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let plain = |command: &Self| {
            let mut command = command.clone();
            command.drop_optional_wrapper();
            command.describe()
        };
        self.written_arguments == other.written_arguments && plain(self) == plain(other)
    }
}
