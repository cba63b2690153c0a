//! Judging how a command ended, where its results do not say what is wrong.

use super::evidence::{Evidence, Repeat};
use super::{Doubt, Gap, Judgement, Proof, Subject};
use crate::checks::formats::failure;
use crate::checks::job::Step;
use crate::checks::results::Failure;
use crate::checks::run::Run;
use crate::exec::Breakdown;

impl Evidence<'_> {
    pub(super) fn judge_command(&self, judgement: &mut Judgement) {
        let Some(failure) = &self.current.failure else {
            return;
        };
        let has_passed_before = self
            .baseline
            .run()
            .is_ok_and(|before| before.failure.is_none());
        let proof = if !self.current.results.is_clean() {
            let is_all_old = judgement.faults.is_empty() && judgement.gaps.is_empty();
            (is_all_old && self.fails_beyond_results(failure))
                .then_some(Proof::Doubtful(Doubt::UnexplainedExit))
        } else if self.current.blames_isolation(failure)
            || self.current.was_denied() && !has_passed_before
        {
            judgement.add_gap(Gap::Isolation);
            has_passed_before.then_some(Proof::Doubtful(Doubt::Isolation))
        } else if let Some((kind, complaint)) = &self.current.breakdown {
            let proof = self.proof_of_breakdown(*kind);
            if proof.is_none() {
                judgement.add_gap(Gap::Breakdown(*kind, complaint.clone()));
            }
            proof
        } else {
            let proof = self.proof_of_failure(failure);
            judgement.old += usize::from(proof.is_none());
            // The user did not pick this command, and may not know that it cannot tell them
            // anything.
            if proof.is_none()
                && self
                    .case
                    .task
                    .check
                    .found()
                    .is_some_and(|found| found.tool.is_none())
                && self.current.results.is_empty()
            {
                judgement.add_gap(Gap::FailsAlready);
            }
            proof
        };
        if let Some(proof) = proof {
            let kind = self.current.breakdown.as_ref().map(|(kind, _)| *kind);
            let mut failure = failure.clone();
            if let Ok(before) = self.baseline.run() {
                let new = failure::newly_printed(&self.current.last_lines, &before.last_lines);
                failure.output = new
                    .filter(|_| self.current.last_lines.len() < failure::KEPT_LINES)
                    .unwrap_or(failure.output);
            }
            judgement.add(Subject::Command(failure, kind), proof);
        }
    }

    /// Whether something else went wrong beside the old failures that the command reports, such as
    /// a later step of its script.
    fn fails_beyond_results(&self, failure: &Failure) -> bool {
        let Ok(before) = self.baseline.run() else {
            return false;
        };
        let Some(old) = &before.failure else {
            return true;
        };
        // The exit code and the output may count the failures, so those have to be the same.
        let reports_the_same = before.results.failures() == self.current.results.failures();
        let exits_otherwise = before.exit != self.current.exit;
        let ends_otherwise = match self.case.task.check.tool() {
            None => exits_otherwise || failure.error_lines > old.error_lines,
            Some(tool) if tool.runs_tests() => exits_otherwise,
            // A compiler or a linter has no later step, and tsc's exit code depends on its cache.
            Some(_) => false,
        };
        reports_the_same && ends_otherwise
    }

    /// `None` when the change is not known to be the cause.
    fn proof_of_breakdown(&self, kind: Breakdown) -> Option<Proof> {
        let before = self.baseline.with_results().ok()?;
        // A baseline that stopped at an error may have been quick for that reason alone.
        if kind == Breakdown::Timeout && !before.has_run_to_end() {
            return None;
        }
        // Between reviews a program may have been removed, or the machine may have become slow.
        if self.baseline.fresh().is_none() {
            return self
                .runs
                .get(Step::Baseline)
                .is_none()
                .then_some(Proof::Pending(Step::Baseline));
        }
        let proof = self.confirmed(Proof::Regressed, |run| repeat(run, run.breakdown.is_some()));
        let is_settled = !matches!(proof, Proof::Doubtful(_));
        // A first run may be slow only because its caches are cold.
        (is_settled || kind != Breakdown::Timeout).then_some(proof)
    }

    /// `None` when the command failed in the same way before.
    fn proof_of_failure(&self, failure: &Failure) -> Option<Proof> {
        let is_in = |run: &Run| {
            let old = run
                .unexplained_failure()
                .and_then(|old| old.digest.as_ref());
            old.is_some() && old == failure.digest.as_ref() && run.exit == self.current.exit
        };
        Some(match self.baseline.run() {
            Err(doubt) => Proof::Doubtful(doubt),
            Ok(before) if is_in(before) => return self.doubt_of_old(is_in),
            Ok(before) if before.may_fail_from_isolation() => {
                Proof::Doubtful(Doubt::BaselineNeedsService)
            }
            Ok(before) if before.failure.is_some() => Proof::Doubtful(Doubt::FailedOtherwise),
            Ok(_) if self.baseline.fresh().is_none() && failure.symptoms.connection => {
                Proof::Doubtful(Doubt::NoService)
            }
            Ok(_) => self.confirmed(Proof::Regressed, |run| repeat(run, run.failure.is_some())),
        })
    }
}

fn repeat(run: &Run, fails_again: bool) -> Repeat {
    match &run.failure {
        Some(failure) if run.blames_isolation(failure) => Repeat::Withheld,
        _ if fails_again => Repeat::Failed,
        _ => Repeat::Passed,
    }
}
