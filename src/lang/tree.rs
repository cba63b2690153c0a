//! The tolerant parser, and ways to walk its trees without recursion.

use std::ops::ControlFlow;
use std::time::Instant;

use tree_sitter::{Node, ParseOptions, Parser, Tree};

use super::Language;
use crate::base::limits;
use crate::base::text::listed;

/// `None` when the text is past the parser's limits of size or time.
pub fn parse(language: &Language, text: &str) -> Option<Tree> {
    if text.len() > limits::PARSED_BYTES {
        return None;
    }
    let mut parser = Parser::new();
    parser.set_language(&(language.grammar?.parser)()).ok()?;
    let deadline = Instant::now() + limits::PARSE_TIME;
    let mut in_time = |_: &tree_sitter::ParseState| {
        if Instant::now() < deadline {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    parser.parse_with_options(
        &mut |offset, _| text.as_bytes().get(offset..).unwrap_or_default(),
        None,
        Some(ParseOptions::new().progress_callback(&mut in_time)),
    )
}

/// Visits `root` and its descendants in source order. `visit` says whether to enter the node.
pub fn walk<'t>(root: Node<'t>, mut visit: impl FnMut(Node<'t>) -> bool) {
    let mut cursor = root.walk();
    loop {
        if visit(cursor.node()) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

pub fn is_comment(node: Node<'_>) -> bool {
    node.kind().ends_with("comment")
}

/// The named children, without comments.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    let mut cursor = node.walk();
    let children = node.named_children(&mut cursor);
    children.filter(|&child| !is_comment(child)).collect()
}

/// The child in the first of these fields that the node has.
pub fn field<'t>(node: Node<'t>, names: &[&str]) -> Option<Node<'t>> {
    names.iter().find_map(|name| node.child_by_field_name(name))
}

/// The outermost nodes of these kinds, in source order.
pub fn find_all<'t>(root: Option<Node<'t>>, kinds: &str) -> Vec<Node<'t>> {
    let mut found = Vec::new();
    let Some(root) = root else { return found };
    walk(root, |node| {
        let is_wanted = listed(kinds, node.kind());
        if is_wanted {
            found.push(node);
        }
        !is_wanted
    });
    found
}

pub fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), Node::parent)
}

pub fn text<'s>(node: Node<'_>, source: &'s str) -> &'s str {
    source.get(node.byte_range()).unwrap_or_default()
}

pub fn line(node: Node<'_>) -> usize {
    node.start_position().row + 1
}

pub fn lines(node: Node<'_>) -> std::ops::RangeInclusive<usize> {
    line(node)..=node.end_position().row + 1
}

/// The line of the first thing that the parser had to skip or make up.
pub fn first_error(root: Node<'_>) -> Option<usize> {
    let mut found = None;
    walk(root, |node| {
        if found.is_none() && (node.is_error() || node.is_missing()) {
            found = Some(line(node));
        }
        found.is_none() && node.has_error()
    });
    found
}
