//! The files in the project's folder that git does not track: dependencies, caches, build output
//! and local data.

use std::collections::BTreeSet;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use super::{Mode, Tree};
use crate::base::{disk, hash, limits, path};

pub const NODE_MODULES: &str = "node_modules";

/// What package managers rewrite in `node_modules` when they change it.
const INSTALL_MARKS: [&str; 5] = [
    ".package-lock.json",
    ".modules.yaml",
    ".yarn-state.yml",
    ".yarn-integrity",
    ".bin",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    NodeModules,
    VirtualEnvironment,
    /// A folder or a file that its tool makes again when it is missing.
    Cache,
    /// Anything else: a file, or a folder such as `dist`, `uploads` or a submodule.
    Data,
}

/// An ignored file or folder whose parent is in the tree.
pub struct Entry {
    pub path: String,
    pub kind: Kind,
    /// For data: the entry itself and what is below it, up to a limit.
    pub contents: Vec<(String, Metadata)>,
}

#[derive(Default)]
pub struct Ignored(pub Vec<Entry>);

impl Kind {
    fn of(place: &Path) -> Self {
        match &*disk::file_name(place) {
            NODE_MODULES => Self::NodeModules,
            "__pycache__" | ".eslintcache" | ".coverage" => Self::Cache,
            _ if place.join("pyvenv.cfg").exists() => Self::VirtualEnvironment,
            // cargo, mypy, pytest and Ruff mark their folders in this way.
            _ if place.join("CACHEDIR.TAG").exists() => Self::Cache,
            _ => Self::Data,
        }
    }
}

/// Whether a file that git does not ignore is still only installed or cached.
pub fn is_made_by_tool(root: &Path, file: &str) -> bool {
    let mut places = path::folders_above(file).chain([file]);
    places.any(|place| !place.is_empty() && Kind::of(&root.join(place)) != Kind::Data)
}

impl Entry {
    fn at(root: &Path, path: String) -> Self {
        let kind = Kind::of(&root.join(&path));
        let mut contents = Vec::new();
        let mut pending = Vec::from_iter((kind == Kind::Data).then(|| root.join(&path)));
        while let Some(place) = pending
            .pop()
            .filter(|_| contents.len() <= limits::IGNORED_FILES)
        {
            let Ok(metadata) = place.symlink_metadata() else {
                continue;
            };
            if metadata.is_dir() {
                let inside = disk::entries(&place).into_iter();
                pending.extend(
                    inside.filter(|inner| {
                        !inner.ends_with("__pycache__") && !inner.ends_with(".git")
                    }),
                );
            }
            contents.push((disk::relative(&place, root), metadata));
        }
        Self {
            path,
            kind,
            contents,
        }
    }
}

impl Ignored {
    /// Looks into each folder of `tree` for what the tree lacks.
    pub fn beside(tree: &Tree, root: &Path) -> Self {
        let mut folders = BTreeSet::new();
        for file in tree.paths() {
            if !folders.contains(path::folder(file)) {
                folders.extend(path::folders_above(file));
            }
        }
        let mut entries = Vec::new();
        for folder in &folders {
            for place in root.join(folder).read_dir().into_iter().flatten().flatten() {
                let path = path::child(folder, &place.file_name().to_string_lossy());
                // A tree has a submodule as one entry, and none of its files.
                let is_in_tree = tree
                    .get(&path)
                    .is_some_and(|entry| entry.mode != Mode::Submodule);
                if !is_in_tree && !folders.contains(path.as_str()) && path::name(&path) != ".git" {
                    entries.push(Entry::at(root, path));
                }
            }
        }
        entries.sort_by(|one, other| one.path.cmp(&other.path));
        Self(entries)
    }

    /// The ignored files that are neither dependencies nor caches.
    pub fn files(&self) -> impl Iterator<Item = &(String, Metadata)> {
        let contents = self.0.iter().flat_map(|entry| &entry.contents);
        contents.filter(|(_, metadata)| metadata.is_file())
    }

    /// The ignored files that were written since `start`, which is in milliseconds since 1970.
    pub fn written_since(&self, start: i64) -> Vec<String> {
        let start = UNIX_EPOCH + Duration::from_millis(start.unsigned_abs());
        let mut paths = Vec::new();
        for (path, metadata) in self.files() {
            if metadata.modified().is_ok_and(|time| time >= start) {
                paths.push(path.clone());
            }
        }
        paths
    }

    /// An id that changes when anything is installed or built, or an ignored file is written.
    pub fn id(&self, root: &Path) -> String {
        let mut text = String::new();
        for (path, metadata) in self.files() {
            text += &format!("{path}\0{:?}\0", disk::stamp_of(metadata));
        }
        for entry in &self.0 {
            let place = root.join(&entry.path);
            let marks = match entry.kind {
                Kind::NodeModules => INSTALL_MARKS.map(|name| place.join(name)).into(),
                Kind::VirtualEnvironment => site_packages(&place),
                Kind::Cache | Kind::Data => Vec::new(),
            };
            for mark in marks {
                text += &format!("{}\0{:?}\0", entry.path, disk::stamp(&mark));
            }
        }
        hash(text.as_bytes())
    }
}

pub fn site_packages(environment: &Path) -> Vec<PathBuf> {
    let mut folders = disk::entries(&environment.join("lib"));
    folders.push(environment.join("Lib"));
    let places = folders
        .into_iter()
        .map(|folder| folder.join("site-packages"));
    places.filter(|place| place.is_dir()).collect()
}
