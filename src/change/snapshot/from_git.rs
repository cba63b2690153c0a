//! Separates the content that came from git during a call from the call's own edits.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::record::CallRecord;
use super::watched::Watched;
use super::wording::Wording;
use crate::base::content::Content;
use crate::base::unknown::Answer;
use crate::change::lines::{self, Comparison, Key};
use crate::git::{HeadMove, Repo, Version};
use crate::lang::markers::{self, Marker};
use crate::project::places::Place;
use crate::project::stored;

/// The commits that git may have brought content from during a call, for each repository.
#[derive(Default)]
pub struct GitVersions(HashMap<PathBuf, Answer<Vec<Version>>>);

impl GitVersions {
    /// The content of `file` in each of those commits.
    pub fn versions(
        &mut self,
        place: &Place,
        file: &Path,
        call: &CallRecord,
    ) -> Answer<Vec<Content>> {
        let Some(repo) = &place.repo else {
            return Ok(Vec::new());
        };
        let known = self.0.entry(place.root.clone());
        let commits = known.or_insert_with(|| commits(repo, call)).clone()?;
        let path = place.relative(file);
        let read = |version| stored::file(repo, version, &path);
        Ok(commits.iter().map(read).collect())
    }
}

/// Where HEAD has been since the call began, oldest first.
pub fn moves_during(repo: &Repo, call: &CallRecord) -> Answer<Vec<HeadMove>> {
    let earlier = call.head_moves.get(&*repo.root().to_string_lossy());
    let moves = repo.head_moves()?.into_iter();
    Ok(moves.skip(earlier.copied().unwrap_or(usize::MAX)).collect())
}

/// The commits that content may have come from. For a commit that the call made, only the merged
/// parents count, since the commit holds the call's own lines.
fn commits(repo: &Repo, call: &CallRecord) -> Answer<Vec<Version>> {
    let (mut ids, mut made) = (Vec::new(), HashSet::new());
    for step in moves_during(repo, call)? {
        if !step.makes_commit {
            ids.push(step.id);
        } else if let Some(commit) = repo.commit(&step.id)? {
            ids.extend(commit.parents.into_iter().skip(1));
            made.insert(step.id);
        }
    }
    ids.extend(repo.next_parents()?.into_iter().skip(1));
    ids.retain(|id| !made.contains(id));
    // The command may name commits of other repositories too.
    for id in call.revisions.iter().flatten() {
        ids.extend(repo.commit(id)?.map(|commit| commit.id));
    }
    Ok(ids.into_iter().map(Version::Commit).collect())
}

/// The file as it would be if only git had changed it. That is the text after the call, without the
/// lines that are in neither its earlier text nor any of git's `versions`.
pub fn with_changes_from_git(
    file: &Watched,
    versions: &[Content],
    wording: &Wording,
) -> Answer<Content> {
    let mut known = Vec::new();
    for version in versions.iter().chain([&file.before]) {
        if let Content::Unreadable(unknown) = version {
            return Err(unknown.clone());
        }
        known.extend(version.text());
    }
    let Some(new) = file.after.text() else {
        return Ok(file.before.clone());
    };
    let comparisons: Vec<_> = known.iter().map(|old| Comparison::new(old, &new)).collect();
    let Some(closest) = comparisons.iter().rev().min_by_key(|change| change.size()) else {
        return Ok(file.before.clone());
    };
    let mut is_own = lines::new_to_all(closest.new.len(), &comparisons);
    for (own, line) in is_own.iter_mut().zip(&closest.new) {
        let is_marker = Marker::on(line.trim_end()).is_some();
        *own &= !is_marker || wording.spelled.has(&line[..markers::LENGTH]);
    }
    let known_keys: Vec<HashSet<Key>> = known
        .iter()
        .map(|text| text.lines().map(lines::key).collect())
        .collect();
    // A line that some version lacks may have been removed by git.
    let is_in_all = |line: &str| {
        known_keys
            .iter()
            .all(|keys| keys.contains(&lines::key(line)))
    };

    let mut result = String::new();
    let mut copied = 0;
    for hunk in &closest.hunks {
        lines::push_all(&mut result, &closest.new[copied..hunk.new.start]);
        let has_own_line = is_own[hunk.new.clone()].contains(&true);
        for line in closest.removed(hunk) {
            if has_own_line || is_in_all(line) {
                lines::push(&mut result, line);
            }
        }
        for at in hunk.new.clone().filter(|&at| !is_own[at]) {
            lines::push(&mut result, closest.new[at]);
        }
        copied = hunk.new.end;
    }
    lines::push_all(&mut result, &closest.new[copied..]);
    Ok(match result == new {
        true => file.after.clone(),
        false => Content::Bytes(result.into_bytes()),
    })
}
