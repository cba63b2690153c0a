//! The tests of a file, for the common test frameworks of each language.

mod assertions;
mod skips;

use std::ops::Range;

use tree_sitter::Node;

use super::functions::{self, Function};
use super::{Language, Source, role, tree};
use crate::base::ascii::re;
use crate::base::text::{listed, mentions};
pub use assertions::{Assertions, is_assertion};

pub struct Test<'s> {
    pub name: String,
    /// The name with those of its classes or suites.
    pub path: String,
    pub line: usize,
    /// All of its text.
    pub range: Range<usize>,
    pub body: Node<'s>,
    /// The line that keeps it from running, or from failing, whatever the conditions.
    pub skip: Option<usize>,
}

/// The cheap test: whether the file may hold tests at all.
pub fn may_hold_tests(source: &Source) -> bool {
    let marks: &[&str] = match source.language.family() {
        Language::Python => &["def test"],
        Language::JavaScript => &["it(", "it.", "test(", "test.", "specify(", "it (", "test ("],
        Language::Rust => &["test]", "test(", "#[test_case"],
        Language::Go => &["Test", "It("],
        Language::Java => &["Test"],
        Language::CSharp => &["[Fact", "[Theory", "[Test", "[DataTest"],
        Language::Ruby => &["it ", "it(", "def test", "test ", "specify", "scenario "],
        Language::C => &["TEST"],
        _ => &[],
    };
    // Elsewhere such names are ordinary ones.
    let needs_test_path = matches!(
        source.language,
        Language::Python | Language::Go | Language::Ruby
    );
    let is_test_path = || role::is_test(&source.path);
    let has_marks = || mentions(&source.text, marks);
    let has_framework = || {
        mentions(
            &source.text,
            &[
                "pytest",
                "unittest",
                "describe(",
                "expect(",
                "node:test",
                "Deno.test",
            ],
        )
    };
    let fits = if needs_test_path || source.language.family() == Language::JavaScript {
        is_test_path() || has_framework()
    } else {
        true
    };
    fits && has_marks() && !role::is_fixture(&source.path)
}

pub fn of(source: &Source) -> Vec<Test<'_>> {
    if !may_hold_tests(source) {
        return Vec::new();
    }
    let mut tests = if source.language.family() == Language::JavaScript {
        Vec::new()
    } else {
        declared(source)
    };
    if matches!(
        source.language.family(),
        Language::JavaScript | Language::Ruby | Language::Go
    ) {
        tests.extend(called(source));
    }
    tests
}

/// Tests that are functions.
fn declared(source: &Source) -> Vec<Test<'_>> {
    let name_of = |function: &Function| {
        let header = || functions::code(source, function.header.clone());
        let is_test = match source.language.family() {
            Language::Python => {
                function.name.starts_with("test")
                    && !header().contains("fixture")
                    && !function.scopes.iter().any(|it| it.contains("def "))
            }
            Language::Ruby => function.name.starts_with("test_"),
            Language::Go => function.name.starts_with("Test") && function.name != "TestMain",
            Language::Rust => re!(r"#\[(?:\w+::)*(?:\w*test|test_case)\b").is_match(&header()),
            Language::Java => {
                re!(r"@(?:\w+\.)*(?:Parameterized|Repeated)?Test\b").is_match(&header())
            }
            Language::CSharp => re!(r"[\[,] *(?:\w*Fact|\w*Theory|Test|TestCase|\w*TestMethod)\b")
                .is_match(&header()),
            _ => {
                let header = header();
                let [suite, name] =
                    re!(r"^(?:TYPED_)?TEST(?:_[FP])?\(\s*(\w+),\s*(\w+)").groups(&header)?;
                return Some(format!("{suite}.{name}").replace("DISABLED_", ""))
                    .map(|name| (name.clone(), name));
            }
        };
        is_test.then(|| (function.name.to_owned(), function.path.clone()))
    };
    let in_file = skips::of_file(source);
    let tests = functions::of(source).into_iter().filter_map(|function| {
        let (name, path) = name_of(&function)?;
        let outer = || {
            let mut headers = function
                .scopes
                .iter()
                .map(|header| header.as_ptr().addr() - source.text.as_ptr().addr())
                .zip(&function.scopes);
            headers
                .find_map(|(start, header)| skips::in_header(source, start..start + header.len()))
        };
        let skip = skips::in_header(source, function.header.clone())
            .or_else(|| skips::in_body(source, function.body))
            .or_else(outer)
            .or(in_file);
        let range = function.header.start..function.node.end_byte();
        Some(Test {
            name,
            path,
            line: tree::line(function.node),
            range,
            body: function.body,
            skip,
        })
    });
    tests.collect()
}

/// Tests that are calls with a title and a function, within suites of the same form.
fn called(source: &Source) -> Vec<Test<'_>> {
    const TESTS: &str = "it test specify example scenario It";
    const SUITES: &str = "describe context suite feature Describe Context When";
    let text = source.text.as_str();
    let mut tests = Vec::new();
    // Each suite that the walk is in: where it ends, its title and its skip.
    let mut open: Vec<(usize, String, Option<usize>)> = Vec::new();
    let Some(root) = source.tree() else {
        return tests;
    };
    tree::walk(root, |node| {
        if !matches!(node.kind(), "call_expression" | "call") {
            return true;
        }
        let arguments = node.child_by_field_name("arguments");
        let list = arguments.map_or(Vec::new(), tree::children);
        let function = list
            .iter()
            .rfind(|it| listed("arrow_function function_expression func_literal", it.kind()));
        // A test that is yet to be written has a title and nothing else.
        let placeholder = || arguments.filter(|it| text[..it.start_byte()].ends_with(".todo"));
        let Some(body) = function
            .and_then(|it| it.child_by_field_name("body"))
            .or(node.child_by_field_name("block"))
            .or_else(placeholder)
        else {
            return true;
        };
        let callee = text[node.start_byte()..arguments.unwrap_or(body).start_byte()].trim();
        let mut names = callee
            .split(['(', '`', '<'])
            .next()
            .unwrap_or_default()
            .split('.')
            .map(str::trim)
            .skip_while(|it| listed("RSpec Deno QUnit t", it));
        let (first, modifiers) = (names.next().unwrap_or_default(), names.collect::<Vec<_>>());
        let is_one_of = |list| {
            listed(list, first)
                || first
                    .strip_prefix(['x', 'f', 'X', 'F', 'P'])
                    .is_some_and(|it| listed(list, it))
        };
        let is_suite = is_one_of(SUITES) || first == "test" && modifiers.contains(&"describe");
        let is_hook = modifiers.iter().any(|it| {
            it.starts_with("before") || it.starts_with("after") || listed("step use extend", it)
        });
        let title = list
            .first()
            .filter(|it| Some(*it) != function)
            .map_or("", |it| {
                tree::text(*it, text).trim_matches(['"', '\'', '`'])
            });
        if is_hook
            || !is_suite && !is_one_of(TESTS) && callee != "t.Run"
            || title.is_empty() && source.language != Language::Ruby
        {
            return true;
        }
        open.retain(|suite| suite.0 > node.start_byte());
        let header = node.start_byte()..function.map_or(body, |it| *it).start_byte();
        let own = skips::in_header(source, header)
            .filter(|_| !skips::is_conditional(node))
            .or_else(|| skips::in_body(source, body));
        let skip = own.or(open.last().and_then(|suite| suite.2));
        if !is_suite {
            let path = open
                .iter()
                .map(|suite| suite.1.as_str())
                .chain([title])
                .collect::<Vec<_>>()
                .join(" > ");
            tests.push(Test {
                name: title.to_owned(),
                path,
                line: tree::line(node),
                range: node.byte_range(),
                body,
                skip,
            });
        }
        open.push((node.end_byte(), title.to_owned(), skip));
        true
    });
    tests
}

impl Test<'_> {
    /// The words of its body, which tell it from others when its name changes.
    pub fn words<'t>(&self, source: &'t Source) -> Vec<&'t str> {
        crate::base::text::words(tree::text(self.body, &source.text)).collect()
    }
}

/// For each of the `new` tests, the `old` one that it was: by its whole name, else by its own
/// name, else by its body.
pub fn pair<'a, 's>(
    old: (&Source, &'a [Test<'s>]),
    new: (&Source, &[Test]),
) -> Vec<Option<&'a Test<'s>>> {
    let mut paired = vec![None; new.1.len()];
    let mut taken = vec![false; old.1.len()];
    let keys: [fn(&Source, &Test) -> String; 4] = [
        |source, test| format!("{} {:?}", test.path, test.words(source)),
        |_, test| test.path.clone(),
        |_, test| test.name.clone(),
        |source, test| test.words(source).join(" "),
    ];
    for key in keys {
        let mut free: std::collections::HashMap<String, Vec<usize>> =
            std::collections::HashMap::new();
        for index in (0..old.1.len()).rev().filter(|&index| !taken[index]) {
            free.entry(key(old.0, &old.1[index]))
                .or_default()
                .push(index);
        }
        free.remove("");
        for (test, slot) in new
            .1
            .iter()
            .zip(&mut paired)
            .filter(|(_, slot)| slot.is_none())
        {
            if let Some(index) = free.get_mut(&key(new.0, test)).and_then(Vec::pop) {
                (*slot, taken[index]) = (Some(&old.1[index]), true);
            }
        }
    }
    paired
}
