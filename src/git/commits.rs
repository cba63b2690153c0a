//! Commits, and how they follow each other.

use std::path::PathBuf;

use super::command::{path_from, text_records};
use super::{Blob, Repo};
use crate::base::content::Content;
use crate::base::disk;
use crate::base::text::{listed, mentions};
use crate::base::unknown::{Answer, Unknown};

#[derive(Default)]
pub struct Commit {
    pub id: String,
    /// The parents that the commit names. A shallow clone may not have them.
    pub parents: Vec<String>,
    /// The committer's time, in seconds since 1970.
    pub time: i64,
    pub summary: String,
}

pub struct HeadMove {
    /// The commit that HEAD moved to.
    pub id: String,
    /// This move of HEAD created the commit, as `git commit`, a merge or a cherry-pick does.
    pub makes_commit: bool,
}

/// A commit that changed a file.
pub struct Revision {
    pub id: String,
    /// In seconds since 1970.
    pub time: i64,
}

impl Commit {
    fn parse(id: String, bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes);
        let (headers, message) = text.split_once("\n\n").unwrap_or((&text, ""));
        let subject = message
            .trim_start()
            .lines()
            .take_while(|line| !line.trim().is_empty());
        let summary = subject.map(str::trim_end).collect::<Vec<_>>().join(" ");
        let mut commit = Self {
            id,
            summary,
            ..Self::default()
        };
        for header in headers.lines() {
            if let Some(parent) = header.strip_prefix("parent ") {
                commit.parents.push(parent.to_owned());
            } else if header.starts_with("committer ") {
                let time = header
                    .rsplit(' ')
                    .nth(1)
                    .and_then(|seconds| seconds.parse().ok());
                commit.time = time.unwrap_or_default();
            }
        }
        commit
    }
}

impl Repo {
    /// `None` when `name` means no commit here.
    pub fn commit(&self, name: &str) -> Answer<Option<Commit>> {
        let Some(object) = self.commit_object(name)? else {
            return Ok(None);
        };
        match object.content {
            Blob::Bytes(bytes) => Ok(Some(Commit::parse(object.id, &bytes))),
            Blob::Oversized(_) => Err(Unknown::because(
                "the commit's message is too large to read",
            )),
        }
    }

    pub fn head(&self) -> Answer<Option<String>> {
        if let Some(head) = self.commit("HEAD")? {
            return Ok(Some(head.id));
        }
        // A branch with no commit yet resolves to nothing, and is still a branch.
        let names_something = self.git_lookup(&["rev-parse", "-q", "--verify", "HEAD"])?;
        if names_something.is_some() || self.git(&["symbolic-ref", "-q", "HEAD"]).is_err() {
            return Err(Unknown::because(
                "HEAD leads to no commit that can be read; run `git fsck`",
            ));
        }
        Ok(None)
    }

    /// The newest `count` commits that lead to `tip`, without merges. The oldest commits of a
    /// shallow clone are left out, since what they changed is not known.
    pub fn history(&self, tip: &str, count: usize) -> Answer<Vec<Commit>> {
        let is_shallow = self
            .git(&["rev-parse", "--is-shallow-repository"])?
            .starts_with(b"true");
        let parents = format!("--min-parents={}", u8::from(is_shallow));
        let count = format!("--max-count={count}");
        let ids = self.git(&[
            "rev-list",
            "--no-merges",
            &parents,
            &count,
            "--end-of-options",
            tip,
            "--",
        ])?;
        let mut commits = Vec::new();
        for id in String::from_utf8_lossy(&ids).lines() {
            commits.extend(self.commit(id)?);
        }
        Ok(commits)
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Answer<Option<String>> {
        let output = self.git_lookup(&["merge-base", one, other])?;
        Ok(output.map(|id| String::from_utf8_lossy(&id).trim().to_owned()))
    }

    /// What the next commit builds on: HEAD, and whatever is being merged or picked into it.
    pub fn next_parents(&self) -> Answer<Vec<String>> {
        let folder = self.own_folder()?;
        let mut parents = Vec::from_iter(self.head()?);
        let merging = disk::read(&folder.join("MERGE_HEAD"));
        if let Content::Unreadable(unknown) = &merging {
            return Err(Unknown::because(format!("MERGE_HEAD {unknown}")));
        }
        if let Some(ids) = merging.text() {
            parents.extend(ids.split_whitespace().map(str::to_owned));
        }
        // Git names the merged commits only in this way while its `pre-merge-commit` hook runs.
        for (name, _) in std::env::vars_os().filter(|_| self.from_environment) {
            let name = name.to_string_lossy();
            let id = name
                .strip_prefix("GITHEAD_")
                .filter(|id| !parents.iter().any(|known| known == id));
            if let Some(id) = id {
                parents.extend(self.commit(id)?.map(|commit| commit.id));
            }
        }
        let mut picked = self.commit("CHERRY_PICK_HEAD")?;
        // Git may leave REBASE_HEAD behind after the rebase.
        let is_rebasing =
            folder.join("rebase-merge").exists() || folder.join("rebase-apply").exists();
        if picked.is_none() && is_rebasing {
            picked = self.commit("REBASE_HEAD")?;
        }
        if let Some(commit) = picked
            && !parents.contains(&commit.id)
        {
            parents.push(commit.id);
        }
        Ok(parents)
    }

    /// This working tree's own git folder.
    fn own_folder(&self) -> Answer<PathBuf> {
        if let Some(folder) = self.library(|repo| Ok(repo.path().to_owned())) {
            return Ok(folder);
        }
        let output = self.git(&["rev-parse", "--git-dir"])?;
        Ok(self.root.join(path_from(output.trim_ascii_end())))
    }

    /// Every move of HEAD that git has logged, oldest first.
    pub fn head_moves(&self) -> Answer<Vec<HeadMove>> {
        let mut moves = Vec::new();
        if self.head()?.is_none() {
            return Ok(moves);
        }
        let output = self.git(&["log", "-z", "-g", "--no-show-signature", "--format=%H %gs"])?;
        for entry in text_records(&output) {
            let (id, action) = entry.split_once(' ').unwrap_or((&entry, ""));
            let (command, message) = action.split_once(": ").unwrap_or((action, ""));
            let only_moves = command.is_empty()
                || listed("checkout reset clone", command)
                || mentions(command, &["(start)", "(finish)", "(abort)"])
                || message.to_lowercase().starts_with("fast-forward");
            moves.push(HeadMove {
                id: id.to_owned(),
                makes_commit: !only_moves,
            });
        }
        moves.reverse();
        Ok(moves)
    }

    /// The commits of every stash: its files, its index and its untracked files.
    pub fn stashes(&self) -> Answer<Vec<String>> {
        let output = self.git(&["stash", "list", "--no-show-signature", "--format=%H %P"])?;
        let ids = String::from_utf8_lossy(&output);
        Ok(ids.split_whitespace().map(str::to_owned).collect())
    }

    /// The commits of any branch that changed a file.
    pub fn revisions(&self, path: &str) -> Answer<Vec<Revision>> {
        let spec = format!(":(literal){path}");
        let output = self.git(&[
            "rev-list",
            "--all",
            "--full-history",
            "--no-merges",
            "--timestamp",
            "--",
            &spec,
        ])?;
        let mut revisions = Vec::new();
        for line in String::from_utf8_lossy(&output).lines() {
            let (time, id) = line.split_once(' ').unwrap_or_default();
            revisions.push(Revision {
                id: id.to_owned(),
                time: time.parse().unwrap_or_default(),
            });
        }
        Ok(revisions)
    }
}
