//! The inputs and results of the tools that can write.

use serde::Deserialize;
use serde_json::Value;

use crate::base::text::mentions;
use crate::clients::json::{items, text};
use crate::turn::{
    Action, Call, Command, Dialect, Edit, Operation, Original, Outcome, PatchHunk, Replacement,
    Span,
};

pub struct ToolResult {
    pub id: Option<String>,
    pub time: Option<i64>,
    pub is_error: bool,
    /// The start of the result's text, still as JSON.
    pub opening: String,
    /// The structured result, where it is about an edit or a subagent.
    pub record: Value,
}

pub const WRITING: [&str; 7] = [
    "Edit",
    "MultiEdit",
    "Write",
    "NotebookEdit",
    "Bash",
    "PowerShell",
    "Monitor",
];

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
            "\"backgroundTaskId\"",
        ],
    )
}

fn replacement(value: &Value) -> Option<Replacement> {
    let all = ["replace_all", "replaceAll", "allow_multiple"].map(|key| &value[key]);
    Some(Replacement {
        old: text(value, &["old_string", "oldString"])?,
        new: text(value, &["new_string", "newString"])?,
        all: all.into_iter().any(|flag| *flag == true || flag == "true"),
    })
}

pub fn action(tool: &str, input: &Value) -> Option<Action> {
    let operation = match tool {
        "Bash" | "PowerShell" | "Monitor" => {
            return Some(Action::command(Command {
                text: text(input, &["command"])?,
                dialect: if tool == "PowerShell" {
                    Dialect::PowerShell
                } else {
                    Dialect::Posix
                },
                in_background: tool == "Monitor" || input["run_in_background"] == true,
            }));
        }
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
            let source = text(input, &["new_source"]).unwrap_or_default();
            Operation::Insert(Value::from(source).to_string())
        }
        _ => return None,
    };
    let path = text(input, &["file_path", "notebook_path", "path"])?;
    Some(Action::Edit(vec![Edit::new(path.into(), operation)]))
}

pub fn finish(call: &mut Call, result: &ToolResult) {
    let is_refused = result.is_error
        || result.record["staged"] == true
        || result.opening.contains("<tool_use_error>");
    call.outcome = if is_refused {
        Outcome::Refused
    } else {
        Outcome::Done
    };
    match &mut call.action {
        Action::Shell { command, edits } => {
            // The client also moves a command to the background when it takes too long.
            command.in_background |= result.record["backgroundTaskId"].is_string();
            if is_refused && mentions(&result.opening, &["Exit code ", "Command timed out"]) {
                call.outcome = Outcome::Failed;
            }
            if !is_refused && !command.in_background {
                let times = call.time.zip(result.time);
                call.passed = times.map(|(start, end)| Span { start, end });
            }
            let files = items(&result.record["bashEditDiff"]["files"]);
            *edits = files.iter().filter_map(shell_edit).collect();
        }
        Action::Edit(edits) => {
            if let Some(edit) = edits.first_mut() {
                finish_edit(edit, result);
            }
        }
    }
}

fn finish_edit(edit: &mut Edit, result: &ToolResult) {
    let ToolResult {
        record, opening, ..
    } = result;
    edit.patch = patch(&record["structuredPatch"]);
    edit.original = match text(
        record,
        &["originalFile", "originalFileContents", "original_file"],
    ) {
        _ if record["type"] == "create" || opening.contains("File created successfully") => {
            Original::Absent
        }
        Some(original) => Original::Text(original),
        None if record["type"] == "update" || opening.contains("has been updated") => {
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

fn patch(hunks: &Value) -> Vec<PatchHunk> {
    Vec::deserialize(hunks).unwrap_or_default()
}

fn shell_edit(file: &Value) -> Option<Edit> {
    let mut edit = Edit::patching(text(file, &["filePath"])?.into(), patch(&file["hunks"]));
    edit.original = if file["created"] == true {
        Original::Absent
    } else {
        Original::Present
    };
    (!edit.patch.is_empty() && file["deleted"] != true).then_some(edit)
}

/// The id of the subagent that this result ends.
pub fn finished_subagent(tool: &str, result: &ToolResult) -> Option<String> {
    if !matches!(tool, "Agent" | "Task") || result.record["status"] == "async_launched" {
        return None;
    }
    text(&result.record, &["agentId"])
}
