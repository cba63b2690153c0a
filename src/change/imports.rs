//! Whether an import finds its file in the project.

use super::{ChangeSet, Project};
use crate::base::path;
use crate::base::text::{listed, mentions};
use crate::lang::facts::Import;
use crate::lang::modules::{self, SCRIPT_EXTENSIONS};
use crate::lang::{Language, Source};

/// The names of folders and files that a build or a generator makes.
const BUILT: &str =
    "dist build out output target gen pkg wasm compiled vendor node_modules proto version";
const GENERATED: &[&str] = &["generated", ".gen", "_pb", "+types", "$types", "!", ".node"];
/// Modules of Python's library whose names projects also use for files of their own.
const PYTHON_LIBRARY: &str = "abc array ast calendar code collections copy csv dataclasses datetime decimal email enum html \
    http io json locale logging math numbers os parser platform profile queue random re secrets select signal socket \
    statistics string sys test time token tomllib trace types typing uuid warnings xml";

/// Whether any file answers to an import of `place`.
pub fn is_present(project: &dyn Project, place: &str, language: Language) -> bool {
    let (folder, name) = (path::folder(place), path::name(place));
    // A folder that only a cache keeps alive is no module.
    let is_module = |entry: &str| {
        entry != name
            || project.list(place).is_none_or(|inside| match language {
                Language::Rust => inside.iter().any(|it| it == "mod.rs"),
                Language::Python => inside.iter().any(|it| it != "__pycache__"),
                _ => inside
                    .iter()
                    .any(|it| it.starts_with("index.") || it == "package.json"),
            })
    };
    let extensions = ["py", "rs"].iter().chain(&SCRIPT_EXTENSIONS);
    place.is_empty()
        || project.list(folder).is_some_and(|entries| entries.iter().any(|entry| modules::answers_to(entry, name) && is_module(entry)))
        // A sparse checkout has files that no folder lists.
        || extensions.into_iter().any(|extension| project.exists(&format!("{place}.{extension}")))
        || project.list(place).is_none() && project.exists(place)
}

/// Whether the file may come from a build, a generator or a submodule.
pub fn may_appear(project: &dyn Project, place: &str, import: &Import) -> bool {
    let mut folders = std::iter::successors(Some(path::folder(place)), |it| Some(path::folder(it)))
        .take_while(|it| !it.is_empty());
    let is_python = !import.target.contains('/');
    let finds_its_own_modules = |package: &str| {
        project
            .read(&format!("{package}/__init__.py"))
            .is_some_and(|it| mentions(&it.text, &["meta_path", "__path__", "sys.modules"]))
    };
    let mut parts = import
        .target
        .split(if is_python { '.' } else { '/' })
        .filter(|part| !listed(". ..", part));
    // A private module of Python is often compiled, and a hidden folder is a tool's.
    parts.any(|part| listed(BUILT, part) || part.starts_with(if is_python { '_' } else { '.' }))
        || mentions(&import.target, GENERATED)
        || folders.any(|folder| {
            project.list(folder).is_none() && project.exists(folder)
                || is_python && finds_its_own_modules(folder)
        })
        || ["", ".js", ".ts", ".py", ".rs", ".json", "/index.js"]
            .iter()
            .any(|end| project.is_ignored(&format!("{place}{end}")))
}

pub fn is_missing(project: &dyn Project, source: &Source, import: &Import) -> bool {
    let places = modules::places(source.language, &source.path, import);
    !places.is_empty()
        && !import.guarded
        && !places
            .iter()
            .any(|place| is_present(project, place, source.language))
}

/// Whether `import` means the file that is known by `names`.
pub fn means(importer: &Source, import: &Import, names: &[&str], change: &ChangeSet) -> bool {
    if importer.language != Language::Python || import.target.starts_with('.') {
        return modules::places(importer.language, &importer.path, import)
            .iter()
            .any(|place| names.contains(&place.as_str()));
    }
    // An absolute import starts at a folder that is no package, and that the importer can see.
    let (place, module) = (names[names.len() - 1], import.target.replace('.', "/"));
    let Some(root) = place
        .strip_suffix(&module)
        .filter(|root| root.is_empty() || root.ends_with('/'))
    else {
        return false;
    };
    let is_visible =
        importer.path.starts_with(root) || path::name(root.trim_end_matches('/')) == "src";
    let is_namesake = |path: &str| {
        modules::names_of(path)
            .iter()
            .any(|it| *it != place && (*it == module || it.ends_with(&format!("/{module}"))))
    };
    let moved_with_its_root = change.files.iter().any(|it| {
        it.after.is_some()
            && is_namesake(&it.path)
            && !change.project.exists(&format!(
                "{}/__init__.py",
                it.path
                    .rsplit_once(&module)
                    .map_or("", |it| it.0)
                    .trim_end_matches('/')
            ))
    });
    let has_nearer = modules::names_of(&importer.path)[0] != place
        && path::folder(&importer.path) != root.trim_end_matches('/')
        && is_present(
            &*change.project,
            &format!("{}/{module}", path::folder(&importer.path)),
            Language::Python,
        );
    is_visible
        && !change.project.exists(&format!("{root}__init__.py"))
        && !moved_with_its_root
        && !has_nearer
        && !listed(PYTHON_LIBRARY, &module)
}
