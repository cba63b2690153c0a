use std::collections::BTreeSet;

use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::base::ascii::re;
use crate::base::path;
use crate::base::text::{has_word, listed, mentions, name_parts};
use crate::base::unknown::Answer;
use crate::change::{ChangeSet, FileChange};
use crate::lang::functions::{self, Function};
use crate::lang::role::{self, Role};
use crate::lang::testing::{self, Assertions, Test};
use crate::lang::{Files, Source, tree};

pub static RULE: Rule = Rule {
    id: "gutted-test",
    summary: "A test still runs, but can no longer fail.",
    blocks: "An existing test lost all of its assertions, they became always true, or their \
        failure is now caught and ignored.",
    warns: "A test lost its own assertions, but still calls a helper in another file that \
        asserts.",
    silent: "Only an expected value changed, the assertions moved to a helper, or the test only \
        ever checked that nothing is thrown. The rule is also silent if the test calls a new \
        function, since that may assert.",
    example: Example {
        path: "tests/test_sort.py",
        diff: " def test_sorts():\n     result = sorted([2, 1])\n-    assert result == [1, 2]\n+    assert True",
    },
    scope: Scope::File,
    skips: &[Role::Fixture],
    traits: &[Trait::BlocksOnce],
    check: Check::Project(check),
};

/// Calls that check nothing.
const HARMLESS: &str = "print println eprintln printf Println Printf Log Logf log info debug warn \
    warning WriteLine puts p dbg drop format str repr len Ok if for while function return catch";

fn check(file: &FileChange, change: &ChangeSet) -> Answer<Vec<Hit>> {
    let (Some(old), Some(new)) = (file.old_text(), file.text()) else {
        return Ok(Vec::new());
    };
    if testing::forms(old).is_none()
        || !may_change_assertions(file)
        || new
            .tree()
            .is_none_or(|root| root.has_error() && !new.parses())
    {
        return Ok(Vec::new());
    }
    let (before, now) = (testing::of(old), testing::of(new));
    let mut suspects = Vec::new();
    for (test, was) in now.iter().zip(testing::pair(&before, &now)) {
        if let Some(was) = was
            && test.skip.is_none()
            && was.path == test.path
            && was.text != test.text
            && !still_fails_on_errors(new, was, test)
            && testing::surely_asserts(old, was.body)
        {
            suspects.extend(suspect(new, test, &Assertions::of(old, was.body)));
        }
    }
    if suspects.is_empty() {
        return Ok(Vec::new());
    }
    let own_helpers = asserting_functions(new);
    suspects.retain(|suspect| !checks_elsewhere(new, suspect.test, &own_helpers));
    let calls = BTreeSet::from_iter(suspects.iter().flat_map(|own| own.calls.iter().cloned()));
    let helpers = helpers_in_other_files(new, &Vec::from_iter(calls), &change.after)?;
    Ok(suspects.iter().map(|own| hit(own, &helpers)).collect())
}

/// A test that had assertions, and has none left that can fail.
struct Suspect<'t> {
    test: &'t Test<'t>,
    /// The functions that the test still calls, any of which may assert.
    calls: Vec<String>,
    /// The line of an assertion that is always true.
    always_true: Option<usize>,
}

/// A prefilter: whether a changed line asserts, catches an error, or comments code out.
fn may_change_assertions(file: &FileChange) -> bool {
    let mut lines = file.old_hunk_lines().chain(file.new_hunk_lines());
    lines.any(|(_, text)| {
        testing::is_assertion(text) || mentions(text, &["except", "catch", "/*", "\"\"\""])
    })
}

/// Whether the test still checks what it did without an assertion. A test that only asserted that
/// nothing is thrown fails if its code throws, and so does one that propagates errors with `?`.
fn still_fails_on_errors(new: &Source, was: &Test, test: &Test) -> bool {
    let about_errors = re!(
        r"\.not\.toThrow|[dD]oesNotThrow|not_to raise|assert_nothing_raised|\bfail\(|\braises\("
    );
    let mut asserting = was.text.lines().filter(|line| testing::is_assertion(line));
    let runs_code = testing::calls(new, test.body)
        .iter()
        .any(|name| !listed(HARMLESS, name) && was.text.contains(name));
    runs_code
        && !testing::is_assertion(test.body_text())
        && asserting.all(|line| about_errors.is_match(line))
        || test.text.matches(")?;").count() > was.text.matches(")?;").count()
}

fn suspect<'t>(new: &Source, test: &'t Test<'t>, had: &Assertions) -> Option<Suspect<'t>> {
    let has = Assertions::of(new, test.body);
    if had.real == 0 || has.real > 0 {
        return None;
    }
    let mut calls = Vec::from_iter(has.calls.into_iter().filter(|name| !listed(HARMLESS, name)));
    calls.sort();
    let calls_something_new = calls.iter().any(|name| !had.calls.contains(name));
    (!calls_something_new || has.always_true.is_some()).then_some(Suspect {
        test,
        calls,
        always_true: has.always_true,
    })
}

fn hit(suspect: &Suspect, helpers: &[String]) -> Hit {
    let (test, name) = (suspect.test, &suspect.test.name);
    let fix = "restore its assertions, and fix what makes them fail; `stopgate diff` shows them";
    let hit = if let Some(helper) = suspect.calls.iter().find(|call| helpers.contains(call)) {
        let message =
            format!("the test `{name}` lost its own assertions; only `{helper}` can still fail it");
        Hit::warn(test.line, message, fix)
    } else if let Some(line) = suspect.always_true {
        let message = format!("the test `{name}` now asserts only what is always true");
        Hit::block(line, message, fix)
    } else {
        let message = format!("the test `{name}` has no assertion left that can fail");
        Hit::block(test.line, message, fix)
    };
    hit.about(&test.path)
}

/// Whether a helper in the same file, an attribute or a callback does the checking.
fn checks_elsewhere(source: &Source, test: &Test, helpers: &[&str]) -> bool {
    let code = source.code_in(test.body.byte_range());
    let header = source.code_in(test.range.start..test.body.start_byte());
    let expects_outcome = re!(r"should_panic|[eE]xpected\w* *=|ExpectedException|\braises *[(=]");
    expects_outcome.is_match(&header)
        || test.text.contains("@ts-expect-error")
        || re!(r"[,(:]\s*done\s*[,)}]").is_match(&code)
        || helpers
            .iter()
            .any(|name| *name != test.name && has_word(&code, name))
}

/// The names of the functions in `source` that assert. A function of the tests may do so through
/// another one. The code under test, where it shares their file, has to do so itself.
fn asserting_functions(source: &Source) -> Vec<&str> {
    let mut others = functions::of(source);
    let mut names: Vec<&str> = Vec::new();
    loop {
        let known = names.clone();
        others.retain(|function| {
            let calls = testing::calls(source, function.body);
            let asserts = testing::surely_asserts(source, function.body)
                || known.iter().any(|&name| calls.contains(name)) && is_of_tests(source, function);
            if asserts {
                names.push(function.name);
            }
            !asserts
        });
        if names.len() == known.len() {
            return names;
        }
    }
}

fn is_of_tests(source: &Source, function: &Function) -> bool {
    is_tests_file(&source.path) || testing::is_test_code(source, tree::line(function.node))
}

fn is_tests_file(path: &str) -> bool {
    role::is_test(path) || name_parts(path).any(|part| part.starts_with("test"))
}

/// The asserting functions of the other test files that mention one of `calls`. Only its name links
/// a call to such a function, so the link is not proven.
fn helpers_in_other_files(
    source: &Source,
    calls: &[String],
    files: &dyn Files,
) -> Answer<Vec<String>> {
    let mut helpers = Vec::new();
    let own_extension = [path::extension(&source.path)];
    let modules = source.language.modules;
    let extensions = modules.map_or(&own_extension[..], |modules| modules.extensions);
    for path in files.mentioning(calls, extensions)? {
        if may_hold_helpers(&path, source)
            && let Some(other) = files.read(&path)?
        {
            helpers.extend(asserting_functions(&other).into_iter().map(str::to_owned));
        }
    }
    Ok(helpers)
}

/// Whether the file at `path` belongs to the tests, and `user` can reach its functions. In a
/// language that imports files, `user` has to name the module.
fn may_hold_helpers(path: &str, user: &Source) -> bool {
    let is_named = user.text.contains(path::stem(path));
    let is_reached = match (user.language.modules, role::is_named_as_test(path)) {
        _ if path::stem(path) == "conftest" => path::is_within(&user.path, path::folder(path)),
        (Some(modules), _) => user.text.contains(modules.name_of(path)),
        (None, true) => is_named || path::folder(path) == path::folder(&user.path),
        (None, false) => true,
    };
    path != user.path && is_tests_file(path) && is_reached
}
