//! Making and undoing a recorded edit. Texts here have LF endings, as the client records them.

use crate::change::lines;
use crate::turn::{Edit, Operation, PatchHunk, Replacement};

/// How many lines of context may go unmatched above and below a hunk, in the order of trying.
const FUZZ: [(usize, usize); 5] = [(0, 0), (1, 1), (2, 2), (3, 0), (0, 3)];

pub fn with_lf(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

/// The text after `edit`, or `None` if it does not fit.
pub fn apply(edit: &Edit, text: &str) -> Option<String> {
    let by_string = match &edit.operation {
        Operation::Write(content) => Some(with_lf(content)),
        Operation::Append(more) => Some(text.to_owned() + &with_lf(more)),
        Operation::Replace(replacements) => replacements
            .iter()
            .try_fold(text.to_owned(), |text, it| replace(&text, it)),
        Operation::Delete | Operation::Insert(_) => None,
    };
    by_string.or_else(|| patched(&edit.patch, text, true))
}

fn replace(text: &str, replacement: &Replacement) -> Option<String> {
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
        return patched(&edit.patch, text, false);
    }
    match &edit.operation {
        Operation::Replace(replacements) => {
            replacements
                .iter()
                .rev()
                .try_fold(text.to_owned(), |text, it| {
                    let new = with_lf(&it.new);
                    let at = text
                        .find(&new)
                        .filter(|&at| !new.is_empty() && text.rfind(&new) == Some(at))?;
                    Some([&text[..at], &with_lf(&it.old), &text[at + new.len()..]].concat())
                })
        }
        Operation::Append(more) => {
            let more = with_lf(more);
            let at = text
                .rfind(&more)
                .filter(|&at| at + more.len() == text.len() || text.find(&more) == Some(at))?;
            Some([&text[..at], &text[at + more.len()..]].concat())
        }
        _ => None,
    }
}

/// Applies hunks by their place, forwards or backwards. Lines match whatever their white space.
fn patched(hunks: &[PatchHunk], text: &str, forwards: bool) -> Option<String> {
    let (goes, comes) = if forwards { ('-', '+') } else { ('+', '-') };
    let (present, keys): (Vec<_>, _) = (text.split_inclusive('\n').collect(), lines::keys(text));
    let uses_tabs = present.iter().any(|line| line.starts_with('\t'));
    let (mut result, mut copied) = (String::new(), 0);
    for hunk in hunks {
        let rows = rows(hunk);
        let start = if forwards {
            hunk.old_start
        } else {
            hunk.new_start
        }
        .saturating_sub(1);
        let (rows, at) = FUZZ
            .iter()
            .find_map(|&fuzz| locate(&rows, fuzz, comes, &keys, copied, start))?;
        present[copied..at]
            .iter()
            .for_each(|line| lines::push(&mut result, line));
        copied = at;
        for (sign, line) in rows {
            if *sign == comes {
                lines::push(
                    &mut result,
                    &if uses_tabs {
                        with_tabs(line)
                    } else {
                        line.clone()
                    },
                );
                continue;
            }
            if *sign != goes {
                lines::push(&mut result, present[copied]);
            }
            copied += 1;
        }
    }
    present[copied..]
        .iter()
        .for_each(|line| lines::push(&mut result, line));
    (!hunks.is_empty()).then_some(result)
}

type Row = (char, String);

/// Each line of a hunk with its sign and its ending.
fn rows(hunk: &PatchHunk) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for line in &hunk.lines {
        let mut chars = line.chars();
        match (chars.next().unwrap_or(' '), rows.last_mut()) {
            ('\\', Some((_, last))) => drop(last.pop()),
            ('\\', None) => {}
            (sign, _) => rows.push((
                sign,
                with_lf(chars.as_str().trim_end_matches('\r')).replace('\n', " ") + "\n",
            )),
        }
    }
    rows
}

/// The rows that are left after `fuzz`, and the line at which they match.
fn locate<'r>(
    rows: &'r [Row],
    fuzz: (usize, usize),
    comes: char,
    keys: &[lines::Key],
    from: usize,
    start: usize,
) -> Option<(&'r [Row], usize)> {
    let is_context = |row: &&Row| row.0 == ' ';
    let above = rows.iter().take_while(is_context).take(fuzz.0).count();
    let below = rows[above..]
        .iter()
        .rev()
        .take_while(is_context)
        .take(fuzz.1)
        .count();
    let rows = &rows[above..rows.len() - below];
    let is_exact = fuzz == (0, 0);
    // With no telling context, an older line that reads the same could be taken for the edit's.
    if !is_exact
        && !rows
            .iter()
            .filter(is_context)
            .any(|row| lines::is_significant(&row.1))
    {
        return None;
    }
    let wanted: Vec<_> = rows
        .iter()
        .filter(|row| row.0 != comes)
        .map(|row| lines::key(&row.1))
        .collect();
    let expected = start.saturating_add(above);
    if wanted.is_empty() {
        return keys.is_empty().then_some((rows, 0));
    }
    let found = keys
        .windows(wanted.len())
        .enumerate()
        .skip(from)
        .filter(|(_, window)| *window == wanted);
    let found: Vec<_> = found.map(|(at, _)| at).collect();
    let nearest = found
        .iter()
        .copied()
        .min_by_key(|at| at.abs_diff(expected))?;
    (is_exact || found.len() == 1).then_some((rows, nearest))
}

/// The client writes each leading tab of a patch as two spaces.
fn with_tabs(line: &str) -> String {
    let spaces = line.len() - line.trim_start_matches(' ').len();
    "\t".repeat(spaces / 2) + &line[spaces - spaces % 2..]
}
