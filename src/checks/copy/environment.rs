//! The variables that keep a tool inside the copy that it runs in.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Blueprint, ignored};
use crate::base::ascii::re;
use crate::base::{disk, path};

/// `root` is the copy, and `own` the folder that holds it and its caches.
pub fn of(root: &Path, blueprint: &Blueprint, own: &Path) -> Vec<(&'static str, OsString)> {
    let mut variables = vec![
        // A target folder that is shared with the project would look fresh for the wrong sources.
        ("CARGO_TARGET_DIR", own.join("target").into()),
        ("CARGO_BUILD_BUILD_DIR", own.join("target").into()),
        ("GOLANGCI_LINT_CACHE", own.join("golangci-lint").into()),
        // These would point the project's installation at the copy.
        ("UV_NO_SYNC", "1".into()),
        ("npm_config_verify_deps_before_run", "false".into()),
        ("pnpm_config_verify_deps_before_run", "false".into()),
        // The state's folder may itself be inside a repository.
        ("GIT_CEILING_DIRECTORIES", disk::real(own).into()),
    ];
    let folders = python_path(root, blueprint);
    if let Some(joined) = env::join_paths(&folders)
        .ok()
        .filter(|_| !folders.is_empty())
    {
        variables.push(("PYTHONPATH", joined));
    }
    variables
}

/// An editable install leads to the project's sources. The copy's come first in their place.
fn python_path(root: &Path, blueprint: &Blueprint) -> Vec<PathBuf> {
    let project = &blueprint.change.root;
    let in_copy = |place: &Path| {
        let place = disk::real(place);
        let inside = disk::relative(&place, project);
        (place.starts_with(project) && blueprint.on_disk.has(&inside)).then(|| root.join(inside))
    };
    let mut folders = Vec::new();
    if let Some(own) = env::var_os("PYTHONPATH") {
        for folder in env::split_paths(&own) {
            let moved = in_copy(&folder).filter(|_| folder.is_absolute());
            folders.push(moved.unwrap_or(folder));
        }
    }
    let inside = blueprint.ignored.virtual_environments();
    let mut environments: Vec<_> = inside.map(|folder| project.join(folder)).collect();
    if environments.is_empty() {
        // Whichever Python runs, an install in it would lead to one of these.
        let manifests = blueprint
            .tree
            .paths()
            .filter(|file| path::name(file) == "pyproject.toml");
        let sources = manifests.map(|file| root.join(path::folder(file)).join("src"));
        folders.extend(sources.filter(|folder| folder.is_dir()));
    }
    environments.extend(
        ["VIRTUAL_ENV", "CONDA_PREFIX"]
            .into_iter()
            .filter_map(disk::path_in_variable),
    );
    for packages in environments
        .iter()
        .flat_map(|folder| ignored::site_packages(folder))
    {
        for file in disk::entries(&packages) {
            folders.extend(
                editable_sources(&file)
                    .iter()
                    .filter_map(|folder| in_copy(folder)),
            );
        }
    }
    folders
}

/// The folders that a file in `site-packages` adds to the import path.
fn editable_sources(file: &Path) -> Vec<PathBuf> {
    let name = disk::file_name(file);
    let is_finder = name.contains("editable") && name.ends_with(".py");
    if !is_finder && !name.ends_with(".pth") {
        return Vec::new();
    }
    let content = disk::read(file);
    let text = content.text().unwrap_or_default();
    if !is_finder {
        let folders = text.lines().map(PathBuf::from);
        return folders.filter(|folder| folder.is_absolute()).collect();
    }
    // A finder maps each top-level name to its package's own folder.
    let packages = re!(r"'\w+'[:,] '((?:/|\w:)[^']+)'").all(&text);
    let parents = packages.filter_map(|(_, package)| Path::new(package).parent());
    parents.map(Path::to_owned).collect()
}
