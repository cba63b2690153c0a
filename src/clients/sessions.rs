//! Finding the transcripts of the sessions that ran in a project.

use std::cmp::Reverse;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{claude, codex, last_turn};
use crate::base::REVIEW_REQUEST;
use crate::base::disk::{self, entries};

/// Claude Code cuts a longer folder name short.
const LONGEST_SLUG: usize = 200;
/// Codex keeps every project's rollouts together, so only the newest are looked into.
const MOST_ROLLOUTS: usize = 1000;

/// The transcripts of the project at `root`, newest first.
pub fn in_project(root: &Path) -> impl Iterator<Item = PathBuf> {
    let mut found: Vec<_> = of_claude(root)
        .chain(of_codex(root).map(|file| (file, false)))
        .collect();
    found
        .sort_by_cached_key(|(file, _)| Reverse(file.metadata().and_then(|it| it.modified()).ok()));
    // Different paths share a slug, so the transcript has to say where it ran.
    found.into_iter().filter_map(move |(file, started_here)| {
        let turn = last_turn(&file)
            .ok()
            .filter(|turn| !turn.prompt.starts_with(REVIEW_REQUEST))?;
        let is_here = turn.cwd.map_or(started_here, |cwd| {
            let cwd = disk::real(&cwd);
            cwd.starts_with(root)
                && (started_here || crate::git::root_of(&cwd).is_none_or(|it| it == root))
        });
        is_here.then_some(file)
    })
}

/// Each with whether its folder is named after `root` exactly.
fn of_claude(root: &Path) -> impl Iterator<Item = (PathBuf, bool)> {
    let unit = |unit: u16| {
        char::from_u32(unit.into())
            .filter(char::is_ascii_alphanumeric)
            .unwrap_or('-')
    };
    let slug: String = root
        .to_string_lossy()
        .encode_utf16()
        .map(unit)
        .take(LONGEST_SLUG)
        .collect();
    let folders = claude::config_folder()
        .into_iter()
        .flat_map(|config| entries(&config.join("projects")));
    folders.flat_map(move |folder| {
        let started_here = name(&folder) == slug;
        let files = if name(&folder).starts_with(&slug) {
            entries(&folder)
        } else {
            Vec::new()
        };
        let sessions = files
            .into_iter()
            .filter(|file| name(file).ends_with(".jsonl") && !name(file).starts_with("agent-"));
        sessions.map(move |file| (file, started_here))
    })
}

fn of_codex(root: &Path) -> impl Iterator<Item = PathBuf> {
    let inside = |folder: PathBuf| entries(&folder).into_iter().rev();
    // A folder for the year, the month and the day, each taken from the newest.
    let days = codex::home()
        .map(|home| home.join("sessions"))
        .into_iter()
        .flat_map(inside)
        .flat_map(inside)
        .flat_map(inside);
    let quoted = serde_json::to_string(&root.to_string_lossy()).unwrap_or_default();
    days.flat_map(inside)
        .take(MOST_ROLLOUTS)
        .filter(move |file| {
            let mut start = Vec::new();
            let read = file.is_file()
                && std::fs::File::open(file)
                    .and_then(|it| it.take(4096).read_to_end(&mut start))
                    .is_ok();
            read && String::from_utf8_lossy(&start).contains(quoted.trim_end_matches('"'))
        })
}

fn name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}
