//! The tests of a file, for the common test frameworks of each language.

mod assertions;
mod calls;
mod claims;
mod skips;

use std::collections::HashMap;
use std::ops::Range;

use tree_sitter::Node;

pub use assertions::{Assertions, calls, is_assertion, surely_asserts};
pub(super) use assertions::{drops_any_failure, drops_failure};
pub(super) use calls::Calls;
pub use claims::Claim;
pub use skips::Skips;

use super::functions::{self, Function};
use super::marks::{Marks, Match};
use super::{Source, role, tree};
use crate::base::text::{mentions, words};

/// How a language's tests are written.
pub struct Tests {
    /// A prefilter: every file with tests contains one of these texts.
    pub hints: &'static [&'static str],
    /// Set if the hints are also ordinary words. A file then also needs a test's path, or one of
    /// these texts.
    pub frameworks: Option<&'static [&'static str]>,
    /// A prefilter: every line that declares a test contains one of these texts.
    pub declaration_hints: &'static [&'static str],
    /// Returns the title of a function if that function is a test.
    pub declared: Option<fn(&Source, &Function) -> Option<Title>>,
    /// For tests that are calls with a title and a function.
    pub called: Option<Calls>,
    /// The text that starts the test module inside a source file, such as Rust's `#[cfg(test)]`.
    pub module_mark: Option<&'static str>,
    pub skips: Skips,
    /// The marks that focus one test and so keep the others from running.
    pub focus: Option<Marks>,
    /// The kinds of node that an assertion can be.
    pub assertion_nodes: &'static str,
    /// Whether the assertions in a node cannot fail the test.
    pub cannot_fail: fn(&Source, Node) -> bool,
}

pub struct Title {
    pub name: String,
    /// The name, qualified with the names of the enclosing classes or suites.
    pub path: String,
}

impl Title {
    pub fn of(function: &Function) -> Self {
        Self {
            name: function.name.to_owned(),
            path: function.path.clone(),
        }
    }
}

pub struct Test<'s> {
    pub name: String,
    /// The name, qualified with the names of the enclosing classes or suites.
    pub path: String,
    pub line: usize,
    /// The test's whole text, including its header.
    pub text: &'s str,
    pub range: Range<usize>,
    pub body: Node<'s>,
    /// The line that unconditionally skips the test or expects it to fail.
    pub skip: Option<usize>,
}

/// The description of the language's tests, if the file may contain any.
pub fn forms(source: &Source) -> Option<&'static Tests> {
    let tests = source.language.tests?;
    let is_in_context =
        |frameworks| role::is_test(&source.path) || mentions(&source.text, frameworks);
    (mentions(&source.text, tests.hints) && tests.frameworks.is_none_or(is_in_context))
        .then_some(tests)
}

pub fn of(source: &Source) -> Vec<Test<'_>> {
    let Some(forms) = forms(source) else {
        return Vec::new();
    };
    let mut tests = declared(source, forms);
    if let Some(calls) = &forms.called {
        tests.extend(calls.find(source, &forms.skips));
    }
    tests
}

fn declared<'s>(source: &'s Source, forms: &Tests) -> Vec<Test<'s>> {
    let mut tests = Vec::new();
    let Some(title_of) = forms.declared else {
        return tests;
    };
    let skip_of_file = forms.skips.of_file(source);
    for function in functions::of(source) {
        let Some(Title { name, path }) = title_of(source, &function) else {
            continue;
        };
        let range = function.header.start..function.node.end_byte();
        tests.push(Test {
            name,
            path,
            line: tree::line(function.node),
            text: &source.text[range.clone()],
            range,
            body: function.body,
            skip: forms.skips.of_function(source, &function).or(skip_of_file),
        });
    }
    tests
}

/// Whether a line is in a test file, or in the test module at the end of a source file.
pub fn is_test_code(source: &Source, line: usize) -> bool {
    let above = &source.text[..source.line_range(line).start];
    let mark = source.language.tests.and_then(|tests| tests.module_mark);
    // A module that is only declared has its tests in another file.
    let opens_block = |rest: &str| rest.lines().next().is_some_and(|line| line.contains('{'));
    role::is_test(&source.path)
        || mark.is_some_and(|mark| above.split(mark).skip(1).any(opens_block))
}

/// Whether a match of a language's focus pattern focuses a test, whatever the conditions.
pub(super) fn is_focus(source: &Source, mark: &Match) -> bool {
    // A bare name, or a call without a title, means a test only among tests.
    let is_certain =
        mark.name.contains(".only") && source.line(mark.line).contains(['"', '\'', '`']);
    let lead = mark.lead();
    let is_chosen = lead.ends_with(['?', ':']) && !mark.name.starts_with("only")
        || lead.ends_with('=') && !mark.code.contains('(')
        || lead.starts_with("if");
    (is_certain || role::is_test(&source.path)) && !is_chosen
}

impl Test<'_> {
    pub fn header(&self) -> &str {
        &self.text[..self.body.start_byte() - self.range.start]
    }

    pub fn body_text(&self) -> &str {
        &self.text[self.header().len()..self.body.end_byte() - self.range.start]
    }

    /// The words of the test's body, which identify the test after a rename.
    fn body_words(&self) -> String {
        words(self.body_text()).collect::<Vec<_>>().join(" ")
    }
}

/// Matches each of the `new` tests to the `old` test that it was: by qualified name, then by bare
/// name, then by body.
pub fn pair<'a, 's>(old: &'a [Test<'s>], new: &[Test]) -> Vec<Option<&'a Test<'s>>> {
    let mut paired = vec![None; new.len()];
    let mut is_taken = vec![false; old.len()];
    let keys: [fn(&Test) -> String; 4] = [
        |test| format!("{}\n{}", test.path, test.body_words()),
        |test| test.path.clone(),
        |test| test.name.clone(),
        |test| test.body_words(),
    ];
    for key in keys {
        let mut free: HashMap<String, Vec<usize>> = HashMap::new();
        for index in (0..old.len()).rev().filter(|&index| !is_taken[index]) {
            free.entry(key(&old[index])).or_default().push(index);
        }
        free.remove("");
        for (test, slot) in new.iter().zip(&mut paired) {
            if slot.is_none()
                && let Some(index) = free.get_mut(&key(test)).and_then(Vec::pop)
            {
                *slot = Some(&old[index]);
                is_taken[index] = true;
            }
        }
    }
    paired
}
