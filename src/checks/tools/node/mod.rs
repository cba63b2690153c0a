//! JavaScript and TypeScript: packages, and which depend on which.

pub mod biome;
pub mod bun_test;
pub mod eslint;
pub mod jest;
pub mod oxlint;
pub mod prettier;
pub mod svelte_check;
pub mod tsc;
pub mod vitest;

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{Ecosystem, Groups, Target, Tool, with_dependents};
use crate::base::path;
use crate::checks::detector::Detector;
use crate::tree::is_document;

const MANIFEST: &str = "package.json";
/// With more touched files, a package that depends on them runs all of its tests.
const MOST_TRACED: usize = 100;
const SCRIPTS: &str = "js jsx mjs cjs ts tsx mts cts";

static NODE: Ecosystem = Ecosystem {
    manifests: MANIFEST,
    program_folders: &["node_modules/.bin"],
    variables: &[],
    caches: &[],
    remedy: "install the project's packages",
};

struct Package {
    name: String,
    dependencies: HashSet<String>,
}

impl Package {
    fn read(text: &str) -> Self {
        let manifest: Value = serde_json::from_str(text).unwrap_or_default();
        let mut dependencies = HashSet::new();
        for key in ["dependencies", "devDependencies", "peerDependencies"] {
            let listed = manifest[key].as_object().into_iter().flatten();
            dependencies.extend(listed.map(|(name, _)| name.clone()));
        }
        Self {
            name: manifest["name"].as_str().unwrap_or_default().to_owned(),
            dependencies,
        }
    }
}

/// The manifests of the packages that depend on one that holds any of `files`.
fn dependents<'a>(detector: &Detector<'a>, files: &[&str]) -> Vec<&'a str> {
    // Nothing imports a test.
    let is_imported = |file: &&&str| !file.contains(".test.") && !file.contains(".spec.");
    let owners = files
        .iter()
        .filter(is_imported)
        .filter_map(|file| detector.nearest(file, MANIFEST));
    let owners: HashSet<_> = owners.collect();
    if owners.is_empty() {
        return Vec::new();
    }
    let manifests = detector.named(MANIFEST);
    let mut packages = HashMap::new();
    for &manifest in &manifests {
        packages.insert(manifest, Package::read(&detector.text(manifest)));
    }
    let depends =
        |one: &str, other: &str| packages[one].dependencies.contains(&packages[other].name);
    let mut touched = manifests.clone();
    touched.retain(|manifest| owners.contains(path::folder(manifest)));
    let affected = with_dependents(touched, &manifests, depends);
    let has_affected_dependency = |one: &&str| affected.iter().any(|other| depends(one, other));
    affected
        .iter()
        .copied()
        .filter(has_affected_dependency)
        .collect()
}

/// For a test runner: the touched files, in their own package and in each that depends on it.
fn related_tests(tool: &Tool, detector: &Detector, touched: &[&str]) -> Vec<Target> {
    let mut files = touched.to_vec();
    files.retain(|file| !is_document(file) && can_be_imported(tool, detector, file));
    let mut groups = Groups::default();
    let mut add = |user: &str, file: &str| {
        let Some(home) = detector.home(tool, user) else {
            return;
        };
        // No import leads to a deleted file, a manifest or a config.
        let is_traceable = detector.tree.has(file)
            && path::name(file) != MANIFEST
            && !detector.is_config(tool, file);
        groups.add(&home, if is_traceable { file } else { &home });
    };
    for file in &files {
        add(file, file);
    }
    for manifest in dependents(detector, &files) {
        if files.len() > MOST_TRACED {
            add(manifest, manifest);
            continue;
        }
        for file in &files {
            add(manifest, file);
        }
    }
    groups.targets()
}

fn can_be_imported(tool: &Tool, detector: &Detector, file: &str) -> bool {
    let is_asset = crate::base::text::listed("json vue svelte css snap", path::extension(file));
    !file.starts_with('.') && (tool.reads(file) || is_asset) || detector.is_config(tool, file)
}
