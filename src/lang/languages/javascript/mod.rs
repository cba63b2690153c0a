//! JavaScript and TypeScript, with JSX.

mod aliases;
mod component;
mod facts;
mod manifest;
mod modules;
mod names;
mod workspace;

use tree_sitter::Node;

pub use component::COMPONENT;

use crate::base::ascii::re;
use crate::base::path;
use crate::base::text::{indent, mentions};
use crate::base::unknown::Answer;
use crate::lang::breakage::{self, Breakage};
use crate::lang::description::{Grammar, Recognition};
use crate::lang::marks::{Marks, Match};
use crate::lang::modules::files_above;
use crate::lang::suppressions::{self, Directive, Reach};
use crate::lang::testing::{self, Calls, Skips, Tests};
use crate::lang::{Feature, Files, Kind, Language, Source, regions, role, tree};

pub static JAVASCRIPT: Language = Language {
    name: "javascript",
    family: "javascript",
    includes: &[],
    kind: Kind::Program,
    features: &[Feature::BareWordsAreNames],
    recognition: Recognition {
        aliases: "",
        extensions: "js jsx mjs cjs",
        file_names: "",
        interpreters: "node",
        content: None,
    },
    grammar: Some(GRAMMAR),
    regions: regions::by_grammar,
    exact_parser: Some(facts::of),
    breakage: Some(unless_flow),
    redefinitions: None,
    embedded: None,
    names: Some(&names::Globals),
    modules: Some(&modules::MODULES),
    tests: Some(&TESTS),
    breakpoints: Some(Marks {
        hints: &["debugger"],
        pattern: re!(r"\bdebugger\b"),
        confirm: is_statement,
    }),
    suppressions: SUPPRESSIONS,
};

pub static TYPESCRIPT: Language = Language {
    name: "typescript",
    includes: &[&TSX],
    recognition: Recognition {
        extensions: "ts mts cts",
        interpreters: "",
        content: Some(is_run_as_typescript),
        ..JAVASCRIPT.recognition
    },
    grammar: Some(Grammar {
        parser: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        ..GRAMMAR
    }),
    breakage: Some(unless_ambient),
    ..JAVASCRIPT
};

pub static TSX: Language = Language {
    name: "tsx",
    recognition: Recognition {
        extensions: "tsx",
        interpreters: "",
        ..JAVASCRIPT.recognition
    },
    grammar: Some(Grammar {
        parser: || tree_sitter_typescript::LANGUAGE_TSX.into(),
        ..GRAMMAR
    }),
    breakage: Some(breakage::by_exact_parser),
    ..JAVASCRIPT
};

const GRAMMAR: Grammar = Grammar {
    parser: || tree_sitter_javascript::LANGUAGE.into(),
    strings: "string template_string regex jsx_text",
    interpolations: "template_substitution",
    functions: "function_declaration generator_function_declaration method_definition",
    anonymous_functions: "arrow_function function_expression",
    namers: "variable_declarator public_field_definition field_definition pair",
    scopes: "class_declaration abstract_class_declaration class module interface_declaration",
    wrappers: "",
    decorators: "decorator",
    pattern_hole: '$',
    pattern_frame: None,
};

pub(super) static SUPPRESSIONS: &[Directive] = &[
    Directive {
        reach: Reach::File,
        hints: &["@ts-nocheck", "@noflow", "-ignore-"],
        pattern: re!(
            r"(?x) ^(@ts-nocheck|@noflow)(?:\s|$) | ^(deno-lint-ignore-file)\s*(?:$|--|\#)
                | ^(biome-ignore-all\ lint):"
        ),
        holds: suppressions::anywhere,
    },
    LINTER_OFF,
    LINTER_OFF_HERE,
    Directive {
        reach: Reach::Line,
        hints: &["@ts-ignore"],
        pattern: re!(r"^@ts-ignore$"),
        holds: suppressions::anywhere,
    },
    Directive {
        reach: Reach::Line,
        hints: &["@ts-expect-error"],
        pattern: re!(r"^@ts-expect-error$"),
        // In a test, an expected type error is the assertion.
        holds: |source, _| !role::is_test(&source.path),
    },
];

pub(super) static LINTER_OFF: Directive = Directive {
    reach: Reach::File,
    hints: &["lint-disable", "tslint:disable"],
    pattern: re!(r"^((?:es|ox|style)lint-disable|tslint:disable)\s*(?:$|--)"),
    holds: switches_linter_off,
};

pub(super) static LINTER_OFF_HERE: Directive = Directive {
    reach: Reach::Line,
    hints: &["lint-disable"],
    pattern: re!(r"^(?:es|ox|style)lint-disable(?:-next)?-line$"),
    holds: suppressions::anywhere,
};

static TESTS: Tests = Tests {
    hints: &["it(", "it.", "test(", "test.", "specify(", "it (", "test ("],
    frameworks: Some(&["describe(", "expect(", "node:test", "Deno.test"]),
    declaration_hints: &["test", "Test", "it(", "it ", "it.", "specify", "scenario"],
    declared: None,
    called: Some(Calls {
        calls: "call_expression",
        functions: "arrow_function function_expression",
        conditions: "if_statement ternary_expression binary_expression switch_statement catch_clause",
        receivers: "Deno QUnit t",
        subtests: "",
        needs_title: true,
    }),
    module_mark: None,
    skips: Skips {
        hints: &[
            "skip",
            "fail",
            "ignore",
            "pending",
            "todo",
            "fixme",
            "runif",
            "xit",
            "xtest",
            "xdescribe",
            "xcontext",
            "xspecify",
            "xscenario",
        ],
        header: re!(
            r#"(?x) ^x\w+ | ^[\w.\s]*\.\s*(?:skip|todo|failing|fails|fixme|fail|ignore)\b
                | ^[\w.]*\.(?:skipIf\(true\)|runIf\(false\))
                | \b(?:skip|todo|ignore|fails):\s*(?:true\s*[,}]|["'`])"#
        ),
        condition: None,
        statement: Some(re!(
            r"(?x) ^(?:return\ )? (?: (?:this|t|ctx|context|test)\.(?:skip|fixme|todo) | pending )
                \(\s*(?:true\s*,?\s*)?\)"
        )),
        file: None,
    },
    focus: Some(Marks {
        hints: &["only", "fit", "fdescribe", "fcontext", "ftest"],
        // Strings are blanked, so a title is white space.
        pattern: re!(r"(?x) (?:^|[^\w.$])
                    ( (?:it|test|\w+Test|describe|context|suite|specify|bench|Scenario|Feature|QUnit|Deno\.test)
                      (?:\.\w+)* \.only (?:\.\w+)* ) \s* (?:[(<]|$)
                | ^\s* (fit|fdescribe|fcontext|ftest)
                    (?: \(\s{2,}, | \(\s*$ | \.each\b | \(\w[\w.]*,\ (?:async|function|\(\)) )
                | \b(?:it|test|describe|suite)\(\s*,\ ?\{[^}]*\b(only:\ ?true)
                | ^\s* (\.only)\( | ^\s* (only:\ ?true)\b"),
        confirm: is_focus,
    }),
    assertion_nodes: "throw_statement call_expression",
    cannot_fail: |source, node| {
        testing::drops_any_failure(source, node) || is_bare_expect(source, node)
    },
};

fn is_run_as_typescript(path: &str, text: &str) -> bool {
    let shebang = text.strip_prefix("#!").and_then(|rest| rest.lines().next());
    path::extension(path).is_empty()
        && shebang.is_some_and(|line| mentions(line, &["tsx", "ts-node", "-types", "deno", " bun"]))
}

fn unless_flow(old: Option<&Source>, new: &Source, files: &dyn Files) -> Answer<Option<Breakage>> {
    let Some(error) = breakage::new_error(old, new) else {
        return Ok(None);
    };
    let is_flow = mentions(&new.text, &["@flow", "@noflow"])
        || !files_above(&new.path, ".flowconfig", files)?.is_empty();
    Ok((!is_flow).then(|| Breakage::rejected(error)))
}

/// Most projects do not check their declaration files as closely as the parser does.
fn unless_ambient(old: Option<&Source>, new: &Source, _: &dyn Files) -> Answer<Option<Breakage>> {
    let Some(error) = breakage::new_error(old, new) else {
        return Ok(None);
    };
    let is_ambient = new.path.ends_with(".d.ts") && error.message.contains("ambient");
    Ok((!is_ambient).then(|| Breakage::rejected(error)))
}

/// Whether the match is a `debugger` statement, and not a property with that name.
fn is_statement(source: &Source, found: &Match) -> bool {
    let at = source.line_range(found.line).start + found.column;
    let word = source
        .tree()
        .and_then(|root| root.descendant_for_byte_range(at, at + found.name.len()));
    let parent = word.and_then(|word| word.parent());
    parent.is_some_and(|parent| parent.kind() == "debugger_statement")
}

fn switches_linter_off(source: &Source, line: usize) -> bool {
    // ESLint reads this directive only from a block comment.
    let is_unread = re!(r"^\s*//[\s/]*eslint").is_match(source.line(line));
    !is_unread && suppressions::is_never_lifted(source, line, &["lint-enable", "lint:enable"])
}

fn is_focus(source: &Source, found: &Match) -> bool {
    if found.lead().is_empty() && found.name.starts_with(['.', 'o']) {
        // The match continues a call that starts on an earlier line.
        let outer = (1..found.line)
            .rev()
            .map(|line| source.line(line))
            .find(|text| indent(text) < found.column);
        let opens_test = re!(r"\b(?:it|test|describe)(?:\((?:.*, )?\{)?\s*$");
        return outer.is_some_and(|text| opens_test.is_match(text)) && role::is_test(&source.path);
    }
    let is_own_function =
        source.facts().bound.contains(found.name) && !source.text.contains("@jest/globals");
    !is_own_function && testing::is_focus(source, found)
}

/// `expect(value);` checks nothing until a matcher follows.
fn is_bare_expect(source: &Source, node: Node<'_>) -> bool {
    if node.kind() != "expression_statement" {
        return false;
    }
    let callee = node
        .named_child(0)
        .and_then(|call| call.child_by_field_name("function"));
    callee.is_some_and(|callee| tree::text(callee, &source.text) == "expect")
        && !source.text.contains("function expect")
}
