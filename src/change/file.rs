//! One file's part of a change.

use std::ops::Range;
use std::sync::Arc;

use super::lines::{self, Hunk};
use super::source;
use crate::base::content::{self, Content};
use crate::base::secrets;
use crate::base::unknown::Answer;
use crate::git::{self, Side};
use crate::lang::names::Revision;
use crate::lang::{Origin, Source};

/// The first bytes of a file whose real content git keeps elsewhere, with LFS or git-crypt.
const POINTERS: [&[u8]; 2] = [b"version https://git-lfs.", b"\0GITCRYPT"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Created,
    Modified,
    Renamed,
    Deleted,
}

impl Status {
    pub fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// A series of the turn's edits with nobody else's edit in between.
#[derive(Clone)]
pub struct Run {
    pub before: Option<Arc<Source>>,
    pub after: Option<Arc<Source>>,
}

/// A line that the turn wrote and that someone else, such as a linter's fixer, then changed
/// slightly.
#[derive(Clone)]
pub struct Retouched {
    pub line: usize,
    pub as_written: String,
}

#[derive(Clone)]
pub struct FileChange {
    pub path: String,
    pub status: Status,
    /// The file without the change. What others wrote meanwhile is in both versions.
    pub before: Option<Arc<Source>>,
    pub after: Option<Arc<Source>>,
    pub hunks: Vec<Hunk>,
    /// The new lines that the change wrote, and did not just move.
    pub(super) fresh: Vec<bool>,
    /// The old lines that the change removed, and did not just move.
    pub(super) gone: Vec<bool>,
    /// Set when others edited the file too. `before` is then a text that never existed, so a
    /// verdict on the whole file has to come from these real ones.
    pub runs: Vec<Run>,
    /// Retouched lines are not fresh. A fault in one is still the turn's if the line had it as the
    /// turn wrote it.
    pub retouched: Vec<Retouched>,
    /// Other texts that the file descends from: merged branches, or the source of a copy.
    /// A finding must be new against each of them too.
    pub ancestors: Vec<Arc<Source>>,
    /// The turn staged this file as resolved, so any conflict markers left in it are the turn's.
    pub resolves_conflict: bool,
    /// Git ignores the file. It is in the change only because it configures stopgate.
    pub is_ignored: bool,
}

/// The change to the code that a file of another language holds.
pub struct EmbeddedChange {
    pub code: FileChange,
    /// The origin of each new line of `code`.
    pub origins: Vec<Origin>,
}

impl FileChange {
    /// `None` when nothing changed, or when git keeps the real content elsewhere.
    pub fn between(path: &str, before: &Content, after: &Content) -> Answer<Option<Self>> {
        let (old, new) = (source(before, path)?, source(after, path)?);
        if is_pointer(before) || is_pointer(after) {
            log::debug!("{path}: its text is skipped, since git keeps its content elsewhere");
            // A pointer cannot be compared with the content that it stands for.
            let is_comparable = [before, after]
                .iter()
                .all(|side| is_pointer(side) || **side == Content::Absent);
            let [before, after] = [before, after]
                .map(|side| side.bytes().map_or(Content::Absent, content::stand_in_for));
            return if is_comparable {
                Self::between(path, &before, &after)
            } else {
                Ok(None)
            };
        }
        Ok((before != after).then(|| Self::new(path, old, new)))
    }

    pub fn new(path: &str, before: Option<Arc<Source>>, after: Option<Arc<Source>>) -> Self {
        let hunks = lines::hunks(&keys(&before), &keys(&after));
        Self::with_hunks(path, before, after, hunks)
    }

    pub(super) fn with_hunks(
        path: &str,
        before: Option<Arc<Source>>,
        after: Option<Arc<Source>>,
        hunks: Vec<Hunk>,
    ) -> Self {
        let status = match (&before, &after) {
            (None, _) => Status::Created,
            (_, None) => Status::Deleted,
            (Some(old), _) if old.path != path => Status::Renamed,
            _ => Status::Modified,
        };
        Self {
            path: path.to_owned(),
            status,
            fresh: lines::mask(
                line_count(&after),
                hunks.iter().map(|hunk| hunk.new.clone()),
            ),
            gone: lines::mask(
                line_count(&before),
                hunks.iter().map(|hunk| hunk.old.clone()),
            ),
            before,
            after,
            hunks,
            runs: Vec::new(),
            retouched: Vec::new(),
            ancestors: Vec::new(),
            resolves_conflict: false,
            is_ignored: false,
        }
    }

    /// The same file, compared between two other texts.
    pub fn compared(&self, before: Option<Arc<Source>>, after: Option<Arc<Source>>) -> Self {
        let mut other = Self::new(&self.path, before, after);
        super::moves::mark_moved_lines(std::slice::from_mut(&mut other));
        Self {
            status: self.status,
            resolves_conflict: self.resolves_conflict,
            ..other
        }
    }

    /// A change that adds only the retouched lines: as they are now, and as they were written.
    pub fn retouched_pair(&self) -> Option<[Self; 2]> {
        let new = self.text().filter(|_| !self.retouched.is_empty())?;
        let (mut without, mut written) = (String::new(), String::new());
        for (index, text) in lines::split(&new.text).into_iter().enumerate() {
            let retouched = self.retouched.iter().find(|line| line.line == index + 1);
            lines::push(
                &mut written,
                retouched.map_or(text, |line| &line.as_written),
            );
            if retouched.is_none() {
                lines::push(&mut without, text);
            }
        }
        let [without, written] =
            [without, written].map(|text| Some(Arc::new(Source::new(&self.path, text.as_bytes()))));
        Some([
            self.compared(without.clone(), self.after.clone()),
            self.compared(without, written),
        ])
    }

    /// The change that undoes this one.
    pub fn reversed(&self) -> Self {
        let hunks = self.hunks.iter().map(|hunk| Hunk {
            old: hunk.new.clone(),
            new: hunk.old.clone(),
        });
        let undone = Self::with_hunks(
            &self.path,
            self.after.clone(),
            self.before.clone(),
            hunks.collect(),
        );
        Self {
            fresh: self.gone.clone(),
            gone: self.fresh.clone(),
            ..undone
        }
    }

    pub fn embedded(&self) -> Option<EmbeddedChange> {
        let new = self.text()?;
        let extract = new.language.embedded?;
        let after = extract(new)?;
        let before = match self.old_text() {
            Some(old) => Some(Arc::new(extract(old)?.code)),
            None => None,
        };
        let mut code = self.compared(before, Some(Arc::new(after.code)));
        for (fresh, origin) in code.fresh.iter_mut().zip(&after.origins) {
            *fresh &= self.is_fresh(origin.line);
        }
        Some(EmbeddedChange {
            code,
            origins: after.origins,
        })
    }

    /// The new version, unless it is gone or binary.
    pub fn text(&self) -> Option<&Source> {
        readable(&self.after)
    }

    pub fn old_text(&self) -> Option<&Source> {
        readable(&self.before)
    }

    /// The new version or, when the file is gone, the old one.
    pub fn latest(&self) -> Option<&Source> {
        self.after.as_deref().or(self.before.as_deref())
    }

    pub fn old_path(&self) -> &str {
        self.before.as_ref().map_or(&self.path, |old| &old.path)
    }

    pub fn is_fresh(&self, line: usize) -> bool {
        self.fresh.get(line.wrapping_sub(1)) == Some(&true)
    }

    pub fn is_gone(&self, old_line: usize) -> bool {
        self.gone.get(old_line.wrapping_sub(1)) == Some(&true)
    }

    pub fn fresh_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        numbered(self.text(), self.hunks.iter().flat_map(Hunk::new_lines))
            .filter(|&(line, _)| self.is_fresh(line))
    }

    pub fn gone_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        self.old_hunk_lines()
            .filter(|&(line, _)| self.is_gone(line))
    }

    /// Whether the file held `text` without the change.
    pub fn had(&self, text: &str) -> bool {
        let was_written = self
            .retouched
            .iter()
            .any(|line| line.as_written.contains(text));
        !was_written && self.old_text().is_some_and(|old| old.text.contains(text))
    }

    /// Whether a line that the change removed holds `text`.
    pub fn removes(&self, text: &str) -> bool {
        self.gone_lines().any(|(_, line)| line.contains(text))
    }

    /// The old lines that are in a hunk, moved ones included.
    pub fn old_hunk_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        numbered(self.old_text(), self.hunks.iter().flat_map(Hunk::old_lines))
    }

    pub fn new_hunk_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        numbered(self.text(), self.hunks.iter().flat_map(Hunk::new_lines))
    }

    /// The change as a language sees it.
    pub fn revision(&self) -> Option<Revision<'_>> {
        Some(Revision {
            old: self.old_text(),
            new: self.text()?,
            removed: self.old_hunk_lines().map(|(_, text)| text).collect(),
            written: self.fresh_lines().map(|(_, text)| text).collect(),
        })
    }

    /// The indexes of the new lines that differ at all, if only in their white space.
    pub fn altered_lines(&self) -> Vec<Range<usize>> {
        let mut ranges: Vec<_> = self.hunks.iter().map(|hunk| hunk.new.clone()).collect();
        if let (Some(old), Some(new)) = (self.old_text(), self.text()) {
            let outside = |count, side: fn(&Hunk) -> Range<usize>| {
                let is_inside = lines::mask(count, self.hunks.iter().map(side));
                (0..count).filter(move |&index| !is_inside[index])
            };
            let pairs = outside(old.line_count(), |hunk| hunk.old.clone())
                .zip(outside(new.line_count(), |hunk| hunk.new.clone()));
            let respaced =
                pairs.filter(|(was, now)| old.line(was + 1).trim() != new.line(now + 1).trim());
            ranges.extend(respaced.map(|(_, index)| index..index + 1));
        }
        ranges.sort_by_key(|range| range.start);
        ranges
    }

    /// The index of the hunk that holds a new line.
    pub fn hunk_at(&self, line: usize) -> Option<usize> {
        let index = self.hunks.partition_point(|hunk| hunk.new.end < line);
        (self.hunks.get(index)?.new.start < line).then_some(index)
    }

    /// The old lines that stood in the place of a new one.
    pub fn replaced_by(&self, line: usize) -> impl Iterator<Item = (usize, &str)> {
        let old = self
            .hunk_at(line)
            .map_or(0..0, |index| self.hunks[index].old_lines());
        numbered(self.old_text(), old)
    }

    /// Where an old line is now or, if it is gone, the line that follows its place.
    pub fn new_line_for(&self, old_line: usize) -> usize {
        let started = self.hunks.partition_point(|hunk| hunk.old.start < old_line);
        let line = match self.hunks[..started].last() {
            Some(hunk) if old_line <= hunk.old.end => hunk.new.start + 1,
            Some(hunk) => hunk.new.end + old_line - hunk.old.end,
            None => old_line,
        };
        line.min(self.fresh.len()).max(1)
    }

    /// Where a finding about the file as a whole belongs.
    pub fn first_changed_line(&self) -> usize {
        match (self.text(), self.hunks.first()) {
            (Some(new), Some(hunk)) => new.nearest_line(hunk.new.start + 1),
            _ => 1,
        }
    }

    /// A unified diff with `context` lines around each hunk, and with secrets redacted.
    pub fn patch(&self, prefix: &str, context: u32) -> anyhow::Result<String> {
        let [old_path, path] = [self.old_path(), &self.path].map(|path| format!("{prefix}{path}"));
        let old = Side {
            path: &old_path,
            text: self.before.as_ref().map(|source| source.text.as_str()),
        };
        let new = Side {
            path: &path,
            text: self.after.as_ref().map(|source| source.text.as_str()),
        };
        let texts = old.text.into_iter().chain(new.text);
        Ok(secrets::redact_patch(
            &git::patch(old, new, context)?,
            texts,
        ))
    }
}

fn is_pointer(content: &Content) -> bool {
    let bytes = content.bytes().unwrap_or_default();
    POINTERS.iter().any(|start| bytes.starts_with(start))
}

fn readable(source: &Option<Arc<Source>>) -> Option<&Source> {
    source.as_deref().filter(|source| !source.is_binary())
}

fn keys(source: &Option<Arc<Source>>) -> Vec<lines::Key> {
    readable(source).map_or(Vec::new(), |source| lines::keys(&source.text))
}

fn line_count(source: &Option<Arc<Source>>) -> usize {
    source.as_ref().map_or(0, |source| source.line_count())
}

fn numbered(
    source: Option<&Source>,
    lines: impl Iterator<Item = usize>,
) -> impl Iterator<Item = (usize, &str)> {
    lines.map_while(move |line| Some((line, source?.line(line))))
}
