//! Reading the working tree safely: no link is followed out of it, no pipe is opened.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

use super::Content;
use crate::limits;

pub fn read(path: &Path) -> Content {
    try_read(path).unwrap_or_else(|error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename => {
            Content::Absent
        }
        ErrorKind::InvalidInput => Content::Absent,
        _ => Content::Unreadable(format!(
            "cannot be read ({}); check its permissions",
            error.kind()
        )),
    })
}

fn try_read(path: &Path) -> io::Result<Content> {
    let metadata = fs::symlink_metadata(path)?;
    if !metadata.is_file() {
        return Ok(Content::Absent);
    }
    let oversized = metadata.len() > limits::FILE_BYTES as u64;
    let wanted = if oversized {
        8000
    } else {
        limits::FILE_BYTES as u64
    };
    let mut bytes = Vec::with_capacity(metadata.len().min(wanted) as usize + 1);
    File::open(path)?.take(wanted).read_to_end(&mut bytes)?;
    Ok(if oversized {
        Content::oversized(metadata.len(), bytes.contains(&0))
    } else {
        Content::Bytes(bytes)
    })
}

/// The real place of `path`, which need not exist. Its last part is not followed if it is a link.
pub fn locate(path: &Path) -> PathBuf {
    match (path.parent(), path.components().next_back()) {
        (Some(parent), Some(Component::Normal(name))) => real(parent).join(name),
        _ => real(path),
    }
}

/// `path` with every link resolved, as far as it exists.
pub fn real(path: &Path) -> PathBuf {
    if let Ok(found) = dunce::canonicalize(path) {
        return found;
    }
    let Some(mut place) = path.parent().map(real) else {
        return path.to_owned();
    };
    match path.components().next_back() {
        Some(Component::ParentDir) => drop(place.pop()),
        Some(Component::Normal(name)) => place.push(name),
        _ => {}
    }
    place
}

/// `path` as it is shown and matched: from `root`, with forward slashes.
pub fn relative(path: &Path, root: &Path) -> String {
    let Ok(inside) = path.strip_prefix(root) else {
        return path.to_string_lossy().into_owned();
    };
    let parts: Vec<_> = inside
        .components()
        .map(|part| part.as_os_str().to_string_lossy())
        .collect();
    parts.join("/")
}

/// The regular files below `folder`, lazily, without what git ignores inside it.
pub fn files_under(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.hidden(false)
        .ignore(false)
        .filter_entry(|entry| entry.file_name() != ".git");
    let files = walk
        .build()
        .flatten()
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files.map(ignore::DirEntry::into_path)
}

/// What a folder holds, in order of name. Nothing when it cannot be read.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    paths
}
