//! Factory Droid. Its events are Claude Code's, but calls have no ids, a call that fails has no
//! event for its end, and `droid exec` announces no prompt.

mod transcript;

use serde_json::Value;

use self::transcript::{Failure, Latest};
use super::client::{Client, Format};
use super::json::{Fields, text};
use super::payload::{CallId, Event, Payload, Tools};
use super::setup::{self, Inspection, OnWindows, REMOVE_IT, Remark, Setup, Storage, Worktrees};
use super::{claude, patch};
use crate::base::{disk, platform};
use crate::turn::{Action, Command, Edit, Operation, Outcome, Replacement};

/// A `hooks.json` of stopgate's would switch off any hooks in `settings.json`, so it creates none.
static SETUP: Setup = Setup {
    local: ".factory/settings.json",
    shared: ".factory/settings.json",
    worktrees: Worktrees::Own,
    user: || {
        let home = disk::path_in_variable("FACTORY_HOME_OVERRIDE").or_else(std::env::home_dir);
        Some(home?.join(".factory/settings.json"))
    },
    hooks: include_str!("../../../hooks/droid.json"),
    storage: Storage::SettingsUnless(&["hooks.json", "hooks/hooks.json"]),
    windows: OnWindows::PowerShell,
    allows_comments: true,
    stop_event: "Stop",
    caveat: None,
};

const TOOLS: Tools = Tools {
    action,
    folder: None,
};

pub struct Droid;

impl Client for Droid {
    fn ids(&self) -> &'static [&'static str] {
        &["droid", "factory"]
    }

    fn name(&self) -> &'static str {
        "Factory Droid"
    }

    fn recognises(&self, fields: &Fields) -> bool {
        let transcript = fields.text("transcript_path").unwrap_or_default();
        platform::with_slashes(&transcript).contains("/.factory/sessions/")
    }

    fn read_payload(&self, fields: &Fields) -> Payload {
        let mut payload = Payload::in_common_form(fields, &fields.event_name(), None, &TOOLS);
        match payload.event {
            Event::BeforeCall { .. } | Event::Stop(_) => {}
            // The transcript starts each turn, so a prompt's event must not start another.
            Event::Prompt(_) => {
                return Payload {
                    event: Event::Other,
                    ..payload
                };
            }
            _ => return payload,
        }
        let Some(latest) = payload.transcript.as_deref().and_then(Latest::read) else {
            return payload;
        };
        match &mut payload.event {
            Event::Stop(stop) => {
                stop.last_message = latest.reply.text;
                stop.failed_calls = Vec::from_iter(latest.failures.iter().filter_map(failed_call));
                payload.identify_by(&[&latest.reply.id]);
            }
            Event::BeforeCall {
                id: CallId::OfInput(input),
                ..
            } => {
                let input = input.clone();
                payload.identify_by(&[&latest.row_id, &input]);
            }
            _ => {}
        }
        if let Some(prompt) = latest.prompt {
            payload.turn_id = Some(prompt.id);
            payload.unannounced_prompt = Some(prompt.text);
        }
        payload
    }

    fn transcripts(&self) -> Option<&'static dyn Format> {
        None
    }

    fn setup(&self) -> &'static Setup {
        &SETUP
    }

    fn inspect(&self, inspection: &Inspection) -> Vec<Remark> {
        let switch = setup::in_force(inspection.settings, |file| {
            file["hooks"].get("hooksDisabled")
        });
        let Some((name, Value::Bool(true))) = switch else {
            return Vec::new();
        };
        let problem = format!("`hooksDisabled` in {name} switches every hook off");
        vec![Remark::fault(problem, REMOVE_IT)]
    }
}

/// Any other error of a command may mean that it was denied, so its outcome stays unknown.
fn failed_call(failure: &Failure) -> Option<(CallId, Outcome)> {
    let outcome = action(&failure.tool, &failure.input)?.failure();
    let is_known =
        outcome == Outcome::Refused || failure.error.starts_with("Error: Command failed");
    is_known.then(|| (CallId::of_input(&failure.tool, &failure.input), outcome))
}

fn action(tool: &str, input: &Value) -> Option<Action> {
    let operation = match tool {
        "Execute" => {
            return Some(Action::command(Command {
                in_background: input["fireAndForget"] == true,
                ..Command::native(text(input, &["command"])?)
            }));
        }
        "ApplyPatch" => {
            return Some(Action::Edit(patch::edits(input["input"].as_str()?)));
        }
        "Create" => return claude::tools::action("Write", input),
        "Edit" => Operation::Replace(vec![Replacement {
            old: text(input, &["old_str"])?,
            new: text(input, &["new_str"])?,
            all: input["change_all"] == true,
        }]),
        _ => return None,
    };
    let path = text(input, &["file_path"])?;
    Some(Action::Edit(vec![Edit::new(path.into(), operation)]))
}
