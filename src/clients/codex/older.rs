//! Rollouts from before Codex recorded items, as of 0.118 to 0.142: a turn is read from the model's
//! calls, their outputs, and the events that end a patch.

use std::path::PathBuf;

use serde_json::Value;

use super::items;
use crate::base::ascii::re;
use crate::clients::json::{self, text};
use crate::clients::patch;
use crate::turn::{Action, Call, Command, Outcome, Turn};

/// What the start of such a row holds.
pub const KINDS: &[&str] = &[
    "_call\"",
    "_call_output\"",
    "\"patch_apply_end\"",
    "\"user_message\"",
];

pub fn read(newest_first: &[String], turn: &mut Turn) {
    for line in newest_first.iter().rev() {
        let Ok(row) = serde_json::from_str::<Value>(line) else {
            turn.has_damaged_call |= line.contains("apply_patch");
            continue;
        };
        let payload = &row["payload"];
        let id = text(payload, &["call_id"]);
        let time = row["timestamp"].as_str().and_then(json::time);
        match payload["type"].as_str().unwrap_or_default() {
            "user_message" if turn.prompt.is_empty() => {
                turn.prompt = text(payload, &["message"]).unwrap_or_default();
            }
            "function_call" | "custom_tool_call" => {
                turn.calls
                    .extend(call(payload).map(|call| Call { id, time, ..call }));
            }
            // This event has line numbers, which the model's patch lacks.
            "patch_apply_end" if payload["changes"].is_object() => {
                let action = items::file_changes(&payload["changes"]);
                let outcome = if payload["success"] == true {
                    Outcome::Done
                } else {
                    Outcome::Refused
                };
                turn.calls.retain(|call| call.id != id);
                turn.calls.push(Call {
                    time,
                    outcome,
                    ..Call::new(id, action)
                });
            }
            "function_call_output" | "custom_tool_call_output" => {
                let mut open = turn
                    .calls
                    .iter_mut()
                    .filter(|call| call.outcome == Outcome::Unknown);
                if let Some(call) = open.rfind(|call| call.id == id) {
                    finish(call, payload["output"].as_str().unwrap_or_default());
                }
            }
            _ => {}
        }
    }
}

fn call(payload: &Value) -> Option<Call> {
    let arguments: Value =
        serde_json::from_str(payload["arguments"].as_str().unwrap_or("{}")).ok()?;
    let action = match payload["name"].as_str()? {
        "apply_patch" => {
            let input = text(payload, &["input"]).or_else(|| text(&arguments, &["input"]));
            Action::Edit(patch::edits(&input?))
        }
        "exec_command" | "shell_command" => {
            Action::command(Command::native(text(&arguments, &["cmd", "command"])?))
        }
        "shell" => Action::command(items::command(&arguments["command"])),
        _ => return None,
    };
    Some(Call {
        cwd: arguments["workdir"]
            .as_str()
            .map(PathBuf::from)
            .filter(|folder| folder.has_root()),
        ..Call::new(None, action)
    })
}

fn finish(call: &mut Call, output: &str) {
    let code = re!(r#"(?:exited with code |"exit_code":|Exit code: )(\d+)"#).first(output);
    call.outcome = match (code, &mut call.action) {
        (Some("0"), _) => Outcome::Done,
        (Some(_), action) => action.failure(),
        (None, Action::Shell { command, .. }) if output.contains("Process running with") => {
            command.in_background = true;
            Outcome::Done
        }
        (None, _) => Outcome::Refused,
    };
}
