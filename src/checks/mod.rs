//! The commands of a project's config: its checks and its reviewer. They run only once trusted,
//! and what they say is held to the same proof as a rule.

mod baseline;
pub mod diagnostics;
mod group;
mod process;
pub mod reviewer;
mod run;
mod suites;
pub mod trust;

use crate::base::finding::Level;
use crate::change::ChangeSet;
use crate::config::{Config, Mode, Tool};
use crate::review::Review;
use crate::state::Store;

/// Set for every command that stopgate starts, so that none can start the gate again.
pub const NESTED: &str = "STOPGATE_NESTED";

pub fn is_nested() -> bool {
    std::env::var_os(NESTED).is_some_and(|it| !it.is_empty())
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
            .at(Level::Block)
            .iter()
            .any(|finding| !(finding.once && permit.is_rework));

    let checks: Vec<_> = config
        .checks
        .iter()
        .filter(|check| is_due(&check.tool) && is_trusted(&check.tool))
        .collect();
    run::run(&checks, change, config, permit.store)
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
