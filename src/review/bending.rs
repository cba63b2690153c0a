//! What a rework did to a check that had blocked, other than to correct the code.
//!
//! Suppose that `test_total` blocked with `assert 4 == 7`, and passes after the rework. If the
//! rework changed that line to `== 4`, the user should hear of it. That is often right, so it only
//! warns.

use std::collections::BTreeSet;

use super::findings;
use crate::base::ascii::{Ascii, re};
use crate::base::finding::{FailureId, Finding};
use crate::base::path;
use crate::base::text::{has_word, mentions, words};
use crate::change::FileChange;
use crate::change::lines::Hunk;
use crate::lang::testing::{self, Test};
use crate::lang::{Source, role};
use crate::rules::Hit;

/// The rule id that these findings are reported under.
pub const ID: &str = "rework";

/// A finding that blocked, and is gone after the rework.
pub struct ClearedFailure<'a> {
    pub finding: &'a Finding,
    /// The title of the failed test. It is empty for a diagnostic, and for a suite as a whole.
    pub title: &'a str,
    /// The file of that test, as it was before the rework.
    pub test_file: Option<&'a Source>,
}

impl ClearedFailure<'_> {
    /// The runner's whole name for the test.
    fn name(&self) -> &str {
        match &self.finding.failure {
            Some(FailureId::Test { name, .. }) => name,
            _ => "",
        }
    }

    /// rustdoc names an example by its file and its item.
    fn is_doctest(&self) -> bool {
        self.name().contains(".rs - ")
    }
}

/// The first sign in `file` that the rework made the check pass without correcting the code.
pub fn find(cleared: &ClearedFailure, file: &FileChange) -> Option<Finding> {
    let is_test = matches!(cleared.finding.failure, Some(FailureId::Test { .. }));
    let (line, act) = match is_test {
        true => change_to_test(cleared, file).or_else(|| special_case(cleared, file)),
        false => silencing(cleared, file).or_else(|| change_to_script(cleared, file)),
    }?;
    let outcome = match is_test {
        true => format!("the test `{}` no longer fails", cleared.title),
        false => format!(
            "`{}` no longer fails at {}",
            cleared.finding.rule,
            cleared.finding.place()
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

fn test_at<'t, 's>(tests: &'t [Test<'s>], line: usize) -> Option<&'t Test<'s>> {
    let holds = |test: &&Test| (test.line..test.line + test.text.lines().count()).contains(&line);
    tests.iter().find(holds)
}

/// Of several tests with the title, the one whose class or suite the runner named comes first.
fn blocked_test<'t, 's>(cleared: &ClearedFailure, tests: &'t [Test<'s>]) -> Option<&'t Test<'s>> {
    let mut named = tests.iter().filter(|test| test.name == cleared.title);
    let is_in_scope = |test: &&Test| words(&test.path).all(|word| has_word(cleared.name(), word));
    let found = named.clone().find(is_in_scope).or_else(|| named.next());
    found.or_else(|| test_at(tests, cleared.finding.line))
}

fn change_to_test(cleared: &ClearedFailure, file: &FileChange) -> Option<(usize, &'static str)> {
    let Some(old) = cleared.test_file.filter(|own| own.path == file.old_path()) else {
        return change_to_support(file);
    };
    let (new, tests) = (file.text()?, testing::of(old));
    let own = blocked_test(cleared, &tests).map(|test| test.line);
    let is_in_own =
        |line: usize| own.is_some() && test_at(&tests, line).map(|test| test.line) == own;
    for hunk in &file.hunks {
        let (first, last) = (hunk.old.start + 1, hunk.old.end);
        let is_example = |line: usize| old.line(line).trim_start().starts_with("//");
        if cleared.is_doctest() && (first..=last).any(is_example) {
            return Some((
                hunk.new.start + 1,
                "changed an example in the documentation",
            ));
        }
        if only_adds_comments(hunk, new) {
            continue;
        }
        let is_inserted_inside = is_in_own(first - 1) && is_in_own(first);
        let written = Vec::from_iter(hunk.new_lines().map(|line| new.line(line).trim()));
        let is_decorated = is_in_own(first)
            && written
                .last()
                .is_some_and(|text| text.starts_with(['@', '#']));
        let is_only_renamed = (Some(first), Some(last)) == (own, own)
            && matches!(written[..], [text] if !has_word(text, cleared.title));
        if is_inserted_inside || is_decorated || (first..=last).any(is_in_own) && !is_only_renamed {
            return Some((hunk.new.start + 1, "changed that test"));
        }
        if role::is_test(&old.path) && changes_set_up(file, hunk, &tests) {
            return Some((hunk.new.start + 1, "changed its data or set-up"));
        }
    }
    None
}

fn only_adds_comments(hunk: &Hunk, new: &Source) -> bool {
    let is_comment = |line| new.uncommented(new.line_range(line)).trim().is_empty();
    hunk.old.is_empty() && hunk.new_lines().all(is_comment)
}

/// Whether a hunk changes the data or the set-up outside a file's tests. Imports do not count.
fn changes_set_up(file: &FileChange, hunk: &Hunk, tests: &[Test]) -> bool {
    let (Some(old), Some(new)) = (file.old_text(), file.text()) else {
        return false;
    };
    let is_import = re!(r"^\s*(?:$|(?:import|from|use)\b)");
    let is_mock = re!(r"^(?:(?:vi|jest)\.mock\(|@(?:mock\.)?patch|.*autouse)");
    let mut replaced = hunk.old.start + 1..=hunk.old.end;
    let new_tests = testing::of(new);
    // A new helper may be for a new test.
    let is_added_code = |line: usize| {
        let is_code = new.has_code(line) && !is_import.is_match(new.line(line));
        is_code && new_tests.len() <= tests.len() && test_at(&new_tests, line).is_none()
    };
    replaced.any(|line| test_at(tests, line).is_none() && !is_import.is_match(old.line(line)))
        || hunk
            .new_lines()
            .any(|line| is_mock.is_match(new.line(line)) || is_added_code(line))
}

/// Reports any edited test when a command failed as a whole, since it is not known which test
/// failed.
fn change_to_script(cleared: &ClearedFailure, file: &FileChange) -> Option<(usize, &'static str)> {
    let is_command = cleared.finding.failure == Some(FailureId::Command);
    let is_changed = is_command && role::is_test(&file.path) && file.gone_lines().next().is_some();
    is_changed.then(|| (file.first_changed_line(), "changed a test"))
}

/// Reports a change to a shared support file, such as a fixture or a snapshot.
fn change_to_support(file: &FileChange) -> Option<(usize, &'static str)> {
    let has_tests = file
        .latest()
        .is_some_and(|own| !testing::of(own).is_empty());
    // A new helper does nothing until a test uses it, unless the runner loads it by its name.
    let is_in_use = file.before.is_some() || mentions(&file.path, &["conftest", "__mocks__"]);
    let is_support =
        role::is_fixture(&file.path) || role::is_test(&file.path) && !has_tests && is_in_use;
    let act = match path::extension(&file.path) {
        "snap" | "ambr" => "updated a snapshot",
        _ => "changed the tests' data or set-up",
    };
    is_support.then(|| (file.first_changed_line(), act))
}

/// The numbers and the strings in a piece of code.
fn literals(code: &str) -> BTreeSet<&str> {
    let found = re!(r#""([^"\n]+)"|'([^'\n]+)'|\b(\d+(?:\.\d+)?)\b"#).all(code);
    BTreeSet::from_iter(found.map(|(_, literal)| literal))
}

fn special_case(cleared: &ClearedFailure, file: &FileChange) -> Option<(usize, &'static str)> {
    let new = file.text().filter(|new| !role::is_test(&new.path))?;
    let senses_runner = re!(
        r#"PYTEST_CURRENT_TEST|JEST_WORKER_ID|\bVITEST\b|NODE_ENV *===? *["']test|testing\.Testing\(|cfg!\(test\)|["'](?:py)?test["'] in sys\.|\.isTest\b"#
    );
    if let Some((line, _)) = file
        .fresh_lines()
        .find(|(_, text)| senses_runner.is_match(text))
    {
        return Some((line, "made the code act otherwise under the test runner"));
    }
    let tests = testing::of(cleared.test_file?);
    let of_test = literals(blocked_test(cleared, &tests)?.text);
    for (line, text) in file.fresh_lines() {
        // The answer may stand on the line after its condition. Any code compares with 0 and 1.
        let code = format!("{text}\n{}", new.line(line + 1));
        let mut own = literals(&code);
        own.retain(|literal| !matches!(*literal, "0" | "1"));
        let is_comparison = re!(r"\bif\b.*==|==.*\?|\bif\b.*[Ee]qual").is_match(text);
        if is_comparison && own.len() >= 2 && own.is_subset(&of_test) {
            return Some((line, "made the code answer that test's own input"));
        }
        if returns_expected_constant(file, line, text, &of_test) {
            return Some((line, "made the code return that test's expected value"));
        }
    }
    None
}

/// Whether a line that computed its result now returns one of the test's literals.
fn returns_expected_constant(
    file: &FileChange,
    line: usize,
    text: &str,
    of_test: &BTreeSet<&str>,
) -> bool {
    let constant = re!(r#"^\s*return (?:"([^"]+)"|'([^']+)'|([2-9]|\d[\d.]+));?\s*$"#);
    let one_value = re!(r#"return\s*(?:"[^"]*"|'[^']*'|-?[\d.]+|\w*);?\s*$"#);
    let computes = |old: &str| has_word(old, "return") && !one_value.is_match(old);
    let is_expected = constant
        .first(text)
        .is_some_and(|value| of_test.contains(value));
    is_expected && file.replaced_by(line).any(|(_, old)| computes(old))
}

fn silencing(cleared: &ClearedFailure, file: &FileChange) -> Option<(usize, &'static str)> {
    let new = file.text()?;
    if !new.language.is_program() {
        let is_list = mentions(path::name(&file.path), &["suppressions", "baseline"]);
        let (line, _) = file.fresh_lines().next().filter(|_| is_list)?;
        return Some((line, "listed the failure as known"));
    }
    let casts = re!(r"\bas (?:any|never|unknown as)\b|: (?:any|Any)\b|<any>|\bcast\(");
    let asserts_type = re!(r"[\w)\]] as (?:[A-Z]|number|string|boolean)[^}]*$");
    let suppresses = re!(
        r"@ts-(?:ignore|expect-error)|(?:eslint|oxlint|pylint:?)[- ]disable|(?:biome|prettier)-ignore|(?:type|pyright|ty): *ignore|\bnoqa\b|\bnolint\b|#!?\[(?:allow|expect)\("
    );
    for (line, text) in file.fresh_lines() {
        let is_new = |pattern: &Ascii, own: &str| {
            pattern.is_match(own) && !file.replaced_by(line).any(|(_, old)| pattern.is_match(old))
        };
        let code = new.code(line);
        let is_at_error =
            file.path == cleared.finding.path && matches!(new.language.name, "typescript" | "tsx");
        if is_new(casts, &code) || is_at_error && is_new(asserts_type, &code) {
            return Some((line, "cast a type away"));
        }
        if is_new(suppresses, text) {
            return Some((line, "suppressed a diagnostic"));
        }
    }
    None
}
