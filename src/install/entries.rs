//! stopgate's own entries among the hooks of a settings file.

use jsonc_parser::cst::{CstInputValue, CstNode, CstObject};
use serde_json::Value;

use crate::base::ascii::re;

/// One of stopgate's hooks, as it is installed.
pub struct Installed {
    pub event: String,
    pub command: String,
    pub(super) matcher: Value,
}

impl Installed {
    pub fn all_in(settings: &Value) -> Vec<Self> {
        let mut found = Vec::new();
        for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
            for group in items(groups) {
                let commands = items(&group["hooks"]).iter().map(command_of);
                for command in commands.filter(|command| is_own(command)) {
                    found.push(Self {
                        event: event.clone(),
                        command,
                        matcher: group["matcher"].clone(),
                    });
                }
            }
        }
        found
    }

    /// The program that the command runs.
    pub fn program(&self) -> Option<String> {
        let words = shlex::split(&self.command)?;
        let subcommand = words
            .iter()
            .position(|word| word.trim_end_matches(';') == "hook")?;
        words.into_iter().nth(subcommand.checked_sub(1)?)
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn is_own(command: &str) -> bool {
    re!(r#"(?:^|[\s/\\'"])stopgate(?:\.exe)?['"]? +hook\b"#).is_match(command)
}

/// The command of a hook. With `args` the client runs it without a shell.
fn command_of(hook: &Value) -> String {
    let words = [&hook["command"]].into_iter().chain(items(&hook["args"]));
    words
        .filter_map(Value::as_str)
        .collect::<Vec<_>>()
        .join(" ")
}

/// Puts `group` in the place of stopgate's hooks of one event.
pub fn set(root: &CstObject, event: &str, group: &Value) {
    let events = root.object_value_or_set("hooks");
    remove_from(&events, event);
    events.array_value_or_set(event).append(to_input(group));
}

/// Removes stopgate's hooks of one event, and whatever that leaves empty.
pub fn remove(root: &CstObject, event: &str) {
    let Some(events) = root.object_value("hooks") else {
        return;
    };
    remove_from(&events, event);
    if events.properties().is_empty()
        && let Some(property) = root.get("hooks")
    {
        property.remove();
    }
}

fn remove_from(events: &CstObject, event: &str) {
    let Some(groups) = events
        .array_value(event)
        .filter(|groups| !groups.elements().is_empty())
    else {
        return;
    };
    for group in groups.elements() {
        let Some(hooks) = group
            .as_object()
            .and_then(|group| group.array_value("hooks"))
        else {
            continue;
        };
        let (own, others): (Vec<_>, Vec<_>) = hooks.elements().into_iter().partition(is_own_node);
        if others.is_empty() && !own.is_empty() {
            group.remove();
        } else {
            own.into_iter().for_each(CstNode::remove);
        }
    }
    if groups.elements().is_empty()
        && let Some(property) = events.get(event)
    {
        property.remove();
    }
}

fn is_own_node(hook: &CstNode) -> bool {
    serde_json::from_str(&hook.to_string()).is_ok_and(|hook| is_own(&command_of(&hook)))
}

fn to_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_input).collect()),
        Value::Object(entries) => CstInputValue::Object(
            entries
                .iter()
                .map(|(key, value)| (key.clone(), to_input(value)))
                .collect(),
        ),
    }
}
