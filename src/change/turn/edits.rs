//! Making and undoing a recorded edit. Texts here have LF endings, as the client records them.

use crate::change::lines::{self, Key};
use crate::turn::{Edit, Operation, PatchHunk, Replacement};

/// How many lines of context may go unmatched above and below a hunk.
#[derive(Clone, Copy, PartialEq)]
struct Fuzz {
    above: usize,
    below: usize,
}

const EXACT: Fuzz = Fuzz { above: 0, below: 0 };
/// The amounts of fuzz to try, in order.
const FUZZ: [Fuzz; 5] = [
    EXACT,
    Fuzz { above: 1, below: 1 },
    Fuzz { above: 2, below: 2 },
    Fuzz { above: 3, below: 0 },
    Fuzz { above: 0, below: 3 },
];

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Forwards,
    Backwards,
}

/// What a patch does with one of its lines.
#[derive(Clone, Copy, PartialEq)]
enum RowKind {
    Context,
    Removed,
    Added,
}

struct PatchRow {
    kind: RowKind,
    /// The line's text, with its ending.
    text: String,
}

/// The rows of a hunk that match, and the index of the line at which they do.
struct PatchMatch<'r> {
    rows: &'r [PatchRow],
    at: usize,
}

pub fn with_lf(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

/// The text after `edit`, or `None` if it does not fit.
pub fn apply(edit: &Edit, text: &str) -> Option<String> {
    let by_string = match &edit.operation {
        Operation::Write(content) => Some(with_lf(content)),
        Operation::Append(more) => Some(text.to_owned() + &with_lf(more)),
        Operation::Replace(replacements) => replacements.iter().try_fold(text.to_owned(), replace),
        Operation::Delete | Operation::Insert(_) => None,
    };
    by_string.or_else(|| patched(&edit.patch, text, Direction::Forwards))
}

fn replace(text: String, replacement: &Replacement) -> Option<String> {
    let (mut old, new) = (with_lf(&replacement.old), with_lf(&replacement.new));
    if old.is_empty() {
        return text.trim().is_empty().then_some(new);
    }
    let count = text.matches(&old).count();
    // The client removes a line's ending along with its text.
    if new.is_empty() && !old.ends_with('\n') && text.contains(&format!("{old}\n")) {
        old.push('\n');
    }
    (count == 1 || count > 1 && replacement.all).then(|| text.replace(&old, &new))
}

/// The text before `edit`, or `None` unless the edit's place in `text` is certain.
pub fn undo(edit: &Edit, text: &str) -> Option<String> {
    if !edit.patch.is_empty() {
        return patched(&edit.patch, text, Direction::Backwards);
    }
    match &edit.operation {
        Operation::Replace(replacements) => replacements
            .iter()
            .rev()
            .try_fold(text.to_owned(), put_back),
        Operation::Append(more) => {
            let more = with_lf(more);
            match text.strip_suffix(&more) {
                Some(start) => Some(start.to_owned()),
                None => occurs_once(text, &more).then(|| text.replacen(&more, "", 1)),
            }
        }
        _ => None,
    }
}

/// The text after `edits`, if each patch fits at exactly the recorded lines.
pub fn redo_in_place(edits: &[&Edit], text: &str) -> Option<String> {
    edits.iter().try_fold(text.to_owned(), |text, edit| {
        is_in_place(edit, &text, Direction::Forwards).then(|| apply(edit, &text))?
    })
}

/// The text before `edits`, if each patch fits at exactly the recorded lines.
pub fn undo_in_place(edits: &[&Edit], text: &str) -> Option<String> {
    edits.iter().rev().try_fold(text.to_owned(), |text, edit| {
        is_in_place(edit, &text, Direction::Backwards).then(|| undo(edit, &text))?
    })
}

fn is_in_place(edit: &Edit, text: &str, direction: Direction) -> bool {
    let keys = lines::keys(text);
    edit.patch.iter().all(|hunk| {
        let (rows, expected) = (rows(hunk, direction), first_index(hunk, direction));
        locate(&rows, EXACT, &keys, 0, expected).is_some_and(|found| found.at == expected)
    })
}

fn first_index(hunk: &PatchHunk, direction: Direction) -> usize {
    match direction {
        Direction::Forwards => hunk.old_start.saturating_sub(1),
        Direction::Backwards => hunk.new_start.saturating_sub(1),
    }
}

fn put_back(text: String, replacement: &Replacement) -> Option<String> {
    let new = with_lf(&replacement.new);
    occurs_once(&text, &new).then(|| text.replacen(&new, &with_lf(&replacement.old), 1))
}

fn occurs_once(text: &str, part: &str) -> bool {
    let first = text.find(part);
    !part.is_empty() && first.is_some() && first == text.rfind(part)
}

/// Applies hunks by their place. Lines match whatever their white space.
fn patched(hunks: &[PatchHunk], text: &str, direction: Direction) -> Option<String> {
    if hunks.is_empty() {
        return None;
    }
    let (present, keys) = (lines::split(text), lines::keys(text));
    let uses_tabs = present.iter().any(|line| line.starts_with('\t'));
    let mut result = String::new();
    let mut copied = 0;
    for hunk in hunks {
        let rows = rows(hunk, direction);
        let expected = first_index(hunk, direction);
        let located = FUZZ
            .iter()
            .find_map(|&fuzz| locate(&rows, fuzz, &keys, copied, expected))?;
        lines::push_all(&mut result, &present[copied..located.at]);
        copied = located.at;
        for row in located.rows {
            match row.kind {
                RowKind::Added if uses_tabs => lines::push(&mut result, &with_tabs(&row.text)),
                RowKind::Added => lines::push(&mut result, &row.text),
                RowKind::Context => lines::push(&mut result, present[copied]),
                RowKind::Removed => {}
            }
            copied += usize::from(row.kind != RowKind::Added);
        }
    }
    lines::push_all(&mut result, &present[copied..]);
    Some(result)
}

fn rows(hunk: &PatchHunk, direction: Direction) -> Vec<PatchRow> {
    let mut rows: Vec<PatchRow> = Vec::new();
    for line in &hunk.lines {
        let mut characters = line.chars();
        let kind = match (characters.next(), direction) {
            // "No newline at end of file"
            (Some('\\'), _) => {
                if let Some(last) = rows.last_mut() {
                    last.text.pop();
                }
                continue;
            }
            (Some('+'), Direction::Forwards) | (Some('-'), Direction::Backwards) => RowKind::Added,
            (Some('+' | '-'), _) => RowKind::Removed,
            _ => RowKind::Context,
        };
        let text = with_lf(characters.as_str().trim_end_matches('\r')).replace('\n', " ");
        rows.push(PatchRow {
            kind,
            text: text + "\n",
        });
    }
    rows
}

/// Looks among `keys`, from the index `from` on, for the place nearest to `expected`.
fn locate<'r>(
    rows: &'r [PatchRow],
    fuzz: Fuzz,
    keys: &[Key],
    from: usize,
    expected: usize,
) -> Option<PatchMatch<'r>> {
    let is_context = |row: &&PatchRow| row.kind == RowKind::Context;
    let above = rows.iter().take_while(is_context).take(fuzz.above).count();
    let below = rows[above..]
        .iter()
        .rev()
        .take_while(is_context)
        .take(fuzz.below)
        .count();
    let rows = &rows[above..rows.len() - below];
    // Without distinctive context, an older identical line could be mistaken for the edited one.
    if fuzz != EXACT
        && !rows
            .iter()
            .filter(is_context)
            .any(|row| lines::is_significant(&row.text))
    {
        return None;
    }
    let there = rows.iter().filter(|row| row.kind != RowKind::Added);
    let wanted: Vec<_> = there.map(|row| lines::key(&row.text)).collect();
    if wanted.is_empty() {
        return keys.is_empty().then_some(PatchMatch { rows, at: 0 });
    }
    let places: Vec<_> = (from..keys.len())
        .filter(|&at| keys[at..].starts_with(&wanted))
        .collect();
    let at = places
        .iter()
        .copied()
        .min_by_key(|at| at.abs_diff(expected.saturating_add(above)))?;
    (fuzz == EXACT || places.len() == 1).then_some(PatchMatch { rows, at })
}

/// Restores leading tabs, which the client writes as two spaces each in a patch.
fn with_tabs(line: &str) -> String {
    let spaces = line.len() - line.trim_start_matches(' ').len();
    "\t".repeat(spaces / 2) + &line[spaces - spaces % 2..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patch(start: usize, rows: &str) -> Edit {
        let lines = rows.split('/').map(str::to_owned).collect();
        let mut edit = Edit::new("a".into(), Operation::Insert(String::new()));
        edit.patch.push(PatchHunk {
            old_start: start,
            new_start: start,
            lines,
        });
        edit
    }

    #[test]
    fn of_two_like_places_the_one_in_the_patch_is_undone() {
        let text = "a\nnew\nb\na\nnew\nb\n";
        assert_eq!(
            undo(&patch(4, " a/-old/+new/ b"), text).unwrap(),
            "a\nnew\nb\na\nold\nb\n"
        );
    }

    #[test]
    fn leading_tabs_come_back() {
        assert_eq!(
            undo(&patch(1, " f {/-    old/+    new"), "f {\n\t\tnew\n").unwrap(),
            "f {\n\t\told\n"
        );
    }

    #[test]
    fn changed_context_is_tolerated_only_where_the_place_is_certain() {
        let edit = patch(1, " gone/ a/-old/+new");
        assert_eq!(undo(&edit, "user\na\nnew\n").unwrap(), "user\na\nold\n");
        assert_eq!(undo(&edit, "user\na\nnew\na\nnew\n"), None);
    }

    #[test]
    fn a_string_that_occurs_twice_is_not_undone() {
        let replacement = Replacement {
            old: "old".into(),
            new: "new".into(),
            all: true,
        };
        let edit = Edit::new("a".into(), Operation::Replace(vec![replacement]));
        assert_eq!(apply(&edit, "old new").unwrap(), "new new");
        assert_eq!(undo(&edit, "new new"), None);
    }
}
