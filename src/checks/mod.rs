//! The project's own tools, detected or spelled out in its config. They run only once approved, and
//! what they say is held to the same proof as a rule. `docs/checks.md` has the verdicts.
//!
//! `plan` turns a change into tasks. For each task, `decide` asks for one job after another until
//! it can judge the runs, and `worker` runs those jobs. `words` turns the judgement into findings.

mod cache;
mod configured;
mod decide;
mod detector;
pub mod formats;
pub mod inventory;
mod job;
mod locate;
mod plan;
mod results;
mod run;
mod spec;
mod tools;
mod versions;
mod words;
mod worker;

pub use cache::LastRun;
pub use configured::program_of;
pub use spec::Check;

use self::decide::Gap;
use self::detector::Detector;
use self::job::Task;
use self::plan::Plan;
use self::versions::Versions;
use self::words::Wording;
use self::worker::{JudgedTask, Worker};
use crate::base::finding::{CheckRun, Finding, Unchecked};
use crate::base::limits;
use crate::base::unknown::Answer;
use crate::change::ChangeSet;
use crate::config::Config;
use crate::exec::Breakdown;
use crate::review::Review;
use crate::state::{Session, Store};
use crate::trust::Trust;

/// The kind of record that counts a detected check's timeouts in an agent session.
const TIMEOUT_RECORD: &str = "overruns";

/// The id and the command of each tool that can be detected.
pub fn detectable_commands() -> impl Iterator<Item = (&'static str, &'static str)> {
    tools::ALL.iter().map(|tool| (tool.id, tool.command))
}

/// For whom checks run, and where their results are kept.
#[derive(Clone, Copy, Default)]
pub struct RunContext<'a> {
    pub store: Option<&'a Store>,
    /// The agent's session, at a stop.
    pub session: Option<&'a Session>,
    /// Commands run with no trust record, as they have to in CI.
    pub trusts_all: bool,
    /// The id of the turn in the log, at a stop.
    pub turn: Option<&'a str>,
    /// The turn was sent back before, so what blocks only once may stand.
    pub is_rework: bool,
    /// This function is told what runs now.
    pub progress: Option<&'a (dyn Fn(&str) + Sync)>,
}

/// What did not run although it was due. It stays so from turn to turn, so the hook says it once.
#[derive(Default)]
pub struct Omissions {
    pub unapproved: Vec<String>,
    pub unchecked: Vec<Unchecked>,
}

impl Omissions {
    pub fn add(&mut self, path: &str, reason: String) {
        if self.unchecked.iter().all(|known| known.reason != reason) {
            self.unchecked.push(Unchecked::new(path, reason));
        }
    }
}

/// Adds what the checks find to `review`.
pub fn run(
    change: &ChangeSet,
    config: &Config,
    trust: &Trust,
    context: RunContext,
    review: &mut Review,
) -> Omissions {
    let mut checking = Checking {
        change,
        config,
        context,
        review,
        omissions: Omissions::default(),
        compile_errors: Vec::new(),
    };
    if let Err(unknown) = checking.run(trust) {
        let reason = format!("no check could run: {unknown}");
        checking.omissions.add(&change.files[0].path, reason);
    }
    checking.omissions
}

/// The checks of one change, while their findings are gathered.
struct Checking<'a> {
    change: &'a ChangeSet,
    config: &'a Config,
    context: RunContext<'a>,
    review: &'a mut Review,
    omissions: Omissions,
    /// From formatters and test runners. They are dropped if another finding covers the file.
    compile_errors: Vec<Finding>,
}

impl Checking<'_> {
    fn run(&mut self, trust: &Trust) -> Answer<()> {
        let (change, config) = (self.change, self.config);
        let mut plan = Plan::of_configured(change, config, trust);
        if plan.tasks.is_empty() && !trust.detects(config) {
            self.omissions.unapproved = plan.unapproved;
            return Ok(());
        }
        let versions = Versions::of(change)?;
        let detector = Detector::new(&versions.after, &change.after, Some(&change.before));
        if trust.detects(config) {
            plan.add_detected(change, config, trust, &detector);
        }
        self.omissions.unapproved = plan.unapproved;
        let is_paused = |task: &Task| self.timeouts_in_a_row(&task.check) >= limits::TIMEOUTS;
        let (paused, tasks): (Vec<_>, _) = plan.tasks.into_iter().partition(is_paused);
        paused
            .iter()
            .for_each(|task| self.report_pause(task.check.id));

        let mut outcomes = Worker::new(&versions, trust, self.context).run(tasks);
        outcomes.sort_by_key(|outcome| outcome.task.check.id);
        for of_check in outcomes.chunk_by(|one, other| one.task.check.id == other.task.check.id) {
            self.add_check(of_check, &detector);
        }
        for error in self.compile_errors.drain(..) {
            let covers = |other: &Finding| other.path == error.path && other.level <= error.level;
            if !self.review.findings.iter().any(covers) {
                self.review.findings.push(error);
            }
        }
        Ok(())
    }

    fn add_check(&mut self, outcomes: &[JudgedTask], detector: &Detector) {
        let check = &outcomes[0].task.check;
        let mut summary = CheckRun {
            id: check.id.to_owned(),
            ..CheckRun::default()
        };
        let mut trouble = None;
        for outcome in outcomes {
            let wording = Wording {
                task: &outcome.task,
                change: self.change,
                config: self.config,
                detector,
            };
            for fault in &outcome.judgement.faults {
                match wording.finding(fault) {
                    found if fault.is_compile_error() && !check.compiles() => {
                        self.compile_errors.extend(found)
                    }
                    found => self.review.findings.extend(found),
                }
            }
            for gap in &outcome.judgement.gaps {
                let cause = words::gap(check, gap);
                self.omissions.add(
                    wording.likeliest_file(),
                    format!("the check `{}` {cause}", check.id),
                );
                trouble = Some(cause);
            }
            summary.old_failures += outcome.judgement.old;
            summary.milliseconds = summary.milliseconds.max(outcome.runs.milliseconds());
            summary.logs.extend(outcome.runs.logs());
        }
        if let Some(store) = self.context.store.filter(|_| summary.milliseconds > 0) {
            let milliseconds = summary.milliseconds;
            LastRun {
                milliseconds,
                trouble,
            }
            .keep(store, &self.change.root, check.id);
            self.count_timeouts(check, outcomes);
        }
        self.review.checks.push(summary);
    }

    fn timeouts_in_a_row(&self, check: &Check) -> u32 {
        let session = self.context.session.filter(|_| check.tool().is_some());
        session
            .and_then(|session| session.load(TIMEOUT_RECORD, check.id))
            .unwrap_or(0)
    }

    fn count_timeouts(&self, check: &Check, outcomes: &[JudgedTask]) {
        let mut gaps = outcomes.iter().flat_map(|outcome| &outcome.judgement.gaps);
        let has_timed_out = gaps.any(|gap| matches!(gap, Gap::Breakdown(Breakdown::Timeout, _)));
        let so_far = self.timeouts_in_a_row(check);
        if let Some(session) = self.context.session.filter(|_| has_timed_out || so_far > 0) {
            let _ = session.save(
                TIMEOUT_RECORD,
                check.id,
                &if has_timed_out { so_far + 1 } else { 0 },
            );
        }
    }

    fn report_pause(&mut self, id: &str) {
        let reason = format!(
            "the check `{id}` keeps running out of time, and is paused for this session; \
             give it a longer `timeout` in the config, or replace it with a narrower one"
        );
        self.omissions.add(&self.change.files[0].path, reason);
    }
}
