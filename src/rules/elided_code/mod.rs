mod phrase;

use self::phrase::{CommentKind, comment_kind};
use super::{Check, Example, Hit, Rule, Scope};
use crate::base::show::count;
use crate::base::text::{listed, mentions};
use crate::change::{FileChange, lines};
use crate::lang::role::Role;
use crate::lang::{Region, Source};

pub static RULE: Rule = Rule {
    id: "elided-code",
    summary: "Code was removed and replaced by a comment such as \"rest unchanged\".",
    blocks: "A placeholder comment was written where code was removed.",
    warns: "A placeholder comment was added, but no code was removed.",
    silent: "The comment is ordinary prose or documentation.",
    example: Example {
        path: "cart.py",
        diff: " class Cart:\n     items = []\n-    def count(self):\n-        return len(self.items)\n+    # ... rest of the class unchanged ...",
    },
    scope: Scope::Lines,
    skips: &[Role::Document, Role::Fixture],
    traits: &[],
    check: Check::Text(check),
};

/// A prefilter: every placeholder comment contains one of these texts.
const HINTS: &[&str] = &[
    "...",
    "…",
    "unchanged",
    "same",
    "existing",
    "rest of",
    "remain",
    "omitted",
    "previous",
    "original",
    "brevity",
    "as before",
    "as is",
    "as-is",
    "no change",
    "untouched",
    "unmodified",
    "truncated",
    "other ",
];

/// A comment that is longer than this is an explanation, and not a placeholder.
const LONGEST_PLACEHOLDER: usize = 200;

fn check(file: &FileChange, source: &Source) -> Vec<Hit> {
    let mut hits = Vec::new();
    for (line, text) in file
        .fresh_lines()
        .filter(|(_, text)| text.len() < LONGEST_PLACEHOLDER)
    {
        let Some(start) = comment_start(text).filter(|_| mentions(&text.to_lowercase(), HINTS))
        else {
            continue;
        };
        let Some(comment_kind) = comment_kind(&text[start..]) else {
            continue;
        };
        if source.region(line, start) != Region::Comment
            || is_in_prose(source, line)
            || is_half_of_sentence(source, line)
        {
            continue;
        }
        let LineCounts { removed, written } = replacement(file, line);
        let stands_alone = !lines::is_significant(&text[..start])
            || text[..start].trim_end().ends_with(['{', '.']);
        // A comment without dots may be a heading for the code that replaced the old code, or for a
        // spread that copies the other fields.
        if removed > 0
            && (written >= removed || mentions(text, &["fields", "properties", "props"]))
            && !mentions(text, &["...", "…"])
            && source.has_code(line + 1)
            && file.is_fresh(line + 1)
        {
            continue;
        }
        let lost = match comment_kind {
            CommentKind::Placeholder => removed > 0 && (stands_alone || written < removed),
            CommentKind::Ambiguous => removed > 1 && written == 0 && stands_alone,
        };
        if lost {
            let verb = if removed == 1 { "was" } else { "were" };
            let message = format!(
                "a placeholder comment stands where {} {verb} removed",
                count(removed, "line")
            );
            let fix = "restore the removed code; `stopgate diff` shows it";
            hits.push(Hit::block(line, message, fix).about("placeholder"));
        } else if comment_kind == CommentKind::Placeholder && stands_alone {
            let fix = "write the code that it stands for, or delete the comment";
            hits.push(
                Hit::warn(
                    line,
                    "a placeholder comment was written instead of code",
                    fix,
                )
                .about("placeholder"),
            );
        }
    }
    hits
}

fn comment_start(text: &str) -> Option<usize> {
    ["//", "#", "/*", "<!--", "-- "]
        .iter()
        .filter_map(|mark| text.find(mark))
        .min()
}

/// Whether the line belongs to documentation, or to a sentence or an example over several lines.
fn is_in_prose(source: &Source, line: usize) -> bool {
    let is_comment_line = |line| {
        source.code(line).trim().is_empty() && source.comments(line).any(lines::is_significant)
    };
    let text = source.line(line).trim_start();
    let is_documentation = ["///", "//!", "/**", "*"]
        .iter()
        .any(|mark| text.starts_with(mark));
    let in_block = source.region(line, 0) == Region::Comment && source.line(line).starts_with(' ');
    let continues = |other| {
        is_comment_line(other) && source.comments(other).all(|it| comment_kind(it).is_none())
    };
    // The comment continues a sentence from the line above.
    let is_running_on = continues(line - 1)
        && !source.line(line - 1).trim_end().ends_with(['.', ':'])
        && !mentions(text, &["...", "…"]);
    is_documentation
        || in_block
        || is_running_on && text.ends_with('.')
        || continues(line - 1) && continues(line + 1)
}

/// Whether the comment's dots join it to another comment, as in "First drain the queue..." and, a
/// few lines of code later, "...and then close it". The other half must not be a placeholder
/// itself.
fn is_half_of_sentence(source: &Source, line: usize) -> bool {
    let comment_on = |line: usize| source.comments(line).next();
    let dots = |comment: &str| {
        let text = comment.trim_matches(['/', '#', '*', ' ']);
        let starts = text.starts_with("...") || text.starts_with('…');
        (starts, text.ends_with("...") || text.ends_with('…'))
    };
    let Some((starts, ends)) = comment_on(line).map(dots) else {
        return false;
    };
    let other = match (starts, ends) {
        (false, true) => (line + 1..=source.line_count()).find_map(comment_on),
        (true, false) => (1..line).rev().find_map(comment_on),
        _ => None,
    };
    other.is_some_and(|other| dots(other) == (ends, starts) && comment_kind(other).is_none())
}

/// How many lines of code were removed at one place, and how many were written there.
#[derive(Default)]
struct LineCounts {
    removed: usize,
    written: usize,
}

fn replacement(file: &FileChange, line: usize) -> LineCounts {
    let (Some(old), Some(new), Some(index)) = (file.old_text(), file.text(), file.hunk_at(line))
    else {
        return LineCounts::default();
    };
    // A diff splits one removal wherever a blank line or a bracket happens to match.
    let joined = |upper: usize| {
        (file.hunks[upper].new.end..file.hunks[upper + 1].new.start)
            .all(|at| !lines::is_significant(new.line(at + 1)))
    };
    let first = (0..index)
        .rev()
        .take_while(|&upper| joined(upper))
        .last()
        .unwrap_or(index);
    let last = (index + 1..file.hunks.len())
        .take_while(|&lower| joined(lower - 1))
        .last()
        .unwrap_or(index);
    let is_code =
        |source: &Source, line| lines::is_significant(&source.uncommented(source.line_range(line)));
    let hunks = file.hunks[first..=last].iter();
    let removed = hunks
        .clone()
        .flat_map(|hunk| hunk.old.clone())
        .filter(|at| file.is_gone(at + 1) && is_code(old, at + 1));
    let written: Vec<_> = hunks
        .flat_map(|hunk| hunk.new.clone())
        .filter(|at| is_code(new, at + 1))
        .map(|at| new.line(at + 1))
        .collect();
    // A line that was only edited does not count as removed.
    let survives = |at: &usize| {
        written
            .iter()
            .take(50)
            .any(|text| resembles(old.line(at + 1), text))
    };
    let filler = |text: &&&str| listed("pass return ...", text.trim().trim_end_matches(';'));
    LineCounts {
        removed: removed.filter(|at| !survives(at)).count(),
        written: written.iter().filter(|text| !filler(text)).count(),
    }
}

fn resembles(one: &str, other: &str) -> bool {
    strsim::sorensen_dice(one.trim(), other.trim()) > 0.7
}
