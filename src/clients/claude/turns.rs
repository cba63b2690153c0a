//! Where a turn starts, and what it holds.

use std::collections::HashSet;
use std::io;

use super::row::{Item, Row};
use super::tools::{self, ToolResult};
use crate::base::ascii::re;
use crate::clients::rows::Rows;
use crate::turn::{Call, Turn};

/// Rows are taken in file order and not by their parents, because the chain of parents skips
/// parallel calls and ends at a compaction.
pub fn previous(rows: &mut Rows, is_subagent: bool) -> io::Result<Option<Turn>> {
    let mut turn = Turn::default();
    let mut newest_first: Vec<Row> = Vec::new();
    let (mut is_answered, mut in_local_command) = (false, false);
    while let Some(raw) = rows.previous()? {
        let Some(row) = Row::parse(&raw.text) else {
            turn.has_damaged_call |= !raw.is_open && Row::is_damaged_call(&raw.text);
            continue;
        };
        if row.is_assistant && !is_answered {
            turn.last_message = Row::text_of_reply(&raw.text).unwrap_or_default();
        }
        is_answered |= row.is_assistant;
        let Some(prompt) = row
            .prompt
            .clone()
            .filter(|_| is_subagent || !row.is_sidechain)
        else {
            newest_first.push(row);
            continue;
        };
        // A local command such as /cost gets no answer and starts no turn.
        let is_output = prompt.starts_with("<local-command-");
        if !is_answered && (is_output || in_local_command && prompt.starts_with("<command-")) {
            in_local_command = is_output;
            continue;
        }
        turn.key = row
            .uuid
            .clone()
            .unwrap_or_else(|| format!("{}:{prompt}", raw.position));
        turn.prompt = prompt;
        newest_first.push(row);
        return Ok(Some(assemble(turn, newest_first)));
    }
    // A hand-written transcript may start with its first call.
    let mut items = newest_first.iter().flat_map(|row| &row.items);
    let has_calls = items.any(|item| matches!(item, Item::Use { .. }));
    Ok(has_calls.then(|| assemble(turn, newest_first)))
}

/// A call that has no result yet.
struct OpenCall {
    id: Option<String>,
    tool: String,
    /// The call's index among the turn's calls, if it could write.
    index: Option<usize>,
}

struct Assembly {
    turn: Turn,
    open: Vec<OpenCall>,
    seen: HashSet<String>,
    /// Results whose rows came before those of their calls.
    early: Vec<ToolResult>,
}

fn assemble(mut turn: Turn, newest_first: Vec<Row>) -> Turn {
    turn.subagents = finished_tasks(&turn.prompt);
    let mut assembly = Assembly {
        turn,
        open: Vec::new(),
        seen: HashSet::new(),
        early: Vec::new(),
    };
    for row in newest_first.into_iter().rev() {
        assembly.add(row);
    }
    for result in std::mem::take(&mut assembly.early) {
        assembly.close(&result);
    }
    let mut turn = assembly.turn;
    turn.prompt_ids.dedup();
    turn.subagents.sort();
    turn.subagents.dedup();
    turn
}

impl Assembly {
    fn add(&mut self, row: Row) {
        let turn = &mut self.turn;
        turn.is_recorded |= row.uuid.is_some();
        if row.breaks_off && row.prompt.is_none() {
            (turn.is_cut_off, turn.is_interrupted) = (true, true);
        } else if row.is_assistant && !row.is_sidechain {
            turn.is_interrupted = false;
            // A turn that ends by itself ends with a message, and not with a call.
            turn.is_cut_off = turn.is_recorded && !row.items.is_empty();
        }
        turn.started = turn.started.or(row.time);
        turn.cwd = turn.cwd.take().or(row.cwd.clone());
        turn.session = row.session.or(turn.session.take());
        turn.version = row.version.or(turn.version.take());
        turn.prompt_ids.extend(row.prompt_ids);
        for item in row.items {
            match item {
                Item::Use { id: Some(id), .. } if !self.seen.insert(id.clone()) => {}
                Item::Use { id, tool, action } => {
                    let index = action.is_some().then_some(self.turn.calls.len());
                    self.open.push(OpenCall {
                        id: id.clone(),
                        tool,
                        index,
                    });
                    if let Some(action) = action {
                        self.turn.calls.push(Call {
                            cwd: row.cwd.clone(),
                            time: row.time,
                            ..Call::new(id, action)
                        });
                    }
                }
                Item::Result(result)
                    if result.id.as_ref().is_some_and(|id| !self.seen.contains(id)) =>
                {
                    self.early.push(result)
                }
                Item::Result(result) => self.close(&result),
                Item::Feedback(reason) => {
                    self.turn.feedback.push(reason);
                    // A turn that was sent back has not ended until the agent answers.
                    self.turn.is_cut_off = self.turn.is_recorded;
                }
                Item::Notification(text) => self.turn.subagents.extend(finished_tasks(&text)),
            }
        }
    }

    fn close(&mut self, result: &ToolResult) {
        let Some(place) = self
            .open
            .iter()
            .rposition(|call| result.id.is_none() || call.id == result.id)
        else {
            return;
        };
        let call = self.open.remove(place);
        match call.index {
            Some(index) => tools::finish(&mut self.turn.calls[index], result),
            None => self
                .turn
                .subagents
                .extend(tools::finished_subagent(&call.tool, result)),
        }
    }
}

/// The ids of the background tasks whose end a text announces.
fn finished_tasks(text: &str) -> Vec<String> {
    if !text.contains("<task-notification>") {
        return Vec::new();
    }
    let finished =
        re!(r"(?s)<task-id>([\w-]+)</task-id>.*?<status>(?:completed|failed|killed|stopped)<");
    finished.all(text).map(|(_, id)| id.to_owned()).collect()
}
