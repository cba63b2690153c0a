//! Where TypeScript's configs say that imports lead.

use serde_json::Value;

use super::manifest::{json, strings};
use crate::base::path;
use crate::base::unknown::Answer;
use crate::lang::Files;
use crate::lang::modules::files_above;

/// How many configs are followed through `extends` and `references`.
const MOST_CONFIGS: usize = 8;
/// In a base config, this variable stands for the folder of the config that extends it.
const OWN_FOLDER: &str = "${configDir}/";

/// The import aliases that apply to one file. All paths start at the project's root.
#[derive(Default)]
pub struct Aliases {
    /// Each pattern with its substitutes. Both may hold one star.
    paths: Vec<(String, Vec<String>)>,
    base: Option<String>,
    roots: Vec<String>,
    /// The config sets `moduleSuffixes`, so a module's file name may differ from the name in its
    /// import.
    pub has_suffixes: bool,
    /// The config belongs to an outer package, so this package's bundler may define other aliases.
    pub is_from_outer_package: bool,
}

impl Aliases {
    pub fn of(importer: &str, files: &dyn Files) -> Answer<Self> {
        let mut aliases = Self::default();
        let mut pending = files_above(importer, "tsconfig.json jsconfig.json", files)?;
        pending.truncate(1);
        let Some(nearest) = pending.first().cloned() else {
            return Ok(aliases);
        };
        let home = path::folder(&nearest.path);
        let manifests = files_above(importer, "package.json", files)?;
        aliases.is_from_outer_package = manifests
            .first()
            .is_some_and(|own| path::folder(&own.path).len() > home.len());
        let mut all_options = Vec::new();
        while let Some(config) = pending.get(all_options.len()).cloned()
            && all_options.len() < MOST_CONFIGS
        {
            let (folder, config) = (path::folder(&config.path), json(&config));
            let options = &config["compilerOptions"];
            let base = options["baseUrl"]
                .as_str()
                .and_then(|base| place(folder, home, base));
            aliases.base = aliases.base.take().or(base);
            all_options.push((folder.to_owned(), options.clone()));
            let parts = strings(&config["references"])
                .into_iter()
                .filter(|name| !name.trim_start_matches("./").contains('/'));
            for name in strings(&config["extends"]).into_iter().chain(parts) {
                let name = format!("{}.json", name.trim_end_matches(".json"));
                if let Some(file) = path::resolve(folder, &name) {
                    pending.extend(files.read(&file)?);
                }
            }
        }
        for (folder, options) in &all_options {
            aliases.add(folder, home, options);
        }
        Ok(aliases)
    }

    fn add(&mut self, folder: &str, home: &str, options: &Value) {
        self.has_suffixes |= options["moduleSuffixes"].is_array();
        let roots = strings(&options["rootDirs"]).into_iter();
        self.roots
            .extend(roots.filter_map(|root| path::resolve(folder, root)));
        for (pattern, substitutes) in options["paths"].as_object().into_iter().flatten() {
            // `baseUrl` may be set in a config from an installed package, which is not read. Try
            // both starts.
            let starts = [self.base.as_deref().unwrap_or(folder), folder];
            let places = strings(substitutes)
                .into_iter()
                .flat_map(|written| starts.map(|start| place(start, home, written)));
            let places: Option<Vec<_>> = places.collect();
            self.paths
                .extend(places.map(|places| (pattern.clone(), places)));
        }
    }

    /// Where the patterns that match `target` lead, the most exact one first.
    pub fn places(&self, target: &str) -> Vec<String> {
        let mut matches = Vec::new();
        for (pattern, substitutes) in &self.paths {
            let star = match pattern.split_once('*') {
                // The pattern `*` matches every import, so it does not prove that an import is an
                // alias.
                Some(("", _)) => None,
                Some((start, end)) => target
                    .strip_prefix(start)
                    .and_then(|rest| rest.strip_suffix(end)),
                None => (pattern == target).then_some(""),
            };
            matches.extend(star.map(|star| (star, substitutes)));
        }
        matches.sort_by_key(|(star, _)| star.len());
        let places = matches.iter().flat_map(|(star, substitutes)| {
            substitutes
                .iter()
                .map(move |place| place.replace('*', star))
        });
        places
            .filter_map(|place| path::resolve("", &place))
            .collect()
    }

    pub fn under_base(&self, target: &str) -> Option<String> {
        path::resolve(self.base.as_ref()?, target)
    }

    /// `rootDirs` lays several folders over each other.
    pub fn under_other_roots(&self, place: &str) -> Vec<String> {
        let inside = |root: &String| place.strip_prefix(&path::child(root, ""));
        let rests = self.roots.iter().filter_map(inside);
        rests
            .flat_map(|rest| self.roots.iter().map(move |root| path::child(root, rest)))
            .collect()
    }
}

/// `home` is the folder of the config that is nearest to the importer.
fn place(start: &str, home: &str, written: &str) -> Option<String> {
    match written.strip_prefix(OWN_FOLDER) {
        Some(inside) => path::resolve(home, inside),
        None => path::resolve(start, written),
    }
}
