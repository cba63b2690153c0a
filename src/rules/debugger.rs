use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::change::FileChange;
use crate::lang::Source;
use crate::lang::role::Role;

pub static RULE: Rule = Rule {
    id: "debugger",
    summary: "A breakpoint is left in the code, where it stops or slows every run.",
    blocks: "The code gains a breakpoint, such as `debugger`, `breakpoint()`, `pdb.set_trace()`, \
        `binding.pry`, `dbg!`, `Debugger.Break()` or `runtime.Breakpoint()`.",
    warns: "",
    silent: "The word is in a comment, a string or a document, or the file defines its own \
        function of that name. Prints and logging are never reported.",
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
