//! Python, through Ruff's parser.

use ruff_python_ast::{Decorator, Expr, PySourceType, Stmt};
use ruff_text_size::Ranged;

use super::{compiling, scopes};
use crate::base::path;
use crate::base::text::{has_word, listed, mentions};
use crate::lang::facts::{Definitions, Facts};
use crate::lang::{Source, role};

pub fn of(source: &Source) -> Facts {
    let dialect = match path::extension(&source.path) {
        "ipynb" => PySourceType::Ipynb,
        "pyi" => PySourceType::Stub,
        // A script with cells is run by IPython.
        _ if mentions(&source.text, &["# %%", "# In[", "# Databricks notebook"]) => {
            PySourceType::Ipynb
        }
        _ => PySourceType::Python,
    };
    let parsed = ruff_python_parser::parse_unchecked_source(&source.text, dialect);
    if let Some(error) = parsed.errors().first() {
        return Facts::broken(
            source.line_at(error.location.start().to_usize()),
            &error.error,
        );
    }
    if dialect == PySourceType::Python
        && let Some(error) = compiling::first_error(&source.text, parsed.suite())
    {
        return Facts::broken(source.line_at(error.range.start().to_usize()), error);
    }
    let mut facts = scopes::resolve(source, parsed.suite());
    // Redefining a name in a later cell is normal.
    if dialect != PySourceType::Ipynb {
        duplicates(source, parsed.suite(), "", &mut facts);
    }
    facts
}

/// Finds functions and classes that replace an earlier one of the same block before any use of it.
fn duplicates(source: &Source, block: &[Stmt], scope: &str, facts: &mut Facts) {
    let mut names = Definitions::new(scope);
    let mut ends = std::collections::HashMap::new();
    for (index, statement) in block.iter().enumerate() {
        let (name, decorators, body) = match statement {
            Stmt::FunctionDef(it) => (&it.name, &it.decorator_list[..], &it.body[..]),
            Stmt::ClassDef(it) => (&it.name, &it.decorator_list[..], &it.body[..]),
            _ => continue,
        };
        // Inside a function, one helper after another often takes the same name.
        if statement.is_class_def_stmt() {
            duplicates(source, body, &format!("{scope}{name}."), facts);
        }
        // pytest collects a test by its name, whatever decorators it has.
        let is_test = name.starts_with("test")
            && role::is_test(&source.path)
            && !source.text.contains(&format!("@{name}."));
        if name.as_str() == "_" || !is_test && !decorators.iter().all(keeps_one_definition) {
            names.forget(name.as_str());
            continue;
        }
        let earlier = ends.insert(name.as_str(), index + 1);
        let Some(duplicate) = names.define(name, source.line_at(name.start().to_usize())) else {
            continue;
        };
        let between = &block[earlier.unwrap_or(index)..=index];
        let is_used = between
            .iter()
            .any(|statement| has_word(evaluated_at_once(source, statement), name));
        if name.starts_with("test") || name.starts_with("Test") || !is_used {
            facts.duplicates.push(duplicate);
        }
    }
}

/// The text of a statement without the body of what it defines, which runs later.
fn evaluated_at_once<'s>(source: &'s Source, statement: &Stmt) -> &'s str {
    let range = match statement {
        Stmt::FunctionDef(function) => Some(function.parameters.range()),
        Stmt::ClassDef(class) => class.arguments.as_ref().map(|bases| bases.range()),
        other => Some(other.range()),
    };
    range.map_or("", |range| &source.text[range.to_std_range()])
}

/// Whether the decorator is known not to register its function. Overloads, setters and routes do,
/// so their names may repeat.
fn keeps_one_definition(decorator: &Decorator) -> bool {
    const PLAIN: &str = "staticmethod classmethod property cached_property abstractmethod override \
        dataclass cache lru_cache contextmanager fixture mark mock";
    let mut expression = &decorator.expression;
    loop {
        expression = match expression {
            Expr::Call(call) => &call.func,
            Expr::Attribute(it) if listed(PLAIN, &it.attr) => return true,
            Expr::Attribute(it) => &it.value,
            Expr::Name(it) => return listed(PLAIN, &it.id) || it.id == "patch",
            _ => return false,
        };
    }
}
