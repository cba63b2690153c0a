//! What became of the checks' findings that blocked a turn.
//!
//! A finding that is gone is not always fixed. A test may no longer run, or the rework may have
//! bent it. A rework that changes nothing has declined, and is not sent back again.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::disk;
use crate::base::finding::{FailureId, Finding, Level, Unchecked};
use crate::change::FileChange;
use crate::checks;
use crate::lang::{Source, testing};
use crate::project::holds;
use crate::review::Review;
use crate::review::bending::{self, ClearedFailure};
use crate::state::Session;
use crate::tree::moment::Moment;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Blocks {
    findings: Vec<Finding>,
    /// The working tree at the first block by a check, and at the last block.
    at_first: Option<Moment>,
    at_last: Option<Moment>,
}

impl Blocks {
    pub fn add(&mut self, review: &Review, session: &Session, home: &Path) {
        for finding in review.at(Level::Block) {
            if finding.is_from_check() && !self.has(finding) {
                self.findings.push(finding.clone());
            }
        }
        if !self.findings.is_empty() {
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
    /// bent.
    pub fn follow_up(&self, review: &mut Review, session: &Session, home: &Path) {
        let is_gone = |old: &&Finding| review.lines_of(old).is_empty() && review.has_covered(old);
        let gone = Vec::from_iter(self.findings.iter().filter(is_gone));
        let Some(first) = gone.first() else { return };
        let moment = self.at_first.as_ref();
        let Some(rework) = moment.and_then(|moment| moment.changes(session, &review.files)) else {
            let reason = format!(
                "`{}` no longer fails, but too much is uncommitted to tell what the rework changed",
                first.rule
            );
            return review.unchecked.push(Unchecked::new(&first.path, reason));
        };
        let mut added: Vec<Finding> = Vec::new();
        for old in gone {
            let title = match &old.failure {
                Some(FailureId::Test { name, .. }) => checks::title_of(name),
                _ => "",
            };
            if !title.is_empty() && !review.has_run(old, title) && !is_retitled(old, title, &rework)
            {
                added.push(no_longer_runs(old, title));
                continue;
            }
            let test_file = file_before(&test_path(old, home), &rework, home);
            let gone_finding = ClearedFailure {
                finding: old,
                title,
                test_file: test_file.as_ref().filter(|_| !title.is_empty()),
            };
            for sign in rework
                .iter()
                .filter_map(|file| bending::find(&gone_finding, file))
            {
                // A rule may have reported the same line already.
                let mut known = added.iter().chain(&review.findings);
                if known.all(|own| own.place() != sign.place()) {
                    added.push(sign);
                }
            }
        }
        review.findings.extend(added);
    }
}

/// The file that holds a finding's test. The finding itself points to where the test failed, which
/// may be in the code under test.
fn test_path(finding: &Finding, home: &Path) -> String {
    match &finding.failure {
        Some(FailureId::Test {
            suite: Some(suite), ..
        }) if home.join(suite).is_file() => suite.clone(),
        _ => finding.path.clone(),
    }
}

fn file_before(path: &str, rework: &[FileChange], home: &Path) -> Option<Source> {
    match rework.iter().find(|file| file.path == path) {
        Some(file) => Some(Source::new(path, file.before.as_ref()?.bytes())),
        None => Some(Source::new(path, disk::read(&home.join(path)).bytes()?)),
    }
}

/// Whether the rework put another test in the place of this one, which is a change to that test.
fn is_retitled(finding: &Finding, title: &str, rework: &[FileChange]) -> bool {
    let has_other_title = |file: &FileChange| {
        let count = |source: Option<&Source>| source.map_or(0, |own| testing::of(own).len());
        file.text().is_some_and(|new| !holds(&new.text, title))
            && count(file.text()) >= count(file.old_text()).max(1)
    };
    let mut own = rework.iter().filter(|file| file.path == finding.path);
    own.any(has_other_title)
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
