//! The only code that knows git2 or the git command. It reads, and never writes or fetches.
//!
//! Objects, trees and the index go through git2, which starts no process. Where git2 cannot read
//! a repository (reftable, SHA-256, a split or sparse index), the same question goes to `git`.

mod command;
mod objects;
mod patch;
mod worktree;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use git2::{Repository, RepositoryOpenFlags};

pub use command::LOCATIONS;
pub use objects::{Blob, Commit};
pub use patch::patch;

/// A stored state of the project.
#[derive(Clone, Debug, PartialEq)]
pub enum Version {
    Index,
    Commit(String),
}

pub struct Repo {
    /// The working tree, or the repository itself when it is bare.
    root: PathBuf,
    /// Whether `GIT_DIR`, `GIT_INDEX_FILE` and their like apply, as they do in a git hook.
    from_environment: bool,
    library: OnceLock<Option<Mutex<Repository>>>,
    filters: OnceLock<Vec<String>>,
    outside_checkout: OnceLock<std::collections::HashSet<String>>,
}

impl Repo {
    fn at(root: &Path, from_environment: bool) -> Self {
        let (library, filters, outside_checkout) = Default::default();
        Self {
            root: root.to_owned(),
            from_environment,
            library,
            filters,
            outside_checkout,
        }
    }

    /// The working tree that holds `folder`. Nothing is opened until it is needed.
    pub fn around(folder: &Path) -> Option<Self> {
        root_of(folder).map(|root| Self::at(root, false))
    }

    /// The repository that a git command would use in the current folder, which is `folder`.
    pub fn for_command(folder: &Path) -> Option<Self> {
        if let Some(tree) = std::env::var_os("GIT_WORK_TREE") {
            return Some(Self::at(&dunce::canonicalize(tree).ok()?, true));
        }
        let is_bare = |it: &Path| {
            it.join("HEAD").is_file() && it.join("objects").is_dir() && !it.ends_with(".git")
        };
        let root = root_of(folder).filter(|_| !is_bare(folder));
        let root = root.or_else(|| folder.ancestors().find(|it| is_bare(it)));
        root.or(std::env::var_os("GIT_DIR").map(|_| folder))
            .map(|root| Self::at(root, true))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn is_bare(&self) -> bool {
        !self.root.join(".git").exists() && self.root.join("objects").is_dir()
    }

    /// Asks git2. `None` means that the caller has to ask `git`.
    fn library<T>(&self, ask: impl FnOnce(&Repository) -> Result<T, git2::Error>) -> Option<T> {
        let opened = self.library.get_or_init(|| {
            // Hashing every object that is read doubles the cost of reading it.
            git2::opts::strict_hash_verification(false);
            let redirected = self.from_environment
                && command::LOCATIONS
                    .iter()
                    .any(|it| std::env::var_os(it).is_some());
            let opened = if redirected {
                Repository::open_from_env()
            } else {
                Repository::open_ext(&self.root, RepositoryOpenFlags::NO_SEARCH, [""; 0])
            };
            opened.ok().map(Mutex::new)
        });
        ask(&opened
            .as_ref()?
            .lock()
            .unwrap_or_else(PoisonError::into_inner))
        .ok()
    }
}

/// The id that git gives to this content.
pub fn blob_id(bytes: &[u8]) -> Option<String> {
    git2::Oid::hash_object(git2::ObjectType::Blob, bytes)
        .ok()
        .map(|id| id.to_string())
}

/// Makes `folder` a repository. Only the demo does, in a temporary folder.
pub fn create(folder: &Path) -> anyhow::Result<()> {
    Ok(Repository::init(folder).map(drop)?)
}

/// The top of the working tree that holds `folder`, found without opening anything.
pub fn root_of(folder: &Path) -> Option<&Path> {
    let ceilings = std::env::var_os("GIT_CEILING_DIRECTORIES").unwrap_or_default();
    let is_ceiling =
        |it: &Path| it != folder && std::env::split_paths(&ceilings).any(|ceiling| ceiling == it);
    let has_git = |it: &Path| it.join(".git/HEAD").is_file() || it.join(".git").is_file();
    folder
        .ancestors()
        .take_while(|it| !is_ceiling(it))
        .find(|it| has_git(it))
}
