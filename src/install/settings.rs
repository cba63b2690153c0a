//! The hooks in a client's settings file. Only stopgate's own entries are touched, in the text
//! itself, so the order and the layout of everything else stay.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use crate::base::ascii::re;
use crate::clients::{claude, codex};
use crate::git::Repo;

const EXCLUDE_NOTE: &str = "# stopgate's hooks, for this clone only";

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Local,
    Project,
    User,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Agent {
    #[default]
    #[value(alias = "claude-code")]
    Claude,
    Codex,
}

impl Agent {
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
        }
    }

    fn template(self) -> &'static str {
        match self {
            Self::Claude => include_str!("../../hooks/hooks.json"),
            Self::Codex => include_str!("../../hooks/codex.json"),
        }
    }
}

pub struct Settings {
    pub path: PathBuf,
    scope: Scope,
    agent: Agent,
}

/// One of stopgate's hooks, as it is installed.
pub struct Installed {
    pub event: String,
    pub command: String,
    matcher: Value,
}

impl Installed {
    /// The program that the command runs.
    pub fn program(&self) -> Option<String> {
        let words = shlex::split(&self.command)?;
        words
            .windows(2)
            .find(|pair| pair[1].trim_end_matches(';') == "hook")
            .map(|pair| pair[0].clone())
    }
}

fn is_own(command: &str) -> bool {
    re!(r#"(?:^|[\s/\\'"])stopgate(?:\.exe)?['"]? +hook\b"#).is_match(command)
}

/// The command of a hook. With `args` the client runs it without a shell.
fn command_of(hook: &Value) -> String {
    let words = [&hook["command"]]
        .into_iter()
        .chain(hook["args"].as_array().into_iter().flatten());
    words
        .filter_map(Value::as_str)
        .collect::<Vec<_>>()
        .join(" ")
}

impl Settings {
    pub fn of(agent: Agent, root: &Path, scope: Scope) -> Result<Self> {
        let homeless = "there is no home folder; set HOME";
        let path = match (agent, scope) {
            (Agent::Claude, Scope::Local) => root.join(".claude/settings.local.json"),
            (Agent::Claude, Scope::Project) => root.join(".claude/settings.json"),
            (Agent::Claude, Scope::User) => claude::config_folder()
                .context(homeless)?
                .join("settings.json"),
            (Agent::Codex, Scope::User) => codex::home().context(homeless)?.join("hooks.json"),
            (Agent::Codex, _) => root.join(".codex/hooks.json"),
        };
        Ok(Self { path, scope, agent })
    }

    /// What a user types to install here.
    pub fn command(&self) -> String {
        let place = match self.scope {
            Scope::Local => "",
            Scope::Project => " --project",
            Scope::User => " --user",
        };
        format!(
            "stopgate install{place}{}",
            if self.agent == Agent::Codex {
                " --agent codex"
            } else {
                ""
            }
        )
    }

    /// The file's text and its value. A file that is missing or blank is an empty object.
    pub fn read(&self) -> Result<(String, Value)> {
        let bytes = super::read(&self.path)?.unwrap_or_default();
        let refusal = || {
            format!(
                "{} was left as it is; mend it and try again",
                self.path.display()
            )
        };
        let text = String::from_utf8(bytes)
            .context("it is not UTF-8")
            .with_context(refusal)?;
        let json = text.trim_start_matches('\u{feff}');
        let value: Value = serde_json::from_str(if json.trim().is_empty() { "{}" } else { json })
            .context("it is not valid JSON")
            .with_context(refusal)?;
        let events = value["hooks"].as_object();
        if !value.is_object()
            || events.map_or(!value["hooks"].is_null(), |it| {
                it.values().any(|it| !it.is_array())
            })
        {
            bail!(
                "{}: it must be an object, whose `hooks` has a list for each event",
                refusal()
            );
        }
        Ok((text, value))
    }

    pub fn installed(settings: &Value) -> Vec<Installed> {
        let mut found = Vec::new();
        for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
            for group in groups.as_array().into_iter().flatten() {
                let commands = group["hooks"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(command_of)
                    .filter(|it| is_own(it));
                found.extend(commands.map(|command| Installed {
                    event: event.clone(),
                    command,
                    matcher: group["matcher"].clone(),
                }));
            }
        }
        found
    }

    /// Each event with its group of hooks.
    pub fn wanted(&self) -> Vec<(String, Value)> {
        let template: Value =
            serde_json::from_str(self.agent.template()).expect("the template is valid");
        template["hooks"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(event, groups)| (event.clone(), groups[0].clone()))
            .collect()
    }

    /// Returns whether the file changed.
    pub fn install(&self) -> Result<bool> {
        let command = match self.scope {
            // Codex has one file for a project, which a team may share.
            Scope::Local if self.agent == Agent::Codex => {
                format!(
                    "command -v {0} >/dev/null || exit 0; exec {0} hook",
                    super::program()?
                )
            }
            Scope::Local => format!("{} hook", super::program()?),
            Scope::Project => {
                "command -v stopgate >/dev/null || exit 0; exec stopgate hook --via project"
                    .to_owned()
            }
            Scope::User => format!("{} hook --via user", super::program()?),
        };
        self.edit(|root, present| {
            for (event, mut group) in self.wanted() {
                // A hook that works stays, since the user may have adapted its command.
                let works = |hook: &Installed| {
                    hook.command == command
                        || hook
                            .program()
                            .is_some_and(|it| super::resolve(&it).is_some())
                };
                if present.iter().any(|hook| {
                    hook.event == event && hook.matcher == group["matcher"] && works(hook)
                }) {
                    continue;
                }
                group["hooks"][0]["command"] = command.as_str().into();
                let events = root.object_value_or_set("hooks");
                remove_own(&events, &event);
                events.array_value_or_set(&event).append(to_input(&group));
            }
        })
    }

    pub fn uninstall(&self) -> Result<bool> {
        self.edit(|root, present| {
            let Some(events) = root.object_value("hooks").filter(|_| !present.is_empty()) else {
                return;
            };
            present
                .iter()
                .for_each(|hook| remove_own(&events, &hook.event));
            root.get("hooks")
                .filter(|_| events.properties().is_empty())
                .into_iter()
                .for_each(|it| it.remove());
        })
    }

    fn edit(&self, change: impl FnOnce(&CstObject, &[Installed])) -> Result<bool> {
        let (text, value) = self.read()?;
        let json = text.trim_start_matches('\u{feff}');
        let json = if json.trim().is_empty() { "{}\n" } else { json };
        let tree = CstRootNode::parse(json, &ParseOptions::default())?;
        let root = tree.object_value_or_set();
        change(&root, &Self::installed(&value));
        if tree.to_string() == json {
            return Ok(false);
        }
        if root.properties().is_empty() && !self.path.is_symlink() {
            fs::remove_file(&self.path)
                .with_context(|| format!("cannot remove {}", self.path.display()))?;
            // Only an empty folder goes.
            let _ = self
                .path
                .parent()
                .filter(|_| self.scope != Scope::User)
                .map(fs::remove_dir);
        } else {
            let mark = if text.starts_with('\u{feff}') {
                "\u{feff}"
            } else {
                ""
            };
            super::write(&self.path, format!("{mark}{tree}").as_bytes(), 0o666)?;
        }
        Ok(true)
    }

    /// Keeps a local settings file out of commits while it exists, through `info/exclude`.
    pub fn update_exclusion(&self, repo: &Repo) -> Result<()> {
        let Some(inside) = self
            .path
            .strip_prefix(repo.root())
            .ok()
            .filter(|_| self.scope != Scope::User)
        else {
            return Ok(());
        };
        let list = repo.shared_path("info/exclude")?;
        let old = String::from_utf8(super::read(&list)?.unwrap_or_default())
            .with_context(|| format!("{} is not UTF-8", list.display()))?;
        let entry = format!(
            "{EXCLUDE_NOTE}\n/{}\n",
            crate::base::disk::relative(&self.path, repo.root())
        );
        let new = if self.scope == Scope::Project {
            old.replace(&entry, "")
        } else if !self.path.exists() {
            // Linked worktrees share the list, and one of them may still need the entry.
            if repo.shared_path("worktrees")?.exists() {
                old.clone()
            } else {
                old.replace(&entry, "")
            }
        } else if old.contains(&entry) || repo.ignores(inside) {
            old.clone()
        } else {
            [
                old.as_str(),
                if old.is_empty() || old.ends_with('\n') {
                    ""
                } else {
                    "\n"
                },
                &entry,
            ]
            .concat()
        };
        if new == old {
            Ok(())
        } else {
            super::write(&list, new.as_bytes(), 0o666)
        }
    }
}

/// Removes stopgate's hooks of one event, and whatever that leaves empty.
fn remove_own(events: &CstObject, event: &str) {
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
        let is_ours =
            |text: String| serde_json::from_str(&text).is_ok_and(|hook| is_own(&command_of(&hook)));
        let (own, others): (Vec<_>, Vec<_>) = hooks
            .elements()
            .into_iter()
            .partition(|hook| is_ours(hook.to_string()));
        if others.is_empty() && !own.is_empty() {
            group.remove();
        } else {
            own.into_iter().for_each(|hook| hook.remove());
        }
    }
    events
        .get(event)
        .filter(|_| groups.elements().is_empty())
        .into_iter()
        .for_each(|it| it.remove());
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
                .map(|(key, it)| (key.clone(), to_input(it)))
                .collect(),
        ),
    }
}
