//! JavaScript and TypeScript, through Oxc.

use std::collections::HashSet;

use oxc_allocator::Allocator;
use oxc_ast::ast::{self, ClassElement, Expression, ImportDeclarationSpecifier, Statement};
use oxc_ast_visit::{Visit, walk};
use oxc_diagnostics::OxcDiagnostic;
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_semantic::{Scoping, SemanticBuilder};
use oxc_span::{GetSpan, SourceType, Span};

use crate::base::ascii::re;
use crate::base::path;
use crate::base::text::{listed, mentions};
use crate::lang::Source;
use crate::lang::facts::{Definitions, Duplicate, Facts, Import, Usage, Use};

pub fn of(source: &Source) -> Facts {
    // Qt's scripts have directives of their own.
    if source.path.ends_with(".js")
        && mentions(&source.text, &[".pragma ", ".import "])
        && re!(r"(?m)^\.(?:pragma library|import [\w\x22])").is_match(&source.text)
    {
        return Facts::default();
    }
    let named =
        SourceType::from_path(&source.path).unwrap_or_else(|_| match source.language.name {
            "typescript" => SourceType::ts(),
            "tsx" => SourceType::tsx(),
            _ => SourceType::unambiguous(),
        });
    let dialect = named.with_jsx(named.is_javascript());
    let memory = Allocator::default();
    let options = ParseOptions {
        allow_return_outside_function: true,
        parse_regular_expression: true,
        ..ParseOptions::default()
    };
    let mut first_error = None;
    // The extension does not always say whether a file is a module or a script.
    for dialect in [
        dialect,
        dialect.with_module(true),
        dialect.with_script(true),
    ] {
        let parsed = Parser::new(&memory, &source.text, dialect)
            .with_options(options)
            .parse();
        let facts = match parsed.diagnostics.errors().next() {
            Some(error) => broken(source, error),
            None => analyse(source, &parsed),
        };
        if facts.error.is_none() {
            return facts;
        }
        first_error.get_or_insert(facts);
    }
    first_error.unwrap_or_default()
}

fn broken(source: &Source, error: &OxcDiagnostic) -> Facts {
    let primary = error
        .labels
        .iter()
        .find(|label| label.primary())
        .or(error.labels.first());
    Facts::broken(
        source.line_at(primary.map_or(0, |label| label.offset() as usize)),
        &error.message,
    )
}

/// Whether the source is the script of a Vue or Svelte component, to which the compiler adds
/// declarations.
fn is_embedded(source: &Source) -> bool {
    listed("vue svelte", path::extension(&source.path))
}

fn analyse<'a>(source: &Source, parsed: &'a ParserReturn<'a>) -> Facts {
    let built = SemanticBuilder::new()
        .with_check_syntax_error(true)
        .build(&parsed.program);
    let is_redeclaration = |error: &&OxcDiagnostic| error.message.contains("already been declared");
    let is_complete =
        !is_embedded(source) && !parsed.program.source_type.is_typescript_definition();
    if let Some(error) = built
        .diagnostics
        .errors()
        .find(|error| !is_redeclaration(error) && is_complete)
    {
        return broken(source, error);
    }
    let scoping = built.semantic.scoping();
    let mut walker = Walker {
        source,
        scoping,
        facts: Facts::default(),
        guards: 0,
        component: None,
    };
    walker.visit_program(&parsed.program);
    let mut facts = walker.facts;
    if is_embedded(source) {
        // Each of a component's scripts has a scope of its own.
        facts.duplicates.clear();
    }
    for error in built
        .diagnostics
        .errors()
        .filter(|error| is_redeclaration(error) && !is_embedded(source))
    {
        let mut lines: Vec<_> = error
            .labels
            .iter()
            .map(|label| source.line_at(label.offset() as usize))
            .collect();
        lines.sort_unstable();
        if let (Some(name), &[first_line, line]) = (error.message.split('`').nth(1), &lines[..])
            && !facts.duplicates.iter().any(|known| known.line == line)
        {
            facts.duplicates.push(Duplicate {
                name: name.to_owned(),
                scope: String::new(),
                line,
                first_line,
            });
        }
    }
    let top_level = scoping.iter_bindings_in(scoping.root_scope_id());
    facts.bound = top_level
        .map(|symbol| scoping.symbol_name(symbol).to_owned())
        .collect();
    facts.exports = exports(source, parsed);
    facts
}

/// `None` when a star, CommonJS or an ambient declaration may export more than the file names.
fn exports(source: &Source, parsed: &ParserReturn) -> Option<HashSet<String>> {
    let record = &parsed.module_record;
    let open = !record.star_export_entries.is_empty()
        || is_embedded(source)
        || !record.has_module_syntax
        || parsed.program.source_type.is_typescript_definition()
        || source.code_mentions(&["module.exports", "exports.", "export =", "declare module"]);
    let mut names: HashSet<_> = record
        .exported_bindings
        .keys()
        .map(|name| name.to_string())
        .collect();
    let mut entries = record.local_export_entries.iter();
    if entries.any(|entry| entry.export_name.is_default())
        || mentions(&source.text, &["export default", "as default"])
    {
        names.insert("default".to_owned());
    }
    names.extend(documented_types(parsed));
    (!open).then_some(names)
}

/// A type that a JSDoc comment defines is exported.
fn documented_types(parsed: &ParserReturn) -> Vec<String> {
    let mut names = Vec::new();
    for comment in &parsed.program.comments {
        let text = comment.span.source_text(parsed.program.source_text);
        if mentions(text, &["@typedef", "@callback"]) {
            let defined = re!(r"(?:\}|@typedef|@callback)[\s*]*([\w$]+)").all(text);
            names.extend(defined.map(|(_, name)| name.to_owned()));
        }
    }
    names
}

/// Whether the line above says that the compiler's complaint about this one is expected.
pub fn is_excused(source: &Source, line: usize) -> bool {
    mentions(
        source.line(line - 1),
        &["@ts-ignore", "@ts-expect-error", "no-undef"],
    ) || source.line(line).contains("no-undef")
}

struct Walker<'s> {
    source: &'s Source,
    scoping: &'s Scoping,
    facts: Facts,
    /// How many `try` blocks, conditions and callbacks are open.
    guards: usize,
    /// The name of the JSX element that was entered last.
    component: Option<Span>,
}

impl Walker<'_> {
    fn line(&self, span: Span) -> usize {
        self.source.line_at(span.start as usize)
    }

    fn import(&mut self, target: &ast::StringLiteral, names: Vec<String>) {
        let (line, guarded) = (
            self.line(target.span),
            self.guards > 0 || is_excused(self.source, self.line(target.span)),
        );
        self.facts.imports.push(Import {
            target: target.value.to_string(),
            names,
            line,
            guarded,
        });
    }

    fn guarded(&mut self, visit: impl FnOnce(&mut Self)) {
        self.guards += 1;
        visit(self);
        self.guards -= 1;
    }
}

impl<'a> Visit<'a> for Walker<'_> {
    fn visit_identifier_reference(&mut self, name: &ast::IdentifierReference<'a>) {
        let reference = name
            .reference_id
            .get()
            .map(|id| self.scoping.get_reference(id));
        let Some(reference) = reference.filter(|reference| reference.symbol_id().is_none()) else {
            return;
        };
        let after = &self.source.text[name.span.end as usize..];
        let usage = if !reference.is_value() {
            Usage::Type
        } else if self.component == Some(name.span) {
            Usage::Component
        } else if after.starts_with('(') {
            Usage::Call
        } else {
            Usage::Value
        };
        self.facts.unbound.push(Use {
            name: name.name.to_string(),
            line: self.line(name.span),
            usage,
        });
    }

    fn visit_jsx_element_name(&mut self, it: &ast::JSXElementName<'a>) {
        self.component = Some(it.span());
        walk::walk_jsx_element_name(self, it);
    }

    /// Skips `typeof name`, which is how code checks whether a name exists.
    fn visit_unary_expression(&mut self, it: &ast::UnaryExpression<'a>) {
        if !(it.operator.is_typeof() && matches!(it.argument, Expression::Identifier(_))) {
            walk::walk_unary_expression(self, it);
        }
    }

    fn visit_statements(&mut self, block: &oxc_allocator::Vec<'a, Statement<'a>>) {
        let mut functions = Definitions::new("");
        for statement in block {
            let function = match statement {
                Statement::FunctionDeclaration(function) => function,
                Statement::ExportDeclaration(export) => match &export.declaration {
                    ast::Declaration::FunctionDeclaration(function) => function,
                    _ => continue,
                },
                _ => continue,
            };
            if let (Some(id), Some(_)) = (&function.id, &function.body) {
                self.facts
                    .duplicates
                    .extend(functions.define(&id.name, self.line(id.span)));
            }
        }
        walk::walk_statements(self, block);
    }

    fn visit_class(&mut self, class: &ast::Class<'a>) {
        let name = class.id.as_ref().map_or("", |id| id.name.as_str());
        let mut members = [Definitions::new(name), Definitions::new(name)];
        for element in &class.body.body {
            if let ClassElement::MethodDefinition(method) = element
                && !method.kind.is_accessor()
                && method.value.body.is_some()
                && let Some(name) = method.key.static_name()
            {
                let line = self.line(method.key.span());
                self.facts
                    .duplicates
                    .extend(members[usize::from(method.r#static)].define(&name, line));
            }
        }
        walk::walk_class(self, class);
    }

    fn visit_import_declaration(&mut self, it: &ast::ImportDeclaration<'a>) {
        let names = it
            .specifiers
            .iter()
            .flatten()
            .filter_map(|specifier| match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(it) => {
                    Some(it.imported.name().to_string())
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some("default".to_owned()),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
            });
        // With import attributes, the target is not loaded as a script, so its exports do not
        // matter.
        self.import(
            &it.source,
            names.filter(|_| it.with_clause.is_none()).collect(),
        );
    }

    fn visit_export_from_declaration(&mut self, it: &ast::ExportFromDeclaration<'a>) {
        self.import(
            &it.source,
            it.specifiers
                .iter()
                .map(|it| it.local.name().to_string())
                .collect(),
        );
    }

    fn visit_export_all_declaration(&mut self, it: &ast::ExportAllDeclaration<'a>) {
        self.import(&it.source, Vec::new());
    }

    fn visit_import_expression(&mut self, it: &ast::ImportExpression<'a>) {
        if let Expression::StringLiteral(target) = &it.source {
            self.import(target, Vec::new());
        }
        walk::walk_import_expression(self, it);
    }

    fn visit_call_expression(&mut self, it: &ast::CallExpression<'a>) {
        if let Some(target) = it.common_js_require() {
            self.import(target, Vec::new());
        }
        let expects_failure = it
            .callee_name()
            .is_some_and(|name| matches!(name, "catch" | "expect" | "throws" | "rejects"));
        if expects_failure {
            self.guarded(|walker| walk::walk_call_expression(walker, it));
        } else {
            walk::walk_call_expression(self, it);
        }
    }

    fn visit_try_statement(&mut self, it: &ast::TryStatement<'a>) {
        self.guarded(|walker| walk::walk_try_statement(walker, it));
    }

    fn visit_if_statement(&mut self, it: &ast::IfStatement<'a>) {
        self.guarded(|walker| walk::walk_if_statement(walker, it));
    }

    fn visit_conditional_expression(&mut self, it: &ast::ConditionalExpression<'a>) {
        self.guarded(|walker| walk::walk_conditional_expression(walker, it));
    }

    fn visit_logical_expression(&mut self, it: &ast::LogicalExpression<'a>) {
        self.guarded(|walker| walk::walk_logical_expression(walker, it));
    }

    fn visit_switch_statement(&mut self, it: &ast::SwitchStatement<'a>) {
        self.guarded(|walker| walk::walk_switch_statement(walker, it));
    }
}
