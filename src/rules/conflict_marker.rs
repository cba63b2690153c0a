use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::base::unknown::Answer;
use crate::change::{ChangeSet, FileChange};
use crate::lang::markers::{self, Marker};
use crate::lang::role::Role;
use crate::lang::{Feature, Region, Source, attributes};

pub static RULE: Rule = Rule {
    id: "conflict-marker",
    summary: "A merge conflict's markers are left in a file.",
    blocks: "Any text file gains a conflict marker, even if the other markers of that conflict \
        were removed.",
    warns: "",
    silent: "The line underlines a heading, or the marker is inside a string or a fenced \
        example.",
    example: Example {
        path: "limits.py",
        diff: "+<<<<<<< HEAD\n MAX_ITEMS = 20\n+=======\n+MAX_ITEMS = 50\n+>>>>>>> bigger-carts",
    },
    scope: Scope::Lines,
    skips: &[Role::Invalid, Role::AboutMerges],
    traits: &[Trait::FoundByTools, Trait::BreaksParsers],
    check: Check::Project(check),
};

fn check(file: &FileChange, change: &ChangeSet) -> Answer<Vec<Hit>> {
    let may_be_marker = |(_, text): (usize, &str)| {
        text.as_bytes().get(..markers::LENGTH).is_some_and(|start| {
            b"<|=>".contains(&start[0]) && start.iter().all(|&byte| byte == start[0])
        })
    };
    let Some(new) = file
        .text()
        .filter(|_| file.resolves_conflict || file.fresh_lines().any(may_be_marker))
    else {
        return Ok(Vec::new());
    };
    let size = attributes::value(&new.path, "conflict-marker-size", &change.after)?;
    Ok(conflicts(
        file,
        new,
        size.and_then(|size| size.parse().ok())
            .unwrap_or(markers::LENGTH),
    ))
}

fn conflicts(file: &FileChange, new: &Source, length: usize) -> Vec<Hit> {
    let mut hits = Vec::new();
    // Report each conflict once, and not once for each of its markers.
    let (mut is_open, mut is_reported) = (false, false);
    for (line, marker) in real_markers(file, new, length) {
        if marker == Marker::Ours {
            (is_open, is_reported) = (true, false);
        }
        let is_own = file.is_fresh(line) || file.resolves_conflict;
        if is_own && !is_reported && (is_open || !may_be_drawing(new, line, marker)) {
            let fix = "finish the merge: keep the right lines and delete every marker";
            hits.push(Hit::block(
                line,
                "a merge conflict marker is left in the file",
                fix,
            ));
            is_reported = true;
        }
        if marker == Marker::Theirs {
            (is_open, is_reported) = (false, false);
        }
    }
    hits
}

/// The markers outside strings and fenced examples, each with its line number.
fn real_markers(file: &FileChange, new: &Source, length: usize) -> Vec<(usize, Marker)> {
    let mut markers: Vec<_> = new
        .lines()
        .filter_map(|(line, text)| Some((line, Marker::of_length(text, length)?)))
        .collect();
    // When the turn resolved a merge, git wrote the markers, so they count even inside a string.
    let is_from_git = file.resolves_conflict && !new.language.is_document();
    if !is_from_git && !new.language.has(Feature::StringsAreIndented) {
        let without = new.blanked(markers.iter().map(|&(line, _)| new.line_range(line)));
        markers.retain(|&(line, _)| match without.region(line, 0) {
            Region::Code | Region::Comment => true,
            Region::String => without.is_jsx_text(line),
            Region::Unknown => false,
        });
    }
    markers
}

/// Whether the line may be decoration. In documents and comments, equals signs also underline a
/// heading, and bars form a table row.
fn may_be_drawing(source: &Source, line: usize, marker: Marker) -> bool {
    let is_bare = !source.line(line).trim_end().contains(' ');
    let is_in_code = || {
        source.language.is_parsed()
            && source.blanked([source.line_range(line)]).region(line, 0) == Region::Code
    };
    matches!(marker, Marker::Split | Marker::Base) && is_bare && !is_in_code()
}
