//! The inputs and results of the tools that can write.

use serde::Deserialize;
use serde_json::Value;

use super::rows::ToolResult;
use crate::base::text::mentions;
use crate::turn::{Action, Call, Edit, Operation, Original, Outcome, PatchHunk, Replacement};

pub fn may_write(tool: &str) -> bool {
    matches!(
        tool,
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" | "Bash"
    )
}

/// The cheap test before a structured result is parsed.
pub fn is_of_interest(record: &str) -> bool {
    mentions(
        record,
        &[
            "\"structuredPatch\"",
            "\"originalFile",
            "\"updated_file\"",
            "\"agentId\"",
            "\"bashEditDiff\"",
        ],
    )
}

/// The first of `keys` that holds text.
fn text(value: &Value, keys: &[&str]) -> Option<String> {
    keys.iter()
        .find_map(|key| value[key].as_str())
        .map(str::to_owned)
}

fn replacement(value: &Value) -> Option<Replacement> {
    Some(Replacement {
        old: text(value, &["old_string", "oldString"])?,
        new: text(value, &["new_string", "newString"])?,
        all: ["replace_all", "replaceAll"]
            .iter()
            .any(|key| value[key] == true || value[key] == "true"),
    })
}

pub fn action(tool: &str, input: &Value) -> Option<Action> {
    let operation = match tool {
        "Bash" => return Some(Action::Shell(text(input, &["command"])?, Vec::new())),
        "Edit" => Operation::Replace(vec![replacement(input)?]),
        "MultiEdit" => Operation::Replace(
            input["edits"]
                .as_array()?
                .iter()
                .filter_map(replacement)
                .collect(),
        ),
        "Write" => Operation::Write(text(input, &["content"])?),
        "NotebookEdit" => {
            let source = Value::from(text(input, &["new_source"]).unwrap_or_default());
            Operation::Insert(source.to_string())
        }
        _ => return None,
    };
    let path = text(input, &["file_path", "notebook_path", "path"])?.into();
    Some(Action::Edit(vec![Edit::new(path, operation)]))
}

pub fn finish(call: &mut Call, result: &ToolResult) {
    let record = &result.record;
    let refused =
        result.is_error || record["staged"] == true || result.opening.contains("<tool_use_error>");
    call.outcome = if refused {
        Outcome::Refused
    } else {
        Outcome::Done
    };
    match &mut call.action {
        Action::Shell(_, edits) => {
            if refused && mentions(&result.opening, &["Exit code ", "Command timed out"]) {
                call.outcome = Outcome::Failed;
            }
            *edits = record["bashEditDiff"]["files"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(shell_edit)
                .collect();
        }
        Action::Edit(edits) => {
            let Some(edit) = edits.first_mut() else {
                return;
            };
            edit.patch = patch(&record["structuredPatch"]);
            let created =
                record["type"] == "create" || result.opening.contains("File created successfully");
            edit.original = match text(
                record,
                &["originalFile", "originalFileContents", "original_file"],
            ) {
                _ if created => Original::Absent,
                Some(original) => Original::Text(original),
                None if record["type"] == "update"
                    || result.opening.contains("has been updated") =>
                {
                    Original::Present
                }
                None => Original::Unknown,
            };
            // The result holds what was really written, should the user have changed it.
            if let Some(written) = text(record, &["updated_file", "content"]) {
                edit.operation = Operation::Write(written);
            } else if let Some(made) = replacement(record) {
                edit.operation = Operation::Replace(vec![made]);
            }
        }
    }
}

fn patch(hunks: &Value) -> Vec<PatchHunk> {
    Vec::deserialize(hunks).unwrap_or_default()
}

fn shell_edit(file: &Value) -> Option<Edit> {
    let original = if file["created"] == true {
        Original::Absent
    } else {
        Original::Present
    };
    let patch =
        Some(patch(&file["hunks"])).filter(|hunks| !hunks.is_empty() && file["deleted"] != true)?;
    Some(Edit {
        original,
        patch,
        ..Edit::new(
            text(file, &["filePath"])?.into(),
            Operation::Insert(String::new()),
        )
    })
}

/// The id of the subagent that this result ends.
pub fn finished_subagent(tool: &str, result: &ToolResult) -> Option<String> {
    let finished = matches!(tool, "Agent" | "Task") && result.record["status"] != "async_launched";
    text(&result.record, &["agentId"]).filter(|_| finished)
}
