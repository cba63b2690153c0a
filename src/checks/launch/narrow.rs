//! The arguments that run a part of a command. Where packages are the unit, their build tool is
//! asked.

use std::path::Path;

use serde_json::Value;

use super::Call;
use super::detected::{Operands, in_shell};
use crate::base::unknown::Answer;
use crate::base::{disk, path};
use crate::checks::builtin::Narrow;
use crate::checks::detect::Detected;
use crate::checks::formats::items;
use crate::checks::tasks::quote;
use crate::exec::Output;

pub(super) fn select(command: &Detected, call: &Call) -> Answer<Operands> {
    let files = &call.target.files;
    let Some(tool) = command.tool.filter(|_| !files.is_empty()) else {
        return Ok(Operands::whole());
    };
    if let Some(options) = tool.suites.as_ref().filter(|_| call.target.are_suites) {
        return Ok(Operands::of(options, from_here(call.names(files)), false));
    }
    Ok(match tool.narrow {
        None => Operands::whole(),
        Some(Narrow::Files | Narrow::Imports) => {
            Operands::of(&tool.related, call.names(files), false)
        }
        // As operands, the files would run even where the task leaves them out.
        Some(Narrow::PythonImporters) => {
            let patterns = files
                .iter()
                .map(|file| quote(&format!("*/{}", glob::Pattern::escape(file))));
            let setting = format!("python_files={}", Vec::from_iter(patterns).join(" "));
            Operands::of("-o", vec![setting], true)
        }
        Some(Narrow::GoPackages) => go_packages(command, call)?,
        Some(Narrow::CargoPackages) => cargo_packages(command, call)?,
    })
}

/// Go and bun take a name for a path only if it starts with a dot.
fn from_here(names: Vec<String>) -> Vec<String> {
    let with_dot = |name: String| {
        if name.starts_with('.') {
            name
        } else {
            format!("./{name}")
        }
    };
    names.into_iter().map(with_dot).collect()
}

/// One package of a build tool's graph.
struct Package {
    name: String,
    /// From the root.
    folder: String,
    dependencies: Vec<String>,
}

/// The packages that hold one of `folders`, and those that depend on them in any number of steps.
fn affected<'p>(packages: &'p [Package], folders: &[String]) -> Vec<&'p Package> {
    let mut reached: Vec<&Package> = Vec::new();
    for folder in folders {
        let holders = packages
            .iter()
            .filter(|package| path::is_within(folder, &package.folder));
        match holders.max_by_key(|package| package.folder.len()) {
            Some(package) => reached.push(package),
            None => return packages.iter().collect(),
        }
    }
    let mut others = Vec::from_iter(
        packages
            .iter()
            .filter(|package| reached.iter().all(|own| own.name != package.name)),
    );
    let mut next = 0;
    while let Some(&package) = reached.get(next) {
        next += 1;
        reached.extend(others.extract_if(.., |other| other.dependencies.contains(&package.name)));
    }
    reached
}

fn in_project(folder: &str, call: &Call) -> String {
    disk::relative(Path::new(folder), &call.checkout.root)
}

/// Has `go list` fill `template` for each package, under the command's own build tags.
pub(super) fn go_list(command: &Detected, template: &str, call: &Call) -> Answer<Output> {
    let options = command.selecting_options();
    let tags = options.windows(2).find(|pair| pair[0].ends_with("-tags"));
    let tags = tags.map_or(String::new(), |pair| format!("-tags {}", quote(pair[1])));
    let text = format!("go list -e {tags} -f '{template}' ./...");
    call.run(in_shell(command, &[], &text, call), false)
}

fn go_packages(command: &Detected, call: &Call) -> Answer<Operands> {
    let template = "{{.Dir}}\t{{.ImportPath}}\t{{.Imports}} {{.TestImports}} {{.XTestImports}}";
    let listing = go_list(command, template, call)?;
    let mut packages = Vec::new();
    for line in listing.stdout.lines() {
        if let [folder, name, imports] = Vec::from_iter(line.split('\t'))[..] {
            packages.push(Package {
                name: name.to_owned(),
                folder: in_project(folder, call),
                dependencies: imports.split([' ', '[', ']']).map(str::to_owned).collect(),
            });
        }
    }
    let mut folders = Vec::from_iter(
        affected(&packages, &call.target.files)
            .into_iter()
            .map(|package| &package.folder),
    );
    folders.sort();
    folders.dedup();
    Ok(match listing.has_succeeded() && !folders.is_empty() {
        true => Operands::of("", from_here(call.names(&folders)), false),
        false => Operands::whole(),
    })
}

/// Leaving members out keeps the run within the task's own selection.
fn cargo_packages(command: &Detected, call: &Call) -> Answer<Operands> {
    let listing = call.run(
        in_shell(
            command,
            &[],
            "cargo metadata --no-deps --format-version 1",
            call,
        ),
        false,
    )?;
    let metadata: Value = serde_json::from_str(&listing.stdout).unwrap_or_default();
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mut packages = Vec::new();
    for package in items(&metadata["packages"]) {
        packages.push(Package {
            name: text(&package["name"]),
            folder: path::folder(&in_project(&text(&package["manifest_path"]), call)).to_owned(),
            dependencies: items(&package["dependencies"])
                .map(|other| text(&other["name"]))
                .collect(),
        });
    }
    let needed = affected(&packages, &call.target.files);
    let others = packages
        .iter()
        .filter(|package| needed.iter().all(|own| own.name != package.name));
    let options = others.map(|package| format!("--exclude={}", package.name));
    Ok(Operands::of("", options.collect(), true))
}
