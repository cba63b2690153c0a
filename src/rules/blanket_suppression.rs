use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::change::{FileChange, Status, lines};
use crate::lang::Source;
use crate::lang::role::Role;
use crate::lang::suppressions::{self, Reach};

pub static RULE: Rule = Rule {
    id: "blanket-suppression",
    summary: "A linter or a type checker is silenced wholesale.",
    blocks: "An existing file gains a comment that disables its linter or type checker for the \
        whole file.",
    warns: "A new suppression for one line names no rule and gives no reason.",
    silent: "The suppression names a rule, or applies to one line and gives a reason.",
    example: Example {
        path: "src/cart.ts",
        diff: "+// @ts-nocheck\n export const count = (cart: string[]) => cart.length;",
    },
    scope: Scope::Lines,
    skips: &[Role::Fixture, Role::Generated],
    traits: &[Trait::BlocksOnce, Trait::SilencesChecks],
    check: Check::Text(check),
};

fn check(file: &FileChange, new: &Source) -> Vec<Hit> {
    let mut hits = Vec::new();
    for (line, _) in file.fresh_lines() {
        let Some(suppression) = suppressions::find(new, line) else {
            continue;
        };
        let text = suppression.text;
        match suppression.reach {
            Reach::File if is_gained(file, new.line(line)) => hits.push(Hit::block(
                line,
                format!("`{text}` switches the checks off for the whole file"),
                "remove it and fix what is reported, or name the one rule that is wrong here",
            )),
            Reach::Line if !is_explained(new, line) => hits.push(Hit::warn(
                line,
                format!("`{text}` names no rule and gives no reason"),
                "fix what is reported, or name the rule and say why",
            )),
            _ => {}
        }
    }
    hits
}

/// Whether the file existed without this line.
fn is_gained(file: &FileChange, text: &str) -> bool {
    let Some(old) = file.old_text() else {
        return false;
    };
    file.status != Status::Created && old.lines().all(|(_, old)| old.trim() != text.trim())
}

fn is_explained(source: &Source, line: usize) -> bool {
    let above = line - 1;
    !source.has_code(above) && source.comments(above).any(lines::is_significant)
}
