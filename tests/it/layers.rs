//! Dependencies between modules point one way, as `docs/architecture.md` draws them.

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::SOURCE;

/// A module may use those of the layers before its own.
const LAYERS: &[&[&str]] = &[
    &["base"],
    &["git", "state", "lang", "turn"],
    &["shell", "project", "clients", "exec"],
    &["change"],
    &["rules", "tree"],
    &["config", "isolate"],
    &["review", "trust"],
    &["checks", "reviewer", "report"],
    &["gate", "relocation"],
    &["hook", "install"],
    &["cli"],
    &["lib", "main", "fuzz"],
];

/// What rules never see, although the layers would allow it.
const HIDDEN_FROM_RULES: &[&str] = &["git", "state", "turn", "clients", "project", "exec"];

struct SourceFile {
    path: PathBuf,
    module: String,
    text: String,
}

fn source_files() -> Vec<SourceFile> {
    let root = Path::new(SOURCE).join("src");
    let mut files = Vec::new();
    for entry in ignore::Walk::new(&root) {
        let file = entry.unwrap().into_path();
        if file.is_file() {
            let path = file.strip_prefix(&root).unwrap().to_owned();
            let first = path.iter().next().unwrap().to_str().unwrap();
            files.push(SourceFile {
                module: first.trim_end_matches(".rs").to_owned(),
                text: std::fs::read_to_string(&file).unwrap(),
                path,
            });
        }
    }
    files
}

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// The top-level modules that a file names, from the crate's root or by climbing to it.
fn modules_used(path: &Path, text: &str) -> Vec<String> {
    let is_root_of_folder = path.ends_with("mod.rs");
    let depth = path.iter().count() - usize::from(is_root_of_folder);
    let start = format!(r"(?:\bcrate::|(?:^|[^:\w])(?:super::){{{depth}}})");
    let paths = Regex::new(&format!(r"{start}(\w+|\{{[^;]*\}})")).unwrap();
    let heads = Regex::new(r"(?:^|[{,]\s*)(\w+)").unwrap();
    let mut used = Vec::new();
    for found in paths.captures_iter(text) {
        for head in heads.captures_iter(&found[1]) {
            if layer(&head[1]).is_some() {
                used.push(head[1].to_owned());
            }
        }
    }
    used
}

fn wrong_way(file: &SourceFile) -> Vec<String> {
    let Some(own) = layer(&file.module) else {
        panic!("give `{}` a layer", file.module);
    };
    let mut used = modules_used(&file.path, &file.text);
    used.retain(|module| {
        let is_hidden = file.module == "rules" && HIDDEN_FROM_RULES.contains(&module.as_str());
        is_hidden || *module != file.module && layer(module) >= Some(own)
    });
    used
}

#[test]
fn every_dependency_points_to_a_lower_layer() {
    for file in source_files() {
        let used = wrong_way(&file);
        assert!(used.is_empty(), "{} uses {used:?}", file.path.display());
    }
}

#[test]
fn each_way_to_write_a_wrong_dependency_is_seen() {
    for (path, text) in [
        ("lang/role.rs", "use crate::rules::Hit;"),
        ("lang/role.rs", "use crate::{base::path, rules};"),
        ("lang/role.rs", "fn f() { crate::rules::find(id) }"),
        ("lang/role.rs", "use super::super::rules;"),
        ("lang/mod.rs", "use super::rules;"),
    ] {
        let file = SourceFile {
            path: path.into(),
            module: "lang".to_owned(),
            text: text.to_owned(),
        };
        assert_eq!(wrong_way(&file), ["rules"], "{text}");
    }
}

#[test]
fn only_the_git_module_knows_git2() {
    for file in source_files() {
        let knows_git2 = file.text.contains("git2::");
        assert!(
            !knows_git2 || file.module == "git",
            "{}",
            file.path.display()
        );
    }
}
