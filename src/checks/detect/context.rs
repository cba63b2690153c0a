//! What a command inherits from the tasks that lead to it.

use super::command::{Priority, Shell};
use super::names::{self, Purpose};
use super::statements::{Word, split_assignments};
use crate::base::path;
use crate::checks::builtin::Role;
use crate::checks::tasks::{FileFilter, Origin, Runner, Task};

#[derive(Clone)]
pub struct Context {
    pub shell: Shell,
    pub wrappers: Vec<Word>,

    // The task at which the walk started.
    pub priority: Priority,
    pub is_for_tests: bool,
    pub is_in_ci: bool,

    // The innermost task.
    pub runner: Runner,
    pub name: String,
    pub purpose: Purpose,
    pub origin: Origin,
    pub files: Option<FileFilter>,
    /// What `"$@"` stands for.
    pub arguments: Vec<Word>,
}

impl Context {
    /// `None` for a task that is no place to start looking for checks.
    pub fn starting_at(task: &Task) -> Option<Self> {
        let purpose = names::purpose_of(&task.name);
        Some(Self {
            shell: Shell::default(),
            wrappers: Vec::new(),
            priority: priority_of(task, purpose)?,
            is_for_tests: purpose == Purpose::Check(Some(Role::Test)),
            is_in_ci: task.runner == Runner::Ci,
            runner: task.runner,
            name: String::new(),
            purpose,
            origin: Origin::default(),
            files: None,
            arguments: Vec::new(),
        })
    }

    pub fn inside_task(&self, task: &Task) -> Self {
        let mut inner = Self {
            runner: task.runner,
            name: task.name.clone(),
            origin: task.origin.clone(),
            files: task.files.clone(),
            arguments: Vec::new(),
            purpose: match (task.runner, names::purpose_of(&task.name)) {
                (Runner::Hook, Purpose::Check(role)) => Purpose::Check(role),
                (Runner::Hook, _) => Purpose::Check(None),
                (_, Purpose::Occasional) => Purpose::Check(Some(Role::Test)),
                (_, own) => own,
            },
            ..self.clone()
        };
        inner.shell.change_folder(&task.folder);
        inner.shell.needs_bash |= task.needs_bash;
        inner
    }

    /// A script's name gives its purpose. If the name says nothing and the script ends a task, it
    /// has that task's purpose.
    pub fn inside_script(&self, file: &str, is_last: bool) -> Self {
        let mut inner = self.clone();
        inner.purpose = match names::purpose_of(path::stem(file)) {
            Purpose::Unknown | Purpose::Occasional if is_last => self.purpose,
            own => own,
        };
        if inner.name.is_empty() {
            inner.name = path::stem(file).to_owned();
        }
        inner
    }

    pub fn is_for_checking(&self) -> bool {
        matches!(self.purpose, Purpose::Check(_) | Purpose::Occasional)
    }

    /// A command's own variables and wrappers, with the wrappers of the tasks that lead to it.
    pub fn wrap(&self, launcher: &[Word]) -> Vec<Word> {
        let (assignments, wrappers) = split_assignments(launcher);
        [assignments, &self.wrappers, wrappers].concat()
    }
}

fn priority_of(task: &Task, purpose: Purpose) -> Option<Priority> {
    Some(match (task.runner, purpose) {
        (Runner::Hook, _) => Priority::Hook,
        (Runner::Ci, _) => Priority::Aggregate,
        _ if task.makes_a_file() => return None,
        (Runner::Tox | Runner::Nox, Purpose::Check(_)) if names::is_everyday(&task.name) => {
            Priority::Aggregate
        }
        (_, Purpose::Check(_)) if names::is_everyday(&task.name) => Priority::Everyday,
        (_, Purpose::Check(_)) if names::is_umbrella(&task.name) => Priority::Aggregate,
        (_, Purpose::Check(_)) => Priority::Secondary,
        (_, Purpose::Fix | Purpose::Build) => Priority::FixOrBuild,
        _ => return None,
    })
}
