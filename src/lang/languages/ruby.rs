//! Ruby, with RSpec and Minitest.

use crate::base::ascii::re;
use crate::lang::brackets::{CURLY, ROUND, SQUARE};
use crate::lang::description::{Grammar, Recognition};
use crate::lang::facts::Duplicate;
use crate::lang::functions::Redefinitions;
use crate::lang::marks::{Marks, Match};
use crate::lang::suppressions::{self, Directive, Reach};
use crate::lang::testing::{self, Calls, Skips, Tests, Title};
use crate::lang::{Feature, Kind, Language, Source, breakage, regions};

pub static RUBY: Language = Language {
    name: "ruby",
    family: "ruby",
    includes: &[],
    kind: Kind::Program,
    features: &[
        Feature::BareWordsAreNames,
        Feature::BareCalls,
        Feature::AbstractMethodsRaise,
    ],
    recognition: Recognition {
        aliases: "",
        extensions: "rb rake gemspec",
        file_names: "Gemfile Rakefile",
        interpreters: "ruby",
        content: None,
    },
    grammar: Some(Grammar {
        parser: || tree_sitter_ruby::LANGUAGE.into(),
        strings: "string regex heredoc_body string_array symbol_array uninterpreted",
        interpolations: "interpolation",
        functions: "method singleton_method",
        anonymous_functions: "",
        namers: "",
        scopes: "class module singleton_class",
        wrappers: "body_statement block_body",
        decorators: "",
        pattern_hole: 'µ',
        pattern_frame: None,
    }),
    regions: regions::by_grammar,
    exact_parser: None,
    breakage: Some(|old, new, _| {
        Ok(breakage::by_parsed_brackets(
            old,
            new,
            &[ROUND, SQUARE, CURLY],
        ))
    }),
    redefinitions: Some(Redefinitions {
        starts_function: |line| line.trim_start().starts_with("def "),
        is_meant: is_aliased,
    }),
    embedded: None,
    names: None,
    modules: None,
    tests: Some(&TESTS),
    breakpoints: Some(Marks {
        hints: &["binding.", "byebug", "debugger"],
        pattern: re!(
            r"(?x) (?:^|[^\w.:@$]) (binding\.(?:pry|irb|break|b|remote_pry|pry_remote))\b
                | (?:^|;)\s* (byebug|debugger) \s*(?:$|;|if\b|unless\b)"
        ),
        confirm: is_breakpoint,
    }),
    suppressions: &[
        Directive {
            reach: Reach::File,
            hints: &["rubocop:disable all"],
            pattern: re!(r"^(rubocop:disable all)\s*(?:$|--)"),
            holds: |source, line| suppressions::is_never_lifted(source, line, &["rubocop:enable"]),
        },
        Directive {
            reach: Reach::Line,
            hints: &["rubocop:disable all"],
            pattern: re!(r"^rubocop:disable all$"),
            holds: suppressions::anywhere,
        },
    ],
};

static TESTS: Tests = Tests {
    hints: &["it ", "it(", "def test", "test ", "specify", "scenario "],
    frameworks: Some(&["describe(", "expect("]),
    declaration_hints: &["test", "it(", "it ", "specify", "scenario"],
    declared: Some(|_, function| {
        function
            .name
            .starts_with("test_")
            .then(|| Title::of(function))
    }),
    called: Some(Calls {
        calls: "call",
        functions: "",
        conditions: "if unless if_modifier unless_modifier",
        receivers: "RSpec",
        subtests: "",
        needs_title: false,
    }),
    module_mark: None,
    skips: Skips {
        hints: &[
            "skip",
            "pending",
            "omit",
            "xit",
            "xtest",
            "xdescribe",
            "xcontext",
            "xspecify",
            "xscenario",
        ],
        header: re!(
            r#"^(?:RSpec\.)?x\w+|, *:(?:skip|pending)\b|\b(?:skip|pending): *(?:true\b|["'])"#
        ),
        condition: None,
        statement: Some(re!(r"^(?:skip|pending|omit)[\s()]*$")),
        file: None,
    },
    focus: Some(Marks {
        hints: &[
            "fit",
            "fdescribe",
            "fcontext",
            "fspecify",
            "fexample",
            "fscenario",
            "focus",
        ],
        pattern: re!(
            r"(?x) ^\s* (?:RSpec\.)? (fit|fdescribe|fcontext|fspecify|fexample|fscenario|focus)
                    [\ (] .*(?:\bdo\b|\{)
                | ^\s* (?:RSpec\.)? (?:it|describe|context|specify|example|scenario|feature)\b .*,\s*
                    (:focus\b|focus:\ true|:focus\ =>\ true)"
        ),
        confirm: testing::is_focus,
    }),
    assertion_nodes: "call",
    cannot_fail: |_, _| false,
};

/// Whether an `alias` between the two definitions may keep the first one under another name.
fn is_aliased(source: &Source, duplicate: &Duplicate) -> bool {
    (duplicate.first_line..duplicate.line).any(|line| source.line(line).contains("alias"))
}

fn is_breakpoint(source: &Source, found: &Match) -> bool {
    let own = re!(r"def debugger\b|\bdebugger *=[^=]|let\(:debugger\)|attr_\w+ .*:debugger");
    found.name != "debugger" || !own.is_match(&source.text)
}
