//! Where a command runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::base::platform;
use crate::git::{self, Repo};

pub struct Here {
    pub folder: PathBuf,
    /// The folder in which the user typed the command. Relative paths in its arguments start there.
    pub typed_in: PathBuf,
}

impl Here {
    pub fn enter(repo: Option<&Path>) -> Result<Self> {
        let typed_in = current_folder()?;
        if let Some(repo) = repo {
            std::env::set_current_dir(repo).with_context(|| {
                format!(
                    "cannot enter {}; check the path after --repo",
                    repo.display()
                )
            })?;
        }
        Ok(Self {
            folder: current_folder()?,
            typed_in,
        })
    }

    /// A file that an argument names: from where it was typed or, failing that, from `--repo`.
    pub fn file(&self, path: &Path) -> PathBuf {
        let (typed, inside) = (self.typed_in.join(path), self.folder.join(path));
        if typed.exists() || !inside.exists() {
            typed
        } else {
            inside
        }
    }

    /// The top of the working tree, or the folder itself when it is in none.
    pub fn root(&self) -> &Path {
        git::root_of(&self.folder).unwrap_or(&self.folder)
    }

    pub fn repo(&self) -> Result<Arc<Repo>> {
        Repo::for_command(&self.folder)
            .map(Arc::new)
            .with_context(|| {
                format!(
                    "{} is not in a git repository; run it in one, or name one with --repo",
                    self.folder.display()
                )
            })
    }
}

fn current_folder() -> Result<PathBuf> {
    let folder = std::env::current_dir().and_then(dunce::canonicalize);
    folder
        .map(platform::composed)
        .context("the current folder is gone; change to another")
}
