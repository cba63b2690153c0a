//! Finds what unconditionally skips a test or expects it to fail.

use std::ops::Range;

use tree_sitter::Node;

use crate::base::ascii::{Ascii, re};
use crate::base::text::{listed, mentions};
use crate::lang::functions::{Function, statements};
use crate::lang::marks::Marks;
use crate::lang::{Region, Source, tree};

/// A statement that is longer than this cannot be a skip, and is not examined.
const LONGEST_SKIP: usize = 600;

pub struct Skips {
    /// A prefilter: in lower case, every line with a skip contains one of these texts.
    pub hints: &'static [&'static str],
    /// Matches in decorators, attributes, or the call that declares a test or a suite.
    pub header: &'static Ascii,
    /// Matches in such a header when its skip has a condition after all.
    pub condition: Option<&'static Ascii>,
    /// Matches a whole statement, with its strings blanked.
    pub statement: Option<&'static Ascii>,
    /// An unindented line that skips all the tests of its file.
    pub file: Option<Marks>,
}

impl Skips {
    pub fn may_be_on(&self, line: &str) -> bool {
        line.contains("return") || mentions(&line.to_lowercase(), self.hints)
    }

    pub(super) fn of_function(&self, source: &Source, function: &Function) -> Option<usize> {
        let mut scopes = function.scopes.iter();
        self.in_header(source, function.header.clone())
            .or_else(|| self.in_body(source, function.body))
            .or_else(|| scopes.find_map(|header| self.in_header(source, header.clone())))
            .filter(|&line| !is_under_directive(source, line))
    }

    pub(super) fn in_header(&self, source: &Source, header: Range<usize>) -> Option<usize> {
        let text = source.uncommented(header.clone());
        for (at, mark) in self.header.all(&text) {
            let separator = mark.len() - mark.trim_start_matches([',', '[', ' ', '\n']).len();
            let start = header.start + at + separator;
            if source.region_at(start) == Region::Code {
                let own = text[at + separator..]
                    .split("\n@")
                    .next()
                    .unwrap_or_default()
                    .split(" @")
                    .next()
                    .unwrap_or_default();
                if !self
                    .condition
                    .is_some_and(|condition| condition.is_match(own))
                {
                    return Some(source.line_at(start));
                }
            }
        }
        None
    }

    pub(super) fn in_body(&self, source: &Source, body: Node<'_>) -> Option<usize> {
        let all = statements(source, body);
        for (index, statement) in all.iter().enumerate() {
            if statement.byte_range().len() >= LONGEST_SKIP {
                continue;
            }
            let code = source.code_in(statement.byte_range());
            let returns_early = is_return(&code) && !all[index + 1..].iter().all(is_declaration);
            if returns_early || self.statement.is_some_and(|skip| skip.is_match(&code)) {
                return Some(tree::line(*statement));
            }
        }
        None
    }

    pub(super) fn of_file(&self, source: &Source) -> Option<usize> {
        let marks = self.file?;
        (1..=source.line_count()).find(|&line| marks.find(source, line).is_some())
    }
}

/// Whether a line stands between the preprocessor's `#if` and `#endif`.
fn is_under_directive(source: &Source, line: usize) -> bool {
    if !source.text.contains("endif") {
        return false;
    }
    let above = source.code_in(0..source.line_range(line).start);
    re!(r"(?m)^ *# *if(?:n?def)?\b").all(&above).count()
        > re!(r"(?m)^ *# *endif").all(&above).count()
}

fn is_return(code: &str) -> bool {
    re!(r"^(?:if \(?[Tt]rue\)?[\s:{]*)?return(?: None| true| True| Ok\(\(\)\))?[\s;}]*$")
        .is_match(code)
}

/// A function that is declared after a `return` can still be called before it.
fn is_declaration(statement: &Node) -> bool {
    let kind = statement.kind();
    kind.ends_with("function_declaration") || listed("function_item local_function_statement", kind)
}
