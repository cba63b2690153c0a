//! Rust: workspaces, and which of their crates depend on which.

pub mod clippy;
pub mod rustfmt;
pub mod test;

use std::collections::{BTreeMap, HashSet};
use std::process::Command;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;

use super::{Call, Ecosystem, Signs, Target, Tool, with_dependents};
use crate::base::ascii::re;
use crate::base::unknown::{Answer, Unknown};
use crate::base::{disk, path, platform};
use crate::checks::detector::Detector;
use crate::checks::formats::items;
use crate::exec::Output;
use crate::isolate::CARGO_CACHES;
use crate::tree::is_document;

const MANIFEST: &str = "Cargo.toml";
/// What would end the path of a URL, or start an escape in it.
const NOT_IN_A_PATH: &AsciiSet = &CONTROLS.add(b'#').add(b'?').add(b'%');

static RUST: Ecosystem = Ecosystem {
    manifests: MANIFEST,
    program_folders: &[],
    // With the second, a failing snapshot test writes no file.
    variables: &[("RUSTUP_AUTO_INSTALL", "0"), ("INSTA_UPDATE", "no")],
    caches: &CARGO_CACHES,
    remedy: "install it with rustup",
};

/// Rust's own tools need only the manifest.
const BY_MANIFEST: Signs = Signs {
    files: MANIFEST,
    sections: &[],
    words: &[],
};

fn parse(manifest: &str) -> Value {
    toml::from_str(manifest).unwrap_or_default()
}

/// The folder of the workspace that a manifest belongs to, or else its own.
fn workspace<'p>(detector: &Detector, manifest: &'p str) -> &'p str {
    let own = path::folder(manifest);
    for folder in path::folders_above(manifest) {
        let table = &parse(&detector.text(&path::child(folder, MANIFEST)))["workspace"];
        if table.is_object() {
            let mut excluded = items(&table["exclude"]).filter_map(Value::as_str);
            let is_excluded = excluded
                .any(|name| std::path::Path::new(own).starts_with(path::child(folder, name)));
            return if is_excluded { own } else { folder };
        }
    }
    own
}

struct Crate<'a> {
    workspace: &'a str,
    name: String,
    dependencies: HashSet<String>,
}

/// By their manifests.
fn crates<'a>(detector: &Detector<'a>) -> BTreeMap<&'a str, Crate<'a>> {
    let mut crates = BTreeMap::new();
    for file in detector.named(MANIFEST) {
        let manifest = parse(&detector.text(file));
        let Some(name) = manifest["package"]["name"].as_str() else {
            continue;
        };
        let targets = manifest["target"]
            .as_object()
            .into_iter()
            .flat_map(|all| all.values());
        let mut dependencies = HashSet::new();
        for table in targets.chain([&manifest]) {
            for key in ["dependencies", "dev-dependencies", "build-dependencies"] {
                for (name, details) in table[key].as_object().into_iter().flatten() {
                    dependencies.insert(details["package"].as_str().unwrap_or(name).to_owned());
                }
            }
        }
        let found = Crate {
            workspace: workspace(detector, file),
            name: name.to_owned(),
            dependencies,
        };
        crates.insert(file, found);
    }
    crates
}

/// The manifests of the touched crates and of those that depend on them, by workspace.
fn affected_crates(tool: &Tool, detector: &Detector, touched: &[&str]) -> Vec<Target> {
    let mut files = touched.to_vec();
    files.retain(|file| {
        let is_setting = re!(r"(?:^|/)(?:Cargo|\.?clippy)\.toml$").is_match(file);
        let is_data =
            tool.runs_tests() && !is_document(file) && re!(r"(?:^|/)(?:src|tests)/").is_match(file);
        (tool.reads(file) || is_setting || is_data) && detector.nearest(file, MANIFEST).is_some()
    });
    if files.is_empty() {
        return Vec::new();
    }
    let crates = crates(detector);
    let all: Vec<_> = crates.keys().copied().collect();
    let mut start = Vec::new();
    for file in files {
        let folder = detector.nearest(file, MANIFEST).unwrap_or_default();
        // A crate that is gone has left its manifest's change to the workspace.
        let is_shared_setting = file.ends_with(".toml")
            && (path::folder(file) == folder || path::name(file) == MANIFEST);
        for (&manifest, found) in &crates {
            if path::folder(manifest) == folder || is_shared_setting && found.workspace == folder {
                start.push(manifest);
            }
        }
    }
    let depends = |one, other| {
        let (one, other): (&Crate, &Crate) = (&crates[one], &crates[other]);
        one.workspace == other.workspace && one.dependencies.contains(&other.name)
    };
    let mut by_workspace = BTreeMap::<_, Vec<_>>::new();
    for manifest in with_dependents(start, &all, depends) {
        by_workspace
            .entry(crates[manifest].workspace)
            .or_default()
            .push(manifest.to_owned());
    }
    let mut targets = Vec::new();
    for (folder, mut files) in by_workspace {
        files.sort();
        targets.push(Target {
            folder: folder.to_owned(),
            files,
            builds: true,
        });
    }
    targets
}

/// Narrows a cargo command to the call's crates.
fn select_crates(call: &Call, command: &mut Command) {
    if call.files.is_empty() {
        command.arg("--workspace");
    }
    for manifest in call.files {
        if let Some(name) = parse(&call.read(manifest))["package"]["name"].as_str() {
            // The name alone may also be that of a dependency from a registry.
            let folder = disk::real(&call.checkout.root.join(path::folder(manifest)));
            let folder = platform::with_slashes(&folder.to_string_lossy());
            let address = utf8_percent_encode(folder.trim_start_matches('/'), NOT_IN_A_PATH);
            command.arg(format!("--package=file:///{address}#{name}"));
        }
    }
}

fn check_dependencies(output: &Output) -> Answer<()> {
    let text = output.all();
    let mut messages = text.lines().filter(|line| !line.starts_with('{'));
    if !output.has_succeeded() && messages.any(|line| line.contains("--offline")) {
        return Err(Unknown::because("lacks a dependency; run `cargo fetch`"));
    }
    Ok(())
}
