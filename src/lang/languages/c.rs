//! C and C++, with GoogleTest.

use crate::base::ascii::re;
use crate::lang::brackets::{Lexer, Lexicon};
use crate::lang::description::{Grammar, Recognition};
use crate::lang::functions::Function;
use crate::lang::suppressions::{self, Directive, Reach};
use crate::lang::testing::{self, Skips, Tests, Title};
use crate::lang::{Feature, Kind, Language, Source, breakage, regions};

pub static C: Language = Language {
    name: "c",
    family: "c",
    includes: &[],
    kind: Kind::Program,
    features: &[Feature::BareWordsAreNames],
    recognition: Recognition {
        aliases: "",
        extensions: "c",
        file_names: "",
        interpreters: "",
        content: None,
    },
    grammar: Some(GRAMMAR),
    regions: regions::by_grammar,
    exact_parser: None,
    // The C and C++ grammars reject so much valid code that their errors are not even warnings.
    breakage: Some(|old, new, _| Ok(breakage::by_brackets(old, new, &LEXICON))),
    redefinitions: None,
    embedded: None,
    names: None,
    modules: None,
    tests: Some(&TESTS),
    breakpoints: None,
    suppressions: &[
        Directive {
            reach: Reach::File,
            hints: &["NOLINTBEGIN"],
            pattern: re!(r"^(NOLINTBEGIN)\s*(?:$|--)"),
            holds: |source, line| suppressions::is_never_lifted(source, line, &["NOLINTEND"]),
        },
        Directive {
            reach: Reach::Line,
            hints: &["NOLINT"],
            pattern: re!(r"^NOLINT(?:NEXTLINE)?$"),
            holds: suppressions::anywhere,
        },
    ],
};

pub static CPP: Language = Language {
    name: "cpp",
    recognition: Recognition {
        aliases: "c++",
        extensions: "h cc cpp cxx hh hpp hxx",
        ..C.recognition
    },
    grammar: Some(Grammar {
        parser: || tree_sitter_cpp::LANGUAGE.into(),
        ..GRAMMAR
    }),
    ..C
};

const GRAMMAR: Grammar = Grammar {
    parser: || tree_sitter_c::LANGUAGE.into(),
    strings: "string_literal raw_string_literal char_literal",
    interpolations: "",
    functions: "function_definition",
    anonymous_functions: "",
    namers: "",
    scopes: "class_specifier struct_specifier",
    wrappers: "",
    decorators: "",
    pattern_hole: '\u{10000}',
    pattern_frame: None,
};

pub static LEXICON: Lexicon = Lexicon {
    has_preprocessor: true,
    skip_own_literal,
};

static TESTS: Tests = Tests {
    hints: &["TEST"],
    frameworks: None,
    declaration_hints: &["TEST"],
    declared: Some(title),
    called: None,
    module_mark: None,
    skips: Skips {
        hints: &["disabled_", "gtest_skip"],
        header: re!(r"\bDISABLED_"),
        condition: None,
        statement: Some(re!(r"^GTEST_SKIP\(\)")),
        file: None,
    },
    focus: None,
    assertion_nodes: "throw_statement call_expression",
    cannot_fail: testing::drops_any_failure,
};

fn title(source: &Source, function: &Function) -> Option<Title> {
    let header = source.code_in(function.header.clone());
    let [suite, name] = re!(r"^(?:TYPED_)?TEST(?:_[FP])?\(\s*(\w+),\s*(\w+)").groups(&header)?;
    let name = format!("{suite}.{name}").replace("DISABLED_", "");
    Some(Title {
        path: name.clone(),
        name,
    })
}

fn skip_own_literal(lexer: &mut Lexer) -> Option<bool> {
    match lexer.rest() {
        [b'"', rest @ ..] if lexer.before().ends_with(b"R") => {
            let delimiter = &rest[..memchr::memchr(b'(', rest)?];
            lexer.skip_past(1, &[b")", delimiter, b"\""].concat())?;
        }
        [b'\'', ..] if ends_in_number(lexer.before()) => lexer.advance(1),
        _ => return Some(false),
    }
    Some(true)
}

/// Whether `text` ends in a number. A quote after it is then a digit separator, as in `1'000`.
fn ends_in_number(text: &[u8]) -> bool {
    const LONGEST_NUMBER: usize = 64;
    let backwards = text.iter().rev().take(LONGEST_NUMBER);
    let word = backwards.take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'\'');
    word.last().is_some_and(u8::is_ascii_digit)
}
