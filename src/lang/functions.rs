//! The named functions of a file, in one shape for every language that has a grammar.

use std::collections::HashMap;
use std::ops::Range;

use tree_sitter::Node;

use super::description::Grammar;
use super::facts::Duplicate;
use super::{Source, tree};
use crate::base::text::{listed, words};

pub struct Function<'s> {
    pub name: &'s str,
    /// The headers of the classes, modules and functions around it, outermost first.
    pub scopes: Vec<Range<usize>>,
    /// The function's name, qualified with the names of its scopes.
    pub path: String,
    pub node: Node<'s>,
    /// The range from the function's first decorator or attribute to the start of its body.
    pub header: Range<usize>,
    pub body: Node<'s>,
}

/// How to find repeated functions in a language that has a grammar but no exact parser.
#[derive(Clone, Copy)]
pub struct Redefinitions {
    /// A prefilter: whether a line can start a function.
    pub starts_function: fn(&str) -> bool,
    /// Whether the language allows this repetition, as Go does for `init`.
    pub is_meant: fn(&Source, &Duplicate) -> bool,
}

/// A class, a module or a function that the walk is inside.
struct OpenScope<'s> {
    end: usize,
    name: &'s str,
    header: Range<usize>,
}

pub fn of(source: &Source) -> Vec<Function<'_>> {
    let mut found = Vec::new();
    let (Some(grammar), Some(root)) = (&source.language.grammar, source.tree()) else {
        return found;
    };
    let mut open: Vec<OpenScope> = Vec::new();
    tree::walk(root, |node| {
        if node.child_count() < 2 {
            return true;
        }
        let function = function_at(grammar, node);
        let holder = function.or_else(|| listed(grammar.scopes, node.kind()).then_some(node));
        let Some(body) = holder.and_then(|holder| holder.child_by_field_name("body")) else {
            return true;
        };
        open.retain(|scope| scope.end > node.start_byte());
        let header = header_start(grammar, node)..body.start_byte();
        let name = match name_of(node) {
            Some(name) => tree::text(name, &source.text),
            None if function.is_some() => "",
            None => source.text[node.start_byte()..body.start_byte()].trim(),
        };
        if function.is_some() {
            let mut names: Vec<_> = open.iter().map(|scope| scope.name).collect();
            names.extend(receiver(node, &source.text));
            names.push(name);
            let scopes = open.iter().map(|scope| scope.header.clone()).collect();
            found.push(Function {
                name,
                scopes,
                path: names.join("."),
                node,
                header: header.clone(),
                body,
            });
        }
        open.push(OpenScope {
            end: node.end_byte(),
            name,
            header,
        });
        true
    });
    found
}

/// The function that `node` is, or that it gives a name to.
fn function_at<'t>(grammar: &Grammar, node: Node<'t>) -> Option<Node<'t>> {
    if listed(grammar.namers, node.kind()) {
        let value = node.child_by_field_name("value")?;
        return listed(grammar.anonymous_functions, value.kind()).then_some(value);
    }
    listed(grammar.functions, node.kind()).then_some(node)
}

fn name_of(node: Node<'_>) -> Option<Node<'_>> {
    let named = tree::field(node, &["name", "property", "key"]);
    let outermost = node.child_by_field_name("declarator");
    let declarators =
        std::iter::successors(outermost, |outer| outer.child_by_field_name("declarator"));
    named.or(declarators.last())
}

/// The type or the object that a method is declared on, outside any class.
fn receiver<'s>(node: Node<'_>, text: &'s str) -> Option<&'s str> {
    words(tree::text(
        tree::field(node, &["receiver", "object"])?,
        text,
    ))
    .last()
}

fn header_start(grammar: &Grammar, node: Node<'_>) -> usize {
    let mut start = node.start_byte();
    for sibling in std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling) {
        if listed(grammar.decorators, sibling.kind()) {
            start = sibling.start_byte();
        } else if !tree::is_comment(sibling) {
            break;
        }
    }
    start
}

/// The statements of a body, without comments and documentation. An expression is its own
/// statement.
pub fn statements<'t>(source: &Source, body: Node<'t>) -> Vec<Node<'t>> {
    let wrappers = source
        .language
        .grammar
        .map_or("", |grammar| grammar.wrappers);
    let kind = body.kind();
    if !kind.ends_with("block") && kind != "compound_statement" && !listed(wrappers, kind) {
        return vec![body];
    }
    let mut all = tree::children(body);
    all.retain(|node| !listed("block_parameters empty_statement", node.kind()));
    match all[..] {
        [only] if listed(wrappers, only.kind()) => statements(source, only),
        [first, ..] if is_documentation(first) => all.split_off(1),
        _ => all,
    }
}

fn is_documentation(statement: Node<'_>) -> bool {
    let is_wrapped = statement.kind() == "expression_statement";
    let expression = if is_wrapped {
        statement.named_child(0)
    } else {
        Some(statement)
    };
    expression.is_some_and(|expression| expression.kind() == "string")
}

/// The names that a file defines twice in one scope.
pub fn duplicates(source: &Source) -> Vec<Duplicate> {
    let Some(redefinitions) = source.language.redefinitions else {
        return source.facts().duplicates.clone();
    };
    let mut found = Vec::new();
    if source.tree().is_none_or(|root| root.has_error()) {
        return found;
    }
    let mut lines = HashMap::new();
    for function in of(source) {
        let line = tree::line(function.node);
        let block = function.node.parent().map(|parent| parent.id());
        if let Some(first_line) = lines.insert((block, function.path.clone()), line) {
            found.push(Duplicate {
                name: function.name.to_owned(),
                scope: function.path,
                line,
                first_line,
            });
        }
    }
    found.retain(|duplicate| !(redefinitions.is_meant)(source, duplicate));
    found
}
