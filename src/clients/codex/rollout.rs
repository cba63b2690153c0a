//! Codex's transcripts, and where a turn starts in them.

use std::io;
use std::path::PathBuf;

use serde_json::Value;

use super::{items, older};
use crate::base::text::mentions;
use crate::clients::json::{self, text};
use crate::clients::rows::{RawRow, Rows};
use crate::turn::Turn;

/// A row names its kind within this many bytes.
const KIND_BYTES: usize = 200;
const KINDS: &[&str] = &[
    "item_completed",
    "task_started",
    "turn_context",
    "task_complete",
];

/// A turn, while it is read from its last row to its first.
#[derive(Default)]
struct Reading {
    turn: Turn,
    has_start: bool,
    items: Vec<Value>,
    /// Only parsed if there are no items.
    older_rows: Vec<String>,
}

pub fn previous_turn(rows: &mut Rows) -> io::Result<Option<Turn>> {
    let mut reading = Reading::default();
    reading.turn.is_recorded = true;
    reading.turn.has_exact_folders = true;
    reading.turn.is_cut_off = true;
    while !reading.has_start
        && let Some(raw) = rows.previous()?
    {
        reading.add(raw);
    }
    reading.finish()
}

fn time_of(row: &Value) -> Option<i64> {
    row["timestamp"].as_str().and_then(json::time)
}

impl Reading {
    fn add(&mut self, raw: RawRow) {
        if mentions(
            &raw.text[..raw.text.floor_char_boundary(KIND_BYTES)],
            older::KINDS,
        ) {
            return self.older_rows.push(raw.text);
        }
        if !mentions(&raw.text, KINDS) {
            return;
        }
        let turn = &mut self.turn;
        let Ok(row) = serde_json::from_str::<Value>(&raw.text) else {
            turn.has_damaged_call |=
                !raw.is_open && mentions(&raw.text, &["FileChange", "CommandExecution"]);
            return;
        };
        let payload = &row["payload"];
        match payload["type"].as_str().or(row["type"].as_str()) {
            Some("turn_context") => turn.cwd = payload["cwd"].as_str().map(PathBuf::from),
            Some("task_complete") => turn.is_cut_off = false,
            Some("item_completed") => self.items.push(row),
            Some("task_started") => {
                self.has_start = true;
                turn.started = time_of(&row);
                turn.prompt_ids.extend(text(payload, &["turn_id"]));
                turn.key = text(payload, &["turn_id"]).unwrap_or(raw.position.to_string());
            }
            _ => {}
        }
    }

    fn finish(self) -> io::Result<Option<Turn>> {
        let mut turn = self.turn;
        for row in &self.items {
            let payload = &row["payload"];
            // A command that outlives its turn completes in a later one.
            let owner = text(payload, &["turn_id"]).filter(|_| !turn.prompt_ids.is_empty());
            if owner.is_none_or(|id| turn.prompt_ids.contains(&id)) {
                turn.session = text(payload, &["thread_id"]).or(turn.session.take());
                items::read(payload, time_of(row), &mut turn);
            }
        }
        turn.calls.reverse();
        if turn.calls.is_empty() && turn.prompt.is_empty() {
            older::read(&self.older_rows, &mut turn);
            if !self.has_start && !turn.calls.is_empty() {
                return Err(io::Error::other(
                    "this version of Codex does not record where a turn starts; update Codex",
                ));
            }
        }
        Ok((self.has_start || !self.items.is_empty()).then_some(turn))
    }
}
