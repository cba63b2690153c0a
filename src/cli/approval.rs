//! Showing commands and detected tools for approval.

use std::path::Path;

use super::output::print;
use crate::base::show::{count, printable};
use crate::checks::inventory::Detected;
use crate::report::text::STRONG;

/// More folders than this are only counted.
const NAMED_FOLDERS: usize = 3;

pub const TESTS_WARNING: &str = "Tests, build scripts and tools' configs are code that the agent may \
    have written. They run as you, outside the client's sandbox.\n";

pub const COPIES_NOTICE: &str = "When one fails, it also runs on a copy of the project without the \
    change, to tell new failures from old ones.\n";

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
