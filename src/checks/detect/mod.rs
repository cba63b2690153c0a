//! Finding the project's own checking commands.
//!
//! `walk` follows each checking task through the tasks and scripts that it calls, down to single
//! commands, and keeps with each command its folder, its variables and the steps before it. Given
//! `"check": "svelte-kit sync && TZ=UTC svelte-check"`, it finds one command of the tool
//! `svelte-check`, with one variable and one earlier step. `choose` then picks among several
//! commands of one tool, and `usual` adds a tool's usual command where the project has its config
//! and names no command.

mod calls;
mod choose;
mod collect;
mod command;
mod context;
mod names;
mod passed;
mod programs;
mod statements;
#[cfg(test)]
mod tests;
mod usual;
mod walk;

use std::collections::BTreeMap;

pub use command::{Detected, EarlierStep, Priority};
pub use passed::passed_with;
pub use programs::sole_tool;
pub use statements::with_exports;
pub use usual::{config_matches, is_config};

use self::statements::Word;
use self::walk::Walker;
use super::tasks::{Origin, ProjectFiles, Runner, Tasks, Uncovered, export, quote};
use crate::config::Config;

#[derive(Default)]
pub struct Detection {
    pub commands: Vec<Detected>,
    pub uncovered: Vec<Uncovered>,
    /// The steps of each npm package's `build` or `compile` script, by the package's folder.
    pub builds: BTreeMap<String, Vec<EarlierStep>>,
}

impl Detection {
    /// Leaves out the checks that the config replaces or switches off, and adjusts the others.
    pub fn of(files: &ProjectFiles, config: &Config) -> Self {
        let tasks = Tasks::of(files);
        let mut walker = Walker::new(&tasks, files);
        let mut builds = BTreeMap::new();
        for task in &tasks.all {
            let steps = walker.start_at(task);
            if task.runner == Runner::Package
                && (task.name == "build"
                    || task.name == "compile" && !builds.contains_key(&task.folder))
            {
                builds.insert(task.folder.clone(), steps);
            }
        }
        let mut collector = walker.collector;
        collector.found.retain(|command| {
            let claims_it = |(origin, priority): &(Origin, Priority)| {
                *origin == command.origin && *priority <= command.priority
            };
            command.tool.is_none() || !collector.claimed.iter().any(claims_it)
        });
        let mut uncovered = [tasks.unread.clone(), collector.uncovered].concat();
        let mut commands = choose::among(collector.found, &mut uncovered);
        for build in collector.builds {
            if commands
                .iter()
                .flat_map(|command| &command.earlier)
                .all(|step| step.text != build.subject)
            {
                uncovered.push(build);
            }
        }
        usual::add(files, &collector.forgiven, &mut commands);
        commands.retain(|command| !config.defines(&command.id) && !config.is_off(&command.id));
        for command in &mut commands {
            command.adjust(config);
        }
        commands.sort_by(|one, other| (&one.id, one.folder()).cmp(&(&other.id, other.folder())));
        uncovered.sort_by_key(|entry| (entry.origin.file.clone(), entry.origin.line));
        // The runs of a CI matrix mostly differ in a version number, and are listed once.
        uncovered.dedup_by_key(|entry| {
            (
                entry.origin.clone(),
                entry
                    .subject
                    .replace(|c: char| c.is_ascii_digit() || c == '.', ""),
            )
        });
        Self {
            commands,
            uncovered,
            builds,
        }
    }

    /// The commands from before a change judge it. Those that it alters, or adds for a new tool or
    /// folder, run too. Packages are built as they are after it, since an old build may lack what
    /// the change needs.
    pub fn add_later(&mut self, later: Self) {
        for command in &mut self.commands {
            let text = command.describe();
            command.is_altered = later.commands.iter().all(|other| other.describe() != text);
        }
        let known = self.commands.len();
        for command in later.commands {
            let stays = |earlier: &Detected| {
                earlier.id == command.id
                    && earlier.folder() == command.folder()
                    && !earlier.is_altered
            };
            if !self.commands[..known].iter().any(stays) {
                self.commands.push(command);
            }
        }
        self.builds.extend(later.builds);
    }
}

impl Detected {
    fn adjust(&mut self, config: &Config) {
        let Some(adjustment) = config.adjustment(&self.id) else {
            return;
        };
        for (name, value) in &adjustment.variables {
            self.launcher
                .retain(|word| !word.raw.starts_with(&format!("{name}=")));
            self.add_setting(&export(name, value));
        }
        self.arguments.extend(
            adjustment
                .arguments
                .iter()
                .map(|text| Word::new(&quote(text))),
        );
        // What the further arguments select is not known.
        if !adjustment.arguments.is_empty() {
            self.operands = None;
        }
    }
}
