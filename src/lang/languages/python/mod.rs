//! Python, with pytest and unittest.

mod compiling;
mod facts;
mod modules;
mod names;
mod scopes;
mod version;

use crate::base::ascii::re;
use crate::lang::description::{Grammar, Recognition};
use crate::lang::functions::Function;
use crate::lang::marks::{self, Marks, Match};
use crate::lang::suppressions::{self, Directive, Reach};
use crate::lang::testing::{self, Skips, Tests, Title};
use crate::lang::{Feature, Kind, Language, Source, regions};

/// The newest minor version of Python 3 whose builtins and standard library are accepted.
const NEWEST: u8 = 15;

pub static PYTHON: Language = Language {
    name: "python",
    family: "python",
    includes: &[],
    kind: Kind::Program,
    features: &[Feature::BareWordsAreNames, Feature::AbstractMethodsRaise],
    recognition: Recognition {
        aliases: "",
        extensions: "py pyi pyw",
        file_names: "",
        interpreters: "python",
        content: None,
    },
    grammar: Some(Grammar {
        parser: || tree_sitter_python::LANGUAGE.into(),
        strings: "string",
        interpolations: "interpolation",
        functions: "function_definition",
        anonymous_functions: "",
        namers: "",
        scopes: "class_definition",
        wrappers: "",
        decorators: "decorator",
        pattern_hole: 'µ',
        pattern_frame: None,
    }),
    regions: regions::by_grammar,
    exact_parser: Some(facts::of),
    breakage: Some(version::find_breakage),
    redefinitions: None,
    embedded: None,
    names: Some(&names::Globals),
    modules: Some(&modules::MODULES),
    tests: Some(&TESTS),
    breakpoints: Some(Marks {
        hints: &["breakpoint", "set_trace", "embed"],
        pattern: re!(r"(?x) (?:^|[^\w.]) (?: __import__\(\ *\)\.(set_trace)
                | ( breakpoint | set_trace | (?:\w*pu?db\w*|Pdb\(\))\.set_trace | IPython\.embed
                  | builtins\.breakpoint | sys\.breakpointhook | debugpy\.breakpoint ) ) \s*\("),
        confirm: is_breakpoint,
    }),
    suppressions: SUPPRESSIONS,
};

static SUPPRESSIONS: &[Directive] = &[
    Directive {
        reach: Reach::File,
        hints: &["ignore-", "skip-file", "ruff:", "flake8:"],
        pattern: re!(
            r"(?x) ^(mypy:\ *ignore-errors | pylint:\ *skip-file | pyre-ignore-all-errors) (?:\s|$)
                | ^((?:ruff|flake8):\ *(?i:noqa) | pyright:\ *ignore-all) \s*(?:$|--|\#)"
        ),
        holds: suppressions::unindented,
    },
    Directive {
        reach: Reach::File,
        hints: &["pylint:"],
        pattern: re!(r"^(pylint: *disable *= *all)\s*(?:$|--)"),
        holds: |source, line| {
            suppressions::unindented(source, line)
                && suppressions::is_never_lifted(source, line, &["enable=all"])
        },
    },
    Directive {
        reach: Reach::File,
        hints: &["ignore"],
        pattern: re!(r"^(type: *ignore)\s*(?:$|//)"),
        holds: suppressions::above_the_code,
    },
    Directive {
        reach: Reach::Line,
        hints: &["noqa", "NOQA", "ignore", "nosec"],
        pattern: re!(r"^(?:(?i:noqa)|(?:type|pyright): *ignore|nosec)$"),
        holds: suppressions::anywhere,
    },
];

static TESTS: Tests = Tests {
    hints: &["def test"],
    frameworks: Some(&["pytest", "unittest"]),
    declaration_hints: &["test"],
    declared: Some(title),
    called: None,
    module_mark: None,
    skips: Skips {
        hints: &["skip", "fail", "__test__"],
        header: re!(
            r"(?xm) @(?:\w+\.)* (?: skip\b | expectedFailure\b | skipUnless\(\s*(?:False|0)\b
                | skip[iI]f\(\s*(?:condition\ ?=\ ?)?(?:True|1)\b
                | xfail \s*(?:$ | \(\s*(?:\) | True\b | (?:reason|strict|raises|run)\ ?= )) )"
        ),
        condition: Some(re!(r"\bcondition ?= ?[^T]")),
        statement: Some(re!(
            r"^(?:(?:pytest\.(?:skip|xfail)|self\.skipTest)\(|raise (?:\w+\.)*SkipTest\b)"
        )),
        file: Some(Marks {
            hints: &["pytestmark", "pytest.skip(", "__test__"],
            pattern: re!(
                r"(?x) ^pytestmark\ *=.*\bpytest\.mark\.(?:skip\b|xfail(?:\s*$|\(reason))
                    | ^pytest\.skip\( | ^__test__\ *=\ *False"
            ),
            confirm: marks::always,
        }),
    },
    focus: Some(Marks {
        hints: &["mark.only"],
        pattern: re!(r"^\s*@(pytest\.mark\.only)\b"),
        confirm: testing::is_focus,
    }),
    assertion_nodes: "assert_statement raise_statement call",
    cannot_fail: testing::drops_any_failure,
};

fn title(source: &Source, function: &Function) -> Option<Title> {
    if !function.name.starts_with("test") {
        return None;
    }
    let header = source.code_in(function.header.clone());
    // A mark such as `usefixtures` belongs to a test, whatever its name is.
    let is_fixture = re!(r"@[\w.]*fixture")
        .all(&header)
        .any(|(_, decorator)| !decorator.contains("mark."));
    let is_local = function
        .scopes
        .iter()
        .any(|header| source.text[header.clone()].contains("def "));
    (!is_fixture && !is_local).then(|| Title::of(function))
}

/// Whether the match calls the debugger, and not a function of the same name that the file defines.
fn is_breakpoint(source: &Source, found: &Match) -> bool {
    match found.name {
        "breakpoint" => {
            !source.facts().bound.contains(found.name) && !found.lead().ends_with("def")
        }
        "set_trace" if !found.lead().ends_with('.') => {
            re!(r"from [\w.]*(?:pu?db|debugger)\w* import .*\bset_trace\b").is_match(&source.text)
        }
        _ => true,
    }
}
