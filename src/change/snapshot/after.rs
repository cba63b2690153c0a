//! The second half of a call's snapshot: what the call itself made of each file.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use super::discarded;
use super::from_git::{self, GitVersions};
use super::record::{self, CALL, CallRecord, Entry, SavedContent, WatchedArea};
use super::site::CallSite;
use super::watched::Watched;
use super::wording::Wording;
use crate::base::content::Content;
use crate::base::unknown::Answer;
use crate::base::{disk, limits};
use crate::git::Version;
use crate::project::places::{Place, Places};
use crate::project::stored;
use crate::shell::{Area, WriteExtent};
use crate::state::Session;

pub fn after_call(site: &CallSite) -> io::Result<()> {
    let session = site.session;
    let Some(record) = session
        .load::<CallRecord>(CALL, site.id)
        .filter(|record| !record.finished)
    else {
        log::debug!("the call has no open snapshot");
        return Ok(());
    };
    let mut second_half = SecondHalf {
        session,
        places: Places::new(site.project),
        record,
        git_versions: GitVersions::default(),
    };
    second_half.add_newly_dirty()?;
    let files = second_half.read_again()?;
    let SecondHalf { record, places, .. } = &mut second_half;
    discarded::save_lost_work(session, places, &files, record)?;
    let wording = Wording::of_call(record, &files);
    for file in files {
        second_half.complete(file, &wording)?;
    }
    let record = CallRecord {
        entries: second_half.record.entries,
        skipped: second_half.record.skipped,
        failures: second_half.record.failures,
        losses: second_half.record.losses,
        cwd: second_half.record.cwd,
        finished: true,
        ..CallRecord::default()
    };
    session.save(CALL, site.id, &record)
}

struct SecondHalf<'a> {
    session: &'a Session,
    places: Places,
    record: CallRecord,
    git_versions: GitVersions,
}

/// The call's part of the change to a file.
struct Share {
    /// The file before the call, with what git has brought meanwhile.
    start: Content,
    /// `start`, plus the changes that are certainly the call's.
    certain: Content,
    /// The rest of what is on disk may be the call's too.
    has_doubt: bool,
}

impl Share {
    fn certainly(start: &Content, certain: &Content) -> Self {
        Self {
            start: start.clone(),
            certain: certain.clone(),
            has_doubt: false,
        }
    }
}

impl SecondHalf<'_> {
    /// Adds the files of each area that were clean before the call and no longer are.
    fn add_newly_dirty(&mut self) -> io::Result<()> {
        let areas = std::mem::take(&mut self.record.areas);
        for area in &areas {
            let Some(place) = self.places.of(&area.files.under) else {
                continue;
            };
            for (name, stamp) in &area.uncopied {
                let file = place.root.join(name);
                if disk::stamp(&file) != *stamp {
                    self.record.skip(&file);
                }
            }
            match self.newly_dirty(area, &place) {
                Err(unknown) => self.record.fail(&area.files.under, &unknown),
                Ok(files) if files.len() > limits::SNAPSHOT_FILES => {
                    self.record.skip(&area.files.under);
                }
                Ok(files) => {
                    for file in files {
                        let before = committed(area, &place, &file);
                        let before = SavedContent::new(self.session, &before)?;
                        let entry = Entry::new(&file, Some(&place), Some(before));
                        self.record.entries.push(entry);
                    }
                }
            }
        }
        self.record.areas = areas;
        Ok(())
    }

    fn newly_dirty(&self, area: &WatchedArea, place: &Place) -> Answer<Vec<PathBuf>> {
        if !area.files.edits && !area.files.removes {
            return Ok(Vec::new());
        }
        let mut files = record::dirty_files(&area.files, place)?;
        // Files that the call committed are clean again, so find those by comparing the commits.
        if let Some(repo) = &place.repo
            && let Some(head) = repo.head()?
            && area.head.as_ref() != Some(&head)
        {
            let deltas = repo.deltas(area.head.as_deref(), &Version::Commit(head))?;
            files.extend(deltas.iter().map(|delta| place.root.join(&delta.path)));
        }
        let entries = self.record.entries.iter();
        let known: HashSet<_> = entries.map(|entry| Path::new(&entry.path)).collect();
        files.retain(|file| {
            let is_known =
                known.contains(file.as_path()) || area.uncopied.contains_key(&place.relative(file));
            area.files.covers(file) && !is_known
        });
        files.sort();
        files.dedup();
        Ok(files)
    }

    /// Takes the entries that have content out of the record, and reads their files again.
    fn read_again(&mut self) -> io::Result<Vec<Watched>> {
        let (mut files, mut bytes) = (Vec::new(), 0);
        for mut entry in std::mem::take(&mut self.record.entries) {
            if entry.before.is_none()
                && let Some(content) = self.as_checked_out(Path::new(&entry.path))
            {
                entry.before = Some(SavedContent::new(self.session, &content)?);
            }
            let Some(saved) = &entry.before else {
                self.record.entries.push(entry);
                continue;
            };
            let lost = || io::Error::other("its first half is lost");
            let before = saved.load(self.session).ok_or_else(lost)?;
            let after = disk::read(Path::new(&entry.path));
            bytes += after.size();
            if bytes > 2 * limits::SNAPSHOT_BYTES {
                self.record.skip(Path::new(&entry.path));
                continue;
            }
            files.push(Watched {
                entry,
                before,
                after,
            });
        }
        Ok(files)
    }

    /// A file of a worktree or a clone that the call made, as git put it there.
    fn as_checked_out(&self, file: &Path) -> Option<Content> {
        let place = self
            .places
            .of(file)
            .filter(|place| place.root != self.places.home)?;
        let repo = place
            .repo
            .as_ref()
            .filter(|_| place.ignores(file) == Ok(false))?;
        let first = repo
            .head_moves()
            .ok()?
            .into_iter()
            .next()
            .filter(|first| !first.makes_commit)?;
        Some(stored::checked_out(
            repo,
            &Version::Commit(first.id),
            &place.relative(file),
            &disk::read(file),
        ))
    }

    fn complete(&mut self, file: Watched, wording: &Wording) -> io::Result<()> {
        let share = match self.share(&file, wording) {
            Ok(share) => share,
            Err(unknown) => {
                self.record.fail(file.path(), &unknown);
                return Ok(());
            }
        };
        let mut entry = file.entry;
        let was_overwritten = entry.is_at_risk && file.before != file.after;
        entry.found = entry
            .before
            .take()
            .filter(|_| entry.is_source || was_overwritten);
        let is_untouched = share.start == share.certain && !share.has_doubt;
        if is_untouched && entry.found.is_none() && entry.extent <= WriteExtent::Possible {
            return Ok(());
        }
        let start = SavedContent::new(self.session, &share.start)?;
        if share.has_doubt {
            entry.doubt = Some([start.clone(), SavedContent::new(self.session, &file.after)?]);
        }
        self.record.entries.push(Entry {
            before: Some(start),
            after: Some(SavedContent::new(self.session, &share.certain)?),
            staged: None,
            ..entry
        });
        Ok(())
    }

    fn share(&mut self, file: &Watched, wording: &Wording) -> Answer<Share> {
        let mut extent = file.entry.extent;
        if self.is_in_area(file, |area| area.edits) {
            extent = extent.max(WriteExtent::Possible);
        }
        if file.before != file.after && file.after == Content::Absent {
            return self.share_of_removal(file, wording);
        }
        if file.before == file.after || extent == WriteExtent::None {
            return Ok(Share::certainly(&file.after, &file.after));
        }
        let start = match self.stored_versions(file)? {
            Some(versions) => from_git::with_changes_from_git(file, &versions, wording)?,
            None => file.before.clone(),
        };
        let certain = match extent {
            WriteExtent::Open => file.after.clone(),
            _ => wording.own_part(&start, file, extent),
        };
        Ok(Share {
            has_doubt: certain != file.after,
            start,
            certain,
        })
    }

    fn share_of_removal(&mut self, file: &Watched, wording: &Wording) -> Answer<Share> {
        let removal = Share::certainly(&file.before, &Content::Absent);
        if file.entry.removed {
            return Ok(removal);
        }
        let versions = self.stored_versions(file)?.unwrap_or_default();
        if versions.contains(&Content::Absent) || !self.is_in_area(file, |area| area.removes) {
            return Ok(Share::certainly(&Content::Absent, &Content::Absent));
        }
        let place = self.places.of(file.path());
        let name = place.map_or(String::new(), |place| place.relative(file.path()));
        Ok(match wording.picks(&name, &file.before) {
            true => removal,
            false => Share {
                has_doubt: true,
                ..Share::certainly(&file.before, &file.before)
            },
        })
    }

    fn is_in_area(&self, file: &Watched, is_of_kind: fn(&Area) -> bool) -> bool {
        let mut areas = self.record.areas.iter().map(|watched| &watched.files);
        areas.any(|area| is_of_kind(area) && area.covers(file.path()))
    }

    /// The versions of the file that git may have checked out. `None` if the call does not use git
    /// that way.
    fn stored_versions(&mut self, file: &Watched) -> Answer<Option<Vec<Content>>> {
        let (Some(_), Some(place)) = (&self.record.revisions, self.places.of(file.path())) else {
            return Ok(None);
        };
        let mut versions = self
            .git_versions
            .versions(&place, file.path(), &self.record)?;
        let staged = file.entry.staged.as_ref();
        versions.extend(staged.and_then(|saved| saved.load(self.session)));
        Ok(Some(versions))
    }
}

/// A file as it stood when it was clean.
fn committed(area: &WatchedArea, place: &Place, file: &Path) -> Content {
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
