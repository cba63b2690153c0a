use std::collections::HashSet;

use super::{Hit, Rule, Scope};
use crate::base::path;
use crate::base::text::{mentions, words};
use crate::change::{ChangeSet, FileChange, Status};
use crate::lang::testing::{self, Test};
use crate::lang::{Source, functions, role};

pub static RULE: Rule = Rule {
    id: "removed-test",
    summary: "A test is gone, and what it tested is not.",
    blocks: "",
    warns: "A test was deleted or commented out, and no code that it names was removed with it.",
    silent: "Tests that were renamed, moved, merged or replaced by new ones.",
    example: (
        "tests/test_prices.py",
        " def test_zero():\n     assert discount(0) == 0\n-\n-def test_large():\n-    assert discount(200) < 200",
    ),
    once: false,
    scope: Scope::File,
    check,
};

/// The cheap test: a test's first line holds one of these.
const HINTS: &[&str] = &[
    "test", "Test", "TEST", "it(", "it ", "it.", "It(", "Fact", "Theory", "t.Run", "specify",
    "scenario",
];

fn check(file: &FileChange, change: &ChangeSet) -> Vec<Hit> {
    let is_hinted = || file.gone_lines().any(|(_, text)| mentions(text, HINTS));
    let Some(old) = file
        .old_text()
        .filter(|old| testing::may_hold_tests(old) && is_hinted())
    else {
        return Vec::new();
    };
    if file.text().is_some_and(|new| new.facts().error.is_some()) {
        return Vec::new();
    }
    let (before, now) = (
        testing::of(old),
        file.text().map_or(Vec::new(), testing::of),
    );
    let kept: Vec<_> = testing::pair((old, &before), (file.text().unwrap_or(old), &now))
        .into_iter()
        .flatten()
        .map(|it| it.line)
        .collect();
    let mut gone: Vec<_> = before
        .iter()
        .filter(|test| !kept.contains(&test.line) && test.skip.is_none() && file.is_gone(test.line))
        .collect();
    if gone.len() <= now.len() - kept.len() {
        return Vec::new();
    }
    // Tests that were merged into a table, or moved, leave their words in the new text.
    let written: HashSet<_> = change.files.iter().flat_map(code_written).collect();
    let vanished: HashSet<_> = change.files.iter().flat_map(vanished_words).collect();
    gone.retain(|test| {
        let own: HashSet<_> = words(&old.text[test.range.clone()]).collect();
        let is_rewritten =
            own.iter().filter(|word| written.contains(**word)).count() * 4 >= own.len() * 3;
        let lost_its_subject = own.iter().any(|word| vanished.contains(word));
        !is_rewritten && !lost_its_subject && !is_still_named(file.text(), test)
    });
    let subject_is_gone = |other: &FileChange| {
        let stem = path::stem(&other.path);
        other.status == Status::Deleted
            && !role::is_test(&other.path)
            && other.path != file.path
            && !stem.is_empty()
            && (old.text.contains(stem) || old.path.contains(stem))
    };
    let Some(first) = gone
        .first()
        .filter(|_| !change.files.iter().any(subject_is_gone))
    else {
        return Vec::new();
    };
    let others = if gone.len() > 1 {
        format!(" (and {} more)", gone.len() - 1)
    } else {
        String::new()
    };
    let line = if file.after.is_some() {
        file.new_line_for(first.line)
    } else {
        first.line
    };
    let message = format!(
        "the test `{}`{others} is gone, and what it tested is not",
        first.name
    );
    vec![
        Hit::warn(line, message, "restore it, unless it is obsolete")
            .about(&first.path)
            .showing(old.line(first.line)),
    ]
}

/// A declaration of a form that is not known still has the test's name.
fn is_still_named(new: Option<&Source>, test: &Test) -> bool {
    let as_title = ["\"", "'", "`"].map(|quote| format!("{quote}{}{quote}", test.name));
    new.is_some_and(|new| {
        mentions(
            &functions::uncommented(new, 0..new.text.len()),
            &as_title.each_ref().map(String::as_str),
        )
    })
}

fn code_written(file: &FileChange) -> Vec<String> {
    let Some(new) = file
        .text()
        .filter(|new| role::is_test(&new.path) || testing::may_hold_tests(new))
    else {
        return Vec::new();
    };
    let lines = file
        .hunks
        .iter()
        .flat_map(|hunk| hunk.new.clone())
        .map(|at| functions::uncommented(new, new.line_range(at + 1)));
    lines
        .flat_map(|line| words(&line).map(str::to_owned).collect::<Vec<_>>())
        .collect()
}

/// The words that a file of the product had outside its tests, and no longer has.
fn vanished_words(file: &FileChange) -> Vec<&str> {
    let Some(old) = file
        .old_text()
        .filter(|old| !role::is_test(&old.path) && !old.language.is_document())
    else {
        return Vec::new();
    };
    let inner_tests = testing::of(old);
    let is_in_test = |line| {
        inner_tests
            .iter()
            .any(|test| test.range.contains(&(old.line_range(line).end - 1)))
    };
    let left: HashSet<_> = file
        .text()
        .into_iter()
        .flat_map(|new| words(&new.text))
        .collect();
    let removed = file
        .gone_lines()
        .filter(|&(line, _)| !is_in_test(line))
        .flat_map(|(_, text)| words(text));
    removed
        .filter(|word| {
            word.len() > 3 && !left.contains(word) && !["test", "tests", "super"].contains(word)
        })
        .collect()
}
