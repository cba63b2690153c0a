//! A working tree at one moment, kept in an agent session's state so that it can be compared later.
//! Only uncommitted files are stored, since git has the others.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::ignored;
use crate::base::content::Content;
use crate::base::{disk, limits};
use crate::change::FileChange;
use crate::git::{Repo, Version};
use crate::project::stored;
use crate::state::Session;

#[derive(Clone, Serialize, Deserialize)]
pub struct Moment {
    root: PathBuf,
    head: Option<String>,
    /// The name under which the session keeps each file. One that was deleted has none.
    files: BTreeMap<String, Option<String>>,
}

/// The uncommitted files, and `others`. `None` when git cannot list them, or they are too many.
fn paths_to_compare(
    repo: Option<&Repo>,
    root: &Path,
    others: &[String],
) -> Option<BTreeSet<String>> {
    let mut paths = BTreeSet::from_iter(others.iter().cloned());
    for file in repo.map_or(Ok(Vec::new()), Repo::dirty).ok()? {
        let path = disk::relative(&file, root);
        if !ignored::is_made_by_tool(root, &path) {
            paths.insert(path);
        }
    }
    (paths.len() <= limits::SNAPSHOT_FILES).then_some(paths)
}

impl Moment {
    /// `edited` has the files that count even where git has none. `None` when it cannot be kept.
    pub fn take(session: &Session, root: &Path, edited: &[String]) -> Option<Self> {
        let repo = Repo::around(root);
        let (mut files, mut size) = (BTreeMap::new(), 0);
        for path in paths_to_compare(repo.as_ref(), root, edited)? {
            let content = disk::read(&root.join(&path));
            size += content.size();
            let name = match content {
                _ if size > limits::SNAPSHOT_BYTES => return None,
                Content::Bytes(bytes) => Some(session.put(&bytes).ok()?),
                Content::Absent => None,
                Content::Unreadable(_) => continue,
            };
            files.insert(path, name);
        }
        Some(Self {
            root: root.to_owned(),
            head: repo.and_then(|repo| repo.head().ok()?),
            files,
        })
    }

    /// Leaves out the files that were written after `time`, so that it stands for that earlier
    /// moment.
    pub fn rewound_to(mut self, time: i64) -> Self {
        let is_older = |path: &String| disk::modified(&self.root.join(path)) <= Some(time);
        self.files.retain(|path, _| is_older(path));
        self
    }

    /// The files that differ between this moment's commit and HEAD, if only commits from `time` on
    /// lead there. They may amend that commit, but none may be a merge.
    pub fn committed_since(&self, time: i64) -> Option<Vec<String>> {
        let (repo, then) = (Repo::around(&self.root)?, self.head.as_ref()?);
        let now = repo.head().ok()?.filter(|now| now != then)?;
        let amended = repo.commit(then).ok()??.parents;
        let mut id = now.clone();
        loop {
            let commit = repo.commit(&id).ok()??;
            let [parent] = <[String; 1]>::try_from(commit.parents).ok()?;
            id = (commit.time >= time / 1000).then_some(parent)?;
            if id == *then || amended.contains(&id) {
                break;
            }
        }
        let deltas = repo.deltas(Some(then), &Version::Commit(now)).ok()?;
        Some(Vec::from_iter(deltas.into_iter().map(|delta| delta.path)))
    }

    /// The files that differ now. Of those that have been committed since, only the `named` ones
    /// are seen. `None` when that cannot be told.
    pub fn changes(&self, session: &Session, named: &[String]) -> Option<Vec<FileChange>> {
        let repo = Repo::around(&self.root);
        let mut paths = paths_to_compare(repo.as_ref(), &self.root, named)?;
        paths.extend(self.files.keys().cloned());
        let mut changes = Vec::new();
        for path in paths {
            let now = disk::read(&self.root.join(&path));
            let then = match (self.files.get(&path), &repo, &self.head) {
                (Some(Some(name)), ..) => Content::Bytes(session.get(name)?),
                (None, Some(repo), Some(head)) => {
                    stored::checked_out(repo, &Version::Commit(head.clone()), &path, &now)
                }
                _ => Content::Absent,
            };
            changes.extend(FileChange::between(&path, &then, &now).ok().flatten());
        }
        Some(changes)
    }
}
