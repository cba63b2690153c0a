//! What the exact parsers prove about a file, in one shape for every language.

use std::collections::{HashMap, HashSet};

use super::{Source, depth};
use crate::base::limits;

#[derive(Default)]
pub struct Facts {
    /// If this is set, every other field is empty, since nothing more can be proven about a broken
    /// file.
    pub error: Option<ParseError>,
    pub duplicates: Vec<Duplicate>,
    /// Uses of names that nothing in the file binds. A script's list includes the runtime's
    /// globals.
    pub unbound: Vec<Use>,
    /// The names that the top level binds.
    pub bound: HashSet<String>,
    /// Every import, of the project's files or of packages.
    pub imports: Vec<Import>,
    /// What other files can import. `None` when that cannot be listed.
    pub exports: Option<HashSet<String>>,
}

#[derive(Clone, Debug, PartialEq)]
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

#[derive(Clone)]
pub struct Use {
    pub name: String,
    pub line: usize,
    pub usage: Usage,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    Value,
    Call,
    /// The name is used as a JSX element.
    Component,
    Type,
}

impl Use {
    pub fn of_value(name: &str, line: usize) -> Self {
        Self {
            name: name.to_owned(),
            line,
            usage: Usage::Value,
        }
    }
}

#[derive(Clone)]
pub struct Import {
    /// As written: `./tax`, `..pricing`, `shop.cart`; for Rust, the module's path in the file.
    pub target: String,
    pub names: Vec<String>,
    pub line: usize,
    /// The import is inside a `try` or a condition, so the code may expect it to fail.
    pub guarded: bool,
}

impl Facts {
    pub(super) fn broken(line: usize, message: impl ToString) -> Self {
        let message = message.to_string();
        Self {
            error: Some(ParseError { line, message }),
            ..Self::default()
        }
    }

    pub fn is_unbound(&self, name: &str) -> bool {
        self.unbound.iter().any(|used| used.name == name)
    }

    /// The first use of each unbound name.
    pub(super) fn first_unbound(&self) -> Vec<Use> {
        let mut seen = HashSet::new();
        let firsts = self.unbound.iter().filter(|used| seen.insert(&used.name));
        firsts.cloned().collect()
    }
}

/// `None` when the file is too large or nests too deeply for its parser.
pub(super) fn of(source: &Source) -> Option<Facts> {
    let Some(parse) = source.language.exact_parser else {
        return Some(Facts::default());
    };
    let is_too_large = source.language.is_program() && source.text.len() > limits::PARSED_BYTES;
    if is_too_large || depth::is_excessive(source) {
        return None;
    }
    let mut facts = parse(source);
    if let Some(error) = &mut facts.error {
        error.line = source.nearest_line(error.line);
    }
    Some(facts)
}

/// The names defined so far in one scope.
pub(super) struct Definitions {
    scope: String,
    lines: HashMap<String, usize>,
}

impl Definitions {
    pub fn new(scope: impl Into<String>) -> Self {
        Self {
            scope: scope.into(),
            lines: HashMap::new(),
        }
    }

    /// Records a definition, and returns it as a duplicate if the name is taken.
    pub fn define(&mut self, name: &str, line: usize) -> Option<Duplicate> {
        let first_line = self.lines.insert(name.to_owned(), line)?;
        Some(Duplicate {
            name: name.to_owned(),
            scope: self.scope.clone(),
            line,
            first_line,
        })
    }

    pub fn forget(&mut self, name: &str) {
        self.lines.remove(name);
    }
}
