//! stopgate as an npm dependency of the project. A team's hooks look in `node_modules` only if the
//! project declares it, so they are the same whichever teammate installs them.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::NATIVE;
use crate::base::ascii::re;
use crate::base::disk;
use crate::git;

/// The top of the project that the command runs in.
pub fn project_root() -> Option<PathBuf> {
    let folder = std::env::current_dir().ok()?;
    Some(git::root_of(&folder).unwrap_or(&folder).to_owned())
}

/// The `node_modules` that holds stopgate, from the project's root. A workspace's member may
/// declare what is installed further up.
pub fn modules_folder() -> Option<String> {
    let (current, root) = (std::env::current_dir().ok()?, project_root()?);
    let mut folders = current.ancestors().filter(|it| it.starts_with(&root));
    let declaring = folders.clone().find(|folder| declares_it(folder))?;
    let holding = folders.find(|folder| folder.join("node_modules/.bin").join(NATIVE).exists());
    let modules = disk::relative(&holding.unwrap_or(declaring).join("node_modules"), &root);
    // The path goes between double quotes in several shells.
    let is_plain = !re!(r#"["$`\\;]"#).is_match(&modules);
    is_plain.then_some(modules)
}

fn declares_it(folder: &Path) -> bool {
    let content = disk::read_through_link(&folder.join("package.json"));
    let text = content.text().unwrap_or_default();
    let manifest: Value = serde_json::from_str(&text).unwrap_or_default();
    ["devDependencies", "dependencies", "optionalDependencies"]
        .iter()
        .any(|list| manifest[list]["stopgate"].is_string())
}
