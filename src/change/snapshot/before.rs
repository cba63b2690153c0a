//! The first half of a call's snapshot: the files that it is about to write.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use super::record::{self, CALL, CallRecord, Entry, SavedContent, WatchedArea};
use super::site::CallSite;
use super::vocabulary::Vocabulary;
use crate::base::unknown::Answer;
use crate::base::{disk, limits};
use crate::change::gate_files::is_gate_file;
use crate::git::{Repo, Version};
use crate::project::places::{Place, Places};
use crate::project::stored;
use crate::shell::{self, Area, Effects, Write, WriteExtent, WriteKind};
use crate::turn::{Action, Edit, Operation};

pub fn effects_of(site: &CallSite, action: &Action) -> Effects {
    let effects = match action {
        Action::Shell { command, .. } => shell::effects(command, site.cwd, site),
        Action::Edit(edits) => Effects {
            writes: edits.iter().map(|edit| as_write(edit, site.cwd)).collect(),
            ..Effects::default()
        },
    };
    log::debug!("the call {}", effects.summary());
    effects
}

pub fn before_call(site: &CallSite, effects: &Effects) -> io::Result<()> {
    for file in &effects.from_git {
        site.note_from_git(file)?;
    }
    if !effects.edits() && effects.discards.is_empty() {
        return Ok(());
    }
    let mut first_half = FirstHalf {
        site,
        places: Places::new(site.project),
        record: CallRecord::default(),
        entries: BTreeMap::new(),
        sources: effects.sources.clone(),
        bytes: 0,
    };
    first_half.add(effects)?;
    let record = CallRecord {
        entries: first_half.entries.into_values().collect(),
        cwd: Some(site.cwd.into()),
        ..first_half.record
    };
    site.session.save(CALL, site.id, &record)?;
    site.note_as_last_call()
}

/// The file or the folder that a command's write changes.
pub fn target_of(write: &Write, places: &Places) -> PathBuf {
    if write.kind.acts_on_link() {
        disk::locate(&write.path)
    } else {
        places.written_through(&write.path)
    }
}

/// An edit as a write. The edit's text is left out, since the transcript has it.
fn as_write(edit: &Edit, cwd: &Path) -> Write {
    let kind = match &edit.operation {
        Operation::Write(_) => WriteKind::Overwrite("".into()),
        Operation::Delete => WriteKind::Remove,
        _ => WriteKind::Edit("".into()),
    };
    Write {
        path: cwd.join(&edit.path),
        kind,
        extent: WriteExtent::Open,
        sources: Vec::new(),
    }
}

struct FirstHalf<'a> {
    site: &'a CallSite<'a>,
    places: Places,
    record: CallRecord,
    entries: BTreeMap<PathBuf, Entry>,
    /// The files whose content the call passes on.
    sources: BTreeSet<PathBuf>,
    bytes: usize,
}

impl FirstHalf<'_> {
    fn add(&mut self, effects: &Effects) -> io::Result<()> {
        for write in &effects.writes {
            self.add_write(write)?;
        }
        let mut words = Vocabulary::of_commands(&effects.inserted);
        self.add_sources(&mut words, !effects.areas.is_empty())?;
        self.record.words = words.into();
        self.record.sought = Vocabulary::of_commands(&effects.sought);
        for area in &effects.areas {
            if let Some(watched) = self.watch_area(area, |_| {})? {
                self.record.areas.push(watched);
            }
        }
        for area in &effects.discards {
            if let Some(mut watched) = self.watch_area(area, |entry| entry.is_at_risk = true)? {
                // Changes that git makes in this area are not the command's own edits.
                (watched.files.edits, watched.files.removes) = (false, false);
                self.record.areas.push(watched);
            }
        }
        if effects.brings_from_git || !effects.discards.is_empty() {
            self.add_revisions(&effects.revisions)?;
        }
        Ok(())
    }

    fn add_write(&mut self, write: &Write) -> io::Result<()> {
        let path = target_of(write, &self.places);
        let sources: Vec<_> = write
            .sources
            .iter()
            .map(|file| disk::locate(file))
            .collect();
        let whole = match write.kind {
            WriteKind::Copy => sources.last(),
            WriteKind::Remove => Some(&path),
            _ => None,
        };
        if let Some(folder) = whole.filter(|whole| self.is_folder(whole)) {
            return self.add_folder(folder, &path, write);
        }
        if matches!(write.kind, WriteKind::Overwrite(_)) && sources.is_empty() {
            self.site.note_written(&path)?;
        }
        let copies_project = sources.iter().any(|file| self.places.of(file).is_some());
        if copies_project && self.is_reviewed(&path) == Some(false) {
            self.site.note_set_aside(&path)?;
        }
        self.add_file(path, write, &sources)
    }

    /// The files that the call has put below `folder` so far.
    fn entries_under(&self, folder: &Path) -> impl Iterator<Item = &PathBuf> {
        let later = self
            .entries
            .range(folder.to_owned()..)
            .map(|(path, _)| path);
        let inside = later.take_while(move |path| path.starts_with(folder));
        inside.filter(move |path| *path != folder)
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir() && !path.is_symlink() || self.entries_under(path).next().is_some()
    }

    /// Adds the files of a `folder` that is copied to `target`. For a removal, both are the same.
    fn add_folder(&mut self, folder: &Path, target: &Path, write: &Write) -> io::Result<()> {
        let copies = write.kind == WriteKind::Copy;
        if self.is_reviewed(&target.join("")) != Some(true) {
            return match copies && self.places.of(folder).is_some() {
                true => self.site.note_from_git(target),
                false => Ok(()),
            };
        }
        let mut files: BTreeSet<_> = disk::files_under(folder).take(self.room() + 1).collect();
        files.extend(self.entries_under(folder).cloned());
        let bytes: usize = files.iter().map(|file| copied_size(file)).sum();
        let new = files
            .iter()
            .filter(|file| copies || !self.entries.contains_key(*file));
        if new.count() > self.room() || self.bytes + bytes > limits::SNAPSHOT_BYTES {
            self.record.skip(target);
            return Ok(());
        }
        let is_from_git = !self.sources.contains(folder);
        for file in files {
            let place = target.join(file.strip_prefix(folder).unwrap_or(&file));
            let sources = Vec::from_iter(copies.then_some(file));
            self.add_file(place, write, &sources)?;
            self.sources
                .extend(sources.into_iter().filter(|_| !is_from_git));
        }
        Ok(())
    }

    fn add_file(&mut self, path: PathBuf, write: &Write, sources: &[PathBuf]) -> io::Result<()> {
        if let Some(entry) = self.entry(path)? {
            entry.extent = entry.extent.max(write.extent);
            entry.replaced |= write.kind.replaces();
            entry.removed |= write.kind == WriteKind::Remove;
            entry.sources.extend(sources.iter().map(Into::into));
        }
        Ok(())
    }

    /// Snapshots the source files inside the project. For other sources, only adds their words to
    /// `words`.
    fn add_sources(&mut self, words: &mut Vocabulary, has_areas: bool) -> io::Result<()> {
        let writes_project = has_areas || self.entries.values().any(|entry| entry.before.is_some());
        for source in std::mem::take(&mut self.sources) {
            let source = disk::locate(&source);
            if self.is_reviewed(&source) == Some(true) {
                if source.is_file()
                    && self.has_room_for(&source)
                    && let Some(entry) = self.entry(source)?
                {
                    entry.is_source = true;
                }
            } else if writes_project && self.bytes <= limits::SNAPSHOT_BYTES {
                let content = disk::read_through_link(&source);
                self.bytes += content.size();
                words.add(&content.text().unwrap_or_default());
            }
        }
        Ok(())
    }

    /// Whether the path is in a project, and is either not ignored or a file of the gate. If git
    /// cannot tell, records the failure and returns `None`.
    fn is_reviewed(&mut self, path: &Path) -> Option<bool> {
        let Some(place) = self.places.of(path) else {
            return Some(false);
        };
        let is_ignored = place
            .ignores(path)
            .inspect_err(|unknown| self.record.fail(path, unknown));
        Some(!is_ignored.ok()? || is_gate_file(&place.relative(path)))
    }

    /// Returns the entry for `path`, and saves the file's content if the entry is new. Returns
    /// `None` if there is no room or git fails.
    fn entry(&mut self, path: PathBuf) -> io::Result<Option<&mut Entry>> {
        if self.entries.contains_key(&path) {
            return Ok(self.entries.get_mut(&path));
        }
        let Some(is_reviewed) = self.is_reviewed(&path) else {
            return Ok(None);
        };
        if !self.has_room_for(&path) {
            if is_reviewed {
                self.record.skip(path.parent().unwrap_or(&path));
            }
            return Ok(None);
        }
        let mut entry = Entry::new(&path, self.places.of(&path).as_ref(), None);
        if is_reviewed {
            let content = disk::read(&path);
            self.bytes += content.size();
            entry.before = Some(SavedContent::new(self.site.session, &content)?);
        }
        Ok(Some(self.entries.entry(path).or_insert(entry)))
    }

    /// How many more files the snapshot can hold.
    fn room(&self) -> usize {
        limits::SNAPSHOT_FILES.saturating_sub(self.entries.len())
    }

    fn has_room_for(&self, file: &Path) -> bool {
        self.entries.contains_key(file) || self.room() > 0 && self.bytes <= limits::SNAPSHOT_BYTES
    }

    /// Keeps an area's files that differ from HEAD; git has the others. Where they are too many,
    /// the newest are kept, and of the rest only enough to notice a change.
    fn watch_area(&mut self, area: &Area, mark: fn(&mut Entry)) -> io::Result<Option<WatchedArea>> {
        let area = area.located();
        let Some(place) = self.places.of(&area.under) else {
            return Ok(None);
        };
        let (head, dirty) = match head_and_dirty_files(&area, &place) {
            Ok(found) => found,
            Err(unknown) => {
                self.record.fail(&area.under, &unknown);
                return Ok(None);
            }
        };
        let mut uncopied = BTreeMap::new();
        for file in dirty {
            if !self.has_room_for(&file) {
                uncopied.insert(place.relative(&file), disk::stamp(&file));
            } else if let Some(entry) = self.entry(file)? {
                mark(entry);
            }
        }
        Ok(Some(WatchedArea {
            files: area,
            head,
            uncopied,
        }))
    }

    /// Notes where git may bring content from: `names`, HEAD and the index.
    fn add_revisions(&mut self, names: &[String]) -> io::Result<()> {
        let mut ids = Vec::new();
        let mut paths: Vec<_> = self.entries.keys().cloned().collect();
        paths.extend(
            self.record
                .areas
                .iter()
                .map(|area| area.files.under.clone()),
        );
        for path in paths {
            let Some(Place {
                root,
                repo: Some(repo),
            }) = self.places.of(&path)
            else {
                continue;
            };
            if let Some(entry) = self.entries.get_mut(&path)
                && entry.before.is_some()
            {
                let staged = stored::file(&repo, &Version::Index, &disk::relative(&path, &root));
                entry.staged = Some(SavedContent::new(self.site.session, &staged)?);
            }
            let moves = self.record.head_moves.entry(root.to_string_lossy().into());
            moves.or_insert_with(|| {
                ids.extend(commit_ids(&repo, names));
                repo.head_moves().map_or(0, |moves| moves.len())
            });
        }
        self.record.revisions = Some(ids);
        Ok(())
    }
}

/// The id of HEAD and the area's dirty files. Tracked files come first, and then the newest.
fn head_and_dirty_files(area: &Area, place: &Place) -> Answer<(Option<String>, Vec<PathBuf>)> {
    let head = place.repo.as_ref().map_or(Ok(None), |repo| repo.head())?;
    let mut dirty = record::dirty_files(area, place)?;
    let index = match &place.repo {
        Some(repo) if dirty.len() > limits::SNAPSHOT_FILES / 2 => {
            Some(repo.listing(&Version::Index)?)
        }
        _ => None,
    };
    dirty.sort_by_cached_key(|file| {
        let is_tracked =
            |index: &_| crate::git::Listing::contains_key(index, &place.relative(file));
        let time = file.metadata().and_then(|found| found.modified()).ok();
        Reverse((index.as_deref().is_some_and(is_tracked), time))
    });
    Ok((head, dirty))
}

fn copied_size(file: &Path) -> usize {
    let size = file
        .symlink_metadata()
        .map_or(0, |found| found.len() as usize);
    if size <= limits::FILE_BYTES { size } else { 0 }
}

/// The ids of HEAD and of those `names` that are commits. Errors are ignored, since most names are
/// paths or other words. The second half reports a failure of git itself.
fn commit_ids(repo: &Repo, names: &[String]) -> Vec<String> {
    let revisions = names
        .iter()
        .map(|name| name.split(':').next().unwrap_or_default());
    let commits = revisions
        .chain(["HEAD"])
        .filter_map(|name| repo.commit(name).ok().flatten());
    commits.map(|commit| commit.id).collect()
}
