//! Running the jobs that `decide` asks for: side by side, each in its right place, and from the
//! cache where that is safe.

mod execute;

use std::sync::{Mutex, OnceLock};

use super::RunContext;
use super::cache::{LastRun, ResultCache, RunSpec, StoredRun, WholeTime};
use super::decide::{self, Case, Decision, Gap, Judgement, Recorded, Runs};
use super::job::{FollowUp, Job, Step, Task};
use super::launch::Ran;
use super::pace::Pace;
use super::run::Run;
use super::spec::Check;
use super::versions::Versions;
use crate::base::limits;
use crate::base::threads::{self, lock};
use crate::base::unknown::{Answer, Unknown};
use crate::exec::{self, Breakdown};
use crate::isolate::{self, Isolation};
use crate::tree::ignored::Ignored;
use crate::trust::Trust;

pub struct JudgedTask<'a> {
    pub task: Task<'a>,
    pub runs: Runs,
    pub judgement: Judgement,
    /// The whole check ran after this part of it, so only the whole run's judgement counts.
    pub is_superseded: bool,
    /// A run that the judgement needs was not made at this pace, was cancelled or is out of date.
    pub is_unfinished: bool,
}

impl<'a> JudgedTask<'a> {
    fn new(task: Task<'a>, runs: Runs, judgement: Option<Judgement>) -> Self {
        Self {
            task,
            runs,
            is_unfinished: judgement.is_none(),
            judgement: judgement.unwrap_or_default(),
            is_superseded: false,
        }
    }
}

pub struct Worker<'a> {
    versions: &'a Versions<'a>,
    trust: &'a Trust,
    context: RunContext<'a>,
    cache: ResultCache<'a>,
    /// Probed when it is first needed.
    isolation: OnceLock<Answer<Isolation>>,
    /// Held during a direct run.
    direct_run: Mutex<()>,
    /// The ids of the checks that are running.
    running: Mutex<Vec<String>>,
}

/// Where a job runs.
#[derive(Clone, Copy, PartialEq)]
enum Access {
    Direct,
    Isolated(Isolation),
    /// Nothing can be isolated, and this is a compiler, a linter or a formatter, which only reads.
    Unconfined,
}

impl Access {
    fn isolation(self) -> Isolation {
        match self {
            Self::Direct | Self::Unconfined => Isolation::None,
            Self::Isolated(isolation) => isolation,
        }
    }
}

impl<'a> Worker<'a> {
    pub fn new(versions: &'a Versions, trust: &'a Trust, context: RunContext<'a>) -> Self {
        let root = &versions.change.root;
        Self {
            versions,
            trust,
            context,
            cache: ResultCache {
                store: context.store,
                root,
                turn: context.turn,
                ignored: versions.ignored.id(root),
                has_new_output: !versions.new_output.is_empty(),
                started: jiff::Timestamp::now().as_millisecond(),
            },
            isolation: OnceLock::new(),
            direct_run: Mutex::default(),
            running: Mutex::default(),
        }
    }

    pub fn run<'t>(mut self, mut tasks: Vec<Task<'t>>) -> Vec<JudgedTask<'t>> {
        // Packages with changed files run first, so that a timeout of the stop only costs their
        // dependents.
        let changed = &self.versions.change.files;
        tasks.sort_by_key(|task| {
            !changed
                .iter()
                .any(|file| file.path.starts_with(&task.target.folder))
        });
        let _working_tree = (!tasks.is_empty()).then(|| self.await_background_runs());
        let outcomes = threads::parallel_map(tasks, limits::CHECKS_AT_ONCE, |task| {
            let outcomes = match self.context.pace {
                Pace::BaselinesAhead => vec![self.run_baseline_ahead(task)],
                _ => self.run_parts(task),
            };
            // The stop may come before the slowest check ends, and can use these runs then.
            if self.context.pace == Pace::Early
                && has_fresh_run(&outcomes)
                && self.versions.disturbance().is_none()
            {
                self.keep(&outcomes);
            }
            outcomes
        });
        let mut outcomes = Vec::from_iter(outcomes.into_iter().flatten());
        if has_fresh_run(&outcomes) {
            self.settle(&mut outcomes);
        }
        outcomes
    }

    /// Stores the runs, unless the project changed while they ran.
    fn settle(&mut self, outcomes: &mut [JudgedTask]) {
        if let Some(cause) = self.versions.disturbance() {
            for outcome in outcomes {
                outcome.is_unfinished |= self.context.pace.is_in_background();
                outcome.runs.forget_baselines(&cause);
                outcome.judgement = decide::judge(&self.case(&outcome.task), &outcome.runs);
            }
        } else {
            self.note_direct_writes(outcomes);
            self.keep(outcomes);
        }
        if let Some(store) = self.context.store {
            store.tidy_scratch_dirs();
        }
    }

    /// Runs a task once on the project as it is, and stores the run as a baseline for the next
    /// turn.
    pub fn try_once(mut self, task: Task) -> Answer<Run> {
        let job = task.job(Step::Current);
        let run = self.result_of(&task.check, &job, false);
        let run = run.unwrap_or_else(|| Err(Unknown::because("was cancelled")));
        let mut runs = Runs::default();
        runs.done.push((job, run.clone()));
        self.settle(&mut [JudgedTask::new(task, runs, None)]);
        run
    }

    /// Makes the baseline of a check that failed the last time, so that its old failures need no
    /// second run at the stop. The turn's further edits do not outdate that.
    fn run_baseline_ahead<'t>(&self, task: Task<'t>) -> JudgedTask<'t> {
        let (task, mut runs) = (task.whole(), Runs::default());
        let (store, root) = (self.context.store, self.cache.root);
        let last = store.and_then(|store| LastRun::of(store, root, task.check.id));
        let time = WholeTime::of(store, root, &task.check);
        if last.is_some_and(|last| last.has_failed)
            && time.is_some_and(|time| time < limits::SLOW_CHECK)
            && !task.check.is_direct
            && !task.check.sees_only_its_files
            && self.recorded(&task).is_none()
        {
            let job = task.job(Step::Baseline);
            let run = self.result_of(&task.check, &job, true);
            runs.done.extend(run.map(|run| (job, run)));
        }
        JudgedTask::new(task, runs, None)
    }

    /// Runs a task once, with the output that its tool gives to people. Nothing is stored.
    pub fn run_for_reading(&self, task: &Task, step: Step) -> Answer<Ran> {
        let access = self.access(&task.check, step)?;
        self.launch(&task.check, &task.job(step), access, true, |ran, _| Ok(ran))
    }

    fn case<'c>(&'c self, task: &'c Task) -> Case<'c> {
        Case {
            task,
            change: self.versions.change,
            tree: &self.versions.after,
            earlier_tree: &self.versions.before,
            has_new_output: !self.versions.new_output.is_empty(),
            trusts_recorded_failures: self.context.turn.is_some(),
        }
    }

    /// Runs a task and, if that was only a part of its check and does not settle it, the whole.
    fn run_parts<'t>(&self, task: Task<'t>) -> Vec<JudgedTask<'t>> {
        let mut part = self.run_task(task);
        let Judgement { faults, gaps, .. } = &part.judgement;
        let needs_whole = match part.task.follow_up {
            FollowUp::Never => false,
            FollowUp::OnFailure => !faults.is_empty() || !gaps.is_empty(),
            FollowUp::UnlessProven => {
                let has_timed_out = gaps
                    .iter()
                    .any(|gap| matches!(gap, Gap::Breakdown(Breakdown::Timeout, _)));
                !has_timed_out && !part.judgement.has_proven_fault()
            }
        };
        if !needs_whole || part.is_unfinished {
            return vec![part];
        }
        let whole = self.run_task(part.task.whole());
        // A proven finding of the part stands if the whole gave no result that could speak against
        // it.
        let has_result = whole
            .runs
            .get(Step::Current)
            .is_some_and(|run| run.as_ref().is_ok_and(|run| run.breakdown.is_none()));
        part.is_superseded = has_result || !part.judgement.has_proven_fault();
        vec![part, whole]
    }

    fn run_task<'t>(&self, task: Task<'t>) -> JudgedTask<'t> {
        let mut runs = Runs::default();
        loop {
            let job = match decide::decide(&self.case(&task), &runs) {
                Decision::Run(job) => job,
                Decision::Done(judgement) => return JudgedTask::new(task, runs, Some(judgement)),
            };
            // A fresh failure is never compared with a stored baseline, since the machine may have
            // changed.
            let may_reuse = !runs.has_fresh_run();
            let Some(mut run) = self.result_of(&task.check, &job, may_reuse) else {
                return JudgedTask::new(task, runs, None);
            };
            if job.step.is_without_change() {
                run =
                    run.map_err(|cause| Unknown::because(format!("without the change it {cause}")));
            }
            if job.step == Step::Current && run.as_ref().is_ok_and(|run| !run.has_passed()) {
                runs.recorded = self.recorded(&task);
            }
            runs.done.push((job, run));
        }
    }

    fn recorded(&self, task: &Task) -> Option<Recorded> {
        let stored = self
            .cache
            .latest(&task.check, &task.target.folder, &self.versions.before)?;
        let wanted = self.case(task).earlier_target(&task.target);
        // What was written between that run and the change, such as `.env` or a database, is the
        // user's.
        let Versions {
            ignored,
            new_output,
            ..
        } = self.versions;
        let is_stale = ignored.written_since(stored.time).len() > new_output.len();
        Some(Recorded {
            is_complete: !is_stale && wanted.is_some_and(|wanted| stored.target.covers(&wanted)),
            run: stored.run,
        })
    }

    /// `None` when the job does not run at this pace, or is cancelled.
    fn result_of(&self, check: &Check, job: &Job, may_reuse: bool) -> Option<Answer<Run>> {
        let access = match self.access(check, job.step) {
            Ok(access) => access,
            Err(cause) => return Some(Err(cause)),
        };
        let key = self.cache.key(self.spec(check, job, access.isolation()));
        let stored = may_reuse.then(|| self.cache.load(&key)).flatten();
        if let Some(stored) = stored.filter(|stored| self.still_holds(stored, check, job.step)) {
            log::debug!("`{}` has run on this version before", check.id);
            return Some(Ok(stored.run));
        }
        let pace = self.context.pace;
        let is_isolated = matches!(access, Access::Isolated(_));
        let may_start = pace.starts_any_command() || pace.is_in_background() && is_isolated;
        if !may_start || exec::is_cancelled() {
            return None;
        }
        self.note_progress(|running| running.push(check.id.to_owned()));
        let run = self.execute(check, job, access, &key);
        self.note_progress(|running| drop(running.extract_if(.., |id| id == check.id).next()));
        (!exec::is_cancelled()).then_some(run)
    }

    fn still_holds(&self, stored: &StoredRun, check: &Check, step: Step) -> bool {
        let at_a_stop = self.context.turn.is_some();
        // A generator may have written into `node_modules` since, or outside the project.
        if stored.turn.as_deref() == self.context.turn
            && Some(stored.started) < self.context.last_write
        {
            return false;
        }
        // A command of the config may read anything, so a manual `stopgate check` always runs it
        // again.
        let is_a_pass = step == Step::Current
            && stored.run.has_passed()
            && (at_a_stop || check.tool().is_some());
        // An isolated run depends on no service, so within one turn it would only fail again.
        let is_of_this_turn =
            at_a_stop && stored.turn.as_deref() == self.context.turn && stored.run.is_isolated();
        is_a_pass || is_of_this_turn || stored.is_of_this_process()
    }

    fn spec<'s>(&'s self, check: &'s Check, job: &'s Job, isolation: Isolation) -> RunSpec<'s> {
        RunSpec {
            check,
            job,
            tree: self.versions.tree(job.step),
            isolation,
        }
    }

    /// Only the version on disk ever runs directly, since other code may undo a migration.
    fn access(&self, check: &Check, step: Step) -> Answer<Access> {
        let Versions {
            after,
            on_disk,
            change,
            ..
        } = self.versions;
        let unlike_disk = after.edits_in(on_disk).find(|file| check.reads(file));
        if check.is_direct && unlike_disk.is_none() && matches!(step, Step::Current | Step::Rerun) {
            return Ok(Access::Direct);
        }
        if step.is_without_change() && !check.runs_baseline {
            return Err(Unknown::because(
                "has no result on record, and its `baseline` is `recorded`",
            ));
        }
        let cause = match self
            .isolation
            .get_or_init(|| isolate::recall_or_detect(&change.root, self.context.store))
        {
            Ok(isolation) => return Ok(Access::Isolated(*isolation)),
            Err(_) if check.only_reads && check.runs_baseline => {
                return Ok(Access::Unconfined);
            }
            Err(cause) => cause,
        };
        let remedy = match unlike_disk {
            _ if step.is_without_change() => String::new(),
            Some(file) if check.is_direct => {
                format!("; {file} on disk is not the version under review, so stage or stash it")
            }
            _ => format!("; {}", super::words::direct_remedy(check)),
        };
        Err(Unknown::because(format!(
            "cannot be isolated on this machine ({cause}){remedy}"
        )))
    }

    /// A direct run may have written what git ignores.
    fn note_direct_writes(&mut self, outcomes: &[JudgedTask]) {
        if outcomes.iter().any(|outcome| outcome.task.check.is_direct) {
            let root = self.cache.root;
            self.cache.ignored = Ignored::beside(&self.versions.on_disk, root).id(root);
        }
    }

    fn keep(&self, outcomes: &[JudgedTask]) {
        for outcome in outcomes {
            for (job, run) in &outcome.runs.done {
                if let Some(run) = run.as_ref().ok().filter(|run| run.milliseconds.is_some()) {
                    self.cache.keep(
                        self.spec(&outcome.task.check, job, run.place.isolation),
                        run,
                    );
                }
            }
        }
    }

    fn note_progress(&self, change: impl FnOnce(&mut Vec<String>)) {
        let mut running = lock(&self.running);
        change(&mut running);
        let mut ids = running.clone();
        ids.sort_unstable();
        ids.dedup();
        if let Some(progress) = self.context.progress.filter(|_| !ids.is_empty()) {
            progress(&ids);
        }
    }
}

fn has_fresh_run(outcomes: &[JudgedTask]) -> bool {
    outcomes.iter().any(|outcome| outcome.runs.has_fresh_run())
}
