//! The working tree: what is dirty, ignored, conflicted or converted, and where hooks live.

use std::path::{Path, PathBuf};

use ignore::gitignore::{GitignoreBuilder, gitconfig_excludes_path};

use super::command::{failure, path_from, records, text_records};
use super::dialogue::field;
use super::{Repo, Version};
use crate::base::text::listed;
use crate::base::unknown::{Answer, Unknown};

/// The settings that make a file on disk differ from the stored one.
#[derive(Default)]
pub struct Conversions {
    filters: Vec<String>,
    has_autocrlf: bool,
}

/// Each attribute is `None` where no line of `.gitattributes` sets it.
struct Attributes {
    text: Option<String>,
    eol: Option<String>,
    filter: Option<String>,
}

impl Repo {
    /// Every file that differs from HEAD or is untracked. git2 misreports sparse checkouts,
    /// filters and intent-to-add, and is slower, so this always asks `git`.
    pub fn dirty(&self) -> Answer<Vec<PathBuf>> {
        // A clean filter is somebody's program, and the one of LFS writes into the repository.
        let mut arguments = Vec::new();
        for filter in &self.conversions()?.filters {
            if filter.contains('=') {
                return Err(Unknown::because(format!(
                    "git would run the filter `{filter}`; give it a name without `=`"
                )));
            }
            for setting in ["clean=", "process=", "required=false"] {
                arguments.extend(["-c".to_owned(), format!("filter.{filter}.{setting}")]);
            }
        }
        let status = "status --porcelain -z -uall --no-renames --ignore-submodules=all";
        arguments.extend(status.split(' ').map(str::to_owned));
        let output = self.git_output(&arguments)?;
        if !output.status.success() {
            return Err(failure(&output.stderr));
        }
        let names = records(&output.stdout).filter_map(|record| record.get("XY ".len()..));
        let mut paths: Vec<_> = names.map(|name| self.root.join(path_from(name))).collect();
        // Git only warns about a tracked file that it cannot read. Listing the file lets the review
        // report why.
        let remarks = String::from_utf8_lossy(&output.stderr);
        for line in remarks
            .lines()
            .filter(|line| !line.starts_with("warning: "))
        {
            if let Some(name) = line.strip_suffix(": Permission denied") {
                paths.push(self.root.join(name));
            }
        }
        paths.sort();
        paths.dedup();
        Ok(paths)
    }

    fn conversions(&self) -> Answer<&Conversions> {
        let known = self.conversions.get_or_init(|| self.read_conversions());
        known.as_ref().map_err(Clone::clone)
    }

    fn read_conversions(&self) -> Answer<Conversions> {
        let keys = r"^(filter\..*\.(clean|process)|core\.autocrlf)$";
        let output = self
            .git_lookup(&["config", "-z", "--get-regexp", keys])?
            .unwrap_or_default();
        let mut conversions = Conversions::default();
        for record in text_records(&output) {
            let (key, value) = record.split_once('\n').unwrap_or((&record, "true"));
            match key
                .strip_prefix("filter.")
                .and_then(|rest| rest.rsplit_once('.'))
            {
                Some((filter, _)) => conversions.filters.push(filter.to_owned()),
                None => {
                    conversions.has_autocrlf =
                        !value.is_empty() && !listed("false no off 0", &value.to_lowercase())
                }
            }
        }
        Ok(conversions)
    }

    fn attributes(&self, path: &str) -> Answer<Attributes> {
        let arguments = ["check-attr", "-z", "--stdin", "text", "eol", "filter"];
        self.check_attr.ask(
            self,
            &arguments,
            format!("{path}\0").as_bytes(),
            |replies| {
                let mut next = || {
                    let [_path, _name, value] =
                        [field(replies, 0)?, field(replies, 0)?, field(replies, 0)?];
                    std::io::Result::Ok((value != "unspecified").then_some(value))
                };
                Ok(Attributes {
                    text: next()?,
                    eol: next()?,
                    filter: next()?,
                })
            },
        )
    }

    /// Whether a filter other than LFS makes the stored file differ from the one on disk.
    pub fn has_filter(&self, path: &str) -> Answer<bool> {
        let filters = &self.conversions()?.filters;
        if filters.iter().all(|name| name == "lfs") {
            return Ok(false);
        }
        let filter = self.attributes(path)?.filter;
        Ok(filter.is_some_and(|name| name != "lfs" && filters.contains(&name)))
    }

    pub fn converts_endings(&self, path: &str) -> Answer<bool> {
        let attributes = self.attributes(path)?;
        Ok(match attributes.text {
            Some(text) => text != "unset",
            None => attributes.eol.is_some() || self.conversions()?.has_autocrlf,
        })
    }

    /// Whether git ignores `path`, which starts at the root. A tracked file is never ignored.
    pub fn ignores(&self, path: &Path) -> Answer<bool> {
        // git2 knows nothing of tracked files and misreads nested `!` rules, so git confirms a
        // match.
        if self.library(|repo| matches_ignore_rule(repo, path)) == Some(false) {
            return Ok(false);
        }
        let question = [b"./", path.as_os_str().as_encoded_bytes(), b"\0"].concat();
        let arguments = [
            "check-ignore",
            "-z",
            "--stdin",
            "--verbose",
            "--non-matching",
        ];
        let answer = self
            .check_ignore
            .ask(self, &arguments, &question, |replies| {
                let [_source, _line, pattern, _path] = [
                    field(replies, 0)?,
                    field(replies, 0)?,
                    field(replies, 0)?,
                    field(replies, 0)?,
                ];
                Ok(!pattern.is_empty() && !pattern.starts_with('!'))
            });
        match answer {
            // Git may refuse the repository, as it does another user's. A path that no rule matches
            // is not ignored either way.
            Err(_) if !self.is_named_in_ignore_files(path) => Ok(false),
            answer => answer,
        }
    }

    /// Whether a rule in the usual ignore files matches, or one of them cannot be read.
    fn is_named_in_ignore_files(&self, path: &Path) -> bool {
        let mut files = vec![(Path::new(""), self.root.join(".git/info/exclude"))];
        files.extend(gitconfig_excludes_path().map(|file| (Path::new(""), file)));
        for folder in path.ancestors().skip(1) {
            files.push((folder, self.root.join(folder).join(".gitignore")));
        }
        files.into_iter().any(|(folder, file)| {
            let mut rules = GitignoreBuilder::new("");
            if file.is_file() && rules.add(file).is_some() {
                return true;
            }
            let inside = path.strip_prefix(folder).unwrap_or(path);
            rules.build().map_or(true, |rules| {
                rules.matched_path_or_any_parents(inside, false).is_ignore()
            })
        })
    }

    pub fn is_unmerged(&self, path: &str) -> Answer<bool> {
        let index = self.listing(&Version::Index)?;
        Ok(index.get(path).is_some_and(|entry| entry.is_unmerged))
    }

    /// Whether a tracked file or folder is left off the disk by a sparse checkout.
    pub fn is_outside_checkout(&self, path: &str) -> Answer<bool> {
        let is_sparse = self.library(|repo| {
            Ok(repo
                .config()?
                .get_bool("core.sparseCheckout")
                .unwrap_or(false))
        });
        if is_sparse == Some(false) {
            return Ok(false);
        }
        let index = self.listing(&Version::Index)?;
        let folder = format!("{path}/");
        let inside = index
            .range(folder.clone()..)
            .take_while(|(name, _)| name.starts_with(&folder));
        let mut entries = inside.map(|(_, entry)| entry).chain(index.get(path));
        Ok(entries.any(|entry| entry.is_skipped))
    }

    /// The config file, which linked worktrees share.
    pub fn config_path(&self) -> Answer<PathBuf> {
        let plain = self.root.join(".git/config");
        if !self.from_environment && plain.is_file() {
            return Ok(plain);
        }
        self.shared_path("config")
    }

    /// A shared file of the repository, such as `hooks` or `info/exclude`, wherever the
    /// configuration and linked worktrees put it.
    pub fn shared_path(&self, name: &str) -> Answer<PathBuf> {
        // Only the place of the hooks can be configured.
        if name != "hooks"
            && let Some(folder) = self.library(|repo| Ok(repo.commondir().to_owned()))
        {
            return Ok(folder.join(name));
        }
        let output = self.git(&["rev-parse", "--git-path", name])?;
        Ok(self.root.join(path_from(output.trim_ascii_end())))
    }
}

/// Whether a rule matches the path, or a folder above it.
fn matches_ignore_rule(repo: &git2::Repository, path: &Path) -> Result<bool, git2::Error> {
    let folders = path
        .ancestors()
        .skip(1)
        .filter(|folder| !folder.as_os_str().is_empty());
    for place in [path.to_owned()]
        .into_iter()
        .chain(folders.map(|folder| folder.join("")))
    {
        if repo.is_path_ignored(place)? {
            return Ok(true);
        }
    }
    Ok(false)
}
