//! Claude Code, from 1.0 on.

mod backups;
mod row;
mod settings;
pub(super) mod tools;
mod turns;

use std::io;
use std::path::{Path, PathBuf};

use super::client::{Candidate, Client, Format};
use super::json::Fields;
use super::payload::{Audience, Payload, Reply, Tools};
use super::rows::Rows;
use super::setup::{self, Inspection, OnWindows, Remark, Setup, Storage, Worktrees};
use crate::base::disk;
use crate::turn::{Backup, Turn};

/// A longer name of a project's folder is cut short.
const LONGEST_SLUG: usize = 200;
/// How the name of a subagent's transcript starts.
const SUBAGENT: &str = "agent-";

static SETUP: Setup = Setup {
    local: ".claude/settings.local.json",
    shared: ".claude/settings.json",
    worktrees: Worktrees::AlsoMain,
    storage: Storage::Settings,
    windows: OnWindows::GitBash,
    user: || Some(home()?.join("settings.json")),
    hooks: include_str!("../../../hooks/hooks.json"),
    allows_comments: false,
    stop_event: "Stop",
    caveat: None,
};

const TOOLS: Tools = Tools {
    action: tools::action,
    folder: None,
};

pub struct Claude;

fn home() -> Option<PathBuf> {
    setup::home("CLAUDE_CONFIG_DIR", ".claude")
}

impl Client for Claude {
    fn ids(&self) -> &'static [&'static str] {
        &["claude", "claude-code"]
    }

    fn name(&self) -> &'static str {
        "Claude Code"
    }

    /// No payload is unique to Claude Code, since other clients copy every field.
    fn recognises(&self, _: &Fields) -> bool {
        false
    }

    fn read_payload(&self, fields: &Fields) -> Payload {
        let is_attended =
            std::env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|it| it == "1");
        Payload {
            audience: match is_attended {
                true => Audience::Watching,
                false => Audience::Nobody,
            },
            turn_id: fields.text("prompt_id"),
            project: disk::path_in_variable("CLAUDE_PROJECT_DIR"),
            ..Payload::in_common_form(
                fields,
                &fields.event_name(),
                fields.text("tool_use_id"),
                &TOOLS,
            )
        }
    }

    fn write_reply(&self, reply: &Reply) -> String {
        match reply {
            Reply::Allow => "ALLOW".to_owned(),
            _ => reply.to_json(),
        }
    }

    fn continues_on_context(&self, version: &str) -> bool {
        let numbers = version
            .split('.')
            .map_while(|number| number.parse::<u32>().ok());
        numbers.ge([2, 1, 163])
    }

    fn transcripts(&self) -> Option<&'static dyn Format> {
        Some(&Self)
    }

    fn setup(&self) -> &'static Setup {
        &SETUP
    }

    fn inspect(&self, inspection: &Inspection) -> Vec<Remark> {
        settings::inspect(inspection, settings::managed_folder())
    }
}

impl Format for Claude {
    /// This format is the fallback for any file that no other recognises, hand-written transcripts
    /// included.
    fn starts_like(&self, _: &str) -> bool {
        false
    }

    fn previous_turn(&self, rows: &mut Rows) -> io::Result<Option<Turn>> {
        let is_subagent = disk::file_name(&rows.path).starts_with(SUBAGENT);
        turns::previous(rows, is_subagent)
    }

    fn records_every_call(&self) -> bool {
        true
    }

    fn of_subagent(&self, parent: &Path, id: &str) -> Option<PathBuf> {
        if id.contains(['/', '\\']) {
            return None;
        }
        let name = format!("{SUBAGENT}{id}.jsonl");
        let places = [
            parent.with_extension("").join("subagents").join(&name),
            parent.with_file_name(&name),
        ];
        places.into_iter().find(|place| place.is_file())
    }

    fn backups(&self, transcript: &Path) -> Vec<Backup> {
        home().map_or(Vec::new(), |home| backups::of(transcript, &home))
    }

    fn candidates(&self, root: &Path) -> Vec<Candidate> {
        let mut found = Vec::new();
        let Some(home) = home() else { return found };
        let slug = slug(root);
        for folder in disk::entries(&home.join("projects")) {
            let folder_name = disk::file_name(&folder);
            if !folder_name.starts_with(&slug) {
                continue;
            }
            for path in disk::entries(&folder) {
                let name = disk::file_name(&path);
                if name.ends_with(".jsonl") && !name.starts_with(SUBAGENT) {
                    found.push(Candidate {
                        path,
                        started_there: folder_name == slug,
                    });
                }
            }
        }
        found
    }
}

/// The name of the folder that holds the transcripts of sessions that started at `root`.
fn slug(root: &Path) -> String {
    let mut slug = String::new();
    for unit in root.to_string_lossy().encode_utf16().take(LONGEST_SLUG) {
        let letter = char::from_u32(unit.into()).filter(char::is_ascii_alphanumeric);
        slug.push(letter.unwrap_or('-'));
    }
    slug
}
