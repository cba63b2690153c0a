//! The named functions of a file, in one shape for every language that has a grammar.

use std::ops::Range;

use tree_sitter::Node;

use super::{Region, Source, tree};
use crate::base::text::listed;

const FUNCTIONS: &str = "function_definition function_declaration generator_function_declaration function_item \
    method_definition method_declaration constructor_declaration local_function_statement method singleton_method";
/// Functions that take the name of what they are assigned to.
const ANONYMOUS: &str = "arrow_function function_expression";
const SCOPES: &str = "class_definition class_declaration abstract_class_declaration class module impl_item trait_item \
    mod_item interface_declaration struct_declaration class_specifier struct_specifier singleton_class";
/// What may stand between a body and its statements.
const WRAPPERS: &str = "statement_list body_statement block_body arrow_expression_clause";

pub struct Function<'s> {
    pub name: &'s str,
    /// The headers of the classes, modules and functions around it, outermost first.
    pub scopes: Vec<&'s str>,
    /// The name with the names of its scopes.
    pub path: String,
    pub node: Node<'s>,
    /// From its first decorator or attribute to its body.
    pub header: Range<usize>,
    pub body: Node<'s>,
}

pub fn of(source: &Source) -> Vec<Function<'_>> {
    let text = source.text.as_str();
    let mut found = Vec::new();
    // Each scope that the walk is in: where it ends, its name and its header.
    let mut open: Vec<(usize, &str, &str)> = Vec::new();
    let Some(root) = source.tree() else {
        return found;
    };
    tree::walk(root, |node| {
        let value = || {
            node.child_by_field_name("value")
                .filter(|it| listed(ANONYMOUS, it.kind()))
        };
        let function = match node.kind() {
            _ if node.child_count() < 2 => return true,
            "variable_declarator" | "public_field_definition" | "field_definition" | "pair" => {
                value()
            }
            kind => listed(FUNCTIONS, kind).then_some(node),
        };
        if function.is_none() && !listed(SCOPES, node.kind()) {
            return true;
        }
        open.retain(|scope| scope.0 > node.start_byte());
        let Some(body) = function.unwrap_or(node).child_by_field_name("body") else {
            return true;
        };
        let header = header(node, body);
        let name = match node.kind() {
            "impl_item" => text[node.start_byte()..body.start_byte()].trim(),
            _ => name(node).map_or("", |name| tree::text(name, text)),
        };
        if function.is_some() {
            let receiver = ["receiver", "object"]
                .iter()
                .find_map(|field| node.child_by_field_name(field));
            let receiver =
                receiver.and_then(|it| crate::base::text::words(tree::text(it, text)).last());
            let path = open
                .iter()
                .map(|scope| scope.1)
                .chain(receiver)
                .chain([name])
                .collect::<Vec<_>>()
                .join(".");
            let scopes = open.iter().map(|scope| scope.2).collect();
            found.push(Function {
                name,
                scopes,
                path,
                node,
                header: header.clone(),
                body,
            });
        }
        open.push((node.end_byte(), name, &text[header]));
        true
    });
    found
}

fn name(node: Node<'_>) -> Option<Node<'_>> {
    let declarators = std::iter::successors(node.child_by_field_name("declarator"), |it| {
        it.child_by_field_name("declarator")
    });
    ["name", "property", "key"]
        .iter()
        .find_map(|field| node.child_by_field_name(field))
        .or(declarators.last())
}

/// The text before `body` that belongs to `node`, with its decorators and attributes.
pub fn header(node: Node<'_>, body: Node<'_>) -> Range<usize> {
    let is_prefix =
        |it: &Node| listed("decorator attribute_item", it.kind()) || it.kind().ends_with("comment");
    let before = std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling)
        .take_while(is_prefix);
    before
        .filter(|it| !it.kind().ends_with("comment"))
        .last()
        .unwrap_or(node)
        .start_byte()..body.start_byte()
}

/// The statements of a body, without comments and documentation. An expression is its own statement.
pub fn statements(body: Node<'_>) -> Vec<Node<'_>> {
    let is_block = |it: &Node| {
        it.kind().ends_with("block")
            || it.kind() == "compound_statement"
            || listed(WRAPPERS, it.kind())
    };
    if !is_block(&body) {
        return vec![body];
    }
    let is_text = |it: &Node| {
        it.kind() == "string"
            || it.kind() == "expression_statement"
                && it.named_child(0).is_some_and(|it| it.kind() == "string")
    };
    let mut all = tree::children(body);
    all.retain(|it| it.kind() != "block_parameters" && it.kind() != "empty_statement");
    if let [only] = all[..]
        && listed(WRAPPERS, only.kind())
    {
        return statements(only);
    }
    all.split_off(usize::from(all.first().is_some_and(is_text)))
}

/// The text of `range` without its comments.
pub fn uncommented(source: &Source, range: Range<usize>) -> String {
    source.without(range, &[Region::Comment])
}

/// The text of `range` without its comments and strings.
pub fn code(source: &Source, range: Range<usize>) -> String {
    source.without(range, &[Region::Comment, Region::String, Region::Unknown])
}
