//! Python, through Ruff's parser.

use ruff_python_ast::{Decorator, Expr, PySourceType, Stmt};
use ruff_text_size::Ranged;

use super::{Definitions, Facts, python_names};
use crate::base::path;
use crate::base::text::{listed, words};
use crate::lang::Source;

pub(super) fn facts(source: &Source) -> Facts {
    let dialect = match path::extension(&source.path) {
        "ipynb" => PySourceType::Ipynb,
        "pyi" => PySourceType::Stub,
        _ => PySourceType::Python,
    };
    let parsed = ruff_python_parser::parse_unchecked_source(&source.text, dialect);
    if let Some(error) = parsed.errors().first() {
        return Facts::broken(
            source.line_at(error.location.start().to_usize()),
            &error.error,
        );
    }
    let mut facts = python_names::resolve(source, parsed.suite());
    // Cells redefine things as a matter of course.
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
        if name.as_str() == "_" || !decorators.iter().all(keeps_one_definition) {
            names.lines.remove(name.as_str());
            continue;
        }
        let earlier = ends.insert(name.as_str(), index + 1);
        let Some(duplicate) = names.define(name, source.line_at(name.start().to_usize())) else {
            continue;
        };
        // A function's body runs later, so only other statements can use the first definition.
        let mut between = block[earlier.unwrap_or(index)..=index]
            .iter()
            .flat_map(|statement| match statement {
                Stmt::FunctionDef(it) => vec![it.parameters.range()],
                Stmt::ClassDef(it) => it.arguments.iter().map(|bases| bases.range()).collect(),
                other => vec![other.range()],
            });
        let used = |range| words(&source.text[range]).any(|word| word == name.as_str());
        let is_test = name.starts_with("test") || name.starts_with("Test");
        if is_test || !between.any(|range: ruff_text_size::TextRange| used(range.to_std_range())) {
            facts.duplicates.push(duplicate);
        }
    }
}

/// Any other decorator may register its function, as overloads, setters and routes do.
fn keeps_one_definition(decorator: &Decorator) -> bool {
    const PLAIN: &str = "staticmethod classmethod property cached_property abstractmethod override \
        dataclass cache lru_cache contextmanager fixture mark patch";
    let mut expression = &decorator.expression;
    loop {
        expression = match expression {
            Expr::Call(call) => &call.func,
            Expr::Attribute(it) if listed(PLAIN, &it.attr) => return true,
            Expr::Attribute(it) => &it.value,
            Expr::Name(it) => return listed(PLAIN, &it.id),
            _ => return false,
        };
    }
}
