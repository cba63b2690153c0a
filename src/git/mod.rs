//! The only code that knows git2 or the git command. It never writes to a user's repository, or
//! fetches. Every query can fail, and then says why.
//!
//! Objects, trees and the index go through git2, which starts no process. Where git2 cannot read
//! a repository (reftable, SHA-256, a split or sparse index), the same question goes to `git`.

mod command;
mod commits;
mod dialogue;
mod objects;
mod patch;
mod trees;
mod worktree;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use git2::{ErrorCode, Repository, RepositoryOpenFlags};

pub use command::LOCATIONS;
pub use commits::{Commit, HeadMove, Revision};
pub use objects::{Blob, blob_id};
pub use patch::{Side, exact_patch, merged, patch};
pub use trees::Listing;

use self::dialogue::Dialogue;
use self::worktree::Conversions;
use crate::base::platform;
use crate::base::threads::lock;
use crate::base::unknown::Answer;

/// A stored state of the project.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Version {
    Index,
    Commit(String),
}

#[derive(Default)]
pub struct Repo {
    /// The working tree, or the repository itself when it is bare.
    root: PathBuf,
    /// Whether `GIT_DIR`, `GIT_INDEX_FILE` and their like apply, as they do in a git hook.
    from_environment: bool,
    library: OnceLock<Option<Mutex<Repository>>>,
    listings: Mutex<HashMap<Version, Answer<Arc<Listing>>>>,
    conversions: OnceLock<Answer<Conversions>>,
    cat_file: Dialogue,
    check_attr: Dialogue,
    check_ignore: Dialogue,
}

impl Repo {
    fn at(root: &Path, from_environment: bool) -> Self {
        Self {
            root: root.to_owned(),
            from_environment,
            ..Self::default()
        }
    }

    /// The working tree that holds `folder`. Nothing is opened until it is needed.
    pub fn around(folder: &Path) -> Option<Self> {
        root_of(folder).map(|root| Self::at(root, false))
    }

    /// The repository that a git command would use in the current folder, which is `folder`.
    pub fn for_command(folder: &Path) -> Option<Self> {
        if let Some(tree) = std::env::var_os("GIT_WORK_TREE") {
            return Some(Self::at(
                &platform::composed(dunce::canonicalize(tree).ok()?),
                true,
            ));
        }
        let working_tree = root_of(folder).filter(|_| !is_bare_repository(folder));
        let bare = || folder.ancestors().find(|outer| is_bare_repository(outer));
        let named = || std::env::var_os("GIT_DIR").map(|_| folder);
        Some(Self::at(working_tree.or_else(bare).or_else(named)?, true))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn is_bare(&self) -> bool {
        !self.root.join(".git").exists() && self.root.join("objects").is_dir()
    }

    /// Asks git2. `None` means that the caller has to ask `git`.
    fn library<T>(&self, ask: impl FnOnce(&Repository) -> Result<T, git2::Error>) -> Option<T> {
        let repository = self.library.get_or_init(|| self.open()).as_ref()?;
        let answer = ask(&lock(repository));
        answer
            .inspect_err(|error| log::debug!("git2 gives way to git: {}", error.message()))
            .ok()
    }

    fn open(&self) -> Option<Mutex<Repository>> {
        // Hashing every object that is read doubles the cost of reading it.
        git2::opts::strict_hash_verification(false);
        let is_redirected = self.from_environment
            && LOCATIONS
                .iter()
                .any(|name| std::env::var_os(name).is_some());
        let opened = if is_redirected {
            Repository::open_from_env()
        } else {
            Repository::open_ext(&self.root, RepositoryOpenFlags::NO_SEARCH, [""; 0])
        };
        let opened = opened.inspect_err(|error| {
            log::debug!("git2 cannot open the repository: {}", error.message())
        });
        opened.ok().map(Mutex::new)
    }
}

/// `None` where git2 says that there is no such thing.
fn found<T>(result: Result<T, git2::Error>) -> Result<Option<T>, git2::Error> {
    match result {
        Err(error) if matches!(error.code(), ErrorCode::NotFound | ErrorCode::UnbornBranch) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}

fn is_bare_repository(folder: &Path) -> bool {
    folder.join("HEAD").is_file() && folder.join("objects").is_dir() && !folder.ends_with(".git")
}

/// Makes `folder` a repository. Only the demo and `doctor` do, in a temporary folder.
pub fn create(folder: &Path) -> anyhow::Result<()> {
    Repository::init(folder)?;
    Ok(())
}

/// The top of the working tree that holds `folder`, found without opening anything.
pub fn root_of(folder: &Path) -> Option<&Path> {
    let ceilings = std::env::var_os("GIT_CEILING_DIRECTORIES").unwrap_or_default();
    for outer in folder.ancestors() {
        if outer != folder && std::env::split_paths(&ceilings).any(|ceiling| ceiling == outer) {
            return None;
        }
        if outer.join(".git/HEAD").is_file() || outer.join(".git").is_file() {
            return Some(outer);
        }
    }
    None
}

/// The main checkout of the repository, if the working tree at `root` is a linked one.
pub fn main_checkout(root: &Path) -> Option<PathBuf> {
    let pointer = std::fs::read_to_string(root.join(".git")).ok()?;
    let own_folder = root.join(pointer.strip_prefix("gitdir:")?.trim());
    let list = own_folder
        .parent()
        .filter(|list| list.ends_with(".git/worktrees"))?;
    let main = dunce::canonicalize(list.parent()?.parent()?);
    main.ok().map(platform::composed)
}
