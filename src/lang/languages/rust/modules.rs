//! Resolves a `mod` declaration to a file.

use crate::base::path;
use crate::base::text::listed;
use crate::base::unknown::Answer;
use crate::lang::Files;
use crate::lang::facts::Import;
use crate::lang::modules::{self, Modules, Resolution};

pub static MODULES: Modules = Modules {
    extensions: &["rs"],
    assets: "",
    index: "mod",
    resolve,
    // Rust's exports are not tracked here. The compiler checks them.
    may_export: |_| false,
    export_keywords: "",
    default_export: None,
    mention: str::to_owned,
    index_mentions: &[],
    is_undeclared: |_, _, _| Ok(false),
};

const ROOTS: &str = "lib.rs main.rs mod.rs";

fn resolve(importer: &str, import: &Import, files: &dyn Files) -> Answer<Resolution> {
    let (beside, own) = (path::folder(importer), importer.trim_end_matches(".rs"));
    let folders = match path::name(importer) {
        "mod.rs" => vec![beside],
        _ if is_declared(importer, files)? => vec![own],
        name if listed(ROOTS, name) => vec![beside],
        // The importer may be a crate's root, or be included with `#[path]`.
        _ => vec![own, beside],
    };
    let places: Vec<_> = folders
        .iter()
        .map(|folder| path::child(folder, &import.target))
        .collect();
    let candidates = places
        .iter()
        .flat_map(|place| [format!("{place}.rs"), format!("{place}/mod.rs")]);
    let candidates: Vec<_> = candidates.collect();
    match modules::existing(&candidates, files)?.into_iter().next() {
        Some(file) => Ok(Resolution::file(file)),
        None if import.target.starts_with('_') => Ok(Resolution::Unknown),
        None => modules::missing_or_unknown(import, &places[0], &candidates, files),
    }
}

/// Whether a plain `mod` of its parent leads to the file.
fn is_declared(file: &str, files: &dyn Files) -> Answer<bool> {
    let folder = path::folder(file);
    let parents = ROOTS.split(' ').map(|name| path::child(folder, name));
    for parent in parents.chain([format!("{folder}.rs")]) {
        let Some(parent) = files.read(&parent)? else {
            continue;
        };
        let mut declared = parent.facts().imports.iter();
        if declared.any(|import| !import.guarded && import.target == path::stem(file)) {
            return Ok(true);
        }
    }
    Ok(false)
}
