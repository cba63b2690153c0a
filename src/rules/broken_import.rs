use std::sync::Arc;

use super::{Hit, Rule, Scope};
use crate::base::path;
use crate::base::text::{listed, words};
use crate::change::imports::{is_missing, is_present, may_appear, means};
use crate::change::{ChangeSet, FileChange, Status};
use crate::lang::facts::Import;
use crate::lang::modules::{self, SCRIPT_EXTENSIONS};
use crate::lang::{Language, Source, role};

pub static RULE: Rule = Rule {
    id: "broken-import",
    summary: "An import names a file or an export that is not there.",
    blocks: "A new relative import or `mod` of a file that does not exist. A file or an exported name that the change \
        removed and another file still imports. Python, JavaScript, TypeScript and Rust.",
    warns: "",
    silent: "Aliases, packages, generated or ignored files, guarded imports, and a test that imports what is yet to be \
        written.",
    example: (
        "src/app.ts",
        "+import { slug } from \"./text/slug\";\n export const title = \"Shop\";",
    ),
    once: true,
    scope: Scope::File,
    check,
};

/// How many of the files that mention a removed name are parsed.
const MOST_IMPORTERS: usize = 300;
const KEYWORDS: &str =
    "export def class async function const let var type interface enum abstract declare";
/// Files that scripts import through a bundler.
const ASSETS: &str = "css scss less svg png jpg vue svelte";

fn check(file: &FileChange, change: &ChangeSet) -> Vec<Hit> {
    let mut hits = file
        .text()
        .map_or(Vec::new(), |new| missing_files(file, new, change));
    hits.extend(
        file.before
            .as_ref()
            .map_or(Vec::new(), |old| still_imported(file, old, change)),
    );
    hits
}

fn is_sample(path: &str) -> bool {
    role::is_fixture(path)
        || path::named(
            path::folder(path),
            "template templates skeleton scaffold snippets",
        )
        || path.ends_with(".ipynb")
}

fn missing_files(file: &FileChange, new: &Source, change: &ChangeSet) -> Vec<Hit> {
    let project = &*change.project;
    let moved = path::folder(file.old_path()) != path::folder(&file.path);
    // Whether an import worked before the file moved, or else is new in this file.
    let is_own = |import: &Import| match file.old_text().and_then(|old| {
        Some((
            old,
            old.facts()
                .imports
                .iter()
                .find(|it| it.target == import.target)?,
        ))
    }) {
        Some((old, was)) => {
            moved
                && modules::places(old.language, &old.path, was)
                    .iter()
                    .any(|place| {
                        is_present(project, place, old.language)
                            || change.files.iter().any(|it| {
                                it.before.is_some()
                                    && modules::names_of(it.old_path()).contains(&place.as_str())
                            })
                    })
        }
        None => {
            !role::is_test(&new.path)
                && file.old_text().is_none_or(|old| {
                    !old.text.contains(&import.target) || old.facts().error.is_none()
                })
        }
    };
    let is_touched = |import: &&Import| {
        moved
            || (import.line..import.line + 40).any(|line| {
                file.hunk_at(line).is_some() && new.line(line).contains(path::name(&import.target))
            })
    };
    let missing = new
        .facts()
        .imports
        .iter()
        .filter(is_touched)
        .filter(|it| is_missing(project, new, it) && !is_sample(&new.path) && is_own(it));
    let hits = missing.filter(|it| {
        !modules::places(new.language, &new.path, it)
            .iter()
            .any(|place| may_appear(project, place, it))
            && !role::is_generated(new)
    });
    hits.map(|it| {
        Hit::block(
            it.line,
            format!("no file answers to `{}`", it.target),
            "correct the path, or create the file",
        )
        .about(&it.target)
    })
    .collect()
}

/// The names that the file exported, and no longer does.
fn lost_exports(file: &FileChange, old: &Source) -> Vec<String> {
    let Some((new, now)) = file
        .text()
        .and_then(|new| Some((new, new.facts().exports.as_ref()?)))
    else {
        return Vec::new();
    };
    // Parsing the old text waits until a line that could export something has lost a name.
    let may_export = |text: &str| {
        if new.language == Language::Python {
            !text.starts_with([' ', '\t']) || text.trim_end().ends_with(',')
        } else {
            text.contains("export") || words(text).count() <= 3
        }
    };
    let lost_a_name = file
        .hunks
        .iter()
        .flat_map(|it| it.old.clone())
        .map(|at| old.line(at + 1))
        .any(|text| {
            may_export(text)
                && words(text)
                    .find(|word| !listed(KEYWORDS, word))
                    .is_some_and(|word| !now.contains(word) || text.contains(','))
        });
    let before = lost_a_name.then(|| old.facts().exports.as_ref()).flatten();
    let mut lost: Vec<_> = before
        .into_iter()
        .flatten()
        .filter(|name| !now.contains(*name))
        .cloned()
        .collect();
    lost.sort();
    lost
}

fn still_imported(file: &FileChange, old: &Source, change: &ChangeSet) -> Vec<Hit> {
    let (project, language) = (&*change.project, old.language.family());
    let extensions: &[&str] = match language {
        Language::Python => &["py"],
        Language::JavaScript | Language::Json => &SCRIPT_EXTENSIONS,
        Language::Rust => &["rs"],
        _ if listed(ASSETS, path::extension(&old.path)) => &SCRIPT_EXTENSIONS,
        _ => return Vec::new(),
    };
    let names = modules::names_of(&old.path);
    let is_gone = matches!(file.status, Status::Deleted | Status::Renamed)
        && !is_present(project, names[names.len() - 1], language);
    let lost = if is_gone {
        Vec::new()
    } else {
        lost_exports(file, old)
    };
    let stem = path::name(names[names.len() - 1]);
    if !is_gone && lost.is_empty()
        || is_sample(&old.path)
        || stem.is_empty()
        || is_gone && project.is_ignored(&old.path)
    {
        return Vec::new();
    }
    let mut searched: Vec<_> = lost
        .iter()
        .map(String::as_str)
        .filter(|name| *name != "default")
        .collect();
    if searched.len() != lost.len() || searched.len() > 3 || is_gone {
        searched = vec![stem];
    }
    let mut paths: Vec<_> = searched
        .iter()
        .flat_map(|text| project.mentioning(text, extensions))
        .filter(|path| *path != file.path && !is_sample(path))
        .collect();
    paths.sort();
    paths.dedup();

    let mut hits = Vec::new();
    for importer in paths
        .iter()
        .take(MOST_IMPORTERS)
        .filter_map(|path| project.read(path))
        .map(Arc::new)
    {
        for import in importer.facts().imports.iter().filter(|it| !it.guarded) {
            let means = |import: &Import| means(&importer, import, &names, change);
            let as_submodule = |name: &String| {
                let separator = if import.target.ends_with('.') {
                    ""
                } else {
                    "."
                };
                Import {
                    target: format!("{}{separator}{name}", import.target),
                    names: Vec::new(),
                    ..*import
                }
            };
            let is_package_name = |name: &String| {
                let package = project.read(&format!(
                    "{}/__init__.py",
                    path::folder(names[names.len() - 1])
                ));
                package.is_some_and(|it| {
                    it.facts()
                        .exports
                        .as_ref()
                        .is_none_or(|all| all.contains(name))
                        && it.path != importer.path
                })
            };
            let message = if is_gone {
                let by_name = || {
                    language == Language::Python
                        && import
                            .names
                            .iter()
                            .any(|name| means(&as_submodule(name)) && !is_package_name(name))
                };
                let is_still_there =
                    language == Language::Rust && !is_missing(project, &importer, import);
                (means(import) && !is_still_there || by_name()).then(|| {
                    format!(
                        "this imports {}, which was {}",
                        old.path,
                        if file.after.is_some() {
                            "moved"
                        } else {
                            "deleted"
                        }
                    )
                })
            } else {
                let is_submodule = |name: &String| {
                    language == Language::Python
                        && names.len() > 1
                        && is_present(project, &format!("{}/{name}", names[1]), language)
                };
                let name = import
                    .names
                    .iter()
                    .find(|name| lost.contains(name) && !is_submodule(name))
                    .filter(|_| means(import));
                name.map(|name| {
                    format!(
                        "this imports `{name}`, which {} no longer exports",
                        file.path
                    )
                })
            };
            let hit = message.map(|message| {
                Hit::block(
                    import.line,
                    message,
                    "update the import, or restore what it names",
                )
                .about(&import.target)
            });
            hits.extend(hit.map(|hit| Hit {
                elsewhere: Some(Arc::clone(&importer)),
                ..hit
            }));
        }
    }
    hits
}
