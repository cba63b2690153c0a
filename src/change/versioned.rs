//! Changes that git can name: the index, the working tree and commits.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::{Budget, ChangeSet, FileChange, moves, sources};
use crate::base::content::{self, Content};
use crate::base::disk;
use crate::base::finding::Unchecked;
use crate::base::unknown::Answer;
use crate::git::{Commit, Repo, Version};
use crate::lang::Source;
use crate::project::{OnDisk, Storage, Stored, stored};

pub fn staged(repo: &Arc<Repo>) -> Result<ChangeSet> {
    stored(repo, &repo.next_parents()?, Version::Index)
}

/// `A..B` compares the two commits, `A...B` starts at their merge base, and `B` is that one commit.
pub fn range(repo: &Arc<Repo>, range: &str) -> Result<ChangeSet> {
    if let Some((from, to)) = range.split_once("...") {
        let (from, to) = (find(repo, from)?.id, find(repo, to)?.id);
        let base = repo.merge_base(&from, &to)?.with_context(|| {
            format!("the ends of `{range}` have no common ancestor here; fetch more history, or use `A..B`")
        })?;
        return stored(repo, &[base], Version::Commit(to));
    }
    match range.split_once("..") {
        Some((from, to)) => stored(
            repo,
            &[find(repo, from)?.id],
            Version::Commit(find(repo, to)?.id),
        ),
        None => commit(repo, &find(repo, range)?),
    }
}

fn find(repo: &Repo, name: &str) -> Result<Commit> {
    let name = if name.is_empty() { "HEAD" } else { name };
    repo.commit(name)?.with_context(|| {
        format!(
            "`{name}` is not a commit here; check the name, or fetch it if the clone is shallow"
        )
    })
}

pub fn commit(repo: &Arc<Repo>, commit: &Commit) -> Result<ChangeSet> {
    for parent in &commit.parents {
        repo.commit(parent)?.context(
            "this clone lacks the commit's parent, so what the commit changed is not known; \
             run `git fetch --deepen 1`",
        )?;
    }
    stored(repo, &commit.parents, Version::Commit(commit.id.clone()))
}

/// The change from `parents` to `version`. For a merge, only what differs from every parent counts.
fn stored(repo: &Arc<Repo>, parents: &[String], version: Version) -> Result<ChangeSet> {
    // For each further parent: its content of the files in which it differs from `version`.
    let mut merged: Vec<HashMap<String, Option<String>>> = Vec::new();
    for parent in parents.iter().skip(1) {
        let deltas = repo.deltas(Some(parent), &version)?;
        merged.push(
            deltas
                .into_iter()
                .map(|delta| (delta.path, delta.old))
                .collect(),
        );
    }
    let mut files = Collected {
        gone: gone_in_merge(repo, parents, &version)?,
        ..Collected::default()
    };
    for delta in repo.deltas(parents.first().map(String::as_str), &version)? {
        let path = delta.path.as_str();
        if !merged.iter().all(|parent| parent.contains_key(path)) {
            log::debug!("{path}: skipped, since a merged branch has it as it is");
            continue;
        }
        let mut read = |id: &Option<String>| {
            files
                .budget
                .admit(|| stored::blob(repo, id.as_deref(), path))
        };
        let (before, mut after) = (read(&delta.old), read(&delta.new));
        if before == after && after.bytes().is_some() && delta.old != delta.new {
            // Two large files of one size have the same stand-in.
            after = content::stand_in_for(delta.new.as_deref().unwrap_or_default().as_bytes());
        }
        let theirs: Vec<_> = merged.iter().map(|parent| read(&parent[path])).collect();
        files.add(path, &before, &after, &theirs);
    }
    Ok(files.into_change(
        repo,
        Box::new(Stored {
            repo: Arc::clone(repo),
            version,
        }),
    ))
}

pub fn worktree(repo: &Arc<Repo>) -> Result<ChangeSet> {
    let parents = repo.next_parents()?;
    let mut files = Collected {
        gone: gone_in_merge(repo, &parents, &Version::Index)?,
        ..Collected::default()
    };
    let parents: Vec<_> = parents.into_iter().map(Version::Commit).collect();
    for place in repo.dirty()? {
        let path = disk::relative(&place, repo.root());
        let after = files.budget.admit(|| disk::read(&place));
        let mut versions = Vec::new();
        for parent in &parents {
            versions.push(
                files
                    .budget
                    .admit(|| stored::checked_out(repo, parent, &path, &after)),
            );
        }
        match versions.split_first() {
            None => files.add(&path, &Content::Absent, &after, &[]),
            Some((_, theirs)) if theirs.contains(&after) => {
                log::debug!("{path}: skipped, since a merged branch has it as it is");
            }
            Some((before, theirs)) => files.add(&path, before, &after, theirs),
        }
    }
    let storage = OnDisk {
        root: repo.root().to_owned(),
        repo: Some(Arc::clone(repo)),
    };
    Ok(files.into_change(repo, Box::new(storage)))
}

/// The files that a side of a merge has and its result lacks. The other side may have renamed them.
fn gone_in_merge(repo: &Repo, parents: &[String], version: &Version) -> Answer<Vec<Arc<Source>>> {
    let (mut gone, mut budget) = (Vec::new(), Budget::default());
    for parent in parents.iter().filter(|_| parents.len() > 1) {
        let deltas = repo.deltas(Some(parent), version)?;
        for delta in deltas.iter().filter(|delta| delta.new.is_none()) {
            let content = budget.admit(|| stored::blob(repo, delta.old.as_deref(), &delta.path));
            gone.extend(
                content
                    .bytes()
                    .map(|bytes| Arc::new(Source::new(&delta.path, bytes))),
            );
        }
    }
    Ok(gone)
}

#[derive(Default)]
struct Collected {
    /// See [`gone_in_merge`].
    gone: Vec<Arc<Source>>,
    changed: Vec<FileChange>,
    unchecked: Vec<Unchecked>,
    budget: Budget,
}

impl Collected {
    fn add(&mut self, path: &str, before: &Content, after: &Content, theirs: &[Content]) {
        match file_change(path, before, after, theirs) {
            Ok(None) => {}
            Ok(Some(mut file)) => {
                let is_new_to_a_side = theirs
                    .iter()
                    .chain([before])
                    .any(|side| *side == Content::Absent);
                if let Some(new) = file.after.as_ref().filter(|_| is_new_to_a_side) {
                    let former = self.gone.iter().filter(|old| moves::is_renamed(old, new));
                    file.ancestors.extend(former.cloned());
                }
                self.changed.push(file);
            }
            Err(unknown) => self.unchecked.push(Unchecked::new(path, unknown)),
        }
    }

    fn into_change(self, repo: &Repo, storage: Box<dyn Storage>) -> ChangeSet {
        ChangeSet::new(
            repo.root().to_owned(),
            self.changed,
            self.unchecked,
            storage,
        )
    }
}

fn file_change(
    path: &str,
    before: &Content,
    after: &Content,
    theirs: &[Content],
) -> Answer<Option<FileChange>> {
    let Some(file) = FileChange::between(path, before, after)? else {
        return Ok(None);
    };
    Ok(Some(FileChange {
        ancestors: sources(theirs, path)?,
        ..file
    }))
}
