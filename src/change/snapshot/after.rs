//! The second half of a call's snapshot: what the call itself made of each file.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use super::own::{self, Brought};
use super::record::{Area, Entry, Record, SavedContent};
use super::{CALL, CallSite};
use crate::base::content::Content;
use crate::base::unknown::Answer;
use crate::base::{disk, limits};
use crate::git::Version;
use crate::project::places::{Place, Places};
use crate::project::stored;
use crate::state::Session;

pub fn after_call(site: &CallSite) -> io::Result<()> {
    let session = site.session;
    let Some(record) = session
        .load::<Record>(CALL, site.id)
        .filter(|record| !record.finished)
    else {
        log::debug!("the call has no open snapshot");
        return Ok(());
    };
    let mut second_half = SecondHalf {
        session,
        places: Places::new(site.project),
        record,
        brought: Brought::default(),
        bytes: 0,
    };
    second_half.add_newly_dirty()?;
    for entry in std::mem::take(&mut second_half.record.entries) {
        second_half.complete(entry)?;
    }
    session.save(
        CALL,
        site.id,
        &Record {
            finished: true,
            words: Vec::new(),
            ..second_half.record
        },
    )
}

struct SecondHalf<'a> {
    session: &'a Session,
    places: Places,
    record: Record,
    brought: Brought,
    bytes: usize,
}

/// A file around the call, without what others did to it meanwhile.
struct OwnPart {
    before: Content,
    after: Content,
}

impl SecondHalf<'_> {
    /// Adds the files of each area that were clean before the call and no longer are.
    fn add_newly_dirty(&mut self) -> io::Result<()> {
        let areas = std::mem::take(&mut self.record.areas);
        for area in &areas {
            let Some(place) = self.places.of(&area.files.under) else {
                continue;
            };
            match self.newly_dirty(area, &place) {
                Err(unknown) => self.record.fail(&area.files.under, &unknown),
                Ok(files) if self.record.entries.len() + files.len() > limits::SNAPSHOT_FILES => {
                    self.record.skip(&area.files.under);
                }
                Ok(files) => {
                    for file in files {
                        let before =
                            SavedContent::new(self.session, &committed(area, &place, &file))?;
                        self.record
                            .entries
                            .push(Entry::unnamed(&file, Some(before)));
                    }
                }
            }
        }
        self.record.areas = areas;
        Ok(())
    }

    fn newly_dirty(&self, area: &Area, place: &Place) -> Answer<Vec<PathBuf>> {
        let mut files = area.dirty_files(place, 2 * limits::SNAPSHOT_FILES + 1)?;
        // What the call committed is clean again.
        if let Some(repo) = &place.repo
            && let Some(head) = repo.head()?
            && area.head.as_ref() != Some(&head)
        {
            let deltas = repo.deltas(area.head.as_deref(), &Version::Commit(head))?;
            files.extend(deltas.iter().map(|delta| place.root.join(&delta.path)));
        }
        let known: HashSet<_> = self
            .record
            .entries
            .iter()
            .map(|entry| Path::new(&entry.path))
            .collect();
        files.retain(|file| area.files.covers(file) && !known.contains(file.as_path()));
        files.sort();
        files.dedup();
        Ok(files)
    }

    fn complete(&mut self, mut entry: Entry) -> io::Result<()> {
        let Some(saved) = &entry.before else {
            self.record.entries.push(entry);
            return Ok(());
        };
        let path = PathBuf::from(&entry.path);
        let before = saved
            .load(self.session)
            .ok_or_else(|| io::Error::other("its first half is lost"))?;
        let after = disk::read(&path);
        self.bytes += after.size();
        if self.bytes > 2 * limits::SNAPSHOT_BYTES {
            self.record.skip(&path);
            return Ok(());
        }
        match self.own_part(&entry, before, after) {
            Err(unknown) => self.record.fail(&path, &unknown),
            Ok(own) if own.before == own.after && entry.unnamed => {}
            Ok(own) => {
                entry.before = Some(SavedContent::new(self.session, &own.before)?);
                entry.after = Some(SavedContent::new(self.session, &own.after)?);
                self.record.entries.push(Entry {
                    expected: None,
                    staged: None,
                    ..entry
                });
            }
        }
        Ok(())
    }

    fn own_part(&mut self, entry: &Entry, mut before: Content, after: Content) -> Answer<OwnPart> {
        let path = Path::new(&entry.path);
        if before == after {
            return Ok(OwnPart { before, after });
        }
        if let Some(expected) = self.load(&entry.expected) {
            return Ok(OwnPart {
                before,
                after: expected,
            });
        }
        let mut areas = self.record.areas.iter();
        let may_remove =
            entry.removed || areas.any(|area| area.files.removes && area.files.covers(path));
        if after == Content::Absent && !may_remove {
            return Ok(OwnPart {
                before: Content::Absent,
                after,
            });
        }
        if let (Some(revisions), Some(place)) = (&self.record.revisions, self.places.of(path)) {
            let mut versions =
                self.brought
                    .versions(&place, path, revisions, self.record.started)?;
            versions.extend(self.load(&entry.staged));
            before = own::without_git(&before, &after, &versions, &self.record.words)?;
        }
        if !entry.unnamed && !entry.substituted {
            return Ok(OwnPart { before, after });
        }
        let explained = own::explained_part(&before, &after, &self.record.words);
        // A file that is not named, and not wholly explained, is a tool's output.
        let after = if entry.unnamed && explained != after {
            before.clone()
        } else {
            explained
        };
        Ok(OwnPart { before, after })
    }

    fn load(&self, saved: &Option<SavedContent>) -> Option<Content> {
        saved.as_ref()?.load(self.session)
    }
}

/// A file as it stood when it was clean.
fn committed(area: &Area, place: &Place, file: &Path) -> Content {
    let (Some(repo), Some(head)) = (&place.repo, &area.head) else {
        return Content::Absent;
    };
    stored::checked_out(
        repo,
        &Version::Commit(head.clone()),
        &place.relative(file),
        &disk::read(file),
    )
}
