//! Uncommitted lines that a call had git throw away, and that the agent did not write.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use super::from_git;
use super::record::{CALL, CallRecord, SavedContent};
use super::watched::Watched;
use crate::base::content::Content;
use crate::base::unknown::{Answer, Unknown};
use crate::change::lines::{self, Comparison};
use crate::change::lost::{Loss, LostFile};
use crate::git::{Repo, Version};
use crate::project::places::{Place, Places};
use crate::project::stored;
use crate::state::Session;

const NOT_SAVED: &str = "git threw away its uncommitted content, which was too large or unreadable, and so was not saved";

/// Saves what the call destroyed, and notes that in its record.
pub fn save_lost_work(
    session: &Session,
    places: &Places,
    files: &[Watched],
    record: &mut CallRecord,
) -> io::Result<()> {
    let mut by_root: BTreeMap<PathBuf, (Place, Vec<&Watched>)> = BTreeMap::new();
    for file in files {
        let was_overwritten = file.before != Content::Absent && file.before != file.after;
        if file.entry.is_at_risk
            && was_overwritten
            && !has_moved(file, files)
            && let Some(place) = places.of(file.path())
        {
            if file.before.is_unread() {
                record.fail(file.path(), &Unknown::because(NOT_SAVED));
                continue;
            }
            let group = by_root.entry(place.root.clone());
            group.or_insert((place, Vec::new())).1.push(file);
        }
    }
    for (root, (place, files)) in by_root {
        match lost_files(session, &place, &files, record) {
            Err(unknown) => record.fail(&root, &unknown),
            Ok(lost) if lost.is_empty() => {}
            Ok(lost) => record
                .losses
                .push(Loss::save(session.store(), &root, lost)?),
        }
    }
    Ok(())
}

/// Whether the call left the file's content in another one.
fn has_moved(file: &Watched, files: &[Watched]) -> bool {
    files
        .iter()
        .any(|other| other.entry.sources.contains(&file.entry.path) && other.after == file.before)
}

fn lost_files(
    session: &Session,
    place: &Place,
    files: &[&Watched],
    call: &CallRecord,
) -> Answer<Vec<LostFile>> {
    let mut lost = Vec::new();
    let Some(repo) = &place.repo else {
        return Ok(lost);
    };
    let stores = safe_places(repo, call)?;
    let calls: Vec<CallRecord> = session.load_all(CALL);
    for file in files {
        let name = place.relative(file.path());
        let mut kept = vec![file.after.clone()];
        kept.extend(stores.iter().map(|store| stored::file(repo, store, &name)));
        let lines = unkept_lines(
            &file.before,
            &kept,
            &own_lines(session, &calls, file.path()),
        );
        if !lines.is_empty() {
            lost.push(LostFile::new(name, lines, &file.before, &file.after));
        }
    }
    Ok(lost)
}

/// Where git still holds content: the index, the stashes, and the commits around the call.
fn safe_places(repo: &Repo, call: &CallRecord) -> Answer<Vec<Version>> {
    let mut ids = repo.stashes()?;
    ids.extend(repo.head()?);
    ids.extend(call.areas.iter().filter_map(|area| area.head.clone()));
    let moves = from_git::moves_during(repo, call)?;
    ids.extend(moves.into_iter().map(|step| step.id));
    let commits = ids.into_iter().map(Version::Commit);
    Ok(commits.chain([Version::Index]).collect())
}

/// The numbers of the lines of `old` that are in none of the `kept` versions, and are not `own`.
fn unkept_lines(old: &Content, kept: &[Content], own: &HashSet<String>) -> Vec<usize> {
    let old = old.text().unwrap_or_default();
    let texts: Vec<_> = kept
        .iter()
        .map(|text| text.text().unwrap_or_default())
        .collect();
    let changes: Vec<_> = texts
        .iter()
        .map(|text| Comparison::new(text, &old))
        .collect();
    let is_unkept = lines::new_to_all(old.lines().count(), &changes);
    let mut numbers = Vec::new();
    for (index, line) in old.lines().enumerate() {
        if is_unkept[index]
            && lines::is_significant(line)
            && !own.contains(&lines::fingerprint(line))
        {
            numbers.push(index + 1);
        }
    }
    numbers
}

/// The lines that the session's calls wrote to `file`, or may have.
fn own_lines(session: &Session, calls: &[CallRecord], file: &Path) -> HashSet<String> {
    let text = |saved: &SavedContent| Some(saved.load(session)?.text()?.into_owned());
    let mut own = HashSet::new();
    for entry in calls.iter().flat_map(|call| &call.entries) {
        let after = entry.doubt.as_ref().map(|[_, after]| after);
        let (Some(before), Some(after)) = (&entry.before, after.or(entry.after.as_ref())) else {
            continue;
        };
        if entry.path == file && before != after {
            let [old, new] = [before, after].map(|saved| text(saved).unwrap_or_default());
            let change = Comparison::new(&old, &new);
            let added = change.hunks.iter().flat_map(|hunk| change.added(hunk));
            own.extend(added.map(|line| lines::fingerprint(line)));
        }
    }
    own
}
