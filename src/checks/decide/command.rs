//! Judging how a command ended, where its results do not say what is wrong.

use super::{Doubt, Evidence, Gap, Judgement, Proof, Repeat, Subject};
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
            .as_ref()
            .is_ok_and(|before| before.failure.is_none());
        let proof = if !self.current.results.is_clean() {
            let is_all_old = judgement.faults.is_empty() && judgement.gaps.is_empty();
            (is_all_old && has_passed_before).then_some(Proof::Doubtful(Doubt::UnexplainedExit))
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
            proof
        };
        if let Some(proof) = proof {
            let kind = self.current.breakdown.as_ref().map(|(kind, _)| *kind);
            judgement.add(Subject::Command(failure.clone(), kind), proof);
        }
    }

    /// `None` when the change is not known to be the cause.
    fn proof_of_breakdown(&self, kind: Breakdown) -> Option<Proof> {
        let before = self.baseline_results().ok()?;
        self.case.earlier_target(&self.case.task.target)?;
        // A baseline that stopped at an error may have been quick for that reason alone.
        if kind == Breakdown::Timeout && !before.has_run_to_end() {
            return None;
        }
        // Between reviews a program may have been removed, or the machine may have become slow.
        if !self.is_fresh {
            return self
                .runs
                .get(super::Step::Baseline)
                .is_none()
                .then_some(Proof::Pending(super::Step::Baseline));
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
        Some(match &self.baseline {
            Err(cause) => Proof::Doubtful(Doubt::NoBaseline(cause.clone())),
            Ok(before) if is_in(before) => return self.doubt_of_old(is_in),
            Ok(before) if before.may_lack_something() => Proof::Doubtful(Doubt::needs_isolation()),
            Ok(before) if before.failure.is_some() => Proof::Doubtful(Doubt::FailedOtherwise),
            Ok(_) if !self.is_fresh && failure.symptoms.connection => {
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
