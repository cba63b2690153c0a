//! Putting the hooks in place and taking them out again, leaving everything else as it was.

mod command;
mod entries;
pub mod exclusion;
pub mod git_hook;
pub mod kept_copy;
mod own_path;
mod plugin;
pub mod settings;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use entries::Installed;

use self::own_path::{own_path, own_path_quoted};
use crate::base::{disk, platform};

/// Where `program` is found on the PATH, or else as a path.
pub fn resolve(program: &str) -> Option<PathBuf> {
    which::which(program).ok()
}

/// Who gets a hook.
#[derive(Clone, Copy, PartialEq)]
enum Audience {
    /// The hook may name this machine's paths, and reports it when the binary is gone.
    Personal,
    /// The hook may be committed, so it does nothing for someone who lacks the binary.
    Team,
}

pub fn is_executable(file: &Path) -> bool {
    !cfg!(unix) || which::which(file).is_ok()
}

/// `None` when the file does not exist.
fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other
            .map(Some)
            .with_context(|| format!("cannot read {}; check its permissions", path.display())),
    }
}

/// Replaces a file in one step. A link stays a link, and permissions stay as they were; `mode` is
/// for a new file.
fn write(path: &Path, text: &[u8], mode: u32) -> Result<()> {
    replace(&disk::real(path), text, mode).with_context(|| {
        format!(
            "cannot write {}; check its folder's permissions",
            path.display()
        )
    })
}

fn replace(target: &Path, text: &[u8], mode: u32) -> io::Result<()> {
    let folder = target.parent().unwrap_or(target);
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    if let Some(permissions) = platform::permissions(mode) {
        builder.permissions(permissions);
    }
    let mut file = builder.tempfile_in(folder)?;
    file.write_all(text)?;
    if let Ok(old) = target.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.persist(target)?;
    Ok(())
}
