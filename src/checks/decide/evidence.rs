//! A failing run with the runs that it is compared to, and the steps of proof that all kinds of
//! failure share.

use super::renames::Renames;
use super::{Case, Doubt, Gap, Judgement, Proof, Runs};
use crate::base::unknown::Answer;
use crate::change::FileChange;
use crate::checks::job::Step;
use crate::checks::run::Run;
use crate::lang::Source;
use crate::tree::is_document;

/// What the check said without the change.
pub enum Baseline<'a> {
    Fresh(&'a Run),
    /// A run of an earlier review. The machine may have changed since.
    Recorded(&'a Run),
    /// There is no baseline, for this reason.
    Missing(String),
}

pub struct Evidence<'a> {
    pub case: &'a Case<'a>,
    pub runs: &'a Runs,
    pub current: &'a Run,
    pub baseline: Baseline<'a>,
    pub renames: Renames,
}

/// What happened to a failure when the check was run again with the change.
#[derive(Clone, Copy, PartialEq)]
pub enum Repeat {
    Failed,
    Passed,
    /// The failure came again, and isolation may be why.
    Withheld,
    /// The run has no result for the failure.
    Missing,
}

impl<'a> Baseline<'a> {
    pub fn run(&self) -> Result<&'a Run, Doubt> {
        match self {
            Self::Fresh(run) | Self::Recorded(run) => Ok(run),
            Self::Missing(cause) => Err(Doubt::NoBaseline(cause.clone())),
        }
    }

    pub fn fresh(&self) -> Option<&'a Run> {
        match self {
            Self::Fresh(run) => Some(run),
            _ => None,
        }
    }

    /// The run, if it gave results that can be compared one by one.
    pub fn with_results(&self) -> Result<&'a Run, Doubt> {
        match self.run()? {
            run if run.unexplained_failure().is_none() && !run.is_truncated => Ok(run),
            run if run.may_fail_from_isolation() => Err(Doubt::BaselineNeedsService),
            _ => Err(Doubt::NoBaseline(
                "the check gave no complete result without the change".to_owned(),
            )),
        }
    }
}

impl<'a> Evidence<'a> {
    pub fn new(case: &'a Case, runs: &'a Runs, current: &'a Run, baseline: Baseline<'a>) -> Self {
        Self {
            case,
            runs,
            current,
            baseline,
            renames: Renames::of(case.change),
        }
    }

    pub fn judge(&self) -> Judgement {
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
        if self.current.is_truncated {
            judgement.add_gap(Gap::Flood);
        }
        judgement
    }

    /// Returns what remains to be proven about a failure that the baseline has too, or `None` if
    /// the failure is old.
    pub fn doubt_of_old(&self, is_in: impl FnOnce(&Run) -> bool) -> Option<Proof> {
        if self.baseline.fresh().is_none() || !self.case.has_new_output {
            return None;
        }
        match self.runs.get(Step::CleanBaseline) {
            None => Some(Proof::Pending(Step::CleanBaseline)),
            Some(Ok(clean)) if is_in(clean) => None,
            Some(_) => Some(Proof::Doubtful(Doubt::MayComeFromNewOutput)),
        }
    }

    /// Returns `proof` if a further run repeats the failure. `repeat` reads from a run whether it
    /// does.
    pub fn confirmed(&self, proof: Proof, repeat: impl Fn(&Run) -> Repeat) -> Proof {
        // A service's data may have changed since a recorded run, and a comment cannot be the
        // cause.
        if matches!(self.baseline, Baseline::Recorded(_))
            && self.case.change.files.iter().all(changes_only_comments)
        {
            return Proof::Doubtful(Doubt::OnlyComments);
        }
        let fate = |run: &Answer<Run>| match run.as_ref().map(|run| (run, repeat(run))) {
            Ok((run, Repeat::Failed)) if self.reaches_for_more(run) => Repeat::Withheld,
            Ok((_, fate)) => fate,
            Err(_) => Repeat::Missing,
        };
        let ran_elsewhere = self
            .baseline
            .fresh()
            .is_some_and(|old| old.place != self.current.place);
        if ran_elsewhere && proof == Proof::Regressed {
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

    /// Whether `run` was denied a connection that the baseline did not ask for. A test may hide
    /// that error behind any other.
    fn reaches_for_more(&self, run: &Run) -> bool {
        let earlier = |address| self.baseline.fresh()?.denials.get(address);
        run.denials
            .iter()
            .any(|(address, count)| earlier(address) < Some(count))
    }
}

fn changes_only_comments(file: &FileChange) -> bool {
    let code = |source: &Source| {
        let text = source.uncommented(0..source.text.len());
        let lines = text
            .lines()
            .map(str::trim_end)
            .filter(|line| !line.is_empty());
        Vec::from_iter(lines).join("\n")
    };
    match (file.old_text(), file.text()) {
        _ if is_document(&file.path) => true,
        (Some(old), Some(new)) => old.path == new.path && code(old) == code(new),
        _ => false,
    }
}
