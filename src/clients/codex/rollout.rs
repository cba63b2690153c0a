//! Codex's transcripts. A turn's edits are read from the items that Codex completed, since the
//! model may call its tools from inside a script.

use std::io;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::base::ascii::re;
use crate::base::text::mentions;
use crate::clients::json::{self, items, text};
use crate::clients::rows::Rows;
use crate::turn::{Action, Call, Command, Edit, Operation, Original, Outcome, PatchHunk, Turn};

/// A row names its kind within this many bytes.
const KIND_BYTES: usize = 200;

pub fn previous_turn(rows: &mut Rows) -> io::Result<Option<Turn>> {
    let mut turn = Turn {
        is_recorded: true,
        hides_folders: true,
        is_cut_off: true,
        ..Turn::default()
    };
    let (mut has_items, mut has_calls, mut has_start) = (false, false, false);
    while !has_start && let Some(raw) = rows.previous()? {
        has_calls |= raw.text[..raw.text.floor_char_boundary(KIND_BYTES)].contains("_call\"");
        if !mentions(
            &raw.text,
            &[
                "item_completed",
                "task_started",
                "turn_context",
                "task_complete",
            ],
        ) {
            continue;
        }
        let Ok(row) = serde_json::from_str::<Value>(&raw.text) else {
            turn.has_damaged_call |=
                !raw.is_open && mentions(&raw.text, &["FileChange", "CommandExecution"]);
            continue;
        };
        let payload = &row["payload"];
        let time = row["timestamp"].as_str().and_then(json::time);
        match payload["type"].as_str().or(row["type"].as_str()) {
            Some("turn_context") => turn.cwd = payload["cwd"].as_str().map(PathBuf::from),
            Some("task_complete") => turn.is_cut_off = false,
            Some("item_completed") => {
                has_items = true;
                turn.session = text(payload, &["thread_id"]).or(turn.session);
                read_item(&payload["item"], time, &mut turn);
            }
            Some("task_started") => {
                has_start = true;
                turn.started = time;
                turn.prompt_ids.extend(text(payload, &["turn_id"]));
                turn.key = text(payload, &["turn_id"]).unwrap_or(raw.position.to_string());
            }
            _ => {}
        }
    }
    if has_calls && !has_items {
        return Err(io::Error::other(
            "this version of Codex does not record its edits as items; update Codex",
        ));
    }
    turn.calls.reverse();
    Ok((has_start || has_items).then_some(turn))
}

/// Items arrive from last to first.
fn read_item(item: &Value, time: Option<i64>, turn: &mut Turn) {
    let action = match item["type"].as_str().unwrap_or_default() {
        "UserMessage" => return turn.prompt = joined_texts(&item["content"]),
        "HookPrompt" => return turn.feedback.push(joined_texts(&item["fragments"])),
        "FileChange" => {
            let changes = item["changes"].as_object().into_iter().flatten();
            Action::Edit(
                changes
                    .flat_map(|(path, change)| edits(path.as_ref(), change))
                    .collect(),
            )
        }
        "CommandExecution" => Action::command(Command::posix(command_line(&item["command"]))),
        _ => return,
    };
    let outcome = match (item["status"].as_str(), &action) {
        (Some("completed"), _) => Outcome::Done,
        (Some("failed"), Action::Shell { .. }) => Outcome::Failed,
        _ => Outcome::Refused,
    };
    let cwd = item["cwd"].as_str().map(folder);
    turn.calls.push(Call {
        id: text(item, &["id"]),
        cwd,
        time,
        outcome,
        action,
    });
}

fn joined_texts(list: &Value) -> String {
    let texts: Vec<_> = items(list)
        .iter()
        .filter_map(|part| part["text"].as_str())
        .collect();
    texts.join("\n")
}

fn command_line(words: &Value) -> String {
    let words: Vec<_> = items(words).iter().filter_map(Value::as_str).collect();
    match words[..] {
        [_, "-c" | "-lc", script] => script.to_owned(),
        _ => shlex::try_join(words).unwrap_or_default(),
    }
}

fn folder(path_or_url: &str) -> PathBuf {
    match path_or_url.strip_prefix("file://") {
        Some(path) => percent_decode_str(path)
            .decode_utf8_lossy()
            .into_owned()
            .into(),
        None => path_or_url.into(),
    }
}

fn edits(path: &Path, change: &Value) -> Vec<Edit> {
    let deletion = Edit::new(path.to_owned(), Operation::Delete);
    match (change["type"].as_str(), text(change, &["content"])) {
        (Some("add"), Some(content)) => {
            return vec![Edit::new(path.to_owned(), Operation::Write(content))];
        }
        (Some("delete"), content) => {
            return vec![Edit {
                original: content.map_or(Original::Unknown, Original::Text),
                ..deletion
            }];
        }
        _ => {}
    }
    let patch = hunks(change["unified_diff"].as_str().unwrap_or_default());
    match change["move_path"].as_str() {
        Some(to) => vec![
            deletion,
            Edit {
                moved_from: Some(path.to_owned()),
                ..Edit::patching(to.into(), patch)
            },
        ],
        None if patch.is_empty() => Vec::new(),
        None => vec![Edit::patching(path.to_owned(), patch)],
    }
}

fn hunks(diff: &str) -> Vec<PatchHunk> {
    let mut hunks: Vec<PatchHunk> = Vec::new();
    for line in diff.lines() {
        if line.starts_with("@@")
            && let Some(starts) = re!(r"^@@ -(\d+)\S* \+(\d+)").groups(line)
        {
            let [old_start, new_start] = starts.map(|start| start.parse().unwrap_or(0));
            hunks.push(PatchHunk {
                old_start,
                new_start,
                lines: Vec::new(),
            });
        } else if line.starts_with([' ', '+', '-', '\\'])
            && let Some(hunk) = hunks.last_mut()
        {
            hunk.lines.push(line.to_owned());
        }
    }
    hunks
}
