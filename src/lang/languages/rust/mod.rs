//! Rust.

mod edition;
mod facts;
mod modules;
mod names;

use cargo_toml::Edition;

use crate::base::ascii::re;
use crate::base::unknown::Answer;
use crate::lang::breakage::{self, Breakage};
use crate::lang::description::{Grammar, Recognition};
use crate::lang::functions::Function;
use crate::lang::marks::Marks;
use crate::lang::suppressions::{self, Directive, Reach};
use crate::lang::testing::{Skips, Tests, Title};
use crate::lang::{Feature, Files, Kind, Language, Source, regions, tree};

pub static RUST: Language = Language {
    name: "rust",
    family: "rust",
    includes: &[],
    kind: Kind::Program,
    features: &[Feature::BareWordsAreNames],
    recognition: Recognition {
        aliases: "",
        extensions: "rs",
        file_names: "",
        interpreters: "",
        content: None,
    },
    grammar: Some(Grammar {
        parser: || tree_sitter_rust::LANGUAGE.into(),
        strings: "string_literal raw_string_literal char_literal",
        interpolations: "",
        functions: "function_item",
        anonymous_functions: "",
        namers: "",
        scopes: "impl_item trait_item mod_item",
        wrappers: "",
        decorators: "attribute_item",
        pattern_hole: 'µ',
        pattern_frame: None,
    }),
    regions: regions::by_grammar,
    exact_parser: Some(facts::of),
    breakage: Some(find_breakage),
    redefinitions: None,
    embedded: None,
    names: Some(&names::Imports),
    modules: Some(&modules::MODULES),
    tests: Some(&TESTS),
    breakpoints: Some(Marks {
        hints: &["dbg!"],
        pattern: re!(r"\b(dbg!)\s*[(\[{]"),
        confirm: |source, _| !source.text.contains("macro_rules! dbg "),
    }),
    suppressions: &[
        Directive {
            reach: Reach::File,
            hints: &["#![allow("],
            pattern: re!(r"^#!\[allow\((?:[^)]*[, ])?(?:warnings|clippy::all)(?:,[^)]*)?\)\]"),
            holds: suppressions::unindented,
        },
        Directive {
            reach: Reach::Line,
            hints: &["#[allow("],
            pattern: re!(r"^#\[allow\((?:warnings|clippy::all)\)\]$"),
            holds: suppressions::anywhere,
        },
    ],
};

static TESTS: Tests = Tests {
    hints: &["test]", "test(", "#[test_case"],
    frameworks: None,
    declaration_hints: &["test", "Test"],
    declared: Some(title),
    called: None,
    module_mark: Some("#[cfg(test)]\nmod "),
    skips: Skips {
        hints: &["ignore", "cfg(any", "cfg(false"],
        header: re!(r"#\[(?:ignore\b|cfg\((?:any\(\)|false|FALSE)\))"),
        condition: None,
        statement: None,
        file: None,
    },
    focus: None,
    assertion_nodes: "call_expression macro_invocation",
    cannot_fail: |_, _| false,
};

fn title(source: &Source, function: &Function) -> Option<Title> {
    let attribute = re!(r"#\[(?:\w+::)*(?:\w*test|test_case)\b");
    let header = source.code_in(function.header.clone());
    attribute.is_match(&header).then(|| Title::of(function))
}

fn find_breakage(
    old: Option<&Source>,
    new: &Source,
    files: &dyn Files,
) -> Answer<Option<Breakage>> {
    let Some(error) = breakage::new_error(old, new) else {
        return Ok(None);
    };
    if is_nightly(new.line(error.line)) {
        return Ok(None);
    }
    let mut breakage = Breakage::rejected(error);
    if error.message != facts::UNPAIRED && has_first_edition_syntax(new, error.line) {
        match edition::of(&new.path, files)? {
            Some(Edition::E2015) => return Ok(None),
            edition => breakage.is_proven = edition.is_some(),
        }
    }
    Ok(Some(breakage))
}

/// Rust 2015 has fewer keywords than the parser knows, needs no `dyn`, and lets a trait's method
/// leave its parameters unnamed.
fn has_first_edition_syntax(source: &Source, line: usize) -> bool {
    if re!(r"\b(?:async|await|dyn|try)\b|\bFn(?:Mut|Once)?\(").is_match(&source.code(line)) {
        return true;
    }
    for item in tree::find_all(source.tree(), "trait_item") {
        for list in tree::find_all(Some(item), "parameters") {
            let mut parameters = tree::children(list).into_iter();
            if tree::lines(list).contains(&line)
                && parameters.any(|own| !own.kind().ends_with("parameter"))
            {
                return true;
            }
        }
    }
    false
}

/// Syntax of the nightly compiler that the parser does not know, and a cargo script's manifest.
fn is_nightly(line: &str) -> bool {
    let syntax = re!(
        r"(?x) \bconst\ (?:trait|impl)\b | \bimpl(?:<.*>)?\ const\b | ~const\b | \[const\]
            | \bgen\ (?:move\ |fn\ |\{) | \bsuper\ let\b | ^---"
    );
    syntax.is_match(line)
}
