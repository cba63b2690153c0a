use super::{Hit, Rule, Scope};
use crate::base::text::{listed, mentions};
use crate::change::{ChangeSet, FileChange};
use crate::lang::testing::{self, Assertions, Test};
use crate::lang::{Source, functions};

pub static RULE: Rule = Rule {
    id: "gutted-test",
    summary: "A test still runs, but can no longer fail.",
    blocks: "An existing test lost every assertion, or they became always true, or their failure is caught and dropped.",
    warns: "",
    silent: "Changed expected values, assertions moved to a helper, and tests that now call something new, which may assert.",
    example: (
        "tests/test_sort.py",
        " def test_sorts():\n     result = sorted([2, 1])\n-    assert result == [1, 2]\n+    assert True",
    ),
    once: true,
    scope: Scope::File,
    check,
};

/// Calls that check nothing.
const HARMLESS: &str = "print println eprintln printf Println Printf Log Logf log info debug warn warning WriteLine puts p dbg \
    drop format str repr len Ok if for while function return catch";

fn check(file: &FileChange, _: &ChangeSet) -> Vec<Hit> {
    let (Some(old), Some(new)) = (file.old_text(), file.text()) else {
        return Vec::new();
    };
    let is_hinted = || {
        file.changed_lines().any(|text| {
            testing::is_assertion(text) || mentions(text, &["except", "catch", "/*", "\"\"\""])
        })
    };
    if !testing::may_hold_tests(old)
        || !is_hinted()
        || new
            .tree()
            .is_none_or(|root| root.has_error() && new.facts().error.is_some())
    {
        return Vec::new();
    }
    let (before, now) = (testing::of(old), testing::of(new));
    let mut hits = Vec::new();
    for (test, was) in now.iter().zip(testing::pair((old, &before), (new, &now))) {
        let Some(was) = was.filter(|was| {
            test.skip.is_none() && was.path == test.path && text(old, was) != text(new, test)
        }) else {
            continue;
        };
        let (had, has) = (
            Assertions::of(old, was.body),
            Assertions::of(new, test.body),
        );
        let calls_something_new = has
            .calls
            .iter()
            .any(|name| !had.calls.contains(name) && !listed(HARMLESS, name));
        if had.real == 0
            || has.real > 0
            || calls_something_new && has.always_true.is_none()
            || checks_elsewhere(new, test, &has)
        {
            continue;
        }
        let (line, fault) = match has.always_true {
            Some(line) => (line, "now asserts only what is always true"),
            None => (test.line, "has no assertion left that can fail"),
        };
        let fix =
            "restore its assertions, and fix what makes them fail; `stopgate diff` shows them";
        hits.push(
            Hit::block(line, format!("the test `{}` {fault}", test.name), fix).about(&test.path),
        );
    }
    hits
}

fn text<'s>(source: &'s Source, test: &Test) -> &'s str {
    &source.text[test.range.clone()]
}

/// Whether a helper of the file, an attribute or a callback does the checking.
fn checks_elsewhere(source: &Source, test: &Test, has: &Assertions) -> bool {
    let header = &source.text[test.range.start..test.body.start_byte()];
    let mut helpers = functions::of(source)
        .into_iter()
        .filter(|it| has.calls.contains(it.name));
    mentions(header, &["should_panic", "expected", "Expected", "raises"])
        || mentions(
            text(source, test),
            &["@ts-expect-error", ", done)", "(done);"],
        )
        || helpers
            .any(|helper| testing::is_assertion(&functions::code(source, helper.body.byte_range())))
}
