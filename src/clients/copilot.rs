//! GitHub Copilot CLI. It also runs the hooks in a repository's settings for Claude Code.

use serde_json::{Value, json};

use super::client::{Client, Format};
use super::json::{Fields, text};
use super::patch;
use super::payload::{Event, Payload, Reply, Stop, Tools};
use super::setup::{self, Inspection, OnWindows, REMOVE_IT, Remark, Setup, Storage, Worktrees};
use crate::base::disk;
use crate::turn::{Action, Command, Edit, Operation, Replacement};

static SETUP: Setup = Setup {
    local: ".github/hooks/stopgate.json",
    shared: ".github/hooks/stopgate.json",
    worktrees: Worktrees::Own,
    user: || Some(setup::home("COPILOT_HOME", ".copilot")?.join("hooks/stopgate.json")),
    hooks: include_str!("../../hooks/copilot.json"),
    storage: Storage::Settings,
    windows: OnWindows::OwnKey("powershell"),
    allows_comments: false,
    stop_event: "Stop",
    caveat: Some("Copilot skips a repository's hooks until you have trusted its folder"),
};

const PROJECT_SETTINGS: &str = ".github/copilot/settings.json";
const TOOLS: Tools = Tools {
    action,
    folder: None,
};

pub struct Copilot;

fn progress_line(message: &str) -> String {
    json!({"type": "progress", "message": message}).to_string()
}

impl Client for Copilot {
    fn ids(&self) -> &'static [&'static str] {
        &["copilot"]
    }

    fn name(&self) -> &'static str {
        "Copilot CLI"
    }

    /// Claude Code inherits the variable when Copilot starts it, but sends no timestamp.
    fn recognises(&self, fields: &Fields) -> bool {
        let has_marks = fields.has("stop_reason") || std::env::var_os("COPILOT_CLI").is_some();
        has_marks && fields.has("timestamp") && fields.has("hook_event_name")
    }

    fn read_payload(&self, fields: &Fields) -> Payload {
        let mut payload = Payload::in_common_form(fields, &fields.event_name(), None, &TOOLS);
        // A subagent has a session of its own. A block at its Stop is ignored; SubagentStop
        // follows. The common form clears its id at a Stop.
        payload.subagent = fields.text("agent_id");
        payload.session = fields.text("parent_agent_id").unwrap_or(payload.session);
        match (payload.event_name.as_str(), &payload.subagent) {
            ("Stop", Some(_)) => payload.event = Event::Other,
            ("Stop" | "SubagentStop", _) => payload.event = Event::Stop(Stop::of(fields, None)),
            _ => {}
        }
        payload
    }

    /// Copilot ignores a `systemMessage`, so a message goes in a line of progress.
    fn write_reply(&self, reply: &Reply) -> String {
        match reply {
            Reply::Tell(message) => progress_line(message),
            Reply::TellBoth(message) => {
                let context = json!({"additionalContext": message});
                format!("{}\n{context}", progress_line(message))
            }
            _ => reply.to_json(),
        }
    }

    fn write_progress(&self, message: &str) -> Option<String> {
        Some(progress_line(message))
    }

    fn transcripts(&self) -> Option<&'static dyn Format> {
        None
    }

    fn setup(&self) -> &'static Setup {
        &SETUP
    }

    fn inspect(&self, inspection: &Inspection) -> Vec<Remark> {
        let mut remarks = Vec::from_iter(setup::switched_off_by_setting(inspection.settings));
        let content = disk::read_through_link(&inspection.root.join(PROJECT_SETTINGS));
        let settings = serde_json::from_str::<Value>(&content.text().unwrap_or_default());
        if settings.is_ok_and(|settings| settings["disableAllHooks"] == true) {
            let problem =
                format!("`disableAllHooks` in {PROJECT_SETTINGS} switches every hook off");
            remarks.push(Remark::fault(problem, REMOVE_IT));
        }
        remarks
    }
}

fn action(tool: &str, input: &Value) -> Option<Action> {
    let operation = match tool {
        "Bash" => {
            return Some(Action::command(Command {
                in_background: input["mode"] == "async" || input["detach"] == true,
                ..Command::native(text(input, &["command"])?)
            }));
        }
        "Edit" if input.is_string() => return Some(Action::Edit(patch::edits(input.as_str()?))),
        "Edit" => Operation::Replace(vec![Replacement {
            old: text(input, &["old_str"]).unwrap_or_default(),
            new: text(input, &["new_str"]).unwrap_or_default(),
            all: false,
        }]),
        "Write" => Operation::Write(text(input, &["file_text"])?),
        _ => return None,
    };
    let path = text(input, &["path"])?;
    Some(Action::Edit(vec![Edit::new(path.into(), operation)]))
}
