//! The project as git stores it: in the index or in a commit.

use std::collections::BTreeSet;
use std::sync::Arc;

use ignore::Match;
use ignore::gitignore::GitignoreBuilder;

use super::Storage;
use crate::base::content::{Content, SNIFFED_BYTES};
use crate::base::text::mentions;
use crate::base::unknown::Answer;
use crate::base::{disk, path};
use crate::git::{Blob, Repo, Version};
use crate::lang::Language;

/// The content with this id, which is that of the file at `path`.
pub fn blob(repo: &Repo, id: Option<&str>, path: &str) -> Content {
    let Some(id) = id else { return Content::Absent };
    match repo.blob(id) {
        Ok(Blob::Bytes(bytes)) => Content::Bytes(bytes),
        Ok(Blob::Oversized(size)) => {
            // Git cannot give the start of an object alone, so the file on disk stands for it.
            let file = repo.root().join(path);
            let is_binary = match file
                .is_file()
                .then(|| disk::read_start(&file, SNIFFED_BYTES))
            {
                Some(Ok(start)) => start.contains(&0),
                _ => !Language::of(path, "").is_known(),
            };
            Content::oversized(size, is_binary)
        }
        Err(unknown) => unknown.into(),
    }
}

pub fn file(repo: &Repo, version: &Version, path: &str) -> Content {
    match repo.file_id(version, path) {
        Ok(id) => blob(repo, id.as_deref(), path),
        Err(unknown) => unknown.into(),
    }
}

/// A stored file as a checkout would write it. `on_disk` is the file's present content.
pub fn checked_out(repo: &Repo, version: &Version, path: &str, on_disk: &Content) -> Content {
    match (file(repo, version, path), on_disk) {
        (Content::Bytes(old), Content::Bytes(new)) if old != *new => {
            converted(repo, path, old, new).unwrap_or_else(Content::from)
        }
        (stored, _) => stored,
    }
}

fn converted(repo: &Repo, path: &str, stored: Vec<u8>, on_disk: &[u8]) -> Answer<Content> {
    if repo.has_filter(path)? {
        return Ok(Content::unreadable(
            "git stores it through a filter; stage it and use `--staged`",
        ));
    }
    if has_crlf(on_disk) && !has_crlf(&stored) && repo.converts_endings(path)? {
        let lines: Vec<_> = stored.split(|&byte| byte == b'\n').collect();
        return Ok(Content::Bytes(lines.join(&b"\r\n"[..])));
    }
    Ok(Content::Bytes(stored))
}

fn has_crlf(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"\r\n").is_some()
}

pub struct Stored {
    pub repo: Arc<Repo>,
    pub version: Version,
}

impl Stored {
    fn text(&self, path: &str) -> Answer<String> {
        match self.read(path) {
            Content::Unreadable(unknown) => Err(unknown),
            content => Ok(content.text().unwrap_or_default().into_owned()),
        }
    }

    /// What the ignore file of one folder says about `file`, if anything.
    fn ignore_rule(&self, folder: &str, file: &str) -> Answer<Option<bool>> {
        let mut rules = GitignoreBuilder::new(".");
        for line in self.text(&path::child(folder, ".gitignore"))?.lines() {
            // Git passes over a pattern that is not valid, too.
            let _ = rules.add_line(None, line);
        }
        let Ok(rules) = rules.build() else {
            return Ok(None);
        };
        Ok(
            match rules
                .matched_path_or_any_parents(file[folder.len()..].trim_start_matches('/'), false)
            {
                Match::None => None,
                found => Some(found.is_ignore()),
            },
        )
    }
}

impl Storage for Stored {
    fn paths(&self) -> Answer<Vec<String>> {
        Ok(self.repo.listing(&self.version)?.keys().cloned().collect())
    }

    fn list(&self, folder: &str) -> Answer<BTreeSet<String>> {
        let listing = self.repo.listing(&self.version)?;
        let prefix = path::child(folder, "");
        let mut names = BTreeSet::new();
        for (file, _) in listing.range(prefix.clone()..) {
            let Some(rest) = file.strip_prefix(&prefix) else {
                break;
            };
            let name = rest.split('/').next().unwrap_or(rest);
            if !names.contains(name) {
                names.insert(name.to_owned());
            }
        }
        Ok(names)
    }

    fn exists(&self, path: &str) -> Answer<bool> {
        let listing = self.repo.listing(&self.version)?;
        // What lies behind a link or in a submodule is not known to be missing.
        let is_opaque = |folder| listing.get(folder).is_some_and(|entry| !entry.is_regular());
        Ok(listing.contains_key(path)
            || path::folders_above(path).any(is_opaque)
            || !self.list(path)?.is_empty())
    }

    fn read(&self, path: &str) -> Content {
        file(&self.repo, &self.version, path)
    }

    fn is_ignored(&self, path: &str) -> Answer<bool> {
        if self.version == Version::Index {
            return self.repo.ignores(path.as_ref());
        }
        // A commit is judged by its own ignore files, and may have no working tree.
        if self.repo.listing(&self.version)?.contains_key(path) {
            return Ok(false);
        }
        for folder in path::folders_above(path) {
            if let Some(is_ignored) = self.ignore_rule(folder, path)? {
                return Ok(is_ignored);
            }
        }
        Ok(false)
    }

    fn converts_endings(&self, path: &str) -> Answer<bool> {
        // What is stored has been converted already, unless the conversion itself is new.
        let has_rule = mentions(&self.text(".gitattributes")?, &["text", "eol"]);
        Ok(has_rule && !self.text(path)?.contains("\r\n"))
    }

    fn version(&self) -> Option<(&Repo, &Version)> {
        Some((&self.repo, &self.version))
    }
}
