//! What a project's configs say about where imports lead: TypeScript's aliases, the packages of a
//! workspace, and the dependencies.

use serde_json::Value;

use crate::base::path;
use crate::base::text::{listed, mentions};
use crate::base::unknown::Answer;
use crate::lang::facts::Import;
use crate::lang::modules::{self, files_above};
use crate::lang::{Files, Source};

/// How many configs are followed through `extends` and `references`.
const MOST_CONFIGS: usize = 8;
const NODE: &str = "assert async_hooks buffer child_process cluster console constants crypto dgram \
    diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks \
    process punycode querystring readline repl stream string_decoder sys timers tls trace_events tty url \
    util v8 vm wasi worker_threads zlib bun vscode electron k6 meteor atom";

fn json(source: &Source) -> Value {
    jsonc_parser::parse_to_serde_value(&source.text, &Default::default()).unwrap_or_default()
}

/// The strings in a value, at any depth.
fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(entries) => entries.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// Every path in it starts at the project's root.
#[derive(Default)]
pub struct Aliases {
    /// Each pattern with its substitutes. Both may hold one star.
    paths: Vec<(String, Vec<String>)>,
    base: Option<String>,
    roots: Vec<String>,
    /// A module's file may have another name than its import says.
    pub has_suffixes: bool,
}

impl Aliases {
    pub fn of(importer: &str, files: &dyn Files) -> Answer<Self> {
        let mut aliases = Self::default();
        let mut pending = files_above(importer, "tsconfig.json jsconfig.json", files)?;
        pending.truncate(1);
        let mut next = 0;
        while let Some(config) = pending.get(next).filter(|_| next < MOST_CONFIGS).cloned() {
            next += 1;
            let (folder, config) = (path::folder(&config.path), json(&config));
            aliases.add(folder, &config["compilerOptions"]);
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
        Ok(aliases)
    }

    fn add(&mut self, folder: &str, options: &Value) {
        let base = options["baseUrl"]
            .as_str()
            .and_then(|base| path::resolve(folder, base));
        self.base = self.base.take().or(base);
        self.has_suffixes |= options["moduleSuffixes"].is_array();
        let roots = strings(&options["rootDirs"]).into_iter();
        self.roots
            .extend(roots.filter_map(|root| path::resolve(folder, root)));
        for (pattern, substitutes) in options["paths"].as_object().into_iter().flatten() {
            // Their base may be in a config that is yet to be read, or in a package.
            let starts = [self.base.as_deref().unwrap_or(folder), folder];
            let places = strings(substitutes)
                .into_iter()
                .flat_map(|place| starts.map(|start| path::resolve(start, place)));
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
                // A lone star only adds places to look in.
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

/// The package that `target` names, and the path inside it.
fn package_of(target: &str) -> (&str, &str) {
    let mut slashes = target
        .match_indices('/')
        .skip(usize::from(target.starts_with('@')));
    slashes
        .next()
        .map_or((target, ""), |(at, _)| (&target[..at], &target[at + 1..]))
}

/// The place that `target` means, if it names a package of the workspace.
pub fn in_workspace(importer: &str, target: &str, files: &dyn Files) -> Answer<Option<String>> {
    let (name, inside) = package_of(target);
    for folder in members(importer, files)?
        .iter()
        .filter(|_| !target.starts_with('.'))
    {
        let manifest = files.read(&path::child(folder, "package.json"))?;
        let Some(manifest) = manifest
            .filter(|file| file.text.contains(name))
            .map(|file| json(&file))
        else {
            continue;
        };
        if manifest["name"] != name {
            continue;
        }
        let (exports, key) = (
            &manifest["exports"],
            if inside.is_empty() {
                ".".to_owned()
            } else {
                format!("./{inside}")
            },
        );
        let mut entries = match (exports.get(key), exports.is_null(), inside) {
            (Some(entry), ..) => strings(entry),
            (None, true, "") => ["types", "module", "browser", "main"]
                .iter()
                .flat_map(|field| strings(&manifest[field]))
                .collect(),
            (None, true, inside) => vec![inside],
            (None, false, "") if exports.is_string() => strings(exports),
            _ => Vec::new(),
        };
        entries.dedup();
        // With several, which one counts depends on the tool. Its folder leads nowhere certain.
        let only = entries.first().filter(|_| entries.len() == 1);
        return Ok(Some(
            only.and_then(|entry| path::resolve(folder, entry))
                .unwrap_or(folder.clone()),
        ));
    }
    Ok(None)
}

/// The folders of the workspace's packages, as far as they are one level below a pattern's start.
fn members(importer: &str, files: &dyn Files) -> Answer<Vec<String>> {
    let mut folders = Vec::new();
    for list in files_above(importer, "package.json pnpm-workspace.yaml", files)? {
        let patterns = match path::extension(&list.path) {
            "yaml" => {
                serde_yaml::from_str::<Value>(&list.text).unwrap_or_default()["packages"].take()
            }
            _ if list.text.contains("\"workspaces\"") => json(&list)["workspaces"].take(),
            _ => continue,
        };
        for pattern in strings(&patterns) {
            let start = pattern.split('*').next().unwrap_or_default();
            let Some(start) = path::resolve(path::folder(&list.path), start) else {
                continue;
            };
            let names = if pattern.contains('*') {
                files.list(&start)?
            } else {
                None
            };
            folders.extend(
                names
                    .unwrap_or_default()
                    .iter()
                    .map(|name| path::child(&start, name)),
            );
            folders.push(start);
        }
    }
    Ok(folders)
}

/// Whether a manifest above the importer names the package of `target`.
pub fn declares(importer: &str, target: &str, files: &dyn Files) -> Answer<bool> {
    let (name, _) = package_of(target);
    let forms = [
        format!("\"{name}\""),
        format!(
            "\"@types/{}\"",
            name.trim_start_matches('@').replace('/', "__")
        ),
    ];
    let manifests = files_above(importer, "package.json", files)?;
    Ok(manifests
        .iter()
        .any(|manifest| mentions(&manifest.text, &[&forms[0], &forms[1]])))
}

/// Whether the `browser` field of the importer's package may put another file in the target's place.
pub fn is_remapped(importer: &str, target: &str, files: &dyn Files) -> Answer<bool> {
    let manifests = files_above(importer, "package.json", files)?;
    let Some(manifest) = manifests
        .first()
        .filter(|file| file.text.contains("\"browser\""))
    else {
        return Ok(false);
    };
    let replaced = json(manifest)["browser"].take();
    let mut names = replaced.as_object().into_iter().flatten();
    Ok(names.any(|(name, _)| path::stem(name) == path::stem(target)))
}

pub fn is_undeclared(importer: &str, import: &Import, files: &dyn Files) -> Answer<bool> {
    let (name, _) = package_of(&import.target);
    let is_package = name
        .trim_start_matches('@')
        .starts_with(|first: char| first.is_ascii_lowercase())
        && !name.contains(char::is_uppercase)
        && !import.target.contains([':', '!', '?'])
        && !listed(NODE, name);
    if !is_package
        || files_above(importer, "package.json", files)?.is_empty()
        || !files_above(importer, "deno.json deno.jsonc", files)?.is_empty()
        || declares(importer, name, files)?
    {
        return Ok(false);
    }
    for folder in path::folders_above(importer) {
        // A folder of that name is what a bundler's alias would lead to.
        let places = [
            format!("node_modules/{name}"),
            name.trim_start_matches('@').to_owned(),
        ];
        for place in places.map(|place| path::child(folder, &place)) {
            if files.exists(&place)?
                || !modules::existing(&[format!("{place}.ts"), format!("{place}.js")], files)?
                    .is_empty()
            {
                return Ok(false);
            }
        }
    }
    // What other files name already, some tool provides.
    let scope = name.split('/').next().unwrap_or(name);
    let texts = [format!("'{scope}"), format!("\"{scope}")]
        .map(|start| ["'", "\"", "/"].map(|end| format!("{start}{end}")));
    let (holders, changed) = (
        files.mentioning(texts.as_flattened(), super::modules::MODULES.extensions)?,
        files.changed(),
    );
    Ok(holders
        .iter()
        .all(|holder| changed.contains(&holder.as_str())))
}
