//! Codex CLI: its rollout files and its `apply_patch` tool. A turn's edits are read from the
//! items that Codex completed, since the model may call its tools from inside a script.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::lines::Rows;
use super::millis;
use crate::base::ascii::re;
use crate::base::text::mentions;
use crate::turn::{Action, Call, Edit, Operation, Original, Outcome, PatchHunk, Turn};

pub fn home() -> Option<PathBuf> {
    super::client_folder("CODEX_HOME", ".codex")
}

/// Whether a file that starts like this is a rollout.
pub fn is_rollout(start: &str) -> bool {
    start.contains("\"payload\"")
        && mentions(
            start,
            &[
                "\"session_meta\"",
                "\"event_msg\"",
                "\"turn_context\"",
                "\"response_item\"",
            ],
        )
}

/// The files that a patch is about to change.
pub fn patch_action(input: &Value) -> Option<Action> {
    let mut edits: Vec<Edit> = Vec::new();
    for line in input["command"]
        .as_str()?
        .lines()
        .map(str::trim)
        .filter(|line| line.starts_with("*** "))
    {
        let Some((verb, path)) = line[4..].split_once(": ") else {
            continue;
        };
        if let ("Move to", Some(moved)) = (verb, edits.last_mut()) {
            moved.operation = Operation::Delete;
        }
        let operation = if verb == "Delete File" {
            Operation::Delete
        } else {
            Operation::Insert(String::new())
        };
        edits.push(Edit::new(path.into(), operation));
    }
    Some(Action::Edit(edits))
}

pub fn previous_turn(rows: &mut Rows) -> io::Result<Option<Turn>> {
    let mut turn = Turn {
        hides_folders: true,
        ..Turn::default()
    };
    let (mut has_items, mut has_calls, mut has_start) = (false, false, false);
    while let Some((position, text)) = rows.previous()? {
        has_calls |= mentions(&text[..text.floor_char_boundary(200)], &["_call\""]);
        if !mentions(&text, &["item_completed", "task_started", "turn_context"]) {
            continue;
        }
        let Ok(row) = serde_json::from_str::<Value>(&text) else {
            continue;
        };
        let (payload, time) = (&row["payload"], row["timestamp"].as_str().and_then(millis));
        let text_of = |value: &Value| value.as_str().map(str::to_owned);
        match payload["type"].as_str().or(row["type"].as_str()) {
            Some("turn_context") => turn.cwd = text_of(&payload["cwd"]).map(PathBuf::from),
            Some("item_completed") => {
                has_items = true;
                turn.session = text_of(&payload["thread_id"]).or(turn.session);
                read_item(&payload["item"], time, &mut turn);
            }
            Some("task_started") => {
                turn.prompt_ids.extend(text_of(&payload["turn_id"]));
                turn.key = text_of(&payload["turn_id"]).unwrap_or(position.to_string());
                (turn.started, has_start) = (time, true);
                break;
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
    turn.is_recorded = true;
    Ok((has_start || has_items).then_some(turn))
}

/// Items arrive from last to first.
fn read_item(item: &Value, time: Option<i64>, turn: &mut Turn) {
    let texts = |list: &Value| {
        list.as_array()
            .into_iter()
            .flatten()
            .filter_map(|it| it["text"].as_str())
            .collect::<Vec<_>>()
            .join("\n")
    };
    let (action, failure) = match item["type"].as_str().unwrap_or_default() {
        "UserMessage" => return turn.prompt = texts(&item["content"]),
        "HookPrompt" => return turn.feedback.push(texts(&item["fragments"])),
        "FileChange" => {
            let changes = item["changes"].as_object().into_iter().flatten();
            (
                Action::Edit(
                    changes
                        .flat_map(|(path, change)| edits(path.as_ref(), change))
                        .collect(),
                ),
                Outcome::Refused,
            )
        }
        "CommandExecution" => {
            let words: Vec<_> = item["command"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .collect();
            let command = match words[..] {
                [_, "-c" | "-lc", script] => script.to_owned(),
                _ => shlex::try_join(words).unwrap_or_default(),
            };
            (
                Action::Shell(command, Vec::new()),
                if item["status"] == "failed" {
                    Outcome::Failed
                } else {
                    Outcome::Refused
                },
            )
        }
        _ => return,
    };
    let folder = |url: &str| match url.strip_prefix("file://") {
        Some(path) => percent_encoding::percent_decode_str(path)
            .decode_utf8_lossy()
            .into_owned()
            .into(),
        None => url.into(),
    };
    let outcome = if item["status"] == "completed" {
        Outcome::Done
    } else {
        failure
    };
    turn.calls.push(Call {
        id: item["id"].as_str().map(str::to_owned),
        cwd: item["cwd"].as_str().map(folder),
        time,
        outcome,
        action,
    });
}

fn edits(path: &Path, change: &Value) -> Vec<Edit> {
    let edit = |operation| Edit::new(path.to_owned(), operation);
    let content = change["content"].as_str().map(str::to_owned);
    match change["type"].as_str() {
        Some("add") => content
            .map(|text| edit(Operation::Write(text)))
            .into_iter()
            .collect(),
        Some("delete") => {
            vec![Edit {
                original: content.map_or(Original::Unknown, Original::Text),
                ..edit(Operation::Delete)
            }]
        }
        _ => {
            let patch = hunks(change["unified_diff"].as_str().unwrap_or_default());
            let update = Edit {
                patch,
                ..edit(Operation::Insert(String::new()))
            };
            match change["move_path"].as_str() {
                Some(to) => {
                    vec![
                        edit(Operation::Delete),
                        Edit {
                            path: to.into(),
                            moved_from: Some(path.to_owned()),
                            ..update
                        },
                    ]
                }
                None => (!update.patch.is_empty())
                    .then_some(update)
                    .into_iter()
                    .collect(),
            }
        }
    }
}

fn hunks(diff: &str) -> Vec<PatchHunk> {
    let mut hunks: Vec<PatchHunk> = Vec::new();
    for line in diff.lines() {
        let starts = line
            .starts_with("@@")
            .then(|| re!(r"^@@ -(\d+)\S* \+(\d+)").groups(line))
            .flatten();
        match (
            starts.map(|it: [&str; 2]| it.map(|start| start.parse().unwrap_or(0))),
            hunks.last_mut(),
        ) {
            (Some([old_start, new_start]), _) => hunks.push(PatchHunk {
                old_start,
                new_start,
                lines: Vec::new(),
            }),
            (None, Some(hunk)) if line.starts_with([' ', '+', '-', '\\']) => {
                hunk.lines.push(line.to_owned())
            }
            _ => {}
        }
    }
    hunks
}
