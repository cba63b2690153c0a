//! The files of a commit or of the index.

use std::collections::BTreeMap;
use std::sync::Arc;

use git2::{DiffFile, Index, IndexEntryExtendedFlag, Oid, Repository, Tree};

use super::command::text_records;
use super::{Repo, Version, found};
use crate::base::path;
use crate::base::threads::lock;
use crate::base::unknown::Answer;

/// How many listings are cached. Without a limit, a walk through history would keep one for every
/// commit.
const KEPT_LISTINGS: usize = 4;

/// Every path of a version, links and submodules included.
pub type Listing = BTreeMap<String, Entry>;

pub struct Entry {
    pub id: String,
    pub mode: u32,
    pub is_unmerged: bool,
    /// A sparse checkout leaves the file off the disk.
    pub is_skipped: bool,
}

impl Entry {
    pub fn is_regular(&self) -> bool {
        is_regular(self.mode)
    }
}

/// A file that differs between two versions, with the id of each side that is a regular file.
pub struct Delta {
    pub path: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

fn is_regular(mode: u32) -> bool {
    mode & 0o170_000 == 0o100_000
}

fn is_regular_in_octal(mode: &str) -> bool {
    u32::from_str_radix(mode, 8).is_ok_and(is_regular)
}

impl Repo {
    pub fn listing(&self, version: &Version) -> Answer<Arc<Listing>> {
        let mut listings = lock(&self.listings);
        if let Some(known) = listings.get(version) {
            return known.clone();
        }
        let asked = self.library(|repo| match version {
            Version::Index => Ok(list_index(&repo.index()?)),
            Version::Commit(id) => list_tree(repo, tree_of(repo, id)?),
        });
        let listing = asked
            .map_or_else(|| self.listing_from_git(version), Ok)
            .map(Arc::new);
        if listings.len() >= KEPT_LISTINGS {
            listings.clear();
        }
        listings.insert(version.clone(), listing.clone());
        listing
    }

    fn listing_from_git(&self, version: &Version) -> Answer<Listing> {
        let output = match version {
            Version::Index => self.git(&["ls-files", "-z", "-t", "--stage"])?,
            Version::Commit(id) => self.git(&["ls-tree", "-r", "-z", id])?,
        };
        let mut listing = Listing::new();
        for record in text_records(&output) {
            let Some((fields, path)) = record.split_once('\t') else {
                continue;
            };
            let (state, mode, id) = match fields.split(' ').collect::<Vec<_>>()[..] {
                [state, mode, id, _stage] => (state, mode, id),
                [mode, _kind, id] => ("", mode, id),
                _ => continue,
            };
            let entry = Entry {
                id: id.to_owned(),
                mode: u32::from_str_radix(mode, 8).unwrap_or_default(),
                is_unmerged: state == "M",
                is_skipped: state == "S",
            };
            listing.insert(path.to_owned(), entry);
        }
        Ok(listing)
    }

    /// The id of the regular file at `path`.
    pub fn file_id(&self, version: &Version, path: &str) -> Answer<Option<String>> {
        let is_listed = lock(&self.listings).contains_key(version);
        if !is_listed && let Some(id) = self.library(|repo| look_up(repo, version, path)) {
            return Ok(id);
        }
        let listing = self.listing(version)?;
        let entry = listing
            .get(path)
            .filter(|entry| entry.is_regular() && !entry.is_unmerged);
        Ok(entry.map(|entry| entry.id.clone()))
    }

    /// The files that differ between a commit, or the empty tree, and `to`.
    pub fn deltas(&self, from: Option<&str>, to: &Version) -> Answer<Vec<Delta>> {
        let asked = self.library(|repo| diff(repo, from, to));
        asked.map_or_else(|| self.deltas_from_git(from, to), Ok)
    }

    fn deltas_from_git(&self, from: Option<&str>, to: &Version) -> Answer<Vec<Delta>> {
        let from = match from {
            Some(commit) => commit.into(),
            None => self.git(&["hash-object", "-t", "tree", "--stdin"])?,
        };
        let from = String::from_utf8_lossy(from.trim_ascii());
        let mut arguments = vec![
            "diff",
            "--raw",
            "-z",
            "--no-abbrev",
            "--no-renames",
            "--diff-filter=AMDT",
        ];
        match to {
            Version::Index => arguments.extend(["--cached", &from, "--"]),
            Version::Commit(id) => arguments.extend([&*from, id, "--"]),
        }
        let output = self.git(&arguments)?;
        let records: Vec<_> = text_records(&output).collect();
        let mut deltas = Vec::new();
        for [header, path] in records.as_chunks().0 {
            let fields: Vec<_> = header.trim_start_matches(':').split(' ').collect();
            if let [old_mode, new_mode, old, new, _status] = fields[..] {
                deltas.push(Delta {
                    path: path.to_string(),
                    old: is_regular_in_octal(old_mode).then(|| old.to_owned()),
                    new: is_regular_in_octal(new_mode).then(|| new.to_owned()),
                });
            }
        }
        Ok(deltas)
    }
}

fn flags(entry: &git2::IndexEntry) -> IndexEntryExtendedFlag {
    IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended)
}

fn tree_of<'r>(repo: &'r Repository, commit: &str) -> Result<Tree<'r>, git2::Error> {
    repo.find_commit(Oid::from_str(commit)?)?.tree()
}

fn list_index(index: &Index) -> Listing {
    const STAGE_BITS: u16 = 0x3000;
    let mut listing = Listing::new();
    for stored in index.iter() {
        let entry = Entry {
            id: stored.id.to_string(),
            mode: stored.mode,
            is_unmerged: stored.flags & STAGE_BITS != 0,
            is_skipped: flags(&stored).is_skip_worktree(),
        };
        listing.insert(String::from_utf8_lossy(&stored.path).into_owned(), entry);
    }
    listing
}

fn list_tree<'r>(repo: &'r Repository, root: Tree<'r>) -> Result<Listing, git2::Error> {
    let mut listing = Listing::new();
    let mut pending = vec![(String::new(), root)];
    while let Some((folder, tree)) = pending.pop() {
        for stored in &tree {
            let path = path::child(&folder, &String::from_utf8_lossy(stored.name_bytes()));
            if stored.kind() == Some(git2::ObjectType::Tree) {
                pending.push((path, repo.find_tree(stored.id())?));
                continue;
            }
            let entry = Entry {
                id: stored.id().to_string(),
                mode: stored.filemode() as u32,
                is_unmerged: false,
                is_skipped: false,
            };
            listing.insert(path, entry);
        }
    }
    Ok(listing)
}

fn look_up(
    repo: &Repository,
    version: &Version,
    path: &str,
) -> Result<Option<String>, git2::Error> {
    // git2 panics on a path that does not start with a name.
    if path.split('/').any(|part| matches!(part, "" | "." | "..")) || path.contains('\0') {
        return Ok(None);
    }
    let entry = match version {
        Version::Index => repo
            .index()?
            .get_path(path.as_ref(), 0)
            .map(|entry| (entry.mode, entry.id)),
        Version::Commit(id) => {
            let entry = found(tree_of(repo, id)?.get_path(path.as_ref()))?;
            entry.map(|entry| (entry.filemode() as u32, entry.id()))
        }
    };
    Ok(entry
        .filter(|&(mode, _)| is_regular(mode))
        .map(|(_, id)| id.to_string()))
}

fn diff(repo: &Repository, from: Option<&str>, to: &Version) -> Result<Vec<Delta>, git2::Error> {
    let old = from.map(|id| tree_of(repo, id)).transpose()?;
    let (diff, index) = match to {
        Version::Commit(id) => (
            repo.diff_tree_to_tree(old.as_ref(), Some(&tree_of(repo, id)?), None)?,
            None,
        ),
        Version::Index => {
            let index = repo.index()?;
            (
                repo.diff_tree_to_index(old.as_ref(), Some(&index), None)?,
                Some(index),
            )
        }
    };
    let mut deltas = Vec::new();
    for delta in diff.deltas() {
        let new = delta.new_file();
        let staged = index
            .as_ref()
            .zip(new.path())
            .and_then(|(index, path)| index.get_path(path, 0));
        let is_only_intended = staged.is_some_and(|entry| flags(&entry).is_intent_to_add());
        if delta.status() != git2::Delta::Conflicted && !is_only_intended {
            let path = String::from_utf8_lossy(new.path_bytes().unwrap_or_default()).into_owned();
            deltas.push(Delta {
                path,
                old: regular_id(&delta.old_file()),
                new: regular_id(&new),
            });
        }
    }
    Ok(deltas)
}

fn regular_id(file: &DiffFile) -> Option<String> {
    (file.exists() && is_regular(file.mode().into())).then(|| file.id().to_string())
}
