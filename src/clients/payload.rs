//! What a client tells a hook and what it reads back, in one shape for every client.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::json::Fields;
use crate::base::hash;
use crate::turn::{Action, Outcome};

pub struct Payload {
    pub event: Event,
    /// The client's own name for the event.
    pub event_name: String,
    /// The key that state is kept under.
    pub session: String,
    /// The id of the running turn, on clients that send one.
    pub turn_id: Option<String>,
    /// The prompt of that turn, on a client that has no event for prompts.
    pub unannounced_prompt: Option<String>,
    /// The id of the subagent that the event is of.
    pub subagent: Option<String>,
    /// Where the agent is now.
    pub cwd: Option<PathBuf>,
    /// Where the session started, if the client says so.
    pub project: Option<PathBuf>,
    /// The main agent's transcript.
    pub transcript: Option<PathBuf>,
    /// The same for each installation that hears this event, and different for every other event.
    /// Only a payload with a timestamp, or with an id of its event, has one.
    pub fingerprint: Option<String>,
    pub audience: Audience,
}

/// Who is there to read what comes after a stop.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    /// A person is watching, and a hook can wake the agent.
    Watching,
    /// The client runs headless, and ends with the turn.
    Nobody,
    /// The client does not say.
    Unknown,
}

pub enum Event {
    Prompt(String),
    /// A call that could write. It runs in `folder`, if the call names one.
    BeforeCall {
        id: CallId,
        action: Action,
        folder: Option<PathBuf>,
    },
    AfterCall {
        id: CallId,
        outcome: Outcome,
    },
    Stop(Stop),
    /// The stop of a subagent that is not reviewed by itself. Any edits of its are the parent's.
    UnreviewedSubagentStop,
    Other,
}

pub enum CallId {
    /// The client's own id for the call.
    Given(String),
    /// The hash of the call's input, which a repeated call shares.
    OfInput(String),
}

impl CallId {
    pub(super) fn of_input(tool: &str, input: &Value) -> Self {
        Self::OfInput(hash(format!("{tool} {input}").as_bytes()))
    }
}

/// How a client names its tools and their arguments.
pub(super) struct Tools {
    /// Takes a tool's name and its input.
    pub action: fn(&str, &Value) -> Option<Action>,
    /// The argument that moves a command to another folder.
    pub folder: Option<&'static str>,
}

pub struct Stop {
    /// The transcript of the agent or subagent that stops.
    pub transcript: Option<PathBuf>,
    pub last_message: String,
    /// Some Stop hook has blocked this turn before.
    pub was_sent_back: bool,
    /// What the user asked, on a client that repeats it.
    pub prompt: Option<String>,
    /// The calls that failed, on a client that has no event for that.
    pub failed_calls: Vec<(CallId, Outcome)>,
}

/// The answer to a stop or to a prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    Allow,
    /// The reason, for the agent.
    Block(String),
    /// A block that is sent as context, which the client does not show as a hook's error.
    Continue(String),
    /// A message for the user. At a stop, the agent stops.
    Tell(String),
    /// At a prompt, a message for the user that the agent gets too.
    TellBoth(String),
    /// The prompt does not reach the agent, and the user is shown this in its place.
    Refuse(String),
}

impl Payload {
    /// Reads the fields that Claude Code has and other clients copied. `event` is Claude Code's
    /// name for the event, and `call` the id of its tool call.
    pub(super) fn in_common_form(
        fields: &Fields,
        event: &str,
        call: Option<String>,
        tools: &Tools,
    ) -> Self {
        let mut subagent = fields.text("agent_id");
        let event = match event {
            "UserPromptSubmit" => Event::Prompt(fields.text("prompt").unwrap_or_default()),
            "PreToolUse" | "PostToolUse" | "PostToolUseFailure" => {
                call_event(fields, event, call, tools).unwrap_or(Event::Other)
            }
            "Stop" => {
                subagent = None;
                Event::Stop(Stop::of(fields, fields.get("transcript_path")))
            }
            "SubagentStop" => {
                subagent.get_or_insert_default();
                subagent_stop(fields)
            }
            _ => Event::Other,
        };
        // The transcript's path can change in mid-turn, so it comes last.
        let session = fields
            .text("session_id")
            .or_else(|| fields.text("transcript_path"));
        Self {
            event,
            event_name: fields.event_name(),
            session: session.unwrap_or_default(),
            turn_id: None,
            unannounced_prompt: None,
            subagent,
            cwd: fields.get("cwd"),
            project: None,
            transcript: fields.get("transcript_path"),
            fingerprint: None,
            audience: Audience::Unknown,
        }
    }

    /// Reads what one of stopgate's own plugins sends, which is the common form.
    pub(super) fn of_plugin(fields: &Fields, tools: &Tools) -> Self {
        let (event, call) = (fields.event_name(), fields.text("tool_use_id"));
        let mut payload = Self::in_common_form(fields, &event, call, tools);
        if let Some(id) = fields.text("event_id") {
            payload.identify_by(&[&event, &id]);
        }
        payload
    }

    /// Takes the fingerprint from values that together name this one event of the session.
    pub(super) fn identify_by(&mut self, values: &[&str]) {
        self.fingerprint = Some(hash(values.join("\n").as_bytes()));
    }

    /// Reads just enough of an unsupported client's payload to log that its session is not
    /// reviewed.
    pub(super) fn foreign(fields: &Fields) -> Self {
        let first = |names: &[&str]| {
            names
                .iter()
                .find_map(|name| fields.text(name))
                .unwrap_or_default()
        };
        let event_name = first(&["hook_event_name", "hookEventName"]);
        let is_stop = matches!(event_name.as_str(), "stop" | "Stop" | "SubagentStop");
        let roots: Vec<PathBuf> = fields.get("workspace_roots").unwrap_or_default();
        Self {
            event: if is_stop {
                Event::Stop(Stop::of(fields, None))
            } else {
                Event::Other
            },
            event_name,
            session: first(&[
                "session_id",
                "sessionId",
                "conversation_id",
                "transcript_path",
            ]),
            turn_id: None,
            unannounced_prompt: None,
            subagent: None,
            cwd: fields.get("cwd"),
            project: roots.into_iter().next(),
            transcript: None,
            fingerprint: None,
            audience: Audience::Unknown,
        }
    }

    pub fn is_stop(&self) -> bool {
        matches!(self.event, Event::Stop(_) | Event::UnreviewedSubagentStop)
    }
}

fn call_event(fields: &Fields, event: &str, given: Option<String>, tools: &Tools) -> Option<Event> {
    let (tool, input) = (fields.text("tool_name"), fields.get("tool_input"));
    let (tool, input): (String, Value) = (tool.unwrap_or_default(), input.unwrap_or_default());
    let action = (tools.action)(&tool, &input);
    let id = match given {
        Some(id) => CallId::Given(id),
        None => CallId::of_input(&tool, &input),
    };
    Some(match event {
        "PreToolUse" => Event::BeforeCall {
            id,
            action: action?,
            folder: tools
                .folder
                .and_then(|key| input[key].as_str())
                .map(PathBuf::from),
        },
        "PostToolUse" => Event::AfterCall {
            id,
            outcome: Outcome::Done,
        },
        _ => Event::AfterCall {
            id,
            outcome: action.map_or(Outcome::Failed, |action| action.failure()),
        },
    })
}

impl Stop {
    pub(super) fn of(fields: &Fields, transcript: Option<PathBuf>) -> Self {
        Self {
            transcript,
            last_message: fields.text("last_assistant_message").unwrap_or_default(),
            prompt: None,
            failed_calls: Vec::new(),
            was_sent_back: fields.get("stop_hook_active") == Some(true),
        }
    }
}

/// A client's own helpers have no transcript. Old clients name none for any subagent, whose edits
/// are then part of the parent's turn.
fn subagent_stop(fields: &Fields) -> Event {
    let has_type = fields
        .text("agent_type")
        .is_some_and(|name| !name.is_empty());
    match fields.get::<PathBuf>("agent_transcript_path") {
        Some(path) if has_type || path.exists() => Event::Stop(Stop::of(fields, Some(path))),
        _ => Event::UnreviewedSubagentStop,
    }
}

/// The reply to a prompt's `event` that gives a message to both the user and the agent.
pub(super) fn with_context(event: &str, message: &str) -> String {
    let context = json!({"hookEventName": event, "additionalContext": message});
    json!({"systemMessage": message, "hookSpecificOutput": context}).to_string()
}

impl Reply {
    /// The common form, which `write_reply` may replace.
    pub fn to_json(&self) -> String {
        match self {
            Self::Allow => "{}".to_owned(),
            Self::Block(reason) => json!({"decision": "block", "reason": reason}).to_string(),
            Self::Continue(reason) => {
                let context = json!({"hookEventName": "Stop", "additionalContext": reason});
                json!({"hookSpecificOutput": context}).to_string()
            }
            Self::Tell(message) => json!({"systemMessage": message}).to_string(),
            Self::TellBoth(message) => with_context("UserPromptSubmit", message),
            Self::Refuse(message) => {
                let more =
                    json!({"hookEventName": "UserPromptSubmit", "suppressOriginalPrompt": true});
                json!({"decision": "block", "reason": message, "hookSpecificOutput": more})
                    .to_string()
            }
        }
    }
}
