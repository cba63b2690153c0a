//! Rust, through `syn`.

use syn::{Attribute, Ident, ImplItem, Item};

use crate::base::text::{indent, listed};
use crate::lang::Source;
use crate::lang::facts::{Definitions, Facts, Import};

/// The message for an unmatched delimiter, which is an error in every edition.
pub const UNPAIRED: &str = "a bracket, quote or comment is unmatched";

/// Parses a Rust file. `syn` is the slowest parser here, so the bodies of untouched functions are
/// left out at first. Any fault that this finds is confirmed on the whole text.
pub fn of(source: &Source) -> Facts {
    if let Some(text) = without_untouched_bodies(source) {
        let facts = parse(source, &text);
        if facts.error.is_none() && facts.duplicates.is_empty() {
            return facts;
        }
    }
    parse(source, &source.text)
}

/// The text with the bodies of untouched functions blanked. A body is recognised by its
/// indentation.
fn without_untouched_bodies(source: &Source) -> Option<String> {
    let mut lines: Vec<_> = source.text.split('\n').collect();

    let (mut start, mut skips) = (0, false);
    while let Some(&header) = lines.get(start) {
        start += 1;
        if header.trim_end().ends_with('{')
            && header.split_whitespace().take(3).any(|word| word == "fn")
        {
            let length = lines[start..]
                .iter()
                .take_while(|line| indent(line) > indent(header) || line.trim().is_empty())
                .count();
            if lines
                .get(start + length)
                .is_some_and(|end| end.trim() == "}")
                && source.is_untouched(start, start + length + 1)
            {
                lines[start..start + length].fill("");
                skips = true;
            }
            start += length;
        }
    }
    skips.then(|| lines.join("\n"))
}

fn parse(source: &Source, text: &str) -> Facts {
    let facts = match syn::parse_file(text) {
        Ok(file) => {
            let mut facts = Facts::default();
            module(&file.items, "", false, &mut facts);
            facts
        }
        // A file that is meant for `include!` may be one expression.
        Err(_) if syn::parse_str::<syn::Expr>(text).is_ok() => Facts::default(),
        Err(error)
            if error.to_string().contains("token stream") || error.to_string() == "lex error" =>
        {
            Facts::broken(error.span().start().line, UNPAIRED)
        }
        Err(error) if error.span().byte_range() == (0..0) => {
            Facts::broken(source.line_count(), error)
        }
        Err(error) => Facts::broken(error.span().start().line, error),
    };
    // The parser keeps every text that it has seen on this thread until it is told otherwise.
    proc_macro2::extra::invalidate_current_thread_spans();
    facts
}

fn module(items: &[Item], path: &str, guarded: bool, facts: &mut Facts) {
    let (mut values, mut types) = (Definitions::new(path), Definitions::new(path));
    for item in items {
        match item {
            Item::Fn(item) => define(&mut values, &item.sig.ident, &item.attrs, facts),
            Item::Const(item) => define(&mut values, &item.ident, &item.attrs, facts),
            Item::Static(item) => define(&mut values, &item.ident, &item.attrs, facts),
            Item::Struct(item) => define(&mut types, &item.ident, &item.attrs, facts),
            Item::Enum(item) => define(&mut types, &item.ident, &item.attrs, facts),
            Item::Trait(item) => define(&mut types, &item.ident, &item.attrs, facts),
            Item::Type(item) => define(&mut types, &item.ident, &item.attrs, facts),
            Item::Impl(block) if is_plain(&block.attrs) => {
                let mut methods = Definitions::new(format!("{path}impl"));
                for item in &block.items {
                    if let ImplItem::Fn(method) = item {
                        define(&mut methods, &method.sig.ident, &method.attrs, facts);
                    }
                }
            }
            Item::Mod(item) => {
                define(&mut types, &item.ident, &item.attrs, facts);
                let target = format!("{path}{}", item.ident.to_string().trim_start_matches("r#"));
                let guarded = guarded || !item.attrs.iter().all(is_unconditional);
                match &item.content {
                    Some((_, items)) => module(items, &format!("{target}/"), guarded, facts),
                    None => {
                        let line = item.ident.span().start().line;
                        facts.imports.push(Import {
                            target,
                            names: Vec::new(),
                            line,
                            guarded,
                        });
                    }
                }
            }
            _ => {}
        }
    }
}

fn define(scope: &mut Definitions, name: &Ident, attributes: &[Attribute], facts: &mut Facts) {
    if name != "_" && attributes.iter().all(is_unconditional) {
        facts
            .duplicates
            .extend(scope.define(&name.to_string(), name.span().start().line));
    }
}

fn is_plain(attributes: &[Attribute]) -> bool {
    attributes.iter().all(is_inert)
}

/// Whether the attribute is known to leave its item as it is. An unknown one may be a condition, or
/// a macro that renames the item.
fn is_inert(attribute: &Attribute) -> bool {
    const INERT: &str = "doc derive test inline allow expect warn deny must_use repr serde ignore \
        should_panic deprecated non_exhaustive macro_use track_caller";
    let last = attribute.path().segments.last();
    last.is_some_and(|segment| listed(INERT, &segment.ident.to_string()))
}

/// Whether the item exists regardless of the attribute. `cfg(test)` counts as unconditional, since
/// tests are built too.
fn is_unconditional(attribute: &Attribute) -> bool {
    let is_cfg_test = attribute.path().is_ident("cfg")
        && attribute
            .parse_args::<Ident>()
            .is_ok_and(|name| name == "test");
    is_cfg_test || is_inert(attribute)
}
