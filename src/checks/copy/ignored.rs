//! What stands in the project's folder and in no tree: dependencies, build output, local settings.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use crate::base::text::listed;
use crate::base::{disk, hash, limits, path};
use crate::checks::tree::Tree;

pub const NODE_MODULES: &str = "node_modules";

/// Tools write to these, so a link would lead their writes into the project.
const CACHE_FOLDERS: &str = ".git target __pycache__ .pytest_cache .ruff_cache .mypy_cache .tox .nox \
    .hypothesis .cache .vite .vite-temp .vitest .tmp .turbo .nx .gradle .next .nyc_output coverage \
    htmlcov tmp logs worktrees";
const LEFTOVER_EXTENSIONS: &str = "log pyc tsbuildinfo eslintcache coverage pid";
/// Words in the path of a file that may hold a secret.
const PRIVATE: &str = "env secret secrets credential credentials private key keys pem p12 token \
    password local settings config";
/// A build overwrites these, and other packages may need them.
const BUILD_OUTPUT: &str =
    "dist build out lib esm cjs bin obj generated .output .svelte-kit .nuxt .astro";
/// What package managers rewrite in `node_modules` when they change it.
const INSTALL_MARKS: &str = ".package-lock.json .modules.yaml .yarn-state.yml .yarn-integrity .bin";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    NodeModules,
    VirtualEnvironment,
    /// A file of build output. A copy gets a file of its own.
    Built,
    /// Any other file, which a tool might write to. A copy gets a file of its own.
    Plain,
    /// A file that may hold a secret, such as `.env`, a large one, or an installed package.
    Linked,
}

#[derive(Default)]
pub struct Ignored(BTreeMap<String, Kind>);

impl Ignored {
    /// Looks into each folder of `tree` for what the tree lacks.
    pub fn beside(tree: &Tree, root: &Path) -> Self {
        let folders: BTreeSet<_> = tree.paths().flat_map(path::folders_above).collect();
        let mut ignored = Self::default();
        for folder in &folders {
            for entry in disk::entries(&root.join(folder)) {
                let path = path::child(folder, &disk::file_name(&entry));
                // A tree has a submodule as one entry, and none of its files.
                let is_submodule = || entry.symlink_metadata().is_ok_and(|found| found.is_dir());
                if !folders.contains(path.as_str()) && (tree.id(&path).is_none() || is_submodule())
                {
                    ignored.add(root, path);
                }
            }
        }
        ignored
    }

    fn add(&mut self, root: &Path, path: String) {
        let (place, name) = (root.join(&path), path::name(&path));
        if is_leftover(name) {
            return;
        }
        if name == NODE_MODULES {
            self.0.insert(path, Kind::NodeModules);
        } else if place.join("pyvenv.cfg").exists() {
            self.0.insert(path, Kind::VirtualEnvironment);
        } else if !place.is_dir() || place.is_symlink() {
            let kind = kind_of_file(&place, &path);
            self.0.insert(path, kind);
        } else {
            self.add_folder(root, path);
        }
    }

    fn add_folder(&mut self, root: &Path, folder: String) {
        let mut walk = ignore::WalkBuilder::new(root.join(&folder));
        walk.standard_filters(false);
        walk.filter_entry(|entry| !is_leftover(&entry.file_name().to_string_lossy()));
        let entries = walk.build().flatten().take(limits::IGNORED_FILES + 1);
        let entries: Vec<_> = entries.collect();
        let sizes = entries.iter().filter_map(|entry| entry.metadata().ok());
        let bytes: u64 = sizes.map(|metadata| metadata.len()).sum();
        if entries.len() > limits::IGNORED_FILES || bytes > limits::IGNORED_BYTES as u64 {
            // Any other is left out, since a link would let a tool empty it.
            if path::name(&folder) == "vendor" {
                self.0.insert(folder, Kind::Linked);
            }
            return;
        }
        for entry in entries {
            if entry.file_type().is_some_and(|kind| !kind.is_dir()) {
                let path = disk::relative(entry.path(), root);
                let kind = kind_of_file(entry.path(), &path);
                self.0.insert(path, kind);
            }
        }
    }

    /// Each path that a copy needs. A `node_modules` gives its packages one by one, since the links
    /// to the workspace's own have to be redirected.
    pub fn entries(&self, root: &Path) -> Vec<(String, Kind)> {
        let mut entries = Vec::new();
        for (path, &kind) in &self.0 {
            if kind != Kind::NodeModules {
                entries.push((path.clone(), kind));
                continue;
            }
            for package in packages(&root.join(path)) {
                entries.push((disk::relative(&package, root), Kind::Linked));
            }
        }
        entries
    }

    pub fn virtual_environments(&self) -> impl Iterator<Item = &str> {
        let found = self
            .0
            .iter()
            .filter(|(_, kind)| **kind == Kind::VirtualEnvironment);
        found.map(|(path, _)| path.as_str())
    }

    /// Changes when anything is installed, built or set anew.
    pub fn fingerprint(&self, root: &Path) -> String {
        let mut text = String::new();
        for (path, kind) in &self.0 {
            let place = root.join(path);
            let witnesses = match kind {
                Kind::NodeModules => INSTALL_MARKS
                    .split(' ')
                    .map(|name| place.join(name))
                    .collect(),
                Kind::VirtualEnvironment => site_packages(&place),
                _ => vec![place],
            };
            for stamp in witnesses.iter().filter_map(|witness| disk::stamp(witness)) {
                text += &format!("{path}\0{stamp}\0");
            }
        }
        hash(text.as_bytes())
    }
}

fn packages(node_modules: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in disk::entries(node_modules) {
        let name = disk::file_name(&entry);
        if name.starts_with('@') {
            found.extend(disk::entries(&entry));
        } else if !name.starts_with('.') || !is_leftover(&name) {
            found.push(entry);
        }
    }
    found
}

pub fn site_packages(environment: &Path) -> Vec<PathBuf> {
    let mut folders = disk::entries(&environment.join("lib"));
    folders.push(environment.join("Lib"));
    let places = folders
        .into_iter()
        .map(|folder| folder.join("site-packages"));
    places.filter(|place| place.is_dir()).collect()
}

pub fn is_cache_folder(name: &str) -> bool {
    listed(CACHE_FOLDERS, name)
}

pub fn is_leftover(name: &str) -> bool {
    is_cache_folder(name) || listed(LEFTOVER_EXTENSIONS, path::extension(name))
}

pub fn is_build_output(path: &str) -> bool {
    path.split('/').any(|part| listed(BUILD_OUTPUT, part))
}

fn kind_of_file(file: &Path, path: &str) -> Kind {
    let is_small = |found: Metadata| found.is_file() && found.len() <= limits::FILE_BYTES as u64;
    let is_hidden = path
        .split('/')
        .any(|part| part.starts_with('.') && !listed(BUILD_OUTPUT, part));
    let is_credential = listed("pem p12 pfx key", path::extension(path))
        || path::extension(path) == "json"
            && path::named(path::name(path), "secret secrets credentials");
    if is_hidden || is_credential || !file.symlink_metadata().is_ok_and(is_small) {
        Kind::Linked
    } else if is_build_output(path::folder(path)) {
        Kind::Built
    } else if path::named(path, PRIVATE) {
        Kind::Linked
    } else {
        Kind::Plain
    }
}
