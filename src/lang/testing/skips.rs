//! What keeps a test from running, or from failing, whatever the conditions.

use std::ops::Range;

use tree_sitter::Node;

use crate::base::ascii::{Ascii, re};
use crate::base::text::listed;
use crate::lang::functions::{code, statements, uncommented};
use crate::lang::{Language, Region, Source, tree};

/// In decorators, attributes, or the call that declares a test or a suite.
fn header_mark(language: Language) -> &'static Ascii {
    match language.family() {
        Language::Python => re!(
            r#"(?xm) @(?:\w+\.)* (?: skip \b | expectedFailure \b | skip[iI]f\(\s*(?:condition\ ?=\ ?)?(?:True|1)\b | skipUnless\(\s*(?:False|0)\b
                | xfail \s*(?:$ | \(\s*(?:\) | True\b | (?:reason|strict|raises|run)\ ?= )) )"#
        ),
        Language::JavaScript => re!(
            r#"(?x) ^x\w+ | ^[\w.\s]*\.\s*(?:skip|todo|failing|fails|fixme|fail|ignore)\b | ^[\w.]*\.(?:skipIf\(true\)|runIf\(false\))
                | \b(?:skip|todo|ignore|fails):\s*(?:true\s*[,}]|["'`])"#
        ),
        Language::Rust => re!(r"#\[(?:ignore\b|cfg\((?:any\(\)|false|FALSE)\))"),
        Language::Go => re!(r"^[XP](?:It|Describe|Context|When)\b"),
        Language::Java => re!(r"@(?:\w+\.)*(?:Disabled|Ignore)\b|\benabled *= *false"),
        Language::CSharp => re!(r"\b(?:Skip|Ignore) *=|[\[,] *(?:Ignore|Explicit)\b"),
        Language::Ruby => {
            re!(r#"^(?:RSpec\.)?x\w+|, *:(?:skip|pending)\b|\b(?:skip|pending): *(?:true\b|["'])"#)
        }
        _ => re!(r"\bDISABLED_"),
    }
}

/// A whole statement, with its strings blanked.
fn statement_mark(language: Language) -> &'static Ascii {
    match language.family() {
        Language::Python => {
            re!(r"^(?:(?:pytest\.(?:skip|xfail)|self\.skipTest)\(|raise (?:\w+\.)*SkipTest\b)")
        }
        Language::JavaScript => {
            re!(
                r"^(?:return )?(?:(?:this|t|ctx|context|test)\.(?:skip|fixme|todo)|pending)\(\s*(?:true\s*,?\s*)?\)"
            )
        }
        Language::Go => re!(r"^(?:\w+|\w+\.T\(\))\.Skip(?:f|Now)?\("),
        Language::Java => re!(r"^(?:\w+\.)*(?:assumeTrue\(false|assumeFalse\(true|abort\()"),
        Language::CSharp => re!(r"^Assert\.(?:Ignore|Inconclusive|Skip)\("),
        Language::Ruby => re!(r"^(?:skip|pending|omit)[\s()]*$"),
        _ => re!(r"^GTEST_SKIP\(\)"),
    }
}

pub fn in_header(source: &Source, header: Range<usize>) -> Option<usize> {
    let text = uncommented(source, header.clone());
    let lines = header_mark(source.language).all(&text).map(|(at, mark)| {
        let start =
            header.start + at + mark.len() - mark.trim_start_matches([',', '[', ' ', '\n']).len();
        let line = source.line_at(start);
        (
            line,
            source.region(line, start - source.line_range(line).start),
        )
    });
    // xUnit names a condition beside the reason, and pytest may name one after it.
    let has_condition = re!(r"\bSkip(?:Unless|When)\b|\bcondition ?= ?[^T]").is_match(&text);
    lines
        .filter(|&(_, region)| region == Region::Code && !has_condition)
        .map(|(line, _)| line)
        .next()
}

pub fn in_body(source: &Source, body: Node<'_>) -> Option<usize> {
    let all = statements(body);
    let is_declaration = |it: &Node| {
        it.kind().ends_with("function_declaration")
            || listed("function_item local_function_statement", it.kind())
    };
    let skips = |&(index, statement): &(usize, &Node)| {
        // A long statement is no skip, and need not be read.
        let text = if statement.byte_range().len() < 600 {
            code(source, statement.byte_range())
        } else {
            String::new()
        };
        let returns =
            re!(r"^(?:if \(?[Tt]rue\)?[\s:{]*)?return(?: None| true| True| Ok\(\(\)\))?[\s;}]*$")
                .is_match(&text);
        returns && !all[index + 1..].iter().all(is_declaration)
            || statement_mark(source.language).is_match(&text)
    };
    all.iter()
        .enumerate()
        .find(skips)
        .map(|(_, statement)| tree::line(*statement))
}

/// A Python module can skip all of its tests at once.
pub fn of_file(source: &Source) -> Option<usize> {
    let mark = || {
        re!(
            r"^pytestmark *= *\[? *pytest\.mark\.(?:skip\b|xfail(?:\s*$|\(reason))|^pytest\.skip\(|^__test__ *= *False"
        )
    };
    let candidates = source
        .lines()
        .filter(|(_, text)| source.language == Language::Python && text.starts_with(['p', '_']));
    candidates
        .map(|(line, _)| line)
        .find(|&line| mark().is_match(&source.code(line)))
}

pub fn is_conditional(node: Node<'_>) -> bool {
    const CONDITIONS: &str = "if_statement ternary_expression binary_expression switch_statement catch_clause if unless if_modifier unless_modifier";
    tree::ancestors(node).any(|it| listed(CONDITIONS, it.kind()))
}
