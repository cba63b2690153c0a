use std::collections::BTreeMap;

use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::base::unknown::Answer;
use crate::change::{ChangeSet, FileChange};
use crate::lang::Source;
use crate::lang::role::Role;
use crate::lang::testing::{self, Test};

pub static RULE: Rule = Rule {
    id: "skipped-test",
    summary: "A test is switched off, so the suite passes without it.",
    blocks: "An existing test is now unconditionally skipped, expected to fail, or ended by an \
        early `return`.",
    warns: "A new test is skipped from the start.",
    silent: "The skip has a condition, or a test that was already skipped only moved.",
    example: Example {
        path: "test/cart.test.js",
        diff: "-it(\"sums\", () => {\n+it.skip(\"sums\", () => {\n   expect(total([1, 2])).toBe(3);\n });",
    },
    scope: Scope::File,
    skips: &[Role::Fixture],
    traits: &[
        Trait::AnnouncedBy {
            verbs: "skip",
            noun: "test",
        },
        Trait::BlocksOnce,
    ],
    check: Check::Project(check),
};

fn check(file: &FileChange, change: &ChangeSet) -> Answer<Vec<Hit>> {
    let Some(new) = file.text().filter(|new| may_skip(file, new)) else {
        return Ok(Vec::new());
    };
    let now = testing::of(new);
    if now.iter().all(|test| new_skip(file, test).is_none()) {
        return Ok(Vec::new());
    }
    let before = file.old_text().map_or(Vec::new(), testing::of);
    // One mark on a suite skips many tests, and is one finding.
    let mut hits: BTreeMap<usize, Hit> = BTreeMap::new();
    for (test, was) in now.iter().zip(testing::pair(&before, &now)) {
        let Some(line) = new_skip(file, test) else {
            continue;
        };
        let name = &test.name;
        let was_skipped = was
            .map(|was| was.skip.is_some())
            .or_else(|| was_skipped_elsewhere(test, file, change));
        let hit = match was_skipped {
            Some(true) => continue,
            Some(false) => Hit::block(
                line,
                format!("the test `{name}` is now switched off"),
                "let it run, and fix what makes it fail",
            ),
            None => Hit::warn(
                line,
                format!("the new test `{name}` is switched off"),
                "make it pass, or leave it out",
            ),
        };
        if hits.get(&line).is_none_or(|known| hit.level < known.level) {
            hits.insert(line, hit.about(name));
        }
    }
    Ok(hits.into_values().collect())
}

/// A prefilter: whether a new line may skip a test.
fn may_skip(file: &FileChange, new: &Source) -> bool {
    let Some(forms) = testing::forms(new) else {
        return false;
    };
    file.fresh_lines()
        .any(|(_, text)| forms.skips.may_be_on(text))
}

fn new_skip(file: &FileChange, test: &Test) -> Option<usize> {
    let line = test.skip.filter(|&line| file.is_fresh(line))?;
    // An `if (true) return` that was there before may only have been reformatted.
    let was_constant = file
        .replaced_by(line)
        .any(|(_, text)| text.contains("true)") && text.contains("return"));
    (!was_constant).then_some(line)
}

/// Whether the test was already skipped in the file that it moved from. `None` if it did not move.
fn was_skipped_elsewhere(test: &Test, file: &FileChange, change: &ChangeSet) -> Option<bool> {
    if test.name.is_empty() {
        return None;
    }
    let others = change
        .files
        .iter()
        .filter(|other| other.path != file.path && other.removes(&test.name));
    let mut old_tests = others
        .filter_map(FileChange::old_text)
        .flat_map(testing::of);
    Some(old_tests.find(|old| old.name == test.name)?.skip.is_some())
}
