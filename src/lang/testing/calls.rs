//! Tests that are calls with a title and a function, within suites of the same form. Frameworks of
//! this style share their words across languages.

use tree_sitter::Node;

use super::{Skips, Test};
use crate::base::text::listed;
use crate::lang::{Source, tree};

const TESTS: &str = "it test specify example scenario It";
const SUITES: &str = "describe context suite feature Describe Context When";
/// The letters that focus or skip a test when they come before its word.
const PREFIXES: [char; 5] = ['x', 'f', 'X', 'F', 'P'];

pub struct Calls {
    /// The kinds of node of a call, of a function among its arguments, and of a condition.
    pub calls: &'static str,
    pub functions: &'static str,
    pub conditions: &'static str,
    /// The objects that the words are called on, if any.
    pub receivers: &'static str,
    /// Further callees that declare a test.
    pub subtests: &'static str,
    pub needs_title: bool,
}

struct Declaration<'s> {
    title: &'s str,
    is_suite: bool,
    /// Where the function starts.
    header_end: usize,
    body: Node<'s>,
}

/// A suite or a test that the walk is inside.
struct Suite<'s> {
    end: usize,
    title: &'s str,
    skip: Option<usize>,
}

impl Calls {
    pub(super) fn find<'s>(&self, source: &'s Source, skips: &Skips) -> Vec<Test<'s>> {
        let mut tests = Vec::new();
        let mut open: Vec<Suite> = Vec::new();
        let Some(root) = source.tree() else {
            return tests;
        };
        tree::walk(root, |node| {
            let Some(declaration) = self.declaration(node, &source.text) else {
                return true;
            };
            open.retain(|suite| suite.end > node.start_byte());
            let skip = skips
                .in_header(source, node.start_byte()..declaration.header_end)
                .filter(|_| !self.is_conditional(node))
                .or_else(|| skips.in_body(source, declaration.body))
                .or(open.last().and_then(|suite| suite.skip));
            open.push(Suite {
                end: node.end_byte(),
                title: declaration.title,
                skip,
            });
            if !declaration.is_suite {
                let titles: Vec<_> = open.iter().map(|suite| suite.title).collect();
                tests.push(Test {
                    name: declaration.title.to_owned(),
                    path: titles.join(" > "),
                    line: tree::line(node),
                    text: tree::text(node, &source.text),
                    range: node.byte_range(),
                    body: declaration.body,
                    skip,
                });
            }
            true
        });
        tests
    }

    fn declaration<'s>(&self, call: Node<'s>, text: &'s str) -> Option<Declaration<'s>> {
        if !listed(self.calls, call.kind()) {
            return None;
        }
        let list = call.child_by_field_name("arguments");
        let arguments = list.map_or(Vec::new(), tree::children);
        let function = arguments
            .iter()
            .copied()
            .rfind(|argument| listed(self.functions, argument.kind()));
        // A test that is yet to be written has a title and nothing else.
        let placeholder = list.filter(|list| text[..list.start_byte()].ends_with(".todo"));
        let body = function
            .and_then(|function| function.child_by_field_name("body"))
            .or(call.child_by_field_name("block"))
            .or(placeholder)?;
        let callee = text[call.start_byte()..list.unwrap_or(body).start_byte()].trim();
        let is_suite = self.declares_suite(callee)?;
        let title = match arguments.first() {
            Some(&first) if Some(first) != function => {
                tree::text(first, text).trim_matches(['"', '\'', '`'])
            }
            _ => "",
        };
        if title.is_empty() && self.needs_title {
            return None;
        }
        let header_end = function.unwrap_or(body).start_byte();
        Some(Declaration {
            title,
            is_suite,
            header_end,
            body,
        })
    }

    /// `None` when the callee declares neither a suite nor a test.
    fn declares_suite(&self, callee: &str) -> Option<bool> {
        let chain = callee
            .split(['(', '`', '<'])
            .next()?
            .split('.')
            .map(str::trim);
        let names: Vec<_> = chain
            .skip_while(|name| listed(self.receivers, name))
            .collect();
        let (&word, modifiers) = names.split_first()?;
        if modifiers.iter().any(|modifier| is_hook(modifier)) {
            return None;
        }
        if is_one_of(SUITES, word) || word == "test" && modifiers.contains(&"describe") {
            return Some(true);
        }
        (is_one_of(TESTS, word) || listed(self.subtests, callee)).then_some(false)
    }

    fn is_conditional(&self, call: Node<'_>) -> bool {
        tree::ancestors(call).any(|outer| listed(self.conditions, outer.kind()))
    }
}

fn is_one_of(list: &str, word: &str) -> bool {
    listed(list, word)
        || word
            .strip_prefix(PREFIXES)
            .is_some_and(|rest| listed(list, rest))
}

fn is_hook(modifier: &str) -> bool {
    modifier.starts_with("before")
        || modifier.starts_with("after")
        || listed("step use extend", modifier)
}
