//! Qwen Code: Gemini CLI's tools, with Claude Code's events.

use super::client::{Client, Format};
use super::gemini;
use super::json::Fields;
use super::payload::{Event, Payload, Tools};
use super::setup::{self, Inspection, OnWindows, Remark, Setup, Storage, Worktrees};

static SETUP: Setup = Setup {
    local: ".qwen/settings.json",
    shared: ".qwen/settings.json",
    worktrees: Worktrees::Own,
    user: || Some(setup::home("QWEN_HOME", ".qwen")?.join("settings.json")),
    hooks: include_str!("../../hooks/qwen.json"),
    storage: Storage::Settings,
    windows: OnWindows::PowerShellIfNamed,
    allows_comments: true,
    stop_event: "Stop",
    caveat: Some("Qwen Code runs a project's hooks only when started at its root"),
};

const TOOLS: Tools = Tools {
    action: gemini::action,
    folder: Some("directory"),
};

pub struct Qwen;

impl Client for Qwen {
    fn ids(&self) -> &'static [&'static str] {
        &["qwen", "qwen-code"]
    }

    fn name(&self) -> &'static str {
        "Qwen Code"
    }

    fn recognises(&self, fields: &Fields) -> bool {
        fields.has("timestamp") && std::env::var_os("QWEN_PROJECT_DIR").is_some()
            || fields
                .text("prompt_id")
                .is_some_and(|id| id.contains("########"))
    }

    /// Qwen Code's `prompt_id` counts from 0 in each process, so it cannot tell a resumed session's
    /// turns apart.
    fn read_payload(&self, fields: &Fields) -> Payload {
        let call = fields.text("tool_use_id");
        let mut payload = Payload::in_common_form(fields, &fields.event_name(), call, &TOOLS);
        match &payload.event {
            // Qwen Code submits each batch of tool results as an empty prompt.
            Event::Prompt(text) if text.is_empty() => payload.event = Event::Other,
            // A block would start the subagent afresh, with the reason as its only task, and what
            // it then says would replace its result.
            Event::Stop(_) if payload.subagent.is_some() => {
                payload.event = Event::UnreviewedSubagentStop
            }
            _ => {}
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
        let switched_off = setup::switched_off_by_setting(inspection.settings);
        let unseen = setup::unseen_from_subfolder(inspection, self.name());
        switched_off.into_iter().chain(unseen).collect()
    }
}
