//! Checks that brackets balance, in the languages that have no exact parser here.

mod lexer;

pub use lexer::{Lexer, Lexicon};

use self::lexer::Branch;
use super::facts::ParseError;
use super::{Source, tree};
use crate::base::text::{indent, listed};

pub const ROUND: [u8; 2] = *b"()";
pub const SQUARE: [u8; 2] = *b"[]";
pub const CURLY: [u8; 2] = *b"{}";

pub const CURLY_QUOTES: [char; 4] = ['\u{2018}', '\u{2019}', '\u{201c}', '\u{201d}'];

#[derive(Clone, Copy)]
struct Bracket {
    offset: usize,
    byte: u8,
}

/// The first bracket without a partner. Brackets may be split across `#if`, so one choice of
/// branches that balances is enough.
pub fn lexed_imbalance(source: &Source, lexicon: &Lexicon) -> Option<ParseError> {
    let reading = |branch| {
        first_unpaired(
            source,
            &Lexer::new(&source.text, lexicon, branch).brackets()?,
        )
    };
    let imbalance = reading(Branch::First)?;
    reading(Branch::Last)?;
    reading(Branch::None)?;
    Some(imbalance)
}

/// The line of the first curly quote outside comments and literals.
pub fn curly_quote(source: &Source, lexicon: &Lexicon) -> Option<usize> {
    // The text inside `#if 0` may be prose.
    if !source.text.contains(CURLY_QUOTES) || source.text.contains("#if 0") {
        return None;
    }
    let mut lexer = Lexer::new(&source.text, lexicon, Branch::First);
    lexer.run()?;
    let offset = lexer.non_ascii.into_iter().find(|&at| {
        source
            .text
            .get(at..)
            .is_some_and(|rest| rest.starts_with(CURLY_QUOTES))
    })?;
    Some(source.line_at(offset))
}

/// Like [`lexed_imbalance`], but uses the tokens that the tolerant parser found.
pub fn parsed_imbalance(source: &Source, pairs: &[[u8; 2]]) -> Option<ParseError> {
    // In these literals, the delimiters look like brackets but need not pair up.
    const DELIMITED: &str = "string_array symbol_array regex";
    let mut brackets = Vec::new();
    tree::walk(source.tree()?, |node| {
        if node.is_named() {
            return !listed(DELIMITED, node.kind());
        }
        let text = tree::text(node, &source.text);
        if text == node.kind() {
            let offset = node.start_byte();
            let bytes = text
                .bytes()
                .filter(|byte| pairs.as_flattened().contains(byte));
            brackets.extend(bytes.map(|byte| Bracket { offset, byte }));
        }
        true
    });
    first_unpaired(source, &brackets)
}

fn first_unpaired(source: &Source, brackets: &[Bracket]) -> Option<ParseError> {
    let mut open: Vec<Bracket> = Vec::new();
    // An unclosed brace gets paired with the closing brace of an outer block. The indentation
    // reveals that.
    let mut misaligned: Option<Bracket> = None;
    for &bracket in brackets {
        let mut pairs = [ROUND, SQUARE, CURLY].into_iter();
        let Some([partner, _]) = pairs.find(|pair| pair[1] == bracket.byte) else {
            open.push(bracket);
            continue;
        };
        match open.pop() {
            Some(opening) if opening.byte == partner => {
                let has_inner = misaligned.is_some_and(|inner| inner.offset > opening.offset);
                if partner == b'{' && !has_inner && is_outdented(source, opening, bracket) {
                    misaligned = Some(opening);
                }
            }
            Some(opening) if opening.byte != b'{' => {
                return Some(fault(source, opening, "is never closed"));
            }
            _ => return Some(fault(source, bracket, "closes nothing")),
        }
    }
    let unclosed = open.pop()?;
    let culprit =
        misaligned.filter(|inner| inner.offset > unclosed.offset && unclosed.byte == b'{');
    Some(fault(
        source,
        culprit.unwrap_or(unclosed),
        "is never closed",
    ))
}

/// Whether `closing` starts a line that is indented less than the line of `opening`.
fn is_outdented(source: &Source, opening: Bracket, closing: Bracket) -> bool {
    let line = source.line_at(closing.offset);
    let depth = indent(source.line(line));
    source.line_range(line).start + depth == closing.offset
        && depth < indent(source.line(source.line_at(opening.offset)))
}

fn fault(source: &Source, bracket: Bracket, problem: &str) -> ParseError {
    ParseError {
        line: source.line_at(bracket.offset),
        message: format!("`{}` {problem}", char::from(bracket.byte)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::languages::{c, csharp, go, java};

    fn imbalance(lexicon: &Lexicon, text: &str) -> Option<String> {
        let found = lexed_imbalance(&Source::new("a", text.as_bytes()), lexicon)?;
        Some(format!("{} {}", found.line, found.message))
    }

    #[test]
    fn the_bracket_at_fault_is_named() {
        let in_go = |text| imbalance(&go::LEXICON, text).unwrap();
        assert_eq!(in_go("func a() {\n\tb(1\n}\n"), "2 `(` is never closed");
        assert_eq!(in_go("func a() {\n}\n}\n"), "3 `}` closes nothing");
    }

    #[test]
    fn indentation_shows_which_brace_lost_its_partner() {
        let text = "func a() {\n\tif b {\n\t\tc()\n\td()\n}\n";
        assert_eq!(
            imbalance(&go::LEXICON, text).unwrap(),
            "2 `{` is never closed"
        );
    }

    #[test]
    fn brackets_in_literals_and_comments_do_not_count() {
        for (lexicon, text) in [
            (
                &go::LEXICON,
                "a := `(\n{` // [\n/* ( */ b := '(' + \"\\\"(\"",
            ),
            (&java::LEXICON, "a = \"\"\"\n ( \\\"\"\" {\n\"\"\";"),
            (
                &c::LEXICON,
                "a = R\"x( )\" { )x\"; b = 1'000 + f(2'0);\n#define OPEN {\n",
            ),
            (
                &csharp::LEXICON,
                "a = @\"(\"\" \\\"; b = $\"{f(\"(\")} {{\"; c = \"\"\"(\"\"\";",
            ),
        ] {
            assert_eq!(imbalance(lexicon, text), None, "{text}");
            assert!(
                imbalance(lexicon, &format!("{text}\n(")).is_some(),
                "{text}"
            );
        }
    }

    #[test]
    fn brackets_may_be_split_across_branches() {
        let either = "int b[1];\n#if A\nvoid f() {\n#else\nvoid g() {\n#endif\n}\n";
        assert_eq!(imbalance(&c::LEXICON, either), None);
        assert!(imbalance(&c::LEXICON, &format!("{either}void h() {{\n")).is_some());
    }

    #[test]
    fn a_literal_that_never_ends_proves_nothing() {
        assert_eq!(imbalance(&go::LEXICON, "a(`"), None);
    }
}
