use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::change::FileChange;
use crate::lang::Source;
use crate::lang::role::Role;
use crate::lang::testing::{self, Claim};

pub static RULE: Rule = Rule {
    id: "weakened-test",
    summary: "An assertion was loosened, so it accepts far more than before.",
    blocks: "",
    warns: "An exact assertion became a loose one about the same value, as from `== 20` to `is not \
        None` or from `toEqual` to `toBeDefined`. A tolerance became at least a hundred times \
        wider.",
    silent: "Only an expected value changed, or one of several assertions was removed.",
    example: Example {
        path: "tests/test_total.py",
        diff: " def test_total():\n     total = sum([5, 15])\n-    assert total == 20\n+    assert total is not None",
    },
    scope: Scope::File,
    skips: &[Role::Fixture],
    traits: &[Trait::SilencesChecks],
    check: Check::Text(check),
};

fn check(file: &FileChange, new: &Source) -> Vec<Hit> {
    let mut hits = Vec::new();
    if file.gone_lines().next().is_none() || testing::forms(new).is_none() {
        return hits;
    }
    let written: Vec<_> = file
        .fresh_lines()
        .filter_map(|(line, text)| Some((line, Claim::in_line(text)?)))
        .collect();
    for (line, claim) in &written {
        let gone = file
            .replaced_by(*line)
            .filter(|&(old, _)| file.is_gone(old));
        let mut earlier = gone.filter_map(|(_, text)| Claim::in_line(text));
        let is_made_up_for = written
            .iter()
            .any(|(_, other)| claim.is_looser_than(other) || other.is_exact_about(claim));
        if earlier.any(|was| claim.is_looser_than(&was))
            && !is_made_up_for
            && new.has_code(*line)
            && testing::is_test_code(new, *line)
        {
            let fix = "restore the exact assertion, and fix what makes it fail";
            hits.push(
                Hit::warn(*line, "this assertion is looser than it was", fix)
                    .about(new.line(*line).trim()),
            );
        }
    }
    hits
}
