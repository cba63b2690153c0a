//! Go and Rust: names whose import is gone while the file still uses them. Other files can bind
//! names in these languages, so only a name that an import did bind is ever reported.

use std::ops::Range;

use tree_sitter::Node;

use super::facts::Use;
use super::{Language, Source, tree};
use crate::base::ascii::re;
use crate::base::text::{listed, words};

const RUST_PRELUDE: &str = "Result Option Some None Ok Err Vec String Box Default From Into TryFrom TryInto FromIterator Iterator \
    IntoIterator ExactSizeIterator DoubleEndedIterator Extend AsRef AsMut Clone Copy Send Sync Sized Unpin Drop Fn FnMut FnOnce \
    Eq Ord PartialEq PartialOrd ToOwned ToString Future IntoFuture drop size_of size_of_val align_of std core alloc str char bool \
    u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 self super crate";

/// The cheap test: whether a line can be part of an import.
pub fn may_import(language: Language, line: &str) -> bool {
    match language {
        Language::Go => {
            line.ends_with('"')
                && line.split_whitespace().count() <= 3
                && !line.contains(['=', ':'])
        }
        Language::Rust => {
            line.trim_start_matches("pub ").starts_with("use ")
                || line.ends_with(',')
                    && !line.contains(['(', '"', '=', '.'])
                    && !line.contains(": ")
        }
        _ => false,
    }
}

/// One import statement.
struct Import {
    text: String,
    /// The text that it is in force for.
    reach: Range<usize>,
}

fn imports(root: Node<'_>, source: &Source) -> Vec<Import> {
    let mut found = Vec::new();
    tree::walk(root, |node| {
        let is_import = listed(
            "import_spec use_declaration extern_crate_declaration",
            node.kind(),
        );
        if is_import {
            let block = node
                .parent()
                .filter(|it| *it != root && source.language == Language::Rust);
            let reach = block.map_or(0..usize::MAX, |it| it.byte_range());
            found.push(Import {
                text: super::functions::uncommented(source, node.byte_range()),
                reach,
            });
        }
        !is_import
    });
    found
}

pub fn of(old: &Source, new: &Source) -> Vec<Use> {
    let Some((before, now)) = old
        .tree()
        .zip(new.tree())
        .filter(|(_, now)| !now.has_error())
    else {
        return Vec::new();
    };
    let (had, has) = (imports(before, old), imports(now, new));
    let is_go = new.language == Language::Go;
    // A glob brings names that the file does not show, and so does a Go package not named by its path.
    let may_bind = |import: &Import, name: &str| match (is_go, import.text.as_str()) {
        (true, text) => go_name(text).map_or_else(
            || text.starts_with('.') || had.iter().all(|old| old.text != text),
            |it| it == name,
        ),
        (false, "use super::*;") if import.reach.start > 0 => false,
        (false, text) => text.contains('*') || leaves(text).any(|it| it == name),
    };
    let names = had.iter().filter(|it| it.reach.start == 0).flat_map(|it| {
        if is_go {
            go_name(&it.text).into_iter().collect()
        } else {
            rust_names(&it.text)
        }
    });
    let orphans = names.filter_map(|name| {
        let bound: Vec<_> = has
            .iter()
            .filter(|it| may_bind(it, name))
            .map(|it| &it.reach)
            .collect();
        bound.iter().all(|reach| reach.start > 0).then_some(())?;
        let first = uses(now, &new.text, name)
            .into_iter()
            .find(|node| !bound.iter().any(|it| it.contains(&node.start_byte())))?;
        Some(Use {
            name: name.to_owned(),
            line: tree::line(first),
        })
    });
    orphans.collect()
}

fn go_name(import: &str) -> Option<&str> {
    re!(r#"^([A-Za-z]\w*) +"|^"(?:[^"]*/)?([a-z][a-z0-9]*?[a-z]\d*)(?:/v\d+|\.v\d+)?"$"#)
        .first(import)
}

fn leaves(import: &str) -> impl Iterator<Item = &str> {
    re!(r"(\w+)(?:\s*[,};]|::\{[^{}]*\bself\s*[,}])")
        .all(import)
        .chain(re!(r"(\w+)\s*[,};]").all(import))
        .map(|(_, name)| name)
}

/// A crate's own name is in scope with no import.
fn rust_names(import: &str) -> Vec<&str> {
    let root = words(import)
        .find(|word| !listed("pub extern crate use", word))
        .filter(|_| !import.contains("crate::"));
    let mut names: Vec<_> = leaves(import)
        .filter(|name| !listed(RUST_PRELUDE, name) && *name != "_" && Some(*name) != root)
        .collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// The uses of a name, without those that something else in the file could account for.
fn uses<'t>(root: Node<'t>, text: &str, name: &str) -> Vec<Node<'t>> {
    let (mut found, mut is_item, mut is_variable) = (Vec::new(), false, false);
    let starts_path = |node: &Node| text[node.end_byte()..].starts_with("::");
    tree::walk(root, |node| {
        let is_named = listed("identifier type_identifier package_identifier", node.kind())
            && tree::text(node, text) == name;
        let Some(parent) = is_named.then(|| node.parent()).flatten() else {
            return node.kind() != "use_declaration";
        };
        let is = |field| parent.child_by_field_name(field) == Some(node);
        match parent.kind() {
            "package_clause" | "macro_invocation" | "attribute" | "enum_variant" => {}
            "scoped_identifier" | "scoped_type_identifier" if is("name") => {}
            // A macro outside any function may define it.
            "token_tree" => {
                is_item |= !tree::ancestors(node)
                    .any(|it| listed("function_item attribute_item", it.kind()))
            }
            "selector_expression" | "qualified_type" | "struct_expression" => found.push(node),
            "call_expression" if is("function") => found.push(node),
            "mod_item" | "type_parameters" => is_item = true,
            _ if starts_path(&node) => found.push(node),
            _ if node.kind() == "type_identifier" && is("name") => is_item = true,
            _ if name.starts_with(char::is_uppercase) && !is("name") && !is("pattern") => {
                found.push(node)
            }
            _ => is_variable = true,
        }
        true
    });
    // In Rust a variable and a module may share a name.
    found.retain(|node| !is_item && (!is_variable || starts_path(node)));
    found
}
