//! Pi. Its payloads come from stopgate's own extension, `hooks/pi.js`.

use std::path::PathBuf;

use serde_json::Value;

use super::claude;
use super::client::{Client, Format};
use super::json::{Fields, items, text};
use super::payload::{Payload, Tools};
use super::setup::{self, Inspection, OnWindows, Remark, Setup, Storage, Worktrees};
use crate::turn::{Action, Edit, Operation, Replacement};

static SETUP: Setup = Setup {
    local: ".pi/extensions/stopgate.js",
    shared: ".pi/extensions/stopgate.js",
    worktrees: Worktrees::Own,
    user: || Some(setup::home("PI_CODING_AGENT_DIR", ".pi/agent")?.join("extensions/stopgate.js")),
    hooks: include_str!("../../hooks/pi.json"),
    storage: Storage::Plugin(include_str!("../../hooks/pi.js")),
    windows: OnWindows::OwnKey("powershell"),
    allows_comments: false,
    stop_event: "Stop",
    caveat: Some(
        "Pi needs version 0.87 or later, and loads a project's extensions only when started at its root, once you have trusted that folder",
    ),
};

const TOOLS: Tools = Tools {
    action,
    folder: None,
};

pub struct Pi;

impl Client for Pi {
    fn ids(&self) -> &'static [&'static str] {
        &["pi"]
    }

    fn name(&self) -> &'static str {
        "Pi"
    }

    /// Pi runs no other client's hooks, and the extension passes `--agent`.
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

    fn inspect(&self, inspection: &Inspection) -> Vec<Remark> {
        Vec::from_iter(setup::unseen_from_subfolder(inspection, self.name()))
    }
}

fn action(tool: &str, input: &Value) -> Option<Action> {
    let operation = match tool {
        "bash" => return claude::tools::action("Bash", input),
        "powershell" => return claude::tools::action("PowerShell", input),
        "edit" => Operation::Replace(
            items(&input["edits"])
                .iter()
                .filter_map(replacement)
                .collect(),
        ),
        "write" => Operation::Write(text(input, &["content"])?),
        _ => return None,
    };
    let path = expand_home(input["path"].as_str()?)?;
    Some(Action::Edit(vec![Edit::new(path, operation)]))
}

fn replacement(edit: &Value) -> Option<Replacement> {
    Some(Replacement {
        old: text(edit, &["oldText"])?,
        new: text(edit, &["newText"])?,
        all: false,
    })
}

fn expand_home(path: &str) -> Option<PathBuf> {
    match path.strip_prefix("~/") {
        Some(rest) => Some(std::env::home_dir()?.join(rest)),
        None => Some(path.into()),
    }
}
