//! The project as it stands in the working tree.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use super::Storage;
use crate::base::content::Content;
use crate::base::disk;
use crate::base::unknown::{Answer, Unknown};
use crate::git::{Repo, Version};

pub struct OnDisk {
    pub root: PathBuf,
    pub repo: Option<Arc<Repo>>,
}

impl OnDisk {
    /// The files that no ignore rule matches, without those of other repositories.
    fn walk(&self) -> BTreeSet<String> {
        let has_repo = self.repo.is_some();
        let mut walk = ignore::WalkBuilder::new(&self.root);
        walk.hidden(false)
            .ignore(false)
            .parents(false)
            .require_git(false);
        walk.filter_entry(move |entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            // With no repository, nothing may say that installed packages are not the project's.
            let is_foreign =
                entry.file_name() == ".git" || !has_repo && entry.file_name() == "node_modules";
            !(is_foreign || is_folder && entry.path().join(".git").exists())
        });
        let entries = walk.build().flatten();
        let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        files
            .map(|file| disk::relative(file.path(), &self.root))
            .collect()
    }
}

impl Storage for OnDisk {
    fn paths(&self) -> Answer<Vec<String>> {
        let mut paths = self.walk();
        if let Some(repo) = &self.repo {
            let index = repo.listing(&Version::Index)?;
            let tracked = index
                .iter()
                .filter(|(_, entry)| entry.is_regular() && !entry.is_skipped);
            paths.extend(tracked.map(|(path, _)| path.clone()));
        }
        Ok(paths.into_iter().collect())
    }

    fn list(&self, folder: &str) -> Answer<BTreeSet<String>> {
        let place = self.root.join(folder);
        match fs::read_dir(&place) {
            Ok(entries) => Ok(entries
                .flatten()
                .map(|entry| disk::relative(&entry.path(), &place))
                .collect()),
            Err(error) if disk::is_absence(&error) => Ok(BTreeSet::new()),
            Err(error) => Err(unreadable(folder, &error)),
        }
    }

    fn exists(&self, path: &str) -> Answer<bool> {
        match (self.root.join(path).symlink_metadata(), &self.repo) {
            (Ok(_), _) => Ok(true),
            (Err(error), _) if !disk::is_absence(&error) => Err(unreadable(path, &error)),
            (_, Some(repo)) => repo.is_outside_checkout(path),
            (_, None) => Ok(false),
        }
    }

    /// A link is followed only within the project.
    fn read(&self, path: &str) -> Content {
        let place = disk::real(&self.root.join(path));
        if place.starts_with(&self.root) {
            disk::read(&place)
        } else {
            Content::Absent
        }
    }

    fn is_ignored(&self, path: &str) -> Answer<bool> {
        self.repo
            .as_ref()
            .map_or(Ok(false), |repo| repo.ignores(path.as_ref()))
    }

    fn converts_endings(&self, path: &str) -> Answer<bool> {
        self.repo
            .as_ref()
            .map_or(Ok(false), |repo| repo.converts_endings(path))
    }

    fn version(&self) -> Option<(&Repo, &Version)> {
        None
    }
}

fn unreadable(path: &str, error: &std::io::Error) -> Unknown {
    let cause = error.kind();
    Unknown::because(format!(
        "{path} cannot be read ({cause}); check its permissions"
    ))
}
