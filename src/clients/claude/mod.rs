//! Claude Code, from 1.0 on: where a turn starts, and what it holds.

mod rows;
mod tools;

use std::io;
use std::path::{Path, PathBuf};

use self::rows::{Item, Row};
pub use self::tools::action;
use super::lines::Rows;
use crate::base::ascii::re;
use crate::turn::{Call, Outcome, Turn};

pub fn config_folder() -> Option<PathBuf> {
    super::client_folder("CLAUDE_CONFIG_DIR", ".claude")
}

pub fn subagent_transcript(parent: &Path, id: &str) -> Option<PathBuf> {
    let name = format!("agent-{id}.jsonl");
    let places = [
        parent.with_extension("").join("subagents").join(&name),
        parent.with_file_name(&name),
    ];
    places
        .into_iter()
        .find(|place| !id.contains(['/', '\\']) && place.is_file())
}

/// Reads back to the previous prompt. Rows are taken in file order and not by their parents,
/// because the chain of parents skips parallel calls and ends at a compaction.
pub fn previous_turn(rows: &mut Rows, is_subagent: bool) -> io::Result<Option<Turn>> {
    let mut read: Vec<Row> = Vec::new();
    let (mut answered, mut in_local_command) = (false, false);
    while let Some((position, text)) = rows.previous()? {
        let Some(row) = Row::parse(&text) else {
            continue;
        };
        answered |= row.is_assistant;
        let Some(prompt) = row
            .prompt
            .as_deref()
            .filter(|_| is_subagent || !row.is_sidechain)
        else {
            read.push(row);
            continue;
        };
        // A local command such as /cost gets no answer and starts no turn.
        let is_output = prompt.starts_with("<local-command-");
        if !answered && (is_output || in_local_command && prompt.starts_with("<command-")) {
            in_local_command = is_output;
            continue;
        }
        let key = row
            .uuid
            .clone()
            .unwrap_or_else(|| format!("{position}:{prompt}"));
        let prompt = prompt.to_owned();
        read.push(row);
        return Ok(Some(assemble(
            Turn {
                key,
                prompt,
                ..Turn::default()
            },
            read,
        )));
    }
    // A hand-written transcript may start with its first call.
    let has_calls = read
        .iter()
        .flat_map(|row| &row.items)
        .any(|item| matches!(item, Item::Use { .. }));
    Ok(has_calls.then(|| assemble(Turn::default(), read)))
}

fn assemble(mut turn: Turn, newest_first: Vec<Row>) -> Turn {
    // Each call that has no result yet: its id, its tool, and its place in `turn.calls`.
    let mut open: Vec<(Option<String>, String, Option<usize>)> = Vec::new();
    let mut seen = std::collections::HashSet::new();
    let mut notifications = vec![turn.prompt.clone()];
    for row in newest_first.into_iter().rev() {
        turn.is_recorded |= row.uuid.is_some();
        turn.started = turn.started.or(row.time);
        turn.cwd = turn.cwd.or(row.cwd.clone());
        turn.session = row.session.or(turn.session);
        turn.prompt_ids.extend(row.prompt_ids);
        for item in row.items {
            match item {
                Item::Use { id: Some(id), .. } if !seen.insert(id.clone()) => {}
                Item::Use { id, tool, action } => {
                    open.push((
                        id.clone(),
                        tool,
                        action.is_some().then_some(turn.calls.len()),
                    ));
                    let call = |action| Call {
                        id,
                        cwd: row.cwd.clone(),
                        time: row.time,
                        outcome: Outcome::Unknown,
                        action,
                    };
                    turn.calls.extend(action.map(call));
                }
                Item::Result(result) => {
                    let Some(index) = open
                        .iter()
                        .rposition(|(id, ..)| result.id.is_none() || *id == result.id)
                    else {
                        continue;
                    };
                    match open.remove(index) {
                        (_, _, Some(call)) => tools::finish(&mut turn.calls[call], &result),
                        (_, tool, None) => turn
                            .subagents
                            .extend(tools::finished_subagent(&tool, &result)),
                    }
                }
                Item::Feedback(reason) => turn.feedback.push(reason),
                Item::Notification(text) => notifications.push(text),
            }
        }
    }
    for text in notifications
        .iter()
        .filter(|text| text.contains("<task-notification>"))
    {
        let finished =
            re!(r"(?s)<task-id>([\w-]+)</task-id>.*?<status>(?:completed|failed|killed|stopped)<")
                .all(text);
        turn.subagents.extend(finished.map(|(_, id)| id.to_owned()));
    }
    turn.prompt_ids.dedup();
    turn.subagents.sort();
    turn.subagents.dedup();
    turn
}
