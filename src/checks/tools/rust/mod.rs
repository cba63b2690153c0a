//! Rust: workspaces, and which of their crates depend on which.

pub mod clippy;
pub mod rustfmt;
pub mod test;

use std::collections::{BTreeMap, HashSet};
use std::process::Command;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;

use super::{Call, Ecosystem, Scope, Signs, Tool, with_dependents};
use crate::base::ascii::re;
use crate::base::{disk, path, platform};
use crate::checks::formats::items;
use crate::checks::process::{Output, Trouble, TroubleKind};
use crate::checks::survey::Survey;
use crate::checks::tree::is_document;

const MANIFEST: &str = "Cargo.toml";
const LOCK: &str = "Cargo.lock";
/// What would end the path of a URL, or start an escape in it.
const NOT_IN_A_PATH: &AsciiSet = &CONTROLS.add(b'#').add(b'?').add(b'%');

static RUST: Ecosystem = Ecosystem {
    manifests: MANIFEST,
    program_folders: &[],
    // With the second, a failing snapshot test writes no file.
    variables: &[("RUSTUP_AUTO_INSTALL", "0"), ("INSTA_UPDATE", "no")],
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
fn workspace<'p>(survey: &Survey, manifest: &'p str) -> &'p str {
    let own = path::folder(manifest);
    for folder in path::folders_above(manifest) {
        let table = &parse(&survey.text(&path::child(folder, MANIFEST)))["workspace"];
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
fn crates<'a>(survey: &Survey<'a>) -> BTreeMap<&'a str, Crate<'a>> {
    let mut crates = BTreeMap::new();
    for file in survey.named(MANIFEST) {
        let manifest = parse(&survey.text(file));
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
            workspace: workspace(survey, file),
            name: name.to_owned(),
            dependencies,
        };
        crates.insert(file, found);
    }
    crates
}

/// The manifests of the touched crates and of those that depend on them, by workspace.
fn affected_crates(tool: &Tool, survey: &Survey, touched: &[&str]) -> Vec<Scope> {
    let mut files = touched.to_vec();
    files.retain(|file| {
        let is_setting = re!(r"(?:^|/)(?:Cargo|\.?clippy)\.toml$").is_match(file);
        let is_data =
            tool.runs_tests() && !is_document(file) && re!(r"(?:^|/)(?:src|tests)/").is_match(file);
        (tool.reads(file) || is_setting || is_data) && survey.nearest(file, MANIFEST).is_some()
    });
    if files.is_empty() {
        return Vec::new();
    }
    let crates = crates(survey);
    let all: Vec<_> = crates.keys().copied().collect();
    let mut start = Vec::new();
    for file in files {
        let folder = survey.nearest(file, MANIFEST).unwrap_or_default();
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
    let mut scopes = Vec::new();
    for (folder, mut files) in by_workspace {
        files.sort();
        let lock = path::child(folder, LOCK);
        scopes.push(Scope {
            folder: folder.to_owned(),
            files,
            // cargo would write one.
            needs_copy: !survey.is_on_disk(&lock),
        });
    }
    scopes
}

/// Narrows a cargo command to the call's crates, and keeps it from writing the lock file.
fn select_crates(call: &Call, command: &mut Command) {
    let lock = call.place().join(LOCK);
    if !call.site.is_copy() || lock.is_symlink() {
        command.arg("--locked");
    }
    for manifest in call.files {
        if let Some(name) = parse(&call.read(manifest))["package"]["name"].as_str() {
            // The name alone may also be that of a dependency from a registry.
            let folder = disk::real(&call.site.root.join(path::folder(manifest)));
            let folder = platform::with_slashes(&folder.to_string_lossy());
            let address = utf8_percent_encode(folder.trim_start_matches('/'), NOT_IN_A_PATH);
            command.arg(format!("--package=file:///{address}#{name}"));
        }
    }
}

fn check_dependencies(output: &Output) -> Result<(), Trouble> {
    let complains_of = |option: &str| {
        let text = output.all();
        output.code != 0
            && text
                .lines()
                .any(|line| !line.starts_with('{') && line.contains(option))
    };
    if complains_of("--locked was passed") {
        return Err(Trouble {
            cause: "would have to update Cargo.lock; run `cargo fetch`".to_owned(),
            kind: TroubleKind::NeedsCopy,
        });
    }
    if complains_of("--offline") {
        return Err(Trouble::new("lacks a dependency; run `cargo fetch`"));
    }
    Ok(())
}
