//! Gemini CLI. It shows no subagents, so their calls count as the main agent's.

use serde_json::Value;

use super::claude;
use super::client::{Client, Format};
use super::json::{Fields, items, text};
use super::payload::{Event, Payload, Reply, Tools, with_context};
use super::setup::{self, Inspection, OnWindows, REMOVE_IT, Remark, Setup, Storage, Worktrees};
use crate::base::disk;
use crate::turn::{Action, Command};

static SETUP: Setup = Setup {
    local: ".gemini/settings.json",
    shared: ".gemini/settings.json",
    worktrees: Worktrees::Own,
    user: || {
        let home = disk::path_in_variable("GEMINI_CLI_HOME").or_else(std::env::home_dir);
        Some(home?.join(".gemini/settings.json"))
    },
    hooks: include_str!("../../hooks/gemini.json"),
    storage: Storage::Settings,
    windows: OnWindows::PowerShell,
    allows_comments: true,
    stop_event: "AfterAgent",
    caveat: Some(
        "Gemini CLI runs a project's hooks only when started at its root, once you have trusted that folder",
    ),
};

const TOOLS: Tools = Tools {
    action,
    folder: Some("dir_path"),
};

pub struct Gemini;

impl Client for Gemini {
    fn ids(&self) -> &'static [&'static str] {
        &["gemini", "gemini-cli"]
    }

    fn name(&self) -> &'static str {
        "Gemini CLI"
    }

    fn recognises(&self, fields: &Fields) -> bool {
        common_name(fields).is_some()
    }

    fn read_payload(&self, fields: &Fields) -> Payload {
        let event = common_name(fields).unwrap_or_default();
        let mut payload = Payload::in_common_form(fields, event, None, &TOOLS);
        if let Event::Stop(stop) = &mut payload.event {
            stop.last_message = fields.text("prompt_response").unwrap_or_default();
            stop.prompt = fields.text("prompt");
        }
        payload
    }

    fn write_reply(&self, reply: &Reply) -> String {
        match reply {
            Reply::TellBoth(message) => with_context("BeforeAgent", message),
            _ => reply.to_json(),
        }
    }

    fn transcripts(&self) -> Option<&'static dyn Format> {
        None
    }

    fn setup(&self) -> &'static Setup {
        &SETUP
    }

    fn inspect(&self, inspection: &Inspection) -> Vec<Remark> {
        let settings = inspection.settings;
        let mut problems = Vec::new();
        if let Some((name, Value::Bool(false))) =
            setup::in_force(settings, |file| file["hooksConfig"].get("enabled"))
        {
            problems.push(format!(
                "`hooksConfig.enabled` in {name} switches every hook off"
            ));
        }
        for file in settings {
            let mut disabled = items(&file.value["hooksConfig"]["disabled"]).iter();
            if disabled.any(|name| name.to_string().contains("stopgate")) {
                problems.push(format!(
                    "`hooksConfig.disabled` in {} names stopgate",
                    file.name
                ));
            }
        }
        let faults = problems
            .into_iter()
            .map(|problem| Remark::fault(problem, REMOVE_IT));
        faults
            .chain(setup::unseen_from_subfolder(inspection, self.name()))
            .collect()
    }
}

/// What Claude Code calls the event.
fn common_name(fields: &Fields) -> Option<&'static str> {
    let has_failed = || {
        fields
            .object("tool_response")
            .is_some_and(|response| response.has("error"))
    };
    Some(match fields.event_name().as_str() {
        "BeforeAgent" => "UserPromptSubmit",
        "BeforeTool" => "PreToolUse",
        "AfterTool" if has_failed() => "PostToolUseFailure",
        "AfterTool" => "PostToolUse",
        "AfterAgent" => "Stop",
        _ => return None,
    })
}

/// Gemini CLI's edit tools take the same arguments as Claude Code's. Qwen Code is a fork, with
/// other names and more tools.
pub(super) fn action(tool: &str, input: &Value) -> Option<Action> {
    match tool {
        "run_shell_command" | "monitor" => Some(Action::command(Command {
            in_background: input["is_background"] == true || tool == "monitor",
            ..Command::native(text(input, &["command"])?)
        })),
        "replace" | "edit" => claude::tools::action("Edit", input),
        "write_file" => claude::tools::action("Write", input),
        "notebook_edit" => claude::tools::action("NotebookEdit", input),
        _ => None,
    }
}
