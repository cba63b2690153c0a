//! Which file an import means. A *place* is a module's path without its extension.

use super::facts::Import;
use super::{Files, Language, Source};
use crate::base::path;
use crate::base::text::{listed, mentions, name_parts};
use crate::base::unknown::Answer;

/// The names of folders and files that a build or a generator makes.
const BUILT: &str =
    "dist build out output target gen pkg wasm compiled vendor node_modules proto version";
const GENERATED: &[&str] = &["generated", ".gen", "_pb", "+types", "$types", "!", ".node"];
/// Words that follow a module's name in the files beside it, which are not the module.
const COMPANIONS: &str = "test spec stories bak orig rej md snap";

pub struct Modules {
    /// Of the files that import, and that are imported under one another's extension or none.
    pub extensions: &'static [&'static str],
    /// The extensions of other files that can be imported.
    pub assets: &'static str,
    /// The name of the module that stands for its folder.
    pub index: &'static str,
    /// Whether a folder with this entry can be imported.
    pub opens_folder: fn(&str) -> bool,
    /// The places that an import in the file at this path names. Empty for one that is not
    /// relative, or that leaves the project.
    pub places: fn(&str, &Import) -> Vec<String>,
    /// Whether something particular to the language may supply a place that has no file.
    pub supplies: fn(&Import, &str, &dyn Files) -> Answer<bool>,
    /// The cheap test: whether a line can export a name.
    pub may_export: fn(&str) -> bool,
    /// The words that can come before an exported name.
    pub export_keywords: &'static str,
    /// The name of an export that its importers need not spell.
    pub default_export: Option<&'static str>,
    /// The text that every importer of a module with this name holds.
    pub mention: fn(&str) -> String,
    /// Further texts that an importer of a folder's own module may hold in place of its name.
    pub index_mentions: &'static [&'static str],
    /// Whether the import needs the file, which is gone.
    pub needs_file: fn(&Dependency) -> Answer<bool>,
    /// Whether the import takes this one of its names from the file.
    pub needs_name: fn(&Dependency, &str) -> Answer<bool>,
}

/// An import, and a file that it may be of.
pub struct Dependency<'a> {
    pub importer: &'a Source,
    pub import: &'a Import,
    pub path: &'a str,
    pub files: &'a dyn Files,
}

impl Modules {
    /// Those of the language whose files can import `file`.
    pub fn importing(file: &Source) -> Option<&'static Self> {
        let extension = path::extension(&file.path);
        let mut all = Language::all().filter_map(|language| language.modules);
        file.language
            .modules
            .or_else(|| all.find(|modules| listed(modules.assets, extension)))
    }

    pub(super) fn without_extension<'p>(&self, path: &'p str) -> &'p str {
        match path.rsplit_once('.') {
            Some((rest, extension)) if self.extensions.contains(&extension) => {
                rest.trim_end_matches(".d")
            }
            _ => path,
        }
    }

    /// The place under which a file is usually imported: its folder's, if it stands for that.
    pub fn place_of<'p>(&self, path: &'p str) -> &'p str {
        let own = self.without_extension(path);
        if path::name(own) == self.index {
            path::folder(path)
        } else {
            own
        }
    }

    pub(super) fn is_place_of(&self, place: &str, path: &str) -> bool {
        place == self.without_extension(path) || place == self.place_of(path)
    }

    /// Whether a relative import names the file.
    pub(super) fn names_file(&self, dependency: &Dependency) -> bool {
        let places = (self.places)(&dependency.importer.path, dependency.import);
        places
            .iter()
            .any(|place| self.is_place_of(place, dependency.path))
    }

    /// Whether any file answers to an import of `place`.
    pub fn is_present(&self, place: &str, files: &dyn Files) -> Answer<bool> {
        if place.is_empty() {
            return Ok(true);
        }
        let name = path::name(place);
        let siblings = files.list(path::folder(place))?.unwrap_or_default();
        if siblings
            .iter()
            .any(|entry| has_extension_after(entry, name))
        {
            return Ok(true);
        }
        // A sparse checkout has files that no folder lists.
        for extension in self.extensions {
            if files.exists(&format!("{place}.{extension}"))? {
                return Ok(true);
            }
        }
        match files.list(place)? {
            Some(entries) => Ok(entries.iter().any(|entry| (self.opens_folder)(entry))),
            None => files.exists(place),
        }
    }

    /// Whether the import in the file at `importer` names places, and no file answers to any.
    pub fn is_missing(&self, importer: &str, import: &Import, files: &dyn Files) -> Answer<bool> {
        let places = (self.places)(importer, import);
        for place in &places {
            if self.is_present(place, files)? {
                return Ok(false);
            }
        }
        Ok(!places.is_empty())
    }

    /// Whether what a missing import names may come from a build, a generator or a submodule.
    pub fn may_appear(&self, importer: &str, import: &Import, files: &dyn Files) -> Answer<bool> {
        if mentions(&import.target, GENERATED) {
            return Ok(true);
        }
        for place in (self.places)(importer, import) {
            if (self.supplies)(import, &place, files)?
                || is_in_submodule(&place, files)?
                || self.is_ignored(&place, files)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_ignored(&self, place: &str, files: &dyn Files) -> Answer<bool> {
        let mut candidates = vec![place.to_owned(), format!("{place}.json")];
        for extension in self.extensions {
            candidates.push(format!("{place}.{extension}"));
            candidates.push(format!("{place}/{}.{extension}", self.index));
        }
        for candidate in candidates {
            if files.is_ignored(&candidate)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Whether a part of an import's target is named like the output of a build.
pub(super) fn is_built(part: &str) -> bool {
    listed(BUILT, part)
}

/// A submodule is an entry that exists and lists nothing.
fn is_in_submodule(place: &str, files: &dyn Files) -> Answer<bool> {
    for folder in path::folders_above(place).filter(|folder| !folder.is_empty()) {
        if files.list(folder)?.is_none() && files.exists(folder)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether `entry` is `name` with the extension of something that can be imported in its place.
fn has_extension_after(entry: &str, name: &str) -> bool {
    let Some(rest) = entry.strip_prefix(name) else {
        return false;
    };
    rest.starts_with('.')
        && !rest.ends_with("css")
        && !name_parts(rest).any(|part| listed(COMPANIONS, &part))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::files::InMemory;

    const PROJECT: InMemory = InMemory(&[
        ("web/view.tsx", ""),
        ("web/menu/index.js", ""),
        ("web/list.test.js", ""),
        ("web/icons/logo.svg", ""),
        ("shop/__init__.py", ""),
        ("shop/tax.py", ""),
        ("shop/old/__pycache__/a.pyc", ""),
        ("src/cart/mod.rs", ""),
        ("src/net/http.rs", ""),
    ]);

    /// Whether the first import of `text` is missing, and whether it may appear.
    fn resolve(path: &str, text: &str) -> (bool, bool) {
        let source = Source::new(path, text.as_bytes());
        let (modules, import) = (source.language.modules.unwrap(), &source.facts().imports[0]);
        let is_missing = modules.is_missing(path, import, &PROJECT).unwrap();
        (
            is_missing,
            is_missing && modules.may_appear(path, import, &PROJECT).unwrap(),
        )
    }

    fn needs(importer: &str, text: &str, gone: &str) -> bool {
        let importer = Source::new(importer, text.as_bytes());
        let import = &importer.facts().imports[0];
        let dependency = Dependency {
            importer: &importer,
            import,
            path: gone,
            files: &PROJECT,
        };
        (importer.language.modules.unwrap().needs_file)(&dependency).unwrap()
    }

    #[test]
    fn an_import_finds_its_file_as_the_language_does() {
        for (path, text) in [
            ("web/a.ts", "import './view.js'"),
            ("web/a.ts", "import './menu'"),
            ("web/menu/a.js", "import '../icons/logo.svg?raw'"),
            ("shop/a.py", "from .tax import RATE"),
            ("shop/sub/a.py", "from .. import tax"),
            ("src/lib.rs", "mod cart;"),
            ("src/net.rs", "mod http;"),
        ] {
            assert_eq!(resolve(path, text), (false, false), "{text}");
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
            assert_eq!(resolve(path, text), (true, false), "{text}");
        }
    }

    #[test]
    fn what_a_build_makes_may_appear() {
        assert_eq!(resolve("web/a.ts", "import '../dist/a'"), (true, true));
        assert_eq!(resolve("build/a.ts", "import './b'"), (true, true));
        assert_eq!(resolve("shop/a.py", "from ._speed import f"), (true, true));
    }

    #[test]
    fn only_an_import_of_that_very_file_needs_it() {
        assert!(needs("web/a.ts", "import './gone'", "web/gone/index.ts"));
        assert!(!needs("web/menu/a.ts", "import './gone'", "web/gone.ts"));
        assert!(needs("app.py", "import shop.gone", "shop/gone.py"));
        assert!(needs("app.py", "from shop import gone", "shop/gone.py"));
        assert!(!needs("shop/a.py", "import gone", "shop/gone.py"));
        assert!(!needs("app.py", "import inspect", "inspect.py"));
    }
}
