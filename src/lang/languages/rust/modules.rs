//! Which file a `mod` means.

use crate::base::path;
use crate::base::unknown::Answer;
use crate::lang::facts::Import;
use crate::lang::modules::{self, Dependency, Modules};

pub static MODULES: Modules = Modules {
    extensions: &["rs"],
    assets: "",
    index: "mod",
    opens_folder: |entry| entry == "mod.rs",
    places,
    supplies: |import, _, _| Ok(import.target.split('/').any(may_be_generated)),
    // Exports are the compiler's business.
    may_export: |_| false,
    export_keywords: "",
    default_export: None,
    mention: str::to_owned,
    index_mentions: &[],
    needs_file,
    needs_name: |_, _| Ok(false),
};

/// Any file may be a crate's root, whose modules lie beside it.
fn places(importer: &str, import: &Import) -> Vec<String> {
    let bases = [path::folder(importer), MODULES.without_extension(importer)];
    bases
        .iter()
        .filter_map(|base| path::resolve(base, &import.target))
        .collect()
}

fn may_be_generated(module: &str) -> bool {
    modules::is_built(module) || module.starts_with('_')
}

fn needs_file(dependency: &Dependency) -> Answer<bool> {
    let Dependency {
        importer,
        import,
        files,
        ..
    } = *dependency;
    Ok(MODULES.names_file(dependency) && MODULES.is_missing(&importer.path, import, files)?)
}
