//! The language-independent part of resolving an import to a file.

use super::facts::Import;
use super::{Files, Language, Source};
use crate::base::path;
use crate::base::text::{listed, mentions};
use crate::base::unknown::Answer;

/// The names of folders and files that a build or a generator makes.
const BUILT: &str = "dist build out output target gen pkg wasm compiled vendor node_modules proto";
const GENERATED: &[&str] = &["generated", ".gen", "_pb", "+types", "$types", "!", ".node"];

pub struct Modules {
    /// The extensions of the files that can contain imports.
    pub extensions: &'static [&'static str],
    /// The extensions of other files that can be imported.
    pub assets: &'static str,
    /// The name of the module that stands for its folder.
    pub index: &'static str,
    /// Resolves an import. The first argument is the importer's path.
    pub resolve: fn(&str, &Import, &dyn Files) -> Answer<Resolution>,
    /// A prefilter: whether a line can export a name.
    pub may_export: fn(&str) -> bool,
    /// The words that can come before an exported name.
    pub export_keywords: &'static str,
    /// The name of the default export, which importers do not have to spell out.
    pub default_export: Option<&'static str>,
    /// Given a module's name, returns a text that each of its importers contains.
    pub mention: fn(&str) -> String,
    /// Texts that an importer of an index module may contain instead of the folder's name.
    pub index_mentions: &'static [&'static str],
    /// Whether a package of this name, which the project lacks, is worth a warning.
    pub is_undeclared: fn(&str, &Import, &dyn Files) -> Answer<bool>,
}

#[derive(Debug, PartialEq)]
pub enum Resolution {
    /// The import resolves. `files` lists the module first, and then any submodules that the import
    /// names. `lacking` lists the imported names that the module certainly does not export.
    Found {
        files: Vec<String>,
        lacking: Vec<String>,
    },
    /// The import can only mean a file of the project, and that file does not exist.
    Missing,
    /// The project neither contains nor declares the target, so it is an installed package or a
    /// mistake.
    Foreign,
    /// The import may work in a way that cannot be followed here.
    Unknown,
}

impl Resolution {
    /// A resolution to a file whose exports are not checked.
    pub(super) fn file(path: String) -> Self {
        Self::Found {
            files: vec![path],
            lacking: Vec::new(),
        }
    }

    pub fn may_work(&self) -> bool {
        !matches!(self, Self::Missing | Self::Foreign) && self.lacking().is_empty()
    }

    pub fn uses(&self, path: &str) -> bool {
        matches!(self, Self::Found { files, .. } if files.iter().any(|file| file == path))
    }

    pub fn lacking(&self) -> &[String] {
        match self {
            Self::Found { lacking, .. } => lacking,
            _ => &[],
        }
    }
}

impl Modules {
    /// The module system of the language that can import `file`.
    pub fn importing(file: &Source) -> Option<&'static Self> {
        let extension = path::extension(&file.path);
        let mut all = Language::all().filter_map(|language| language.modules);
        file.language
            .modules
            .or_else(|| all.find(|modules| listed(modules.assets, extension)))
    }

    /// The name by which a file is usually imported. For an index file, that is its folder's name.
    pub fn name_of<'p>(&self, file: &'p str) -> &'p str {
        match path::name_without_extension(file).trim_end_matches(".d") {
            base if base == self.index => path::name(path::folder(file)),
            _ if listed(self.assets, path::extension(file)) => path::stem(file),
            base => base,
        }
    }
}

/// Decides between `Missing` and `Unknown` when no file exists at `place`. A build, a generator or
/// a submodule may still supply one of the `candidates`.
pub(super) fn missing_or_unknown(
    import: &Import,
    place: &str,
    candidates: &[String],
    files: &dyn Files,
) -> Answer<Resolution> {
    let is_built = import
        .target
        .split(['/', '.'])
        .any(|part| listed(BUILT, part));
    if is_built || mentions(&import.target, GENERATED) {
        return Ok(Resolution::Unknown);
    }
    for folder in path::folders_above(place).filter(|folder| !folder.is_empty()) {
        // A submodule or a link is an entry that exists and lists nothing.
        if files.list(folder)?.is_none() && files.exists(folder)? {
            return Ok(Resolution::Unknown);
        }
    }
    for candidate in candidates {
        if files.is_ignored(candidate)? {
            return Ok(Resolution::Unknown);
        }
    }
    Ok(Resolution::Missing)
}

/// The `paths` that exist and are files.
pub(super) fn existing(paths: &[String], files: &dyn Files) -> Answer<Vec<String>> {
    let mut found = Vec::new();
    for path in paths {
        if files.exists(path)? && files.list(path)?.is_none() {
            found.push(path.clone());
        }
    }
    Ok(found)
}

/// The files with one of `names` in the folders above `file`, the nearest first.
pub(super) fn files_above(
    file: &str,
    names: &str,
    files: &dyn Files,
) -> Answer<Vec<std::sync::Arc<Source>>> {
    let mut found = Vec::new();
    for folder in path::folders_above(file) {
        for name in names.split_whitespace() {
            found.extend(files.read(&path::child(folder, name))?);
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::files::InMemory;

    const PROJECT: InMemory = InMemory(&[
        (
            "tsconfig.json",
            r#"{"compilerOptions": {"paths": {"@/*": ["./web/*"]}}}"#,
        ),
        ("web/view.tsx", "export const view = 1;"),
        ("web/menu/index.js", ""),
        ("web/list.test.js", ""),
        ("web/icons/logo.svg", ""),
        ("shop/__init__.py", ""),
        ("shop/tax.py", "RATE = 1"),
        ("shop/old/__pycache__/a.pyc", ""),
        ("src/cart/mod.rs", ""),
        ("src/net/http.rs", ""),
    ]);

    fn resolve(path: &str, text: &str) -> Resolution {
        let source = Source::new(path, text.as_bytes());
        (source.language.modules.unwrap().resolve)(path, &source.facts().imports[0], &PROJECT)
            .unwrap()
    }

    #[test]
    fn an_import_finds_its_file_as_the_language_does() {
        for (path, text, file) in [
            ("web/a.ts", "import './view.js'", "web/view.tsx"),
            ("web/a.ts", "import '@/menu'", "web/menu/index.js"),
            (
                "web/menu/a.js",
                "import '../icons/logo.svg?raw'",
                "web/icons/logo.svg",
            ),
            ("shop/a.py", "from .tax import RATE", "shop/tax.py"),
            ("shop/sub/a.py", "from .. import tax", "shop/tax.py"),
            ("app.py", "import shop.tax", "shop/tax.py"),
            ("src/lib.rs", "mod cart;", "src/cart/mod.rs"),
            ("src/net.rs", "mod http;", "src/net/http.rs"),
        ] {
            assert!(resolve(path, text).uses(file), "{text}");
        }
    }

    #[test]
    fn a_test_a_cache_or_a_plain_folder_is_no_module() {
        for (path, text) in [
            ("web/a.ts", "import './list'"),
            ("web/a.ts", "import './icons'"),
            ("shop/a.py", "from .old import a"),
            ("src/lib.rs", "mod net;"),
        ] {
            assert_eq!(resolve(path, text), Resolution::Missing, "{text}");
        }
    }

    #[test]
    fn what_a_build_makes_may_appear() {
        assert_eq!(
            resolve("web/a.ts", "import '../dist/a'"),
            Resolution::Unknown
        );
        assert_eq!(resolve("build/a.ts", "import './b'"), Resolution::Unknown);
        assert_eq!(
            resolve("shop/a.py", "from ._speed import f"),
            Resolution::Unknown
        );
    }

    #[test]
    fn a_name_that_a_module_lacks_is_found() {
        assert_eq!(
            resolve("a.ts", "import { view, b } from '@/view'").lacking(),
            ["b"]
        );
        assert_eq!(resolve("a.py", "from shop import tax, b").lacking(), ["b"]);
    }
}
