//! From the runs of one task so far to the next job, or to a judgement. Nothing here runs a command,
//! so every verdict can be tested from a table.
//!
//! A check that passes takes one run. One that fails is compared with a baseline: the same check on
//! the project without the change. A failure that the baseline has too is old. A new one is the
//! change's own, though a test has to fail a second time first. Whatever else may explain a failure
//! is a [`Doubt`], and only warns.

mod command;
mod diagnostics;
mod failing_tests;
mod pairing;
mod renames;
mod test_history;
#[cfg(test)]
mod verdict_table;

use std::path::PathBuf;

use self::renames::Renames;
use super::job::{Job, Step, Target, Task};
use super::results::{Diagnostic, FailedTest, Failure, Severity};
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
    /// The run covered all of the task's target, so what it did not report was not there.
    pub is_complete: bool,
}

pub enum Decision {
    Run(Job),
    Done(Judgement),
}

#[derive(Default)]
pub struct Judgement {
    pub faults: Vec<Fault>,
    /// How many failures were there before.
    pub old: usize,
    pub gaps: Vec<Gap>,
}

pub struct Fault {
    pub subject: Subject,
    pub proof: Proof,
}

pub enum Subject {
    Diagnostic(Diagnostic),
    Unformatted(String),
    /// With the number of tests that newly fail in all.
    Test(FailedTest, usize),
    Command(Failure, Option<Breakdown>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Proof {
    /// The baseline does not have the failure.
    Regressed,
    /// The change wrote the line, the file or the test.
    Written,
    /// It takes another run to tell.
    Pending(Step),
    Doubtful(Doubt),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Doubt {
    NoBaseline(String),
    /// The change fixed an error that stopped the tool before it got here.
    MayHaveBeenHidden,
    FileNotGiven,
    FileIsIgnored,
    FailedOtherwise,
    /// The baseline fails alike, but only with ignored files that were written since the change began.
    MayComeFromNewOutput,
    Flaky,
    /// The change passes where the baseline ran.
    OnlyInProject,
    NotRepeated,
    Isolation,
    NoService,
    /// The exit code turned into a failure, with nothing new reported.
    UnexplainedExit,
}

/// What a check could not see.
#[derive(Debug, PartialEq)]
pub enum Gap {
    NoRun(Unknown),
    /// With the line of output that most likely says why.
    Breakdown(Breakdown, String),
    StopsAtOldError(Diagnostic),
    /// A suite's name and the cause.
    SuiteCannotRun(String, String),
    Isolation,
    NoService,
    Flood,
}

impl Runs {
    pub fn get(&self, step: Step) -> Option<&Answer<Run>> {
        let mut done = self.done.iter();
        done.find(|(job, _)| job.step == step).map(|(_, run)| run)
    }

    fn finished(&self) -> impl Iterator<Item = &Run> {
        self.done.iter().filter_map(|(_, run)| run.as_ref().ok())
    }

    /// 0 when every run came from the cache.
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

impl Fault {
    pub fn is_compile_error(&self) -> bool {
        matches!(&self.subject, Subject::Diagnostic(found) if found.severity >= Severity::Hiding)
    }
}

impl Judgement {
    fn add(&mut self, subject: Subject, proof: Proof) {
        self.faults.push(Fault { subject, proof });
    }

    fn add_gap(&mut self, gap: Gap) {
        if !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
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
            let judgement = Evidence::new(case, runs, current, Ok(&recorded.run), false).judge();
            if judgement.faults.is_empty() {
                return Decision::Done(judgement);
            }
        }
        if let Some(job) = case.baseline_job(Step::Baseline, current) {
            return Decision::Run(job);
        }
    }
    let judgement = judge(case, runs);
    let mut pending = Vec::new();
    for fault in &judgement.faults {
        if let Proof::Pending(step) = fault.proof {
            pending.push((step, &fault.subject));
        }
    }
    match pending.iter().map(|&(step, _)| step).min() {
        None => Decision::Done(judgement),
        Some(step @ Step::CleanBaseline) => case
            .baseline_job(step, current)
            .map_or(Decision::Done(judgement), Decision::Run),
        Some(step) => {
            let suites = pending.iter().map(|(_, subject)| match subject {
                Subject::Test(failed, _) => failed.test.suite.as_str(),
                _ => "",
            });
            Decision::Run(case.job_for_suites(step, suites))
        }
    }
}

/// The judgement on these runs, with no further one.
pub fn judge(case: &Case, runs: &Runs) -> Judgement {
    let current = match runs.get(Step::Current) {
        Some(Ok(current)) if !current.has_passed() => current,
        Some(Err(cause)) => {
            return Judgement {
                gaps: vec![Gap::NoRun(cause.clone())],
                ..Judgement::default()
            };
        }
        _ => return Judgement::default(),
    };
    // Tests that need a service fail on the isolated baseline, so their last direct run stands for it.
    let recorded = runs
        .recorded
        .as_ref()
        .filter(|recorded| recorded.is_complete);
    let recorded = recorded
        .map(|own| &own.run)
        .filter(|run| run.place == current.place);
    let empty = Run {
        place: current.place,
        ..Run::default()
    };
    let (baseline, is_fresh) = match (runs.get(Step::Baseline), recorded) {
        // The change made all that fails, so there was nothing to run.
        (None, _) => (Ok(&empty), true),
        (Some(Ok(fresh)), Some(recorded))
            if fresh.may_lack_something() && !recorded.is_isolated() =>
        {
            (Ok(recorded), false)
        }
        (Some(Ok(fresh)), _) => (Ok(fresh), true),
        (_, Some(recorded)) => (Ok(recorded), false),
        (Some(Err(cause)), None) => (Err(cause.to_string()), false),
    };
    Evidence::new(case, runs, current, baseline, is_fresh).judge()
}

impl Case<'_> {
    /// `target` as it was before the change. `None` when nothing of it existed.
    pub fn earlier_target(&self, target: &Target) -> Option<Target> {
        let mut earlier = target.clone();
        for file in &mut earlier.files {
            *file = renames::old_path(self.change, file).to_owned();
        }
        let has_folder = self.task.check.tool().is_none() || self.earlier_tree.has(&target.folder);
        earlier.within(self.earlier_tree).filter(|_| has_folder)
    }

    /// The job for only these suites, where the check can be given them. An empty name stands for all.
    fn job_for_suites<'s>(&self, step: Step, suites: impl Iterator<Item = &'s str>) -> Job {
        let suites = std::collections::BTreeSet::from_iter(suites);
        let are_paths = suites
            .iter()
            .all(|suite| !suite.is_empty() && self.tree.has(suite));
        let mut job = self.task.job(step);
        if self.task.check.tool().is_some() && are_paths && !suites.is_empty() {
            job.target.files = suites.into_iter().map(str::to_owned).collect();
        }
        job
    }

    /// `None` when nothing that fails existed before the change.
    fn baseline_job(&self, step: Step, current: &Run) -> Option<Job> {
        let failed = current
            .results
            .failed
            .iter()
            .map(|failed| failed.test.suite.as_str());
        let all = current.results.diagnostics.first().map(|_| "");
        let mut job = self.job_for_suites(step, failed.chain(all));
        job.target = self.earlier_target(&job.target)?;
        if let Some((Breakdown::Timeout, _)) = current.breakdown {
            job.timeout /= QUICK_SHARE;
        }
        Some(job)
    }
}

/// A failing run, with all that it is compared to.
struct Evidence<'a> {
    case: &'a Case<'a>,
    runs: &'a Runs,
    current: &'a Run,
    /// Or why there is none.
    baseline: Result<&'a Run, String>,
    /// The baseline ran in this review.
    is_fresh: bool,
    renames: Renames,
}

/// How a failure fared in a further run with the change.
#[derive(Clone, Copy, PartialEq)]
enum Repeat {
    Failed,
    Passed,
    /// It failed, and isolation may be why.
    Withheld,
    /// The run has no result for it.
    Missing,
}

impl<'a> Evidence<'a> {
    fn new(
        case: &'a Case,
        runs: &'a Runs,
        current: &'a Run,
        baseline: Result<&'a Run, String>,
        is_fresh: bool,
    ) -> Self {
        Self {
            case,
            runs,
            current,
            baseline,
            is_fresh,
            renames: Renames::of(case.change),
        }
    }

    fn judge(&self) -> Judgement {
        let mut judgement = Judgement::default();
        self.judge_diagnostics(&mut judgement);
        self.judge_formatting(&mut judgement);
        self.judge_tests(&mut judgement);
        self.judge_command(&mut judgement);
        if judgement
            .faults
            .iter()
            .any(|fault| fault.proof == Proof::Doubtful(Doubt::Isolation))
        {
            judgement.add_gap(Gap::Isolation);
        }
        if self.current.is_cut {
            judgement.add_gap(Gap::Flood);
        }
        judgement
    }

    /// The baseline, if it gave results that can be compared one by one.
    fn baseline_results(&self) -> Result<&'a Run, Doubt> {
        match &self.baseline {
            Ok(run) if run.unexplained_failure().is_none() && !run.is_cut => Ok(run),
            Ok(run) if run.may_lack_something() => Err(Doubt::needs_isolation()),
            Ok(_) => Err(Doubt::NoBaseline(
                "without the change it gave no whole result".to_owned(),
            )),
            Err(cause) => Err(Doubt::NoBaseline(cause.clone())),
        }
    }

    /// What is left to prove of a failure that the baseline has too. `None` when it is old.
    fn doubt_of_old(&self, is_in: impl FnOnce(&Run) -> bool) -> Option<Proof> {
        if !self.is_fresh || !self.case.has_new_output {
            return None;
        }
        match self.runs.get(Step::CleanBaseline) {
            None => Some(Proof::Pending(Step::CleanBaseline)),
            Some(Ok(clean)) if is_in(clean) => None,
            Some(_) => Some(Proof::Doubtful(Doubt::MayComeFromNewOutput)),
        }
    }

    /// `proof`, once the failure has been seen again. `repeat` reads the failure's fate from a run.
    fn confirmed(&self, proof: Proof, repeat: impl Fn(&Run) -> Repeat) -> Proof {
        let baseline = self
            .baseline
            .as_ref()
            .ok()
            .filter(|_| proof == Proof::Regressed);
        let fate = |run: &Answer<Run>| match run {
            Err(_) => Repeat::Missing,
            Ok(run) => match repeat(run) {
                // The change reaches for something that the baseline did not, and a test may hide that error.
                Repeat::Failed
                    if baseline.map_or(run.was_denied(), |old| run.was_denied_more_than(old)) =>
                {
                    Repeat::Withheld
                }
                fate => fate,
            },
        };
        if self.is_fresh && baseline.is_some_and(|old| old.place != self.current.place) {
            match self.runs.get(Step::Control).map(fate) {
                None => return Proof::Pending(Step::Control),
                Some(Repeat::Failed) => return proof,
                Some(Repeat::Passed) => return Proof::Doubtful(Doubt::OnlyInProject),
                Some(Repeat::Withheld | Repeat::Missing) => {}
            }
        }
        match self.runs.get(Step::Rerun).map(fate) {
            None => Proof::Pending(Step::Rerun),
            Some(Repeat::Failed) => proof,
            Some(Repeat::Passed) => Proof::Doubtful(Doubt::Flaky),
            Some(Repeat::Withheld) => Proof::Doubtful(Doubt::Isolation),
            Some(Repeat::Missing) => Proof::Doubtful(Doubt::NotRepeated),
        }
    }
}

impl Doubt {
    fn needs_isolation() -> Self {
        Self::NoBaseline("old code only runs isolated, which this needs more than, and no earlier run is on record".to_owned())
    }
}
