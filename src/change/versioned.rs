//! Changes that git can name: the index, the working tree and commits.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::project::{OnDisk, Stored};
use super::{Budget, ChangeSet, FileChange};
use crate::base::content::Content;
use crate::base::disk;
use crate::base::finding::Unchecked;
use crate::git::{Blob, Repo, Version};

pub fn staged(repo: &Arc<Repo>) -> Result<ChangeSet> {
    stored(repo, &repo.next_parents(), Version::Index)
}

/// `A..B` compares the two commits, `A...B` starts at their merge base, and `B` is that one commit.
pub fn range(repo: &Arc<Repo>, range: &str) -> Result<ChangeSet> {
    let find = |name: &str| {
        let name = if name.is_empty() { "HEAD" } else { name };
        repo.commit(name).with_context(|| {
            format!(
                "`{name}` is not a commit here; check the name, or fetch it if the clone is shallow"
            )
        })
    };
    let (parents, end) = if let Some((from, to)) = range.split_once("...") {
        let (from, to) = (find(from)?.id, find(to)?.id);
        let base = repo.merge_base(&from, &to).with_context(|| {
            format!("the ends of `{range}` have no common ancestor here; fetch more history, or use `A..B`")
        })?;
        (vec![base], to)
    } else if let Some((from, to)) = range.split_once("..") {
        (vec![find(from)?.id], find(to)?.id)
    } else {
        let commit = find(range)?;
        (commit.parents, commit.id)
    };
    stored(repo, &parents, Version::Commit(end))
}

/// What `version` has that none of `parents` has.
pub fn stored(repo: &Arc<Repo>, parents: &[String], version: Version) -> Result<ChangeSet> {
    let mut others = Vec::new();
    for parent in parents.iter().skip(1) {
        let deltas = repo.deltas(Some(parent), &version)?.into_iter();
        others.push(
            deltas
                .map(|delta| (delta.path, delta.old))
                .collect::<HashMap<_, _>>(),
        );
    }
    let mut files = Files::default();
    let blob = |blob: &Option<Blob>| {
        blob.as_ref()
            .map_or(Content::Absent, |blob| repo.blob(blob))
    };
    for delta in repo.deltas(parents.first().map(String::as_str), &version)? {
        let theirs: Option<Vec<_>> = others
            .iter()
            .map(|other| other.get(&delta.path).map(blob))
            .collect();
        if let Some(theirs) = theirs {
            files.add(
                &delta.path,
                || blob(&delta.old),
                || blob(&delta.new),
                &theirs,
            );
        }
    }
    let project = Box::new(Stored::new(repo, version));
    Ok(ChangeSet::new(
        repo.root().to_owned(),
        files.changed,
        files.unchecked,
        project,
    ))
}

pub fn worktree(repo: &Arc<Repo>) -> Result<ChangeSet> {
    let parents: Vec<_> = repo
        .next_parents()
        .into_iter()
        .map(Version::Commit)
        .collect();
    let mut files = Files::default();
    for place in repo.dirty()? {
        let path = disk::relative(&place, repo.root());
        let after = disk::read(&place);
        let mut versions = parents
            .iter()
            .map(|parent| checked_out(repo, parent, &path, &after));
        let before = versions.next().unwrap_or(Content::Absent);
        let theirs: Vec<_> = versions.collect();
        if !theirs.contains(&after) {
            files.add(&path, || before, || after.clone(), &theirs);
        }
    }
    let project = Box::new(OnDisk {
        root: repo.root().to_owned(),
        repo: Some(Arc::clone(repo)),
    });
    Ok(ChangeSet::new(
        repo.root().to_owned(),
        files.changed,
        files.unchecked,
        project,
    ))
}

/// A stored file as it would stand on disk, where `on_disk` stands now.
pub(super) fn checked_out(
    repo: &Repo,
    version: &Version,
    path: &str,
    on_disk: &Content,
) -> Content {
    let stored = repo.file(version, path);
    let (Some(old), Some(new)) = (stored.bytes(), on_disk.bytes()) else {
        return stored;
    };
    if old != new && repo.has_filter(path) {
        return Content::unreadable(
            "git stores it through a filter; stage it and use `--staged`".to_owned(),
        );
    }
    let has_crlf = |bytes: &[u8]| memchr::memmem::find(bytes, b"\r\n").is_some();
    if has_crlf(new) && !has_crlf(old) && repo.converts_endings(path) {
        return Content::Bytes(
            old.split(|&byte| byte == b'\n')
                .collect::<Vec<_>>()
                .join(&b"\r\n"[..]),
        );
    }
    stored
}

#[derive(Default)]
struct Files {
    changed: Vec<FileChange>,
    unchecked: Vec<Unchecked>,
    budget: Budget,
}

impl Files {
    fn add(
        &mut self,
        path: &str,
        before: impl FnOnce() -> Content,
        after: impl FnOnce() -> Content,
        theirs: &[Content],
    ) {
        match FileChange::between(path, &self.budget.admit(before), &self.budget.admit(after)) {
            Ok(Some(mut file)) => {
                file.ancestors = theirs
                    .iter()
                    .filter_map(|it| crate::change::source(it, path).ok().flatten())
                    .collect();
                self.changed.push(file);
            }
            Ok(None) => {}
            Err(reason) => self.unchecked.push(Unchecked::new(path, reason)),
        }
    }
}
