//! The errors that Python raises when it compiles a file that parses.

use std::cell::RefCell;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Comprehension, Expr, PythonVersion, Stmt};
use ruff_python_parser::semantic_errors::{
    LazyImportContext, SemanticSyntaxChecker, SemanticSyntaxContext, SemanticSyntaxError,
};
use ruff_text_size::TextRange;

pub fn first_error(text: &str, module: &[Stmt]) -> Option<SemanticSyntaxError> {
    let mut walker = SyntaxChecker {
        checker: SemanticSyntaxChecker::new(),
        context: CompileContext {
            text,
            scopes: Vec::new(),
            in_loop: false,
            error: RefCell::default(),
        },
    };
    walker.visit_body(module);
    walker.context.error.into_inner()
}

#[derive(Clone, Copy, PartialEq)]
enum ScopeKind {
    Class,
    Function { is_async: bool },
    Comprehension,
    Generator,
}

struct CompileContext<'a> {
    text: &'a str,
    /// Empty at the top level.
    scopes: Vec<ScopeKind>,
    in_loop: bool,
    error: RefCell<Option<SemanticSyntaxError>>,
}

struct SyntaxChecker<'a> {
    checker: SemanticSyntaxChecker,
    context: CompileContext<'a>,
}

impl SyntaxChecker<'_> {
    fn inside(&mut self, scope: ScopeKind, visit: impl FnOnce(&mut Self)) {
        self.context.scopes.push(scope);
        let in_loop = std::mem::take(&mut self.context.in_loop);
        visit(self);
        self.context.in_loop = in_loop;
        self.context.scopes.pop();
    }

    fn repeat(&mut self, head: &Expr, body: &[Stmt], otherwise: &[Stmt]) {
        self.visit_expr(head);
        let in_loop = std::mem::replace(&mut self.context.in_loop, true);
        self.visit_body(body);
        self.context.in_loop = in_loop;
        self.visit_body(otherwise);
    }

    /// Visits a comprehension. Python evaluates its first iterable in the enclosing scope.
    fn comprehension(&mut self, scope: ScopeKind, loops: &[Comprehension], items: &[&Expr]) {
        for source in loops.iter().take(1) {
            self.visit_expr(&source.iter);
        }
        self.inside(scope, |walker| {
            items.iter().for_each(|item| walker.visit_expr(item))
        });
    }
}

impl Visitor<'_> for SyntaxChecker<'_> {
    fn visit_stmt(&mut self, statement: &Stmt) {
        self.checker.visit_stmt(statement, &self.context);
        match statement {
            Stmt::FunctionDef(function) => {
                let scope = ScopeKind::Function {
                    is_async: function.is_async,
                };
                self.inside(scope, |walker| walker.visit_body(&function.body));
            }
            Stmt::ClassDef(class) => {
                self.inside(ScopeKind::Class, |walker| walker.visit_body(&class.body))
            }
            Stmt::For(each) => self.repeat(&each.iter, &each.body, &each.orelse),
            Stmt::While(each) => self.repeat(&each.test, &each.body, &each.orelse),
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &Expr) {
        self.checker.visit_expr(expression, &self.context);
        match expression {
            Expr::Lambda(lambda) => self
                .inside(ScopeKind::Function { is_async: false }, |walker| {
                    walker.visit_expr(&lambda.body)
                }),
            Expr::Generator(each) => {
                self.comprehension(ScopeKind::Generator, &each.generators, &[&each.elt])
            }
            Expr::ListComp(each) => {
                self.comprehension(ScopeKind::Comprehension, &each.generators, &[&each.elt])
            }
            Expr::SetComp(each) => {
                self.comprehension(ScopeKind::Comprehension, &each.generators, &[&each.elt])
            }
            Expr::DictComp(each) => {
                self.comprehension(ScopeKind::Comprehension, &each.generators, &[&each.value])
            }
            _ => visitor::walk_expr(self, expression),
        }
    }
}

impl CompileContext<'_> {
    /// The innermost scope that is not a comprehension.
    fn owner(&self) -> Option<ScopeKind> {
        self.scopes
            .iter()
            .copied()
            .rfind(|&scope| scope != ScopeKind::Comprehension)
    }
}

/// Where an answer would need the file's bindings, these methods give the answer that raises no
/// error.
impl SemanticSyntaxContext for CompileContext<'_> {
    fn future_annotations_or_stub(&self) -> bool {
        false
    }

    fn lazy_import_context(&self) -> Option<LazyImportContext> {
        None
    }

    fn python_version(&self) -> PythonVersion {
        PythonVersion::from((3, super::NEWEST))
    }

    fn source(&self) -> &str {
        self.text
    }

    fn global(&self, _: &str) -> Option<TextRange> {
        None
    }

    fn has_nonlocal_binding(&self, _: &str) -> bool {
        true
    }

    fn in_async_context(&self) -> bool {
        self.owner() == Some(ScopeKind::Function { is_async: true })
    }

    fn in_await_allowed_context(&self) -> bool {
        !matches!(self.owner(), None | Some(ScopeKind::Class))
    }

    fn in_yield_allowed_context(&self) -> bool {
        self.in_function_scope()
    }

    fn in_sync_comprehension(&self) -> bool {
        false
    }

    fn in_class_body_comprehension(&self) -> bool {
        false
    }

    fn in_module_scope(&self) -> bool {
        self.scopes.is_empty()
    }

    fn in_function_scope(&self) -> bool {
        matches!(self.scopes.last(), Some(ScopeKind::Function { .. }))
    }

    fn in_generator_context(&self) -> bool {
        self.owner() == Some(ScopeKind::Generator)
    }

    fn in_notebook(&self) -> bool {
        false
    }

    fn report_semantic_error(&self, error: SemanticSyntaxError) {
        self.error.borrow_mut().get_or_insert(error);
    }

    fn in_loop_context(&self) -> bool {
        self.in_loop
    }

    fn is_bound_parameter(&self, _: &str) -> bool {
        false
    }
}
