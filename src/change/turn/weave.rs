//! Separates a turn's lines from those that others wrote in the same file, between the turn's calls
//! or after them. The result is a change whose "before" text has everyone's lines except the
//! turn's.
//!
//! In this example the turn adds `one`, the user adds `mine`, and the turn adds `two`:
//!
//! ```text
//! first call        second call          result
//! a  ->  a          mine  ->  mine       mine  ->  mine
//!        one        a         a          a         a
//!                   one       one                  one
//!                             two                  two
//! ```
//!
//! The "before" text of the result never existed on disk, but comparing it with the disk shows
//! exactly the turn's two lines. To build it, each [`Line`] keeps its text with and without the
//! turn, and every edit is applied to that list in order. `reflow` lets a line keep its owner when
//! a formatter wraps or joins it.

use std::collections::HashMap;
use std::sync::Arc;

use super::authored::Authored;
use super::reflow;
use super::step::Step;
use crate::base::content::Content;
use crate::base::unknown::{Answer, Unknown};
use crate::change::lines::{self, Hunk, Key};
use crate::change::{FileChange, Run, Status, source};
use crate::lang::Source;

/// Steps that follow each other with nobody else's edit in between.
#[derive(Clone, Copy)]
struct Stretch<'a> {
    before: &'a Content,
    after: &'a Content,
}

/// A line as it is without the turn, and with it. The turn wrote one that has no `old`, and
/// removed one that has no `new`.
#[derive(Clone, Copy)]
struct Line<'a> {
    old: Option<&'a str>,
    new: Option<&'a str>,
}

impl<'a> Line<'a> {
    fn shared(text: &'a str) -> Self {
        Self {
            old: Some(text),
            new: Some(text),
        }
    }

    fn is_removed(&self) -> bool {
        self.new.is_none()
    }

    /// Whether the turn wrote or removed it.
    fn is_turns(&self) -> bool {
        self.old.is_none() || self.new.is_none()
    }
}

/// The turn's change to a file that is now `end`. `None` when nothing of it is left.
pub fn change(path: &str, steps: &[Step], end: &Content) -> Answer<Option<FileChange>> {
    if let Content::Unreadable(unknown) = end {
        return Err(unknown.clone());
    }
    let mut lineage = Lineage::default();
    for step in steps {
        lineage.add(step);
    }
    lineage.continue_from(end);
    let stretches = lineage.current;
    match stretches[..] {
        [only] if only.after == end => return FileChange::between(path, only.before, end),
        [] if lineage.undone.is_empty() || *end == Content::Absent => return Ok(None),
        _ => {}
    }
    let mut runs = Vec::new();
    for stretch in stretches {
        runs.push(Run {
            before: source(stretch.before, path)?,
            after: source(stretch.after, path)?,
        });
    }
    among_others(path, runs, source(end, path)?, &Authored::by(steps))
}

/// The stretches that lead to the file's current text, and those that someone has undone. Undone
/// ones are kept, since a stash or a checkout may bring them back.
#[derive(Default)]
struct Lineage<'a> {
    current: Vec<Stretch<'a>>,
    undone: Vec<Vec<Stretch<'a>>>,
}

impl<'a> Lineage<'a> {
    fn add(&mut self, step: &'a Step) {
        if step.before == step.after && !matches!(step.after, Content::Unreadable(_)) {
            return;
        }
        self.continue_from(&step.before);
        match self.current.last_mut() {
            Some(last) if *last.after == step.before => last.after = &step.after,
            _ => self.current.push(Stretch {
                before: &step.before,
                after: &step.after,
            }),
        }
    }

    /// Updates the lineage when the file is found to hold `text`. Someone may have undone or
    /// restored the turn's edits since the last step.
    fn continue_from(&mut self, text: &Content) {
        let ends_there =
            |series: &Vec<Stretch>| series.last().is_some_and(|last| last.after == text);
        if ends_there(&self.current) {
            return;
        }
        if let Some(index) = self.undone.iter().rposition(ends_there) {
            return std::mem::swap(&mut self.current, &mut self.undone[index]);
        }
        let Some(last) = self.current.last().copied() else {
            return;
        };
        if last.before == text {
            self.undone.push(self.current.clone());
            self.current.pop();
        } else if *last.after == Content::Absent || *text == Content::Absent {
            self.undone.push(std::mem::take(&mut self.current));
        }
    }
}

/// The turn's part of a file that others edited too.
fn among_others(
    path: &str,
    mut runs: Vec<Run>,
    end: Option<Arc<Source>>,
    authored: &Authored,
) -> Answer<Option<FileChange>> {
    let versions: Vec<_> = runs
        .iter()
        .flat_map(|run| [&run.before, &run.after])
        .chain([&end])
        .flatten()
        .collect();
    if versions.iter().all(|version| version.is_binary()) {
        return Ok(None);
    }
    if versions.iter().any(|version| version.is_binary()) {
        return Err(Unknown::because(
            "some versions of the file are binary, and someone else also edited it; `stopgate check --worktree` reviews it as it stands",
        ));
    }
    let mut woven = woven_through(&runs, &end);
    let text = lines_of(&end);
    let fate = authored.fate_in(&text, &own_places(&woven));
    for (index, line) in woven
        .iter_mut()
        .filter(|line| line.new.is_some())
        .enumerate()
    {
        if fate.returned.contains(&index) {
            line.old = None;
        }
    }
    if fate.retouched.is_empty() && woven.iter().all(|line| line.old == line.new) {
        return Ok(None);
    }
    let mut old_text = String::new();
    for line in woven.iter().filter_map(|line| line.old) {
        lines::push(&mut old_text, line);
    }
    let hunks = hunks(&woven);
    let is_created = runs.first().is_some_and(|first| first.before.is_none());
    let mut file = if !is_created || !old_text.trim().is_empty() {
        let before = Arc::new(Source::new(path, old_text.as_bytes()));
        FileChange::with_hunks(path, Some(before), end, hunks)
    } else if end.is_some() {
        FileChange::new(path, None, end)
    } else {
        return Ok(None);
    };
    if is_created && file.after.is_some() {
        file.status = Status::Created;
    }
    if !fate.returned.is_empty() {
        // Git restored some of the turn's lines, so no real version differs from the end in only
        // those lines.
        runs.clear();
    }
    file.runs = runs;
    file.retouched = fate.retouched;
    Ok(Some(file))
}

fn woven_through<'a>(runs: &'a [Run], end: &'a Option<Arc<Source>>) -> Vec<Line<'a>> {
    let mut woven = Vec::new();
    for run in runs {
        woven = edited_by_another(woven, &lines_of(&run.before));
        woven = edited_by_the_turn(woven, &lines_of(&run.after));
    }
    edited_by_another(woven, &lines_of(end))
}

/// For each line that is in the file, whether it is the turn's.
fn own_places(woven: &[Line]) -> Vec<bool> {
    let present = woven.iter().filter(|line| line.new.is_some());
    present.map(|line| line.old.is_none()).collect()
}

fn lines_of(source: &Option<Arc<Source>>) -> Vec<&str> {
    source
        .as_ref()
        .map_or(Vec::new(), |source| lines::split(&source.text))
}

/// The next `count` lines that are in the file, with the removed ones before and among them.
fn take_present<'a>(lines: &mut impl Iterator<Item = Line<'a>>, mut count: usize) -> Vec<Line<'a>> {
    let mut taken = Vec::new();
    while count > 0
        && let Some(line) = lines.next()
    {
        count -= usize::from(line.new.is_some());
        taken.push(line);
    }
    taken
}

fn edited_by_the_turn<'a>(woven: Vec<Line<'a>>, text: &[&'a str]) -> Vec<Line<'a>> {
    let present: Vec<_> = woven
        .iter()
        .filter_map(|line| line.new)
        .map(lines::key)
        .collect();
    let next: Vec<_> = text.iter().copied().map(lines::key).collect();
    let mut hunks = lines::hunks(&present, &next);
    hunks.push(Hunk {
        old: present.len()..present.len(),
        new: text.len()..text.len(),
    });
    let mut rest = woven.into_iter();
    let mut result = Vec::new();
    let mut done = 0;
    for hunk in hunks {
        for &now in &text[done..hunk.new.start] {
            for line in take_present(&mut rest, 1) {
                let new = line.new.and(Some(now));
                result.push(Line { new, ..line });
            }
        }
        let replaced = take_present(&mut rest, hunk.old.len());
        push_as_the_turns(&mut result, &replaced, &text[hunk.new.clone()]);
        done = hunk.new.end;
    }
    result.extend(rest);
    result
}

fn push_as_the_turns<'a>(result: &mut Vec<Line<'a>>, old: &[Line<'a>], new: &[&'a str]) {
    for line in old.iter().filter(|line| line.old.is_some()) {
        result.push(Line {
            old: line.old,
            new: None,
        });
    }
    result.extend(new.iter().map(|&text| Line {
        old: None,
        new: Some(text),
    }));
}

/// Applies someone else's edit. Lines that they rewrite become theirs, and lines that are only
/// reformatted keep their owner.
fn edited_by_another<'a>(woven: Vec<Line<'a>>, mut text: &[&'a str]) -> Vec<Line<'a>> {
    let present: Vec<_> = woven.iter().filter_map(|line| line.new).collect();
    let mut rest = woven.into_iter().peekable();
    let mut edit = OthersEdit::default();
    for group in reflow::groups(&present, text) {
        edit.lines
            .extend(std::iter::from_fn(|| rest.next_if(Line::is_removed)));
        let old = take_present(&mut rest, group.old);
        let new = text.split_off(..group.new).unwrap_or_default();
        if group.is_rewritten {
            edit.rewrite(&old, new);
        } else {
            edit.reformat(&old, new, rest.peek());
        }
    }
    edit.lines.extend(rest);
    edit.finish()
}

/// The woven lines, while someone else's edit is applied to them.
#[derive(Default)]
struct OthersEdit<'a> {
    lines: Vec<Line<'a>>,
    /// The places in `lines` of those that the edit wrote.
    written: Vec<usize>,
    /// The turn's imports that the edit removed, and may have put back in sorted order.
    displaced: LineCounts,
}

impl<'a> OthersEdit<'a> {
    fn rewrite(&mut self, old: &[Line<'a>], new: &[&'a str]) {
        for line in old {
            match (line.old, line.new) {
                (_, None) => self.lines.push(*line),
                (None, Some(text)) if reflow::is_import(text) => self.displaced.add(text),
                _ => {}
            }
        }
        for &text in new {
            self.written.push(self.lines.len());
            self.lines.push(Line::shared(text));
        }
    }

    /// `next` is the line that follows `old`.
    fn reformat(&mut self, old: &[Line<'a>], new: &[&'a str], next: Option<&Line>) {
        let is_before_turns = next.is_some_and(Line::is_turns);
        let is_turns = match old {
            // New blank lines set the turn's lines apart from their neighbours.
            [] => is_before_turns || self.lines.last().is_some_and(Line::is_turns),
            // If a formatter drops the comma above a list item that the turn removed, the old text
            // needs both back.
            [.., last] if is_before_turns && loses_comma(last, new) => true,
            _ => old.iter().any(Line::is_turns),
        };
        match (old, new) {
            _ if is_turns => push_as_the_turns(&mut self.lines, old, new),
            // The turn changed the spacing of this line.
            ([line], [now]) if line.old != line.new => self.lines.push(Line {
                new: Some(now),
                ..*line
            }),
            _ => self.lines.extend(new.iter().map(|text| Line::shared(text))),
        }
    }

    fn finish(mut self) -> Vec<Line<'a>> {
        let mut written = LineCounts::default();
        for index in self.written {
            let line = &mut self.lines[index];
            let text = line.new.unwrap_or_default();
            if self.displaced.take_one(text) {
                line.old = None;
            } else {
                written.add(text);
            }
        }
        // A line that the turn removed and someone put back is no longer removed.
        self.lines.retain(|line| match (line.old, line.new) {
            (Some(removed), None) => !written.take_one(removed),
            _ => true,
        });
        self.lines
    }
}

fn loses_comma(old: &Line, new: &[&str]) -> bool {
    let has_comma = |text: Option<&str>| text.is_some_and(|text| text.trim_end().ends_with(','));
    has_comma(old.new) && !has_comma(new.last().copied())
}

/// How often each line occurs.
#[derive(Default)]
struct LineCounts(HashMap<Key, usize>);

impl LineCounts {
    fn add(&mut self, line: &str) {
        *self.0.entry(lines::key(line)).or_default() += 1;
    }

    fn take_one(&mut self, line: &str) -> bool {
        match self.0.get_mut(&lines::key(line)) {
            Some(count) if *count > 0 => *count -= 1,
            _ => return false,
        }
        true
    }
}

fn hunks(woven: &[Line]) -> Vec<Hunk> {
    let is_shared = |line: &Line| line.old.is_some() && line.new.is_some();
    let mut hunks = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    for group in woven.chunk_by(|one, next| is_shared(one) == is_shared(next)) {
        let old: Vec<_> = group
            .iter()
            .filter_map(|line| line.old)
            .map(lines::key)
            .collect();
        let new: Vec<_> = group
            .iter()
            .filter_map(|line| line.new)
            .map(lines::key)
            .collect();
        if !is_shared(&group[0]) {
            // The turn may have removed a line and written it again.
            for hunk in lines::hunks(&old, &new) {
                hunks.push(Hunk {
                    old: old_at + hunk.old.start..old_at + hunk.old.end,
                    new: new_at + hunk.new.start..new_at + hunk.new.end,
                });
            }
        }
        old_at += old.len();
        new_at += new.len();
    }
    hunks
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lines are separated by `/`, and `-` is no file.
    fn content(text: &str) -> Content {
        if text == "-" {
            Content::Absent
        } else {
            Content::Bytes((text.replace('/', "\n") + "\n").into())
        }
    }

    /// The lines that the turn removed and wrote, given its steps and the file at the end.
    fn blamed(steps: &[(&str, &str)], end: &str) -> Vec<String> {
        let step = |&(before, after)| Step {
            call: 0,
            before: content(before),
            after: content(after),
        };
        let steps: Vec<_> = steps.iter().map(step).collect();
        let Some(file) = change("a.txt", &steps, &content(end)).unwrap() else {
            return Vec::new();
        };
        let removed = file.gone_lines().map(|(_, text)| format!("-{text}"));
        removed
            .chain(
                file.fresh_lines()
                    .map(|(line, text)| format!("{line}+{text}")),
            )
            .collect()
    }

    #[test]
    fn lines_between_and_after_the_steps_are_someone_elses() {
        let steps = [("a", "a/one"), ("user/a/one", "user/a/one/two")];
        assert_eq!(blamed(&steps, "user/a/one/late/two"), ["3+one", "5+two"]);
    }

    #[test]
    fn a_line_that_someone_rewrote_is_theirs() {
        assert_eq!(blamed(&[("a/b", "a/one/b/two")], "a/mine/b/two"), ["4+two"]);
    }

    #[test]
    fn a_formatter_does_not_take_a_line_over() {
        assert_eq!(
            blamed(&[("a", "a/f('x', y)")], "a/f(/  \"x\",/  y,/);"),
            ["2+f(", "3+  \"x\",", "4+  y,", "5+);"]
        );
    }

    #[test]
    fn the_file_before_the_turn_holds_no_piece_of_a_reformatted_statement() {
        for (before, after, formatted) in [
            ("a/z", "a/f(x, y)/z", "a/f(/x,/y,/);/z"),
            ("f(/x,/y,/);", "f(/x,/);", "f(x);"),
            ("[/x,/y/]", "[/x,/]", "[/x/]"),
            (
                "return <a>/b/<a>",
                "return <a id>/b/<a>",
                "return (/<a id>/b/<a>/);",
            ),
            (
                "use a;/use c;",
                "use a;/use c;/use b;",
                "use a;/use b;/use c;",
            ),
            ("use a::b;/z", "use a::{b, a};/z", "use a::{/a,/b,/};/z"),
            ("x = 1/z", "x = f(.50)/z", "x = f(/0.5,/)/z"),
        ] {
            let steps = [Step::new(0, content(before), content(after))];
            let file = change("a.txt", &steps, &content(formatted))
                .unwrap()
                .unwrap();
            let old = file.old_text().unwrap();
            assert_eq!(old.text.trim_end().replace('\n', "/"), before);
        }
    }

    #[test]
    fn a_removed_line_that_someone_puts_back_is_not_removed() {
        assert_eq!(blamed(&[("a/b/c/d", "a/c")], "a/b/c"), ["-d"]);
    }

    #[test]
    fn what_is_undone_or_deleted_by_another_is_forgotten() {
        assert!(blamed(&[("a", "a/one")], "a").is_empty());
        assert!(blamed(&[("a", "a/one")], "-").is_empty());
        assert_eq!(
            blamed(&[("a", "a/one"), ("a", "a/two")], "a/two"),
            ["2+two"]
        );
        assert_eq!(blamed(&[("a", "-"), ("b", "b/two")], "b/two"), ["2+two"]);
    }

    #[test]
    fn a_version_that_cannot_be_read_makes_the_change_unknown() {
        let step = Step {
            call: 0,
            before: Content::unreadable("too large"),
            after: content("a"),
        };
        assert!(change("a.txt", &[step], &content("a")).is_err());
    }
}
