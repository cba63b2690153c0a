//! Python's scopes: which names a file binds, uses and imports. The order of statements is
//! ignored, so a name is unbound only when no scope that its use can see ever binds it.

use std::collections::HashSet;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, ExceptHandler, Expr, Pattern, Stmt};
use ruff_python_stdlib::builtins::is_python_builtin;
use ruff_text_size::Ranged;

use crate::base::ascii::re;
use crate::base::text::{listed, mentions};
use crate::lang::Source;
use crate::lang::facts::{Facts, Import, Use};

/// Names that type checkers or Windows provide, beside today's builtins.
const ALSO_PROVIDED: &str = "reveal_type reveal_locals frozendict WindowsError";

fn is_builtin(name: &str) -> bool {
    let is_dunder = name.starts_with("__") && name.ends_with("__");
    is_dunder || is_python_builtin(name, super::NEWEST, false) || listed(ALSO_PROVIDED, name)
}

/// Whether the file may bind names through `globals()` or the like. A mere lookup does not count.
fn may_bind_unseen(source: &Source) -> bool {
    let lookups = re!(r"globals\(\)(?:\.(?:get|items|keys|values)\(|\[[^\]\n]*\](?: *[^ =]|\n))");
    let uses = source.text.matches("globals()").count();
    source.code_mentions(&["globals()"]) && uses > lookups.all(&source.text).count()
        || source.code_mentions(&["locals().update", "vars().update", "global_enum"])
}

/// Whether the file may add a module to `sys.modules`, or change its own entry there. Looking
/// another module up does neither.
pub(super) fn may_change_modules(source: &Source) -> bool {
    if !source.code_mentions(&["sys.modules"]) {
        return false;
    }
    let code = source.code_in(0..source.text.len());
    let lookups = re!(r"(?x) \bin\ sys\.modules\b
        | sys\.modules (?: \[[^\]\n]*\] | \.get\([^)\n]*\) ) [\w.]* \ * (?:[^\w.=\ ]|\ \w|==|$)");
    // A key such as `__name__` may lead to the file's own module.
    let of_others = lookups
        .all(&code)
        .filter(|(_, found)| !found.contains("__"));
    code.matches("sys.modules").count() > of_others.count() || code.contains("setattr(")
}

struct Namespace<'a> {
    /// The names that the scope declares `global`.
    globals: HashSet<&'a str>,
    parent: usize,
    is_class: bool,
    names: HashSet<&'a str>,
}

struct Binder<'a> {
    source: &'a Source,
    scopes: Vec<Namespace<'a>>,
    current: usize,
    uses: Vec<(usize, &'a ast::ExprName)>,
    imports: Vec<Import>,
    /// How many enclosing blocks expect an import, or a name, to be missing.
    import_guards: usize,
    name_guards: usize,
    /// The file may bind names that no statement shows, through a star import, `globals()` or
    /// `exec`.
    open: bool,
}

pub(super) fn resolve<'a>(source: &'a Source, module: &'a [Stmt]) -> Facts {
    let mut names = Binder {
        source,
        scopes: vec![Namespace {
            parent: 0,
            is_class: false,
            names: HashSet::new(),
            globals: HashSet::new(),
        }],
        current: 0,
        uses: Vec::new(),
        imports: Vec::new(),
        import_guards: 0,
        name_guards: 0,
        open: may_bind_unseen(source),
    };
    names.visit_body(module);
    let unbound = names
        .uses
        .iter()
        .filter(|(scope, name)| !names.open && !names.sees(*scope, &name.id));
    let unbound = unbound.map(|(_, name)| Use::of_value(&name.id, names.line(*name)));
    let bound: HashSet<String> = names.scopes[0]
        .names
        .iter()
        .map(|name| name.to_string())
        .collect();
    let listable = !names.open && !bound.contains("__getattr__") && !may_change_modules(source);
    let mut unbound: Vec<_> = unbound.collect();
    // In a package, `__all__` may also name its modules.
    let is_package = source.path.ends_with("__init__.py");
    let must_be_bound =
        |name: &str| listable && (!is_package || name.starts_with(char::is_uppercase));
    for name in module.iter().flat_map(public_names) {
        let text = name.value.to_str();
        if must_be_bound(text) && !names.sees(0, text) {
            unbound.push(Use::of_value(text, names.line(name)));
        }
    }
    Facts {
        unbound,
        exports: listable.then(|| bound.clone()),
        bound,
        imports: names.imports,
        ..Facts::default()
    }
}

/// The names that a statement lists in `__all__`.
fn public_names(statement: &Stmt) -> Vec<&ast::ExprStringLiteral> {
    let is_all = |target: &Expr| {
        target
            .as_name_expr()
            .is_some_and(|name| name.id == "__all__")
    };
    let items = match statement
        .as_assign_stmt()
        .filter(|list| list.targets.iter().any(is_all))
        .map(|list| &*list.value)
    {
        Some(Expr::List(list)) => &list.elts[..],
        Some(Expr::Tuple(list)) => &list.elts[..],
        _ => &[],
    };
    items
        .iter()
        .filter_map(Expr::as_string_literal_expr)
        .collect()
}

impl<'a> Binder<'a> {
    fn sees(&self, start: usize, name: &str) -> bool {
        let mut at = start;
        loop {
            let scope = &self.scopes[at];
            if (at == start || !scope.is_class) && scope.names.contains(name) {
                return true;
            }
            if at == 0 {
                return is_builtin(name);
            }
            at = scope.parent;
        }
    }

    fn line(&self, node: impl Ranged) -> usize {
        self.source.line_at(node.start().to_usize())
    }

    fn bind(&mut self, name: &'a str) {
        let is_global = self.scopes[self.current].globals.contains(name);
        self.scopes[if is_global { 0 } else { self.current }]
            .names
            .insert(name);
    }

    fn in_scope(&mut self, is_class: bool, visit: impl FnOnce(&mut Self)) {
        let parent = self.current;
        self.current = self.scopes.len();
        self.scopes.push(Namespace {
            parent,
            is_class,
            names: HashSet::new(),
            globals: HashSet::new(),
        });
        visit(self);
        self.current = parent;
    }

    fn function(&mut self, parameters: Option<&'a ast::Parameters>, body: impl FnOnce(&mut Self)) {
        parameters.inspect(|parameters| self.visit_parameters(parameters));
        self.in_scope(false, |names| {
            parameters
                .into_iter()
                .flatten()
                .for_each(|parameter| names.bind(parameter.name()));
            body(names);
        });
    }

    fn import(&mut self, target: String, names: Vec<String>, statement: &Stmt) {
        let (line, guarded) = (self.line(statement), self.import_guards > 0);
        self.imports.push(Import {
            target,
            names,
            line,
            guarded,
        });
    }

    /// Visits a statement whose blocks may not run, or may fail, without harm.
    fn guarded(&mut self, statement: &'a Stmt, guards_names: bool) {
        self.import_guards += 1;
        self.name_guards += usize::from(guards_names);
        visitor::walk_stmt(self, statement);
        self.name_guards -= usize::from(guards_names);
        self.import_guards -= 1;
    }

    fn text(&self, node: impl Ranged) -> &'a str {
        &self.source.text[node.range().to_std_range()]
    }
}

impl<'a> Visitor<'a> for Binder<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(it) => {
                self.bind(&it.name);
                for decorator in &it.decorator_list {
                    self.visit_decorator(decorator);
                }
                if let Some(parameters) = &it.type_params {
                    self.visit_type_params(parameters);
                }
                if let Some(annotation) = &it.returns {
                    self.visit_annotation(annotation);
                }
                self.function(Some(&it.parameters), |names| names.visit_body(&it.body));
            }
            Stmt::ClassDef(it) => {
                self.bind(&it.name);
                for decorator in &it.decorator_list {
                    self.visit_decorator(decorator);
                }
                if let Some(parameters) = &it.type_params {
                    self.visit_type_params(parameters);
                }
                if let Some(bases) = &it.arguments {
                    self.visit_arguments(bases);
                }
                self.in_scope(true, |names| names.visit_body(&it.body));
            }
            Stmt::Global(it) => self.scopes[self.current]
                .globals
                .extend(it.names.iter().map(|name| name.as_str())),
            // `name += 1` on a global is a use, since the name must be bound already.
            Stmt::AugAssign(it)
                if let Expr::Name(name) = &*it.target
                    && self.scopes[self.current].globals.contains(name.id.as_str()) =>
            {
                self.uses.push((self.current, name));
                self.visit_expr(&it.value);
            }
            Stmt::Import(it) => {
                for alias in &it.names {
                    let name = alias.asname.as_ref().unwrap_or(&alias.name);
                    self.bind(name.split('.').next().unwrap_or_default());
                    self.import(alias.name.to_string(), Vec::new(), statement);
                }
            }
            Stmt::ImportFrom(it) => {
                self.open |= it.names.iter().any(|alias| alias.name.as_str() == "*");
                for alias in &it.names {
                    self.bind(alias.asname.as_ref().unwrap_or(&alias.name));
                }
                let module = it.module.as_ref().map_or("", |module| module.as_str());
                let names = it
                    .names
                    .iter()
                    .map(|alias| alias.name.to_string())
                    .filter(|name| name != "*");
                self.import(
                    ".".repeat(it.level as usize) + module,
                    names.collect(),
                    statement,
                );
            }
            Stmt::Try(it) if !it.handlers.is_empty() => {
                let guards_names =
                    it.handlers
                        .iter()
                        .any(|ExceptHandler::ExceptHandler(handler)| {
                            handler
                                .type_
                                .as_deref()
                                .is_some_and(|caught| self.text(caught).contains("NameError"))
                        });
                self.guarded(statement, guards_names);
            }
            Stmt::With(it) => {
                let guards_names = it
                    .items
                    .iter()
                    .any(|item| self.text(item).contains("NameError"));
                self.guarded(statement, guards_names);
            }
            Stmt::If(it) if !self.text(&*it.test).ends_with("TYPE_CHECKING") => {
                self.guarded(
                    statement,
                    mentions(self.text(&*it.test), &["locals()", "dir()", "vars()"]),
                );
            }
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if name.ctx.is_store() => self.bind(&name.id),
            Expr::Name(name) => {
                self.open |= self.current == 0 && matches!(name.id.as_str(), "exec" | "execfile");
                if self.name_guards == 0 {
                    self.uses.push((self.current, name));
                }
            }
            Expr::Lambda(it) => {
                self.function(it.parameters.as_deref(), |names| names.visit_expr(&it.body))
            }
            _ => visitor::walk_expr(self, expression),
        }
    }

    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(it) = handler;
        if let Some(name) = &it.name {
            self.bind(name);
        }
        visitor::walk_except_handler(self, handler);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        let name = match pattern {
            Pattern::MatchAs(it) => &it.name,
            Pattern::MatchStar(it) => &it.name,
            Pattern::MatchMapping(it) => &it.rest,
            _ => &None,
        };
        if let Some(name) = name {
            self.bind(name);
        }
        visitor::walk_pattern(self, pattern);
    }

    /// A type parameter is visible in nested scopes, a class's included.
    fn visit_type_param(&mut self, parameter: &'a ast::TypeParam) {
        self.scopes[0].names.insert(parameter.name());
        visitor::walk_type_param(self, parameter);
    }
}
