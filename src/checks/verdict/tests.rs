//! Failing tests, and commands that fail as a whole.

use super::{Judge, Proof};
use crate::base::finding::Finding;
use crate::base::limits;
use crate::change::ChangeSet;
use crate::checks::results::{FailedTest, Failure, Results, Test};
use crate::rules::Hit;

/// Whether anything fails that has to be run again before it may block.
pub fn has_new_failure(now: &Results, before: Option<&Results>, change: &ChangeSet) -> bool {
    let was_failing = before.is_some_and(|before| before.failure.is_some());
    !new_failures(now, before, change).is_empty() || now.failure.is_some() && !was_failing
}

/// The test as it was named before the change.
fn earlier(test: &Test, change: &ChangeSet) -> Test {
    let suite = change
        .file(&test.suite)
        .map_or(test.suite.as_str(), |file| file.old_path());
    Test::new(suite, &test.name)
}

fn new_failures<'a>(
    now: &'a Results,
    before: Option<&Results>,
    change: &ChangeSet,
) -> Vec<&'a FailedTest> {
    let Some(before) = before else {
        return now.failed.iter().collect();
    };
    let mut unpaired: Vec<_> = before.failed.iter().collect();
    let mut new: Vec<_> = now.failed.iter().collect();
    new.retain(|failed| {
        let test = earlier(&failed.test, change);
        let position = unpaired.iter().position(|old| old.test == test);
        position
            .map(|position| unpaired.swap_remove(position))
            .is_none()
    });
    // A red test that is gone, and a new one that fails alike, are one that was renamed or moved.
    unpaired.retain(|old| !now.passed.contains(&old.test));
    new.retain(|failed| {
        let is_renamed =
            |old: &&FailedTest| old.test.name == failed.test.name || gist(old) == gist(failed);
        before.passed.contains(&earlier(&failed.test, change)) || !unpaired.iter().any(is_renamed)
    });
    new
}

/// The output without the lines that name the test, and without line numbers.
fn gist(failed: &FailedTest) -> String {
    let lines = failed
        .output
        .lines()
        .filter(|line| !line.contains(title(&failed.test)));
    lines
        .collect::<String>()
        .replace(|c: char| c.is_ascii_digit(), "")
}

/// The part of a test's name that its source spells.
fn title(test: &Test) -> &str {
    let name = test.name.split('[').next().unwrap_or_default();
    let last = name
        .rsplit(" > ")
        .next()
        .unwrap_or_default()
        .rsplit("::")
        .next()
        .unwrap_or_default();
    last.split('/').next().unwrap_or_default()
}

fn is_written_by(change: &ChangeSet, failed: &FailedTest) -> bool {
    let title = title(&failed.test);
    let is_new_suite = change
        .file(&failed.test.suite)
        .is_some_and(|file| file.before.is_none());
    let mut written = change.files.iter().flat_map(|file| file.fresh_lines());
    is_new_suite || !title.is_empty() && written.any(|(_, text)| crate::project::holds(text, title))
}

fn passed_before(test: &Test, before: &Results) -> bool {
    if !test.name.is_empty() {
        return before.passed.contains(test);
    }
    before
        .passed
        .iter()
        .any(|passed| test.suite.is_empty() || passed.suite == test.suite)
}

fn describe(test: &Test) -> String {
    match (test.suite.as_str(), test.name.as_str()) {
        ("", "") => "the tests' set-up".to_owned(),
        (suite, "") => format!("the suite {suite}"),
        (_, name) => format!("the test `{name}`"),
    }
}

impl Judge<'_> {
    pub(super) fn tests(&mut self, now: &Results) {
        let before = self.attempt.baseline.as_ref();
        let new = new_failures(now, before.ok(), self.change);
        self.verdict.old += now.failed.len() - new.len();
        let is_new = |failed: &FailedTest| new.iter().any(|other| other.test == failed.test);
        if let Some(unloaded) = now
            .failed
            .iter()
            .find(|failed| failed.test.name.is_empty() && !is_new(failed))
        {
            let cause = unloaded.output.lines().last().unwrap_or_default().trim();
            let gap = format!(
                "cannot run {} with or without this change ({cause}); mend that",
                describe(&unloaded.test)
            );
            self.verdict.gaps.push(gap);
        }
        let mut found: Vec<_> = new
            .iter()
            .map(|failed| (self.weigh(failed), *failed))
            .collect();
        found.sort_by_key(|((proof, _), _)| *proof != Proof::Proven);
        let mut fix = "make it pass".to_owned();
        if found.len() > limits::FAILED_TESTS {
            fix += &format!("; {} tests fail in all", found.len());
        }
        for ((proof, fate), failed) in found.into_iter().take(limits::FAILED_TESTS) {
            let message = format!("{} {fate}", describe(&failed.test));
            let hit = Hit::warn(failed.line, message, &fix).showing(&failed.output);
            self.add_failure(&failed.path, proof, hit);
        }
    }

    /// How sure it is that the change broke a test, and that in words.
    fn weigh(&self, failed: &FailedTest) -> (Proof, String) {
        let doubt = |words: &str| (Proof::Doubtful, words.to_owned());
        let Some(again) = &self.attempt.again else {
            return doubt("failed, and could not be run again");
        };
        if again.failed.iter().all(|other| other.test != failed.test) {
            return doubt("is flaky: it failed, and then passed");
        }
        match &self.attempt.baseline {
            Ok(before) if passed_before(&earlier(&failed.test, self.change), before) => (
                Proof::Proven,
                "passed before this change, and now fails".to_owned(),
            ),
            _ if is_written_by(self.change, failed) => {
                (Proof::Proven, "is new, and fails".to_owned())
            }
            Ok(_) => doubt("fails, and did not run before this change"),
            Err(cause) => doubt(&format!(
                "fails; it is not known to have passed before: {cause}"
            )),
        }
    }

    pub(super) fn failure(&mut self, now: &Results) {
        let Some(failure) = &now.failure else { return };
        let is_flaky = self.attempt.again.as_ref().is_some_and(Results::is_clean);
        let is_same = |old: &Failure| old.digest.is_some() && old.digest == failure.digest;
        let (proof, fate) = match &self.attempt.baseline {
            Ok(before) if before.failure.as_ref().is_some_and(is_same) => {
                self.verdict.old += 1;
                return;
            }
            _ if is_flaky => (
                Proof::Doubtful,
                "is flaky: it failed, and then passed".to_owned(),
            ),
            Ok(before) if before.is_clean() && self.attempt.again.is_some() => (
                Proof::Proven,
                "passed before this change, and now fails".to_owned(),
            ),
            Ok(before) if before.is_clean() => (
                Proof::Doubtful,
                "failed, and could not be run again".to_owned(),
            ),
            Ok(_) => (
                Proof::Doubtful,
                "fails, and is not known to have failed in the same way before".to_owned(),
            ),
            Err(cause) => (
                Proof::Doubtful,
                format!("fails; it is not known to have passed before this change: {cause}"),
            ),
        };
        let message = format!("`{}` {fate}", self.check.id());
        let fix = format!("run `{}` and fix what fails", self.check.command());
        self.add_failure(
            "",
            proof,
            Hit::warn(1, message, fix).showing(&failure.output),
        );
    }

    /// With no `file` of its own, it is put at a changed line: one that its output names, or the first.
    fn add_failure(&mut self, file: &str, proof: Proof, mut hit: Hit) {
        let mut file = file;
        if file.is_empty() || self.config.exclude.matches(file) {
            (file, hit.line) = self.changed_line(hit.evidence.as_deref().unwrap_or_default());
        }
        let finding = self.finding(file, proof, hit).map(|finding| Finding {
            once: true,
            quotes_output: true,
            ..finding
        });
        self.verdict.findings.extend(finding);
    }

    fn changed_line(&self, output: &str) -> (&str, usize) {
        let files = self.attempt.job.concerns(self.change, self.config);
        for file in files.iter().filter(|file| output.contains(&file.path)) {
            for (line, _) in file.fresh_lines() {
                let forms = [
                    format!("{}:{line}:", file.path),
                    format!("{}\", line {line},", file.path),
                ];
                if forms.iter().any(|form| output.contains(form)) {
                    return (&file.path, line);
                }
            }
        }
        files
            .first()
            .map_or((".", 1), |file| (&file.path, file.first_changed_line()))
    }
}
