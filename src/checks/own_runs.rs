//! The agent's own runs of the project's commands. A pass there saves stopgate from running them
//! again.
//!
//! Given `"check": "tsc && vitest run"`, an `npm run check` that exits with 0 after the turn's last
//! edit has shown that both checks pass. `npm run check | tail` has shown nothing.

use super::builtin::Role;
use super::detect::{self, Detected};
use super::job::Task;
use super::spec::Check;
use super::tasks::{ProjectFiles, Tasks};
use super::versions::Versions;
use crate::base::{disk, platform};
use crate::turn::PassedCommand;

/// Takes the tasks that the agent has run by itself out of `due`. `known` has the project's
/// commands.
pub fn take_passed<'t>(
    due: &mut Vec<Task<'t>>,
    versions: &Versions,
    files: &ProjectFiles,
    known: &[Detected],
) -> Vec<Task<'t>> {
    let change = versions.change;
    let edited = change.files.iter().map(|file| change.root.join(&file.path));
    let last_edit = edited.filter_map(|file| disk::modified(&file)).max();
    let is_after_edits = |command: &&PassedCommand| Some(command.span.start) >= last_edit;
    let mut project_tasks = None;
    let mut passed = Vec::new();
    for command in change.passed_commands.iter().filter(is_after_edits) {
        let cwd = disk::real(&command.cwd);
        let Ok(folder) = cwd.strip_prefix(&change.root) else {
            continue;
        };
        let folder = platform::with_slashes(&folder.to_string_lossy());
        let tasks = project_tasks.get_or_insert_with(|| Tasks::of(files));
        let found = detect::passed_with(&command.text, &folder, tasks, files, known);
        let was_run = |task: &Task| {
            let check = &task.check;
            let is_this = match check.found() {
                Some(own) => found.iter().any(|other| own.is_same_as(other)),
                None => (check.command.trim(), check.folder) == (command.text.trim(), &folder),
            };
            // The agent's run may have read another package's old build.
            is_this && exit_code_suffices(check) && task.target.built_first.is_empty()
        };
        if due.iter().any(was_run) && versions.is_untouched_since(command.span) {
            log::debug!("the agent's own `{}` stands for a check", command.text);
            passed.extend(due.extract_if(.., |task| was_run(task)));
        }
    }
    passed
}

/// Some formatters exit with 0 whatever they find, and a linter of the config blocks on its
/// warnings too. Direct tests need a run on record, test by test, as the baseline of the next turn.
fn exit_code_suffices(check: &Check) -> bool {
    let is_judged_by_exit_code = match check.found() {
        Some(found) => found.tool.is_none() || found.roles != [Role::Format],
        None => !check.only_reads,
    };
    is_judged_by_exit_code && (check.only_reads || !check.is_direct)
}
