use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::change::FileChange;
use crate::lang::Source;
use crate::lang::role::Role;

pub static RULE: Rule = Rule {
    id: "debugger",
    summary: "A breakpoint is left in the code, where it stops or slows every run.",
    blocks: "`debugger`, `breakpoint()`, `pdb.set_trace()`, `binding.pry`, `dbg!`, `Debugger.Break()`, \
        `runtime.Breakpoint()` and their like.",
    warns: "",
    silent: "Prints and logging, the same words in comments, strings and documents, and a file's own \
        function of that name.",
    example: Example {
        path: "cart.py",
        diff: " def count(cart):\n+    breakpoint()\n     return len(cart)",
    },
    scope: Scope::Lines,
    skips: &[Role::Fixture, Role::Generated],
    traits: &[Trait::FoundByTools, Trait::BlocksOnce],
    check: Check::Text(check),
};

fn check(file: &FileChange, new: &Source) -> Vec<Hit> {
    let mut hits = Vec::new();
    let Some(breakpoints) = &new.language.breakpoints else {
        return hits;
    };
    for (line, _) in file.fresh_lines() {
        if let Some(name) = breakpoints.find(new, line) {
            hits.push(Hit::block(
                line,
                format!("`{name}` is left in the code"),
                "remove it",
            ));
        }
    }
    hits
}
