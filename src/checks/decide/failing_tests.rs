//! Judging the tests that fail.

use super::evidence::{Evidence, Repeat};
use super::test_history::{self, Before, History};
use super::{Doubt, Gap, Judgement, Proof, Subject};
use crate::base::limits;
use crate::checks::job::Step;
use crate::checks::results::FailedTest;
use crate::checks::run::Run;
use crate::project::holds;

/// The judgement on one failing test.
enum Fate {
    Old,
    Unchecked(Gap),
    Fault(Proof),
}

impl<'a> Evidence<'a> {
    fn histories<'r>(&'r self, before: &'r Run) -> Vec<Before<'r>> {
        History::new(before, self.case.change, &self.renames).of(&self.current.results)
    }

    pub(super) fn judge_tests(&self, judgement: &mut Judgement) {
        let failed = &self.current.results.failed;
        let histories = match self.baseline.with_results() {
            Ok(before) => self.histories(before),
            Err(_) => vec![Before::Unknown; failed.len()],
        };
        let clean = self
            .runs
            .get(Step::CleanBaseline)
            .and_then(|run| run.as_ref().ok());
        let in_clean = clean.map_or(Vec::new(), |clean| self.histories(clean));
        let (mut fates, mut suspects) = (Vec::new(), Vec::new());
        for (index, (failed, before)) in failed.iter().zip(histories).enumerate() {
            if let Before::FailedAlike(old) | Before::FailedOtherwise(old) = before {
                // An old failure adds nothing to the total of new ones.
                judgement.follow(old.test.identity(), Subject::Test(failed.clone(), 0));
            }
            if matches!(before, Before::FailedAlike(_)) {
                let is_in_clean = matches!(in_clean.get(index), Some(Before::FailedAlike(_)));
                fates.push((failed, self.fate_of_old(failed, is_in_clean)));
            } else {
                suspects.push((failed, before));
            }
        }
        // Tests that passed before come first, and those that name isolation's errors last.
        suspects.sort_by_key(|(failed, before)| {
            (
                self.current.blames_isolation(&failed.failure),
                !matches!(before, Before::Passed),
            )
        });
        let unexamined = suspects.len().saturating_sub(limits::EXAMINED_TESTS);
        for (failed, before) in suspects.into_iter().take(limits::EXAMINED_TESTS) {
            fates.push((failed, self.fate_of(failed, before)));
        }
        let mut faults = Vec::new();
        for (failed, fate) in fates {
            match fate {
                Fate::Old => judgement.old += 1,
                Fate::Unchecked(gap) => judgement.add_gap(gap),
                Fate::Fault(proof) => faults.push((failed, proof)),
            }
        }
        report(faults, unexamined, judgement);
    }

    /// The cause outside the code that the text of a failure names, if any.
    fn withheld_cause(&self, failed: &FailedTest) -> Option<(Gap, Doubt)> {
        if self.current.blames_isolation(&failed.failure) {
            return Some((Gap::Isolation, Doubt::Isolation));
        }
        failed
            .failure
            .symptoms
            .connection
            .then_some((Gap::NoService, Doubt::NoService))
    }

    fn fate_of_old(&self, failed: &FailedTest, is_in_clean_baseline: bool) -> Fate {
        if let Some((gap, _)) = self.withheld_cause(failed) {
            return Fate::Unchecked(gap);
        }
        // An application may turn a refused connection into any failure, such as a status of 500.
        if self.current.was_denied() {
            return Fate::Unchecked(Gap::Isolation);
        }
        if failed.stops_suite {
            let cause = failed
                .failure
                .output
                .lines()
                .last()
                .unwrap_or_default()
                .trim();
            return Fate::Unchecked(Gap::SuitesCannotRun(
                vec![failed.test.suite.clone()],
                cause.to_owned(),
            ));
        }
        match self.doubt_of_old(|_| is_in_clean_baseline) {
            None => Fate::Old,
            Some(Proof::Doubtful(Doubt::MayComeFromNewOutput)) if self.ran_from_build(failed) => {
                Fate::Fault(self.confirmed(Proof::Written, |run| repeat(failed, run)))
            }
            Some(proof) => Fate::Fault(proof),
        }
    }

    /// Whether the baseline has a test that only the change's source has, so that it must have run
    /// a file that was compiled from the change.
    fn ran_from_build(&self, failed: &FailedTest) -> bool {
        let has_test = |before: &Run| before.results.tests().any(|old| *old == failed.test);
        self.baseline.fresh().is_some_and(has_test) && self.is_written_by_change(failed)
    }

    fn fate_of(&self, failed: &FailedTest, before: Before) -> Fate {
        let proof = match before {
            Before::Passed => Some(Proof::Regressed),
            Before::NewCase => Some(Proof::Written),
            Before::Absent | Before::Unknown => {
                self.is_written_by_change(failed).then_some(Proof::Written)
            }
            Before::FailedAlike(_) | Before::FailedOtherwise(_) => None,
        };
        // A test that passed on the isolated baseline needed no service of the user's.
        let needs_no_service = self.baseline.fresh().is_some() && proof == Some(Proof::Regressed);
        let cause = self
            .withheld_cause(failed)
            .filter(|(gap, _)| *gap == Gap::Isolation || !needs_no_service);
        match (cause, proof) {
            (Some((_, doubt)), Some(_)) => Fate::Fault(Proof::Doubtful(doubt)),
            (Some((gap, _)), None) => Fate::Unchecked(gap),
            (None, Some(proof)) => Fate::Fault(self.confirmed(proof, |run| repeat(failed, run))),
            (None, None) => match before {
                Before::FailedOtherwise(old) => self.fate_of_changed(old),
                _ => {
                    let absent = Doubt::NoBaseline("it has no result from before".to_owned());
                    Fate::Fault(Proof::Doubtful(
                        self.baseline.with_results().err().unwrap_or(absent),
                    ))
                }
            },
        }
    }

    /// The test failed before, with other output.
    fn fate_of_changed(&self, old: &FailedTest) -> Fate {
        if self.current.was_denied() {
            return Fate::Unchecked(Gap::Isolation);
        }
        if self
            .baseline
            .run()
            .is_ok_and(|before| before.was_denied() || before.blames_isolation(&old.failure))
        {
            return Fate::Fault(Proof::Doubtful(Doubt::BaselineNeedsService));
        }
        Fate::Fault(Proof::Doubtful(Doubt::FailedOtherwise))
    }

    fn is_written_by_change(&self, failed: &FailedTest) -> bool {
        let (change, title) = (self.case.change, failed.test.title());
        let is_new_suite = change
            .file(&failed.test.suite)
            .is_some_and(|file| file.before.is_none());
        // With no baseline, a line that only names an old test must not pass for writing it.
        let is_new_name = |file: &&crate::change::FileChange| {
            !file.old_text().is_some_and(|old| holds(&old.text, title))
        };
        let mut written = change
            .files
            .iter()
            .filter(is_new_name)
            .flat_map(|file| file.fresh_lines());
        is_new_suite || !title.is_empty() && written.any(|(_, text)| holds(text, title))
    }
}

fn repeat(failed: &FailedTest, run: &Run) -> Repeat {
    match test_history::find(&failed.test, &run.results) {
        Some(again) if run.blames_isolation(&again.failure) => Repeat::Withheld,
        Some(_) => Repeat::Failed,
        None if run
            .results
            .passed
            .iter()
            .any(|passed| failed.test.includes(passed)) =>
        {
            Repeat::Passed
        }
        None => Repeat::Missing,
    }
}

/// Adds the faults, with the proven ones before the doubtful ones.
fn report(mut faults: Vec<(&FailedTest, Proof)>, unexamined: usize, judgement: &mut Judgement) {
    // Skip a suite's own failure if it stopped at one of its tests, which is reported.
    let named = faults
        .iter()
        .map(|(failed, _)| &failed.test)
        .filter(|test| !test.name.is_empty());
    let suites = std::collections::HashSet::<_>::from_iter(named.map(|test| &test.suite));
    faults.retain(|(failed, _)| !failed.stops_suite || !suites.contains(&failed.test.suite));
    faults.sort_by_key(|(_, proof)| match proof {
        Proof::Pending(step) => (0, Some(*step)),
        Proof::Regressed | Proof::Written => (1, None),
        Proof::Doubtful(_) => (2, None),
    });
    let total = faults.len() + unexamined;
    for (failed, proof) in faults.into_iter().take(limits::EXAMINED_TESTS) {
        judgement.add(Subject::Test(failed.clone(), total), proof);
    }
}
