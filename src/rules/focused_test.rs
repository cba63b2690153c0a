use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::change::FileChange;
use crate::lang::Source;
use crate::lang::role::Role;

pub static RULE: Rule = Rule {
    id: "focused-test",
    summary: "A focused test keeps every other one from running.",
    blocks: "A test gains a focus mark, such as `.only`, `fit`, `fdescribe`, `{ only: true }`, \
        RSpec's `focus` or Ginkgo's `FIt`.",
    warns: "",
    silent: "The word is in a comment or a title, or names a function that is not a test.",
    example: Example {
        path: "test/sum.test.js",
        diff: "-it(\"adds\", () => {\n+it.only(\"adds\", () => {\n   expect(sum(1, 1)).toBe(2);\n });",
    },
    scope: Scope::Lines,
    skips: &[Role::Fixture, Role::Generated],
    traits: &[Trait::BlocksOnce],
    check: Check::Text(check),
};

fn check(file: &FileChange, new: &Source) -> Vec<Hit> {
    let mut hits = Vec::new();
    let Some(focus) = new.language.tests.and_then(|tests| tests.focus) else {
        return hits;
    };
    for (line, _) in file.fresh_lines() {
        if let Some(mark) = focus.find(new, line) {
            let message = format!("`{mark}` keeps the other tests from running");
            hits.push(Hit::block(line, message, "remove the focus").about("focus"));
        }
    }
    hits
}
