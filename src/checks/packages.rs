//! The packages of a project, and which of them read which.
//!
//! A package reads another if its manifest names it, if one of its files has a relative path that
//! leads there, or if one uses a tsconfig alias for it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::builtin::Ecosystem;
use super::formats::items;
use super::tasks::ProjectFiles;
use crate::base::ascii::re;
use crate::base::path;
use crate::lang::{Language, role};

#[derive(Default)]
struct Package {
    ecosystems: Vec<Ecosystem>,
    names: Vec<String>,
    /// The text of its manifests.
    manifests: String,
}

pub struct Packages<'a> {
    files: ProjectFiles<'a>,
    /// By their folders. The root is always one.
    all: BTreeMap<&'a str, Package>,
    dependencies: RefCell<BTreeMap<&'a str, BTreeSet<&'a str>>>,
}

/// The name that a manifest gives its package.
pub fn name_in(manifest: &str, text: &str) -> Option<String> {
    if manifest.ends_with(".json") {
        return Some(
            serde_json::from_str::<Value>(text).ok()?["name"]
                .as_str()?
                .to_owned(),
        );
    }
    let name = re!(r#"(?m)^module\s+"?([^\s"]+)|^\s*name *= *["']?([\w.-]+)"#).first(text)?;
    Some(name.to_owned())
}

impl<'a> Packages<'a> {
    pub fn of(files: ProjectFiles<'a>) -> Self {
        let mut all = BTreeMap::from([("", Package::default())]);
        for manifest in files.named(|name| Ecosystem::of_manifest(name).is_some()) {
            let (package, text) = (
                all.entry(path::folder(manifest)).or_default(),
                files.text(manifest),
            );
            package.ecosystems.extend(Ecosystem::of_manifest(manifest));
            package.names.extend(name_in(manifest, &text));
            package.manifests += &text;
        }
        Self {
            files,
            all,
            dependencies: RefCell::default(),
        }
    }

    /// The folder of the package that holds a file or a folder.
    pub fn owner(&self, place: &str) -> &'a str {
        let mut folders = [place].into_iter().chain(path::folders_above(place));
        folders
            .find_map(|folder| self.all.get_key_value(folder))
            .map_or("", |(folder, _)| folder)
    }

    pub fn is_of(&self, package: &str, ecosystem: Ecosystem) -> bool {
        self.all[package].ecosystems.contains(&ecosystem)
    }

    pub fn within(&self, folder: &str) -> Vec<&'a str> {
        self.all
            .keys()
            .copied()
            .filter(|package| path::is_within(package, folder))
            .collect()
    }

    /// The packages that `package` reads in any number of steps. Each comes after those that it
    /// reads.
    pub fn read_by(&self, package: &'a str) -> Vec<&'a str> {
        let mut order = Vec::new();
        self.visit(package, &mut BTreeSet::new(), &mut order);
        order.pop();
        order
    }

    fn visit(&self, package: &'a str, seen: &mut BTreeSet<&'a str>, order: &mut Vec<&'a str>) {
        if !seen.insert(package) {
            return;
        }
        let mut known = self.dependencies.borrow_mut();
        let direct = known
            .entry(package)
            .or_insert_with(|| self.find_dependencies(package))
            .clone();
        drop(known);
        for other in direct {
            // A package above names the others as its members, and does not pass them on.
            if !path::is_within(package, other) {
                self.visit(other, seen, order);
            } else if seen.insert(other) {
                order.push(other);
            }
        }
        order.push(package);
    }

    fn find_dependencies(&self, package: &str) -> BTreeSet<&'a str> {
        let mut found = BTreeSet::new();
        let words = BTreeSet::from_iter(
            self.all[package]
                .manifests
                .split(|c: char| !c.is_alphanumeric() && !"@/._-".contains(c)),
        );
        for (&folder, other) in &self.all {
            if other.names.iter().any(|name| words.contains(name.as_str())) {
                found.insert(folder);
            }
        }
        let aliases = self.aliases(package);
        for file in self.sources(package).filter(|_| !package.is_empty()) {
            let text = self.files.skim(file);
            for (_, route) in re!(r"\.\./[\w@./-]+").all(&text) {
                let owner =
                    path::resolve(path::folder(file), route).map(|place| self.owner(&place));
                // Sharing the settings of a package above is not reading its code.
                let is_setting = re!(r"config|ignore$|\.json$|node_modules").is_match(route);
                found.extend(owner.filter(|owner| !is_setting || !path::is_within(package, owner)));
            }
            found.extend(
                aliases
                    .iter()
                    .filter(|(alias, _)| text.contains(alias))
                    .map(|(_, owner)| owner),
            );
        }
        found.remove(package);
        found
    }

    /// The code and the settings of a package.
    pub fn sources(&self, package: &str) -> impl Iterator<Item = &'a str> {
        self.files.tree.paths_under(package).filter(move |file| {
            let is_settings = matches!(
                path::extension(file),
                "json" | "toml" | "mod" | "yml" | "yaml"
            ) && !role::is_lock_file(file);
            (is_settings || Language::of(file, "").is_program()) && self.owner(file) == package
        })
    }

    /// The start of each alias in the tsconfig files above a package, with the package that it
    /// leads to.
    fn aliases(&self, package: &str) -> Vec<(String, &'a str)> {
        let mut aliases = Vec::new();
        for folder in path::folders_above(package) {
            for name in ["tsconfig.json", "tsconfig.base.json"] {
                let options = &self.files.json(&path::child(folder, name))["compilerOptions"];
                let base = path::resolve(folder, options["baseUrl"].as_str().unwrap_or_default())
                    .unwrap_or_default();
                for (alias, targets) in options["paths"].as_object().into_iter().flatten() {
                    for target in
                        items(targets).filter_map(|target| path::resolve(&base, target.as_str()?))
                    {
                        // A star may stand for the package's own folder.
                        let starred = self.within(target.split("/*").next().unwrap_or_default());
                        let owners = starred.into_iter().chain([self.owner(&target)]);
                        aliases.extend(owners.map(|owner| (alias.replace('*', ""), owner)));
                    }
                }
            }
        }
        aliases
    }

    /// The file through which others import an npm package, if a build has to make that file.
    pub fn built_entry(&self, package: &str) -> Option<String> {
        let manifest = self.files.json(&path::child(package, "package.json"));
        let fields = ["exports", "main", "module", "types", "bin"]
            .map(|key| manifest[key].to_string())
            .join(" ");
        let routes = re!(r#""([^"*]+\.[cm]?[jt]s)""#).all(&fields);
        let mut entries = routes.filter_map(|(_, route)| path::resolve(package, route));
        entries.find(|entry| !self.files.tree.has(entry))
    }

    /// Whether a package's own tests import it as others do, and so read what it has built.
    pub fn tests_its_build(&self, package: &str, entry: &str) -> bool {
        let output = path::relative(entry, package);
        let mut marks = vec![format!(
            "../{}",
            output.split('/').next().unwrap_or_default()
        )];
        marks.extend(
            self.all[package]
                .names
                .iter()
                .flat_map(|name| [format!("'{name}'"), format!("\"{name}\"")]),
        );
        let mut tests = self.sources(package).filter(|file| role::is_test(file));
        tests.any(|file| {
            let text = self.files.text(file);
            let mut imports = text.lines().filter(|line| {
                line.contains("from ") || line.contains("require(") || line.contains("../")
            });
            imports.any(|line| marks.iter().any(|mark| line.contains(mark)))
        })
    }
}
