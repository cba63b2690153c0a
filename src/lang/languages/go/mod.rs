//! Go, with its own tests and Ginkgo.

mod names;

use crate::base::ascii::re;
use crate::base::text::listed;
use crate::lang::brackets::{Lexer, Lexicon};
use crate::lang::description::{Grammar, Recognition};
use crate::lang::functions::{Function, Redefinitions};
use crate::lang::marks::{self, Marks};
use crate::lang::pattern::Frame;
use crate::lang::suppressions::{self, Directive, Reach};
use crate::lang::testing::{self, Calls, Skips, Tests, Title};
use crate::lang::{Feature, Kind, Language, Source, breakage, regions};

pub static GO: Language = Language {
    name: "go",
    family: "go",
    includes: &[],
    kind: Kind::Program,
    features: &[Feature::BareWordsAreNames],
    recognition: Recognition {
        aliases: "golang",
        extensions: "go",
        file_names: "",
        interpreters: "",
        content: None,
    },
    grammar: Some(Grammar {
        parser: || tree_sitter_go::LANGUAGE.into(),
        strings: "raw_string_literal interpreted_string_literal rune_literal",
        interpolations: "",
        functions: "function_declaration method_declaration",
        anonymous_functions: "",
        namers: "",
        scopes: "",
        wrappers: "statement_list",
        decorators: "",
        pattern_hole: 'µ',
        pattern_frame: Some(frame_call),
    }),
    regions: regions::by_grammar,
    exact_parser: None,
    breakage: Some(|old, new, _| Ok(breakage::by_brackets_or_grammar(old, new, &LEXICON))),
    redefinitions: Some(Redefinitions {
        starts_function: |line| line.starts_with("func "),
        is_meant: |_, duplicate| listed("init _", &duplicate.name),
    }),
    embedded: None,
    names: Some(&names::Packages),
    modules: None,
    tests: Some(&TESTS),
    breakpoints: Some(Marks {
        hints: &["runtime.Breakpoint"],
        pattern: re!(r"\b(runtime\.Breakpoint)\(\)"),
        confirm: marks::always,
    }),
    suppressions: &[
        Directive {
            reach: Reach::File,
            hints: &["nolint"],
            pattern: re!(r"^(nolint(?::all)?)\s*(?:$|//)"),
            holds: suppressions::above_the_code,
        },
        Directive {
            reach: Reach::Line,
            hints: &["nolint", "nosec"],
            pattern: re!(r"^(?:nolint|nosec)$"),
            holds: suppressions::anywhere,
        },
    ],
};

pub static LEXICON: Lexicon = Lexicon {
    has_preprocessor: false,
    skip_own_literal: skip_raw_string,
};

static TESTS: Tests = Tests {
    hints: &["Test", "It("],
    frameworks: Some(&[]),
    declaration_hints: &["Test", "test", "It(", "t.Run"],
    declared: Some(title),
    called: Some(Calls {
        calls: "call_expression",
        functions: "func_literal",
        conditions: "if_statement binary_expression",
        receivers: "t",
        subtests: "t.Run",
        needs_title: true,
    }),
    module_mark: None,
    skips: Skips {
        hints: &["skip", "it(", "describe(", "context(", "when("],
        header: re!(r"^[XP](?:It|Describe|Context|When)\b"),
        condition: None,
        statement: Some(re!(r"^(?:\w+|\w+\.T\(\))\.Skip(?:f|Now)?\(")),
        file: None,
    },
    focus: Some(Marks {
        hints: &["FIt", "FDescribe", "FContext", "FWhen", "FEntry"],
        pattern: re!(r"\b(F(?:It|Describe|DescribeTable|Context|When|Entry))\(\s+,"),
        confirm: testing::is_focus,
    }),
    assertion_nodes: "call_expression",
    cannot_fail: |_, _| false,
};

fn title(_: &Source, function: &Function) -> Option<Title> {
    let is_test = function.name.starts_with("Test") && function.name != "TestMain";
    is_test.then(|| Title::of(function))
}

/// At the top of a file `a.b(c)` is a conversion, so a call gets a function around it.
fn frame_call(pattern: &str) -> Option<Frame> {
    let text = format!("func _() {{\n{pattern}\n}}");
    let is_call = re!(r"^[\w.$]+\(.*\)$").is_match(pattern);
    is_call.then_some(Frame {
        text,
        kind: "call_expression",
    })
}

fn skip_raw_string(lexer: &mut Lexer) -> Option<bool> {
    let is_raw = lexer.rest().starts_with(b"`");
    if is_raw {
        lexer.skip_past(1, b"`")?;
    }
    Some(is_raw)
}
