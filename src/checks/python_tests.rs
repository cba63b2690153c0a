//! A guess at the Python tests that a change is related to. It only makes a failure show sooner.

use std::collections::{HashMap, HashSet};

use super::tasks::ProjectFiles;
use crate::base::ascii::re;
use crate::base::globs::Globs;
use crate::base::path;
use crate::base::text::words;

const CONFIGS: [&str; 5] = [
    "pytest.ini",
    "pytest.toml",
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
];

/// The test files below `folder` that import a changed file, or get fixtures from one that does.
pub fn related_to<'a>(
    changed: &[&'a str],
    folder: &str,
    project: &ProjectFiles<'a>,
) -> Vec<String> {
    let mut related = with_importers(project, changed);
    for fixtures in related
        .clone()
        .iter()
        .filter(|file| path::name(file) == "conftest.py")
    {
        related.extend(project.tree.paths_under(path::folder(fixtures)));
    }
    let tests = test_files(project, folder);
    related.retain(|file| path::is_within(file, folder) && tests.matches(path::name(file)));
    related.sort_unstable();
    related.dedup();
    related.into_iter().map(str::to_owned).collect()
}

/// The name under which a file is imported.
fn module_name(file: &str) -> &str {
    match path::stem(file) {
        "__init__" => path::name(path::folder(file)),
        stem => stem,
    }
}

/// `files`, and those that import one of them in any number of steps. An import counts when it has
/// the module's name anywhere, so this errs towards more.
fn with_importers<'a>(project: &ProjectFiles<'a>, files: &[&'a str]) -> Vec<&'a str> {
    if files.is_empty() {
        return Vec::new();
    }
    let statement =
        re!(r"(?m)^[ \t]*(?:from[ \t]+[\w.]+[ \t]+import[ \t]*(?:\([^)]*\)|.*)|import[ \t].*)");
    let mut importers: HashMap<String, Vec<&str>> = HashMap::new();
    for file in project.named(|name| name.ends_with(".py")) {
        let text = project.skim(file);
        let mut names = HashSet::new();
        for (_, import) in statement.all(&text) {
            names.extend(words(import));
            if import.trim_start().starts_with("from .") {
                names.insert(path::name(path::folder(file)));
            }
        }
        // As in `python -m shop.cli`, or the target of a mock.
        for (_, dotted) in re!(r#"["'](\w+(?:\.\w+)+)["']"#).all(&text) {
            names.extend(words(dotted));
        }
        for name in names {
            importers.entry(name.to_owned()).or_default().push(file);
        }
    }
    let mut reached = files.to_vec();
    let mut seen: HashSet<_> = files.iter().copied().collect();
    let mut next = 0;
    while let Some(file) = reached.get(next) {
        next += 1;
        let users = importers.remove(module_name(file)).unwrap_or_default();
        reached.extend(users.into_iter().filter(|user| seen.insert(user)));
    }
    reached
}

fn test_files(project: &ProjectFiles, home: &str) -> Globs {
    let settings = CONFIGS
        .map(|name| project.text(&path::child(home, name)))
        .join("\n");
    let own = re!(r"(?m)^python_files *= *(\[[^\]]*\]|.+(?:\n[ \t]+.+)*)").first(&settings);
    let patterns = re!(r"[\w*./-]+\.py").all(own.unwrap_or("test_*.py *_test.py"));
    Globs::new(patterns.map(|(_, pattern)| path::name(pattern))).unwrap_or_default()
}
