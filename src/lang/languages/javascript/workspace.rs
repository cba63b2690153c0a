//! Where an import of a package of the workspace leads.

use serde_json::Value;

use super::manifest::{json, package_of, strings, wanted_version};
use crate::base::path;
use crate::base::unknown::Answer;
use crate::lang::Files;
use crate::lang::modules::files_above;

/// The place that `target` means, if it names a package of the workspace.
pub fn place_of(importer: &str, target: &str, files: &dyn Files) -> Answer<Option<String>> {
    if target.starts_with('.') {
        return Ok(None);
    }
    let (name, inside) = package_of(target);
    for folder in members(importer, files)? {
        let file = files.read(&path::child(&folder, "package.json"))?;
        let file = file.filter(|file| file.text.contains(name));
        let manifest = file.map(|file| json(&file)).unwrap_or_default();
        if manifest["name"] != name {
            continue;
        }
        let wanted = wanted_version(importer, target, files)?;
        if wanted.is_some_and(|version| manifest["version"] != version) {
            return Ok(None);
        }
        // Without a single entry file, fall back to the package's folder, which resolves as
        // unknown.
        let entry = entry_of(&manifest, inside).and_then(|entry| path::resolve(&folder, entry));
        return Ok(Some(entry.unwrap_or(folder)));
    }
    Ok(None)
}

/// The entry file for the path `inside` a package. Returns `None` if there are several, since tools
/// choose differently.
fn entry_of<'m>(manifest: &'m Value, inside: &'m str) -> Option<&'m str> {
    let exports = &manifest["exports"];
    let key = format!("./{inside}");
    let mut entries = match (
        exports.get(key.trim_end_matches('/')),
        exports.is_null(),
        inside,
    ) {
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
    entries.pop().filter(|_| entries.is_empty())
}

/// The folders of the workspace's packages, as far as they are one level below a pattern's start.
fn members(importer: &str, files: &dyn Files) -> Answer<Vec<String>> {
    let mut folders = Vec::new();
    for list in files_above(importer, "package.json pnpm-workspace.yaml", files)? {
        let patterns = match path::extension(&list.path) {
            "yaml" => {
                serde_yaml::from_str::<Value>(&list.text).unwrap_or_default()["packages"].clone()
            }
            _ if list.text.contains("\"workspaces\"") => json(&list)["workspaces"].clone(),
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
