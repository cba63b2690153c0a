//! Codex CLI.

mod items;
mod older;
mod rollout;

use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::client::{Candidate, Client, Format};
use super::json::{Fields, text};
use super::patch;
use super::payload::{Payload, Tools};
use super::rows::Rows;
use super::setup::{self, Inspection, OnWindows, Remark, Setup, Storage, Worktrees};
use crate::base::text::{decode, mentions};
use crate::base::{disk, limits};
use crate::turn::{Action, Backup, Command, Turn};

/// A rollout names its folder within this many bytes.
const HEADER_BYTES: usize = 4096;

static SETUP: Setup = Setup {
    local: ".codex/hooks.json",
    shared: ".codex/hooks.json",
    worktrees: Worktrees::NeedBoth,
    storage: Storage::Settings,
    windows: OnWindows::OwnKey("commandWindows"),
    user: || Some(home()?.join("hooks.json")),
    hooks: include_str!("../../../hooks/codex.json"),
    allows_comments: false,
    stop_event: "Stop",
    caveat: Some("Codex skips new hooks until you have reviewed them in its interactive mode"),
};

const TOOLS: Tools = Tools {
    action,
    folder: None,
};

pub struct Codex;

fn home() -> Option<PathBuf> {
    setup::home("CODEX_HOME", ".codex")
}

impl Client for Codex {
    fn ids(&self) -> &'static [&'static str] {
        &["codex"]
    }

    fn name(&self) -> &'static str {
        "Codex"
    }

    fn recognises(&self, fields: &Fields) -> bool {
        fields.has("turn_id")
    }

    fn read_payload(&self, fields: &Fields) -> Payload {
        // A patch that a command applies is recorded under the command's id.
        let is_patch = fields.text("tool_name").as_deref() == Some("apply_patch");
        let outer = fields.text("parent_tool_use_id").filter(|_| is_patch);
        let call = outer.or_else(|| fields.text("tool_use_id"));
        Payload {
            turn_id: fields.text("turn_id"),
            ..Payload::in_common_form(fields, &fields.event_name(), call, &TOOLS)
        }
    }

    fn transcripts(&self) -> Option<&'static dyn Format> {
        Some(&Self)
    }

    fn setup(&self) -> &'static Setup {
        &SETUP
    }

    fn inspect(&self, inspection: &Inspection) -> Vec<Remark> {
        let folders = [Some(inspection.root.join(".codex")), home()];
        for file in folders
            .into_iter()
            .flatten()
            .map(|folder| folder.join("config.toml"))
        {
            match hooks_feature(&file) {
                Some(false) => {
                    let problem =
                        format!("`[features]` in {} switches every hook off", file.display());
                    return vec![Remark::fault(problem, "set `hooks = true` there")];
                }
                Some(true) => break,
                None => {}
            }
        }
        Vec::new()
    }
}

impl Format for Codex {
    fn starts_like(&self, opening: &str) -> bool {
        let kinds = [
            "\"session_meta\"",
            "\"event_msg\"",
            "\"turn_context\"",
            "\"response_item\"",
        ];
        opening.contains("\"payload\"") && mentions(opening, &kinds)
    }

    fn previous_turn(&self, rows: &mut Rows) -> io::Result<Option<Turn>> {
        rollout::previous_turn(rows)
    }

    /// Codex records no call that it refused, and a command only once that has ended.
    fn records_every_call(&self) -> bool {
        false
    }

    fn of_subagent(&self, parent: &Path, id: &str) -> Option<PathBuf> {
        if !disk::file_name(parent).starts_with("rollout-") {
            return None;
        }
        let ending = format!("-{id}.jsonl");
        let mut rollouts = newest_rollouts().into_iter();
        rollouts.find(|file| disk::file_name(file).ends_with(&ending))
    }

    fn backups(&self, _: &Path) -> Vec<Backup> {
        Vec::new()
    }

    fn candidates(&self, root: &Path) -> Vec<Candidate> {
        let quoted = Value::from(root.to_string_lossy()).to_string();
        let mut found = Vec::new();
        for path in newest_rollouts() {
            let header = disk::read_start(&path, HEADER_BYTES).unwrap_or_default();
            let header = decode(&header);
            if header.contains(quoted.trim_end_matches('"')) && !header.contains("\"thread_spawn\"")
            {
                found.push(Candidate {
                    path,
                    started_there: false,
                });
            }
        }
        found
    }
}

fn hooks_feature(config: &Path) -> Option<bool> {
    let table: toml::Table = disk::read_through_link(config).text()?.parse().ok()?;
    let features = table.get("features")?;
    features
        .get("hooks")
        .or(features.get("codex_hooks"))?
        .as_bool()
}

/// Lists the newest rollouts. Codex keeps those of all projects together, in folders by date.
fn newest_rollouts() -> Vec<PathBuf> {
    let mut rollouts = Vec::new();
    let mut pending =
        Vec::from_iter(home().map(|home| disk::entries(&home.join("sessions")))).concat();
    while let Some(path) = pending.pop() {
        if rollouts.len() == limits::SEARCHED_TRANSCRIPTS {
            log::debug!(
                "only the newest {} rollouts are looked into",
                rollouts.len()
            );
            break;
        }
        if path.is_file() {
            rollouts.push(path);
        } else if !path.is_symlink() {
            pending.extend(disk::entries(&path));
        }
    }
    rollouts
}

fn action(tool: &str, input: &Value) -> Option<Action> {
    let command = text(input, &["command"])?;
    match tool {
        "Bash" => Some(Action::command(Command::native(command))),
        "apply_patch" => Some(Action::Edit(patch::edits(&command))),
        _ => None,
    }
}
