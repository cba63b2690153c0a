//! From the runs of one task so far to the next job, or to a judgement. Nothing here runs a
//! command, so every verdict can be tested from a table.
//!
//! A check that passes takes one run. One that fails is compared with a baseline: the same check on
//! the project without the change. A failure that the baseline has too is old. A new one is the
//! change's own, though a test has to fail a second time first. Whatever else may explain a failure
//! is a [`Doubt`], and only warns.

mod command;
mod diagnostics;
mod evidence;
mod failing_tests;
mod judgement;
mod pairing;
mod renames;
mod test_history;
#[cfg(test)]
mod verdict_table;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub use self::judgement::{Doubt, Fault, Gap, Judgement, Proof, Subject};

use self::evidence::{Baseline, Evidence};
use super::job::{Job, Step, Target, Task};
use super::run::Run;
use crate::base::unknown::{Answer, Unknown};
use crate::change::ChangeSet;
use crate::exec::Breakdown;
use crate::tree::Tree;

/// A hang is only the change's own if the baseline takes no more than this part of the timeout.
const QUICK_SHARE: u32 = 4;

/// What is to be judged.
pub struct Case<'a> {
    pub task: &'a Task<'a>,
    pub change: &'a ChangeSet,
    /// The project's files with the change, and without it.
    pub tree: &'a Tree,
    pub earlier_tree: &'a Tree,
    /// Ignored files were written since the change began.
    pub has_new_output: bool,
    /// A recorded run may excuse a failure with no fresh baseline, as it may at a stop.
    pub trusts_recorded_failures: bool,
}

#[derive(Default)]
pub struct Runs {
    pub done: Vec<(Job, Answer<Run>)>,
    pub recorded: Option<Recorded>,
}

/// A run from an earlier review, on the project as it was before this change.
pub struct Recorded {
    pub run: Run,
    /// The run covered all of the task's target, with the ignored files that the change found. So
    /// what it did not report was not there.
    pub is_complete: bool,
}

pub enum Decision {
    Run(Job),
    Done(Judgement),
}

impl Runs {
    pub fn get(&self, step: Step) -> Option<&Answer<Run>> {
        let mut done = self.done.iter();
        done.find(|(job, _)| job.step == step).map(|(_, run)| run)
    }

    fn finished(&self) -> impl Iterator<Item = &Run> {
        self.done.iter().filter_map(|(_, run)| run.as_ref().ok())
    }

    /// Whether any command really ran, and was not taken from the cache.
    pub fn has_fresh_run(&self) -> bool {
        self.finished().any(|run| run.milliseconds.is_some())
    }

    /// Whether the check failed on the project with the change.
    pub fn has_failed(&self) -> bool {
        matches!(self.get(Step::Current), Some(Ok(run)) if !run.has_passed())
    }

    fn baseline_for(&self, current: &Run) -> Baseline<'_> {
        let recorded = self
            .recorded
            .as_ref()
            .filter(|own| own.is_complete && own.run.place == current.place);
        match (self.get(Step::Baseline), recorded.map(|own| &own.run)) {
            (None, _) => Baseline::Missing("the files that the check fails on are new".to_owned()),
            // Tests that need a service fail when isolated, so their last direct run stands in.
            (Some(Ok(fresh)), Some(direct))
                if fresh.may_fail_from_isolation() && !direct.is_isolated() =>
            {
                Baseline::Recorded(direct)
            }
            (Some(Ok(fresh)), _) => Baseline::Fresh(fresh),
            (Some(Err(_)), Some(recorded)) => Baseline::Recorded(recorded),
            (Some(Err(cause)), None) => Baseline::Missing(cause.to_string()),
        }
    }

    pub fn milliseconds(&self) -> u64 {
        self.finished().filter_map(|run| run.milliseconds).sum()
    }

    pub fn logs(&self) -> impl Iterator<Item = PathBuf> {
        self.finished().filter_map(|run| run.log.clone())
    }

    pub fn forget_baselines(&mut self, cause: &Unknown) {
        self.recorded = None;
        let Some((mut job, _)) = self.done.first().cloned() else {
            return;
        };
        self.done.retain(|(job, _)| !job.step.is_without_change());
        job.step = Step::Baseline;
        self.done.push((job, Err(cause.clone())));
    }
}

pub fn decide(case: &Case, runs: &Runs) -> Decision {
    let current = match runs.get(Step::Current) {
        None => return Decision::Run(case.task.job(Step::Current)),
        Some(Ok(current)) if !current.has_passed() => current,
        Some(_) => return Decision::Done(judge(case, runs)),
    };
    if runs.get(Step::Baseline).is_none() {
        if let Some(recorded) = runs
            .recorded
            .as_ref()
            .filter(|_| case.trusts_recorded_failures)
        {
            let judgement =
                Evidence::new(case, runs, current, Baseline::Recorded(&recorded.run)).judge();
            if judgement.faults.is_empty() {
                return Decision::Done(judgement);
            }
        }
        if let Some(job) = case.baseline_job(Step::Baseline, current) {
            return Decision::Run(job);
        }
    }
    let judgement = judge(case, runs);
    case.next_job(&judgement, current)
        .map_or(Decision::Done(judgement), Decision::Run)
}

/// The judgement on these runs, with no further one.
pub fn judge(case: &Case, runs: &Runs) -> Judgement {
    let mut judgement = Judgement::default();
    match runs.get(Step::Current) {
        None => {}
        Some(Err(cause)) => judgement.add_gap(Gap::NoRun(cause.clone())),
        Some(Ok(current)) => {
            if !current.has_passed() {
                judgement = Evidence::new(case, runs, current, runs.baseline_for(current)).judge();
            }
            if current.may_have_skipped_for_isolation() && !case.task.check.only_reads {
                judgement.add_gap(Gap::Isolation);
            }
        }
    }
    judgement
}

impl Case<'_> {
    /// `target` as it was before the change. `None` when nothing of it existed.
    pub fn earlier_target(&self, target: &Target) -> Option<Target> {
        let mut earlier = target.clone();
        for file in &mut earlier.files {
            *file = renames::old_path(self.change, file).to_owned();
        }
        let has_folder = self.task.check.found().is_none() || self.earlier_tree.has(&target.folder);
        earlier.within(self.earlier_tree).filter(|_| has_folder)
    }

    /// The job for only these suites, where the check can be given them. `None` stands for a
    /// failure that belongs to no suite.
    fn job_for_suites(&self, step: Step, suites: BTreeSet<Option<&str>>) -> Job {
        let is_path = |suite: &&str| !suite.is_empty() && self.tree.has(suite);
        let paths = suites
            .iter()
            .map(|suite| suite.filter(is_path).map(str::to_owned));
        let mut job = self.task.job(step);
        if let Some(paths) = Option::<Vec<_>>::from_iter(paths)
            && self.task.check.takes_suites()
        {
            (job.target.files, job.target.are_suites) = (paths, true);
        }
        job
    }

    /// `None` when nothing that fails existed before the change.
    fn baseline_job(&self, step: Step, current: &Run) -> Option<Job> {
        let mut job = self.job_for_suites(step, failing_suites(current));
        job.target = self.earlier_target(&job.target)?;
        if let Some((Breakdown::Timeout, _)) = current.breakdown {
            job.timeout /= QUICK_SHARE;
        }
        Some(job)
    }

    /// The earliest job that any fault is waiting for.
    fn next_job(&self, judgement: &Judgement, current: &Run) -> Option<Job> {
        let (mut steps, mut suites) = (BTreeSet::new(), BTreeSet::new());
        for fault in &judgement.faults {
            if let Proof::Pending(step) = fault.proof {
                steps.insert(step);
                suites.insert(match &fault.subject {
                    Subject::Test(failed, _) => Some(failed.test.suite.as_str()),
                    _ => None,
                });
            }
        }
        match *steps.first()? {
            step if step.is_without_change() => self.baseline_job(step, current),
            // Denied connections are counted against the baseline's, so the same suites have to
            // run.
            step if current.was_denied() => {
                Some(self.job_for_suites(step, failing_suites(current)))
            }
            step => Some(self.job_for_suites(step, suites)),
        }
    }
}

fn failing_suites(run: &Run) -> BTreeSet<Option<&str>> {
    let failed = run.results.failed.iter();
    let mut suites = BTreeSet::from_iter(failed.map(|failed| Some(failed.test.suite.as_str())));
    if suites.is_empty() || !run.results.diagnostics.is_empty() {
        suites.insert(None);
    }
    suites
}
