use super::{Check, Example, Hit, Rule, Scope};
use crate::base::show::count;
use crate::change::lost::MissingLines;

pub static RULE: Rule = Rule {
    id: "lost-work",
    summary: "The agent had git throw away uncommitted work that was not its own.",
    blocks: "",
    warns: "`git restore`, `checkout`, `reset --hard` or `clean` destroyed uncommitted lines that \
        this agent session did not write. stopgate saves those lines, and `stopgate lost` restores \
        them.",
    silent: "The lines are in a commit or a stash, or are back in the file when the turn ends.",
    example: Example {
        path: "tax.py",
        diff: " RATE = 20\n-REDUCED_RATE = 5",
    },
    scope: Scope::Path,
    skips: &[],
    traits: &[],
    check: Check::Loss(check),
};

fn check(missing: &MissingLines) -> Hit {
    let what = match missing.source.is_binary() {
        true => "uncommitted content".to_owned(),
        false => count(missing.lines.len(), "uncommitted line"),
    };
    let command = format!("`stopgate lost {} | git apply`", missing.id);
    Hit::warn(
        missing.lines[0],
        format!(
            "git threw away {what} that the agent did not write; {command} at the repository's root restores the work"
        ),
        format!("at the repository's root, run {command}"),
    )
}
