use std::ops::Range;

use super::{Hit, Rule, Scope};
use crate::base::ascii::re;
use crate::base::path;
use crate::base::text::mentions;
use crate::change::{ChangeSet, FileChange};
use crate::lang::{Language, Region, Source, facts, role};

pub static RULE: Rule = Rule {
    id: "tool-markup",
    summary: "The wrapping of the agent's own tools leaked into a file.",
    blocks: "Tool-call tags with no partner, in Markdown too and glued to the last line; a Markdown fence around \
        source; pasted line-number prefixes.",
    warns: "",
    silent: "Balanced XML, strings, documentation comments and fenced examples.",
    example: (
        "notes/plan.md",
        " # Plan\n Ship coupons first.\n+</content>",
    ),
    once: false,
    scope: Scope::Lines,
    check,
};

/// The cheap test for a tag.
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

fn check(file: &FileChange, _: &ChangeSet) -> Vec<Hit> {
    let Some(source) = file.text() else {
        return Vec::new();
    };
    let hits: Vec<_> = [tag, fence, numbering]
        .iter()
        .filter_map(|find| find(file, source))
        .collect();
    if hits.is_empty() || role::is_fixture(&source.path) {
        Vec::new()
    } else {
        hits
    }
}

/// Those of `places`, each a line and a range of the text, that are in no string or comment.
fn in_code(source: &Source, places: Vec<(usize, Range<usize>)>) -> Vec<usize> {
    if places.is_empty() {
        return Vec::new();
    }
    // In a document, blanking would make the line look like an indented example.
    let blanked = (!source.language.is_document())
        .then(|| source.blanked(places.iter().map(|(_, range)| range.clone())));
    let view = blanked.as_ref().unwrap_or(source);
    let is_code = |(line, range): &(usize, Range<usize>)| {
        let region = view.region(*line, range.start - source.line_range(*line).start);
        region == Region::Code || region == Region::String && view.is_jsx_text(*line)
    };
    places
        .into_iter()
        .filter(is_code)
        .map(|(line, _)| line)
        .collect()
}

fn tag(file: &FileChange, source: &Source) -> Option<Hit> {
    file.fresh_lines()
        .find(|(_, text)| text.contains('<') && mentions(text, HINTS))?;
    let tags = re!(
        r#"(?x) </? (?:\w+:)? (?: content | invoke | parameter | function_calls | function_results | (?:new|old)_str(?:ing)? | file_text
            | write_to_file | replace_in_file | tool_call | tool_use | system-reminder ) (?:\s[^<>]*)? >"#
    );
    // Each opening tag that is still open, and each closing one that closed nothing.
    let (mut open, mut alone) = (Vec::new(), Vec::new());
    for (at, tag) in tags
        .all(&source.text)
        .filter(|(_, tag)| !tag.ends_with("/>"))
    {
        let name = tag
            .trim_start_matches(['<', '/'])
            .split([' ', '>', '\n', '\r', '\t'])
            .next()?;
        match (
            tag.starts_with("</"),
            open.iter().rposition(|(opened, _)| *opened == name),
        ) {
            (false, _) => open.push((name, at..at + tag.len())),
            (true, Some(index)) => drop(open.remove(index)),
            (true, None) => alone.push(at..at + tag.len()),
        }
    }
    alone.extend(open.into_iter().map(|(_, range)| range).filter(|range| {
        re!(r#"^<\S+ name="\w+">$"#).is_match(&source.text[range.clone()])
            && source.language != Language::Markup
    }));
    alone.sort_by_key(|range| range.start);
    let tail = source
        .lines()
        .rev()
        .filter(|(_, text)| !text.trim().is_empty())
        .nth(4)
        .map_or(0, |(line, _)| line);
    let places = alone
        .into_iter()
        .map(|range| (source.line_at(range.start), range))
        .filter(|(line, range)| {
            let whole = source.line_range(*line);
            let (before, after) = (
                source.text[whole.start..range.start].trim(),
                source
                    .text
                    .get(range.end..whole.end)
                    .unwrap_or_default()
                    .trim(),
            );
            let ends_line = after.is_empty() || after.starts_with("</");
            // A sentence that is about a tag has a space before it.
            let is_glued = *line > tail && ends_line && !source.text[..range.start].ends_with(' ');
            file.is_fresh(*line)
                && (before.is_empty()
                    && (ends_line || source.text[range.clone()].contains(" name="))
                    || is_glued)
        });
    let line = *in_code(source, places.collect()).first()?;
    Some(Hit::block(
        line,
        "a tag of a tool call leaked into the file",
        "delete the tag, and whatever came with it",
    ))
}

fn fence(file: &FileChange, source: &Source) -> Option<Hit> {
    let is_fence = |text: &str| {
        text.starts_with("```")
            && text.trim_end()[3..]
                .chars()
                .all(|c| c.is_alphanumeric() || "`+#-".contains(c))
    };
    file.fresh_lines()
        .find(|(_, text)| is_fence(text))
        .filter(|_| !source.language.is_document())?;
    let mut filled = source.lines().filter(|(_, text)| !text.trim().is_empty());
    let ends = [filled.next(), filled.next_back()]
        .map(|end| end.filter(|(_, text)| is_fence(text)).map(|(line, _)| line));
    let candidates = source.lines().filter(|&(line, text)| {
        is_fence(text)
            && match source.language {
                Language::Unknown => {
                    ends[0] == Some(line)
                        && ends[1].is_some()
                        && path::extension(&source.path).is_empty()
                }
                // Without a parser, only the file's ends are known to be outside every string.
                language if language.grammar().is_none() => ends.contains(&Some(line)),
                _ => true,
            }
    });
    let places = candidates
        .map(|(line, _)| (line, source.line_range(line)))
        .collect();
    let line = in_code(source, places)
        .into_iter()
        .find(|&line| file.is_fresh(line))?;
    Some(Hit::block(
        line,
        "a Markdown fence is part of the source",
        "delete the fence's lines",
    ))
}

/// A line's number, the length of the prefix that holds it, and whether only a tool writes it so.
fn prefix(text: &str) -> Option<(u64, usize, bool)> {
    let digits = text.trim_start_matches(' ');
    let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = digits[..digits.len() - rest.len()].parse().ok()?;
    let mark = ["→", "\t", " |", "|", ": "]
        .into_iter()
        .find(|mark| rest.starts_with(mark))?;
    Some((number, text.len() - rest.len() + mark.len(), mark == "→"))
}

fn numbering(file: &FileChange, source: &Source) -> Option<Hit> {
    let numbered: Vec<_> = file
        .fresh_lines()
        .filter_map(|(line, text)| Some((line, prefix(text)?)))
        .collect();
    let is_broken = || match facts::is_exact(source.language) {
        true => source.facts().error.is_some(),
        false => source.tree().is_some_and(|root| root.has_error()),
    };
    let runs = numbered.chunk_by(|(above, one), (below, other)| {
        above + 1 == *below && one.0.checked_add(1) == Some(other.0)
    });
    let proven = runs.filter(|run| {
        match (
            run[0].1.2,
            source.language.is_program() || facts::is_exact(source.language),
        ) {
            (true, true) => run.len() > 1 || is_broken(),
            (true, false) => {
                run.len() > 2 && (run[0].0 == 1 || source.line(run[0].0).starts_with("  "))
            }
            // Data, too, has numbers in order.
            (false, _) => {
                run.len() > 1
                    && (source.line(run[0].0).starts_with(' ')
                        && source.language.is_program()
                        && source.line(run[0].0)[..run[0].1.1].ends_with('\t')
                        || run[0].0.abs_diff(run[0].1.0 as usize) < 3)
                    && is_broken()
            }
        }
    });
    let places = proven.flatten().map(|&(line, (_, length, _))| {
        (
            line,
            source.line_range(line).start..source.line_range(line).start + length,
        )
    });
    let places: Vec<_> = places.collect();
    // The padding of the numbers would pass for an indented example.
    let line = places
        .first()
        .map(|place| place.0)
        .filter(|&line| line == 1)
        .or_else(|| in_code(source, places).first().copied())?;
    Some(Hit::block(
        line,
        "line numbers from a listing were pasted in",
        "delete the prefix from each line",
    ))
}
