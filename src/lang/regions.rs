//! Which parts of a file are comments and strings. Everything else is code.

use std::ops::Range;

use pulldown_cmark::{Event, Tag};
use tree_sitter::Node;

use super::{Language, Source, tree};
use crate::base::path;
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

const STRINGS: &str = "string template_string regex jsx_text string_literal raw_string_literal \
    char_literal interpreted_string_literal rune_literal character_literal verbatim_string_literal \
    interpolated_string_expression heredoc_body string_array symbol_array raw_string ansi_c_string \
    uninterpreted";
const INTERPOLATIONS: &str = "interpolation template_substitution command_substitution";

/// The comments and strings of `source`, in order and not overlapping.
pub fn of(source: &Source) -> Vec<Span> {
    let text = source.text.as_str();
    match source.language {
        Language::Markdown => markdown(text),
        Language::Prose => prose(source),
        Language::Yaml => super::facts::yaml::regions(source).unwrap_or_else(|| by_marks(source)),
        language if language.grammar().is_none() => by_marks(source),
        _ => match source.tree() {
            Some(root) => parsed(root, text),
            None => vec![Span {
                range: 0..text.len(),
                region: Region::Unknown,
            }],
        },
    }
}

fn parsed(root: Node<'_>, text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut pending = vec![root];
    while let Some(code) = pending.pop() {
        tree::walk(code, |node| {
            if !node.is_named() {
                return true;
            }
            if node.kind().ends_with("comment") {
                spans.push(Span {
                    range: node.byte_range(),
                    region: Region::Comment,
                });
                return false;
            }
            if !listed(STRINGS, node.kind()) {
                return true;
            }
            let mut start = node.start_byte();
            // The parser starts a here-document at its first word, and not at its first line.
            if node.kind() == "heredoc_body" {
                let blank = text[..start].trim_end().len();
                start = text[blank..start]
                    .find('\n')
                    .map_or(start, |at| blank + at + 1);
            }
            for hole in tree::children(node)
                .into_iter()
                .filter(|n| listed(INTERPOLATIONS, n.kind()))
            {
                spans.push(Span {
                    range: start..hole.start_byte(),
                    region: Region::String,
                });
                start = hole.end_byte();
                pending.push(hole);
            }
            spans.push(Span {
                range: start..node.end_byte(),
                region: Region::String,
            });
            false
        });
    }
    spans.retain(|span| !span.range.is_empty());
    spans.sort_by_key(|span| span.range.start);
    spans
}

fn markdown(text: &str) -> Vec<Span> {
    let events = pulldown_cmark::Parser::new(text).into_offset_iter();
    events
        .filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(_)) | Event::Code(_)))
        .map(|(_, range)| Span {
            range,
            region: Region::String,
        })
        .collect()
}

/// Examples in plain text, reStructuredText and AsciiDoc: indented or fenced lines, and literals.
fn prose(source: &Source) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut fenced = false;
    let listing = matches!(path::extension(&source.path), "adoc" | "asciidoc");
    for (line, text) in source.lines() {
        let range = source.line_range(line);
        fenced ^= text.starts_with("```") || listing && matches!(text, "----" | "....");
        if fenced || text.starts_with(['\t', ' ']) {
            spans.push(Span {
                range,
                region: Region::String,
            });
        } else if let (Some(first), Some(last)) = (text.find('`'), text.rfind('`')) {
            let range = range.start + first..range.start + last + 1;
            spans.push(Span {
                range,
                region: Region::String,
            });
        }
    }
    spans
}

/// For languages without a grammar: comments by their marks, and strings by their quotes.
fn by_marks(source: &Source) -> Vec<Span> {
    const QUOTES: [&str; 4] = ["\"\"\"", "'''", "\"", "'"];
    let (text, marks) = (source.text.as_str(), source.language.comment_marks());
    let mut spans: Vec<Span> = Vec::new();
    if marks.is_empty() && source.language != Language::Notebook {
        return spans;
    }
    for (at, first) in text.char_indices().filter(|(_, c)| "\"'/#-<".contains(*c)) {
        if spans.last().is_some_and(|span| at < span.range.end) {
            continue;
        }
        let (before, rest) = (text[..at].chars().next_back().unwrap_or('\n'), &text[at..]);
        let comment = marks.iter().find(|(open, close)| {
            rest.starts_with(open)
                && (*close != "\n" || before.is_whitespace() || ";,{".contains(before))
        });
        if let Some((open, close)) = comment {
            let end = rest[open.len()..]
                .find(close)
                .map_or(rest.len(), |n| open.len() + n + close.len());
            spans.push(Span {
                range: at..at + end,
                region: Region::Comment,
            });
        } else if let Some(quote) = QUOTES.iter().find(|quote| rest.starts_with(**quote))
            && !(first == '\'' && before.is_alphanumeric())
            && let Some(end) = string_end(rest, quote)
        {
            spans.push(Span {
                range: at..at + end,
                region: Region::String,
            });
        }
    }
    spans
}

/// The length of the string that opens `text`. Only tripled quotes span lines.
fn string_end(text: &str, quote: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), quote.len());
    while !bytes.get(at..)?.starts_with(quote.as_bytes()) {
        match bytes.get(at)? {
            b'\n' if quote.len() == 1 => return None,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    Some(at + quote.len())
}
