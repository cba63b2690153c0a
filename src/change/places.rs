//! Which project a file on disk belongs to, if any.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::disk;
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

    pub fn ignores(&self, file: &Path) -> bool {
        let inside = file
            .strip_prefix(&self.root)
            .ok()
            .filter(|it| !it.as_os_str().is_empty());
        self.repo
            .as_ref()
            .zip(inside)
            .is_some_and(|(repo, inside)| repo.ignores(inside))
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
        Self {
            home: git::root_of(&project).unwrap_or(&project).to_owned(),
            known: RefCell::default(),
        }
    }

    /// `None` for a scratch file, and for git's own files.
    pub fn of(&self, path: &Path) -> Option<Place> {
        let root = git::root_of(path).or(path.starts_with(&self.home).then_some(&self.home))?;
        if path
            .strip_prefix(root)
            .ok()?
            .components()
            .any(|part| part.as_os_str() == ".git")
        {
            return None;
        }
        let place = || Place {
            root: root.to_owned(),
            repo: Repo::around(root).map(Arc::new),
        };
        Some(
            self.known
                .borrow_mut()
                .entry(root.to_owned())
                .or_insert_with(place)
                .clone(),
        )
    }

    /// The file that a write to `path` changes. A link is followed only within its project.
    pub fn written_through(&self, path: &Path) -> PathBuf {
        let link = disk::locate(path);
        let target = link.is_symlink().then(|| disk::real(&link));
        target
            .filter(|it| {
                self.of(&link)
                    .is_some_and(|place| it.starts_with(place.root))
            })
            .unwrap_or(link)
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
