use super::{Hit, Rule, Scope};
use crate::base::ascii::{Ascii, re};
use crate::base::text::mentions;
use crate::change::{ChangeSet, FileChange};
use crate::lang::{Language, role};

pub static RULE: Rule = Rule {
    id: "focused-test",
    summary: "A focused test keeps every other one from running.",
    blocks: "`.only`, `fit`, `fdescribe`, `{ only: true }`, RSpec's `focus`, Ginkgo's `FIt` and their like.",
    warns: "",
    silent: "The same words in comments and titles, and functions of those names that are no tests.",
    example: (
        "test/sum.test.js",
        "-it(\"adds\", () => {\n+it.only(\"adds\", () => {\n   expect(sum(1, 1)).toBe(2);\n });",
    ),
    once: true,
    scope: Scope::Lines,
    check,
};

const HINTS: &[&str] = &[
    "only",
    "fit",
    "fdescribe",
    "fcontext",
    "fspecify",
    "fexample",
    "fscenario",
    "focus",
    "FIt",
    "FDescribe",
    "FContext",
    "FWhen",
    "FEntry",
];

/// On a line whose strings are blanked, so a title is white space.
fn focus(language: Language) -> Option<&'static Ascii> {
    Some(match language.family() {
        Language::JavaScript => re!(
            r"(?x) (?:^|[^\w.$]) ( (?:it|test|describe|context|suite|specify|bench|Scenario|Feature|QUnit|Deno\.test) (?:\.\w+)* \.only (?:\.\w+)* )
                    \s* (?:[(<]|$)
                | ^\s* (fit|fdescribe|fcontext|ftest) (?: \(\s{2,}, | \(\s*$ | \.each\b | \(\w[\w.]*,\ (?:async|function|\(\)) )
                | \b(?:it|test|describe|suite)\(\s*,\ ?\{[^}]*\b(only:\ ?true)"
        ),
        Language::Ruby => re!(
            r"(?x) ^\s* (?:RSpec\.)? (fit|fdescribe|fcontext|fspecify|fexample|fscenario|focus) [\ (] .*(?:\bdo\b|\{)
                | ^\s* (?:RSpec\.)? (?:it|describe|context|specify|example|scenario|feature)\b .*,\s* (:focus\b|focus:\ true|:focus\ =>\ true)"
        ),
        Language::Go => re!(r"\b(F(?:It|Describe|DescribeTable|Context|When|Entry))\(\s+,"),
        Language::Python => re!(r"^\s*@(pytest\.mark\.only)\b"),
        _ => return None,
    })
}

fn check(file: &FileChange, _: &ChangeSet) -> Vec<Hit> {
    let Some(source) = file.text().filter(|it| !role::is_fixture(&it.path)) else {
        return Vec::new();
    };
    let hits = file
        .fresh_lines()
        .filter(|(_, text)| mentions(text, HINTS))
        .filter_map(|(line, text)| {
            let (pattern, code) = (focus(source.language)?, source.code(line));
            let mark = pattern.first(code.trim_end())?;
            // A bare name, or a call without a title, means a test only among tests.
            let is_certain = mark.contains(".only") && text.contains(['"', '\'', '`']);
            let is_own_function = !mark.contains('.')
                && source.facts().bound.contains(mark)
                && !source.text.contains("@jest/globals");
            let lead = code.split(mark).next().unwrap_or_default().trim();
            let is_chosen = lead.ends_with(['?', ':']) && !mark.starts_with("only")
                || lead.ends_with('=') && !code.contains('(')
                || lead.starts_with("if");
            ((is_certain || role::is_test(&source.path))
                && !is_own_function
                && !is_chosen
                && !role::is_generated(source))
            .then(|| {
                Hit::block(
                    line,
                    format!("`{mark}` keeps the other tests from running"),
                    "remove the focus",
                )
                .about("focus")
            })
        });
    hits.collect()
}
