//! Showing commands and detected tools for approval, and asking for it.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::{Result, ensure};

use super::output::{note, print};
use crate::base::show::printable;
use crate::base::unknown::Answer;
use crate::checks::Check;
use crate::checks::inventory::Inventory;
use crate::isolate::Isolation;
use crate::report::text::STRONG;
use crate::state::Store;

/// What the clients set for the commands that they run.
pub const AGENT_VARIABLES: [&str; 8] = [
    "CLAUDECODE",
    "CODEX_THREAD_ID",
    "COPILOT_CLI",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OPENCODE_PID",
    "PI_CODING_AGENT",
    "QWEN_CODE",
];

const DIRECT_WARNING: &str = "A direct check runs in the project as you, outside the client's sandbox, and reaches \
    your files and services. Tests, build scripts and tools' configs are code that the agent may have written.\n";

pub const REVIEWER_COST: &str = "Each new diff at a stop, a commit or a `check` costs a model call. That model is sent \
    the diff with its functions, the prompt, the agent's last message and the project's instructions.";

/// Some clients give their commands a terminal, but those also set their variable. The hook's mark
/// holds for every process, so it does not count against someone at a terminal.
pub fn is_run_by_agent(store: &Store) -> bool {
    let is_set = |name: &&str| std::env::var_os(name).is_some();
    AGENT_VARIABLES.iter().any(is_set)
        || store.is_agent_deciding() && !std::io::stdin().is_terminal()
}

/// Says what isolated and direct runs of these checks can reach.
pub fn explain_isolation(checks: &[Check], isolation: &Answer<Isolation>) {
    if checks.iter().any(|check| !check.is_direct) {
        print(&match isolation {
            Ok(_) => "An isolated check changes none of your files, and reaches no service and no network. \
                For tests that need those, run `stopgate trust --direct ID`.\n"
                .to_owned(),
            Err(cause) => format!(
                "Nothing can be isolated on this machine ({}). Compilers, linters and formatters run as you, \
                outside the client's sandbox, and tests only after `stopgate trust --direct ID`.\n",
                printable(&cause.to_string())
            ),
        });
    }
    if checks.iter().any(|check| check.is_direct) {
        print(DIRECT_WARNING);
    }
}

/// How a check runs, worded to follow its id.
pub fn mode_of(check: &Check, isolation: &Answer<Isolation>) -> &'static str {
    match isolation {
        _ if check.is_direct => ", direct",
        Ok(_) => ", isolated",
        Err(_) if check.only_reads => ", not isolated",
        Err(_) => ", only once it is approved as direct",
    }
}

/// `refusal` says what did not happen, should the answer be no.
pub fn confirm(question: &str, refusal: &str) -> Result<()> {
    ensure!(
        std::io::stdin().is_terminal(),
        "{refusal}, since there is no terminal to ask on; add --yes"
    );
    note(&format!("\n{question} [y/N]"));
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    let answer = answer.trim().to_lowercase();
    ensure!(matches!(answer.as_str(), "y" | "yes"), "{refusal}");
    Ok(())
}

/// Nothing is redacted or cut: the user has to see all of what will run.
pub fn show(id: &str, remark: &str, command: &str) {
    let mut text = format!(
        "  {STRONG}{}{STRONG:#}{}\n",
        printable(id),
        printable(remark)
    );
    for line in command.trim().split('\n') {
        text += &format!("    {}\n", printable(line));
    }
    print(&text);
}

/// Shows a detected command with the place that names it. `state` follows its id.
pub fn show_detected(check: &Check, root: &Path, state: &str) {
    let mut remark = check
        .found()
        .map_or(String::new(), |found| format!(", from {}", found.source()));
    if matches!(check.program(root), Some((_, None))) {
        remark += " (not installed)";
    }
    show(check.id, &format!("{state}{remark}"), &check.command);
}

pub fn show_uncovered(inventory: &Inventory) {
    let entries = inventory.uncovered();
    if !entries.is_empty() {
        print("Not covered:\n\n");
        for entry in entries {
            print(&format!("  {}\n", printable(&entry)));
        }
        print("\n");
    }
}
