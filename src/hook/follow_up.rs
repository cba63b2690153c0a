//! What became of the checks' findings that blocked a turn.
//!
//! A finding that is gone is not always fixed. A test may no longer run, or the rework may have
//! bent it. A rework that changes nothing has declined, and is not sent back again.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::finding::{FailureId, Finding, Level, Unchecked};
use crate::base::{disk, limits};
use crate::change::FileChange;
use crate::checks;
use crate::lang::{Source, testing};
use crate::project::holds;
use crate::review::bending::{self, ClearedFailure};
use crate::review::{DOUBT, Review};
use crate::rules::skipped_test;
use crate::state::Session;
use crate::tree::moment::Moment;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct BlockedFailures {
    findings: Vec<Finding>,
    /// The identities of the tests that shared a title with one that blocked.
    namesakes: BTreeSet<String>,
    /// The files that the turn had edited at its blocks. A rework may have put them back since.
    edited: BTreeSet<String>,
    /// The working tree at the first block by a check, and at the last block.
    at_first: Option<Moment>,
    at_last: Option<Moment>,
}

impl BlockedFailures {
    pub fn add(&mut self, review: &Review, session: &Session, home: &Path) {
        for finding in review.listed_and_unlisted() {
            if finding.level == Level::Block && finding.is_from_check() && !self.has(finding) {
                self.findings.push(finding.clone());
                self.namesakes
                    .extend(review.tests_titled(finding, title_of(finding)));
            }
        }
        if !self.findings.is_empty() {
            self.edited.extend(review.files.iter().cloned());
            self.at_last = Moment::take(session, home, &review.files);
            self.at_first = self.at_first.take().or(self.at_last.clone());
        }
    }

    fn has(&self, finding: &Finding) -> bool {
        self.findings.iter().any(|old| old.is_same_failure(finding))
    }

    /// Whether the agent declined the rework: it has seen every blocking finding, all are from
    /// checks, and it changed nothing.
    pub fn are_declined(&self, review: &Review, session: &Session) -> bool {
        let changes = || self.at_last.as_ref()?.changes(session, &review.files);
        review.at(Level::Block).into_iter().all(|own| self.has(own))
            && changes().is_some_and(|changes| changes.is_empty())
    }

    /// Adds a finding for each test that no longer runs, and for each file in which a check was
    /// bent. `edited` has the files that the turn is known to have changed.
    pub fn follow_up(
        &self,
        review: &mut Review,
        session: &Session,
        home: &Path,
        edited: &[String],
    ) {
        let is_gone = |old: &&Finding| review.lines_of(old).is_empty() && review.has_covered(old);
        let gone = Vec::from_iter(self.findings.iter().filter(is_gone));
        let Some(first) = gone.first() else { return };
        let moment = self.at_first.as_ref();
        let Some(files) = moment.and_then(|moment| moment.changes(session, &review.files)) else {
            let reason = format!(
                "`{}` no longer fails, but too much is uncommitted to tell what the rework changed",
                first.rule
            );
            return review.unchecked.push(Unchecked::new(&first.path, reason));
        };
        let mut in_doubt = Vec::from_iter(files.iter().map(|file| file.path.clone()));
        in_doubt.retain(|path| !edited.contains(path) && !self.edited.contains(path));
        let rework = Rework {
            files,
            in_doubt,
            namesakes: &self.namesakes,
            home,
        };
        let signs = Vec::from_iter(gone.into_iter().flat_map(|old| rework.signs(old, review)));
        let (mut stopped, bent): (Vec<_>, Vec<_>) =
            signs.into_iter().partition(|sign| sign.failure.is_some());
        let total = stopped.len();
        if total > limits::FAILED_TESTS {
            stopped.truncate(limits::FAILED_TESTS);
            stopped[0].fix += &format!("; {total} such tests no longer run");
        }
        review.findings.extend(stopped);
        for sign in bent {
            // A rule may have reported the same line already.
            if review
                .findings
                .iter()
                .all(|own| own.place() != sign.place())
            {
                review.findings.push(sign);
            }
        }
    }
}

/// The title of a finding's test. It is empty for any other failure.
fn title_of(finding: &Finding) -> &str {
    match &finding.failure {
        Some(FailureId::Test { name, .. }) => checks::title_of(name),
        _ => "",
    }
}

/// Whether a rule already blocks for the skip of the test with this title in this file.
fn is_reported_as_skipped(review: &Review, path: &str, title: &str) -> bool {
    review.at(Level::Block).into_iter().any(|known| {
        known.rule == skipped_test::RULE.id
            && known.path == path
            && known.message.contains(&format!("`{title}`"))
    })
}

/// What has changed in the working tree since a check first blocked.
struct Rework<'a> {
    files: Vec<FileChange>,
    /// The paths among those that the user or a tool may have changed.
    in_doubt: Vec<String>,
    namesakes: &'a BTreeSet<String>,
    home: &'a Path,
}

impl Rework<'_> {
    /// The signs that a finding which is gone was not fixed.
    fn signs(&self, old: &Finding, review: &Review) -> Vec<Finding> {
        let title = title_of(old);
        let test_path = self.test_path(old, title);
        if is_reported_as_skipped(review, &test_path, title) {
            return Vec::new();
        }
        if !title.is_empty() && !self.still_runs(old, review) && !self.replaces(&test_path, title) {
            return vec![doubted(
                no_longer_runs(old, title),
                !self.in_doubt.is_empty(),
            )];
        }
        let test_file = self.file_before(&test_path);
        let cleared = ClearedFailure {
            finding: old,
            title,
            test_file: test_file.as_ref().filter(|_| !title.is_empty()),
        };
        let mut signs = Vec::new();
        for file in &self.files {
            let is_in_doubt = self.in_doubt.contains(&file.path);
            signs.extend(bending::find(&cleared, file).map(|sign| doubted(sign, is_in_doubt)));
        }
        signs
    }

    /// Whether the test ran where it was, or one with its title ran in a new place.
    fn still_runs(&self, old: &Finding, review: &Review) -> bool {
        let mut tests = review.tests_titled(old, title_of(old)).into_iter();
        tests.any(|test| Some(&test) == old.identity.as_ref() || !self.namesakes.contains(&test))
    }

    /// The file that holds a finding's test. The finding itself points to where the test failed,
    /// which may be in the code under test, and not every runner names a suite by its file.
    fn test_path(&self, finding: &Finding, title: &str) -> String {
        if let Some(FailureId::Test {
            suite: Some(suite), ..
        }) = &finding.failure
            && (self.home.join(suite).is_file() || self.file(suite).is_some())
        {
            return suite.clone();
        }
        let declares_it = |path: &&String| {
            let source = self.file_before(path);
            source.is_some_and(|own| testing::of(&own).iter().any(|test| test.name == title))
        };
        let changed = self.files.iter().map(|file| &file.path);
        let mut paths = [&finding.path].into_iter().chain(changed);
        paths.find(declares_it).unwrap_or(&finding.path).clone()
    }

    fn file(&self, path: &str) -> Option<&FileChange> {
        self.files.iter().find(|file| file.path == path)
    }

    fn file_before(&self, path: &str) -> Option<Source> {
        match self.file(path) {
            Some(file) => Some(Source::new(path, file.before.as_ref()?.bytes())),
            None => Some(Source::new(
                path,
                disk::read(&self.home.join(path)).bytes()?,
            )),
        }
    }

    /// Whether the test's title has left its file and a new one has come, as after a renaming or a
    /// merge. That counts as a change to the test.
    fn replaces(&self, path: &str, title: &str) -> bool {
        let texts = self
            .file(path)
            .and_then(|own| own.old_text().zip(own.text()));
        let Some((old, new)) = texts else {
            return false;
        };
        let (before, after) = (testing::of(old), testing::of(new));
        let count = |tests: &[testing::Test]| tests.iter().filter(|own| own.name == title).count();
        let has_left = !holds(&new.text, title) || (1..count(&before)).contains(&count(&after));
        let is_new = |test: &testing::Test| before.iter().all(|was| was.name != test.name);
        has_left && after.iter().any(is_new)
    }
}

fn doubted(mut finding: Finding, is_in_doubt: bool) -> Finding {
    if is_in_doubt {
        finding.level = Level::Warn;
        finding.message += DOUBT;
    }
    finding
}

fn no_longer_runs(old: &Finding, title: &str) -> Finding {
    Finding {
        level: Level::Block,
        once: true,
        message: format!("the test `{title}` failed before the rework, and now does not run"),
        evidence: String::new(),
        fix: "let it run again, and find out whether the test or the code is wrong".to_owned(),
        rule: bending::ID.to_owned(),
        identity: None,
        ..old.clone()
    }
}
