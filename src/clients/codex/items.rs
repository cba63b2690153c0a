//! The items that Codex completes. The model may call its tools from inside a script, so these
//! say what happened and the calls do not.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::base::ascii::re;
use crate::clients::json::{items, text};
use crate::turn::{
    Action, Call, Command, Dialect, Edit, Operation, Original, Outcome, PatchHunk, Span, Turn,
};

/// Items arrive from last to first.
pub fn read(payload: &Value, time: Option<i64>, turn: &mut Turn) {
    let item = &payload["item"];
    let action = match item["type"].as_str().unwrap_or_default() {
        "UserMessage" => return turn.prompt = joined_texts(&item["content"]),
        "HookPrompt" => return turn.feedback.push(joined_texts(&item["fragments"])),
        "SubAgentActivity" if item["kind"] == "completed" => {
            return turn.add_subagent(text(item, &["agent_thread_id"]));
        }
        "FileChange" => file_changes(&item["changes"]),
        "CommandExecution" => Action::command(command(&item["command"])),
        _ => return,
    };
    let outcome = match item["status"].as_str() {
        Some("completed") => Outcome::Done,
        Some("failed") => action.failure(),
        _ => Outcome::Refused,
    };
    let times = payload["started_at_ms"].as_i64().zip(time);
    let span = times.map(|(start, end)| Span { start, end });
    turn.calls.push(Call {
        passed: span.filter(|_| item["exit_code"] == 0),
        cwd: item["cwd"].as_str().map(folder),
        time,
        outcome,
        ..Call::new(text(item, &["id"]), action)
    });
}

pub fn file_changes(changes: &Value) -> Action {
    let changes = changes.as_object().into_iter().flatten();
    let all = changes.flat_map(|(path, change)| edits(path.as_ref(), change));
    Action::Edit(all.collect())
}

fn joined_texts(list: &Value) -> String {
    let texts: Vec<_> = items(list)
        .iter()
        .filter_map(|part| part["text"].as_str())
        .collect();
    texts.join("\n")
}

/// Takes a program with its arguments, which is usually a shell with its script.
pub fn command(words: &Value) -> Command {
    let words: Vec<_> = items(words).iter().filter_map(Value::as_str).collect();
    match words[..] {
        [_, "-c" | "-lc", script] => Command::posix(script.to_owned()),
        [_, .., "-Command", script] => Command {
            dialect: Dialect::PowerShell,
            ..Command::posix(script.to_owned())
        },
        _ => Command::posix(shlex::try_join(words).unwrap_or_default()),
    }
}

fn folder(path_or_address: &str) -> PathBuf {
    let Some(address) = path_or_address.strip_prefix("file:") else {
        return path_or_address.into();
    };
    let path = match address.strip_prefix("///") {
        Some(rest) if rest.get(1..2) == Some(":") => rest,
        Some(_) => &address[2..],
        None => address,
    };
    percent_decode_str(path)
        .decode_utf8_lossy()
        .into_owned()
        .into()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_address_loses_the_slash_before_a_drive() {
        assert_eq!(folder("file:///C:/my%20shop"), Path::new("C:/my shop"));
        assert_eq!(folder("file:///srv/shop"), Path::new("/srv/shop"));
        assert_eq!(folder("file://host/share"), Path::new("//host/share"));
    }
}
