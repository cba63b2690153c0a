//! Running the checks that are due, side by side, and their baselines where they fail.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::copy::ignored::Ignored;
use super::job::Job;
use super::process::{TimeLimit, Trouble, TroubleKind};
use super::records::{Place, Records};
use super::results::{FailedTest, Failure, Results};
use super::stages::Stages;
use super::tree::Tree;
use super::{Permit, verdict};
use crate::base::threads::lock;
use crate::base::{deadline, disk, limits};
use crate::change::ChangeSet;

/// What became of one job.
pub struct Attempt<'a> {
    pub job: Job<'a>,
    pub now: Result<Results, Trouble>,
    /// Or why there is none. It is only sought when the job fails.
    pub baseline: Result<Results, String>,
    /// Its failing tests, run once more.
    pub rerun: Option<Results>,
    /// `None` when all of it was on record.
    pub time: Option<Duration>,
}

impl Attempt<'_> {
    fn spend(&mut self, since: Instant) {
        *self.time.get_or_insert_default() += since.elapsed();
    }
}

pub struct Runner<'a> {
    pub change: &'a ChangeSet,
    pub stages: &'a Stages<'a>,
    pub permit: Permit<'a>,
}

impl Runner<'_> {
    pub fn run<'j>(&self, mut jobs: Vec<Job<'j>>) -> Vec<Attempt<'j>> {
        let root = &self.change.root;
        let longest = jobs
            .iter()
            .map(|job| job.check.timeout())
            .max()
            .unwrap_or_default();
        let surroundings = self.stages.ignored.fingerprint(root);
        let records = Records {
            store: self.permit.store,
            root,
            surroundings: &surroundings,
        };
        self.show("running", jobs.iter());
        // Should the stop's time run out, that hits the packages that only depend on a touched one.
        let is_touched = |job: &Job| {
            self.change
                .files
                .iter()
                .any(|file| file.path.starts_with(&job.scope.folder))
        };
        jobs.sort_by_key(|job| !is_touched(job));
        let rounds = jobs.len().div_ceil(limits::CHECKS_AT_ONCE) as u32;
        deadline::extend(rounds * longest);
        let mut attempts = side_by_side(jobs, |job| self.first_run(job, records));

        // The tools may have written what git ignores, and someone else may have edited meanwhile.
        let has_run = attempts.iter().any(|attempt| attempt.time.is_some());
        let disturbance = has_run.then(|| self.disturbance()).flatten();
        let surroundings = match has_run {
            true => Ignored::beside(&self.stages.on_disk, root).fingerprint(root),
            false => surroundings.clone(),
        };
        let records = Records {
            surroundings: &surroundings,
            ..records
        };
        if let Some(cause) = disturbance {
            for attempt in &mut attempts {
                attempt.baseline = Err(cause.clone());
            }
            return attempts;
        }
        let failing = attempts
            .iter()
            .filter(|attempt| attempt.now.as_ref().is_ok_and(|now| !now.is_clean()));
        self.show(
            "looking for what failed before in",
            failing.map(|attempt| &attempt.job),
        );
        deadline::extend(2 * rounds * longest);
        side_by_side(attempts, |attempt| self.follow_up(attempt, records))
    }

    fn show<'j>(&self, activity: &str, jobs: impl Iterator<Item = &'j Job<'j>>) {
        let mut ids: Vec<_> = jobs.map(|job| job.check.id()).collect();
        ids.sort_unstable();
        ids.dedup();
        if let Some(progress) = self.permit.progress.filter(|_| !ids.is_empty()) {
            progress(&format!("{activity} {}", ids.join(", ")));
        }
    }

    fn first_run<'j>(&self, job: Job<'j>, records: Records) -> Attempt<'j> {
        let mut attempt = Attempt {
            now: Ok(Results::default()),
            baseline: Ok(Results::default()),
            rerun: None,
            time: None,
            job,
        };
        let (job, tree) = (&attempt.job, &self.stages.after);
        if !job.has_work_in(tree) {
            return attempt;
        }
        // A command of the config may read anything, so asking by hand runs it.
        let may_reuse = job.check.is_detected() || self.permit.session.is_some();
        let place = self.stages.place_of(job);
        if let Some(record) = records.same_run(job, tree, place).filter(|_| may_reuse) {
            log::debug!("`{}` has run on this state before", job.check.id());
            attempt.now = Ok(record.results);
            attempt.rerun = record.rerun;
            return attempt;
        }
        let started = Instant::now();
        attempt.now = self.with_change(job);
        let needs_copy = |trouble: &Trouble| trouble.kind == TroubleKind::NeedsCopy;
        if attempt.now.as_ref().is_err_and(needs_copy) && !job.scope.needs_copy {
            attempt.job = job.on_a_copy();
            attempt.now = self.with_change(&attempt.job);
        }
        attempt.spend(started);
        attempt
    }

    fn with_change(&self, job: &Job) -> Result<Results, Trouble> {
        let limit = TimeLimit::from_now(job.check.timeout());
        let stage = self.stages.with_change(job)?;
        let results = job.run(&stage, limit)?;
        if !job.check.is_detected() && self.has_rewritten(&stage.site.root) {
            return Err(Trouble::new(
                "changed the files that it was to check; use its option that only reports",
            ));
        }
        Ok(results)
    }

    fn has_rewritten(&self, root: &std::path::Path) -> bool {
        let reviewed = self.change.files.iter().filter(|file| !file.is_ignored);
        reviewed.filter_map(|file| file.text()).any(|new| {
            let was_there = root != self.change.root
                || self.stages.on_disk.id(&new.path) == self.stages.after.id(&new.path);
            let now = disk::read(&root.join(&new.path));
            was_there
                && now
                    .text()
                    .is_none_or(|text| !text.lines().eq(new.text.lines()))
        })
    }

    /// Why the results may not be those of the state under review.
    fn disturbance(&self) -> Option<String> {
        if self.stages.on_disk == Tree::default() {
            return None;
        }
        match Tree::on_disk(&self.change.root) {
            Ok(now) => {
                let files = self.stages.on_disk.differences(&now);
                files
                    .first()
                    .map(|file| format!("{file} changed while the checks ran"))
            }
            Err(unknown) => Some(unknown.to_string()),
        }
    }

    fn follow_up<'j>(&self, mut attempt: Attempt<'j>, records: Records) -> Attempt<'j> {
        let now = match attempt.now.clone() {
            Ok(now) => now,
            Err(trouble) => return self.blame_breakdown(attempt, &trouble, records),
        };
        if !now.is_clean() {
            attempt.baseline = self.baseline(&mut attempt, &now, records);
        }
        let suspects = verdict::to_confirm(&now, attempt.baseline.as_ref().ok(), self.change);
        if attempt.rerun.is_none() && !suspects.is_clean() {
            let started = Instant::now();
            attempt.rerun = self
                .with_change(&self.narrowed(&attempt.job, &suspects))
                .ok();
            attempt.spend(started);
        }
        if attempt.time.is_some() {
            records.keep(
                &attempt.job,
                &self.stages.after,
                self.stages.place_of(&attempt.job),
                &now,
                attempt.rerun.as_ref(),
            );
        }
        attempt
    }

    /// A detected tool that worked before the change, and now breaks down twice, fails as a whole.
    fn blame_breakdown<'j>(
        &self,
        mut attempt: Attempt<'j>,
        trouble: &Trouble,
        records: Records,
    ) -> Attempt<'j> {
        let job = attempt.job.clone();
        let is_breakdown = |trouble: &Trouble| trouble.kind == TroubleKind::Breakdown;
        if !is_breakdown(trouble)
            || !job.check.is_detected()
            || !self.under_old_names(&job).has_work_in(&self.stages.before)
        {
            return attempt;
        }
        attempt.baseline = self.baseline(&mut attempt, &Results::default(), records);
        // On a copy, like the baseline, so that the change is all that differs.
        if attempt.baseline.is_ok()
            && self
                .with_change(&job.on_a_copy())
                .is_err_and(|again| is_breakdown(&again))
        {
            let failure = Failure {
                output: trouble.cause.clone(),
                digest: None,
                is_breakdown: true,
            };
            let results = Results {
                failure: Some(failure),
                ..Results::default()
            };
            attempt.rerun = Some(results.clone());
            attempt.now = Ok(results);
        }
        attempt
    }

    /// A test may fail in a copy for want of something, such as `.git`. That shows when it fails in
    /// one way in both copies, and in another in the project. It then has no result from before.
    fn drop_failures_of_copying(&self, job: &Job, now: &Results, before: &mut Results) {
        let differs = |old: &FailedTest| {
            now.failed
                .iter()
                .any(|new| new.test == old.test && !verdict::fail_alike(old, new))
        };
        if !before.failed.iter().any(differs) {
            return;
        }
        if let Ok(copied) = self.with_change(&job.on_a_copy()) {
            let recurs = |old: &FailedTest| {
                copied
                    .failed
                    .iter()
                    .any(|new| new.test == old.test && verdict::fail_alike(old, new))
            };
            before.failed.retain(|old| !(differs(old) && recurs(old)));
        }
    }

    fn baseline(
        &self,
        attempt: &mut Attempt,
        now: &Results,
        records: Records,
    ) -> Result<Results, String> {
        let tree = &self.stages.before;
        let whole = self.under_old_names(&attempt.job);
        let job = self.under_old_names(&self.narrowed(&attempt.job, now));
        if !job.has_work_in(tree) {
            return Ok(Results::default());
        }
        let place = self.stages.place_of(&attempt.job);
        if let Some(results) = records
            .baseline(&whole, tree, place)
            .or_else(|| records.baseline(&job, tree, place))
        {
            return Ok(results);
        }
        if !job.check.copies() {
            return Err(job.check.why_it_is_not_copied().to_owned());
        }
        let started = Instant::now();
        let limit = TimeLimit::from_now(job.check.timeout());
        let results = self
            .stages
            .without_change()
            .and_then(|stage| job.run(&stage, limit));
        attempt.spend(started);
        let mut results =
            results.map_err(|trouble| format!("without the change it {}", trouble.cause))?;
        self.drop_failures_of_copying(&self.narrowed(&attempt.job, now), now, &mut results);
        records.keep(&job, tree, Place::CopyWithoutChange, &results, None);
        Ok(results)
    }

    /// The job for only the suites that failed, where its tool can be given those.
    fn narrowed<'j>(&self, job: &Job<'j>, now: &Results) -> Job<'j> {
        let mut suites: Vec<_> = now
            .failed
            .iter()
            .map(|failed| failed.test.suite.clone())
            .collect();
        suites.sort();
        suites.dedup();
        let are_paths = suites
            .iter()
            .all(|suite| !suite.is_empty() && self.stages.after.has(suite));
        let mut narrowed = job.clone();
        if job.check.is_detected() && are_paths && !suites.is_empty() && now.diagnostics.is_empty()
        {
            narrowed.scope.files = suites;
        }
        narrowed
    }

    fn under_old_names<'j>(&self, job: &Job<'j>) -> Job<'j> {
        let mut earlier = job.clone();
        for file in &mut earlier.scope.files {
            *file = verdict::old_name(self.change, file).to_owned();
        }
        earlier
    }
}

/// Keeps the order. One runs for each core, and at least `CHECKS_AT_ONCE`, since they mostly wait.
fn side_by_side<T: Send, U: Send>(items: Vec<T>, work: impl Fn(T) -> U + Sync) -> Vec<U> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let workers = items.len().min(cores.max(limits::CHECKS_AT_ONCE));
    let queue = Mutex::new(items.into_iter().enumerate());
    let done = Mutex::new(Vec::new());
    let take = || lock(&queue).next();
    std::thread::scope(|scope| {
        for _ in 0..workers {
            scope.spawn(|| {
                while let Some((index, item)) = take() {
                    let result = work(item);
                    lock(&done).push((index, result));
                }
            });
        }
    });
    let mut done = std::mem::take(&mut *lock(&done));
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
