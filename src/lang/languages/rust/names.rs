//! Names whose `use` is gone while the file still has them. Macros and other files can bind any
//! name, so only one that a `use` did bind is ever reported.

use std::ops::Range;

use cargo_toml::Manifest;
use tree_sitter::Node;

use crate::base::ascii::re;
use crate::base::path;
use crate::base::text::{listed, words};
use crate::base::unknown::Answer;
use crate::lang::facts::{Usage, Use};
use crate::lang::names::{Names, Revision};
use crate::lang::{Files, Source, tree};

const PRELUDE: &str = "Result Option Some None Ok Err Vec String Box Default From Into TryFrom \
    TryInto FromIterator Iterator IntoIterator ExactSizeIterator DoubleEndedIterator Extend AsRef \
    AsMut Clone Copy Send Sync Sized Unpin Drop Fn FnMut FnOnce Eq Ord PartialEq PartialOrd \
    ToOwned ToString Future IntoFuture drop size_of size_of_val align_of std core alloc str char \
    bool u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 self super crate _";

pub struct Imports;

struct UseDeclaration {
    text: String,
    /// The block in which the import is visible. `None` at the top of the file.
    block: Option<Range<usize>>,
}

/// What one occurrence of a name says about it.
enum Occurrence {
    Use,
    /// The file has an item of this name, or a macro that may define one.
    Item,
    Variable,
    Unrelated,
}

impl Names for Imports {
    fn lost(&self, revision: &Revision) -> Vec<Use> {
        let new = revision.new;
        let lost_an_import = revision.removed.iter().any(|line| may_import(line));
        let Some(old) = revision.old.filter(|_| lost_an_import) else {
            return Vec::new();
        };
        let Some(root) = new.tree().filter(|root| !root.has_error()) else {
            return Vec::new();
        };
        let (had, has) = (imports(old), imports(new));
        let at_the_top = had.iter().filter(|import| import.block.is_none());
        let mut lost = Vec::new();
        for name in at_the_top.flat_map(UseDeclaration::names) {
            let binders: Vec<_> = has.iter().filter(|import| import.may_bind(name)).collect();
            if binders.iter().any(|import| import.block.is_none()) {
                continue;
            }
            let is_bound = |node: &Node| binders.iter().any(|import| import.reaches(node));
            let first = uses(root, &new.text, name)
                .into_iter()
                .find(|node| !is_bound(node));
            lost.extend(first.map(|node| Use {
                usage: Usage::Value,
                name: name.to_owned(),
                line: tree::line(node),
            }));
        }
        lost
    }

    fn never_bound(&self, _: &Revision) -> Vec<Use> {
        Vec::new()
    }

    /// A dependency needs no import, and neither does a package's own library.
    fn not_provided(
        &self,
        source: &Source,
        mut uses: Vec<Use>,
        files: &dyn Files,
    ) -> Answer<Vec<Use>> {
        for folder in path::folders_above(&source.path) {
            let Some(file) = files.read(&path::child(folder, "Cargo.toml"))? else {
                continue;
            };
            // An unreadable manifest may declare any dependency, so nothing is reported.
            let Ok(manifest) = Manifest::from_str(&file.text) else {
                return Ok(Vec::new());
            };
            let crates = crates(&manifest);
            uses.retain(|used| !crates.contains(&used.name));
        }
        Ok(uses)
    }
}

fn crates(manifest: &Manifest) -> Vec<String> {
    let mut tables = vec![
        &manifest.dependencies,
        &manifest.dev_dependencies,
        &manifest.build_dependencies,
    ];
    for target in manifest.target.values() {
        tables.extend([
            &target.dependencies,
            &target.dev_dependencies,
            &target.build_dependencies,
        ]);
    }
    let mut names: Vec<_> = tables.into_iter().flat_map(|table| table.keys()).collect();
    names.extend(manifest.package.as_ref().map(|package| &package.name));
    names.extend(
        manifest
            .lib
            .as_ref()
            .and_then(|library| library.name.as_ref()),
    );
    names.iter().map(|name| name.replace('-', "_")).collect()
}

/// A prefilter: whether a line can be part of a `use` declaration.
fn may_import(line: &str) -> bool {
    let is_in_list =
        line.ends_with(',') && !line.contains(['(', '"', '=', '.']) && !line.contains(": ");
    is_in_list || line.trim_start_matches("pub ").starts_with("use ")
}

fn imports(source: &Source) -> Vec<UseDeclaration> {
    let mut found = Vec::new();
    for node in tree::find_all(source.tree(), "use_declaration extern_crate_declaration") {
        let block = node.parent().filter(|parent| parent.parent().is_some());
        found.push(UseDeclaration {
            text: source.uncommented(node.byte_range()),
            block: block.map(|block| block.byte_range()),
        });
    }
    found
}

impl UseDeclaration {
    fn leaves(&self) -> impl Iterator<Item = &str> {
        let with_self = re!(r"(\w+)(?:\s*[,};]|::\{[^{}]*\bself\s*[,}])").all(&self.text);
        let plain = re!(r"(\w+)\s*[,};]").all(&self.text);
        with_self.chain(plain).map(|(_, name)| name)
    }

    /// The names that are in scope only because of this import. Crate names and the prelude are
    /// left out.
    fn names(&self) -> Vec<&str> {
        let root = words(&self.text).find(|word| !listed("pub extern crate use", word));
        let krate = root.filter(|_| !self.text.contains("crate::"));
        let mut names: Vec<_> = self.leaves().collect();
        names.retain(|&name| !listed(PRELUDE, name) && Some(name) != krate);
        names.sort_unstable();
        names.dedup();
        names
    }

    fn may_bind(&self, name: &str) -> bool {
        // `use super::*` in an inner module imports only what this file already has.
        if self.block.is_some() && self.text == "use super::*;" {
            return false;
        }
        self.text.contains('*') || self.leaves().any(|leaf| leaf == name)
    }

    fn reaches(&self, node: &Node) -> bool {
        self.block
            .as_ref()
            .is_none_or(|block| block.contains(&node.start_byte()))
    }
}

/// The uses of a name, without those that something else in the file could account for.
fn uses<'t>(root: Node<'t>, text: &str, name: &str) -> Vec<Node<'t>> {
    let mut found = Vec::new();
    let mut is_variable = false;
    for node in tree::find_all(Some(root), "identifier type_identifier use_declaration") {
        if tree::text(node, text) != name {
            continue;
        }
        match occurrence(node, text) {
            Occurrence::Use => found.push(node),
            Occurrence::Item => return Vec::new(),
            Occurrence::Variable => is_variable = true,
            Occurrence::Unrelated => {}
        }
    }
    // A variable and a module may share a name.
    found.retain(|&node| !is_variable || starts_path(node, text));
    found
}

fn occurrence(node: Node<'_>, text: &str) -> Occurrence {
    let Some(parent) = node.parent() else {
        return Occurrence::Unrelated;
    };
    let is = |field| parent.child_by_field_name(field) == Some(node);
    let is_capitalised = tree::text(node, text).starts_with(char::is_uppercase);
    match parent.kind() {
        "macro_invocation" | "attribute" | "enum_variant" => Occurrence::Unrelated,
        "scoped_identifier" | "scoped_type_identifier" if is("name") => Occurrence::Unrelated,
        "token_tree" if is_in_function_or_attribute(node) || starts_path(node, text) => {
            Occurrence::Unrelated
        }
        "token_tree" | "mod_item" | "type_parameters" => Occurrence::Item,
        "struct_expression" | "qualified_type" => Occurrence::Use,
        "call_expression" if is("function") => Occurrence::Use,
        _ if starts_path(node, text) => Occurrence::Use,
        _ if node.kind() == "type_identifier" && is("name") => Occurrence::Item,
        _ if is_capitalised && !is("name") && !is("pattern") => Occurrence::Use,
        _ => Occurrence::Variable,
    }
}

fn is_in_function_or_attribute(node: Node<'_>) -> bool {
    tree::ancestors(node).any(|outer| listed("function_item attribute_item", outer.kind()))
}

fn starts_path(node: Node<'_>, text: &str) -> bool {
    text[node.end_byte()..].starts_with("::")
}
