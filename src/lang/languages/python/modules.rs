//! Which file a Python import means.

use ruff_python_stdlib::sys::is_known_standard_library;

use crate::base::path;
use crate::base::text::mentions;
use crate::base::unknown::Answer;
use crate::lang::Files;
use crate::lang::facts::Import;
use crate::lang::modules::{self, Dependency, Modules};

/// The oldest minor version whose library counts as given.
const OLDEST: u8 = 9;

pub static MODULES: Modules = Modules {
    extensions: &["py", "pyi"],
    assets: "",
    index: "__init__",
    // A folder that only a cache keeps alive is no module.
    opens_folder: |entry| entry != "__pycache__",
    places,
    supplies,
    may_export: |line| !line.starts_with([' ', '\t']) || line.trim_end().ends_with(','),
    export_keywords: "def class async type",
    default_export: None,
    mention: str::to_owned,
    index_mentions: &[],
    needs_file,
    needs_name,
};

fn places(importer: &str, import: &Import) -> Vec<String> {
    let name = import.target.trim_start_matches('.');
    let Some(levels_up) = (import.target.len() - name.len()).checked_sub(1) else {
        return Vec::new();
    };
    let target = "../".repeat(levels_up) + &name.replace('.', "/");
    path::resolve(path::folder(importer), &target)
        .into_iter()
        .collect()
}

fn supplies(import: &Import, place: &str, files: &dyn Files) -> Answer<bool> {
    // A private module is often compiled.
    if import
        .target
        .split('.')
        .any(|part| modules::is_built(part) || part.starts_with('_'))
    {
        return Ok(true);
    }
    for package in path::folders_above(place) {
        let Some(index) = files.read(&index_of(package))? else {
            continue;
        };
        if mentions(&index.text, &["meta_path", "__path__", "sys.modules"]) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn index_of(package: &str) -> String {
    path::child(package, "__init__.py")
}

fn needs_file(dependency: &Dependency) -> Answer<bool> {
    if names_file(dependency)? {
        return Ok(true);
    }
    // `from package import name` takes a submodule, unless the package itself has that name.
    let import = dependency.import;
    let separator = if import.target.ends_with('.') {
        ""
    } else {
        "."
    };
    for name in &import.names {
        let target = format!("{}{separator}{name}", import.target);
        let submodule = Import {
            target,
            names: Vec::new(),
            ..*import
        };
        if names_file(&Dependency {
            import: &submodule,
            ..*dependency
        })? && !package_has(dependency, name)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn package_has(dependency: &Dependency, name: &str) -> Answer<bool> {
    let package = path::folder(MODULES.place_of(dependency.path));
    let Some(index) = dependency.files.read(&index_of(package))? else {
        return Ok(false);
    };
    let exports = index.facts().exports.as_ref();
    Ok(index.path != dependency.importer.path && exports.is_none_or(|names| names.contains(name)))
}

fn needs_name(dependency: &Dependency, name: &str) -> Answer<bool> {
    let place = MODULES.place_of(dependency.path);
    let is_package = place != MODULES.without_extension(dependency.path);
    let is_submodule =
        is_package && MODULES.is_present(&path::child(place, name), dependency.files)?;
    Ok(!is_submodule && names_file(dependency)?)
}

fn names_file(dependency: &Dependency) -> Answer<bool> {
    let Dependency {
        importer,
        import,
        files,
        ..
    } = *dependency;
    if import.target.starts_with('.') {
        return Ok(MODULES.names_file(dependency));
    }
    // An absolute import starts at a folder that is no package, and that the importer can see.
    let place = MODULES.place_of(dependency.path);
    let module = import.target.replace('.', "/");
    let Some(root) = root_of(place, &module) else {
        return Ok(false);
    };
    let is_visible = path::folders_above(&importer.path).any(|folder| folder == root)
        || path::name(root) == "src";
    if !is_visible || is_in_library(&import.target) || files.exists(&index_of(root))? {
        return Ok(false);
    }
    let folder = path::folder(&importer.path);
    let is_itself = MODULES.without_extension(&importer.path) == place;
    let has_nearer =
        !is_itself && folder != root && MODULES.is_present(&path::child(folder, &module), files)?;
    Ok(!has_nearer && !has_another_root(place, &module, files)?)
}

/// The folder from which `module` leads to `place`.
fn root_of<'p>(place: &'p str, module: &str) -> Option<&'p str> {
    let root = place.strip_suffix(module)?;
    if root.is_empty() {
        Some(root)
    } else {
        root.strip_suffix('/')
    }
}

/// Whether the change put the module under another folder that imports can start at.
fn has_another_root(place: &str, module: &str, files: &dyn Files) -> Answer<bool> {
    for changed in files.changed() {
        let other = MODULES.place_of(changed);
        if other != place
            && let Some(root) = root_of(other, module)
            && files.exists(changed)?
            && !files.exists(&index_of(root))?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Projects also use the names of the library's modules for files of their own.
fn is_in_library(module: &str) -> bool {
    [OLDEST, super::NEWEST]
        .into_iter()
        .any(|version| is_known_standard_library(version, module))
}
