//! Resolves a Python import to a file.

use ruff_python_stdlib::sys::is_known_standard_library;

use super::scopes;
use crate::base::ascii::re;
use crate::base::path;
use crate::base::text::{has_word, listed, mentions};
use crate::base::unknown::Answer;
use crate::lang::facts::Import;
use crate::lang::modules::{self, Modules, Resolution};
use crate::lang::{Files, role};

/// The oldest minor version of Python 3 whose standard library is accepted.
const OLDEST: u8 = 9;
/// The extensions of extension modules, their sources, and stubs.
const COMPILED: &str = "pyi pyx pxd so pyd c cpp in";
const BUILD_FILES: &str = "setup.py setup.cfg pyproject.toml meson.build CMakeLists.txt Cargo.toml";
const REQUIREMENTS: &str =
    "requirements.txt requirements/base.txt pyproject.toml setup.py setup.cfg Pipfile";

pub static MODULES: Modules = Modules {
    extensions: &["py", "pyi"],
    assets: "",
    index: "__init__",
    resolve,
    may_export: |line| !line.starts_with([' ', '\t']) || line.trim_end().ends_with(','),
    export_keywords: "def class async type",
    default_export: None,
    mention: str::to_owned,
    index_mentions: &[],
    is_undeclared: |_, _, _| Ok(false),
};

fn index_of(package: &str) -> String {
    path::child(package, "__init__.py")
}

fn resolve(importer: &str, import: &Import, files: &dyn Files) -> Answer<Resolution> {
    let name = import.target.trim_start_matches('.');
    let module = name.replace('.', "/");
    if let Some(levels_up) = (import.target.len() - name.len()).checked_sub(1) {
        return match path::resolve(path::folder(importer), &("../".repeat(levels_up) + &module)) {
            Some(place) => with_names(importer, import, &place, files),
            None => Ok(Resolution::Unknown),
        };
    }
    let top = module.split('/').next().unwrap_or_default();
    if [OLDEST, super::NEWEST]
        .into_iter()
        .any(|version| is_known_standard_library(version, top))
    {
        return Ok(Resolution::Unknown);
    }
    for root in roots(importer, files)? {
        let start = path::child(&root, top);
        let is_itself = importer == format!("{start}.py");
        if is_itself || !files.exists(&format!("{start}.py"))? && files.list(&start)?.is_none() {
            continue;
        }
        // From outside, a package of the same name may be installed, or come first on the path.
        let is_certain =
            importer.starts_with(&format!("{start}/")) && files.exists(&index_of(&start))?;
        // An installed package takes precedence over a folder without `__init__.py`.
        let is_plain_folder =
            !files.exists(&format!("{start}.py"))? && !files.exists(&index_of(&start))?;
        return Ok(
            match with_names(importer, import, &path::child(&root, &module), files)? {
                Resolution::Missing if !is_certain => Resolution::Foreign,
                Resolution::Found { files: found, .. } if is_required(importer, top, files)? => {
                    Resolution::Found {
                        files: found,
                        lacking: Vec::new(),
                    }
                }
                Resolution::Found { lacking, .. }
                    if is_plain_folder && module == top && !lacking.is_empty() =>
                {
                    Resolution::Foreign
                }
                resolution => resolution,
            },
        );
    }
    Ok(match is_required(importer, top, files)? {
        true => Resolution::Unknown,
        false => Resolution::Foreign,
    })
}

/// The folders at which an absolute import may start, the nearest first. Packages are left out.
fn roots(importer: &str, files: &dyn Files) -> Answer<Vec<String>> {
    let mut folders = Vec::new();
    for folder in path::folders_above(importer) {
        folders.extend([folder.to_owned(), path::child(folder, "src")]);
    }
    for changed in files.changed() {
        let sources = path::folders_above(changed).filter(|folder| path::name(folder) == "src");
        folders.extend(sources.map(str::to_owned));
    }
    let mut roots = Vec::new();
    for folder in folders {
        if !roots.contains(&folder) && !files.exists(&index_of(&folder))? {
            roots.push(folder);
        }
    }
    Ok(roots)
}

fn is_required(importer: &str, package: &str, files: &dyn Files) -> Answer<bool> {
    let lists = modules::files_above(importer, REQUIREMENTS, files)?;
    // A requirements file may list a bare name. In a manifest a bare name is often the project's
    // own, so a version is required there.
    let versioned = re!(
        r#"(?m)(?:^|["'])([\w.-]+)(?:\[[\w, ]*\])? ?(?:[<>~]|==|= ?(?:\{ ?version ?= ?)?"[\^~>*\d])"#
    );
    Ok(lists.iter().any(|list| {
        let has_bare =
            list.path.ends_with(".txt") && list.text.lines().any(|line| line.trim() == package);
        has_bare
            || versioned
                .all(&list.text)
                .any(|(_, name)| name.eq_ignore_ascii_case(package))
    }))
}

/// Resolves the module at `place`, and looks up each imported name in it.
fn with_names(
    importer: &str,
    import: &Import,
    place: &str,
    files: &dyn Files,
) -> Answer<Resolution> {
    let module = match module_at(import, place, files)? {
        Resolution::Found { mut files, .. } => files.remove(0),
        // A namespace package has no `__init__.py`, so it exports only its modules.
        Resolution::Unknown if files.list(place)?.is_some() => String::new(),
        other => return Ok(other),
    };
    let source = files
        .read(&module)?
        .filter(|source| !role::is_generated(source));
    let (mut found, mut lacking) = (vec![module.clone()], Vec::new());
    for name in &import.names {
        let exports = source
            .as_ref()
            .and_then(|source| source.facts().exports.as_ref());
        // When `__init__.py` imports from its own package, that import binds the name, so it proves
        // nothing.
        if module != importer && exports.is_some_and(|names| names.contains(name))
            || name.starts_with("__")
        {
            continue;
        }
        let submodule = match module == format!("{place}.py") {
            true => Resolution::Missing,
            false => module_at(import, &path::child(place, name), files)?,
        };
        match submodule {
            Resolution::Found { files, .. } => found.extend(files),
            Resolution::Missing if exports.is_some() || module.is_empty() => {
                lacking.push(name.clone())
            }
            _ => {}
        }
    }
    Ok(Resolution::Found {
        files: found,
        lacking,
    })
}

fn module_at(import: &Import, place: &str, files: &dyn Files) -> Answer<Resolution> {
    let candidates = [index_of(place), format!("{place}.py")];
    if let Some(file) = modules::existing(&candidates, files)?.into_iter().next() {
        return Ok(Resolution::file(file));
    }
    // A folder that holds nothing but `__pycache__` is not a module.
    let entries = files.list(place)?.unwrap_or_default();
    let is_folder = entries.iter().any(|entry| entry != "__pycache__");
    if is_folder
        || place.is_empty()
        || files.exists(place)? && entries.is_empty()
        || is_supplied(place, files)?
    {
        return Ok(Resolution::Unknown);
    }
    modules::missing_or_unknown(import, place, &candidates, files)
}

/// Whether a module with no source is compiled, written by the build, or found some other way.
fn is_supplied(place: &str, files: &dyn Files) -> Answer<bool> {
    let (package, name) = (path::folder(place), path::name(place));
    let beside = files.list(package)?.unwrap_or_default();
    let is_compiled =
        |entry: &String| path::stem(entry) == name && listed(COMPILED, path::extension(entry));
    if name.starts_with('_') || name == "version" || beside.iter().any(is_compiled) {
        return Ok(true);
    }
    let indexes = modules::files_above(place, "__init__.py", files)?;
    if indexes.iter().any(|index| {
        index.code_mentions(&["meta_path", "__path__"]) || scopes::may_change_modules(index)
    }) {
        return Ok(true);
    }
    let builds = modules::files_above(place, BUILD_FILES, files)?;
    let compiles = [
        "Extension",
        "maturin",
        "extension_module",
        "_add_module",
        "ext-modules",
    ];
    if builds
        .iter()
        .any(|build| mentions(&build.text, &compiles) && has_word(&build.text, name))
    {
        return Ok(true);
    }
    Ok(!files.exists(&index_of(package))? && has_another_portion(place, files)?)
}

/// Whether another folder provides the module. A namespace package may be spread over several
/// source roots.
fn has_another_portion(place: &str, files: &dyn Files) -> Answer<bool> {
    for folder in path::folders_above(path::folder(place)).filter(|folder| !folder.is_empty()) {
        let (parent, rest) = (path::folder(folder), &place[folder.len()..]);
        for sibling in files.list(parent)?.unwrap_or_default().iter() {
            let other = path::child(parent, sibling) + rest;
            if !modules::existing(&[index_of(&other), format!("{other}.py")], files)?.is_empty() {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
