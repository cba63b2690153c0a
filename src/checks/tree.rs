//! The files of the project at one moment, each with the id of its content. Results are recorded
//! under a tree's fingerprint, and a copy is made from a tree.

use std::collections::BTreeMap;
use std::path::Path;

use crate::base::content::{self, Content};
use crate::base::text::listed;
use crate::base::unknown::{Answer, Unknown};
use crate::base::{disk, hash, limits, path};
use crate::change::ChangeSet;
use crate::git::{self, Repo, Version};
use crate::lang::Language;
use crate::project::{OnDisk, Storage};

/// What tools leave behind or install, should git not ignore it.
const LEFTOVERS: &str = "__pycache__ .pytest_cache .ruff_cache .mypy_cache .eslintcache .coverage \
    node_modules target .venv venv";

#[derive(Clone, Default, PartialEq)]
pub struct Tree(BTreeMap<String, String>);

impl Tree {
    pub fn on_disk(root: &Path) -> Answer<Self> {
        if let Some(repo) = Repo::around(root)
            && let (Ok(index), Ok(dirty)) = (Self::stored(&repo, &Version::Index), repo.dirty())
        {
            let paths = dirty.iter().map(|file| disk::relative(file, root));
            return Ok(index.with_files(root, paths.collect()));
        }
        // With no git to vouch for any file, each has to be read.
        let storage = OnDisk {
            root: root.to_owned(),
            repo: None,
        };
        let paths = storage.paths()?;
        if paths.len() > limits::COPIED_FILES {
            return Err(Unknown::because(format!(
                "git does not know this folder, and it has over {} files; make it a repository",
                limits::COPIED_FILES
            )));
        }
        Ok(Self::default().with_files(root, paths))
    }

    pub fn stored(repo: &Repo, version: &Version) -> Answer<Self> {
        let mut files = BTreeMap::new();
        for (path, entry) in repo.listing(version)?.iter() {
            if !entry.is_skipped {
                files.insert(path.clone(), entry.id.clone());
            }
        }
        Ok(Self(files))
    }

    fn with_files(mut self, root: &Path, paths: Vec<String>) -> Self {
        for path in paths {
            let is_tracked = self.0.remove(&path).is_some();
            if !is_tracked && path.split('/').any(|part| listed(LEFTOVERS, part)) {
                continue;
            }
            let file = root.join(&path);
            let id = match disk::read(&file) {
                Content::Bytes(bytes) => git::blob_id(&bytes),
                _ => disk::stamp(&file),
            };
            self.0.extend(id.map(|id| (path, id)));
        }
        self
    }

    /// This tree without the change. A file that was not reviewed stays as it is now.
    pub fn before(&self, change: &ChangeSet) -> Answer<Self> {
        let mut files = self.0.clone();
        let changed: Vec<_> = change
            .files
            .iter()
            .filter(|file| !file.is_ignored)
            .collect();
        for file in &changed {
            files.remove(&file.path);
        }
        for file in &changed {
            let Some(old) = &file.before else { continue };
            let id = if content::is_stand_in(&old.text) {
                self.0.get(&old.path).cloned()
            } else {
                let unhashed = || Unknown::because(format!("{} cannot be hashed", old.path));
                Some(git::blob_id(old.bytes()).ok_or_else(unhashed)?)
            };
            files.extend(id.map(|id| (old.path.clone(), id)));
        }
        Ok(Self(files))
    }

    pub fn id(&self, path: &str) -> Option<&str> {
        self.0.get(path).map(String::as_str)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn paths_under(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = path::child(folder, "");
        let later = self
            .0
            .range(prefix.clone()..)
            .map(|(path, _)| path.as_str());
        later.take_while(move |path| path.starts_with(&prefix))
    }

    /// Whether it is a file, or a folder with one.
    pub fn has(&self, path: &str) -> bool {
        self.0.contains_key(path) || self.paths_under(path).next().is_some()
    }

    /// The same for the same content in the files that count, whether it is committed or not.
    pub fn fingerprint(&self, counts: impl Fn(&str) -> bool) -> String {
        let mut text = String::new();
        for (path, id) in self.0.iter().filter(|(path, _)| counts(path)) {
            text += &format!("{path}\0{id}\0");
        }
        hash(text.as_bytes())
    }

    /// The files of this tree that `later` has changed or lost, and the programs that it has
    /// gained. Any other new file is taken for some tool's output.
    pub fn differences<'a>(&'a self, later: &'a Self) -> Vec<&'a str> {
        let mut paths: Vec<_> = self.paths().collect();
        paths.retain(|path| self.id(path) != later.id(path));
        let gained = later.paths().filter(|path| self.id(path).is_none());
        paths.extend(gained.filter(|path| Language::of(path, "").is_program()));
        paths
    }
}

pub fn is_document(path: &str) -> bool {
    listed("md mdx rst adoc", path::extension(path))
}
