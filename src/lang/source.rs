//! One version of one file. Each parser runs at most once, and only when something asks.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::facts::{self, Facts};
use super::regions::{Region, Span};
use super::{Language, tree};
use crate::base::ascii::re;
use crate::base::content::SNIFFED_BYTES;
use crate::base::text::{decode, indent, mentions};

/// Text has at most one NUL in this many bytes.
const STRAY_NUL: usize = 20;

pub struct Source {
    pub path: String,
    pub language: &'static Language,
    /// The decoded text, without a byte order mark. Line endings are kept.
    pub text: String,
    /// The stored bytes, where they differ from `text`.
    raw: Option<Vec<u8>>,
    line_starts: Vec<usize>,
    tree: OnceLock<Option<tree_sitter::Tree>>,
    spans: OnceLock<Vec<Span>>,
    facts: OnceLock<Facts>,
    exceeds_parser_limits: AtomicBool,
    /// The changed ranges of line indexes. Set only if faults elsewhere in the file do not matter.
    changed: OnceLock<Vec<Range<usize>>>,
}

impl Source {
    pub fn new(path: &str, bytes: &[u8]) -> Self {
        let text = decode(bytes).into_owned();
        let raw = (text.as_bytes() != bytes).then(|| bytes.to_vec());
        Self {
            raw,
            ..Self::in_language(path, Language::of(path, &text), text)
        }
    }

    pub fn in_language(path: &str, language: &'static Language, text: String) -> Self {
        let after_newlines = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        let line_starts = [0]
            .into_iter()
            .chain(after_newlines)
            .filter(|&at| at < text.len());
        Self {
            path: path.to_owned(),
            language,
            line_starts: line_starts.collect(),
            text,
            raw: None,
            tree: OnceLock::new(),
            spans: OnceLock::new(),
            facts: OnceLock::new(),
            exceeds_parser_limits: AtomicBool::new(false),
            changed: OnceLock::new(),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        self.raw.as_deref().unwrap_or(self.text.as_bytes())
    }

    /// Whether the bytes decoded without loss.
    pub fn is_unicode(&self) -> bool {
        self.raw
            .as_deref()
            .is_none_or(|bytes| !encoding_rs::UTF_8.decode(bytes).2)
    }

    pub fn is_binary(&self) -> bool {
        let start = &self.text.as_bytes()[..self.text.len().min(SNIFFED_BYTES)];
        let nuls = memchr::memchr_iter(0, start).count();
        // Source code may hold a raw NUL, and is still source code.
        let is_stray =
            self.language.is_program() && self.raw.is_none() && nuls * STRAY_NUL < start.len();
        nuls > 0 && !is_stray || start.starts_with(b"%PDF-")
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    /// The byte range of a line, including its ending. Lines count from 1, and a line outside the
    /// file is empty.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let start = |index: usize| {
            self.line_starts
                .get(index)
                .copied()
                .unwrap_or(self.text.len())
        };
        if line == 0 {
            0..0
        } else {
            start(line - 1)..start(line)
        }
    }

    pub fn line_with_ending(&self, line: usize) -> &str {
        &self.text[self.line_range(line)]
    }

    pub fn line(&self, line: usize) -> &str {
        self.line_with_ending(line).trim_end_matches(['\n', '\r'])
    }

    pub fn lines(&self) -> impl DoubleEndedIterator<Item = (usize, &str)> {
        (1..=self.line_count()).map(|line| (line, self.line(line)))
    }

    /// In a config of any syntax, the key of the list that a line holds or is inside.
    pub fn list_at(&self, line: usize) -> &str {
        let outer = || self.key_on(self.line_around(line)?);
        self.key_on(line).or_else(outer).unwrap_or_default()
    }

    /// In an indented config, the keys that a line is inside, from the outermost, and then its own.
    pub fn keys_to(&self, line: usize) -> Vec<&str> {
        let mut keys = Vec::from_iter(self.key_on(line));
        let mut inner = line;
        while let Some(outer) = self.line_around(inner) {
            keys.extend(self.key_on(outer));
            inner = outer;
        }
        keys.reverse();
        keys
    }

    fn key_on(&self, line: usize) -> Option<&str> {
        re!(r#"^\s*(?:\w+\.)*["']?([\w-]+)["']? ?[:=]"#).first(self.line(line))
    }

    /// The nearest line above that is indented less, and holds more than a comment.
    fn line_around(&self, line: usize) -> Option<usize> {
        (1..line).rev().find(|&above| {
            indent(self.line(above)) < indent(self.line(line))
                && !self.uncommented(self.line_range(above)).trim().is_empty()
        })
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts
            .partition_point(|&start| start <= offset)
            .max(1)
    }

    /// The line of this file that is closest to `line`.
    pub fn nearest_line(&self, line: usize) -> usize {
        line.min(self.line_count()).max(1)
    }

    /// The tolerant parser's tree. `None` without a grammar, or when the parser gave up.
    pub fn tree(&self) -> Option<tree_sitter::Node<'_>> {
        let parsed = self.tree.get_or_init(|| {
            self.language.grammar?;
            let parsed = tree::parse(self.language, &self.text);
            self.exceeds_parser_limits
                .fetch_or(parsed.is_none(), Ordering::Relaxed);
            parsed
        });
        parsed.as_ref().map(tree_sitter::Tree::root_node)
    }

    pub(super) fn owned_tree(&self) -> Option<tree_sitter::Tree> {
        self.tree()?;
        self.tree.get()?.clone()
    }

    pub fn facts(&self) -> &Facts {
        self.facts.get_or_init(|| {
            let found = facts::of(self);
            self.exceeds_parser_limits
                .fetch_or(found.is_none(), Ordering::Relaxed);
            found.unwrap_or_default()
        })
    }

    /// Whether the exact parser accepts the file. True for a language that has no exact parser.
    pub fn parses(&self) -> bool {
        self.facts().error.is_none() && !self.exceeded_parser_limits()
    }

    /// Says that only faults in these hunks are of interest, so a slow parser may skip ahead.
    pub fn focus_on(&self, hunks: Vec<Range<usize>>) {
        self.changed.get_or_init(|| hunks);
    }

    /// Whether a range of lines is known to be away from every hunk.
    pub(super) fn is_untouched(&self, first: usize, last: usize) -> bool {
        let Some(hunks) = self.changed.get() else {
            return false;
        };
        let next = hunks.partition_point(|hunk| hunk.end + 1 < first);
        hunks.get(next).is_none_or(|hunk| hunk.start > last)
    }

    /// Whether a parser was needed and the file was past its limits.
    pub fn exceeded_parser_limits(&self) -> bool {
        self.exceeds_parser_limits.load(Ordering::Relaxed)
    }

    fn spans(&self) -> &[Span] {
        self.spans.get_or_init(|| (self.language.regions)(self))
    }

    /// The region of the text at `column`, a byte offset within the line.
    pub fn region(&self, line: usize, column: usize) -> Region {
        self.region_at(self.line_range(line).start + column)
    }

    pub fn region_at(&self, offset: usize) -> Region {
        let spans = self.spans();
        match spans.get(spans.partition_point(|span| span.range.end <= offset)) {
            Some(span) if span.range.contains(&offset) => span.region,
            _ => Region::Code,
        }
    }

    /// Whether a line starts in the text between JSX tags. That text counts as a string, although
    /// it has no quotes.
    pub fn is_jsx_text(&self, line: usize) -> bool {
        let start = self.line_range(line).start;
        let node = self
            .tree()
            .and_then(|root| root.descendant_for_byte_range(start, start + 1));
        node.is_some_and(|node| node.kind() == "jsx_text")
    }

    /// The parts of `range` that are comments or strings.
    fn spans_in(&self, range: Range<usize>) -> impl Iterator<Item = Span> {
        let spans = self.spans();
        let first = spans.partition_point(|span| span.range.end <= range.start);
        spans[first..]
            .iter()
            .take_while(move |span| span.range.start < range.end)
            .map(move |span| {
                let clipped = span.range.start.max(range.start)..span.range.end.min(range.end);
                Span {
                    range: clipped,
                    region: span.region,
                }
            })
    }

    /// The comments on a line, with their marks.
    pub fn comments(&self, line: usize) -> impl Iterator<Item = &str> {
        let comments = self
            .spans_in(self.line_range(line))
            .filter(|s| s.region == Region::Comment);
        comments.map(|span| self.text[span.range].trim_end())
    }

    /// The text of `range` with spaces in place of the `hidden` regions. Offsets are kept.
    fn without(&self, range: Range<usize>, hidden: &[Region]) -> String {
        let mut text = self.text.as_bytes()[range.clone()].to_vec();
        for span in self
            .spans_in(range.clone())
            .filter(|span| hidden.contains(&span.region))
        {
            blank(&mut text[span.range.start - range.start..span.range.end - range.start]);
        }
        String::from_utf8_lossy(&text).into_owned()
    }

    /// The text of `range` without its comments.
    pub fn uncommented(&self, range: Range<usize>) -> String {
        self.without(range, &[Region::Comment])
    }

    /// The text of `range` without its comments and strings.
    pub fn code_in(&self, range: Range<usize>) -> String {
        self.without(range, &[Region::Comment, Region::String, Region::Unknown])
    }

    /// Like [`Self::code_in`], but keeps a quote where each string starts, so that string arguments
    /// remain visible.
    pub fn code_with_quotes(&self, range: Range<usize>) -> String {
        let mut code = self.code_in(range.clone());
        for span in self.spans_in(range.clone()) {
            if span.region == Region::String && !span.range.is_empty() {
                let at = span.range.start - range.start;
                code.replace_range(at..=at, "\"");
            }
        }
        code
    }

    /// Whether one of `texts` occurs outside the file's comments and strings.
    pub fn code_mentions(&self, texts: &[&str]) -> bool {
        mentions(&self.text, texts) && mentions(&self.code_in(0..self.text.len()), texts)
    }

    /// A line without its comments and strings.
    pub fn code(&self, line: usize) -> String {
        self.code_in(self.line_range(line))
    }

    pub fn has_code(&self, line: usize) -> bool {
        !self.code(line).trim().is_empty()
    }

    /// A copy with spaces in place of `ranges`. Foreign text derails a parser, so the region
    /// around such text is read from a copy without it.
    pub fn blanked(&self, ranges: impl IntoIterator<Item = Range<usize>>) -> Self {
        let mut text = self.text.clone().into_bytes();
        for range in ranges {
            blank(&mut text[range]);
        }
        Self::in_language(
            &self.path,
            self.language,
            String::from_utf8_lossy(&text).into_owned(),
        )
    }
}

fn blank(bytes: &mut [u8]) {
    for byte in bytes {
        if !matches!(byte, b'\n' | b'\r') {
            *byte = b' ';
        }
    }
}
