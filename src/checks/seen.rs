//! What a check said about the project as it is, so that a failure can be followed from stop to
//! stop.

use super::job::Step;
use super::results::{Test, command_identity};
use super::worker::JudgedTask;
use crate::base::finding::Seen;

pub fn add(seen: &mut Seen, outcome: &JudgedTask) {
    seen.has_gap |= !outcome.judgement.gaps.is_empty();
    let Some(Ok(run)) = outcome.runs.get(Step::Current) else {
        return;
    };
    let (results, target) = (&run.results, &outcome.task.target);
    for found in &results.diagnostics {
        seen.failures.push((found.identity(), Some(found.line)));
    }
    for file in &results.unformatted {
        seen.failures.push((file.identity(), None));
    }
    for failed in &results.failed {
        seen.failures.push((failed.test.identity(), None));
    }
    if run.unexplained_failure().is_some() {
        seen.failures.push((command_identity(), None));
    }
    seen.passed
        .extend(results.passed.iter().map(Test::identity));
    for test in results.tests() {
        let namesakes = seen.titles.entry(test.title().to_owned()).or_default();
        namesakes.insert(test.identity());
    }
    let stopped = results.failed.iter().filter(|failed| failed.stops_suite);
    seen.stopped_suites
        .extend(stopped.map(|failed| failed.test.suite.clone()));
    // A suite that cannot be loaded hides none of the others, if any of those ran.
    let has_run_the_rest =
        run.has_run_to_end() || !results.passed.is_empty() && results.diagnostics.is_empty();
    if has_run_the_rest && !run.is_truncated && !run.may_have_skipped_for_isolation() {
        match &target.files[..] {
            [] => seen.whole.push(target.folder.clone()),
            files => seen.files.extend_from_slice(files),
        }
    }
}
