//! Uncommitted work that an agent's git command destroyed. It is kept so that it can be given back.

use std::io;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

use super::lines::{self, Comparison};
use crate::base::content::Content;
use crate::base::{disk, hash};
use crate::git;
use crate::lang::Source;
use crate::state::{Collection, Store};

const ID_LENGTH: usize = 8;

/// What one command destroyed in one repository.
#[derive(Serialize, Deserialize)]
pub struct Loss {
    pub id: String,
    pub root: String,
    /// In milliseconds since 1970.
    pub time: i64,
    pub files: Vec<LostFile>,
}

#[derive(Serialize, Deserialize)]
pub struct LostFile {
    pub path: String,
    /// The numbers of the lines in `before` that git has no copy of.
    lines: Vec<usize>,
    /// The file before and after the command, in Base64. `after` is `None` if the command removed
    /// the file.
    before: String,
    after: Option<String>,
}

/// Lines of one file that were destroyed, and are not back.
pub struct MissingLines {
    /// The id of the loss.
    pub id: String,
    /// The file as it was.
    pub source: Arc<Source>,
    /// The numbers of the missing lines. There is at least one.
    pub lines: Vec<usize>,
}

impl Loss {
    /// Saves a loss, and returns its id.
    pub fn save(store: &Store, root: &Path, files: Vec<LostFile>) -> io::Result<String> {
        let now = jiff::Timestamp::now();
        let mut id = hash(format!("{now} {}", std::process::id()).as_bytes());
        id.truncate(ID_LENGTH);
        let loss = Self {
            id,
            root: root.to_string_lossy().into_owned(),
            time: now.as_millisecond(),
            files,
        };
        store.save(Collection::Lost, &loss.id, &loss)?;
        Ok(loss.id)
    }

    pub fn load(store: &Store, id: &str) -> Option<Self> {
        store.load(Collection::Lost, id)
    }

    /// The saved losses of one repository, newest first.
    pub fn all_in(store: &Store, root: &Path) -> Vec<Self> {
        let mut losses: Vec<Self> = store.load_all(Collection::Lost);
        losses.retain(|loss| loss.root == root.to_string_lossy());
        losses.sort_by_key(|loss| -loss.time);
        losses
    }

    pub fn relocate(store: &Store, from: &Path, to: &Path) -> io::Result<()> {
        for mut loss in Self::all_in(store, from) {
            loss.root = to.to_string_lossy().into_owned();
            store.save(Collection::Lost, &loss.id, &loss)?;
        }
        Ok(())
    }

    fn on_disk(&self, file: &LostFile) -> Content {
        disk::read(&Path::new(&self.root).join(&file.path))
    }

    pub fn missing(&self) -> Vec<MissingLines> {
        let mut missing = Vec::new();
        for file in &self.files {
            let source = Arc::new(Source::new(&file.path, &decoded(&file.before)));
            let now = self.on_disk(file);
            let now = now.text().unwrap_or_default();
            let change = Comparison::new(&now, &source.text);
            let is_gone = lines::new_to_all(change.new.len(), &[change]);
            let mut lines = file.lines.clone();
            lines.retain(|line| is_gone.get(line.wrapping_sub(1)) == Some(&true));
            if !lines.is_empty() {
                let id = self.id.clone();
                missing.push(MissingLines { id, source, lines });
            }
        }
        missing
    }

    /// A patch that restores the lost work into the current files, and keeps any later changes.
    pub fn patch(&self) -> Result<Vec<u8>> {
        let mut patch = Vec::new();
        for file in &self.files {
            let (now, mut restored) = (self.on_disk(file), decoded(&file.before));
            if let Content::Unreadable(unknown) = &now {
                anyhow::bail!("{}: {unknown}", file.path);
            }
            if let Some(now) = now.bytes().filter(|_| !restored.contains(&0)) {
                let left = decoded(file.after.as_deref().unwrap_or_default());
                restored = git::merged(&left, now, &restored)?;
            }
            patch.extend(git::exact_patch(&file.path, now.bytes(), &restored)?);
        }
        Ok(patch)
    }
}

impl LostFile {
    pub fn new(path: String, lines: Vec<usize>, before: &Content, after: &Content) -> Self {
        Self {
            path,
            lines,
            before: BASE64_STANDARD.encode(before.bytes().unwrap_or_default()),
            after: after.bytes().map(|bytes| BASE64_STANDARD.encode(bytes)),
        }
    }
}

fn decoded(text: &str) -> Vec<u8> {
    BASE64_STANDARD.decode(text).unwrap_or_default()
}
