//! Running the checks that are due, side by side, and their baselines where they fail.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::copy::ignored::Ignored;
use super::job::Job;
use super::process::{TimeLimit, Trouble};
use super::records::Records;
use super::results::Results;
use super::stages::Stages;
use super::tree::Tree;
use super::{Permit, verdict};
use crate::base::threads::lock;
use crate::base::{deadline, disk};
use crate::change::ChangeSet;

/// What became of one job.
pub struct Attempt<'a> {
    pub job: Job<'a>,
    pub now: Result<Results, Trouble>,
    /// Or why there is none. It is only sought when the job fails.
    pub baseline: Result<Results, String>,
    /// Its failing tests, run once more.
    pub again: Option<Results>,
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
    pub fn run<'j>(&self, jobs: Vec<Job<'j>>) -> Vec<Attempt<'j>> {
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
        deadline::extend(longest);
        let mut attempts = side_by_side(jobs, |job| self.first_run(job, records));

        // The tools may have written what git ignores, and someone else may have edited meanwhile.
        let has_run = attempts.iter().any(|attempt| attempt.time.is_some());
        let disturbance = has_run.then(|| self.disturbance()).flatten();
        let surroundings = match has_run {
            true => Ignored::beside(&self.stages.on_disk, root).fingerprint(root),
            false => surroundings.clone(),
        };
        let records = Records {
            store: self.permit.store.filter(|_| disturbance.is_none()),
            surroundings: &surroundings,
            root,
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
        deadline::extend(2 * longest);
        side_by_side(attempts, |attempt| self.follow_up(attempt, records))
    }

    fn show<'j>(&self, activity: &str, jobs: impl Iterator<Item = &'j Job<'j>>) {
        let mut ids: Vec<_> = jobs.map(|job| job.check.id()).collect();
        ids.dedup();
        if let Some(progress) = self.permit.progress.filter(|_| !ids.is_empty()) {
            progress(&format!("{activity} {}", ids.join(", ")));
        }
    }

    fn first_run<'j>(&self, job: Job<'j>, records: Records) -> Attempt<'j> {
        let mut attempt = Attempt {
            now: Ok(Results::default()),
            baseline: Ok(Results::default()),
            again: None,
            time: None,
            job,
        };
        let (job, tree) = (&attempt.job, &self.stages.after);
        if !job.has_work_in(tree) {
            return attempt;
        }
        // A command of the config may read anything, so asking by hand runs it.
        let may_reuse = job.check.is_detected() || self.permit.session.is_some();
        if let Some(record) = records.same_run(job, tree).filter(|_| may_reuse) {
            log::debug!("`{}` has run on this state before", job.check.id());
            attempt.now = Ok(record.results);
            attempt.again = record.again;
            return attempt;
        }
        let started = Instant::now();
        attempt.now = self.with_change(job);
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
        let Ok(now) = attempt.now.clone() else {
            return attempt;
        };
        if !now.is_clean() {
            attempt.baseline = self.baseline(&mut attempt, &now, records);
        }
        if attempt.again.is_none()
            && verdict::has_new_failure(&now, attempt.baseline.as_ref().ok(), self.change)
        {
            let started = Instant::now();
            attempt.again = self.with_change(&self.narrowed(&attempt.job, &now)).ok();
            attempt.spend(started);
        }
        if attempt.time.is_some() {
            records.keep(
                &attempt.job,
                &self.stages.after,
                &now,
                attempt.again.as_ref(),
            );
        }
        attempt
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
        if let Some(results) = records
            .baseline(&whole, tree)
            .or_else(|| records.baseline(&job, tree))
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
        let results =
            results.map_err(|trouble| format!("without the change it {}", trouble.cause))?;
        records.keep(&job, tree, &results, None);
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
            if let Some(changed) = self.change.file(file) {
                *file = changed.old_path().to_owned();
            }
        }
        earlier
    }
}

/// Keeps the order. Checks mostly wait for their processes, so a few more run than there are cores.
fn side_by_side<T: Send, U: Send>(items: Vec<T>, work: impl Fn(T) -> U + Sync) -> Vec<U> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let workers = items
        .len()
        .min(cores.max(crate::base::limits::CHECKS_AT_ONCE));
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
