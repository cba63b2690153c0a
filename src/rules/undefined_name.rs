use std::collections::HashSet;

use super::{Hit, Rule, Scope};
use crate::base::text::{listed, mentions, words};
use crate::change::{ChangeSet, FileChange};
use crate::lang::{Language, Source, globals, orphans, role};

pub static RULE: Rule = Rule {
    id: "undefined-name",
    summary: "The code uses a name that nothing defines, and fails when it gets there.",
    blocks: "Python: a newly used name that nothing binds. Python, JavaScript and TypeScript: a removed import or \
        definition that the file still uses. Go and Rust: such an import.",
    warns: "",
    silent: "Star imports, builtins and globals; files whose host injects names, such as notebooks, build scripts and \
        gettext's `_`.",
    example: (
        "store.py",
        " def save(order):\n-    return str(order)\n+    return json.dumps(order)",
    ),
    once: false,
    scope: Scope::File,
    check,
};

fn check(file: &FileChange, change: &ChangeSet) -> Vec<Hit> {
    if let Some((old, new)) = file.old_text().zip(file.text())
        && file
            .gone_lines()
            .any(|(_, text)| orphans::may_import(old.language, text))
    {
        let lost = orphans::of(old, new).into_iter().filter(|it| {
            !is_in_scope(new.language, change, &it.name) && !role::is_fixture(&new.path)
        });
        return lost.map(|it| still_used(it.line, &it.name)).collect();
    }
    let is_checked = |new: &&Source| {
        matches!(
            new.language.family(),
            Language::Python | Language::JavaScript
        )
    };
    let Some(new) = file
        .text()
        .filter(is_checked)
        .filter(|new| !new.facts().unbound.is_empty())
    else {
        return Vec::new();
    };
    let is_python = new.language == Language::Python;
    let removed: HashSet<_> = file
        .hunks
        .iter()
        .flat_map(|it| it.old.clone())
        .filter_map(|at| file.old_text().map(|old| old.line(at + 1)))
        .flat_map(words)
        .collect();
    let mut seen = HashSet::new();
    let mut hits = Vec::new();
    for used in new
        .facts()
        .unbound
        .iter()
        .filter(|it| seen.insert(&it.name) && (is_python || removed.contains(&*it.name)))
    {
        let name = used.name.as_str();
        if globals::is_provided(new, name)
            || file
                .old_text()
                .is_some_and(|old| globals::is_from_test_runner(old, name))
        {
            continue;
        }
        let was_bound = file
            .old_text()
            .is_some_and(|old| old.facts().bound.contains(name) || was_bound_locally(old, name));
        let is_proven = if is_python {
            was_bound || is_newly_used(file, change, name)
        } else {
            was_bound && !is_ambient(file, change, name)
        };
        if is_proven
            && !role::is_fixture(&new.path)
            && (was_bound || !role::is_generated(new))
            && !new.line(used.line).ends_with("noqa")
        {
            let undefined = || {
                Hit::block(
                    used.line,
                    format!("`{name}` is not defined"),
                    "import or define it",
                )
                .about(name)
            };
            hits.push(if was_bound {
                still_used(used.line, name)
            } else {
                undefined()
            });
        }
    }
    hits
}

/// The old text used the name and lacked no binding for it, so it had one in some scope.
fn was_bound_locally(old: &Source, name: &str) -> bool {
    let facts = old.facts();
    let declares = |pair: &[&str]| listed("const let var function", pair[0]) && pair[1] == name;
    old.language != Language::Python
        && facts.error.is_none()
        && facts.unbound.iter().all(|it| it.name != name)
        && words(&crate::lang::functions::code(old, 0..old.text.len()))
            .collect::<Vec<_>>()
            .windows(2)
            .any(declares)
}

fn is_newly_used(file: &FileChange, change: &ChangeSet, name: &str) -> bool {
    let lacked = |old: &Source| {
        old.text.contains(name)
            && (old.facts().error.is_some() || old.facts().unbound.iter().any(|it| it.name == name))
    };
    // A file that got by with several unbound names has a host that provides them.
    let has_host = file.old_text().is_some_and(|old| {
        let still_unbound = |it: &&str| {
            file.text()
                .is_some_and(|new| new.facts().unbound.iter().any(|now| now.name == *it))
        };
        old.facts()
            .unbound
            .iter()
            .map(|it| it.name.as_str())
            .filter(still_unbound)
            .collect::<HashSet<_>>()
            .len()
            > 1
    });
    // A file that bound names through `globals()` may have had this one, so only a new use counts there.
    let is_written = file
        .fresh_lines()
        .any(|(_, text)| words(text).any(|word| word == name));
    let was_dynamic = file
        .old_text()
        .is_some_and(|old| old.facts().exports.is_none() && !old.text.contains("import *"));
    let mut olds = change
        .files
        .iter()
        .filter(|it| it.path == file.path || it.gone_lines().any(|(_, text)| text.contains(name)))
        .filter_map(FileChange::old_text);
    let is_injected = || {
        !change
            .project
            .mentioning(&format!("builtins.{name}"), &["py"])
            .is_empty()
    };
    !has_host
        && (is_written || !was_dynamic)
        && !olds.any(|old| old.language == Language::Python && lacked(old))
        && !is_injected()
}

/// Whether the project provides the name without an import.
fn is_ambient(file: &FileChange, change: &ChangeSet, name: &str) -> bool {
    let Some(new) = file.text() else { return false };
    let is_module = |source: &Source| {
        mentions(
            &source.text,
            &["import ", "export ", "require(", "module.exports"],
        )
    };
    let says_so = new
        .lines()
        .any(|(_, text)| text.contains("/* global") && words(text).any(|word| word == name));
    let paths = change.project.mentioning(
        name,
        &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "html"],
    );
    let mut others = paths
        .iter()
        .filter(|path| **path != file.path)
        .take(200)
        .filter_map(|path| change.project.read(path));
    let assignments =
        ["window.", "globalThis.", "global."].map(|object| format!("{object}{name} ="));
    says_so
        || [
            "nuxt.config.ts",
            "nuxt.config.js",
            "auto-imports.d.ts",
            "src/auto-imports.d.ts",
        ]
        .iter()
        .any(|it| change.project.exists(it))
        || others.any(|other| {
            let declares = other.text.contains("declare global")
                || other.path.ends_with(".d.ts") && !is_module(&other);
            let shares_scope = !is_module(&other) && other.facts().bound.contains(name)
                || other.language == Language::Markup && !is_module(new);
            declares
                || shares_scope
                || mentions(&other.text, &assignments.each_ref().map(String::as_str))
        })
}

fn still_used(line: usize, name: &str) -> Hit {
    let message = format!("`{name}` is still used, but its import or definition was removed");
    Hit::block(line, message, "restore it, or remove its uses").about(name)
}

/// In Go, another file of the package can take a name over. In Rust, a dependency needs no import.
fn is_in_scope(language: Language, change: &ChangeSet, name: &str) -> bool {
    if language == Language::Go {
        let declares = |(_, text): (usize, &str)| {
            text.trim_start()
                .trim_start_matches("var ")
                .starts_with(&format!("{name} "))
        };
        return change
            .files
            .iter()
            .any(|file| file.fresh_lines().any(declares));
    }
    let manifests = change
        .project
        .mentioning(name.split('_').next().unwrap_or(name), &["toml"]);
    let depends = |line: &str| {
        let key = line
            .rsplit_once("dependencies.")
            .map_or(line, |(_, key)| key);
        words(&key.replace('-', "_")).next() == Some(name)
    };
    manifests
        .iter()
        .filter_map(|path| change.project.read(path))
        .any(|manifest| manifest.text.lines().any(depends))
}
