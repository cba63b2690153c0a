//! OpenCode. Its payloads come from stopgate's own plugin, `hooks/opencode.js`, which sends a
//! subagent's calls as the main agent's.

use serde_json::Value;

use super::client::{Client, Format};
use super::json::{Fields, text};
use super::patch;
use super::payload::{Payload, Tools};
use super::setup::{self, Inspection, OnWindows, Remark, Setup, Storage, Worktrees};
use crate::turn::{Action, Command, Edit, Operation, Replacement};

static SETUP: Setup = Setup {
    local: ".opencode/plugins/stopgate.js",
    shared: ".opencode/plugins/stopgate.js",
    worktrees: Worktrees::Own,
    user: || Some(setup::home("XDG_CONFIG_HOME", ".config")?.join("opencode/plugins/stopgate.js")),
    hooks: include_str!("../../hooks/opencode.json"),
    storage: Storage::Plugin(include_str!("../../hooks/opencode.js")),
    windows: OnWindows::OwnKey("powershell"),
    allows_comments: false,
    stop_event: "Stop",
    caveat: None,
};

const TOOLS: Tools = Tools {
    action,
    folder: Some("workdir"),
};

pub struct OpenCode;

impl Client for OpenCode {
    fn ids(&self) -> &'static [&'static str] {
        &["opencode"]
    }

    fn name(&self) -> &'static str {
        "OpenCode"
    }

    /// OpenCode runs no other client's hooks, and the plugin passes `--agent`.
    fn recognises(&self, _: &Fields) -> bool {
        false
    }

    fn read_payload(&self, fields: &Fields) -> Payload {
        Payload::of_plugin(fields, &TOOLS)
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

fn action(tool: &str, input: &Value) -> Option<Action> {
    let operation = match tool {
        "bash" => return Some(Action::command(Command::native(text(input, &["command"])?))),
        "apply_patch" => return Some(Action::Edit(patch::edits(input["patchText"].as_str()?))),
        "edit" => Operation::Replace(vec![Replacement {
            old: text(input, &["oldString"])?,
            new: text(input, &["newString"])?,
            all: input["replaceAll"] == true,
        }]),
        "write" => Operation::Write(text(input, &["content"])?),
        _ => return None,
    };
    let path = text(input, &["filePath"])?;
    Some(Action::Edit(vec![Edit::new(path.into(), operation)]))
}
