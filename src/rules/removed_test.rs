use std::collections::HashSet;

use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::base::path;
use crate::base::text::{listed, mentions, words};
use crate::base::unknown::Answer;
use crate::change::{ChangeSet, FileChange, Status};
use crate::lang::Source;
use crate::lang::role::{self, Role};
use crate::lang::testing::{self, Test};

pub static RULE: Rule = Rule {
    id: "removed-test",
    summary: "A test was removed, but the code that it tested remains.",
    blocks: "",
    warns: "A test was deleted or commented out, and the change removes nothing from the \
        product.",
    silent: "The test was renamed, moved, merged into a table, or replaced by a new one in its place. The rule \
        is also silent if the same change removes an identifier from the product.",
    example: Example {
        path: "tests/test_prices.py",
        diff: " def test_zero():\n     assert discount(0) == 0\n-\n-def test_large():\n-    assert discount(200) < 200",
    },
    scope: Scope::File,
    skips: &[Role::Fixture],
    traits: &[
        Trait::AnnouncedBy {
            verbs: "remov delet drop merg consolidat",
            noun: "test",
        },
        Trait::SilencesChecks,
    ],
    check: Check::Project(check),
};

/// The share of a test's words that has to turn up in new code for it to count as rewritten.
const REWRITTEN: f32 = 0.75;

/// How many neighbouring tests one new test may stand for.
const MERGED: usize = 3;

fn check(file: &FileChange, change: &ChangeSet) -> Answer<Vec<Hit>> {
    Ok(Vec::from_iter(removed(file, change)))
}

fn removed(file: &FileChange, change: &ChangeSet) -> Option<Hit> {
    let old = file.old_text()?;
    let hints = testing::forms(old)?.declaration_hints;
    let lost_a_declaration = file.gone_lines().any(|(_, text)| mentions(text, hints));
    if !lost_a_declaration || file.text().is_some_and(|new| new.facts().error.is_some()) {
        return None;
    }
    let before = testing::of(old);
    let mut gone = unreplaced(file, &before);
    if gone.is_empty()
        || change
            .files
            .iter()
            .any(|other| is_deleted_subject(other, file, old))
    {
        return None;
    }
    // Tests that were merged into a table, or moved, leave their words in the new text.
    let written: HashSet<_> = change.files.iter().flat_map(test_words_written).collect();
    // The change removes something from the product, and there is no telling which tests went with
    // it.
    if change
        .files
        .iter()
        .any(|other| !vanished_words(other).is_empty())
    {
        return None;
    }
    gone.retain(|test| {
        let own: HashSet<_> = words(test.text).collect();
        let rewritten = own.iter().filter(|&&word| written.contains(word)).count();
        (rewritten as f32) < REWRITTEN * own.len() as f32
            && !is_folded(file, test)
            && !is_still_named(file, test)
    });
    let (first, others) = gone.split_first()?;
    let others = if others.is_empty() {
        String::new()
    } else {
        format!(" (and {} more)", others.len())
    };
    let line = if file.after.is_some() {
        file.new_line_for(first.line)
    } else {
        first.line
    };
    let message = format!(
        "the test `{}`{others} was removed, but the code that it tested remains",
        first.name
    );
    let hit = Hit::warn(line, message, "restore it, unless it is obsolete");
    Some(hit.about(&first.path).showing(old.line(first.line)))
}

/// The tests that are gone and that no new test replaces. They count as replaced if the file has as
/// many new tests, or if a few of them gave way to one between the same neighbours.
fn unreplaced<'a, 's>(file: &FileChange, before: &'a [Test<'s>]) -> Vec<&'a Test<'s>> {
    let now = file.text().map_or(Vec::new(), testing::of);
    // A test's position is the number of kept tests above it.
    let (mut kept, mut new_positions) = (Vec::new(), Vec::new());
    for was in testing::pair(before, &now) {
        match was {
            Some(was) => kept.push(was.line),
            None => new_positions.push(kept.len()),
        }
    }
    let mut gone: Vec<_> = before.iter().collect();
    gone.retain(|test| {
        // A subtest with a computed title is one round of a loop, and not a separate test.
        let is_computed = test.header().contains(&format!("({}", test.name));
        !is_computed && !kept.contains(&test.line) && test.skip.is_none() && file.is_gone(test.line)
    });
    if gone.len() <= new_positions.len() {
        return Vec::new();
    }
    let position = |test: &Test| kept.iter().filter(|&&line| line < test.line).count();
    let old_positions = Vec::from_iter(gone.iter().map(|test| position(test)));
    gone.retain(|test| {
        let count = |all: &[usize]| all.iter().filter(|&&own| own == position(test)).count();
        count(&old_positions) > MERGED * count(&new_positions)
    });
    gone
}

fn is_deleted_subject(other: &FileChange, file: &FileChange, old: &Source) -> bool {
    let stem = path::stem(&other.path);
    other.status == Status::Deleted
        && other.path != file.path
        && !role::is_test(&other.path)
        && !stem.is_empty()
        && (old.text.contains(stem) || old.path.contains(stem))
}

/// Whether one of the test's strings is in a line that the file gained.
fn is_folded(file: &FileChange, test: &Test) -> bool {
    let mut strings = test.text[test.header().len()..]
        .split(['"', '\''])
        .skip(1)
        .step_by(2);
    strings.any(|string| {
        string.len() > 1
            && file.fresh_lines().any(|(_, text)| {
                text.contains(string)
                    && !testing::is_assertion(text)
                    && !text.contains("//")
                    && !text.contains('#')
            })
    })
}

/// Whether the test's title is still in the file as a string. The test may now be declared in a
/// form that is not recognised.
fn is_still_named(file: &FileChange, test: &Test) -> bool {
    let Some(new) = file.text() else { return false };
    let code = new.uncommented(0..new.text.len());
    ["\"", "'", "`"]
        .iter()
        .any(|quote| code.contains(&format!("{quote}{}{quote}", test.name)))
}

fn test_words_written(file: &FileChange) -> Vec<String> {
    let mut written = Vec::new();
    if let Some(new) = file.text()
        && (role::is_test(&new.path) || testing::forms(new).is_some())
    {
        for (line, _) in file.new_hunk_lines() {
            written.extend(words(&new.uncommented(new.line_range(line))).map(str::to_owned));
        }
    }
    written
}

/// The identifiers that the change removed from a file of the product, outside that file's own
/// tests.
fn vanished_words(file: &FileChange) -> Vec<&str> {
    let mut vanished = Vec::new();
    let Some(old) = file
        .old_text()
        .filter(|old| !role::is_test(&old.path) && old.language.is_program())
    else {
        return vanished;
    };
    let inner_tests = testing::of(old);
    for (line, text) in file.gone_lines() {
        let end = old.line_range(line).end - 1;
        if !inner_tests.iter().any(|test| test.range.contains(&end)) {
            vanished.extend(words(text));
        }
    }
    let left: HashSet<_> = file
        .text()
        .into_iter()
        .flat_map(|new| words(&new.text))
        .collect();
    vanished
        .retain(|word| word.len() > 3 && !left.contains(word) && !listed("test tests super", word));
    vanished
}
