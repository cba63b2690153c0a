//! Taking the two halves of a call's snapshot.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::{Area, CALL, Entry, Kept, LAST_CALL, LastCall, Record, WRITTEN, own};
use crate::base::content::Content;
use crate::base::text::decode;
use crate::base::{disk, limits};
use crate::change::places::{Place, Places};
use crate::change::versioned;
use crate::git::Version;
use crate::shell::{self, Effects, How, Unlisted, Write};
use crate::state::Session;
use crate::turn::{Action, Operation};

/// Where and for whom a call runs.
pub struct CallSite<'a> {
    pub session: &'a Session,
    pub id: &'a str,
    /// The subagent's id, or an empty text for the main agent.
    pub actor: &'a str,
    pub prompt: Option<&'a str>,
    pub cwd: &'a Path,
    pub project: &'a Path,
}

pub fn before_call(site: &CallSite, action: &Action) -> io::Result<()> {
    let own_script = |path: &Path| {
        let path = disk::locate(path);
        let prompt: String = site.session.load(WRITTEN, &path.to_string_lossy())?;
        (Some(&*prompt) == site.prompt)
            .then(|| Some(decode(disk::read(&path).bytes()?).into_owned()))?
    };
    let (effects, command) = match action {
        Action::Shell(command, _) => (
            shell::effects(command, site.cwd, &own_script),
            command.as_str(),
        ),
        Action::Edit(edits) => {
            let write = |edit: &crate::turn::Edit| {
                let how = match &edit.operation {
                    Operation::Write(_) => How::Output,
                    Operation::Delete => How::Remove,
                    _ => How::Edit(String::new()),
                };
                Write {
                    path: site.cwd.join(&edit.path),
                    how,
                    sources: Vec::new(),
                }
            };
            (
                Effects {
                    writes: edits.iter().map(write).collect(),
                    ..Effects::default()
                },
                "",
            )
        }
    };
    if effects.writes.is_empty() && effects.unlisted.is_empty() {
        return Ok(());
    }
    let record = Record {
        started: jiff::Timestamp::now().as_second(),
        ..Record::default()
    };
    let mut taking = Taking {
        site,
        places: Places::new(site.project),
        record,
        entries: BTreeMap::new(),
        bytes: 0,
    };
    for write in &effects.writes {
        taking.write(write, command.is_empty())?;
    }
    for files in &effects.unlisted {
        taking.area(files)?;
    }
    if effects.brings_from_git {
        taking.revisions(&effects.revisions)?;
    }
    let mut record = Record {
        entries: taking.entries.into_values().collect(),
        ..taking.record
    };
    let substituted = effects.writes.iter().filter_map(|write| {
        if let How::Substitute(text) = &write.how {
            Some(text)
        } else {
            None
        }
    });
    record.words = own::vocabulary(
        effects
            .scripts
            .iter()
            .chain(substituted.take(64))
            .map(String::as_str)
            .chain([command]),
    );
    site.session.save(CALL, site.id, &record)?;
    site.session.save(
        LAST_CALL,
        site.actor,
        &LastCall {
            id: site.id.to_owned(),
            prompt: site.prompt.map(str::to_owned),
        },
    )
}

struct Taking<'a> {
    site: &'a CallSite<'a>,
    places: Places,
    record: Record,
    entries: BTreeMap<PathBuf, Entry>,
    bytes: usize,
}

impl Taking<'_> {
    fn write(&mut self, write: &Write, by_edit_tool: bool) -> io::Result<()> {
        let moves_file = matches!(write.how, How::Remove | How::Copy);
        let path = if moves_file {
            disk::locate(&write.path)
        } else {
            self.places.written_through(&write.path)
        };
        let sources: Vec<_> = write.sources.iter().map(|it| disk::locate(it)).collect();
        let listed = if write.how == How::Copy {
            sources.first().unwrap_or(&path)
        } else {
            &path
        };
        if moves_file && listed.symlink_metadata().is_ok_and(|it| it.is_dir()) {
            if self
                .places
                .of(&path)
                .is_none_or(|place| place.ignores(&path.join("")))
            {
                return Ok(());
            }
            let Some(files) = self.within_limits(&path, disk::files_under(listed)) else {
                return Ok(());
            };
            for file in files {
                let target = path.join(file.strip_prefix(listed).unwrap_or(&file));
                let sources = if write.how == How::Copy {
                    vec![file]
                } else {
                    Vec::new()
                };
                self.file(target, &write.how, &sources)?;
            }
            return Ok(());
        }
        // A script that the turn spelled out is read when the turn runs it.
        if let Some(prompt) = self.site.prompt
            && (matches!(write.how, How::Overwrite(_)) || by_edit_tool && write.how == How::Output)
        {
            self.site
                .session
                .save(WRITTEN, &path.to_string_lossy(), &prompt)?;
        }
        self.file(path, &write.how, &sources)
    }

    fn file(&mut self, path: PathBuf, how: &How, sources: &[PathBuf]) -> io::Result<()> {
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
        let expected = match (
            how,
            so_far
                .as_ref()
                .filter(|_| matches!(how, How::Append(_)))
                .and_then(|it| it.load(session)),
        ) {
            (How::Overwrite(text), _) | (How::Append(text), Some(Content::Absent)) => {
                Some(text.clone().into_bytes())
            }
            (How::Append(text), Some(Content::Bytes(old))) => {
                Some([&old, text.as_bytes()].concat())
            }
            _ => None,
        };
        let expected = expected.filter(|_| entry.before.is_some());
        entry.expected = expected
            .map(|bytes| Kept::new(session, &Content::Bytes(bytes)))
            .transpose()?;
        entry.replaced |= matches!(how, How::Overwrite(_) | How::Output | How::Copy);
        entry.removed |= *how == How::Remove;
        entry.substituted = matches!(how, How::Substitute(_)) && (is_first || entry.substituted);
        entry.unnamed = false;
        entry.sources.extend(sources.iter().map(Into::into));
        Ok(())
    }

    /// The entry of `path`, with its content kept. `None` past the limits.
    fn entry(&mut self, path: PathBuf) -> io::Result<Option<&mut Entry>> {
        if !self.entries.contains_key(&path) {
            let is_kept = self
                .places
                .of(&path)
                .is_some_and(|place| !place.ignores(&path));
            if self.entries.len() >= limits::SNAPSHOT_FILES || self.bytes > limits::SNAPSHOT_BYTES {
                let folder = path.parent().unwrap_or(&path).as_os_str();
                if is_kept && !self.record.skipped.iter().any(|known| known == folder) {
                    self.record.skipped.push(folder.to_owned());
                }
                return Ok(None);
            }
            let content = is_kept.then(|| disk::read(&path));
            self.bytes += content
                .as_ref()
                .and_then(Content::bytes)
                .map_or(0, <[u8]>::len);
            let before = content
                .map(|it| Kept::new(self.site.session, &it))
                .transpose()?;
            self.entries.insert(
                path.clone(),
                Entry {
                    path: path.clone().into(),
                    before,
                    unnamed: true,
                    ..Entry::default()
                },
            );
        }
        Ok(self.entries.get_mut(&path))
    }

    /// `files`, unless they are too many or too large. Then `folder` is recorded as skipped.
    fn within_limits(
        &mut self,
        folder: &Path,
        files: impl Iterator<Item = PathBuf>,
    ) -> Option<Vec<PathBuf>> {
        let room = limits::SNAPSHOT_FILES.saturating_sub(self.entries.len());
        let files: Vec<_> = files.take(room + 1).collect();
        let sizes = files
            .iter()
            .filter_map(|file| Some(file.symlink_metadata().ok()?.len() as usize));
        let bytes: usize = sizes.filter(|&size| size <= limits::FILE_BYTES).sum();
        if files.len() > room || self.bytes + bytes > limits::SNAPSHOT_BYTES {
            self.record.skipped.push(folder.into());
            return None;
        }
        Some(files)
    }

    /// Keeps the files that differ from HEAD. The others can be read from git afterwards.
    fn area(&mut self, files: &Unlisted) -> io::Result<()> {
        let files = Unlisted {
            under: disk::real(&files.under),
            ..files.clone()
        };
        let Some(place) = self.places.of(&files.under) else {
            return Ok(());
        };
        let head = place
            .repo
            .as_ref()
            .and_then(|repo| repo.commit("HEAD"))
            .map(|head| head.id);
        let Some(found) = self.within_limits(&files.under, candidates(&place, &files)?) else {
            return Ok(());
        };
        for file in found {
            self.entry(file)?;
        }
        self.record.areas.push(Area { files, head });
        Ok(())
    }

    fn revisions(&mut self, names: &[String]) -> io::Result<()> {
        let mut ids = Vec::new();
        let mut roots = Vec::new();
        let named = self.entries.keys().cloned().chain(
            self.record
                .areas
                .iter()
                .map(|area| area.files.under.clone()),
        );
        for path in named.collect::<Vec<_>>() {
            let Some(Place {
                root,
                repo: Some(repo),
            }) = self.places.of(&path)
            else {
                continue;
            };
            if let Some(entry) = self
                .entries
                .get_mut(&path)
                .filter(|entry| entry.before.is_some())
            {
                entry.staged = Some(Kept::new(
                    self.site.session,
                    &repo.file(&Version::Index, &disk::relative(&path, &root)),
                )?);
            }
            if !roots.contains(&root) {
                let names = names
                    .iter()
                    .map(|name| name.split(':').next().unwrap_or_default())
                    .chain(["HEAD"]);
                ids.extend(
                    names
                        .filter_map(|name| repo.commit(name))
                        .map(|commit| commit.id),
                );
                roots.push(root);
            }
        }
        self.record.revisions = Some(ids);
        Ok(())
    }
}

/// The files of an area that git does not vouch for.
fn candidates<'a>(
    place: &Place,
    files: &'a Unlisted,
) -> io::Result<impl Iterator<Item = PathBuf> + use<'a>> {
    let dirty = place
        .repo
        .as_ref()
        .map(|repo| repo.dirty())
        .transpose()
        .map_err(io::Error::other)?;
    let all = dirty.is_none().then(|| disk::files_under(&files.under));
    Ok(dirty
        .into_iter()
        .flatten()
        .chain(all.into_iter().flatten())
        .filter(|file| files.covers(file)))
}

pub fn after_call(site: &CallSite) -> io::Result<()> {
    let session = site.session;
    let Some(mut record) = session
        .load::<Record>(CALL, site.id)
        .filter(|record| !record.finished)
    else {
        return Ok(());
    };
    let places = Places::new(site.project);
    add_newly_changed(&mut record, &places, session)?;
    let mut brought = own::Brought::default();
    let mut bytes = 0;
    for mut entry in std::mem::take(&mut record.entries) {
        let path = PathBuf::from(&entry.path);
        if let Some(kept) = &entry.before {
            let Some(mut before) = kept.load(session) else {
                return Ok(());
            };
            let mut after = disk::read(&path);
            bytes += after.bytes().map_or(0, <[u8]>::len);
            if bytes > 2 * limits::SNAPSHOT_BYTES {
                record.skipped.push(entry.path);
                continue;
            }
            let may_remove = entry.removed
                || record
                    .areas
                    .iter()
                    .any(|it| it.files.removes && it.files.covers(&path));
            match entry.expected.take().and_then(|it| it.load(session)) {
                _ if before == after => {}
                Some(expected) => after = expected,
                None if after == Content::Absent && !may_remove => before = Content::Absent,
                None => {
                    if let Some((revisions, place)) =
                        record.revisions.as_ref().zip(places.of(&path))
                    {
                        let mut versions =
                            brought.versions(&place, &path, revisions, record.started);
                        versions.extend(entry.staged.take().and_then(|it| it.load(session)));
                        before = own::without_git(&before, &after, &versions, &record.words);
                    }
                    if entry.unnamed || entry.substituted {
                        let own = own::explained_part(&before, &after, &record.words);
                        // A file that is not named, and not wholly explained, is a tool's output.
                        after = if entry.unnamed && own != after {
                            before.clone()
                        } else {
                            own
                        };
                    }
                }
            }
            if before == after && entry.unnamed {
                continue;
            }
            (entry.before, entry.after) = (
                Some(Kept::new(session, &before)?),
                Some(Kept::new(session, &after)?),
            );
        }
        record.entries.push(entry);
    }
    session.save(
        CALL,
        site.id,
        &Record {
            finished: true,
            words: Vec::new(),
            ..record
        },
    )
}

/// Adds the files of each area that were clean before the call and no longer are.
fn add_newly_changed(record: &mut Record, places: &Places, session: &Session) -> io::Result<()> {
    for area in &record.areas {
        let Some(place) = places.of(&area.files.under) else {
            continue;
        };
        let mut found: Vec<_> = candidates(&place, &area.files)?
            .take(2 * limits::SNAPSHOT_FILES + 1)
            .collect();
        if let Some(repo) = &place.repo
            && let Some(head) = repo
                .commit("HEAD")
                .filter(|head| Some(&head.id) != area.head.as_ref())
        {
            let committed = repo
                .deltas(area.head.as_deref(), &Version::Commit(head.id))
                .map_err(io::Error::other)?;
            found.extend(
                committed
                    .iter()
                    .map(|delta| place.root.join(&delta.path))
                    .filter(|it| area.files.covers(it)),
            );
        }
        found.sort();
        found.dedup();
        found.retain(|file| record.entries.iter().all(|entry| entry.path != *file));
        if record.entries.len() + found.len() > limits::SNAPSHOT_FILES {
            record.skipped.push(area.files.under.clone().into());
            continue;
        }
        for file in found {
            let before = match (&place.repo, &area.head) {
                (Some(repo), Some(head)) => versioned::checked_out(
                    repo,
                    &Version::Commit(head.clone()),
                    &place.relative(&file),
                    &disk::read(&file),
                ),
                _ => Content::Absent,
            };
            let before = Some(Kept::new(session, &before)?);
            record.entries.push(Entry {
                path: file.into(),
                before,
                unnamed: true,
                ..Entry::default()
            });
        }
    }
    Ok(())
}
