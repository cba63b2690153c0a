//! Which diagnostics are the same ones before and after a change, wherever they moved.

use std::collections::HashMap;

use super::renames::Renames;
use crate::change::ChangeSet;
use crate::checks::formats;
use crate::checks::results::Diagnostic;
use crate::lang::Files;

/// How much two lines must have in common to be one that was moved and edited.
const ALIKE: f32 = 0.75;

pub struct Pairing<'a> {
    /// Each as it was, and as it stands now.
    pub old: Vec<(&'a Diagnostic, &'a Diagnostic)>,
    pub new: Vec<&'a Diagnostic>,
    pub fixed: Vec<&'a Diagnostic>,
}

/// A diagnostic, with what is known of its line.
struct Located<'a> {
    diagnostic: &'a Diagnostic,
    /// The name of the diagnostic's file after the change.
    path: String,
    /// The message under the old names of what was renamed, and without its numbers, which may
    /// count lines.
    words: String,
    text: String,
    /// The hunk that holds the line, if any does.
    hunk: Option<usize>,
}

/// How two diagnostics may resemble each other, from the closest likeness on.
#[derive(Clone, Copy)]
enum Likeness {
    Same,
    OnRewrittenLine,
    Reworded,
    InAnotherFile,
    InSameFile,
}

impl Likeness {
    const ALL: [Self; 5] = [
        Self::Same,
        Self::OnRewrittenLine,
        Self::Reworded,
        Self::InAnotherFile,
        Self::InSameFile,
    ];

    fn key(self, placed: &Located) -> Option<String> {
        let Located {
            path,
            words,
            text,
            hunk,
            ..
        } = placed;
        Some(match self {
            Self::Same => format!("{path}\0{words}\0{text}"),
            Self::OnRewrittenLine => format!("{path}\0{words}\0{}", (*hunk)?),
            Self::Reworded => format!(
                "{path}\0{}\0{text}",
                formats::rule_of(&placed.diagnostic.message)?
            ),
            Self::InAnotherFile => hunk.map(|_| format!("{words}\0{text}"))?,
            Self::InSameFile => format!("{path}\0{words}"),
        })
    }

    /// If a line was replaced by a dissimilar one, then one fault was fixed and another made.
    fn holds(self, old: &Located, new: &Located) -> bool {
        let is_replaced = old.hunk.is_some() && new.hunk.is_some();
        !matches!(self, Self::InSameFile)
            || !is_replaced
            || strsim::sorensen_dice(&old.text, &new.text) as f32 >= ALIKE
    }
}

pub fn pair<'a>(
    before: impl Iterator<Item = &'a Diagnostic>,
    now: &'a [Diagnostic],
    change: &ChangeSet,
    renames: &Renames,
) -> Pairing<'a> {
    let with_old_names = |placed: Located<'a>| Located {
        words: renames
            .undo(&placed.diagnostic.message)
            .replace(|c: char| c.is_ascii_digit(), ""),
        ..placed
    };
    let mut olds: Vec<_> = before
        .map(|found| Some(with_old_names(place_old(found, change))))
        .collect();
    let mut news: Vec<_> = now
        .iter()
        .map(|found| with_old_names(place_new(found, change)))
        .collect();
    // Of two identical diagnostics, the one on an untouched line is the old one.
    news.sort_by_key(|placed| placed.hunk.is_some());
    let mut old = Vec::new();
    for likeness in Likeness::ALL {
        let mut candidates: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, placed) in olds.iter().enumerate() {
            if let Some(key) = placed.as_ref().and_then(|placed| likeness.key(placed)) {
                candidates.entry(key).or_default().push(index);
            }
        }
        news.retain(|new| {
            let Some(indexes) = likeness.key(new).and_then(|key| candidates.get_mut(&key)) else {
                return true;
            };
            let fits = |&index: &usize| {
                olds[index]
                    .as_ref()
                    .is_some_and(|old| likeness.holds(old, new))
            };
            let Some(position) = indexes.iter().rposition(fits) else {
                return true;
            };
            let was = olds[indexes.remove(position)].take();
            old.extend(was.map(|was| (was.diagnostic, new.diagnostic)));
            false
        });
    }
    let mut new: Vec<_> = news.into_iter().map(|placed| placed.diagnostic).collect();
    new.sort();
    Pairing {
        old,
        new,
        fixed: olds
            .into_iter()
            .flatten()
            .map(|placed| placed.diagnostic)
            .collect(),
    }
}

fn place_new<'a>(found: &'a Diagnostic, change: &ChangeSet) -> Located<'a> {
    let hunk = change
        .file(&found.path)
        .and_then(|file| file.hunk_at(found.line));
    place(found, &found.path, hunk, &change.after)
}

fn place_old<'a>(found: &'a Diagnostic, change: &ChangeSet) -> Located<'a> {
    let mut files = change.files.iter();
    let Some(file) = files.find(|file| file.before.is_some() && file.old_path() == found.path)
    else {
        return place(found, &found.path, None, &change.before);
    };
    let hunk = file
        .hunks
        .iter()
        .position(|hunk| hunk.old_lines().contains(&found.line));
    place(found, &file.path, hunk, &change.before)
}

fn place<'a>(
    found: &'a Diagnostic,
    path: &str,
    hunk: Option<usize>,
    files: &dyn Files,
) -> Located<'a> {
    let source = files.read(&found.path).ok().flatten();
    Located {
        diagnostic: found,
        path: path.to_owned(),
        words: String::new(),
        text: source.map_or(String::new(), |source| {
            source.line(found.line).trim().to_owned()
        }),
        hunk,
    }
}
