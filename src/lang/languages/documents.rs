//! Documents. Their running text counts as code, and their examples as strings.

use pulldown_cmark::{Event, Tag};

use super::UNKNOWN;
use crate::base::path;
use crate::lang::description::Recognition;
use crate::lang::regions::Span;
use crate::lang::{Kind, Language, Source};

pub static MARKDOWN: Language = Language {
    name: "markdown",
    family: "markdown",
    kind: Kind::Document,
    features: &[],
    recognition: Recognition {
        extensions: "md mdx markdown mdc qmd",
        ..UNKNOWN.recognition
    },
    regions: markdown_examples,
    ..UNKNOWN
};

pub static PROSE: Language = Language {
    name: "prose",
    family: "prose",
    recognition: Recognition {
        extensions: "txt rst adoc asciidoc org tex",
        file_names: "README CHANGELOG LICENSE NEWS",
        ..UNKNOWN.recognition
    },
    regions: prose_examples,
    ..MARKDOWN
};

fn markdown_examples(source: &Source) -> Vec<Span> {
    let mut spans = Vec::new();
    for (event, range) in pulldown_cmark::Parser::new(&source.text).into_offset_iter() {
        if matches!(event, Event::Start(Tag::CodeBlock(_)) | Event::Code(_)) {
            spans.push(Span::string(range));
        }
    }
    spans
}

/// In plain text, reStructuredText and AsciiDoc: indented or fenced lines, and literals.
fn prose_examples(source: &Source) -> Vec<Span> {
    let has_listings = matches!(path::extension(&source.path), "adoc" | "asciidoc");
    let mut spans = Vec::new();
    let mut is_fenced = false;
    for (line, text) in source.lines() {
        let range = source.line_range(line);
        is_fenced ^= text.starts_with("```") || has_listings && matches!(text, "----" | "....");
        let is_indented = text.starts_with(['\t', ' ']) && !text.trim().is_empty();
        if is_fenced || is_indented {
            spans.push(Span::string(range));
        } else if let (Some(first), Some(last)) = (text.find('`'), text.rfind('`')) {
            spans.push(Span::string(range.start + first..range.start + last + 1));
        }
    }
    spans
}
