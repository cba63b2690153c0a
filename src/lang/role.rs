//! What a file is for, by the conventions of its ecosystem and by git's attributes.

use super::{Files, Language, Source, attributes};
use crate::base::ascii::re;
use crate::base::path::{
    child, extension, folder, folders_above, name, name_without_extension, named,
};
use crate::base::text::{listed, mentions, name_parts};
use crate::base::unknown::Answer;

/// A generator names itself within this many lines.
const HEADER_LINES: usize = 20;
/// Code whose lines are this long on average is minified.
const MINIFIED_LINE: usize = 500;

/// The kinds of file that a rule can skip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Document,
    Fixture,
    /// A fixture or an example that is wrong on purpose.
    Invalid,
    /// A fixture that shows a merge.
    AboutMerges,
    /// Code that is only shown or copied, so that its imports do not refer to files of the project.
    Sample,
    /// A test, or code that stands in for other code.
    TestOrMock,
    /// Written by a tool, or vendored: nobody is expected to tidy it by hand.
    Generated,
    Vendored,
    /// Git stores the file through a filter, so the stored text may not be in the file's language.
    Filtered,
    LockFile,
}

impl Role {
    /// The roles that follow from the file's path and text.
    pub fn of(source: &Source) -> Vec<Self> {
        use Role::*;
        let all = [
            Document,
            Fixture,
            Invalid,
            AboutMerges,
            Sample,
            TestOrMock,
            Generated,
            Vendored,
            LockFile,
        ];
        all.into_iter().filter(|role| role.fits(source)).collect()
    }

    /// The roles that the project's `.gitattributes` give to a path.
    pub fn by_attributes(path: &str, files: &dyn Files) -> Answer<Vec<Self>> {
        let mut roles = Vec::new();
        for (attribute, given) in [
            ("linguist-generated", &[Self::Generated][..]),
            ("linguist-vendored", &[Self::Generated, Self::Vendored]),
            ("filter", &[Self::Filtered]),
        ] {
            if attributes::value(path, attribute, files)?.is_some_and(|value| value != "false") {
                roles.extend(given);
            }
        }
        Ok(roles)
    }

    /// The role's name in the manual.
    pub fn plural(self) -> &'static str {
        match self {
            Self::Document => "documents",
            Self::Fixture => "fixtures",
            Self::Invalid => "samples that are meant to be invalid",
            Self::AboutMerges => "fixtures about merges",
            Self::Sample => "fixtures, templates, snippets and notebooks",
            Self::TestOrMock => "tests, mocks and stubs",
            Self::Generated => "generated, minified and vendored files",
            Self::Vendored => "vendored files",
            Self::Filtered => "files that git filters",
            Self::LockFile => "lock files",
        }
    }

    fn fits(self, source: &Source) -> bool {
        let path = source.path.as_str();
        match self {
            Self::Document => source.language.is_document(),
            Self::Fixture => is_fixture(path),
            Self::Invalid => is_meant_to_be_invalid(path),
            Self::AboutMerges => is_fixture(path) && named(path, "merge rebase"),
            Self::Sample => is_sample(path),
            Self::TestOrMock => is_test_or_mock(path),
            Self::Generated => is_generated(source),
            Self::Vendored => is_vendored(path),
            Self::Filtered => false,
            Self::LockFile => is_lock_file(path),
        }
    }
}

/// The names of the folders above `path`, without the marks that sort or hide them.
fn folders(path: &str) -> impl Iterator<Item = String> {
    let names = folder(path).split('/');
    names.map(|name| name.trim_matches(['_', '.']).to_ascii_lowercase())
}

/// Whether a folder above `path` is called one of `names`.
pub fn is_under(path: &str, names: &str) -> bool {
    folders(path).any(|folder| listed(names, &folder))
}

/// Whether the first or the last word of a name is one of `words`: `test_cart`, `CartTests`.
fn is_marked(name: &str, words: &str) -> bool {
    let parts: Vec<_> = name_parts(name).collect();
    [parts.first(), parts.last()]
        .into_iter()
        .flatten()
        .any(|part| listed(words, part))
}

/// Whether the path suggests code that is shown or copied, and is not run where it is.
pub fn is_sample(path: &str) -> bool {
    let is_template = |name: String| name.starts_with("template-") || name.contains("{{");
    is_fixture(path)
        || is_under(path, "template templates skeleton scaffold snippets")
        || folders(path).any(is_template)
        || extension(path) == "ipynb"
}

/// Like [`is_sample`], except that a Python package is real code even if it is called `snippets` or
/// `templates`.
pub fn is_sample_in(path: &str, files: &dyn Files) -> Answer<bool> {
    if !is_sample(path) || is_fixture(path) || extension(path) != "py" || path.contains("{{") {
        return Ok(is_sample(path));
    }
    for folder in folders_above(path) {
        let index = child(folder, "__init__.py");
        if is_sample(&index) && !files.exists(&index)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_test_folder(name: &str) -> bool {
    listed("spec specs testing testdata acceptance cypress", name)
        || is_marked(name, "test tests e2e")
}

/// Whether the name of a folder above `path` suggests that it holds tests.
pub fn is_in_tests(path: &str) -> bool {
    folder(path).split('/').any(is_test_folder)
}

/// Like [`is_test`], but stricter. Below `src`, a name such as `speed-test` may mean a feature of
/// the product, unless the next folder names a language, as in Gradle's source sets.
pub fn is_clearly_test(path: &str) -> bool {
    let names: Vec<_> = folder(path).split('/').collect();
    for (index, name) in names.iter().enumerate() {
        let is_feature = (name.ends_with("-test") || name.ends_with("_test"))
            && name.starts_with(char::is_alphabetic)
            && names[..index].contains(&"src")
            && names
                .get(index + 1)
                .is_none_or(|next| Language::named(next).is_none());
        if is_test_folder(name) && !is_feature {
            return true;
        }
    }
    is_named_as_test(path)
}

/// Whether the file's own name makes it a test.
pub fn is_named_as_test(path: &str) -> bool {
    let name = name(path);
    let base = name_without_extension(path);
    base == "conftest"
        || is_marked(base, "test tests")
        || mentions(
            name,
            &[
                ".spec.", "_spec.", "-spec.", "Spec.", ".cy.", ".e2e.", ".test.", ".test-d.",
            ],
        )
}

pub fn is_test(path: &str) -> bool {
    is_in_tests(path) || is_named_as_test(path)
}

fn is_test_or_mock(path: &str) -> bool {
    const DOUBLES: &str = "mock mocks fake fakes stub stubs";
    let base = name(path).rsplit_once('.').map_or("", |(base, _)| base);
    is_test(path)
        || is_sample(path)
        || extension(path) == "pyi"
        || is_under(path, DOUBLES)
        || is_marked(base, DOUBLES)
}

/// Input or expected output of a test, as opposed to the test's own code.
pub fn is_fixture(path: &str) -> bool {
    const FOLDERS: &str = "fixture fixtures testdata snapshots golden goldens corpus baselines";
    const DATA: &str =
        "data resources cases samples inputs input expected ui files assets artifacts projects";
    // `tests/data/test_load.py` tests data; `tests/data/shop/test_load.py` is in a sample project.
    let holder = match is_named_as_test(path) {
        true => folder(folder(path)),
        false => folder(path),
    };
    let mut below_tests = holder.split('/').skip_while(|name| !is_test_folder(name));
    below_tests.any(|name| is_marked(name, DATA)) && !is_in_java_package(path)
        || folders(path).any(|name| is_marked(&name, FOLDERS))
        || listed("snap golden stderr stdout", extension(path))
}

/// Whether the folders of `path` spell a package, as in `src/test/java/org/shop/samples`. Test data
/// is kept elsewhere in that layout, under `resources`.
fn is_in_java_package(path: &str) -> bool {
    extension(path) == "java"
        && re!(r"(?:^|/)src/[\w-]+/java/").is_match(path)
        && !is_under(path, "resources")
}

/// A fixture or example whose name says that it is wrong on purpose.
fn is_meant_to_be_invalid(path: &str) -> bool {
    const WRONG: &str = "invalid broken malformed corrupt corrupted bad unparsable unparseable \
        truncated incomplete unclosed unterminated conflict conflicts conflicted duplicate duplicates";
    let is_shown = is_fixture(path) || is_under(path, "examples samples resources");
    let is_data_in_tests = is_in_tests(path) && !is_named_as_test(path);
    (is_shown || is_data_in_tests) && named(path, WRONG)
        || is_fixture(path) && named(path, "error errors err fail fails failing syntax ui")
}

pub fn is_vendored(path: &str) -> bool {
    is_under(
        path,
        "vendor vendors vendored node_modules third_party third-party thirdparty bower_components site-packages",
    ) || path.contains(".yarn/")
}

pub fn is_generated(source: &Source) -> bool {
    let marks = [".min.", ".gen.", ".generated.", ".pb.", "_pb2", ".bundle."];
    let is_minified = source.language.is_program()
        && source.text.len() > MINIFIED_LINE * source.line_count().max(4);
    is_minified
        || is_vendored(&source.path)
        || is_under(&source.path, "generated dist")
        || mentions(name(&source.path), &marks)
        || source
            .lines()
            .take(HEADER_LINES)
            .any(|(_, text)| names_a_generator(text))
}

/// Whether a line says that this very file is generated, and not that something else is.
fn names_a_generator(line: &str) -> bool {
    let says_so = || {
        let header = re!(r"(?xi) @generated | \bdo\ not\ (?:edit|modify)\b
            | ^\W* (?: (?:this|the)\ (?:\w+\ ){1,2}(?:is|was|has\ been)\ | code\ | file\ )?
                (?:auto-?\ ?|automatically\ |machine.)? generated\b");
        header.is_match(line)
    };
    mentions(
        line,
        &[
            "enerated",
            "ENERATED",
            "not edit",
            "NOT EDIT",
            "not modify",
            "NOT MODIFY",
        ],
    ) && line
        .trim_start()
        .starts_with(|first: char| !first.is_alphanumeric())
        && says_so()
}

pub fn is_lock_file(path: &str) -> bool {
    listed("lock lockb sum lockfile", extension(path))
        || mentions(name(path), &["-lock.", ".lock.", "shrinkwrap.json"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_inside_a_name_makes_no_test_or_fixture() {
        for path in [
            "a/tests/b.py",
            "b_test.go",
            "Shop.Tests/B.cs",
            "b.spec.ts",
            "ui/__tests__/b.ts",
        ] {
            assert!(is_test(path) && !is_fixture(path), "{path}");
        }
        for path in [
            "billing/acceptance.ts",
            "api/spec.py",
            "load_test_data/../latest.py",
        ] {
            assert!(!is_test(path), "{path}");
        }
    }

    #[test]
    fn only_a_line_about_the_file_itself_makes_it_generated() {
        assert!(names_a_generator(
            "// Code generated by stringer. DO NOT EDIT."
        ));
        assert!(names_a_generator(
            "# This file was automatically generated."
        ));
        assert!(!names_a_generator(
            "\"\"\"Invoices are generated by the nightly job.\"\"\""
        ));
    }
}
