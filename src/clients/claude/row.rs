//! One row of a transcript. Fields are read one by one, so that an odd one costs only itself and
//! a large tool output is skipped rather than copied.

use std::path::PathBuf;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::tools::{self, ToolResult};
use crate::clients::json;
use crate::turn::{self, Action};

/// A result says how its call ended within this many bytes.
const OPENING_BYTES: usize = 400;

type Field<'a> = Option<&'a RawValue>;

/// The fields of a row, of a message or of a content block: hand-written rows mix the three.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Wire<'a> {
    #[serde(rename = "type")]
    kind: Field<'a>,
    role: Field<'a>,
    message: Field<'a>,
    content: Field<'a>,
    text: Field<'a>,
    uuid: Field<'a>,
    cwd: Field<'a>,
    timestamp: Field<'a>,
    session_id: Field<'a>,
    version: Field<'a>,
    prompt_id: Field<'a>,
    turn_prompt_id: Field<'a>,
    prompt_source: Field<'a>,
    is_meta: Field<'a>,
    is_sidechain: Field<'a>,
    is_compact_summary: Field<'a>,
    is_api_error_message: Field<'a>,
    attachment: Field<'a>,
    prompt: Field<'a>,
    #[serde(alias = "tool_use_result")]
    tool_use_result: Field<'a>,
    id: Field<'a>,
    #[serde(alias = "tool_name")]
    name: Field<'a>,
    #[serde(alias = "tool_input")]
    input: Field<'a>,
    #[serde(rename = "tool_use_id")]
    tool_use_id: Field<'a>,
    #[serde(rename = "is_error")]
    is_error: Field<'a>,
}

fn wire(text: &str) -> Option<Wire<'_>> {
    text.trim_start()
        .starts_with('{')
        .then(|| serde_json::from_str(text).ok())?
}

fn get<T: DeserializeOwned>(field: Field) -> Option<T> {
    json::read(field?)
}

fn is(field: Field, json: &str) -> bool {
    field.is_some_and(|value| value.get() == json)
}

#[derive(Default)]
pub struct Row {
    pub uuid: Option<String>,
    pub session: Option<String>,
    pub version: Option<String>,
    pub prompt_ids: Vec<String>,
    pub cwd: Option<PathBuf>,
    pub time: Option<i64>,
    pub is_assistant: bool,
    pub is_sidechain: bool,
    /// The row records an interruption, or a failure to reach the model.
    pub breaks_off: bool,
    /// Set when the row starts a turn.
    pub prompt: Option<String>,
    pub items: Vec<Item>,
}

pub enum Item {
    Use {
        id: Option<String>,
        tool: String,
        action: Option<Action>,
    },
    Result(ToolResult),
    Feedback(String),
    Notification(String),
}

impl Row {
    /// `None` for a row that is torn, or of a kind that says nothing about the turn.
    pub fn parse(text: &str) -> Option<Self> {
        let outer = wire(text)?;
        let message = outer.message.and_then(|message| wire(message.get()));
        let kind: String = get(outer.kind)
            .filter(|kind| kind != "message")
            .or_else(|| get(message.as_ref().unwrap_or(&outer).role))?;
        let mut row = Self {
            uuid: get(outer.uuid),
            session: get(outer.session_id),
            version: get(outer.version),
            prompt_ids: [outer.turn_prompt_id, outer.prompt_id]
                .into_iter()
                .filter_map(get)
                .collect(),
            cwd: get(outer.cwd),
            time: get::<String>(outer.timestamp).and_then(|time| json::time(&time)),
            is_assistant: kind == "assistant",
            is_sidechain: is(outer.is_sidechain, "true"),
            breaks_off: is(outer.is_api_error_message, "true"),
            ..Self::default()
        };
        let content = match &message {
            Some(message) => message.content,
            None => outer.content.or(outer.message).or(outer.text),
        };
        match kind.as_str() {
            "assistant" => drop(row.read_content(content, &outer)),
            "user" | "human" => {
                let texts = row.read_content(content, &outer);
                row.classify(texts, &outer);
            }
            "tool_use" | "tool_result" => row.read_block(&outer, &outer),
            "attachment" => {
                let attachment = wire(outer.attachment?.get())?;
                if is(attachment.kind, "\"queued_command\"") {
                    row.items
                        .extend(get(attachment.prompt).map(Item::Notification));
                } else if is(attachment.kind, "\"hook_additional_context\"") {
                    // A block that came as context leaves no other row.
                    let texts: Vec<String> = get(attachment.content).unwrap_or_default();
                    let reasons = texts.into_iter().filter(|text| turn::is_own_reason(text));
                    row.items.extend(reasons.map(Item::Feedback));
                }
            }
            _ => return None,
        }
        Some(row)
    }

    /// What the model wrote in a row of its own.
    pub fn text_of_reply(text: &str) -> Option<String> {
        let blocks: Vec<&RawValue> =
            serde_json::from_str(wire(wire(text)?.message?.get())?.content?.get()).ok()?;
        let texts = blocks
            .into_iter()
            .filter_map(|block| get::<String>(wire(block.get())?.text));
        Some(Vec::from_iter(texts).join("\n"))
    }

    /// Whether a text is not JSON, and names a tool that can write.
    pub fn is_damaged_call(text: &str) -> bool {
        let names_tool = tools::WRITING
            .iter()
            .any(|tool| text.contains(&format!("\"{tool}\"")));
        names_tool && serde_json::from_str::<&RawValue>(text).is_err()
    }

    /// Takes the calls and results, and returns the texts.
    fn read_content(&mut self, content: Field, outer: &Wire) -> Vec<String> {
        let Some(content) = content else {
            return Vec::new();
        };
        let blocks = serde_json::from_str(content.get()).unwrap_or_else(|_| vec![content]);
        let mut texts = Vec::new();
        for block in blocks {
            let fields = wire(block.get());
            if let Some(fields) = &fields {
                self.read_block(fields, outer);
            }
            if !self.is_assistant {
                texts.extend(get::<String>(
                    fields.map_or(Some(block), |fields| fields.text),
                ));
            }
        }
        texts
    }

    fn read_block(&mut self, block: &Wire, outer: &Wire) {
        if is(block.kind, "\"tool_use\"") {
            let tool: String = get(block.name).unwrap_or_default();
            let input = block
                .input
                .filter(|_| tools::WRITING.contains(&tool.as_str()));
            let action = get(input).and_then(|input| tools::action(&tool, &input));
            self.items.push(Item::Use {
                id: get(block.id),
                tool,
                action,
            });
        } else if is(block.kind, "\"tool_result\"") {
            let text = block.content.map_or("", RawValue::get);
            let record = outer
                .tool_use_result
                .filter(|record| tools::is_of_interest(record.get()));
            self.items.push(Item::Result(ToolResult {
                id: get(block.tool_use_id),
                time: self.time,
                is_error: is(block.is_error, "true"),
                opening: text[..text.floor_char_boundary(OPENING_BYTES)].to_owned(),
                record: get(record).unwrap_or_default(),
            }));
        }
    }

    /// Most rows of the user's role are not the user's prompts.
    fn classify(&mut self, mut texts: Vec<String>, outer: &Wire) {
        let count = texts.len();
        texts.retain(|text| !text.starts_with("[Request interrupted by user"));
        self.breaks_off = texts.len() < count;
        let text = texts.join("\n");
        let is_feedback = outer.prompt_source.is_none()
            && text
                .trim_start_matches("Subagent")
                .starts_with("Stop hook feedback:");
        let is_other = is(outer.is_meta, "true")
            || is(outer.is_compact_summary, "true")
            || self.breaks_off && texts.is_empty();
        if is_feedback {
            self.items.push(Item::Feedback(reason_in(&text)));
        } else if let Some(reason) = turn::wake_up_text(&text) {
            // What follows is a rework of the turn before, and no new turn.
            self.items.push(Item::Feedback(reason.to_owned()));
        } else if is_other || !self.items.is_empty() {
            self.items.extend(
                text.contains("<task-notification>")
                    .then_some(Item::Notification(text)),
            );
        } else {
            self.prompt = Some(text);
        }
    }
}

/// The feedback without its heading, and without the dash that old versions put before a reason.
fn reason_in(feedback: &str) -> String {
    let reason = feedback
        .split_once(':')
        .map_or(feedback, |(_, reason)| reason);
    reason.replace("\n- ", "\n")
}
