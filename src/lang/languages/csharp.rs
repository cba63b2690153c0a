//! C#, with xUnit, NUnit and MSTest.

use crate::base::ascii::re;
use crate::base::limits;
use crate::lang::brackets::{Lexer, Lexicon};
use crate::lang::description::{Grammar, Recognition};
use crate::lang::functions::Function;
use crate::lang::marks::{self, Marks};
use crate::lang::suppressions::{self, Directive, Reach};
use crate::lang::testing::{self, Skips, Tests, Title};
use crate::lang::{Feature, Kind, Language, Source, breakage, regions};

pub static CSHARP: Language = Language {
    name: "csharp",
    family: "csharp",
    includes: &[],
    kind: Kind::Program,
    features: &[Feature::BareWordsAreNames],
    recognition: Recognition {
        aliases: "c#",
        extensions: "cs",
        file_names: "",
        interpreters: "",
        content: None,
    },
    grammar: Some(Grammar {
        parser: || tree_sitter_c_sharp::LANGUAGE.into(),
        strings: "string_literal raw_string_literal character_literal verbatim_string_literal \
            interpolated_string_expression",
        interpolations: "interpolation",
        functions: "method_declaration constructor_declaration local_function_statement",
        anonymous_functions: "",
        namers: "",
        scopes: "class_declaration interface_declaration struct_declaration",
        wrappers: "arrow_expression_clause",
        decorators: "",
        pattern_hole: 'µ',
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
    breakpoints: Some(Marks {
        hints: &["Debugger."],
        pattern: re!(r"\b(Debugger\.(?:Break|Launch))\(\)"),
        confirm: marks::always,
    }),
    suppressions: &[Directive {
        reach: Reach::File,
        hints: &["warning disable"],
        pattern: re!(r"^(#pragma warning disable)\s*(?:$|--)"),
        holds: |source, line| suppressions::is_never_lifted(source, line, &["warning restore"]),
    }],
};

pub static LEXICON: Lexicon = Lexicon {
    has_preprocessor: true,
    skip_own_literal,
};

static TESTS: Tests = Tests {
    hints: &["[Fact", "[Theory", "[Test", "[DataTest"],
    frameworks: None,
    declaration_hints: &["Test", "test", "Fact", "Theory"],
    declared: Some(title),
    called: None,
    module_mark: None,
    skips: Skips {
        hints: &["skip", "ignore", "explicit", "inconclusive"],
        header: re!(r"\b(?:Skip|Ignore) *=|[\[,] *(?:Ignore|Explicit)\b"),
        condition: Some(re!(r"\bSkip(?:Unless|When)\b")),
        statement: Some(re!(r"^Assert\.(?:Ignore|Inconclusive|Skip)\(")),
        file: None,
    },
    focus: None,
    assertion_nodes: "throw_statement invocation_expression",
    cannot_fail: testing::drops_any_failure,
};

fn title(source: &Source, function: &Function) -> Option<Title> {
    let attribute = re!(r"[\[,] *(?:\w*Fact|\w*Theory|Test|TestCase|\w*TestMethod)\b");
    let header = source.code_in(function.header.clone());
    attribute.is_match(&header).then(|| Title::of(function))
}

fn skip_own_literal(lexer: &mut Lexer) -> Option<bool> {
    let quotes = lexer
        .rest()
        .iter()
        .take_while(|&&byte| byte == b'"')
        .count();
    if quotes == 0 {
        return Some(false);
    }
    let before = lexer.before().iter().rev();
    let prefix: Vec<_> = before.take_while(|byte| b"@$".contains(byte)).collect();
    let (is_verbatim, has_holes) = (prefix.contains(&&b'@'), prefix.contains(&&b'$'));
    if quotes >= 3 && !is_verbatim {
        lexer.skip_past(quotes, &lexer.rest()[..quotes])?;
        return Some(true);
    }
    lexer.advance(1);
    loop {
        match lexer.rest() {
            [b'"', b'"', ..] if is_verbatim => lexer.advance(2),
            [b'\\', ..] if !is_verbatim => lexer.advance(2),
            [b'{', b'{', ..] => lexer.advance(2),
            [b'{', ..] if has_holes => skip_hole(lexer)?,
            [b'"', ..] => break,
            [b'\n', ..] if !is_verbatim => return None,
            [] => return None,
            _ => lexer.advance(1),
        }
    }
    lexer.advance(1);
    Some(true)
}

/// Skips the code inside an interpolated string, which may hold strings of its own.
fn skip_hole(lexer: &mut Lexer) -> Option<()> {
    lexer.nesting += 1;
    if lexer.nesting > limits::NESTING {
        return None;
    }
    while *lexer.rest().first()? != b'}' {
        if !lexer.skip_literal()? {
            lexer.advance(1);
        }
    }
    lexer.nesting -= 1;
    Some(())
}
