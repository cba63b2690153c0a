//! The checks of a whole project, with no change to narrow them: for `install`, `trust` and `doctor`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::job::{DueCheck, Job};
use super::lineup::{self, Approval};
use super::process::TimeLimit;
use super::stages::Stages;
use super::survey::Survey;
use super::tools::{Scope, Tool};
use super::tree::Tree;
use crate::base::unknown::Answer;
use crate::change::ChangeSet;
use crate::config::{self, Config};
use crate::state::Store;

/// How many files a trial gives to a check that takes some.
const SAMPLE_FILES: usize = 20;

pub struct Detected {
    pub tool: &'static Tool,
    /// What it would run on if every file had changed.
    scopes: Vec<Scope>,
}

pub struct Inventory {
    project: ChangeSet,
    pub detected: Vec<Detected>,
}

/// A check, run once on the project as it is.
pub struct Trial {
    pub time: Duration,
    /// How many failures it has today, or why it gave no result.
    pub failures: Result<usize, String>,
}

impl Detected {
    pub fn folders(&self) -> Vec<&str> {
        let mut folders: Vec<_> = self
            .scopes
            .iter()
            .map(|scope| scope.folder.as_str())
            .collect();
        folders.sort_unstable();
        folders.dedup();
        folders
    }

    /// The first that any of its folders has.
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
        let survey = Survey::new(root, &tree, &project.after, None);
        let mut detected = Vec::new();
        for tool in lineup::detectable(config) {
            let mut files = survey.sources(tool.extensions);
            files.retain(|file| !config.exclude.matches(file));
            let scopes = (tool.scopes)(tool, &survey, &files);
            if !scopes.is_empty() {
                detected.push(Detected { tool, scopes });
            }
        }
        Ok(Self { project, detected })
    }

    pub fn ids(&self) -> Vec<&'static str> {
        self.detected.iter().map(|found| found.tool.id).collect()
    }

    /// Runs it in the first of its folders that has its program.
    pub fn try_detected(&self, found: &Detected, store: Option<&Store>) -> Trial {
        let is_installed = |scope: &&Scope| {
            found
                .tool
                .program(&self.project.root, &scope.folder)
                .is_some()
        };
        let mut scope = found
            .scopes
            .iter()
            .find(is_installed)
            .unwrap_or(&found.scopes[0])
            .clone();
        scope.files.truncate(SAMPLE_FILES);
        let check = DueCheck::Detected(found.tool);
        self.attempt(store, |_| Job { check, scope })
    }

    pub fn try_configured(
        &self,
        own: &config::Check,
        config: &Config,
        approval: &Approval,
        store: Option<&Store>,
    ) -> Trial {
        let check = approval.configured(own);
        self.attempt(store, |tree| {
            let covered = tree
                .paths()
                .filter(|file| check.is_given_files() && own.tool.covers(file, config));
            let scope = Scope {
                folder: own.cwd.clone(),
                files: covered.take(SAMPLE_FILES).map(str::to_owned).collect(),
                needs_copy: false,
            };
            Job { check, scope }
        })
    }

    fn attempt<'j>(&self, store: Option<&Store>, job_in: impl FnOnce(&Tree) -> Job<'j>) -> Trial {
        let started = Instant::now();
        let results = Stages::of(&self.project, store)
            .map_err(Into::into)
            .and_then(|stages| {
                let job = job_in(&stages.after);
                job.run(
                    &stages.with_change(&job)?,
                    TimeLimit::from_now(job.check.timeout()),
                )
            });
        Trial {
            time: started.elapsed(),
            failures: results
                .map(|results| results.failures())
                .map_err(|trouble| trouble.cause),
        }
    }
}
