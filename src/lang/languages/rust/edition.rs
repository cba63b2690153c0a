//! Finds the edition in which Cargo compiles a file.

use cargo_toml::{Edition, Inheritable, Manifest};

use crate::base::path;
use crate::base::unknown::Answer;
use crate::lang::Files;

/// Returns `None` when no manifest in the project settles the edition.
pub fn of(file: &str, files: &dyn Files) -> Answer<Option<Edition>> {
    for folder in path::folders_above(file) {
        if let Some(manifest) = manifest_in(folder, files)? {
            return match of_target(&manifest, &path::relative(file, folder)) {
                Some(edition) => Ok(Some(edition)),
                None => of_package(&manifest, folder, files),
            };
        }
    }
    Ok(None)
}

fn manifest_in(folder: &str, files: &dyn Files) -> Answer<Option<Manifest>> {
    let file = files.read(&path::child(folder, "Cargo.toml"))?;
    Ok(file.and_then(|file| Manifest::from_str(&file.text).ok()))
}

/// The oldest edition that a section such as `[lib]` sets for a folder that holds `file`.
fn of_target(manifest: &Manifest, file: &str) -> Option<Edition> {
    let mut editions = Vec::new();
    for (targets, usual_folder) in [
        (manifest.lib.as_slice(), "src"),
        (&manifest.bin, "src"),
        (&manifest.test, "tests"),
        (&manifest.example, "examples"),
        (&manifest.bench, "benches"),
    ] {
        for target in targets {
            let root = target
                .path
                .as_ref()
                .and_then(|root| path::resolve("", root));
            if path::is_within(file, root.as_deref().map_or(usual_folder, path::folder)) {
                editions.extend(target.edition);
            }
        }
    }
    editions.into_iter().min()
}

fn of_package(manifest: &Manifest, folder: &str, files: &dyn Files) -> Answer<Option<Edition>> {
    let Some(package) = &manifest.package else {
        return Ok(None);
    };
    if let Inheritable::Set(edition) = package.edition {
        return Ok(Some(edition));
    }
    // The workspace is the one that the package names, or else the nearest one around it.
    let named = package.workspace.as_ref().and_then(|root| root.to_str());
    let Some(start) = path::resolve(folder, named.unwrap_or(".")) else {
        return Ok(None);
    };
    for root in path::folders_above(&path::child(&start, "Cargo.toml")) {
        if let Some(workspace) = manifest_in(root, files)?.and_then(|outer| outer.workspace) {
            return Ok(workspace.package.and_then(|shared| shared.edition));
        }
    }
    Ok(None)
}
