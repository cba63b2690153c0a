//! Showing commands and detected tools for approval, and asking for it.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::{Result, ensure};

use super::output::{note, print};
use crate::base::show::{count, printable};
use crate::checks::inventory::Detected;
use crate::report::text::STRONG;

/// More folders than this are only counted.
const NAMED_FOLDERS: usize = 3;

pub const TESTS_WARNING: &str = "Tests, build scripts and tools' configs are code that the agent may \
    have written. They run as you, outside the client's sandbox.\n";

pub const COPIES_NOTICE: &str = "When one fails, it also runs on a copy of the project without the \
    change, to tell new failures from old ones.\n";

pub const REVIEWER_COST: &str = "Each new diff at a stop, a commit or a `check` costs a model call. That model is sent \
    the diff with its functions, the prompt, the agent's last message and the project's instructions.";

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

pub fn show_detected(found: &Detected, root: &Path, state: &str) {
    let mut remark = match found.folders().as_slice() {
        [""] => String::new(),
        folders if folders.len() > NAMED_FOLDERS => {
            format!(" in {}", count(folders.len(), "folder"))
        }
        folders => {
            let names = folders
                .iter()
                .map(|&folder| if folder.is_empty() { "." } else { folder });
            format!(" in {}", names.collect::<Vec<_>>().join(", "))
        }
    };
    if found.program(root).is_none() {
        remark += " (not installed)";
    }
    show(found.tool.id, &(remark + state), found.tool.command);
}
