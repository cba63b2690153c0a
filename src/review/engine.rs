//! Runs the rules over every file of a change, side by side and against a deadline.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Instant;

use super::{Reporter, Review, file};
use crate::base::finding::{Finding, Unchecked};
use crate::base::{deadline, limits, threads};
use crate::change::ChangeSet;
use crate::config::Config;
use crate::lang::Source;
use crate::rules::{self, Check};

/// Files to review, by their index in the change, for several threads to take from.
struct Queue {
    change: Arc<ChangeSet>,
    config: Arc<Config>,
    indexes: Vec<usize>,
    next: AtomicUsize,
}

pub fn run_rules(change: &Arc<ChangeSet>, config: &Arc<Config>) -> Review {
    let mut covered = Vec::new();
    for (index, file) in change.files.iter().enumerate() {
        if config.covers(&file.path) {
            covered.push(index);
        } else {
            log::debug!("{}: skipped, since the config excludes it", file.path);
        }
    }
    let mut reviews = review_until_answered(change, config, &covered);

    let mut review = Review::default();
    review.unchecked.extend(
        change
            .unchecked
            .iter()
            .filter(|entry| config.covers(&entry.path))
            .cloned(),
    );
    for index in covered {
        let path = &change.files[index].path;
        let late = || {
            unreviewed(
                path,
                "the review ran out of time; list generated files under `exclude`",
            )
        };
        review.files.push(path.clone());
        review.absorb(reviews.remove(&index).unwrap_or_else(late), "");
    }
    review
        .findings
        .extend(findings_beyond_files(change, config));
    review
}

/// The findings for lost work and for tampering with stopgate. `exclude` hides neither.
fn findings_beyond_files(change: &ChangeSet, config: &Config) -> Vec<Finding> {
    let mut findings = Vec::new();
    for rule in rules::ALL.iter().filter(|rule| !config.defines(rule.id)) {
        let reporter = Reporter::of_rule(rule, config);
        match rule.check {
            Check::Loss(check) => {
                for missing in &change.losses {
                    findings.extend(reporter.report(check(missing), &missing.source, None));
                }
            }
            Check::Gate(_, check) => {
                for act in &change.tampering {
                    let unread = Source::new(act.path(), b"");
                    findings.extend(reporter.report(check(act), &unread, None));
                }
            }
            _ => {}
        }
    }
    findings
}

/// A rule that searches the project first gets "unknown". The searches of all files then run
/// together, and the files that waited for one are reviewed again.
fn review_until_answered(
    change: &Arc<ChangeSet>,
    config: &Arc<Config>,
    indexes: &[usize],
) -> HashMap<usize, Review> {
    let deadline = deadline::within(limits::RULES_TIME);
    let mut reviews = HashMap::new();
    let mut pending = indexes.to_vec();
    loop {
        let queue = Queue {
            change: change.clone(),
            config: config.clone(),
            indexes: pending.clone(),
            next: AtomicUsize::new(0),
        };
        reviews.extend(queue.review(deadline));
        pending.retain(|index| {
            reviews
                .get(index)
                .is_some_and(|review| !review.unchecked.is_empty())
        });
        let is_over = pending.is_empty() || Instant::now() > deadline;
        if is_over || !run_searches(change, config, deadline) {
            return reviews;
        }
        log::debug!("the searches are answered, so the files that waited get a second review");
    }
}

/// Whether any search was answered in time. Listing a project can hang, so it has its own thread.
fn run_searches(change: &Arc<ChangeSet>, config: &Arc<Config>, deadline: Instant) -> bool {
    let (change, config) = (change.clone(), config.clone());
    let (sender, result) = mpsc::channel();
    threads::spawn(move || {
        let has_answers = change.after.run_searches(&config.exclude, deadline);
        drop(change);
        sender.send(has_answers)
    });
    let time_left = deadline.saturating_duration_since(Instant::now());
    result.recv_timeout(time_left).unwrap_or(false)
}

impl Queue {
    /// Returns the reviews that finish before the deadline. Threads that are still running then are
    /// abandoned.
    fn review(self, deadline: Instant) -> HashMap<usize, Review> {
        let queue = Arc::new(self);
        let (sender, results) = mpsc::channel();
        for _ in 0..threads::useful_for(queue.indexes.len()) {
            let (queue, sender) = (queue.clone(), sender.clone());
            threads::spawn(move || {
                while let Some(result) = queue.review_next()
                    && sender.send(result).is_ok()
                {}
                // Drop the queue before `sender`, whose drop lets the review return. The last owner
                // of the change ends git's processes, and that must happen before the exit.
                drop(queue);
            });
        }
        drop(sender);
        let mut reviews = HashMap::new();
        while let Ok((index, review)) =
            results.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            reviews.insert(index, review);
        }
        reviews
    }

    fn review_next(&self) -> Option<(usize, Review)> {
        let &index = self
            .indexes
            .get(self.next.fetch_add(1, Ordering::Relaxed))?;
        let file = &self.change.files[index];
        let review = catch_unwind(AssertUnwindSafe(|| {
            file::review(file, &self.change, &self.config)
        }));
        let crashed = |_| {
            unreviewed(
                &file.path,
                "a rule crashed on it; please report this as a bug",
            )
        };
        Some((index, review.unwrap_or_else(crashed)))
    }
}

fn unreviewed(path: &str, reason: &str) -> Review {
    Review {
        unchecked: vec![Unchecked::new(path, reason)],
        ..Review::default()
    }
}
