//! The checks of a whole project, with no change to narrow them: for `install`, `trust` and `doctor`.

use std::path::{Path, PathBuf};

use super::decide::Gap;
use super::detector::Detector;
use super::job::{Target, Task};
use super::spec::Check;
use super::tools::Tool;
use super::versions::Versions;
use super::worker::Worker;
use super::{RunContext, plan, words};
use crate::base::unknown::Answer;
use crate::change::ChangeSet;
use crate::config::{self, Config};
use crate::state::Store;
use crate::tree::Tree;
use crate::trust::Trust;

/// How many files a trial gives to a check that takes some.
const SAMPLE_FILES: usize = 20;

pub struct Detected {
    pub tool: &'static Tool,
    /// What the tool would run on if every file had changed.
    targets: Vec<Target>,
}

pub struct Inventory {
    project: ChangeSet,
    tree: Tree,
    pub detected: Vec<Detected>,
}

/// What came of running a check once on the project as it is.
pub enum Trial {
    Ran {
        milliseconds: u64,
        failures: usize,
    },
    /// Part of the check needs more than isolation gives. The text says so, with the remedy.
    NeedsMore(String),
    /// The cause, worded to follow the check's id.
    NoResult(String),
}

impl Detected {
    pub fn folders(&self) -> Vec<&str> {
        let mut folders = Vec::from_iter(self.targets.iter().map(|target| target.folder.as_str()));
        folders.sort_unstable();
        folders.dedup();
        folders
    }

    /// The first program that any of its folders has.
    pub fn program(&self, root: &Path) -> Option<PathBuf> {
        self.folders()
            .iter()
            .find_map(|folder| self.tool.program(root, folder))
    }
}

impl Inventory {
    pub fn of(root: &Path, config: &Config) -> Answer<Self> {
        let project = ChangeSet::none(root);
        let tree = Tree::on_disk(root)?;
        let detector = Detector::new(&tree, &project.after, None);
        let mut detected = Vec::new();
        for tool in plan::detectable(config) {
            let mut files = detector.sources(tool.extensions);
            files.retain(|file| !config.exclude.matches(file));
            let targets = (tool.targets)(tool, &detector, &files);
            if !targets.is_empty() {
                detected.push(Detected { tool, targets });
            }
        }
        Ok(Self {
            project,
            tree,
            detected,
        })
    }

    pub fn ids(&self) -> Vec<&'static str> {
        self.detected.iter().map(|found| found.tool.id).collect()
    }

    /// Runs the tool in the first of its folders that has its program.
    pub fn try_detected(
        &self,
        found: &Detected,
        check: &Check,
        trust: &Trust,
        store: Option<&Store>,
    ) -> Trial {
        let is_installed = |target: &&Target| {
            found
                .tool
                .program(&self.project.root, &target.folder)
                .is_some()
        };
        let mut target = found
            .targets
            .iter()
            .find(is_installed)
            .unwrap_or(&found.targets[0])
            .clone();
        target.files.truncate(SAMPLE_FILES);
        self.try_task(plan::detected_task(check, target), trust, store)
    }

    pub fn try_configured(
        &self,
        own: &config::Check,
        config: &Config,
        trust: &Trust,
        store: Option<&Store>,
    ) -> Trial {
        let check = Check::configured(own, trust);
        let given = self
            .tree
            .paths()
            .filter(|file| check.sees_only_its_files && check.covers(file, config));
        let target = Target {
            folder: own.cwd.clone(),
            files: given.take(SAMPLE_FILES).map(str::to_owned).collect(),
            builds: false,
        };
        self.try_task(Task { check, target }, trust, store)
    }

    fn try_task(&self, task: Task, trust: &Trust, store: Option<&Store>) -> Trial {
        let check = task.check.clone();
        let context = RunContext {
            store,
            ..RunContext::default()
        };
        let versions = Versions::of(&self.project);
        match versions.and_then(|versions| Worker::new(&versions, trust, context).try_once(task)) {
            Err(cause) => Trial::NoResult(cause.to_string()),
            Ok(run) if run.may_fail_from_isolation() => {
                Trial::NeedsMore(words::gap(&check, &Gap::Isolation))
            }
            Ok(run) => match &run.breakdown {
                Some((kind, complaint)) => Trial::NoResult(kind.explain(complaint, check.timeout)),
                None => Trial::Ran {
                    milliseconds: run.milliseconds.unwrap_or(0),
                    failures: run.results.failures()
                        + usize::from(run.unexplained_failure().is_some()),
                },
            },
        }
    }
}
