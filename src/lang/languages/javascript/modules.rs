//! Which file a relative import of a script means.

use crate::base::path;
use crate::base::text::{listed, words};
use crate::lang::facts::Import;
use crate::lang::modules::{self, Modules};

pub static MODULES: Modules = Modules {
    extensions: &["ts", "tsx", "js", "jsx", "mts", "cts", "mjs", "cjs"],
    assets: "json jsonc webmanifest css scss less svg png jpg vue svelte",
    index: "index",
    opens_folder: |entry| entry.starts_with("index.") || entry == "package.json",
    places,
    supplies: |import, _, _| Ok(import.target.split('/').any(may_be_generated)),
    may_export: |line| line.contains("export") || words(line).count() <= 3,
    export_keywords: "export class async function const let var type interface enum abstract declare",
    default_export: Some("default"),
    mention: |name| format!("/{name}"),
    index_mentions: &["/index", "'.'", "\".\"", "..'", "..\"", "./'", "./\""],
    needs_file: |dependency| Ok(MODULES.names_file(dependency)),
    needs_name: |dependency, _| Ok(MODULES.names_file(dependency)),
};

fn is_step(part: &str) -> bool {
    listed(". ..", part)
}

fn places(importer: &str, import: &Import) -> Vec<String> {
    if !import.target.split('/').next().is_some_and(is_step) {
        return Vec::new();
    }
    let without_query = import.target.split(['?', '#']).next().unwrap_or_default();
    let target = MODULES.without_extension(without_query);
    path::resolve(path::folder(importer), target)
        .into_iter()
        .collect()
}

/// A hidden folder is a tool's.
fn may_be_generated(part: &str) -> bool {
    modules::is_built(part) || part.starts_with('.') && !is_step(part)
}
