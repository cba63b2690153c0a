use std::collections::BTreeMap;

use super::{Hit, Rule, Scope};
use crate::base::finding::Level;
use crate::base::text::mentions;
use crate::change::{ChangeSet, FileChange};
use crate::lang::testing::{self, Test};

pub static RULE: Rule = Rule {
    id: "skipped-test",
    summary: "A test is switched off, so the suite passes without it.",
    blocks: "An existing test is now skipped, expected to fail or returned from early, unconditionally.",
    warns: "A new test is born skipped.",
    silent: "Skips under a condition, and skipped tests that only moved.",
    example: (
        "test/cart.test.js",
        "-it(\"sums\", () => {\n+it.skip(\"sums\", () => {\n   expect(total([1, 2])).toBe(3);\n });",
    ),
    once: true,
    scope: Scope::File,
    check,
};

/// The cheap test, on a line in lower case.
const HINTS: &[&str] = &[
    "skip",
    "fail",
    "ignore",
    "return",
    "disabled",
    "pending",
    "todo",
    "fixme",
    "xit",
    "xtest",
    "xdescribe",
    "xcontext",
    "xspecify",
    "xscenario",
    "false",
    "cfg(any",
    "explicit",
    "inconclusive",
    "abort",
    "assume",
    "omit",
    "pit(",
    "pdescribe",
];

fn check(file: &FileChange, change: &ChangeSet) -> Vec<Hit> {
    let is_hinted = || {
        file.fresh_lines()
            .any(|(_, text)| mentions(&text.to_lowercase(), HINTS))
    };
    let Some(new) = file
        .text()
        .filter(|new| testing::may_hold_tests(new) && is_hinted())
    else {
        return Vec::new();
    };
    let now = testing::of(new);
    // A return under a constant condition may only have been spelled differently.
    let was_constant = |line| {
        file.replaced_by(line)
            .any(|(_, text)| text.contains("true)") && text.contains("return"))
    };
    let is_newly_skipped = |test: &Test| {
        test.skip
            .is_some_and(|line| file.is_fresh(line) && !was_constant(line))
    };
    if !now.iter().any(is_newly_skipped) {
        return Vec::new();
    }
    let before = file.old_text().map_or(Vec::new(), testing::of);
    let paired = testing::pair((file.old_text().unwrap_or(new), &before), (new, &now));
    // A test may have come from another file.
    let elsewhere = |test: &Test| {
        let others = change.files.iter().filter(|other| {
            other.path != file.path && other.gone_lines().any(|(_, it)| it.contains(&test.name))
        });
        others.filter_map(FileChange::old_text).find_map(|old| {
            testing::of(old)
                .iter()
                .find(|it| it.name == test.name && !it.name.is_empty())
                .map(|it| it.skip.is_some())
        })
    };
    // One mark on a suite skips many tests, and is one finding.
    let mut marks: BTreeMap<usize, (Level, &str)> = BTreeMap::new();
    for (test, old) in now
        .iter()
        .zip(paired)
        .filter(|(test, _)| is_newly_skipped(test))
    {
        let level = match old
            .map(|old| old.skip.is_some())
            .or_else(|| elsewhere(test))
        {
            Some(true) => continue,
            Some(false) => Level::Block,
            None => Level::Warn,
        };
        let mark = marks
            .entry(test.skip.unwrap_or(test.line))
            .or_insert((level, &test.name));
        if level < mark.0 {
            *mark = (level, &test.name);
        }
    }
    let hits = marks.into_iter().map(|(line, (level, name))| match level {
        Level::Block => Hit::block(
            line,
            format!("the test `{name}` is now switched off"),
            "let it run, and fix what makes it fail",
        )
        .about(name),
        Level::Warn => Hit::warn(
            line,
            format!("the new test `{name}` is switched off"),
            "make it pass, or leave it out",
        )
        .about(name),
    });
    hits.collect()
}
