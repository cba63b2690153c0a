//! Finding the project's file for a path as a tool gave it.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::Path;

use super::results::{Results, Test};
use super::tree::Tree;
use crate::base::{disk, path, platform, secrets};

pub struct Locator<'a> {
    /// The folder of the site.
    root: &'a Path,
    tree: &'a Tree,
    /// Where the command ran.
    folder: &'a str,
    /// The folders or packages that its command line names.
    named: Vec<&'a str>,
    packages: OnceCell<HashMap<String, String>>,
    known: RefCell<HashMap<(String, String), Option<String>>>,
}

impl<'a> Locator<'a> {
    pub fn new(root: &'a Path, tree: &'a Tree, folder: &'a str, named: Vec<&'a str>) -> Self {
        Self {
            root,
            tree,
            folder,
            named,
            packages: OnceCell::new(),
            known: RefCell::default(),
        }
    }

    /// Makes each path start at the root, and drops what is about no file of the project.
    pub fn settle(&self, results: &mut Results) {
        results.diagnostics.retain_mut(|found| {
            let Some(file) = self.file(&found.path, &found.origin) else {
                return false;
            };
            found.path = file;
            found.message = self.portable(&found.message);
            found.origin.clear();
            true
        });
        results.diagnostics.sort();
        results.diagnostics.dedup();
        let listed = std::mem::take(&mut results.unformatted);
        results.unformatted = listed
            .iter()
            .filter_map(|name| self.file(name, ""))
            .collect();
        results.unformatted.sort();
        results.unformatted.dedup();
        for test in &mut results.passed {
            self.settle_test(test);
        }
        for failed in &mut results.failed {
            self.settle_test(&mut failed.test);
            failed.path = self.file(&failed.path, "").unwrap_or_default();
            failed.output = self.portable(&failed.output);
        }
    }

    fn settle_test(&self, test: &mut Test) {
        let place = self
            .inside(self.folder, &test.suite)
            .filter(|place| self.tree.has(place));
        if let Some(place) = place.filter(|_| !test.suite.is_empty()) {
            // The root is a suite too, and an empty name stands for all of them.
            test.suite = if place.is_empty() {
                ".".to_owned()
            } else {
                place
            };
        }
        test.name = self.portable(&test.name);
    }

    /// The same in the project and in a copy, and fit to be stored.
    fn portable(&self, text: &str) -> String {
        secrets::redact(&platform::without_folder(text, self.root))
    }

    fn file(&self, name: &str, origin: &str) -> Option<String> {
        let key = (name.to_owned(), origin.to_owned());
        let mut known = self.known.borrow_mut();
        known
            .entry(key)
            .or_insert_with(|| self.search(name, origin))
            .clone()
    }

    fn search(&self, name: &str, origin: &str) -> Option<String> {
        let mut starts = Vec::new();
        for place in [origin]
            .iter()
            .chain(&self.named)
            .filter(|place| !place.is_empty())
        {
            starts.extend(self.inside(self.folder, place));
            starts.extend(self.packages().get(*place).cloned());
        }
        // A member of a workspace gives paths from the workspace's root.
        let own = path::child(self.folder, "_");
        starts.extend(path::folders_above(&own).map(str::to_owned));
        let mut places = starts.iter().filter_map(|start| self.inside(start, name));
        places
            .find(|place| self.tree.id(place).is_some())
            .or_else(|| self.by_its_end(name))
    }

    /// `name` from the root, if it is inside.
    fn inside(&self, start: &str, name: &str) -> Option<String> {
        if !Path::new(name).is_absolute() {
            return path::resolve(start, &name.replace('\\', "/"));
        }
        let place = disk::locate(Path::new(name));
        place
            .starts_with(self.root)
            .then(|| disk::relative(&place, self.root))
    }

    /// The one file whose path ends in `name`, for a command that moved to a folder unannounced.
    fn by_its_end(&self, name: &str) -> Option<String> {
        if Path::new(name).is_absolute() || name.contains(": ") || path::extension(name).is_empty()
        {
            return None;
        }
        let end = format!("/{}", path::resolve("", name)?);
        let mut files = self
            .tree
            .paths_under(self.folder)
            .filter(|file| file.ends_with(&end));
        let first = files.next()?;
        files.next().is_none().then(|| first.to_owned())
    }

    /// The folder of each npm package, by its name.
    fn packages(&self) -> &HashMap<String, String> {
        self.packages.get_or_init(|| {
            let mut folders = HashMap::new();
            for file in self
                .tree
                .paths()
                .filter(|file| path::name(file) == "package.json")
            {
                let content = disk::read(&self.root.join(file));
                let manifest: serde_json::Value =
                    serde_json::from_str(&content.text().unwrap_or_default()).unwrap_or_default();
                if let Some(name) = manifest["name"].as_str() {
                    folders.insert(name.to_owned(), path::folder(file).to_owned());
                }
            }
            folders
        })
    }
}
