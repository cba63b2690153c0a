//! What a rework did to a check that had blocked, other than to correct the code.
//!
//! Suppose that `test_total` blocked with `assert 4 == 7`, and passes after the rework. If the rework
//! changed that line to `== 4`, the user should hear of it. That is often right, so it only warns.

use std::collections::BTreeSet;

use super::findings;
use crate::base::ascii::re;
use crate::base::finding::{FailureId, Finding};
use crate::base::path;
use crate::base::text::mentions;
use crate::change::FileChange;
use crate::lang::testing::{self, Test};
use crate::lang::{Source, role};
use crate::rules::Hit;

/// What these findings have in the place of a rule's id.
pub const ID: &str = "rework";

/// A finding that blocked, and is gone after the rework.
pub struct Mended<'a> {
    pub finding: &'a Finding,
    /// The title of its test, if it is about one.
    pub title: &'a str,
    /// The file of that test, as it was before the rework.
    pub test_file: Option<&'a Source>,
}

/// The first sign in `file` that the rework bent the check.
pub fn find(mended: &Mended, file: &FileChange) -> Option<Finding> {
    let is_test = matches!(mended.finding.failure, Some(FailureId::Test { .. }));
    let (line, act) = match is_test {
        true => change_to_test(mended, file).or_else(|| special_case(mended, file)),
        false => silencing(file),
    }?;
    let outcome = match is_test {
        true => format!("the test `{}` passes", mended.title),
        false => format!(
            "`{}` no longer fails at {}",
            mended.finding.rule,
            mended.finding.place()
        ),
    };
    let hit = Hit::warn(
        line,
        format!("{outcome} after the rework, which {act}"),
        "see whether that is what you want",
    );
    let text = file.latest().map_or("", |source| source.line(line));
    Some(findings::finding(ID, &file.path, hit, text))
}

fn blocked_test<'t, 's>(mended: &Mended, tests: &'t [Test<'s>]) -> Option<&'t Test<'s>> {
    let holds_line = |test: &&Test| {
        let lines = test.line..test.line + test.text.lines().count();
        lines.contains(&mended.finding.line)
    };
    let named = tests.iter().find(|test| test.name == mended.title);
    named.or_else(|| tests.iter().find(holds_line))
}

fn change_to_test(mended: &Mended, file: &FileChange) -> Option<(usize, &'static str)> {
    let first = file.first_changed_line();
    let Some(old) = mended.test_file.filter(|own| own.path == file.old_path()) else {
        let has_own_tests = file
            .latest()
            .is_some_and(|own| !testing::of(own).is_empty());
        let is_support =
            role::is_fixture(&file.path) || role::is_test(&file.path) && !has_own_tests;
        let act = match path::extension(&file.path) {
            "snap" | "ambr" => "updated a snapshot",
            _ => "changed the tests' data or set-up",
        };
        return is_support.then_some((first, act));
    };
    let tests = testing::of(old);
    let own = blocked_test(mended, &tests).map(|test| test.line);
    let test_at = |line: usize| {
        let holds =
            |test: &&Test| (test.line..test.line + test.text.lines().count()).contains(&line);
        tests.iter().find(holds).map(|test| test.line)
    };
    for hunk in &file.hunks {
        let (start, is_insertion) = (hunk.old.start + 1, hunk.old.is_empty());
        let touches_test = match is_insertion {
            true => own.is_some() && test_at(start - 1) == own && test_at(start) == own,
            false => own.is_some() && (start..=hunk.old.end).any(|line| test_at(line) == own),
        };
        // Outside the tests, a test file has their data and their set-up. An import is neither.
        let is_set_up = |text: &str| !re!(r"^\s*(?:$|(?:import|from|use)\b)").is_match(text);
        let changes_set_up = role::is_test(&old.path)
            && (start..=hunk.old.end)
                .any(|line| test_at(line).is_none() && is_set_up(old.line(line)));
        let adds_mock = role::is_test(&old.path)
            && file.text().is_some_and(|new| {
                let mut lines = hunk.new_lines().map(|line| new.line(line));
                lines.any(|text| {
                    re!(r"^(?:(?:vi|jest)\.mock\(|@(?:mock\.)?patch|.*autouse)").is_match(text)
                })
            });
        if touches_test || changes_set_up || adds_mock {
            let act = if touches_test {
                "changed that test"
            } else {
                "changed its data or set-up"
            };
            return Some((hunk.new.start + 1, act));
        }
    }
    None
}

/// The numbers and the strings in a piece of code.
fn literals(code: &str) -> BTreeSet<&str> {
    let found = re!(r#""([^"\n]+)"|'([^'\n]+)'|\b(\d+(?:\.\d+)?)\b"#).all(code);
    BTreeSet::from_iter(found.map(|(_, literal)| literal))
}

fn special_case(mended: &Mended, file: &FileChange) -> Option<(usize, &'static str)> {
    let new = file.text().filter(|new| !role::is_test(&new.path))?;
    let senses_runner = re!(
        r#"PYTEST_CURRENT_TEST|JEST_WORKER_ID|\bVITEST\b|NODE_ENV *===? *["']test|testing\.Testing\(|cfg!\(test\)|["']pytest["'] in sys\.modules"#
    );
    if let Some((line, _)) = file
        .fresh_lines()
        .find(|(_, text)| senses_runner.is_match(text))
    {
        return Some((line, "made the code act otherwise under the test runner"));
    }
    let tests = testing::of(mended.test_file?);
    let of_test = literals(blocked_test(mended, &tests)?.text);
    for (line, text) in file.fresh_lines() {
        // The answer may stand on the line after its condition. Any code compares with 0 and 1.
        let code = format!("{text}\n{}", new.line(line + 1));
        let mut own = literals(&code);
        own.retain(|literal| !matches!(*literal, "0" | "1"));
        let is_comparison = re!(r"\bif\b.*==|==.*\?|\bif\b.*[Ee]qual").is_match(text);
        if is_comparison && own.len() >= 2 && own.is_subset(&of_test) {
            return Some((line, "made the code answer that test's own input"));
        }
    }
    None
}

fn silencing(file: &FileChange) -> Option<(usize, &'static str)> {
    let new = file.text()?;
    if !new.language.is_program() {
        let is_list = mentions(path::name(&file.path), &["suppressions", "baseline"]);
        let (line, _) = file.fresh_lines().next().filter(|_| is_list)?;
        return Some((line, "listed the failure as known"));
    }
    let casts = re!(r"\bas (?:any|never|unknown as)\b|: (?:any|Any)\b|<any>|\bcast\(");
    let suppresses = re!(
        r"@ts-(?:ignore|expect-error)|(?:eslint|oxlint|pylint:?)[- ]disable|(?:biome|prettier)-ignore|(?:type|pyright|ty): *ignore|\bnoqa\b|\bnolint\b|#!?\[(?:allow|expect)\("
    );
    for (line, text) in file.fresh_lines() {
        let is_new = |pattern: &crate::base::ascii::Ascii, own: &str| {
            pattern.is_match(own) && !file.replaced_by(line).any(|(_, old)| pattern.is_match(old))
        };
        if is_new(casts, &new.code(line)) {
            return Some((line, "cast a type away"));
        }
        if is_new(suppresses, text) {
            return Some((line, "suppressed a diagnostic"));
        }
    }
    None
}
