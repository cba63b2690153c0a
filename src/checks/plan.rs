//! Which checks a change calls for, on what, and which of those may run.

use std::path::Path;

use super::cache::WholeTime;
use super::detect::{Detected, Detection};
use super::due::Due;
use super::environment::Environment;
use super::job::{FollowUp, Target, Task};
use super::pace::Pace;
use super::scope;
use super::spec::Check;
use super::tasks::ProjectFiles;
use crate::base::finding::Level;
use crate::base::path;
use crate::change::ChangeSet;
use crate::config::Config;
use crate::state::Store;
use crate::trust::Trust;

#[derive(Default)]
pub struct Plan<'a> {
    pub tasks: Vec<Task<'a>>,
    /// The ids of the checks that are due, and are not approved.
    pub unapproved: Vec<String>,
}

/// What the plan for a change is made from.
pub struct Planner<'a> {
    pub change: &'a ChangeSet,
    pub config: &'a Config,
    pub trust: &'a Trust,
    pub store: Option<&'a Store>,
    pub pace: Pace,
}

impl<'a> Planner<'a> {
    pub fn plan_configured(&self) -> Plan<'a> {
        let mut plan = Plan::default();
        for own in &self.config.checks {
            let (id, files) = (&own.tool.id, own.tool.files(self.change, self.config));
            let Some(first) = files.first() else {
                log::debug!("`{id}` is not due, since its paths cover no changed file");
                continue;
            };
            log::debug!("`{id}` is due, since its paths cover {}", first.path);
            if !self.trust.allows_command(&own.tool) {
                plan.unapproved.push(id.clone());
                continue;
            }
            let check = Check::configured(own, self.trust);
            let given = files.iter().filter(|_| check.sees_only_its_files);
            let mut target = Target::whole(&own.cwd);
            target.files = given.map(|file| file.path.clone()).collect();
            plan.tasks.push(Task::new(check, target));
        }
        plan
    }

    pub fn add_detected(
        &self,
        plan: &mut Plan<'a>,
        detection: &'a Detection,
        files: ProjectFiles<'a>,
    ) {
        if detection.commands.is_empty() {
            return;
        }
        let due = Due::new(files, self.touched());
        for command in &detection.commands {
            let (id, text) = (&command.id, command.describe());
            let causes = self.causes(command, &due);
            if let Some(reason) = self.reason_to_skip(command, &causes) {
                log::debug!("`{id}` ({text}) is not due, since {reason}");
            } else if !self.trust.allows_detected(id) {
                log::debug!(
                    "`{id}` ({text}) is due for {}, and is not approved",
                    causes[0]
                );
                plan.unapproved
                    .extend((!plan.unapproved.contains(id)).then(|| id.clone()));
            } else {
                log::debug!("`{id}` ({text}) is due for {}", causes[0]);
                let mut task = self.task(command, &causes, &files);
                // A build would change the user's files if it ran directly.
                if !task.check.is_direct {
                    task.target.built_first = due.builds_before(command, detection);
                }
                plan.tasks.push(task);
            }
        }
    }

    /// A renamed file touches both of its places.
    fn touched(&self) -> Vec<&'a str> {
        let mut paths = Vec::new();
        for file in self.change.files.iter().filter(|file| !file.is_ignored) {
            paths.extend([file.old_path(), &file.path]);
        }
        paths.dedup();
        paths.retain(|path| !self.config.exclude.matches(path));
        paths
    }

    fn causes(&self, command: &Detected, due: &Due<'a>) -> Vec<&'a str> {
        let paths = self
            .config
            .adjustment(&command.id)
            .and_then(|own| own.paths.as_ref());
        let mut causes = match paths {
            Some(paths) => Vec::from_iter(
                self.touched()
                    .into_iter()
                    .filter(|file| paths.matches(file)),
            ),
            None => due.causes(command),
        };
        causes.retain(|file| {
            self.config
                .level(&command.id, file, Level::Block, false)
                .is_some()
        });
        causes
    }

    fn reason_to_skip(&self, command: &Detected, causes: &[&str]) -> Option<&'static str> {
        let (root, folder) = (&self.change.root, command.folder());
        let is_only_a_dependent = || causes.iter().all(|file| !path::is_within(file, folder));
        if self.trust.has_declined(&command.id) {
            Some("it was left out at `install --checks`")
        } else if causes.is_empty() {
            Some("no changed file can affect it")
        } else if crate::lang::Files::exists(&self.change.after, folder) == Ok(false)
            && !folder.is_empty()
        {
            Some("its folder is gone")
        } else if is_only_a_dependent()
            && Environment::of(root, folder, false)
                .missing_package()
                .is_some()
        {
            Some("its own files are unchanged, and its packages are not installed")
        } else {
            let is_removed_by_change = causes.iter().any(|file| {
                command
                    .needed_program()
                    .is_some_and(|name| name.ends_with(&path::relative(file, folder)))
            });
            (!is_removed_by_change && is_absent(command, root, self.trust))
                .then_some("its program is not installed, and no everyday task needs it")
        }
    }

    fn task(&self, command: &'a Detected, causes: &[&str], files: &ProjectFiles) -> Task<'a> {
        let check = Check::detected(command, self.config, self.trust);
        let scope = self
            .config
            .adjustment(&command.id)
            .and_then(|own| own.scope);
        let time = WholeTime::of(self.store, &self.change.root, &check);
        // Tests that need a service have no baseline but their own last run, so that has to hold
        // them all.
        let may_narrow = !check.is_direct || check.only_reads;
        let part = scope::first_part(command, causes, files, scope, time).filter(|_| may_narrow);
        log::debug!(
            "`{}` last took {time:?}, and starts with {} files",
            command.id,
            part.as_ref().map_or("all its", |_| "the related")
        );
        let mut task = Task::new(check, Target::whole(command.folder()));
        if let Some(part) = part {
            task.target.files = part.files;
            task.follow_up = part.follow_up;
            task.is_exact = part.is_exact;
        }
        // The whole of a slow check follows its related part only where nobody waits for it.
        if !task.is_exact
            && scope.is_none()
            && matches!(self.pace, Pace::StoredOnly | Pace::Late)
            && WholeTime::is_due_again(self.store, &self.change.root, &task.check)
        {
            task.follow_up = FollowUp::UnlessProven;
        }
        task
    }
}

/// Whether an optional command's program is missing.
pub fn is_absent(command: &Detected, root: &Path, trust: &Trust) -> bool {
    command.is_optional()
        && Environment::of(root, command.folder(), trust.allows_detected(&command.id))
            .lacks_program_of(command)
}
