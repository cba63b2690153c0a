//! Java, with JUnit and TestNG.

use tree_sitter::Node;

use crate::base::ascii::re;
use crate::lang::brackets::{Lexer, Lexicon};
use crate::lang::description::{Grammar, Recognition};
use crate::lang::functions::Function;
use crate::lang::suppressions::{self, Directive, Reach};
use crate::lang::testing::{self, Skips, Tests, Title};
use crate::lang::{Feature, Kind, Language, Source, breakage, regions};

pub static JAVA: Language = Language {
    name: "java",
    family: "java",
    includes: &[],
    kind: Kind::Program,
    features: &[Feature::BareWordsAreNames],
    recognition: Recognition {
        aliases: "",
        extensions: "java",
        file_names: "",
        interpreters: "",
        content: None,
    },
    grammar: Some(Grammar {
        parser: || tree_sitter_java::LANGUAGE.into(),
        strings: "string_literal character_literal",
        interpolations: "",
        functions: "method_declaration constructor_declaration",
        anonymous_functions: "",
        namers: "",
        scopes: "class_declaration interface_declaration",
        wrappers: "",
        decorators: "",
        pattern_hole: '$',
        pattern_frame: None,
    }),
    regions: regions::by_grammar,
    exact_parser: None,
    breakage: Some(|old, new, _| Ok(breakage::by_brackets_or_grammar(old, new, &LEXICON))),
    redefinitions: None,
    embedded: None,
    names: None,
    modules: None,
    tests: Some(&TESTS),
    breakpoints: None,
    suppressions: &[ALL_WARNINGS_OFF],
};

pub(super) static ALL_WARNINGS_OFF: Directive = Directive {
    reach: Reach::Line,
    hints: &["SuppressWarnings"],
    pattern: re!(r#"^@SuppressWarnings\("all"\)$"#),
    holds: suppressions::anywhere,
};

pub static LEXICON: Lexicon = Lexicon {
    has_preprocessor: false,
    skip_own_literal: skip_text_block,
};

static TESTS: Tests = Tests {
    hints: &["Test"],
    frameworks: None,
    declaration_hints: &["Test", "test"],
    declared: Some(title),
    called: None,
    module_mark: None,
    skips: Skips {
        hints: &["disabled", "ignore", "enabled", "assume", "abort"],
        header: re!(r"@(?:\w+\.)*(?:Disabled|Ignore)\b|\benabled *= *false"),
        condition: None,
        statement: Some(re!(
            r"^(?:\w+\.)*(?:assumeTrue\(false|assumeFalse\(true|abort\()"
        )),
        file: None,
    },
    focus: None,
    assertion_nodes: "assert_statement throw_statement method_invocation",
    cannot_fail,
};

fn title(source: &Source, function: &Function) -> Option<Title> {
    let annotation = re!(r"@(?:\w+\.)*(?:Parameterized|Repeated)?Test\b");
    let header = source.code_in(function.header.clone());
    annotation.is_match(&header).then(|| Title::of(function))
}

/// Whether a `try` swallows a failed assertion. In Java that is an `Error`, so `catch (Exception
/// e)` does not.
fn cannot_fail(source: &Source, node: Node) -> bool {
    testing::drops_failure(source, node, |handler| !handler.contains("Exception"))
}

fn skip_text_block(lexer: &mut Lexer) -> Option<bool> {
    const QUOTES: &[u8] = b"\"\"\"";
    if !lexer.rest().starts_with(QUOTES) {
        return Some(false);
    }
    lexer.advance(QUOTES.len());
    while !lexer.rest().starts_with(QUOTES) {
        let is_escape = *lexer.rest().first()? == b'\\';
        lexer.advance(if is_escape { 2 } else { 1 });
    }
    lexer.advance(QUOTES.len());
    Some(true)
}
