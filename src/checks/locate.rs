//! Finding the project's file for a path as a tool gave it.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::Path;

use super::builtin::Ecosystem;
use super::packages;
use super::results::{Diagnostic, Results, Test};
use super::spec::Check;
use crate::base::ascii::re;
use crate::base::{disk, path, secrets};
use crate::isolate::Checkout;
use crate::tree::Tree;

pub struct Locator<'a> {
    checkout: &'a Checkout<'a>,
    tree: &'a Tree,
    /// Where the command ran.
    folder: &'a str,
    /// The folders or packages that the command line names.
    named: Vec<&'a str>,
    /// A diagnostic may be about an ignored file. In free text, that is usually a line of a
    /// traceback.
    takes_ignored_files: bool,
    /// The tool names a folder by its package's import path, as Go does.
    takes_import_paths: bool,
    packages: OnceCell<HashMap<String, String>>,
    known: RefCell<HashMap<(String, String), Option<String>>>,
}

impl<'a> Locator<'a> {
    pub fn new(checkout: &'a Checkout, tree: &'a Tree, folder: &'a str, check: &'a Check) -> Self {
        Self {
            checkout,
            tree,
            folder,
            named: named_origins(&check.command),
            takes_ignored_files: check.tool().is_some(),
            takes_import_paths: check
                .tool()
                .is_some_and(|tool| tool.ecosystem == Ecosystem::Go),
            packages: OnceCell::new(),
            known: RefCell::default(),
        }
    }

    /// Makes each path start at the root, and drops what is about no file of the project.
    pub fn settle(&self, results: &mut Results) {
        self.settle_diagnostics(&mut results.diagnostics);
        self.settle_diagnostics(&mut results.suppressed);
        for mut file in std::mem::take(&mut results.unformatted) {
            let name = &file.path;
            if let Some(path) = self.file(name, "").or_else(|| self.ignored_file(name)) {
                file.path = path;
                results.unformatted.push(file);
            }
        }
        results.unformatted.sort();
        results.unformatted.dedup_by_key(|file| file.path.clone());
        for test in &mut results.passed {
            self.settle_test(test);
        }
        for failed in &mut results.failed {
            self.settle_test(&mut failed.test);
            failed.path = self.file(&failed.path, "").unwrap_or_default();
            failed.failure.output = self.checkout.portable(&failed.failure.output);
        }
    }

    fn settle_diagnostics(&self, diagnostics: &mut Vec<Diagnostic>) {
        diagnostics.retain_mut(|found| {
            let file = self.file(&found.path, &found.origin);
            let Some(file) = file.or_else(|| self.ignored_file(&found.path)) else {
                return false;
            };
            found.path = file;
            found.message = self.portable(&found.message);
            found.detail = self.portable(found.detail.trim_end());
            found.origin.clear();
            true
        });
        diagnostics.sort();
        diagnostics.dedup();
    }

    fn ignored_file(&self, name: &str) -> Option<String> {
        let file = self
            .inside(self.folder, name)
            .filter(|_| self.takes_ignored_files)?;
        self.checkout
            .project()
            .join(&file)
            .is_file()
            .then_some(file)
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

    /// Removes the checkout's own paths and any secrets, so that the text can be compared and
    /// stored.
    fn portable(&self, text: &str) -> String {
        secrets::redact_output(&self.checkout.portable(text))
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
            .find(|place| self.tree.get(place).is_some())
            .or_else(|| self.by_its_end(name))
    }

    /// `name` from the root, if it is inside.
    fn inside(&self, start: &str, name: &str) -> Option<String> {
        if self.takes_import_paths {
            let modules = self
                .packages()
                .iter()
                .filter(|(module, _)| path::is_within(name, module));
            if let Some((module, folder)) = modules.max_by_key(|(module, _)| module.len()) {
                return path::resolve(folder, &name[module.len()..]);
            }
        }
        if !Path::new(name).is_absolute() {
            return path::resolve(start, &name.replace('\\', "/"));
        }
        let (place, root) = (disk::locate(Path::new(name)), &self.checkout.root);
        place
            .starts_with(root)
            .then(|| disk::relative(&place, root))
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

    /// The folder of each package, by its name.
    fn packages(&self) -> &HashMap<String, String> {
        self.packages.get_or_init(|| {
            let wanted = if self.takes_import_paths {
                "go.mod"
            } else {
                "package.json"
            };
            let mut folders = HashMap::new();
            for file in self.tree.paths().filter(|file| path::name(file) == wanted) {
                if let Some(name) = packages::name_in(file, &self.checkout.read(file)) {
                    folders.insert(name, path::folder(file).to_owned());
                }
            }
            folders
        })
    }
}

/// The folders and packages that the command line moves to, where its paths may start.
fn named_origins(line: &str) -> Vec<&str> {
    let moves = re!(
        r#"(?x) (?:\bcd | \ -C | \ -w | \ -F | --workspace | --filter | --prefix | --dir | --cwd | --manifest-path)
            [\ =]+ ["']? ([\w@./-]+)"#
    );
    moves
        .all(line)
        .map(|(_, name)| name.trim_end_matches("Cargo.toml"))
        .collect()
}
