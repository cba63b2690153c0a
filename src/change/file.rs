//! One file's part of a change.

use std::sync::Arc;

use super::lines::{self, Hunk};
use crate::base::content::Content;
use crate::lang::{Language, Source, notebook};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Created,
    Modified,
    Renamed,
    Deleted,
}

/// Edits by the turn that nobody else's edits came between.
#[derive(Clone)]
pub struct Run {
    pub before: Option<Arc<Source>>,
    pub after: Option<Arc<Source>>,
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
    /// Other texts that the file descends from: merged branches, or the source of a copy.
    /// A finding must be new against each of them too.
    pub ancestors: Vec<Arc<Source>>,
    /// The turn declared this file's merge conflict resolved, so what is left of it is the turn's.
    pub resolves_conflict: bool,
    /// Git ignores it, and it is here only because it configures the gate.
    pub is_ignored: bool,
}

impl FileChange {
    /// `None` when nothing changed, or when git keeps the real content elsewhere.
    pub(super) fn between(
        path: &str,
        before: &Content,
        after: &Content,
    ) -> crate::base::unknown::Answer<Option<Self>> {
        const STORED_ELSEWHERE: [&[u8]; 2] = [b"version https://git-lfs.", b"\0GITCRYPT"];
        let is_stub = |content: &Content| {
            content
                .bytes()
                .is_some_and(|bytes| STORED_ELSEWHERE.iter().any(|stub| bytes.starts_with(stub)))
        };
        let (old, new) = (
            crate::change::source(before, path)?,
            crate::change::source(after, path)?,
        );
        Ok((before != after && !is_stub(before) && !is_stub(after))
            .then(|| Self::new(path, old, new)))
    }

    pub fn new(path: &str, before: Option<Arc<Source>>, after: Option<Arc<Source>>) -> Self {
        let keys = |source: &Option<Arc<Source>>| {
            readable(source).map_or(Vec::new(), |it| lines::keys(&it.text))
        };
        let hunks = lines::hunks(&keys(&before), &keys(&after));
        Self::with_hunks(path, before, after, hunks)
    }

    pub(super) fn with_hunks(
        path: &str,
        before: Option<Arc<Source>>,
        after: Option<Arc<Source>>,
        hunks: Vec<Hunk>,
    ) -> Self {
        let count = |source: &Option<Arc<Source>>| source.as_ref().map_or(0, |it| it.line_count());
        let status = match (&before, &after) {
            (None, _) => Status::Created,
            (_, None) => Status::Deleted,
            (Some(old), _) if old.path != path => Status::Renamed,
            _ => Status::Modified,
        };
        Self {
            path: path.to_owned(),
            status,
            fresh: lines::mask(count(&after), hunks.iter().map(|hunk| hunk.new.clone())),
            gone: lines::mask(count(&before), hunks.iter().map(|hunk| hunk.old.clone())),
            before,
            after,
            hunks,
            runs: Vec::new(),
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

    /// For a notebook: the change to its code, and the file's line and the cell for each new line.
    pub fn cells(&self) -> Option<(Self, Vec<(usize, usize)>)> {
        let after = notebook::cells(self.text().filter(|it| it.language == Language::Notebook)?)?;
        let before = match self.old_text() {
            Some(old) => Some(Arc::new(notebook::cells(old)?.code)),
            None => None,
        };
        let mut code = self.compared(before, Some(Arc::new(after.code)));
        for (fresh, &(line, _)) in code.fresh.iter_mut().zip(&after.places) {
            *fresh &= self.is_fresh(line);
        }
        Some((code, after.places))
    }

    /// The new version, unless it is gone or binary.
    pub fn text(&self) -> Option<&Source> {
        readable(&self.after)
    }

    pub fn old_text(&self) -> Option<&Source> {
        readable(&self.before)
    }

    pub fn is_fresh(&self, line: usize) -> bool {
        self.fresh.get(line.wrapping_sub(1)) == Some(&true)
    }

    pub fn is_gone(&self, old_line: usize) -> bool {
        self.gone.get(old_line.wrapping_sub(1)) == Some(&true)
    }

    pub fn fresh_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        self.text()
            .into_iter()
            .flat_map(Source::lines)
            .filter(|&(line, _)| self.is_fresh(line))
    }

    pub fn gone_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        self.old_text()
            .into_iter()
            .flat_map(Source::lines)
            .filter(|&(line, _)| self.is_gone(line))
    }

    /// The lines of either version that are in a hunk, moved ones included.
    pub fn changed_lines(&self) -> impl Iterator<Item = &str> {
        self.hunks.iter().flat_map(|hunk| {
            let old = hunk
                .old
                .clone()
                .filter_map(|index| Some(self.old_text()?.line(index + 1)));
            old.chain(
                hunk.new
                    .clone()
                    .filter_map(|index| Some(self.text()?.line(index + 1))),
            )
        })
    }

    /// The index of the hunk that holds a new line.
    pub fn hunk_at(&self, line: usize) -> Option<usize> {
        let index = self.hunks.partition_point(|hunk| hunk.new.end < line);
        self.hunks
            .get(index)
            .filter(|hunk| hunk.new.start < line)
            .map(|_| index)
    }

    /// The old lines that stood in the place of a new one.
    pub fn replaced_by(&self, line: usize) -> impl Iterator<Item = (usize, &str)> {
        let old = self
            .hunk_at(line)
            .map_or(0..0, |index| self.hunks[index].old.clone());
        old.filter_map(|index| Some((index + 1, self.old_text()?.line(index + 1))))
    }

    /// Where an old line is now or, if it is gone, the line that follows its place.
    pub fn new_line_for(&self, old_line: usize) -> usize {
        let started = self.hunks.partition_point(|hunk| hunk.old.start < old_line);
        let line = match started.checked_sub(1).map(|index| &self.hunks[index]) {
            Some(hunk) if old_line <= hunk.old.end => hunk.new.start + 1,
            Some(hunk) => hunk.new.end + old_line - hunk.old.end,
            None => old_line,
        };
        line.min(self.fresh.len()).max(1)
    }

    /// A unified diff with `context` lines around each hunk, and with secrets redacted.
    pub fn patch(&self, prefix: &str, context: u32) -> anyhow::Result<String> {
        let [old_path, path] = [self.old_path(), &self.path].map(|path| format!("{prefix}{path}"));
        let old = self
            .before
            .as_ref()
            .map(|source| (old_path.as_str(), source.text.as_str()));
        let new = self
            .after
            .as_ref()
            .map(|source| (path.as_str(), source.text.as_str()));
        Ok(crate::base::secrets::redact(&crate::git::patch(
            old, new, context,
        )?))
    }

    pub fn old_path(&self) -> &str {
        self.before.as_ref().map_or(&self.path, |old| &old.path)
    }
}

fn readable(source: &Option<Arc<Source>>) -> Option<&Source> {
    source.as_deref().filter(|source| !source.is_binary())
}
