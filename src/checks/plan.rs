//! Which checks a change calls for, on what, and which of those may run.

use super::detector::Detector;
use super::job::{Target, Task};
use super::spec::Check;
use super::tools::{self, Tool};
use crate::base::finding::Level;
use crate::change::ChangeSet;
use crate::config::Config;
use crate::trust::Trust;

#[derive(Default)]
pub struct Plan<'a> {
    pub tasks: Vec<Task<'a>>,
    /// The ids of the checks that are due, and are not approved.
    pub unapproved: Vec<String>,
}

/// The tools that the config neither replaces nor switches off.
pub fn detectable(config: &Config) -> impl Iterator<Item = &'static Tool> {
    let all = tools::ALL.iter().copied();
    all.filter(move |tool| !config.defines(tool.id) && !config.is_off(tool.id))
}

impl<'a> Plan<'a> {
    pub fn of_configured(change: &ChangeSet, config: &'a Config, trust: &Trust) -> Self {
        let mut plan = Self::default();
        for own in &config.checks {
            let files = own.tool.files(change, config);
            let Some(first) = files.first() else { continue };
            log::debug!(
                "`{}` is due, since its paths cover {}",
                own.tool.id,
                first.path
            );
            if !trust.allows_command(&own.tool) {
                plan.unapproved.push(own.tool.id.clone());
                continue;
            }
            let check = Check::configured(own, trust);
            let given = files.iter().filter(|_| check.sees_only_its_files);
            let target = Target {
                folder: own.cwd.clone(),
                files: given.map(|file| file.path.clone()).collect(),
                builds: false,
            };
            plan.tasks.push(Task { check, target });
        }
        plan
    }

    pub fn add_detected(
        &mut self,
        change: &ChangeSet,
        config: &Config,
        trust: &Trust,
        detector: &Detector,
    ) {
        for tool in detectable(config).filter(|tool| !trust.has_declined(tool.id)) {
            let mut targets = (tool.targets)(tool, detector, &touched(change, config, tool.id));
            targets.retain(|target| detector.tree.has(&target.folder));
            if targets.is_empty() {
                continue;
            }
            log::debug!("`{}` is due for {targets:?}", tool.id);
            if !trust.allows_detected(tool.id) {
                self.unapproved.push(tool.id.to_owned());
                continue;
            }
            let check = Check::detected(tool, config, trust);
            self.tasks.extend(
                targets
                    .into_iter()
                    .map(|target| detected_task(&check, target)),
            );
        }
    }
}

/// Tests that need a service have no baseline but their own last run, so that has to hold them all.
pub fn detected_task<'a>(check: &Check<'a>, mut target: Target) -> Task<'a> {
    if check.is_direct && !check.only_reads {
        target.files.clear();
    }
    let check = check.clone();
    Task { check, target }
}

/// A renamed file touches both of its places.
fn touched<'c>(change: &'c ChangeSet, config: &Config, id: &str) -> Vec<&'c str> {
    let mut paths = Vec::new();
    for file in change.files.iter().filter(|file| !file.is_ignored) {
        paths.extend([file.old_path(), &file.path]);
    }
    paths.dedup();
    paths.retain(|path| {
        !config.exclude.matches(path) && config.level(id, path, Level::Block, false).is_some()
    });
    paths
}
