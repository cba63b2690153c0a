//! Judging the tests that fail.

use super::test_history::{self, Before, History};
use super::{Doubt, Evidence, Gap, Judgement, Proof, Repeat, Step, Subject};
use crate::base::limits;
use crate::checks::results::FailedTest;
use crate::checks::run::Run;
use crate::project::holds;

/// How many of the tests that are not old are looked at closely. Only a few are reported anyway.
const EXAMINED: usize = 100;

/// What one failing test comes to.
enum Outcome {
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
        let histories = match self.baseline_results() {
            Ok(before) => self.histories(before),
            Err(_) => vec![Before::Unknown; failed.len()],
        };
        let clean = self
            .runs
            .get(Step::CleanBaseline)
            .and_then(|run| run.as_ref().ok());
        let in_clean = clean.map_or(Vec::new(), |clean| self.histories(clean));
        let mut suspects = Vec::new();
        for (index, (failed, before)) in failed.iter().zip(histories).enumerate() {
            match before {
                Before::FailedAlike => {
                    let is_in_clean = matches!(in_clean.get(index), Some(Before::FailedAlike));
                    suspects.push((failed, Ok(self.outcome_of_old(failed, is_in_clean))));
                }
                other => suspects.push((failed, Err(other))),
            }
        }
        // The surest come first, and those that name isolation's errors last.
        suspects.sort_by_key(|(failed, known)| {
            (
                self.current.blames_isolation(&failed.failure),
                !matches!(known, Err(Before::Passed)),
            )
        });
        let (mut faults, mut examined, mut unexamined) = (Vec::new(), 0, 0);
        for (failed, known) in suspects {
            examined += usize::from(known.is_err());
            let outcome = match known {
                Ok(outcome) => outcome,
                Err(before) if examined <= EXAMINED => self.outcome_of(failed, before),
                Err(_) => {
                    unexamined += 1;
                    continue;
                }
            };
            match outcome {
                Outcome::Old => judgement.old += 1,
                Outcome::Unchecked(gap) => judgement.add_gap(gap),
                Outcome::Fault(proof) => faults.push((failed, proof)),
            }
        }
        report(faults, unexamined, judgement);
    }

    /// What keeps a failure from meaning anything, if its text names such an error.
    fn missing_means(&self, failed: &FailedTest) -> Option<(Gap, Doubt)> {
        if self.current.blames_isolation(&failed.failure) {
            return Some((Gap::Isolation, Doubt::Isolation));
        }
        let lacks_service = !self.current.is_isolated() && failed.failure.symptoms.connection;
        lacks_service.then_some((Gap::NoService, Doubt::NoService))
    }

    fn outcome_of_old(&self, failed: &FailedTest, is_in_clean_baseline: bool) -> Outcome {
        if let Some((gap, _)) = self.missing_means(failed) {
            return Outcome::Unchecked(gap);
        }
        // An application may turn a refused connection into any failure, such as a status of 500.
        if self.current.was_denied() {
            return Outcome::Unchecked(Gap::Isolation);
        }
        if failed.stops_suite {
            let cause = failed
                .failure
                .output
                .lines()
                .last()
                .unwrap_or_default()
                .trim();
            return Outcome::Unchecked(Gap::SuiteCannotRun(
                failed.test.suite.clone(),
                cause.to_owned(),
            ));
        }
        self.doubt_of_old(|_| is_in_clean_baseline)
            .map_or(Outcome::Old, Outcome::Fault)
    }

    fn outcome_of(&self, failed: &FailedTest, before: Before) -> Outcome {
        let proof = match before {
            Before::Passed => Some(Proof::Regressed),
            Before::NewCase => Some(Proof::Written),
            Before::Absent | Before::Unknown => {
                self.is_written_by_change(failed).then_some(Proof::Written)
            }
            Before::FailedAlike | Before::FailedOtherwise(_) => None,
        };
        // A test that passed on the isolated baseline needed no service of the user's.
        let needs_no_service =
            self.is_fresh && !self.current.is_isolated() && proof == Some(Proof::Regressed);
        match (
            self.missing_means(failed).filter(|_| !needs_no_service),
            proof,
        ) {
            (Some((_, doubt)), Some(_)) => Outcome::Fault(Proof::Doubtful(doubt)),
            (Some((gap, _)), None) => Outcome::Unchecked(gap),
            (None, Some(proof)) => Outcome::Fault(self.confirmed(proof, |run| repeat(failed, run))),
            (None, None) => match before {
                Before::FailedOtherwise(old) => self.outcome_of_changed(old),
                _ => {
                    let absent = Doubt::NoBaseline("it has no result from before".to_owned());
                    Outcome::Fault(Proof::Doubtful(
                        self.baseline_results().err().unwrap_or(absent),
                    ))
                }
            },
        }
    }

    /// The test failed before, with other output.
    fn outcome_of_changed(&self, old: &FailedTest) -> Outcome {
        if self.current.was_denied() {
            return Outcome::Unchecked(Gap::Isolation);
        }
        if self
            .baseline
            .as_ref()
            .is_ok_and(|before| before.was_denied() || before.blames_isolation(&old.failure))
        {
            return Outcome::Fault(Proof::Doubtful(Doubt::needs_isolation()));
        }
        Outcome::Fault(Proof::Doubtful(Doubt::FailedOtherwise))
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

/// Adds the few faults that matter most.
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
    for (index, (failed, proof)) in faults.into_iter().enumerate() {
        if index < limits::FAILED_TESTS || matches!(proof, Proof::Pending(_)) && index < EXAMINED {
            judgement.add(Subject::Test(failed.clone(), total), proof);
        }
    }
}
