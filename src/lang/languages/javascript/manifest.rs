//! What `package.json` says about the packages that a file may import.

use serde_json::Value;

use crate::base::path;
use crate::base::text::{listed, mentions};
use crate::base::unknown::Answer;
use crate::lang::facts::Import;
use crate::lang::modules::{self, files_above};
use crate::lang::{Files, Source};

const NODE: &str = "assert async_hooks buffer child_process cluster console constants crypto dgram \
    diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks \
    process punycode querystring readline repl stream string_decoder sys timers tls trace_events tty url \
    util v8 vm wasi worker_threads zlib bun vscode electron k6 meteor atom";

pub fn json(source: &Source) -> Value {
    jsonc_parser::parse_to_serde_value(&source.text, &Default::default()).unwrap_or_default()
}

/// The strings in a value, at any depth.
pub fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(entries) => entries.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// The package that `target` names, and the path inside it.
pub fn package_of(target: &str) -> (&str, &str) {
    let mut slashes = target
        .match_indices('/')
        .skip(usize::from(target.starts_with('@')));
    slashes
        .next()
        .map_or((target, ""), |(at, _)| (&target[..at], &target[at + 1..]))
}

/// The registry version of `target`'s package that the importer's `package.json` asks for.
pub fn wanted_version(importer: &str, target: &str, files: &dyn Files) -> Answer<Option<String>> {
    let (name, _) = package_of(target);
    let manifests = files_above(importer, "package.json", files)?;
    let own = manifests.first().filter(|file| file.text.contains(name));
    let manifest = own.map(|file| json(file)).unwrap_or_default();
    let lists = ["dependencies", "devDependencies"];
    let range = lists.iter().find_map(|list| manifest[list][name].as_str());
    let version = range.map(|range| range.trim_start_matches(['^', '~', '=', '>']));
    Ok(version
        .filter(|own| own.starts_with(char::is_numeric))
        .map(str::to_owned))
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

/// Whether the `browser` field of the importer's package may put another file in the target's
/// place.
pub fn is_remapped(importer: &str, target: &str, files: &dyn Files) -> Answer<bool> {
    let manifests = files_above(importer, "package.json", files)?;
    let Some(manifest) = manifests
        .first()
        .filter(|file| file.text.contains("\"browser\""))
    else {
        return Ok(false);
    };
    let replaced = json(manifest)["browser"].clone();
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
        // A bundler's alias may lead to a folder with the package's name.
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
    // If unchanged files already import the package, some tool must provide it.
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
