//! Finding the transcripts of the sessions that ran in a project.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::{claude, last_turn};
use crate::change::disk;

/// The client cuts a longer folder name short.
const LONGEST_SLUG: usize = 200;

/// The transcripts of the project at `root`, newest first.
pub fn in_project(root: &Path) -> impl Iterator<Item = PathBuf> {
    let unit = |unit: u16| char::from_u32(unit.into()).filter(char::is_ascii_alphanumeric).unwrap_or('-');
    let slug: String = root.to_string_lossy().encode_utf16().map(unit).take(LONGEST_SLUG).collect();
    let mut found = Vec::new();
    for folder in claude::config_folder().iter().flat_map(|config| entries(&config.join("projects"))) {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with(&slug) {
            let is_session = |file: &PathBuf| {
                let name = file.file_name().unwrap_or_default().to_string_lossy();
                name.ends_with(".jsonl") && !name.starts_with("agent-")
            };
            found.extend(entries(&folder).filter(is_session).map(|file| (file, name == slug)));
        }
    }
    found.sort_by_cached_key(|(file, _)| Reverse(file.metadata().and_then(|it| it.modified()).ok()));
    // Different paths share a slug, so the transcript has to say where it ran.
    found.into_iter().filter_map(move |(file, started_here)| {
        let turn = last_turn(&file).ok().filter(|turn| !turn.prompt.starts_with(crate::tools::reviewer::OPENING))?;
        let is_here = turn.cwd.map_or(started_here, |cwd| {
            let cwd = disk::real(&cwd);
            cwd.starts_with(root) && (started_here || crate::git::root_of(&cwd).is_none_or(|it| it == root))
        });
        is_here.then_some(file)
    })
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
