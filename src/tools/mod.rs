//! The commands of a project's config: its checks and its reviewer. They run only once trusted,
//! and what they say is held to the same proof as a rule.

mod baseline;
mod checks;
pub mod diagnostics;
mod process;
pub mod reviewer;
mod suites;
pub mod trust;

use std::time::Duration;

use crate::change::{ChangeSet, FileChange};
use crate::config::{Config, Globs, Mode};
use crate::review::Review;
use crate::rules::Level;
use crate::state::Store;

/// Set for every command that stopgate starts, so that none can start the gate again.
pub const NESTED: &str = "STOPGATE_NESTED";

pub fn is_nested() -> bool {
    std::env::var_os(NESTED).is_some_and(|it| !it.is_empty())
}

/// What a check and the reviewer have in common.
pub struct Tool {
    pub id: String,
    pub run: String,
    /// `None` switches it off.
    pub level: Option<Level>,
    pub paths: Option<Globs>,
    pub timeout: Duration,
}

pub struct Check {
    pub tool: Tool,
    /// `None` leaves it to the command's name and its output.
    pub kind: Option<Kind>,
    /// It may also run on a copy of the project as it was before the change.
    pub copies: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Diagnostics,
    PassOrFail,
}

pub struct Reviewer {
    pub tool: Tool,
    pub criteria: Vec<String>,
}

/// Whether commands may run, and where their results are kept.
#[derive(Clone, Copy)]
pub struct Permit<'a> {
    pub store: Option<&'a Store>,
    /// Run them with no trust record, as CI has to.
    pub trusts_all: bool,
    /// The turn was sent back before, so what blocks only once may stand.
    pub is_rework: bool,
}

impl Tool {
    fn covers(&self, path: &str, config: &Config) -> bool {
        self.paths.as_ref().is_none_or(|globs| globs.matches(path))
            && !config.exclude.matches(path)
            && self
                .level
                .is_some_and(|level| config.level(&self.id, path, level, false).is_some())
    }

    /// The changed files that it is for.
    fn files<'c>(&self, change: &'c ChangeSet, config: &Config) -> Vec<&'c FileChange> {
        let files = change.files.iter().filter(|file| !file.is_ignored);
        files
            .filter(|file| self.covers(&file.path, config) || self.covers(file.old_path(), config))
            .collect()
    }
}

/// Adds what the config's commands find to `review`. Returns the ones that were due and are not trusted.
pub fn run<'c>(
    change: &ChangeSet,
    config: &'c Config,
    permit: Permit,
    mode: Mode,
    review: &mut Review,
) -> Vec<&'c Tool> {
    let is_due = |tool: &Tool| !tool.files(change, config).is_empty();
    let due: Vec<_> = config.tools().filter(|tool| is_due(tool)).collect();
    if due.is_empty() || is_nested() {
        return Vec::new();
    }
    let trusted = permit
        .store
        .filter(|_| !permit.trusts_all)
        .map(|store| trust::Trust::of(store, &change.root));
    let is_trusted = |tool: &Tool| {
        permit.trusts_all
            || trusted
                .as_ref()
                .is_some_and(|trust| trust.allows(&tool.run))
    };
    let rules_block = mode == Mode::Block
        && review
            .blocking()
            .any(|finding| !(finding.once && permit.is_rework));

    let checks: Vec<_> = config
        .checks
        .iter()
        .filter(|check| is_due(&check.tool) && is_trusted(&check.tool))
        .collect();
    checks::run(&checks, change, config, permit.store)
        .into_iter()
        .for_each(|found| review.absorb(found, ""));
    // A model's time is not spent on a change that goes back anyway.
    if let Some(reviewer) = config
        .reviewer
        .as_ref()
        .filter(|it| !rules_block && is_due(&it.tool) && is_trusted(&it.tool))
    {
        review.absorb(reviewer::run(reviewer, change, config, permit.store), "");
    }
    due.into_iter().filter(|tool| !is_trusted(tool)).collect()
}
