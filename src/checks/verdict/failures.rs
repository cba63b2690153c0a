//! Failing tests, and commands that fail as a whole.

use super::{Judge, Proof};
use crate::base::finding::Finding;
use crate::base::{limits, path};
use crate::change::{ChangeSet, FileChange, Status};
use crate::checks::formats::failure;
use crate::checks::job::DueCheck;
use crate::checks::results::{FailedTest, Failure, Results, Test};
use crate::lang::Files;
use crate::project::holds;
use crate::rules::Hit;

/// What has to fail again before it may block. Only a few tests are reported, so only those count.
pub fn to_confirm(now: &Results, before: Option<&Results>, change: &ChangeSet) -> Results {
    let was_failing = before.is_some_and(|before| before.failure.is_some());
    let new = new_failures(now, before, change).into_iter();
    Results {
        failed: new.take(limits::FAILED_TESTS).cloned().collect(),
        failure: now.failure.clone().filter(|_| !was_failing),
        ..Results::default()
    }
}

/// The test as it was named before the change.
fn earlier(test: &Test, change: &ChangeSet) -> Test {
    Test::new(old_name(change, &test.suite), &test.name)
}

/// Where a file, or a folder that is new, was before the change.
pub fn old_name<'a>(change: &'a ChangeSet, place: &'a str) -> &'a str {
    if let Some(file) = change.file(place) {
        return file.old_path();
    }
    let mut inside = change
        .files
        .iter()
        .filter(|file| path::folder(&file.path) == place);
    match inside.find(|file| file.status == Status::Renamed) {
        Some(moved) if change.before.exists(place) == Ok(false) => path::folder(moved.old_path()),
        _ => place,
    }
}

pub fn fail_alike(one: &FailedTest, other: &FailedTest) -> bool {
    gist(one) == gist(other)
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
        if before.passed.contains(&earlier(&failed.test, change)) {
            return true;
        }
        let own = gist(failed);
        let is_renamed = |old: &&FailedTest| {
            old.test.name == failed.test.name || !own.is_empty() && gist(old) == own
        };
        let position = unpaired.iter().position(is_renamed);
        position
            .map(|position| unpaired.swap_remove(position))
            .is_none()
    });
    new
}

/// The output without the lines that name the test, and without times and line numbers.
fn gist(failed: &FailedTest) -> String {
    let lines = failed
        .output
        .lines()
        .filter(|line| !holds(line, title(&failed.test)));
    lines.map(failure::without_measures).collect()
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
    is_new_suite || !title.is_empty() && written.any(|(_, text)| holds(text, title))
}

/// A case of a table has a name that no line spells. It is the change's when that wrote into its file,
/// unless an old failure of the suite may only have got another name.
fn is_new_case(change: &ChangeSet, failed: &FailedTest, before: &Results, now: &Results) -> bool {
    let test = &failed.test;
    let holds_it =
        |file: &&FileChange| file.path == test.suite || test.name.starts_with(&file.path);
    let is_edited = change
        .files
        .iter()
        .filter(holds_it)
        .any(|file| file.fresh_lines().next().is_some());
    let suite = old_name(change, &test.suite);
    let still_fails =
        |old: &FailedTest| now.failed.iter().any(|new| new.test.name == old.test.name);
    let mut olds = before.failed.iter().filter(|old| old.test.suite == suite);
    let has_run = before.passed.iter().any(|old| old.suite == suite);
    is_edited && has_run && olds.all(still_fails)
}

fn has_passed(test: &Test, results: &Results) -> bool {
    if !test.name.is_empty() {
        return results.passed.contains(test);
    }
    results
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
                "cannot run all of {} with or without this change ({cause}); mend that",
                describe(&unloaded.test)
            );
            self.verdict.gaps.push(gap);
        }
        // A suite that stops at one of its tests is told of by that test.
        let is_told = |failed: &FailedTest| {
            let has_named = |other: &&FailedTest| {
                other.test.suite == failed.test.suite && !other.test.name.is_empty()
            };
            failed.test.name.is_empty() && new.iter().any(has_named)
        };
        let told_apart: Vec<_> = new.iter().filter(|failed| !is_told(failed)).collect();
        let mut found: Vec<_> = told_apart
            .into_iter()
            .map(|failed| (self.weigh(failed, now), *failed))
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
    fn weigh(&self, failed: &FailedTest, now: &Results) -> (Proof, String) {
        let doubt = |words: &str| (Proof::Doubtful, words.to_owned());
        let Some(rerun) = &self.attempt.rerun else {
            return doubt("failed, and could not be run again");
        };
        if rerun.failed.iter().all(|other| other.test != failed.test) {
            return doubt(if has_passed(&failed.test, rerun) {
                "is flaky: it failed, and then passed"
            } else {
                "failed, and was not run again"
            });
        }
        match &self.attempt.baseline {
            Ok(before) if has_passed(&earlier(&failed.test, self.change), before) => (
                Proof::Proven,
                "passed before this change, and now fails".to_owned(),
            ),
            _ if is_written_by(self.change, failed) => {
                (Proof::Proven, "is new, and fails".to_owned())
            }
            Ok(before) if is_new_case(self.change, failed, before, now) => {
                (Proof::Proven, "is new, and fails".to_owned())
            }
            Ok(_) => doubt("fails, and has no result from before this change"),
            Err(cause) => doubt(&format!(
                "fails; it is not known to have passed before: {cause}"
            )),
        }
    }

    pub(super) fn failure(&mut self, now: &Results) {
        let Some(failure) = &now.failure else { return };
        let is_flaky = self.attempt.rerun.as_ref().is_some_and(Results::is_clean);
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
            Ok(before) if failure.is_breakdown && before.failure.is_none() => (
                Proof::Proven,
                "ran before this change, and now cannot".to_owned(),
            ),
            Ok(before) if before.is_clean() && self.attempt.rerun.is_some() => (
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

    /// It reports only what it did before, and yet it passed then.
    pub(super) fn unexplained_exit(&mut self, now: &Results) {
        let (Some(complaint), Ok(before)) = (&now.complaint, &self.attempt.baseline) else {
            return;
        };
        let has_passed = before.complaint.is_none() && before.failure.is_none();
        if has_passed && self.verdict.old == now.failures() {
            let message = format!(
                "`{}` passed before this change, and now exits with a failure",
                self.check.id()
            );
            let fix = format!("run `{}` and fix what fails", self.check.command());
            self.add_failure(
                "",
                Proof::Doubtful,
                Hit::warn(1, message, fix).showing(complaint),
            );
        }
    }

    /// With no `file` of its own, it is put at a changed line.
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

    /// One that `output` names, or else the first in the file that is the likeliest cause.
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
        let named = files.iter().find(|file| holds(output, &file.path));
        let config = files
            .iter()
            .find(|file| self.may_have_broken_the_tool(file));
        let likeliest = named.or(config).or(files.first());
        likeliest.map_or((".", 1), |file| (&file.path, file.first_changed_line()))
    }

    fn may_have_broken_the_tool(&self, file: &FileChange) -> bool {
        let (DueCheck::Detected(tool), Ok(now)) = (self.check, &self.attempt.now) else {
            return false;
        };
        let has_broken_down = now.failure.as_ref().is_some_and(|own| own.is_breakdown);
        has_broken_down && self.survey.is_config(tool, &file.path)
    }
}
