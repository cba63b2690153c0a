use std::ops::Range;

use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::base::ascii::re;
use crate::base::path;
use crate::base::text::mentions;
use crate::change::FileChange;
use crate::lang::role::Role;
use crate::lang::{Kind, Region, Source};

pub static RULE: Rule = Rule {
    id: "tool-markup",
    summary: "Markup from the agent's tool calls leaked into a file.",
    blocks: "A file gains an unmatched tool-call tag, even in Markdown or at the end of its last \
        line. Source code is wrapped in a Markdown fence, or has line numbers that were pasted \
        from a listing.",
    warns: "",
    silent: "The tags are balanced, or are inside a string, a documentation comment or a fenced \
        example.",
    example: Example {
        path: "notes/plan.md",
        diff: " # Plan\n Ship coupons first.\n+</content>",
    },
    scope: Scope::Lines,
    skips: &[Role::Fixture],
    traits: &[Trait::BreaksParsers],
    check: Check::Text(check),
};

/// A prefilter: every tool-call tag contains one of these texts.
const HINTS: &[&str] = &[
    "content>",
    "invoke",
    "parameter",
    "function_",
    "_str>",
    "_string>",
    "file_text>",
    "_to_file>",
    "_in_file>",
    "tool_",
    "system-reminder>",
];
/// A tag that directly follows other text counts only within this many lines of the file's end.
const LAST_LINES: usize = 4;
/// How far a pasted number may be from the number of the line that it stands on.
const NEARBY_LINES: usize = 3;

fn check(file: &FileChange, new: &Source) -> Vec<Hit> {
    [
        tag(file, new),
        patch_marker(file, new),
        fence(file, new),
        numbering(file, new),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// The lines of those `places` that are in no string or comment.
fn lines_in_code(source: &Source, places: &[Range<usize>]) -> Vec<usize> {
    let mut lines = Vec::new();
    if places.is_empty() {
        return lines;
    }
    // In a document, blanking would make the line look like an indented example.
    let blanked = (!source.language.is_document()).then(|| source.blanked(places.to_vec()));
    let view = blanked.as_ref().unwrap_or(source);
    for place in places {
        let line = source.line_at(place.start);
        let region = view.region_at(place.start);
        if region == Region::Code || region == Region::String && view.is_jsx_text(line) {
            lines.push(line);
        }
    }
    lines
}

fn tag(file: &FileChange, source: &Source) -> Option<Hit> {
    file.fresh_lines()
        .find(|(_, text)| text.contains('<') && mentions(text, HINTS))?;
    let mut tags = unpaired_tags(source);
    tags.retain(|tag| file.is_fresh(source.line_at(tag.start)) && is_outside_sentence(source, tag));
    let line = *lines_in_code(source, &tags).first()?;
    Some(Hit::block(
        line,
        "a tag of a tool call leaked into the file",
        "delete the tag, and whatever came with it",
    ))
}

fn patch_marker(file: &FileChange, source: &Source) -> Option<Hit> {
    let is_marker = |text: &str| {
        matches!(
            text.trim_end(),
            "*** Begin Patch" | "*** End Patch" | "*** End of File"
        )
    };
    let marked = file.fresh_lines().filter(|(_, text)| is_marker(text));
    let places: Vec<_> = marked.map(|(line, _)| source.line_range(line)).collect();
    // A file that contains a complete patch is documentation or test data.
    let is_whole = source.text.contains("*** Begin Patch")
        && source.text.contains("*** End Patch")
        && !source.language.is_parsed();
    let line = *lines_in_code(source, &places)
        .first()
        .filter(|_| !is_whole)?;
    Some(Hit::block(
        line,
        "a marker of a patch leaked into the file",
        "delete the line",
    ))
}

struct OpenTag<'s> {
    name: &'s str,
    range: Range<usize>,
}

/// The closing tags that have no opening tag, and the opening tags of tool calls that are never
/// closed.
fn unpaired_tags(source: &Source) -> Vec<Range<usize>> {
    let tags = re!(
        r#"(?x) </? (?:\w+:)? (?: content | invoke | parameter | function_calls | function_results
            | (?:new|old)_str(?:ing)? | file_text | write_to_file | replace_in_file | tool_call
            | tool_use | system-reminder ) (?:\s[^<>]*)? >"#
    );
    let mut open: Vec<OpenTag> = Vec::new();
    let mut unpaired = Vec::new();
    for (at, tag) in tags
        .all(&source.text)
        .filter(|(_, tag)| !tag.ends_with("/>"))
    {
        let range = at..at + tag.len();
        let name = tag
            .trim_matches(['<', '/', '>'])
            .split_whitespace()
            .next()
            .unwrap_or_default();
        if !tag.starts_with("</") {
            open.push(OpenTag { name, range });
        } else if let Some(index) = open.iter().rposition(|opened| opened.name == name) {
            open.remove(index);
        } else {
            unpaired.push(range);
        }
    }
    if source.language.kind != Kind::Markup {
        open.retain(|tag| re!(r#"^<\S+ name="\w+">$"#).is_match(&source.text[tag.range.clone()]));
        unpaired.extend(open.into_iter().map(|tag| tag.range));
    }
    unpaired.sort_by_key(|range| range.start);
    unpaired
}

/// Whether the tag stands alone. Prose that mentions a tag has a space before it and more words
/// after it.
fn is_outside_sentence(source: &Source, tag: &Range<usize>) -> bool {
    let line = source.line_at(tag.start);
    let whole = source.line_range(line);
    let before = &source.text[whole.start..tag.start];
    let after = source
        .text
        .get(tag.end..whole.end)
        .unwrap_or_default()
        .trim();
    let ends_line = after.is_empty() || after.starts_with("</");
    if before.trim().is_empty() && (ends_line || source.text[tag.clone()].contains(" name=")) {
        return true;
    }
    let mut filled_below = source.text[whole.end..]
        .lines()
        .filter(|text| !text.trim().is_empty());
    ends_line && !before.ends_with(' ') && filled_below.nth(LAST_LINES - 1).is_none()
}

fn is_fence(text: &str) -> bool {
    let language = text.trim_end().strip_prefix("```");
    language.is_some_and(|name| {
        name.chars()
            .all(|c| c.is_alphanumeric() || "`+#-".contains(c))
    })
}

fn fence(file: &FileChange, source: &Source) -> Option<Hit> {
    if source.language.is_document() || !file.fresh_lines().any(|(_, text)| is_fence(text)) {
        return None;
    }
    let mut filled = source
        .lines()
        .filter(|(_, text)| !text.trim().is_empty())
        .map(|(line, _)| line);
    let (first, last) = (filled.next(), filled.next_back());
    let mut fences: Vec<_> = source
        .lines()
        .filter(|(_, text)| is_fence(text))
        .map(|(line, _)| line)
        .collect();
    if !source.language.is_known() {
        // A file of unknown type may be a document. A fence counts only if it wraps the whole file,
        // and the name has no extension.
        let is_wrapped = fences.last().copied() == last && path::extension(&source.path).is_empty();
        fences.retain(|&line| is_wrapped && Some(line) == first);
    } else if source.language.grammar.is_none() {
        // Without a parser, only the file's ends are known to be outside every string.
        fences.retain(|&line| [first, last].contains(&Some(line)));
    }
    let places: Vec<_> = fences
        .into_iter()
        .map(|line| source.line_range(line))
        .collect();
    let line = lines_in_code(source, &places)
        .into_iter()
        .find(|&line| file.is_fresh(line))?;
    Some(Hit::block(
        line,
        "a Markdown fence is part of the source",
        "delete the fence's lines",
    ))
}

/// A number at the start of a line, with its padding and its separator.
struct Prefix<'s> {
    line: usize,
    number: usize,
    text: &'s str,
}

impl<'s> Prefix<'s> {
    fn of(line: usize, text: &'s str) -> Option<Self> {
        let digits = text.trim_start_matches(' ');
        let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = digits[..digits.len() - rest.len()].parse().ok()?;
        let separator = ["→", "\t", " |", "|", ": "]
            .into_iter()
            .find(|mark| rest.starts_with(mark))?;
        Some(Self {
            line,
            number,
            text: &text[..text.len() - rest.len() + separator.len()],
        })
    }

    fn comes_before(&self, next: &Self) -> bool {
        self.line + 1 == next.line && self.number.checked_add(1) == Some(next.number)
    }
}

fn numbering(file: &FileChange, source: &Source) -> Option<Hit> {
    let prefixes: Vec<_> = file
        .fresh_lines()
        .filter_map(|(line, text)| Prefix::of(line, text))
        .collect();
    let mut places = Vec::new();
    for run in prefixes
        .chunk_by(Prefix::comes_before)
        .filter(|run| is_listing(source, run))
    {
        for prefix in run {
            let start = source.line_range(prefix.line).start;
            places.push(start..start + prefix.text.len());
        }
    }
    // At the start of a document, the numbers' padding would make them look like an indented
    // example.
    let line = match places.first()?.start {
        0 => 1,
        _ => *lines_in_code(source, &places).first()?,
    };
    Some(Hit::block(
        line,
        "line numbers from a listing were pasted in",
        "delete the prefix from each line",
    ))
}

/// Whether consecutively numbered lines were pasted from a tool's listing. Data files have such
/// lines too.
fn is_listing(source: &Source, run: &[Prefix]) -> bool {
    let first = &run[0];
    let is_program = source.language.is_program();
    let only_tools_write_it = first.text.ends_with('→');
    if only_tools_write_it && (is_program || source.language.is_parsed()) {
        return run.len() > 1 || is_broken(source);
    }
    if only_tools_write_it {
        return run.len() > 2 && (first.line == 1 || first.text.starts_with("  "));
    }
    let is_from_cat = is_program && first.text.starts_with(' ') && first.text.ends_with('\t');
    let counts_own_lines = first.line.abs_diff(first.number) < NEARBY_LINES;
    // Nearly any line parses as shell, so a numbered `#!` line has to be evidence enough.
    let hides_shebang = first.line == 1 && source.line(1)[first.text.len()..].starts_with("#!");
    run.len() > 1 && (is_from_cat || counts_own_lines) && (hides_shebang || is_broken(source))
}

fn is_broken(source: &Source) -> bool {
    if source.language.exact_parser.is_some() {
        return source.facts().error.is_some();
    }
    source.tree().is_some_and(|root| root.has_error())
}
