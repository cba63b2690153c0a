//! The working tree: what is dirty, ignored, conflicted or converted, and where hooks live.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Repo, command};

impl Repo {
    /// Every file that differs from HEAD or is untracked. git2 misreports sparse checkouts,
    /// filters and intent-to-add, and is slower, so this always asks `git`.
    pub fn dirty(&self) -> Result<Vec<PathBuf>> {
        // A clean filter is somebody's program, and the one of LFS writes into the repository.
        let settings = self.filters().iter().flat_map(|filter| {
            ["clean=", "process=", "required=false"]
                .map(|it| ["-c".to_owned(), format!("filter.{filter}.{it}")])
        });
        let status = [
            "status",
            "--porcelain",
            "-z",
            "-uall",
            "--no-renames",
            "--ignore-submodules=all",
        ];
        let output = self.git(
            &settings
                .flatten()
                .chain(status.map(String::from))
                .collect::<Vec<_>>(),
        )?;
        let paths = command::records(&output).filter_map(|record| record.get(3..));
        let mut paths: Vec<_> = paths
            .map(|path| self.root.join(command::path_from(path)))
            .collect();
        paths.sort();
        paths.dedup();
        Ok(paths)
    }

    /// The names of the configured content filters.
    fn filters(&self) -> &[String] {
        self.filters.get_or_init(|| {
            let keys = self.listing(&[
                "config",
                "-z",
                "--name-only",
                "--get-regexp",
                r"^filter\..*\.(clean|process)$",
            ]);
            let names = keys
                .iter()
                .filter_map(|key| Some(key.strip_prefix("filter.")?.rsplit_once('.')?.0));
            names.map(str::to_owned).collect()
        })
    }

    /// Whether a filter other than LFS makes the stored file differ from the one on disk.
    pub fn has_filter(&self, path: &str) -> bool {
        let others = || self.filters().iter().filter(|name| *name != "lfs");
        others().next().is_some()
            && self
                .attribute(path, "filter")
                .is_some_and(|it| others().any(|name| *name == it))
    }

    fn attribute(&self, path: &str, name: &str) -> Option<String> {
        self.listing(&["check-attr", "-z", name, "--", path])
            .pop()
            .filter(|value| value != "unspecified")
    }

    pub fn converts_endings(&self, path: &str) -> bool {
        let by_config = || {
            let value = self.answer(&["config", "--type=bool-or-str", "core.autocrlf"]);
            value.is_some_and(|value| value != "false")
        };
        match self.attribute(path, "text") {
            Some(text) => text != "unset",
            None => self.attribute(path, "eol").is_some() || by_config(),
        }
    }

    /// Whether git ignores `path`, which starts at the root. A tracked file is never ignored.
    pub fn ignores(&self, path: &Path) -> bool {
        // git2 knows nothing of tracked files and misreads nested `!` rules, so git confirms a match.
        let may_match = self.library(|repo| {
            let mut places = path
                .ancestors()
                .filter(|it| !it.as_os_str().is_empty())
                .enumerate();
            places.try_fold(false, |found, (depth, place)| {
                Ok(found
                    || repo.is_path_ignored(if depth == 0 {
                        place.to_owned()
                    } else {
                        place.join("")
                    })?)
            })
        });
        let literal = Path::new(".").join(path);
        may_match != Some(false)
            && self
                .git(&["check-ignore".as_ref(), "-q".as_ref(), literal.as_os_str()])
                .is_ok()
    }

    pub fn is_unmerged(&self, path: &str) -> bool {
        !self
            .listing(&[
                "--literal-pathspecs",
                "ls-files",
                "-z",
                "--unmerged",
                "--",
                path,
            ])
            .is_empty()
    }

    /// Whether a tracked file or folder is left off the disk by a sparse checkout.
    pub fn is_outside_checkout(&self, path: &str) -> bool {
        let outside = self.outside_checkout.get_or_init(|| {
            let sparse = self.library(|repo| {
                Ok(repo
                    .config()?
                    .get_bool("core.sparseCheckout")
                    .unwrap_or(false))
            });
            let entries = if sparse == Some(false) {
                Vec::new()
            } else {
                self.listing(&["ls-files", "-z", "-t"])
            };
            let files = entries.iter().filter_map(|entry| entry.strip_prefix("S "));
            files
                .flat_map(|file| Path::new(file).ancestors())
                .map(|it| it.to_string_lossy().into_owned())
                .collect()
        });
        outside.contains(path)
    }

    /// A shared file of the repository, such as `hooks` or `info/exclude`, wherever the
    /// configuration and linked worktrees put it.
    pub fn shared_path(&self, name: &str) -> Result<PathBuf> {
        let output = self
            .git(&["rev-parse", "--git-path", name])
            .context("cannot find the repository's files")?;
        Ok(self.root.join(command::path_from(output.trim_ascii_end())))
    }
}
