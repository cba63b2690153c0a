//! Cursor, from its documentation. It also runs the hooks in Claude Code's settings, with payloads
//! of its own form.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::claude;
use super::client::{Client, Format};
use super::json::{Fields, text};
use super::payload::{Payload, Reply, Tools};
use super::setup::{Inspection, OnWindows, Remark, Setup, Storage, Worktrees};
use crate::turn::{Action, Command, Edit, Operation};

/// Cursor's own limit on follow-ups may count over a whole conversation, so the hooks lift it.
static SETUP: Setup = Setup {
    local: ".cursor/hooks.json",
    shared: ".cursor/hooks.json",
    worktrees: Worktrees::Own,
    user: || Some(std::env::home_dir()?.join(".cursor/hooks.json")),
    hooks: include_str!("../../hooks/cursor.json"),
    storage: Storage::Settings,
    windows: OnWindows::PowerShell,
    allows_comments: false,
    stop_event: "stop",
    caveat: Some(
        "Cursor runs a project's hooks only in a trusted workspace. It shows no warning or hand-over, so read those in `stopgate log`",
    ),
};

const TOOLS: Tools = Tools {
    action,
    folder: Some("working_directory"),
};

pub struct Cursor;

impl Client for Cursor {
    fn ids(&self) -> &'static [&'static str] {
        &["cursor"]
    }

    fn name(&self) -> &'static str {
        "Cursor"
    }

    fn recognises(&self, fields: &Fields) -> bool {
        fields.has("cursor_version")
    }

    /// A follow-up gets a new `generation_id`, so that is no id of a turn. `loop_count` may not
    /// start again with a prompt, so it does not show that this turn was sent back.
    fn read_payload(&self, fields: &Fields) -> Payload {
        let event = common_name(fields);
        let mut payload =
            Payload::in_common_form(fields, event, fields.text("tool_use_id"), &TOOLS);
        payload.session = fields.text("conversation_id").unwrap_or(payload.session);
        let roots: Vec<PathBuf> = fields.get("workspace_roots").unwrap_or_default();
        payload.project = roots.into_iter().next();
        let of_call = fields.object("tool_input").and_then(|input| folder(&input));
        payload.cwd = of_call.or(folder(fields)).or(payload.project.clone());
        if let Some(generation) = fields.text("generation_id")
            && matches!(event, "UserPromptSubmit" | "Stop")
        {
            let loops = fields.get::<u64>("loop_count").unwrap_or_default();
            payload.identify_by(&[event, &generation, &loops.to_string()]);
        }
        payload
    }

    fn write_reply(&self, reply: &Reply) -> String {
        match reply {
            Reply::Block(reason) => json!({"followup_message": reason}).to_string(),
            _ => reply.to_json(),
        }
    }

    fn expects_every_reply(&self) -> bool {
        true
    }

    fn transcripts(&self) -> Option<&'static dyn Format> {
        None
    }

    fn setup(&self) -> &'static Setup {
        &SETUP
    }

    fn inspect(&self, _: &Inspection) -> Vec<Remark> {
        Vec::new()
    }
}

/// Returns Claude Code's name for the event, or an empty one for a denied call or an interrupted
/// turn.
fn common_name(fields: &Fields) -> &'static str {
    let is_denied = fields.text("failure_type").as_deref() == Some("permission_denied");
    let is_completed = fields
        .text("status")
        .is_none_or(|status| status == "completed");
    match fields.event_name().as_str() {
        "beforeSubmitPrompt" => "UserPromptSubmit",
        "preToolUse" => "PreToolUse",
        "postToolUse" => "PostToolUse",
        "postToolUseFailure" if !is_denied => "PostToolUseFailure",
        "stop" if is_completed => "Stop",
        _ => "",
    }
}

/// An empty `cwd` stands for the workspace's root.
fn folder(fields: &Fields) -> Option<PathBuf> {
    Some(fields.text("cwd").filter(|cwd| !cwd.is_empty())?.into())
}

/// The arguments of Cursor's edit tools are not documented. With only a path, the snapshots show
/// the edit.
fn action(tool: &str, input: &Value) -> Option<Action> {
    let path = || text(input, &["file_path", "path"]).map(PathBuf::from);
    match tool {
        "Shell" => Some(Action::command(Command::native(text(input, &["command"])?))),
        "Delete" => Some(Action::Edit(vec![Edit::new(path()?, Operation::Delete)])),
        "Write" | "StrReplace" => claude::tools::action("Edit", input)
            .or_else(|| claude::tools::action("Write", input))
            .or_else(|| Some(Action::Edit(vec![Edit::patching(path()?, Vec::new())]))),
        _ => None,
    }
}
