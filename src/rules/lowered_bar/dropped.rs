//! Finds a test or lint command that was removed and not replaced.

use super::FIX;
use crate::change::{ChangeSet, FileChange};
use crate::lang::Source;
use crate::rules::{Hit, commands};

pub fn command(file: &FileChange, old: &Source, new: &Source, change: &ChangeSet) -> Option<Hit> {
    let mut gone = Vec::new();
    for (line, text) in file.gone_lines() {
        gone.extend(commands::tools_in(text).map(|tool| (line, tool)));
    }
    if gone.is_empty() {
        return None;
    }
    let (had, has) = (tools_of(old), tools_of(new));
    let (line, tool) = gone.into_iter().find(|(_, tool)| !has.contains(tool))?;
    // Any new command in a script or a workflow may be the replacement.
    for other in &change.files {
        let known: &[&str] = if other.path == file.path { &had } else { &[] };
        if commands::runs_the_checks(&other.path) && adds_work(other, known) {
            return None;
        }
    }
    let message = format!("`{tool}` no longer runs here");
    let hit = Hit::warn(file.new_line_for(line), message, FIX);
    Some(hit.about(tool).showing(old.line(line)))
}

fn tools_of(source: &Source) -> Vec<&str> {
    let lines = source.lines();
    lines
        .flat_map(|(_, text)| commands::tools_in(text))
        .collect()
}

/// Whether a new line runs anything but the `known` tools.
fn adds_work(file: &FileChange, known: &[&str]) -> bool {
    for (_, text) in file.fresh_lines() {
        let tools: Vec<_> = commands::tools_in(text).collect();
        let is_known = !tools.is_empty() && tools.iter().all(|tool| known.contains(tool));
        if commands::starts_work(text) && !is_known {
            return true;
        }
    }
    false
}
