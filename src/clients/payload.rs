//! The JSON that a client sends to a hook, and the JSON that it reads back.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{claude, codex};
use crate::turn::Action;

#[derive(Clone, Copy, PartialEq)]
pub enum Client {
    Claude,
    Codex,
    /// One that loads Claude Code's settings, and keeps transcripts of another kind.
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    Prompt,
    BeforeCall,
    AfterCall,
    Stop,
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Payload {
    pub hook_event_name: Option<String>,
    session_id: Option<String>,
    pub transcript_path: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    prompt_id: Option<String>,
    turn_id: Option<String>,
    pub stop_hook_active: Option<bool>,
    pub agent_id: Option<String>,
    pub agent_type: Option<String>,
    pub agent_transcript_path: Option<PathBuf>,
    tool_use_id: Option<String>,
    parent_tool_use_id: Option<String>,
    tool_name: Option<String>,
    tool_input: Value,
    // Fields that only other clients send.
    #[serde(rename = "hookEventName")]
    other_event_name: Option<String>,
    #[serde(rename = "sessionId")]
    other_session_id: Option<String>,
    conversation_id: Option<String>,
    cursor_version: Option<IgnoredAny>,
}

impl Payload {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = crate::base::text::decode(bytes);
        let context = "the hook's input is not a hook payload; `stopgate hook` is for a client to run, try `stopgate check`";
        ensure!(text.trim_start().starts_with('{'), context);
        let payload: Self = super::from_json(&text).context(context)?;
        ensure!(
            payload.hook_event_name.is_some() || payload.client() == Client::Other,
            "{context}: it has no `hook_event_name`"
        );
        Ok(payload)
    }

    pub fn client(&self) -> Client {
        let has_other_fields = [
            &self.other_event_name,
            &self.other_session_id,
            &self.conversation_id,
        ]
        .iter()
        .any(|it| it.is_some());
        let has_other_names = self
            .hook_event_name
            .as_ref()
            .is_some_and(|name| name.starts_with(char::is_lowercase));
        match self.turn_id {
            _ if has_other_fields || has_other_names || self.cursor_version.is_some() => {
                Client::Other
            }
            Some(_) => Client::Codex,
            None => Client::Claude,
        }
    }

    pub fn event(&self) -> Event {
        match self
            .hook_event_name
            .as_ref()
            .or(self.other_event_name.as_ref())
            .map_or("", String::as_str)
        {
            "UserPromptSubmit" => Event::Prompt,
            "PreToolUse" => Event::BeforeCall,
            "PostToolUse" | "PostToolUseFailure" => Event::AfterCall,
            "Stop" | "SubagentStop" | "stop" => Event::Stop,
            _ => Event::Other,
        }
    }

    pub fn is_subagent_stop(&self) -> bool {
        self.hook_event_name.as_deref() == Some("SubagentStop")
    }

    /// What state is kept under. The transcript's path can change in mid-turn, so it comes last.
    pub fn session(&self) -> String {
        let id = [
            &self.session_id,
            &self.other_session_id,
            &self.conversation_id,
        ]
        .into_iter()
        .find_map(Option::clone);
        id.or_else(|| {
            Some(
                self.transcript_path
                    .as_ref()?
                    .to_string_lossy()
                    .into_owned(),
            )
        })
        .unwrap_or_default()
    }

    /// The id of the running turn, on clients that send one.
    pub fn prompt(&self) -> Option<&str> {
        self.prompt_id.as_deref().or(self.turn_id.as_deref())
    }

    /// The id of this event's tool call, as the transcript has it. Codex records a patch that a
    /// command applies under the command's id.
    pub fn call(&self) -> Option<&str> {
        let is_inner_patch = self.tool_name.as_deref() == Some("apply_patch");
        self.parent_tool_use_id
            .as_deref()
            .filter(|_| is_inner_patch)
            .or(self.tool_use_id.as_deref())
    }

    /// What the tool call of this event is about to do, if it could write.
    pub fn action(&self) -> Option<Action> {
        match self.tool_name.as_deref()? {
            "apply_patch" => codex::patch_action(&self.tool_input),
            tool => claude::action(tool, &self.tool_input),
        }
    }
}

/// The answer to a stop.
#[derive(Debug, PartialEq)]
pub enum Reply {
    Allow,
    /// The reason, for the agent.
    Block(String),
    /// A message for the user. The agent stops.
    Tell(String),
}

impl Reply {
    pub fn to_wire(&self, client: Client) -> String {
        match self {
            Self::Allow if client == Client::Claude => "ALLOW".to_owned(),
            Self::Allow => "{}".to_owned(),
            Self::Block(reason) => json!({"decision": "block", "reason": reason}).to_string(),
            Self::Tell(message) => json!({"systemMessage": message}).to_string(),
        }
    }
}
