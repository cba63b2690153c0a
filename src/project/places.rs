//! Which project a file on disk belongs to, if any.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::disk;
use crate::base::unknown::Answer;
use crate::git::{self, Repo};

/// A working tree, or the project folder when that is no repository.
#[derive(Clone)]
pub struct Place {
    pub root: PathBuf,
    pub repo: Option<Arc<Repo>>,
}

impl Place {
    pub fn relative(&self, file: &Path) -> String {
        disk::relative(file, &self.root)
    }

    /// In a linked worktree, the same file of the main checkout.
    pub fn twin_of(&self, file: &Path) -> Option<PathBuf> {
        Some(git::main_checkout(&self.root)?.join(file.strip_prefix(&self.root).ok()?))
    }

    /// Whether the two are one project: checkouts of one repository, or one inside the other.
    pub fn is_part_of(&self, other: &Self) -> bool {
        let [own, other] = [self, other]
            .map(|place| git::main_checkout(&place.root).unwrap_or(place.root.clone()));
        own.starts_with(&other) || other.starts_with(&own)
    }

    pub fn ignores(&self, file: &Path) -> Answer<bool> {
        match (&self.repo, file.strip_prefix(&self.root)) {
            (Some(repo), Ok(inside)) if !inside.as_os_str().is_empty() => repo.ignores(inside),
            _ => Ok(false),
        }
    }
}

pub struct Places {
    /// The root of the project that the agent works in.
    pub home: PathBuf,
    known: RefCell<HashMap<PathBuf, Place>>,
}

impl Places {
    pub fn new(project: &Path) -> Self {
        let project = disk::real(project);
        let home = git::root_of(&project).unwrap_or(&project).to_owned();
        Self {
            home,
            known: RefCell::default(),
        }
    }

    /// `None` for a scratch file, and for git's own files.
    pub fn of(&self, path: &Path) -> Option<Place> {
        let root = git::root_of(path).unwrap_or(&self.home);
        if path
            .strip_prefix(root)
            .ok()?
            .iter()
            .any(|part| part == ".git")
        {
            return None;
        }
        let mut known = self.known.borrow_mut();
        let place = known.entry(root.to_owned()).or_insert_with(|| Place {
            root: root.to_owned(),
            repo: Repo::around(root).map(Arc::new),
        });
        Some(place.clone())
    }

    /// The file that a write to `path` changes. A link is followed only within its project.
    pub fn written_through(&self, path: &Path) -> PathBuf {
        let link = disk::locate(path);
        if !link.is_symlink() {
            return link;
        }
        let target = disk::real(&link);
        let is_inside = self
            .of(&link)
            .is_some_and(|place| target.starts_with(place.root));
        if is_inside { target } else { link }
    }

    /// What goes before the paths of `root` when they are shown.
    pub fn prefix(&self, root: &Path) -> String {
        if root == self.home {
            String::new()
        } else {
            disk::relative(root, &self.home) + "/"
        }
    }
}
