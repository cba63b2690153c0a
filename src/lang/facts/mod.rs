//! What the exact parsers prove about a file, in one shape for every language.

mod depth;
pub mod json;
mod python;
mod python_names;
mod rust;
mod script;
pub mod yaml;

use std::collections::HashSet;

use super::{Language, Source};
use crate::base::limits;

#[derive(Default)]
pub struct Facts {
    /// With an error, everything else is empty: a broken file proves nothing more.
    pub error: Option<ParseError>,
    pub duplicates: Vec<Duplicate>,
    /// Uses of names that nothing in the file binds and that the language does not provide.
    pub unbound: Vec<Use>,
    /// The names that the top level binds.
    pub bound: HashSet<String>,
    /// Imports of other files of the project.
    pub imports: Vec<Import>,
    /// What other files can import. `None` when that cannot be listed.
    pub exports: Option<HashSet<String>>,
}

pub struct ParseError {
    pub line: usize,
    pub message: String,
}

#[derive(Clone)]
pub struct Duplicate {
    pub name: String,
    /// Where in the file the name lives, such as a class or the path of a mapping.
    pub scope: String,
    pub line: usize,
    pub first_line: usize,
}

pub struct Use {
    pub name: String,
    pub line: usize,
}

pub struct Import {
    /// As written: `./tax`, `..pricing`, `shop.cart`; for Rust, the module's path in the file.
    pub target: String,
    pub names: Vec<String>,
    pub line: usize,
    /// Under a `try` or a condition, so the code may expect it to fail.
    pub guarded: bool,
}

impl Facts {
    fn broken(line: usize, message: impl ToString) -> Self {
        Self {
            error: Some(ParseError {
                line,
                message: message.to_string(),
            }),
            ..Self::default()
        }
    }
}

/// Whether `Facts::error` is an exact verdict for this language.
pub fn is_exact(language: Language) -> bool {
    parser(language).is_some()
}

fn parser(language: Language) -> Option<fn(&Source) -> Facts> {
    Some(match language.family() {
        Language::Python => python::facts,
        Language::JavaScript => script::facts,
        Language::Rust => rust::facts,
        Language::Json | Language::Notebook => json::facts,
        Language::Yaml => yaml::facts,
        Language::Toml => toml_facts,
        _ => return None,
    })
}

/// `None` when the file is too large or nests too deeply for its parser.
pub(super) fn of(source: &Source) -> Option<Facts> {
    let Some(parse) = parser(source.language) else {
        return Some(Facts::default());
    };
    let too_large = source.language.is_program() && source.text.len() > limits::PARSED_BYTES;
    if too_large || depth::is_excessive(source) {
        return None;
    }
    let mut facts = parse(source);
    if let Some(error) = &mut facts.error {
        error.line = error.line.clamp(1, source.line_count().max(1));
    }
    Some(facts)
}

fn toml_facts(source: &Source) -> Facts {
    match toml::de::DeTable::parse(&source.text) {
        Ok(_) => Facts::default(),
        Err(error) => Facts::broken(
            source.line_at(error.span().map_or(0, |span| span.start)),
            error.message(),
        ),
    }
}

/// The names defined so far in one scope.
struct Definitions {
    scope: String,
    lines: std::collections::HashMap<String, usize>,
}

impl Definitions {
    fn new(scope: impl Into<String>) -> Self {
        Self {
            scope: scope.into(),
            lines: std::collections::HashMap::new(),
        }
    }

    /// Records a definition, and returns it as a duplicate if the name is taken.
    fn define(&mut self, name: &str, line: usize) -> Option<Duplicate> {
        let first_line = self.lines.insert(name.to_owned(), line)?;
        Some(Duplicate {
            name: name.to_owned(),
            scope: self.scope.clone(),
            line,
            first_line,
        })
    }
}
