//! Judging diagnostics, and files that are not formatted.

use std::collections::HashSet;
use std::path::Path;

use super::evidence::Evidence;
use super::pairing::{self, Pairing};
use super::{Doubt, Gap, Judgement, Proof, Subject};
use crate::base::{limits, path};
use crate::checks::results::{Diagnostic, Results, Severity, UnformattedFile};
use crate::checks::run::Run;

impl Evidence<'_> {
    fn pair_with<'r>(&'r self, before: Option<&'r Run>) -> Pairing<'r> {
        let before = before.into_iter().flat_map(|run| {
            run.results
                .diagnostics
                .iter()
                .chain(&run.results.suppressed)
        });
        pairing::pair(
            before,
            &self.current.results.diagnostics,
            self.case.change,
            &self.renames,
        )
    }

    pub(super) fn judge_diagnostics(&self, judgement: &mut Judgement) {
        let baseline = self.baseline.with_results();
        let pairing = self.pair_with(baseline.as_ref().ok().copied());
        let mut doubt = baseline.err();
        if pairing
            .fixed
            .iter()
            .any(|old| old.severity >= Severity::Hiding)
        {
            doubt = Some(Doubt::MayHaveBeenHidden);
        }
        let mut faults = Vec::from_iter(
            pairing
                .new
                .iter()
                .map(|&found| (found, self.proof_of(found, &doubt))),
        );
        let mut in_clean_baseline = None;
        for (was, found) in pairing.old {
            judgement.follow(was.identity(), Subject::Diagnostic(found.clone()));
            let is_in = |clean: &Run| {
                let old = in_clean_baseline.get_or_insert_with(|| {
                    let pairs = self.pair_with(Some(clean)).old.into_iter();
                    HashSet::<Diagnostic>::from_iter(pairs.map(|(_, now)| now.clone()))
                });
                old.contains(found)
            };
            match self.doubt_of_old(is_in) {
                Some(proof) => faults.push((found, proof)),
                None => judgement.old += 1,
            }
            let has_gap = judgement
                .gaps
                .iter()
                .any(|gap| matches!(gap, Gap::StopsAtOldError(_)));
            if found.severity == Severity::Fatal && !has_gap {
                judgement.add_gap(Gap::StopsAtOldError(found.clone()));
            }
        }
        let mut unproven = 0;
        for (found, proof) in faults {
            let is_proven = proof.is_proven();
            unproven += usize::from(!is_proven);
            if is_proven
                || unproven <= limits::DOUBTFUL_FINDINGS
                || matches!(proof, Proof::Pending(_))
            {
                judgement.add(Subject::Diagnostic(found.clone()), proof);
            }
        }
    }

    /// `doubt` is about the baseline as a whole.
    fn proof_of(&self, found: &Diagnostic, doubt: &Option<Doubt>) -> Proof {
        let changed = self.case.change.file(&found.path);
        match doubt {
            _ if changed.is_some_and(|file| file.is_fresh(found.line)) => Proof::Written,
            _ if self.case.tree.get(&found.path).is_none() => Proof::Doubtful(Doubt::FileIsIgnored),
            Some(doubt) => Proof::Doubtful(doubt.clone()),
            None if self.was_out_of_sight(&found.path) => Proof::Doubtful(Doubt::FileNotGiven),
            None => Proof::Regressed,
        }
    }

    /// Whether the baseline may never have looked at `file`, which a new file may have led the tool
    /// to.
    fn was_out_of_sight(&self, file: &str) -> bool {
        let (case, target) = (self.case, &self.case.task.target);
        if case.task.check.sees_only_its_files {
            return !target.files.iter().any(|given| given == file);
        }
        let earlier = case.earlier_target(target).unwrap_or_default().files;
        // A manifest or a config that a tool is given stands for its folder.
        let holds_file = |given: &String| match case.earlier_tree.get(given) {
            Some(_) => Path::new(file).starts_with(path::folder(given)),
            None => Path::new(file).starts_with(given),
        };
        earlier.len() < target.files.len()
            && case.change.file(file).is_none()
            && !earlier.iter().any(holds_file)
    }

    pub(super) fn judge_formatting(&self, judgement: &mut Judgement) {
        for unformatted in &self.current.results.unformatted {
            let file = &unformatted.path;
            let changed = self.case.change.file(file);
            let old_name = changed.map_or(file.as_str(), |changed| changed.old_path());
            let proof = match self.baseline.with_results() {
                _ if changed.is_some_and(|changed| changed.before.is_none()) => Proof::Written,
                Ok(before) if was_unformatted(&before.results, old_name) => {
                    judgement.old += 1;
                    let was = UnformattedFile::new(old_name).identity();
                    judgement.follow(was, Subject::Unformatted(unformatted.clone()));
                    continue;
                }
                _ if self.case.tree.get(file).is_none() => Proof::Doubtful(Doubt::FileIsIgnored),
                Ok(_) => Proof::Regressed,
                Err(doubt) => Proof::Doubtful(doubt),
            };
            judgement.add(Subject::Unformatted(unformatted.clone()), proof);
        }
    }
}

/// A file that could not be parsed was not formatted either.
fn was_unformatted(before: &Results, file: &str) -> bool {
    let was_unparsed =
        |found: &Diagnostic| found.path == file && found.severity >= Severity::Hiding;
    before.unformatted.iter().any(|old| old.path == file)
        || before.diagnostics.iter().any(was_unparsed)
}
