//! Python: which files import which.

pub mod black;
pub mod mypy;
pub mod pyright;
pub mod pytest;
pub mod ruff;
pub mod ty;

use std::collections::{HashMap, HashSet};

use super::{Ecosystem, Groups, Target, Tool};
use crate::base::ascii::re;
use crate::base::path;
use crate::base::text::{listed, words};
use crate::checks::detector::{self, Detector};

const EXTENSIONS: &str = "py pyi";
const MANIFESTS: &str = "pyproject.toml setup.py setup.cfg";

static PYTHON: Ecosystem = Ecosystem {
    manifests: MANIFESTS,
    program_folders: &[
        ".venv/bin",
        "venv/bin",
        ".venv/Scripts",
        "venv/Scripts",
        "node_modules/.bin",
    ],
    variables: &[],
    caches: &[],
    remedy: "install it in the project's virtual environment",
};

/// The name under which a file is imported.
fn module_name(file: &str) -> &str {
    match path::stem(file) {
        "__init__" => path::name(path::folder(file)),
        stem => stem,
    }
}

/// `files`, and those that import one of them in any number of steps. An import counts when it has
/// the module's name anywhere, so this errs towards more.
fn with_importers<'a>(detector: &Detector<'a>, files: &[&'a str]) -> Vec<&'a str> {
    if files.is_empty() {
        return Vec::new();
    }
    let statement =
        re!(r"(?m)^[ \t]*(?:from[ \t]+[\w.]+[ \t]+import[ \t]*(?:\([^)]*\)|.*)|import[ \t].*)");
    let mut importers: HashMap<String, Vec<&str>> = HashMap::new();
    for file in detector.sources(EXTENSIONS) {
        let text = detector.text(file);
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

fn is_setting(tool: &Tool, detector: &Detector, file: &str) -> bool {
    detector.is_config(tool, file) || listed(MANIFESTS, path::name(file))
}

/// For a type checker: each package that holds a touched file, or an importer of one.
fn affected_packages(tool: &Tool, detector: &Detector, touched: &[&str]) -> Vec<Target> {
    let mut files = touched.to_vec();
    files.retain(|file| {
        detector::is_own(file) && (tool.reads(file) || is_setting(tool, detector, file))
    });
    if detector.named("pyproject.toml").len() > 1 {
        files = with_importers(detector, &files);
    }
    let mut groups = Groups::default();
    let homes: HashSet<_> = files
        .iter()
        .filter_map(|file| detector.home(tool, file))
        .collect();
    for home in homes {
        let operands = detector.operands(tool, &home).unwrap_or_default();
        let places: Vec<_> = operands
            .iter()
            .map(|operand| path::child(&home, operand))
            .collect();
        if places.is_empty() || !places.iter().all(|place| detector.tree.has(place)) {
            groups.add(&home, &home);
        }
        for place in places {
            groups.add(&home, &place);
        }
    }
    groups.targets()
}
