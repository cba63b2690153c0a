use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::base::ascii::re;
use crate::base::text::{listed, mentions, words};
use crate::change::FileChange;
use crate::lang::Source;
use crate::lang::functions::{self, Function};
use crate::lang::role::Role;
use crate::lang::testing::{self, Assertions, Test};

pub static RULE: Rule = Rule {
    id: "gutted-test",
    summary: "A test still runs, but can no longer fail.",
    blocks: "An existing test lost every assertion, or they became always true, or their failure is caught and dropped.",
    warns: "",
    silent: "Changed expected values, assertions moved to a helper, a test that only checks for errors, and tests that now call something new, which may assert.",
    example: Example {
        path: "tests/test_sort.py",
        diff: " def test_sorts():\n     result = sorted([2, 1])\n-    assert result == [1, 2]\n+    assert True",
    },
    scope: Scope::File,
    skips: &[Role::Fixture],
    traits: &[Trait::BlocksOnce],
    check: Check::Text(check),
};

/// Calls that check nothing.
const HARMLESS: &str = "print println eprintln printf Println Printf Log Logf log info debug warn \
    warning WriteLine puts p dbg drop format str repr len Ok if for while function return catch";

fn check(file: &FileChange, new: &Source) -> Vec<Hit> {
    let mut hits = Vec::new();
    let Some(old) = file.old_text().filter(|old| testing::forms(old).is_some()) else {
        return hits;
    };
    if !may_change_assertions(file)
        || new
            .tree()
            .is_none_or(|root| root.has_error() && !new.parses())
    {
        return hits;
    }
    let (before, now) = (testing::of(old), testing::of(new));
    for (test, was) in now.iter().zip(testing::pair(&before, &now)) {
        if let Some(was) = was
            && test.skip.is_none()
            && was.path == test.path
            && was.text != test.text
            && !still_fails_on_errors(new, was, test)
        {
            hits.extend(gutted(new, test, &Assertions::of(old, was.body)));
        }
    }
    hits
}

/// The cheap test: a changed line asserts, catches, or comments code out.
fn may_change_assertions(file: &FileChange) -> bool {
    let mut lines = file.old_hunk_lines().chain(file.new_hunk_lines());
    lines.any(|(_, text)| {
        testing::is_assertion(text) || mentions(text, &["except", "catch", "/*", "\"\"\""])
    })
}

/// A test that only asserted that nothing is thrown does so by running its code, and one that passes
/// a result's error on still checks that.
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

fn gutted(new: &Source, test: &Test, had: &Assertions) -> Option<Hit> {
    let has = Assertions::of(new, test.body);
    if had.real == 0 || has.real > 0 {
        return None;
    }
    let calls_something_new = has
        .calls
        .difference(&had.calls)
        .any(|name| !listed(HARMLESS, name));
    if calls_something_new && has.always_true.is_none() || checks_elsewhere(new, test) {
        return None;
    }
    let (line, fault) = match has.always_true {
        Some(line) => (line, "now asserts only what is always true"),
        None => (test.line, "has no assertion left that can fail"),
    };
    let fix = "restore its assertions, and fix what makes them fail; `stopgate diff` shows them";
    Some(Hit::block(line, format!("the test `{}` {fault}", test.name), fix).about(&test.path))
}

/// Whether a helper of the file, an attribute or a callback does the checking.
fn checks_elsewhere(source: &Source, test: &Test) -> bool {
    let code = source.code_in(test.body.byte_range());
    let is_helper = |function: &Function| {
        function.body != test.body
            && words(&code).any(|word| word == function.name)
            && testing::asserts(source, function.body)
    };
    let hands_on_callback = re!(r"[,(:]\s*done\s*[,)}]").is_match(&code);
    mentions(
        test.header(),
        &["should_panic", "expected", "Expected", "raises"],
    ) || test.text.contains("@ts-expect-error")
        || hands_on_callback
        || functions::of(source).iter().any(is_helper)
}
