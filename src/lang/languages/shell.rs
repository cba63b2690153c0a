//! The shell.

use crate::base::ascii::re;
use crate::base::unknown::Answer;
use crate::lang::brackets::{CURLY, ROUND, SQUARE};
use crate::lang::breakage::{self, Breakage};
use crate::lang::description::{Grammar, Recognition};
use crate::lang::facts::ParseError;
use crate::lang::shell_syntax::{self, Failure};
use crate::lang::suppressions::{self, Directive, Reach};
use crate::lang::{Feature, Files, Kind, Language, Source, regions, tree};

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
    // A file without a tree is too large or too deep for any parser. The review reports it as not
    // checked.
    let is_too_deep = old
        .into_iter()
        .chain([new])
        .any(|source| source.tree().is_none());
    if is_too_deep || shell_syntax::has_unknown_form(&new.text) {
        return Ok(None);
    }
    if let Some(breakage) = rejected(old, new).or_else(|| unclosed_test(old, new)) {
        return Ok(Some(breakage));
    }
    // The tolerant parser may take the text of a here-document for code.
    if re!(r"<<-?\s*\S+ *\|").is_match(&new.text) {
        return Ok(None);
    }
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
    // The tolerant parser alone rejects too much that is valid.
    let unbalanced = breakage::by_parsed_brackets(old, new, pairs).filter(|found| found.is_proven);
    Ok(unbalanced
        .or_else(|| breakage::by_curly_quotes(old, new, re!(r"^\s*\w+=(\xE2\x80[\x98\x9C\x9D])"))))
}

/// Reports a file that both shell parsers reject. One alone is not proof, since each lacks some of
/// the language.
fn rejected(old: Option<&Source>, new: &Source) -> Option<Breakage> {
    let Err(Failure::Rejected(line)) = shell_syntax::parse(&new.text.replace('\r', "")) else {
        return None;
    };
    let suspected = tree::first_error(new.tree()?)?;
    let problem = "a quote, a bracket or a keyword is unmatched";
    breakage_if_proven(line.unwrap_or(suspected), problem, old, new)
}

fn unclosed_test(old: Option<&Source>, new: &Source) -> Option<Breakage> {
    let unclosed = |source: &Source| shell_syntax::unclosed_tests(&source.text.replace('\r', ""));
    let line = *unclosed(new).first()?;
    let is_new = old.is_none_or(|old| unclosed(old).is_empty());
    breakage_if_proven(line, "a `[` has no `]` as its last argument", old, new).filter(|_| is_new)
}

/// A new file may be in another language, unless its `#!` line names a known shell. After `exec` or
/// `exit`, any text may follow.
fn breakage_if_proven(
    line: usize,
    problem: &str,
    old: Option<&Source>,
    new: &Source,
) -> Option<Breakage> {
    let was_sound = old.map_or(Language::of_shebang(&new.text) == Some(&SHELL), |old| {
        shell_syntax::parse(&old.text.replace('\r', "")).is_ok()
    });
    let mut above = new.lines().take(line - 1);
    let has_ended =
        above.any(|(_, text)| re!(r"^(?:exit(?:\s|;|$)|exec +[^\d<>&\s])").is_match(text));
    let error = ParseError {
        line: new.nearest_line(line),
        message: problem.to_owned(),
    };
    (was_sound && !has_ended).then(|| Breakage::rejected(&error))
}
