//! What became of each failing test before the change.
//!
//! A name alone does not identify a test. A red test may be renamed or moved, a new row of a table
//! renumbers the rows below it, and some ids are random. So failures are paired by their output
//! too. If `test_rows[1]` failed with `assert 2 == 9`, and now `test_rows[2]` does, that is one old
//! failure.

use std::collections::{HashMap, HashSet, VecDeque};

use super::renames::{self, Renames};
use crate::base::text::words;
use crate::change::ChangeSet;
use crate::checks::formats::failure;
use crate::checks::results::{FailedTest, Results, Test};
use crate::checks::run::Run;
use crate::project::holds;

#[derive(Clone, Copy)]
pub enum Before<'a> {
    Passed,
    /// At the same place, and in the same way.
    FailedAlike(&'a FailedTest),
    FailedOtherwise(&'a FailedTest),
    /// A case of a table that the change wrote into. No line spells its name.
    NewCase,
    Absent,
    /// There is no baseline.
    Unknown,
}

pub struct History<'a> {
    before: &'a Results,
    change: &'a ChangeSet,
    renames: &'a Renames,
}

/// How two failures may resemble each other, from the closest likeness on.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    Same,
    /// The same output from another case of the same table.
    Renumbered,
    /// The same output from a test that had another name or file.
    Renamed,
    SameTest,
    /// The change edited the line that names the test.
    Retitled,
    /// A test of the same name that was in another file.
    Moved,
}

/// A failure, with its test under the name that it had before the change.
struct Compared<'a> {
    failed: &'a FailedTest,
    test: Test,
    /// The test's name with the change's renames undone.
    old_name: String,
    normalised_output: String,
    /// The other run has a test of this very name.
    is_in_both_runs: bool,
}

impl<'a> History<'a> {
    pub fn new(before: &'a Run, change: &'a ChangeSet, renames: &'a Renames) -> Self {
        let before = &before.results;
        Self {
            before,
            change,
            renames,
        }
    }

    /// Returns the history of each failing test in `now`, in the same order.
    pub fn of(&self, now: &Results) -> Vec<Before<'a>> {
        let mut suites = HashMap::new();
        let mut earlier = |test: &Test| {
            let old = suites.entry(test.suite.clone());
            Test::new(
                old.or_insert_with(|| renames::old_path(self.change, &test.suite).to_owned()),
                &test.name,
            )
        };
        let old_tests: HashSet<_> = self.before.tests().cloned().collect();
        let new_tests: HashSet<_> = now.tests().map(&mut earlier).collect();
        let olds = self
            .before
            .failed
            .iter()
            .map(|old| self.compared(old, old.test.clone(), &new_tests));
        let olds: Vec<_> = olds.collect();
        let news = now
            .failed
            .iter()
            .map(|new| self.compared(new, earlier(&new.test), &old_tests));
        let news: Vec<_> = news.collect();

        let (paired, unpaired) = self.pair(&olds, &news);
        let passes = Passes::of(self.before, unpaired);
        let histories = paired.into_iter().zip(&news);
        histories
            .map(|(paired, new)| paired.unwrap_or_else(|| self.of_unpaired(new, &passes)))
            .collect()
    }

    fn compared<'f>(
        &self,
        failed: &'f FailedTest,
        test: Test,
        others: &HashSet<Test>,
    ) -> Compared<'f> {
        Compared {
            failed,
            old_name: self.renames.undo(&test.name),
            normalised_output: self.renames.undo(&normalised_output(failed)),
            is_in_both_runs: others.contains(&test),
            test,
        }
    }

    /// The history of each new failure that has an old one, and the old failures that are left.
    fn pair(
        &self,
        olds: &[Compared<'a>],
        news: &[Compared],
    ) -> (Vec<Option<Before<'a>>>, Vec<&'a FailedTest>) {
        use Likeness::{Moved, Renamed, Renumbered, Retitled, Same, SameTest};
        let mut paired = vec![None; news.len()];
        let mut is_left = vec![true; olds.len()];
        for likeness in [Same, Renumbered, Renamed, SameTest, Retitled, Moved] {
            let mut candidates: HashMap<_, VecDeque<usize>> = HashMap::new();
            for (index, old) in olds.iter().enumerate().filter(|&(index, _)| is_left[index]) {
                if let Some(key) = self.key(likeness, old) {
                    candidates.entry(key).or_default().push_back(index);
                }
            }
            for (new, history) in news
                .iter()
                .zip(&mut paired)
                .filter(|(_, history)| history.is_none())
            {
                let alike = self
                    .key(likeness, new)
                    .and_then(|key| candidates.get_mut(&key));
                let Some(index) = alike.and_then(VecDeque::pop_front) else {
                    continue;
                };
                is_left[index] = false;
                let old = &olds[index];
                *history = Some(
                    match is_same_but_for_values(&old.normalised_output, &new.normalised_output)
                        && self.is_same_place(old.failed, new.failed)
                    {
                        true => Before::FailedAlike(old.failed),
                        false => Before::FailedOtherwise(old.failed),
                    },
                );
            }
        }
        let left = olds.iter().zip(is_left).filter(|(_, is_left)| *is_left);
        (paired, left.map(|(old, _)| old.failed).collect())
    }

    fn key<'k>(&self, likeness: Likeness, compared: &'k Compared) -> Option<[&'k str; 3]> {
        let (Test { suite, name }, normalised_output) =
            (&compared.test, &compared.normalised_output);
        let is_edited = self.change.file_ever_at(suite).is_some();
        // A test cannot get another name or file unless the change touches its file.
        let file = &compared.failed.path;
        let may_have_moved = !compared.is_in_both_runs
            && (is_edited || file.is_empty() || self.change.file_ever_at(file).is_some());
        match likeness {
            Likeness::Same => Some([suite, name, normalised_output]),
            Likeness::Renumbered if is_edited || !compared.is_in_both_runs => {
                Some([suite, compared.test.table()?, normalised_output])
            }
            Likeness::Renamed if may_have_moved && !normalised_output.is_empty() => {
                Some(["", "", normalised_output])
            }
            Likeness::SameTest => Some([suite, name, ""]),
            Likeness::Retitled if may_have_moved => Some([suite, &compared.old_name, ""]),
            Likeness::Moved if may_have_moved && !name.is_empty() => Some(["", name, ""]),
            _ => None,
        }
    }

    fn is_same_place(&self, old: &FailedTest, new: &FailedTest) -> bool {
        match self.change.file(&new.path) {
            None => old.path != new.path || old.line == new.line,
            Some(file) => {
                let is_rewritten = file.hunk_at(new.line).is_some();
                file.old_path() != old.path
                    || is_rewritten
                    || file.new_line_for(old.line) == new.line
            }
        }
    }

    fn of_unpaired(&self, new: &Compared, passes: &Passes) -> Before<'a> {
        let (suite, own) = (new.test.suite.as_str(), &new.failed.test);
        let has_passed = match new.test.name.as_str() {
            // The suite could be loaded, even if all its tests then failed.
            _ if new.failed.stops_suite => passes.loaded.contains(suite),
            "" if suite.is_empty() => !passes.suites.is_empty(),
            "" => passes.suites.contains(suite),
            _ => passes.tests.contains(&new.test),
        };
        if has_passed {
            return Before::Passed;
        }
        // An old failure of the suite may only have got another name.
        if !passes.suites.contains(suite) || passes.suites_with_lost_failure.contains(suite) {
            return Before::Absent;
        }
        // A documentation test is named after the file that holds it.
        let holders = [
            own.suite.as_str(),
            own.name.split(' ').next().unwrap_or_default(),
        ];
        let mut files = holders
            .into_iter()
            .filter_map(|path| self.change.file(path));
        if files.any(|file| file.fresh_lines().next().is_some()) {
            Before::NewCase
        } else if own
            .table()
            .is_some_and(|table| passes.tables.contains(&(suite, table)))
        {
            Before::Passed
        } else {
            Before::Absent
        }
    }
}

/// What passed before the change.
struct Passes<'a> {
    tests: HashSet<&'a Test>,
    suites: HashSet<&'a str>,
    /// The suites in which any test ran. The empty name stands for the whole run.
    loaded: HashSet<&'a str>,
    /// The parametrised tests, each with its suite.
    tables: HashSet<(&'a str, &'a str)>,
    /// The suites with an old failure that no new one was paired with.
    suites_with_lost_failure: HashSet<&'a str>,
}

impl<'a> Passes<'a> {
    fn of(before: &'a Results, unpaired: Vec<&'a FailedTest>) -> Self {
        let passed = || before.passed.iter();
        Self {
            tests: passed().collect(),
            loaded: before
                .tests()
                .filter(|test| !test.name.is_empty())
                .flat_map(|test| [test.suite.as_str(), ""])
                .collect(),
            suites: passed().map(|test| test.suite.as_str()).collect(),
            tables: passed()
                .filter_map(|test| Some((test.suite.as_str(), test.table()?)))
                .collect(),
            suites_with_lost_failure: unpaired.iter().map(|old| old.test.suite.as_str()).collect(),
        }
    }
}

/// The output without the lines that name the test, and without times and line numbers.
fn normalised_output(failed: &FailedTest) -> String {
    let title = failed.test.title();
    let lines = failed
        .failure
        .output
        .lines()
        .filter(|line| title.is_empty() || !holds(line, title));
    Vec::from_iter(lines.map(failure::without_varying_parts)).join("\n")
}

/// An assertion that fails with other values, such as a time or a random id, fails in the same way.
fn is_same_but_for_values(one: &str, other: &str) -> bool {
    let is_text = |word: &&str| {
        !word.contains(|c: char| c.is_ascii_digit()) && !word.chars().all(|c| c.is_ascii_hexdigit())
    };
    words(one).filter(is_text).eq(words(other).filter(is_text))
}

/// The failure of `test` in another run of the same version. A case whose id is random is found by
/// its table.
pub fn find<'r>(test: &Test, results: &'r Results) -> Option<&'r FailedTest> {
    let exact = results.failed.iter().find(|failed| failed.test == *test);
    if exact.is_some() || test.table().is_none() || results.passed.contains(test) {
        return exact;
    }
    let mut failed = results.failed.iter();
    failed.find(|failed| failed.test.suite == test.suite && failed.test.table() == test.table())
}
