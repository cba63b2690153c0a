//! Commits, trees, blobs and the index.

use anyhow::Result;
use git2::{DiffFile, ErrorCode, FileMode, IndexEntryExtendedFlag, Oid};

use super::{Repo, Version, command};
use crate::base::content::Content;
use crate::base::{limits, path};
use crate::lang::Language;

pub struct Commit {
    pub id: String,
    pub parents: Vec<String>,
    /// The committer's time, in seconds since 1970.
    pub time: i64,
    pub summary: String,
}

/// A regular file that differs between two versions, with the ids of its blobs.
pub struct Delta {
    pub path: String,
    pub old: Option<Blob>,
    pub new: Option<Blob>,
}

pub struct Blob {
    id: String,
    /// Decides whether a blob that is too large to read counts as binary.
    looks_like_text: bool,
}

impl Blob {
    fn new(id: impl ToString, path: &str) -> Self {
        let looks_like_text = Language::of(path, "") != Language::Unknown
            || crate::base::text::listed("csv tsv log jsonl", path::extension(path));
        Self {
            id: id.to_string(),
            looks_like_text,
        }
    }
}

fn found<T>(result: Result<T, git2::Error>) -> Result<Option<T>, git2::Error> {
    match result {
        Err(error) if matches!(error.code(), ErrorCode::NotFound | ErrorCode::UnbornBranch) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}

impl Repo {
    pub fn commit(&self, name: &str) -> Option<Commit> {
        let asked = self.library(|repo| {
            let Some(object) = found(repo.revparse_single(name))? else {
                return Ok(None);
            };
            let commit = object.peel_to_commit()?;
            Ok(Some(Commit {
                id: commit.id().to_string(),
                parents: commit.parent_ids().map(|id| id.to_string()).collect(),
                time: commit.time().seconds(),
                summary: String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default())
                    .into_owned(),
            }))
        });
        asked.unwrap_or_else(|| {
            self.log(&["-1", "--end-of-options", &format!("{name}^{{commit}}")])
                .ok()?
                .pop()
        })
    }

    /// The newest `count` commits that lead to `tip`, without merges. The oldest commits of a
    /// shallow clone are left out, since what they changed is not known.
    pub fn history(&self, tip: &str, count: usize) -> Result<Vec<Commit>> {
        let shallow = self
            .answer(&["rev-parse", "--is-shallow-repository"])
            .as_deref()
            == Some("true");
        let parents = format!("--min-parents={}", u8::from(shallow));
        self.log(&[
            "--no-merges",
            &parents,
            &format!("--max-count={count}"),
            "--end-of-options",
            tip,
        ])
    }

    fn log(&self, selection: &[&str]) -> Result<Vec<Commit>> {
        let output = self.git(
            &[
                &[
                    "log",
                    "-z",
                    "--no-show-signature",
                    "--format=%H%n%P%n%ct%n%s",
                ],
                selection,
                &["--"],
            ]
            .concat(),
        )?;
        let commits = command::records(&output).filter_map(|record| {
            let record = String::from_utf8_lossy(record);
            let mut fields = record.split('\n');
            let id = fields.next()?.to_owned();
            let parents = fields
                .next()?
                .split_whitespace()
                .map(str::to_owned)
                .collect();
            Some(Commit {
                id,
                parents,
                time: fields.next()?.parse().ok()?,
                summary: fields.next()?.to_owned(),
            })
        });
        Ok(commits.collect())
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Option<String> {
        self.answer(&["merge-base", one, other])
    }

    /// What the next commit builds on: HEAD, and whatever is being merged or picked into it.
    pub fn next_parents(&self) -> Vec<String> {
        let merging = self
            .git_path("MERGE_HEAD")
            .and_then(|path| std::fs::read_to_string(path).ok());
        let mut parents: Vec<_> = self
            .commit("HEAD")
            .map(|head| head.id)
            .into_iter()
            .collect();
        parents.extend(
            merging
                .iter()
                .flat_map(|ids| ids.split_whitespace())
                .map(str::to_owned),
        );
        // Git may leave REBASE_HEAD behind after the rebase.
        let rebasing = ["rebase-merge", "rebase-apply"]
            .iter()
            .any(|it| self.git_path(it).is_some_and(|it| it.exists()));
        let picked = ["CHERRY_PICK_HEAD"]
            .into_iter()
            .chain(rebasing.then_some("REBASE_HEAD"));
        for commit in picked.filter_map(|name| self.commit(name)) {
            if !parents.contains(&commit.id) {
                parents.push(commit.id);
            }
        }
        parents
    }

    /// A file of this working tree's own git folder.
    fn git_path(&self, name: &str) -> Option<std::path::PathBuf> {
        let asked = self.library(|repo| Ok(repo.path().join(name)));
        asked.or_else(|| {
            Some(
                self.root
                    .join(self.answer(&["rev-parse", "--git-path", name])?),
            )
        })
    }

    /// The commits that HEAD has moved to other than by a commit, from `since` (in seconds) on.
    pub fn visited_since(&self, since: i64) -> Vec<String> {
        let entries = self.listing(&[
            "log",
            "-z",
            "-g",
            "-50",
            "--date=unix",
            "--format=%H %gd %gs",
        ]);
        let visited = entries.iter().filter_map(|entry| {
            let [id, time, action] =
                crate::base::ascii::re!(r"^(\w+) \S*\{(\d+)\} (\w*)").groups(entry)?;
            (time.parse::<i64>().ok()? >= since && action != "commit").then(|| id.to_owned())
        });
        visited.collect()
    }

    /// The files that differ between a commit, or the empty tree, and `to`.
    pub fn deltas(&self, from: Option<&str>, to: &Version) -> Result<Vec<Delta>> {
        let asked = self.library(|repo| {
            let tree = |id: &str| repo.find_commit(Oid::from_str(id)?)?.tree();
            let old = from.map(tree).transpose()?;
            let (diff, index) = match to {
                Version::Commit(id) => (
                    repo.diff_tree_to_tree(old.as_ref(), Some(&tree(id)?), None)?,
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
            let deltas = diff
                .deltas()
                .filter(|it| it.status() != git2::Delta::Conflicted)
                .filter_map(|delta| {
                    let path = String::from_utf8_lossy(delta.new_file().path_bytes()?).into_owned();
                    let entry = index
                        .as_ref()
                        .and_then(|index| index.get_path(delta.new_file().path()?, 0));
                    let flags = IndexEntryExtendedFlag::from_bits_truncate(
                        entry.map_or(0, |it| it.flags_extended),
                    );
                    let blob = |file: DiffFile| {
                        let regular = !matches!(
                            file.mode(),
                            FileMode::Link | FileMode::Commit | FileMode::Tree
                        );
                        (file.exists() && regular).then(|| Blob::new(file.id(), &path))
                    };
                    let (old, new) = (blob(delta.old_file()), blob(delta.new_file()));
                    (!flags.is_intent_to_add()).then_some(Delta { path, old, new })
                });
            Ok(deltas.collect())
        });
        asked.map_or_else(|| self.deltas_from_git(from, to), Ok)
    }

    fn deltas_from_git(&self, from: Option<&str>, to: &Version) -> Result<Vec<Delta>> {
        let from = match from {
            Some(commit) => commit.to_owned(),
            None => String::from_utf8(self.git(&["hash-object", "-t", "tree", "--stdin"])?)?,
        };
        let sides = match to {
            Version::Index => ["--cached", from.trim()],
            Version::Commit(id) => [from.trim(), id],
        };
        let raw = [
            "diff",
            "--raw",
            "-z",
            "--no-abbrev",
            "--no-renames",
            "--diff-filter=AMDT",
            sides[0],
            sides[1],
            "--",
        ];
        let output = self.git(&raw)?;
        let records: Vec<_> = command::records(&output)
            .map(String::from_utf8_lossy)
            .collect();
        let deltas = records.as_chunks().0.iter().filter_map(|[header, path]| {
            let [old_mode, new_mode, old, new, _] = header[1..].split(' ').collect::<Vec<_>>()[..]
            else {
                return None;
            };
            let blob = |mode: &str, id| mode.starts_with("100").then(|| Blob::new(id, path));
            Some(Delta {
                path: path.to_string(),
                old: blob(old_mode, old),
                new: blob(new_mode, new),
            })
        });
        Ok(deltas.collect())
    }

    pub fn blob(&self, blob: &Blob) -> Content {
        let read = |size: usize, bytes: &dyn Fn() -> Option<Vec<u8>>| match size {
            ..=limits::FILE_BYTES => bytes().map(Content::Bytes),
            _ => Some(Content::oversized(size as u64, !blob.looks_like_text)),
        };
        let asked = self.library(|repo| {
            let (objects, id) = (repo.odb()?, Oid::from_str(&blob.id)?);
            Ok(read(objects.read_header(id)?.0, &|| {
                Some(objects.read(id).ok()?.data().to_vec())
            }))
        });
        let asked = asked.flatten().or_else(|| {
            let size = self.answer(&["cat-file", "-s", &blob.id])?.parse().ok()?;
            read(size, &|| self.git(&["cat-file", "blob", &blob.id]).ok())
        });
        asked.unwrap_or_else(|| {
            Content::unreadable("its content is missing from this clone; fetch it first".to_owned())
        })
    }

    pub fn file(&self, version: &Version, path: &str) -> Content {
        let asked = self.library(|repo| match version {
            Version::Index => Ok(repo
                .index()?
                .get_path(path.as_ref(), 0)
                .map(|it| (it.mode, it.id))),
            Version::Commit(id) => {
                let entry = found(
                    repo.find_commit(Oid::from_str(id)?)?
                        .tree()?
                        .get_path(path.as_ref()),
                )?;
                Ok(entry.map(|it| (it.filemode() as u32, it.id())))
            }
        });
        let entry = match asked {
            Some(entry) => entry.map(|(mode, id)| (format!("{mode:o}"), id.to_string())),
            None => self.entry_from_git(version, path),
        };
        let regular = entry.filter(|(mode, _)| mode.starts_with("100"));
        regular.map_or(Content::Absent, |(_, id)| self.blob(&Blob::new(id, path)))
    }

    fn entry_from_git(&self, version: &Version, path: &str) -> Option<(String, String)> {
        let listing = match version {
            Version::Index => ["ls-files", "--stage"],
            Version::Commit(id) => ["ls-tree", id],
        };
        let entry = self.answer(&["--literal-pathspecs", listing[0], listing[1], "--", path])?;
        let [mode, id] =
            crate::base::ascii::re!(r"^(\d+) (?:blob )?([0-9a-f]{40,})").groups(&entry)?;
        Some((mode.to_owned(), id.to_owned()))
    }

    /// Every path in a version, links and submodules included.
    pub fn paths(&self, version: &Version) -> Vec<String> {
        match version {
            Version::Index => self.listing(&["ls-files", "-z"]),
            Version::Commit(id) => self.listing(&["ls-tree", "-r", "-z", "--name-only", id]),
        }
    }

    /// Each path in the index, with the id of its content.
    pub fn index_entries(&self) -> Vec<(String, String)> {
        let entries = self.listing(&["ls-files", "-z", "--stage"]);
        let parsed = entries.iter().filter_map(|entry| {
            let (fields, path) = entry.split_once('\t')?;
            Some((path.to_owned(), fields.split(' ').nth(1)?.to_owned()))
        });
        parsed.collect()
    }

    /// The files that hold `text`, in a version or else on disk.
    pub fn grep(&self, version: Option<&Version>, text: &str, extensions: &[&str]) -> Vec<String> {
        let mut arguments = Vec::from(
            [
                "grep",
                "-l",
                "-z",
                "-I",
                "-F",
                "--no-color",
                "--no-recurse-submodules",
                "-e",
                text,
            ]
            .map(String::from),
        );
        let (place, prefix) = match version {
            None => ("--untracked", 0),
            Some(Version::Index) => ("--cached", 0),
            Some(Version::Commit(id)) => (id.as_str(), id.len() + 1),
        };
        arguments.extend([place.to_owned(), "--".to_owned()]);
        arguments.extend(
            extensions
                .iter()
                .filter(|it| !it.is_empty())
                .map(|extension| format!("*.{extension}")),
        );
        self.listing(&arguments)
            .iter()
            .map(|found| found[prefix..].to_owned())
            .collect()
    }
}
