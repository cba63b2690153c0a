//! Packages whose import is gone while the file still uses them. The other files of a package can
//! bind any name, so only one that an import did bind is ever reported.

use tree_sitter::Node;

use crate::base::ascii::re;
use crate::base::path;
use crate::base::text::has_word;
use crate::base::unknown::Answer;
use crate::lang::facts::{Usage, Use};
use crate::lang::names::{Names, Revision};
use crate::lang::{Files, Source, tree};

pub struct Packages;

impl Names for Packages {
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
        // A dot import brings names that the file does not show, as may a new one with an odd path.
        let may_bind = |import: &String, name: &str| match package_name(import) {
            Some(package) => package == name,
            None => import.starts_with('.') || !had.contains(import),
        };
        let mut lost = Vec::new();
        for name in had.iter().filter_map(|import| package_name(import)) {
            if !has.iter().any(|import| may_bind(import, name)) {
                let line = first_use(root, &new.text, name);
                lost.extend(line.map(|line| Use {
                    usage: Usage::Value,
                    name: name.to_owned(),
                    line,
                }));
            }
        }
        lost
    }

    fn never_bound(&self, _: &Revision) -> Vec<Use> {
        Vec::new()
    }

    fn not_provided(
        &self,
        source: &Source,
        mut uses: Vec<Use>,
        files: &dyn Files,
    ) -> Answer<Vec<Use>> {
        let folder = path::folder(&source.path);
        let entries = files.list(folder)?.unwrap_or_default();
        for entry in entries.iter().filter(|entry| entry.ends_with(".go")) {
            if let Some(sibling) = files.read(&path::child(folder, entry))? {
                uses.retain(|used| !declares(&sibling, &used.name));
            }
        }
        Ok(uses)
    }
}

fn may_import(line: &str) -> bool {
    line.ends_with('"') && line.split_whitespace().count() <= 3 && !line.contains(['=', ':'])
}

fn imports(source: &Source) -> Vec<String> {
    let specs = tree::find_all(source.tree(), "import_spec");
    specs
        .iter()
        .map(|spec| source.uncommented(spec.byte_range()))
        .collect()
}

/// `None` where the path does not say what the package is called.
fn package_name(import: &str) -> Option<&str> {
    re!(r#"^([A-Za-z]\w*) +"|^"(?:[^"]*/)?([a-z][a-z0-9]*?[a-z]\d*)(?:/v\d+|\.v\d+)?"$"#)
        .first(import)
}

/// The line where `name` is first used as a package, unless anything else in the file has that
/// name.
fn first_use(root: Node<'_>, text: &str, name: &str) -> Option<usize> {
    let mut first = None;
    for node in tree::find_all(Some(root), "identifier type_identifier package_identifier") {
        if tree::text(node, text) != name {
            continue;
        }
        let parent = node.parent()?;
        match parent.kind() {
            "package_clause" => {}
            "selector_expression" | "qualified_type" => first = first.or(Some(tree::line(node))),
            "call_expression" if parent.child_by_field_name("function") == Some(node) => {}
            _ => return None,
        }
    }
    first
}

/// Whether a file declares `name` for its whole package.
fn declares(source: &Source, name: &str) -> bool {
    if !has_word(&source.text, name) {
        return false;
    }
    let outermost = tree::find_all(
        source.tree(),
        "var_spec const_spec type_spec function_declaration method_declaration",
    );
    outermost
        .iter()
        .filter(|node| node.kind() != "method_declaration")
        .any(|node| {
            let mut cursor = node.walk();
            let mut names = node.children_by_field_name("name", &mut cursor);
            names.any(|declared| tree::text(declared, &source.text) == name)
        })
}
