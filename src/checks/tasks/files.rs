//! The files of one version of a project.

use std::path::Path;

use serde_json::Value;

use crate::base::{disk, path};
use crate::lang::{Files, role};
use crate::tree::Tree;

#[derive(Clone, Copy)]
pub struct ProjectFiles<'a> {
    pub root: &'a Path,
    pub tree: &'a Tree,
    pub contents: &'a (dyn Files + Sync),
}

impl<'a> ProjectFiles<'a> {
    /// Empty for a file that is missing or cannot be read.
    pub fn text(&self, file: &str) -> String {
        let source = self
            .tree
            .get(file)
            .and_then(|_| self.contents.read(file).ok()?);
        source.map_or(String::new(), |source| source.text.clone())
    }

    /// For a search through many files, where the version on disk is close enough and much quicker
    /// to read.
    pub fn skim(&self, file: &str) -> String {
        let content = disk::read(&self.root.join(file));
        content
            .text()
            .map_or_else(|| self.text(file), |text| text.into_owned())
    }

    /// Null for a file that is missing or does not parse. Comments are allowed.
    pub fn json(&self, file: &str) -> Value {
        let options = jsonc_parser::ParseOptions::default();
        jsonc_parser::parse_to_serde_value(&self.text(file), &options).unwrap_or_default()
    }

    pub fn has(&self, folder: &str, name: &str) -> bool {
        self.tree.get(&path::child(folder, name)).is_some()
    }

    /// The nearest folder that holds one of `names`, from `folder` upwards.
    pub fn nearest(&self, folder: &str, names: &[&str]) -> Option<String> {
        let inside = path::child(folder, "_");
        let mut folders = path::folders_above(&inside);
        let found = folders.find(|folder| names.iter().any(|name| self.has(folder, name)));
        found.map(str::to_owned)
    }

    /// The project's own files whose names fit.
    pub fn named(&self, fits: impl Fn(&str) -> bool) -> Vec<&'a str> {
        let paths = self.tree.paths();
        paths
            .filter(|file| fits(path::name(file)) && is_own(file))
            .collect()
    }
}

/// Whether a file is the project's own code. Fixtures, templates and vendored code have manifests
/// too, and are not checked.
pub fn is_own(file: &str) -> bool {
    !role::is_under(file, "vendor node_modules third_party") && !role::is_sample(file)
}
