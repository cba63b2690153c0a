//! Which checks a change calls for, and which of those may run.

use super::Permit;
use super::job::{DueCheck, Job};
use super::survey::Survey;
use super::tools::{self, Scope};
use super::trust::Trust;
use crate::base::finding::Level;
use crate::base::limits;
use crate::change::ChangeSet;
use crate::config::{self, Baseline, Config};

/// The kind of record that counts a detected check's overruns in an agent session.
pub const OVERRUNS: &str = "overruns";

/// What the user has allowed.
pub struct Approval<'a> {
    pub trust: Option<Trust<'a>>,
    pub trusts_all: bool,
}

impl Approval<'_> {
    fn says(&self, question: impl Fn(&Trust) -> bool) -> bool {
        self.trust.as_ref().is_some_and(question)
    }

    pub fn allows_command(&self, tool: &config::Tool) -> bool {
        self.trusts_all || !tool.needs_trust || self.says(|trust| trust.allows_command(&tool.run))
    }

    pub fn allows_detected(&self, id: &str) -> bool {
        self.trusts_all || self.says(|trust| trust.allows_detected(id))
    }

    pub fn has_declined(&self, id: &str) -> bool {
        self.says(|trust| trust.has_declined(id))
    }

    pub fn detects(&self, config: &Config) -> bool {
        config.detects || self.says(|trust| trust.detects())
    }

    pub fn configured<'c>(&self, check: &'c config::Check) -> DueCheck<'c> {
        let copies = match check.baseline {
            Some(baseline) => baseline == Baseline::Copy,
            None if self.trusts_all || !check.tool.needs_trust => true,
            None => self.says(|trust| trust.allows_on_copies(&check.tool.run)),
        };
        DueCheck::Configured { check, copies }
    }
}

/// The tools that the config neither replaces nor switches off.
pub fn detectable(config: &Config) -> impl Iterator<Item = &'static tools::Tool> {
    tools::ALL
        .iter()
        .copied()
        .filter(move |tool| !config.defines(tool.id) && !config.is_off(tool.id))
}

#[derive(Default)]
pub struct Lineup<'a> {
    pub jobs: Vec<Job<'a>>,
    /// The ids of those that are due and do not run.
    pub unapproved: Vec<&'a str>,
    pub paused: Vec<&'a str>,
}

impl<'a> Lineup<'a> {
    pub fn add_configured(&mut self, change: &ChangeSet, config: &'a Config, approval: &Approval) {
        for own in &config.checks {
            let files = own.tool.files(change, config);
            if files.is_empty() {
                continue;
            }
            if !approval.allows_command(&own.tool) {
                self.unapproved.push(&own.tool.id);
                continue;
            }
            let check = approval.configured(own);
            let mut scope = Scope {
                folder: own.cwd.clone(),
                ..Scope::default()
            };
            if check.is_given_files() {
                scope.files = files.iter().map(|file| file.path.clone()).collect();
            }
            self.jobs.push(Job { check, scope });
        }
    }

    pub fn add_detected(
        &mut self,
        change: &ChangeSet,
        config: &Config,
        survey: &Survey,
        approval: &Approval,
        permit: Permit,
    ) {
        for tool in detectable(config).filter(|tool| !approval.has_declined(tool.id)) {
            let scopes = (tool.scopes)(tool, survey, &touched(change, config, tool.id));
            let overruns = || {
                permit
                    .session
                    .and_then(|session| session.load(OVERRUNS, tool.id))
            };
            if scopes.is_empty() {
                continue;
            }
            log::debug!("`{}` is due for {scopes:?}", tool.id);
            if !approval.allows_detected(tool.id) {
                self.unapproved.push(tool.id);
            } else if overruns().unwrap_or(0) >= limits::OVERRUNS {
                self.paused.push(tool.id);
            } else {
                let check = DueCheck::Detected(tool);
                self.jobs
                    .extend(scopes.into_iter().map(|scope| Job { check, scope }));
            }
        }
    }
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
