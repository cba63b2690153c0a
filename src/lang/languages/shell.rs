//! The shell.

use crate::base::ascii::re;
use crate::base::unknown::Answer;
use crate::lang::brackets::{CURLY, ROUND, SQUARE};
use crate::lang::breakage::{self, Breakage};
use crate::lang::description::{Grammar, Recognition};
use crate::lang::suppressions::{self, Directive, Reach};
use crate::lang::{Feature, Files, Kind, Language, Source, regions};

pub static SHELL: Language = Language {
    name: "bash",
    family: "bash",
    includes: &[],
    kind: Kind::Program,
    features: &[Feature::HoldsCommands],
    recognition: Recognition {
        aliases: "shell",
        extensions: "sh bash",
        file_names: "",
        interpreters: "sh bash dash",
        content: None,
    },
    grammar: Some(Grammar {
        parser: || tree_sitter_bash::LANGUAGE.into(),
        strings: "string regex heredoc_body raw_string ansi_c_string",
        interpolations: "command_substitution",
        functions: "function_definition",
        anonymous_functions: "",
        namers: "",
        scopes: "",
        wrappers: "",
        decorators: "",
        pattern_hole: '$',
        pattern_frame: None,
    }),
    regions: regions::by_grammar,
    exact_parser: None,
    breakage: Some(find_breakage),
    redefinitions: None,
    embedded: None,
    names: None,
    modules: None,
    tests: None,
    breakpoints: None,
    suppressions: &[SHELLCHECK_OFF],
};

pub(super) static SHELLCHECK_OFF: Directive = Directive {
    reach: Reach::File,
    hints: &["shellcheck"],
    pattern: re!(r"^(shellcheck disable=all)\s*(?:$|--|#)"),
    holds: suppressions::anywhere,
};

fn find_breakage(old: Option<&Source>, new: &Source, _: &dyn Files) -> Answer<Option<Breakage>> {
    // A `case` pattern ends in a lone `)`.
    let has_case = old
        .into_iter()
        .chain([new])
        .any(|source| source.text.contains("esac"));
    let pairs: &[_] = if has_case {
        &[SQUARE, CURLY]
    } else {
        &[ROUND, SQUARE, CURLY]
    };
    Ok(breakage::by_parsed_brackets(old, new, pairs))
}
