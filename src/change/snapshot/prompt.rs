//! The snapshot at a prompt: the config that will judge the turn.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::record::SavedContent;
use crate::base::content::Content;
use crate::base::disk;
use crate::change::config_chain::ConfigChain;
use crate::change::gate_files::CONFIG_NAMES;
use crate::state::Session;

const PROMPT: &str = "prompt";

#[derive(Serialize, Deserialize)]
struct Prompt {
    root: OsString,
    /// Each file of the config, from the root or in full, with its content.
    config: Vec<(String, SavedContent)>,
}

/// Keeps the config as it stands. A queued prompt repeats the id in mid-turn, so the first stays.
pub fn at_prompt(session: &Session, id: &str, root: &Path) -> io::Result<()> {
    let mut prompt = Prompt {
        root: root.into(),
        config: Vec::new(),
    };
    let chain = ConfigChain::on_disk(root);
    let mut paths = Vec::from(CONFIG_NAMES.map(|name| root.join(name)));
    for file in chain.files {
        if !paths.contains(&file.path) {
            paths.push(file.path);
        }
    }
    for path in paths {
        let saved = SavedContent::new(session, &disk::read_through_link(&path))?;
        prompt.config.push((disk::relative(&path, root), saved));
    }
    session.save_once(PROMPT, id, &prompt)?;
    Ok(())
}

pub fn config_at_prompt(session: &Session, id: &str, path: &Path) -> Option<Content> {
    let prompt: Prompt = session.load(PROMPT, id)?;
    let root = Path::new(&prompt.root);
    let mut files = prompt.config.iter();
    let (_, content) = files.find(|(name, _)| root.join(name) == path)?;
    content.load(session)
}
