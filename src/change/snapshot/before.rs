//! The first half of a call's snapshot: the files that it is about to write.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use super::record::{Area, Entry, Record, SavedContent};
use super::{CALL, CallSite, LAST_CALL, LastCall, WRITTEN, own, target_of};
use crate::base::content::Content;
use crate::base::unknown::Answer;
use crate::base::{disk, limits};
use crate::git::{Repo, Version};
use crate::project::places::{Place, Places};
use crate::project::stored;
use crate::shell::{self, Effects, Unlisted, Write, WriteKind};
use crate::turn::{Action, Edit, Operation};

pub fn before_call(site: &CallSite, action: &Action) -> io::Result<()> {
    let (effects, command) = match action {
        Action::Shell { command, .. } => (
            shell::effects(command, site.cwd, &|path| own_script(site, path)),
            Some(command),
        ),
        Action::Edit(edits) => {
            let writes = edits.iter().map(|edit| as_write(edit, site.cwd)).collect();
            (
                Effects {
                    writes,
                    ..Effects::default()
                },
                None,
            )
        }
    };
    log::debug!("the call {}", effects.summary());
    if effects.writes.is_empty() && effects.unlisted.is_empty() {
        return Ok(());
    }
    let mut first_half = FirstHalf {
        site,
        by_edit_tool: command.is_none(),
        places: Places::new(site.project),
        record: Record {
            started: jiff::Timestamp::now().as_second(),
            ..Record::default()
        },
        entries: BTreeMap::new(),
        bytes: 0,
    };
    for write in &effects.writes {
        first_half.add_write(write)?;
    }
    for files in &effects.unlisted {
        first_half.add_area(files)?;
    }
    if effects.brings_from_git {
        first_half.add_revisions(&effects.revisions)?;
    }
    let record = Record {
        entries: first_half.entries.into_values().collect(),
        words: own::vocabulary(texts(&effects, command)),
        ..first_half.record
    };
    site.session.save(CALL, site.id, &record)?;
    let last = LastCall {
        id: site.id.to_owned(),
        prompt: site.prompt.map(str::to_owned),
    };
    site.session.save(LAST_CALL, site.actor, &last)
}

/// The text of a file that this turn spelled out.
fn own_script(site: &CallSite, path: &Path) -> Option<String> {
    let path = disk::locate(path);
    let prompt: String = site.session.load(WRITTEN, &path.to_string_lossy())?;
    if site.prompt? != prompt {
        return None;
    }
    Some(disk::read(&path).text()?.into_owned())
}

fn as_write(edit: &Edit, cwd: &Path) -> Write {
    let kind = match &edit.operation {
        Operation::Write(_) => WriteKind::Output,
        Operation::Delete => WriteKind::Remove,
        _ => WriteKind::Edit(String::new()),
    };
    Write {
        path: cwd.join(&edit.path),
        kind,
        sources: Vec::new(),
    }
}

/// Everything that a command can take its words from.
fn texts<'a>(effects: &'a Effects, command: Option<&'a String>) -> BTreeSet<&'a str> {
    let mut texts: BTreeSet<_> = effects
        .scripts
        .iter()
        .chain(command)
        .map(String::as_str)
        .collect();
    for write in &effects.writes {
        if let WriteKind::Substitute(text) = &write.kind {
            texts.insert(text);
        }
    }
    texts
}

struct FirstHalf<'a> {
    site: &'a CallSite<'a>,
    by_edit_tool: bool,
    places: Places,
    record: Record,
    entries: BTreeMap<PathBuf, Entry>,
    bytes: usize,
}

impl FirstHalf<'_> {
    fn add_write(&mut self, write: &Write) -> io::Result<()> {
        let path = target_of(write, &self.places);
        let sources: Vec<_> = write
            .sources
            .iter()
            .map(|source| disk::locate(source))
            .collect();
        let moved = match write.kind {
            WriteKind::Copy => Some(sources.first().unwrap_or(&path)),
            WriteKind::Remove => Some(&path),
            _ => None,
        };
        if let Some(folder) = moved
            && folder.is_dir()
            && !folder.is_symlink()
        {
            return self.add_folder(folder, &path, &write.kind);
        }
        // A script that the turn spelled out is read when the turn runs it.
        let is_spelled_out = match write.kind {
            WriteKind::Output => self.by_edit_tool,
            _ => matches!(write.kind, WriteKind::Overwrite(_)),
        };
        if is_spelled_out && let Some(prompt) = self.site.prompt {
            self.site
                .session
                .save(WRITTEN, &path.to_string_lossy(), &prompt)?;
        }
        self.add_file(path, &write.kind, &sources)
    }

    /// `folder` is copied to `target`, or is the target and is removed.
    fn add_folder(&mut self, folder: &Path, target: &Path, kind: &WriteKind) -> io::Result<()> {
        if self.is_reviewed(&target.join("")) != Some(true) {
            return Ok(());
        }
        let files = disk::files_under(folder).take(self.room() + 1).collect();
        for file in self.within_limits(target, files) {
            let place = target.join(file.strip_prefix(folder).unwrap_or(&file));
            let sources = if *kind == WriteKind::Copy {
                vec![file]
            } else {
                Vec::new()
            };
            self.add_file(place, kind, &sources)?;
        }
        Ok(())
    }

    fn add_file(&mut self, path: PathBuf, kind: &WriteKind, sources: &[PathBuf]) -> io::Result<()> {
        let session = self.site.session;
        let Some(entry) = self.entry(path)? else {
            return Ok(());
        };
        let is_first = entry.unnamed;
        let so_far = if is_first {
            &entry.before
        } else {
            &entry.expected
        };
        let expected = match kind {
            WriteKind::Overwrite(text) if entry.before.is_some() => Some(text.clone().into_bytes()),
            WriteKind::Append(text) => {
                match so_far.as_ref().and_then(|saved| saved.load(session)) {
                    Some(Content::Absent) => Some(text.clone().into_bytes()),
                    Some(Content::Bytes(old)) => Some([&old, text.as_bytes()].concat()),
                    _ => None,
                }
            }
            _ => None,
        };
        entry.expected = expected
            .map(|bytes| SavedContent::new(session, &Content::Bytes(bytes)))
            .transpose()?;
        entry.replaced |= kind.replaces();
        entry.removed |= *kind == WriteKind::Remove;
        entry.substituted =
            matches!(kind, WriteKind::Substitute(_)) && (is_first || entry.substituted);
        entry.unnamed = false;
        entry.sources.extend(sources.iter().map(Into::into));
        Ok(())
    }

    /// `None` when git cannot tell, which is recorded.
    fn is_reviewed(&mut self, path: &Path) -> Option<bool> {
        let Some(place) = self.places.of(path) else {
            return Some(false);
        };
        let is_ignored = place
            .ignores(path)
            .inspect_err(|unknown| self.record.fail(path, unknown));
        Some(!is_ignored.ok()?)
    }

    /// The entry of `path`, with its content kept. `None` when it gets none.
    fn entry(&mut self, path: PathBuf) -> io::Result<Option<&mut Entry>> {
        if self.entries.contains_key(&path) {
            return Ok(self.entries.get_mut(&path));
        }
        let Some(is_reviewed) = self.is_reviewed(&path) else {
            return Ok(None);
        };
        if self.room() == 0 || self.bytes > limits::SNAPSHOT_BYTES {
            if is_reviewed {
                self.record.skip(path.parent().unwrap_or(&path));
            }
            return Ok(None);
        }
        let mut entry = Entry::unnamed(&path, None);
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

    fn fits(&self, files: &[PathBuf]) -> bool {
        let sizes = files
            .iter()
            .filter_map(|file| Some(file.symlink_metadata().ok()?.len() as usize));
        let bytes: usize = sizes.filter(|&size| size <= limits::FILE_BYTES).sum();
        files.len() <= self.room() && self.bytes + bytes <= limits::SNAPSHOT_BYTES
    }

    /// `files`, unless they are too many or too large. Then `folder` is recorded as skipped.
    fn within_limits(&mut self, folder: &Path, files: Vec<PathBuf>) -> Vec<PathBuf> {
        if self.fits(&files) {
            return files;
        }
        self.record.skip(folder);
        Vec::new()
    }

    /// Keeps the files that differ from HEAD. The others can be read from git afterwards.
    fn add_area(&mut self, files: &Unlisted) -> io::Result<()> {
        let files = files.located();
        let Some(place) = self.places.of(&files.under) else {
            return Ok(());
        };
        match self.survey(&place, &files) {
            Err(unknown) => self.record.fail(&files.under, &unknown),
            Ok((_, dirty)) if !self.fits(&dirty) => self.record.skip(&files.under),
            Ok((area, dirty)) => {
                for file in dirty {
                    self.entry(file)?;
                }
                self.record.areas.push(area);
            }
        }
        Ok(())
    }

    fn survey(&self, place: &Place, files: &Unlisted) -> Answer<(Area, Vec<PathBuf>)> {
        let head = place.repo.as_ref().map_or(Ok(None), |repo| repo.head())?;
        let area = Area {
            files: files.clone(),
            head,
        };
        let dirty = area.dirty_files(place, self.room() + 1)?;
        Ok((area, dirty))
    }

    /// Notes where git may bring content from: `names`, HEAD and the index.
    fn add_revisions(&mut self, names: &[String]) -> io::Result<()> {
        let mut ids = Vec::new();
        let mut roots = BTreeSet::new();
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
            if roots.insert(root) {
                ids.extend(commit_ids(&repo, names));
            }
        }
        self.record.revisions = Some(ids);
        Ok(())
    }
}

/// Most of `names` are paths and other words, which git may refuse in any way. A failure of git
/// as a whole shows in the second half.
fn commit_ids(repo: &Repo, names: &[String]) -> Vec<String> {
    let revisions = names
        .iter()
        .map(|name| name.split(':').next().unwrap_or_default());
    let commits = revisions
        .chain(["HEAD"])
        .filter_map(|name| repo.commit(name).ok().flatten());
    commits.map(|commit| commit.id).collect()
}
