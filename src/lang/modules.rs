//! Which files an import can mean.

use super::Language;
use super::facts::Import;
use crate::base::path;
use crate::base::text::{listed, name_parts};

pub const SCRIPT_EXTENSIONS: [&str; 8] = ["ts", "tsx", "js", "jsx", "mts", "cts", "mjs", "cjs"];

/// `target` seen from `folder`, or `None` when it leaves the project.
fn join(folder: &str, target: &str) -> Option<String> {
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(target.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

/// The places that a relative import in the file `from` names, each without its extension.
/// Empty for an import that is not relative, or that leaves the project.
pub fn places(language: Language, from: &str, import: &Import) -> Vec<String> {
    let (folder, target) = (path::folder(from), import.target.as_str());
    match language.family() {
        Language::JavaScript
            if target
                .split('/')
                .next()
                .is_some_and(|first| listed(". ..", first)) =>
        {
            join(
                folder,
                without_extension(target.split(['?', '#']).next().unwrap_or(target)),
            )
            .into_iter()
            .collect()
        }
        Language::Python if target.starts_with('.') => {
            let name = target.trim_start_matches('.');
            join(
                folder,
                &("../".repeat(target.len() - name.len() - 1) + &name.replace('.', "/")),
            )
            .into_iter()
            .collect()
        }
        // Any file may be a crate's root, whose modules lie beside it.
        Language::Rust => [folder, without_extension(from)]
            .iter()
            .filter_map(|base| join(base, target))
            .collect(),
        _ => Vec::new(),
    }
}

/// Source files are imported under one another's extensions, or under none.
fn without_extension(path: &str) -> &str {
    match path.rsplit_once('.') {
        Some((rest, extension))
            if SCRIPT_EXTENSIONS.contains(&extension) || listed("py pyi rs", extension) =>
        {
            rest.trim_end_matches(".d")
        }
        _ => path,
    }
}

/// The places under which a file is imported: its own, and its folder's if it stands for that.
pub fn names_of(path: &str) -> Vec<&str> {
    let own = without_extension(path);
    let is_index = listed("index __init__ mod", path::name(own));
    [own]
        .into_iter()
        .chain(is_index.then(|| path::folder(path)))
        .collect()
}

/// Whether an entry of a folder can answer to the import of `name`.
pub fn answers_to(entry: &str, name: &str) -> bool {
    entry.strip_prefix(name).is_some_and(|rest| {
        let is_companion =
            name_parts(rest).any(|part| listed("test spec stories bak orig rej md snap", &part));
        rest.is_empty() || rest.starts_with('.') && !is_companion && !rest.ends_with("css")
    })
}
