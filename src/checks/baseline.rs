//! The project as it was before the change: its fingerprint, under which results are recorded,
//! and a copy of it.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::base::content::Content;
use crate::base::text::listed;
use crate::base::{disk, hash, limits};
use crate::change::ChangeSet;
use crate::git::{self, Repo};

/// What running a tool leaves behind, where git does not ignore it.
const CACHES: &str = "__pycache__ .pytest_cache .ruff_cache .mypy_cache .eslintcache .coverage node_modules target .venv venv";
/// Installed dependencies, which a copy shares with the project.
const DEPENDENCIES: [&str; 3] = ["node_modules", ".venv", "venv"];

/// Each file of the project on disk, with the id of its content.
pub struct Tree(BTreeMap<String, String>);

impl Tree {
    pub fn on_disk(root: &Path) -> Option<Self> {
        let repo = Repo::around(root);
        let mut files = BTreeMap::new();
        if let Some(repo) = &repo {
            let index = repo.listing(&git::Version::Index).ok()?;
            files.extend(
                index
                    .iter()
                    .map(|(path, entry)| (path.clone(), entry.id.clone())),
            );
        }
        let unvouched: Vec<PathBuf> = match &repo {
            Some(repo) => repo.dirty().ok()?,
            None => disk::files_under(root).take(limits::COPIED_FILES).collect(),
        };
        (unvouched.len() < limits::COPIED_FILES).then_some(())?;
        for file in unvouched {
            let path = disk::relative(&file, root);
            if files.remove(&path).is_none() && path.split('/').any(|part| listed(CACHES, part)) {
                continue;
            }
            match disk::read(&file) {
                Content::Absent => {}
                Content::Bytes(bytes) => drop(files.insert(path, git::blob_id(&bytes)?)),
                Content::Unreadable(_) => drop(files.insert(
                    path,
                    format!("{:?}", file.metadata().and_then(|it| it.modified()).ok()?),
                )),
            }
        }
        Some(Self(files))
    }

    /// The same for the same content, whether it is committed or not.
    pub fn fingerprint(&self) -> String {
        hash(format!("{:?}", self.0).as_bytes())
    }

    pub fn before(&self, change: &ChangeSet) -> Option<Self> {
        let mut files = self.0.clone();
        change
            .files
            .iter()
            .for_each(|file| drop(files.remove(&file.path)));
        for old in change
            .files
            .iter()
            .filter(|file| !file.is_ignored)
            .filter_map(|file| file.before.as_ref())
        {
            files.insert(old.path.clone(), git::blob_id(old.bytes())?);
        }
        // What was not reviewed has no known earlier content.
        change.unchecked.is_empty().then_some(Self(files))
    }

    /// Writes this tree, which is the one before `change`, to a temporary folder.
    pub fn copy(&self, change: &ChangeSet) -> io::Result<tempfile::TempDir> {
        let too_large = || {
            io::Error::other(format!(
                "it has over {} files or {}",
                limits::COPIED_FILES,
                limits::megabytes(limits::COPIED_BYTES)
            ))
        };
        let folder = tempfile::Builder::new().prefix("stopgate-").tempdir()?;
        let mut bytes = 0;
        for (count, path) in self.0.keys().enumerate() {
            let (from, to) = (change.root.join(path), folder.path().join(path));
            fs::create_dir_all(to.parent().unwrap_or(&to))?;
            let kind = from.symlink_metadata().map(|it| it.file_type()).ok();
            if kind.is_some_and(|it| it.is_file()) {
                bytes += fs::copy(&from, &to)? as usize;
            } else if kind.is_some_and(|it| it.is_symlink() || it.is_dir()) {
                link(&fs::read_link(&from).unwrap_or(from), &to)?;
            }
            if count > limits::COPIED_FILES || bytes > limits::COPIED_BYTES {
                return Err(too_large());
            }
        }
        for old in change
            .files
            .iter()
            .filter(|file| !file.is_ignored)
            .filter_map(|file| file.before.as_ref())
        {
            let to = folder.path().join(&old.path);
            // Writing through a link would change the project itself.
            if disk::real(&to).starts_with(disk::real(folder.path())) {
                fs::write(to, old.bytes())?;
            }
        }
        for name in DEPENDENCIES
            .iter()
            .filter(|name| change.root.join(name).is_dir() && !folder.path().join(name).exists())
        {
            link(&change.root.join(name), &folder.path().join(name))?;
        }
        Ok(folder)
    }
}

#[cfg(unix)]
fn link(target: &Path, place: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, place)
}

#[cfg(not(unix))]
fn link(target: &Path, place: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_dir(target, place)
}
