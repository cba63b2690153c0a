//! The project's own tools, detected or spelled out in its config, and its reviewer. They run only
//! once approved, and what they say is held to the same proof as a rule. `docs/checks.md` has the
//! verdicts.

mod command_line;
mod configured;
mod copy;
pub mod formats;
mod group;
pub mod inventory;
mod job;
mod lineup;
mod locate;
mod process;
mod records;
mod results;
mod reviewer;
mod run;
mod site;
mod stages;
mod summary;
mod survey;
mod tools;
mod tree;
pub mod trust;
mod verdict;

pub use configured::program_of;
pub use lineup::Approval;
pub use records::LastRun;
pub use reviewer::instructions_at_root;

use self::lineup::Lineup;
use self::run::Runner;
use self::stages::Stages;
use self::summary::Summary;
use self::survey::Survey;
use self::trust::Trust;
use crate::base::finding::{Level, Unchecked};
use crate::base::unknown::Answer;
use crate::change::ChangeSet;
use crate::config::{Config, Mode};
use crate::review::Review;
use crate::state::{Collection, Session, Store};

/// Set for every command that stopgate starts, so that none can start the gate again.
pub const NESTED: &str = "STOPGATE_NESTED";

pub fn is_nested() -> bool {
    std::env::var_os(NESTED).is_some_and(|value| !value.is_empty())
}

/// The id and the command of each tool that can be detected.
pub fn detectable_commands() -> impl Iterator<Item = (&'static str, &'static str)> {
    tools::ALL.iter().map(|tool| (tool.id, tool.command))
}

/// Whether commands may run, and where their results are kept.
#[derive(Clone, Copy)]
pub struct Permit<'a> {
    pub store: Option<&'a Store>,
    /// The agent's, at a stop.
    pub session: Option<&'a Session>,
    /// Run them with no trust record, as CI has to.
    pub trusts_all: bool,
    /// The id of the turn in the log, at a stop.
    pub turn: Option<&'a str>,
    /// The turn was sent back before, so what blocks only once may stand.
    pub is_rework: bool,
    /// Is told what runs now.
    pub progress: Option<&'a (dyn Fn(&str) + Sync)>,
}

/// What did not run although it was due. It stays so from turn to turn, so the hook says it once.
#[derive(Default)]
pub struct Omissions {
    pub unapproved: Vec<String>,
    pub unchecked: Vec<Unchecked>,
}

/// Adds what the checks and the reviewer find to `review`.
pub fn run(
    change: &ChangeSet,
    config: &Config,
    permit: Permit,
    mode: Mode,
    review: &mut Review,
) -> Omissions {
    let mut omissions = Omissions::default();
    if change.files.is_empty() || is_nested() {
        return omissions;
    }
    let store = permit
        .store
        .filter(|store| store.has_any(Collection::Trust));
    let approval = Approval {
        trust: store.map(|store| Trust::of(store, &change.root)),
        trusts_all: permit.trusts_all,
    };
    let mut summary = Summary::new(change, config, permit, review, &mut omissions);
    if let Err(unknown) = run_checks(change, config, permit, &approval, &mut summary) {
        let reason = format!("no check could run: {unknown}");
        omissions
            .unchecked
            .push(Unchecked::new(&change.files[0].path, reason));
    }
    let due = config
        .reviewer
        .as_ref()
        .filter(|reviewer| !reviewer.tool.files(change, config).is_empty());
    match due {
        Some(reviewer) if !approval.allows_command(&reviewer.tool) => {
            omissions.unapproved.push(reviewer.tool.id.clone())
        }
        Some(_) if mode == Mode::Block && goes_back(review, permit) => {
            let reason = "the reviewer is not asked while something else blocks";
            omissions
                .unchecked
                .push(Unchecked::new(&change.files[0].path, reason));
        }
        Some(reviewer) => review.absorb(reviewer::run(reviewer, change, config, permit.store), ""),
        None => {}
    }
    omissions
}

/// A model's time is not spent on a change that goes back anyway.
fn goes_back(review: &Review, permit: Permit) -> bool {
    let blocking = review.at(Level::Block);
    blocking
        .iter()
        .any(|finding| !(finding.once && permit.is_rework))
}

fn run_checks(
    change: &ChangeSet,
    config: &Config,
    permit: Permit,
    approval: &Approval,
    summary: &mut Summary,
) -> Answer<()> {
    let mut lineup = Lineup::default();
    lineup.add_configured(change, config, approval);
    if lineup.jobs.is_empty() && !approval.detects(config) {
        summary.add_omitted(&lineup);
        return Ok(());
    }
    let stages = Stages::of(change, permit.store)?;
    let survey = Survey::new(
        &change.root,
        &stages.after,
        &change.after,
        Some(&change.before),
    );
    if approval.detects(config) {
        lineup.add_detected(change, config, &survey, approval, permit);
    }
    summary.add_omitted(&lineup);
    if lineup.jobs.is_empty() {
        return Ok(());
    }
    let runner = Runner {
        change,
        stages: &stages,
        permit,
    };
    summary.add_attempts(runner.run(lineup.jobs), &survey);
    if let Some(store) = permit.store.filter(|_| stages.has_copied()) {
        store.cap_workshops();
    }
    Ok(())
}
