//! What Droid's payloads lack and the end of its transcript has: the prompt, the last reply and the
//! calls that failed.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;

use crate::clients::json::Fields;
use crate::clients::rows::Rows;

#[derive(Default)]
pub struct Message {
    pub id: String,
    pub text: String,
}

pub struct Failure {
    pub tool: String,
    pub input: Value,
    pub error: String,
}

/// What has happened since the last prompt or block.
#[derive(Default)]
pub struct Latest {
    /// The id of the last row. Each run of the hooks adds a row.
    pub row_id: String,
    pub reply: Message,
    /// `None` once a Stop hook has sent the agent back, since the turn has begun before that.
    pub prompt: Option<Message>,
    pub failures: Vec<Failure>,
    /// The errors whose calls are yet to be read, by the call's id.
    errors: HashMap<String, String>,
}

enum Row {
    User(Message),
    Agent(Message),
    StopHook,
    EndOfTurn,
    Other,
}

impl Latest {
    /// `None` when the transcript cannot be read, or has no prompt.
    pub fn read(transcript: &Path) -> Option<Self> {
        let mut rows = Rows::open(transcript).ok()?;
        let mut latest = Self::default();
        while let Some(raw) = rows.previous().ok()? {
            let Ok(fields) = Fields::parse(&raw.text) else {
                continue;
            };
            if latest.row_id.is_empty() {
                latest.row_id = fields.text("id").unwrap_or_default();
            }
            if latest.prompt.is_none() {
                latest.note_failures(&fields);
            }
            // What precedes the user's last message shows whether that is a prompt or a block's
            // reason.
            match (Row::of(&fields), latest.prompt.is_some()) {
                (Row::User(message), false) => latest.prompt = Some(message),
                (Row::Agent(message), false) if latest.reply.id.is_empty() => {
                    latest.reply = message
                }
                (Row::StopHook, true) => {
                    return Some(Self {
                        prompt: None,
                        ..latest
                    });
                }
                (Row::User(_) | Row::Agent(_) | Row::EndOfTurn, true) => break,
                _ => {}
            }
        }
        latest.prompt.is_some().then_some(latest)
    }

    fn note_failures(&mut self, row: &Fields) {
        let blocks = row
            .object("message")
            .map(|message| message.objects("content"));
        for block in blocks.unwrap_or_default() {
            let text = |name| block.text(name).unwrap_or_default();
            if block.get("is_error") == Some(true) {
                self.errors.insert(text("tool_use_id"), text("content"));
            } else if let Some(error) = self.errors.remove(&text("id")) {
                let (tool, input) = (text("name"), block.get("input").unwrap_or_default());
                self.failures.push(Failure { tool, input, error });
            }
        }
    }
}

impl Row {
    fn of(row: &Fields) -> Self {
        let Some(message) = row.object("message") else {
            let ends_turn = row.text("type").as_deref() == Some("agent_turn_outcome");
            return if ends_turn {
                Self::EndOfTurn
            } else {
                Self::Other
            };
        };
        if message.text("hookEventName").as_deref() == Some("Stop") {
            return Self::StopHook;
        }
        let spoken = Message {
            id: row.text("id").unwrap_or_default(),
            text: text_of(&message),
        };
        // The client's own context is visible only to the model, and tool results have no text.
        match message.text("role").as_deref() {
            Some("assistant") => Self::Agent(spoken),
            Some("user") if !message.has("visibility") && !spoken.text.is_empty() => {
                Self::User(spoken)
            }
            _ => Self::Other,
        }
    }
}

fn text_of(message: &Fields) -> String {
    let mut texts = Vec::new();
    for block in message.objects("content") {
        texts.extend(
            block
                .text("text")
                .filter(|text| !text.starts_with("<system-reminder>")),
        );
    }
    texts.join("\n")
}
