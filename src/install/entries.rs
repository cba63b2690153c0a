//! stopgate's own entries among the hooks of a settings file.

use jsonc_parser::cst::{CstInputValue, CstNode, CstObject};
use serde_json::Value;

use super::command;

/// A hook that calls stopgate: one of its own, or a command of the user's.
pub struct Installed {
    pub event: String,
    pub command: String,
    pub(super) matcher: Value,
    pub(super) hook: Value,
}

impl Installed {
    pub fn all_in(settings: &Value) -> Vec<Self> {
        let mut found = Vec::new();
        for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
            for group in items(groups) {
                for hook in hooks_of(group) {
                    let command = command_of(hook);
                    if command::calls_stopgate(&command) {
                        found.push(Self {
                            event: event.clone(),
                            command,
                            matcher: group["matcher"].clone(),
                            hook: hook.clone(),
                        });
                    }
                }
            }
        }
        found
    }

    pub fn is_own(&self) -> bool {
        command::is_own(&self.command)
    }

    pub fn is_waker(&self) -> bool {
        self.command.contains(command::WAKE)
    }

    /// The programs that the command tries, in their order.
    pub fn programs(&self) -> Vec<String> {
        command::programs(&self.command)
    }

    pub fn is_for_powershell(&self) -> bool {
        command::is_for_powershell(&self.command)
    }

    /// Whether the hook fires for all the tools that `matcher` lists.
    pub(super) fn covers(&self, matcher: &Value) -> bool {
        let own = self.matcher.as_str().unwrap_or_default();
        let mut tools = matcher.as_str().unwrap_or_default().split('|');
        matches!(own, "" | "*" | ".*")
            || tools.all(|tool| own.split('|').any(|listed| listed == tool))
    }
}

/// An entry of an event is a group of hooks or, for some clients, one hook.
fn hooks_of(entry: &Value) -> &[Value] {
    entry
        .get("hooks")
        .map_or(std::slice::from_ref(entry), items)
}

/// The hooks in an entry of a template.
pub fn hooks_in(entry: &mut Value) -> &mut [Value] {
    if entry.get("hooks").is_none() {
        return std::slice::from_mut(entry);
    }
    entry["hooks"]
        .as_array_mut()
        .map_or(&mut [], Vec::as_mut_slice)
}

/// Whether the client runs a hook in the background, and lets it wake the agent.
pub fn is_waker(hook: &Value) -> bool {
    hook["asyncRewake"] == true
}

/// The key that holds a hook's command for `sh`.
pub fn command_key(hook: &Value) -> &'static str {
    if hook.get("bash").is_some() {
        "bash"
    } else {
        "command"
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The command of a hook. With `args` the client runs it without a shell.
fn command_of(hook: &Value) -> String {
    let command = hook[command_key(hook)].as_str().unwrap_or_default();
    if hook["args"].is_null() {
        return command.to_owned();
    }
    let arguments = items(&hook["args"]).iter().filter_map(Value::as_str);
    shlex::try_join([command].into_iter().chain(arguments)).unwrap_or_default()
}

/// Where the JSON of a file has its events.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    UnderHooks,
    TopLevel,
}

/// Puts `group` in the place of stopgate's hooks of one event.
pub fn set(root: &CstObject, layout: Layout, event: &str, group: &Value) {
    let events = match layout {
        Layout::UnderHooks => root.object_value_or_set("hooks"),
        Layout::TopLevel => root.clone(),
    };
    remove_from(&events, event);
    events.array_value_or_set(event).append(to_input(group));
}

/// Removes stopgate's hooks of one event, and whatever that leaves empty.
pub fn remove(root: &CstObject, layout: Layout, event: &str) {
    if layout == Layout::TopLevel {
        return remove_from(root, event);
    }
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
            if is_own_node(&group) {
                group.remove();
            }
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
    let value = jsonc_parser::parse_to_serde_value(&hook.to_string(), &Default::default());
    value.is_ok_and(|hook| command::is_own(&command_of(&hook)))
}

pub fn to_input(value: &Value) -> CstInputValue {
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
