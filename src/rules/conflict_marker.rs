use super::{Hit, Rule, Scope};
use crate::base::path;
use crate::change::{ChangeSet, FileChange};
use crate::lang::{Language, Region, Source, role};

pub static RULE: Rule = Rule {
    id: "conflict-marker",
    summary: "A merge conflict's markers are left in a file.",
    blocks: "New markers in any text file, a half-removed set included.",
    warns: "",
    silent: "Heading underlines, markers in a string or a fenced example, and fixtures about conflicts.",
    example: (
        "limits.py",
        "+<<<<<<< HEAD\n MAX_ITEMS = 20\n+=======\n+MAX_ITEMS = 50\n+>>>>>>> bigger-carts",
    ),
    once: false,
    scope: Scope::Lines,
    check,
};

/// The character that a marker repeats. Git writes exactly seven, then a space or nothing.
pub fn marker(line: &str) -> Option<char> {
    let first = line.chars().next().filter(|c| "<|=>".contains(*c))?;
    let label = line.trim_start_matches(first);
    let labelled = label.trim().is_empty() || first != '=' && label.starts_with(' ');
    // A table's border and a banner repeat the character after the label.
    (line.len() - label.len() == 7 && labelled && !label.contains(['<', '>', '|'])).then_some(first)
}

fn check(file: &FileChange, _: &ChangeSet) -> Vec<Hit> {
    let is_own = |line| file.is_fresh(line) || file.resolves_conflict;
    let Some(source) = file.text().filter(|source| {
        source
            .lines()
            .any(|(line, text)| is_own(line) && marker(text).is_some())
    }) else {
        return Vec::new();
    };
    if role::is_meant_to_be_invalid(&source.path)
        || role::is_fixture(&source.path) && path::named(&source.path, "merge rebase")
    {
        return Vec::new();
    }
    let markers: Vec<_> = source
        .lines()
        .filter_map(|(line, text)| Some((line, marker(text)?)))
        .collect();
    let without = source.blanked(markers.iter().map(|&(line, _)| source.line_range(line)));
    // A marker that git wrote is no example, wherever it landed.
    let is_real = |line| {
        file.resolves_conflict && !source.language.is_document()
            || is_outside_examples(&without, line)
    };

    let (mut hits, mut reported, mut open) = (Vec::new(), false, false);
    for (line, kind) in markers.into_iter().filter(|&(line, _)| is_real(line)) {
        reported &= kind != '<';
        open |= kind == '<';
        let is_bare = kind == '=' || kind == '|' && source.line(line).trim_end().len() == 7;
        let proves = !is_bare || open || !may_underline(source, line);
        if is_own(line) && proves && !reported {
            let fix = "finish the merge: keep the right lines and delete every marker";
            hits.push(Hit::block(
                line,
                "a merge conflict marker is left in the file",
                fix,
            ));
            reported = true;
        }
        if kind == '>' {
            (reported, open) = (false, false);
        }
    }
    hits
}

fn is_outside_examples(without_markers: &Source, line: usize) -> bool {
    match without_markers.language {
        // A blanked line looks indented, and an example there would really be indented.
        Language::Prose => !without_markers
            .lines()
            .take(line)
            .filter(|(_, it)| it.starts_with("```") || *it == "----")
            .fold(false, |inside, _| !inside),
        Language::Yaml => true,
        _ => match without_markers.region(line, 0) {
            Region::String => without_markers.is_jsx_text(line),
            Region::Unknown => false,
            _ => true,
        },
    }
}

/// Seven equals signs also underline a heading, and seven bars make a table's row, in documents and comments.
fn may_underline(source: &Source, line: usize) -> bool {
    let is_code =
        source.language.grammar().is_some() || crate::lang::facts::is_exact(source.language);
    !is_code || source.blanked([source.line_range(line)]).region(line, 0) != Region::Code
}
