//! Keeping Python's imports inside a copy of the project.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::View;
use crate::base::ascii::re;
use crate::base::{disk, path};
use crate::tree::ignored::{self, Kind};

/// An editable install leads to the project's sources. With this `PYTHONPATH`, those of the copy at
/// `root` come first.
pub fn import_path(root: &Path, view: &View) -> Option<OsString> {
    let project = view.project;
    let in_copy = |place: &Path| {
        let place = disk::real(place);
        let inside = disk::relative(&place, project);
        (place.starts_with(project) && view.on_disk.has(&inside)).then(|| root.join(inside))
    };
    let mut folders = Vec::new();
    if let Some(own) = env::var_os("PYTHONPATH") {
        for folder in env::split_paths(&own) {
            let moved = in_copy(&folder).filter(|_| folder.is_absolute());
            folders.push(moved.unwrap_or(folder));
        }
    }
    let inside = view
        .ignored
        .0
        .iter()
        .filter(|entry| entry.kind == Kind::VirtualEnvironment);
    let mut environments: Vec<_> = inside.map(|entry| project.join(&entry.path)).collect();
    if environments.is_empty() {
        // Whichever Python runs, an install in it would lead to one of these.
        let manifests = view
            .on_disk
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
    for environment in &environments {
        folders.extend(
            editable_sources(environment)
                .iter()
                .filter_map(|folder| in_copy(folder)),
        );
    }
    env::join_paths(&folders)
        .ok()
        .filter(|_| !folders.is_empty())
}

/// The folders that the editable installs of an environment add to the import path.
pub fn editable_sources(environment: &Path) -> Vec<PathBuf> {
    let files = ignored::site_packages(environment)
        .into_iter()
        .flat_map(|packages| disk::entries(&packages));
    files.flat_map(|file| added_by(&file)).collect()
}

fn added_by(file: &Path) -> Vec<PathBuf> {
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
