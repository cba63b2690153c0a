//! Which parts of a file are comments and strings. Everything else is code.

use std::ops::Range;

use tree_sitter::Node;

use super::{Source, tree};
use crate::base::text::listed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// In a document, this is the running text.
    Code,
    Comment,
    /// Literals and other quoted text: here-documents, JSX text, examples in a document.
    String,
    /// The parser gave up, so nothing is proven about this text.
    Unknown,
}

pub struct Span {
    pub range: Range<usize>,
    pub region: Region,
}

impl Span {
    pub fn comment(range: Range<usize>) -> Self {
        Self {
            range,
            region: Region::Comment,
        }
    }

    pub fn string(range: Range<usize>) -> Self {
        Self {
            range,
            region: Region::String,
        }
    }
}

pub struct CommentMarks {
    pub opening: &'static str,
    pub closing: &'static str,
}

pub const SLASHES: CommentMarks = CommentMarks::to_line_end("//");
pub const HASH: CommentMarks = CommentMarks::to_line_end("#");
pub const STARS: CommentMarks = CommentMarks {
    opening: "/*",
    closing: "*/",
};

impl CommentMarks {
    pub const fn to_line_end(opening: &'static str) -> Self {
        Self {
            opening,
            closing: "\n",
        }
    }

    /// The length of the comment that opens `text`, which follows the character `before`.
    fn length(&self, before: char, text: &str) -> Option<usize> {
        let inside = text.strip_prefix(self.opening)?;
        // Inside a URL or a word, these characters do not start a comment.
        if self.closing == "\n" && !before.is_whitespace() && !";,{".contains(before) {
            return None;
        }
        let end = inside
            .find(self.closing)
            .map_or(inside.len(), |at| at + self.closing.len());
        Some(self.opening.len() + end)
    }
}

pub fn by_grammar(source: &Source) -> Vec<Span> {
    let (Some(grammar), Some(root)) = (&source.language.grammar, source.tree()) else {
        return vec![Span {
            range: 0..source.text.len(),
            region: Region::Unknown,
        }];
    };
    let mut spans = Vec::new();
    let mut pending = vec![root];
    while let Some(code) = pending.pop() {
        tree::walk(code, |node| {
            if !node.is_named() {
                return true;
            }
            if tree::is_comment(node) {
                spans.push(Span::comment(node.byte_range()));
                return false;
            }
            if !listed(grammar.strings, node.kind()) {
                return true;
            }
            let mut start = string_start(node, &source.text);
            for part in tree::children(node) {
                if listed(grammar.interpolations, part.kind()) {
                    spans.push(Span::string(start..part.start_byte()));
                    start = part.end_byte();
                    pending.push(part);
                }
            }
            spans.push(Span::string(start..node.end_byte()));
            false
        });
    }
    spans.retain(|span| !span.range.is_empty());
    spans.sort_by_key(|span| span.range.start);
    spans
}

/// The offset at which a string starts. Grammars skip the leading white space of a here-document,
/// which this includes.
fn string_start(string: Node<'_>, text: &str) -> usize {
    let start = string.start_byte();
    if string.kind() != "heredoc_body" {
        return start;
    }
    let blank = text[..start].trim_end().len();
    text[blank..start]
        .find('\n')
        .map_or(start, |at| blank + at + 1)
}

/// For languages without a grammar: comments by their marks, and strings by their quotes.
pub fn by_marks(source: &Source, comments: &[CommentMarks]) -> Vec<Span> {
    let text = source.text.as_str();
    let mut spans: Vec<Span> = Vec::new();
    for (at, _) in text.match_indices(|c: char| c.is_ascii_punctuation()) {
        if spans.last().is_some_and(|span| at < span.range.end) {
            continue;
        }
        let before = text[..at].chars().next_back().unwrap_or('\n');
        let rest = &text[at..];
        if let Some(length) = comments.iter().find_map(|marks| marks.length(before, rest)) {
            spans.push(Span::comment(at..at + length));
        } else if let Some(length) = string_length(before, rest) {
            spans.push(Span::string(at..at + length));
        }
    }
    spans
}

/// The length of the string that opens `text`. Only tripled quotes span lines.
fn string_length(before: char, text: &str) -> Option<usize> {
    let quote = ["\"\"\"", "'''", "\"", "'"]
        .into_iter()
        .find(|quote| text.starts_with(quote))?;
    let is_apostrophe = quote.starts_with('\'') && before.is_alphanumeric();
    if is_apostrophe {
        return None;
    }
    let bytes = text.as_bytes();
    let mut at = quote.len();
    while !bytes.get(at..)?.starts_with(quote.as_bytes()) {
        match bytes.get(at)? {
            b'\n' if quote.len() == 1 => return None,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    Some(at + quote.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(path: &str, text: &str) -> String {
        let source = Source::new(path, text.as_bytes());
        source.code_in(0..text.len()).split_whitespace().collect()
    }

    #[test]
    fn code_inside_a_string_is_code() {
        assert_eq!(code("a.js", "f(`a ${b /* c */} d`) // e"), "f(${b})");
        assert_eq!(code("a.py", "f(f'a {b}')  # c"), "f({b})");
    }

    #[test]
    fn without_a_grammar_a_url_is_no_comment_and_an_apostrophe_no_quote() {
        assert_eq!(
            code("a.css", "a(http://b) it's /* c */ \"d\" // e"),
            "a(http://b)it's"
        );
    }

    #[test]
    fn a_documents_examples_are_strings() {
        assert_eq!(code("a.md", "Run `a`.\n\n```\nb\n```\n"), "Run.");
        assert_eq!(code("a.rst", "Run:\n\n    a\n\nDone"), "Run:Done");
    }
}
