//! Reading the working tree safely: no link is followed out of it, no pipe is opened.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

use super::content::{Content, SNIFFED_BYTES};
use super::{limits, platform};

pub fn read(path: &Path) -> Content {
    try_read(path).unwrap_or_else(|error| {
        if is_absence(&error) {
            return Content::Absent;
        }
        Content::unreadable(format!(
            "cannot be read ({}); check its permissions",
            error.kind()
        ))
    })
}

/// Like [`read`], for a file that may be a link to one that several projects share.
pub fn read_through_link(path: &Path) -> Content {
    if path.is_symlink() {
        read(&real(path))
    } else {
        read(path)
    }
}

/// Whether an error only says that nothing is there.
pub fn is_absence(error: &io::Error) -> bool {
    use ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    matches!(
        error.kind(),
        NotFound | NotADirectory | InvalidFilename | InvalidInput
    )
}

fn try_read(path: &Path) -> io::Result<Content> {
    let metadata = fs::symlink_metadata(path)?;
    if !metadata.is_file() {
        return Ok(Content::Absent);
    }
    let size = metadata.len();
    if size > limits::FILE_BYTES as u64 {
        let start = read_start(path, SNIFFED_BYTES)?;
        return Ok(Content::oversized(size, start.contains(&0)));
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    File::open(path)?
        .take(limits::FILE_BYTES as u64)
        .read_to_end(&mut bytes)?;
    Ok(Content::Bytes(bytes))
}

/// At most `length` bytes from the start of a file.
pub fn read_start(path: &Path, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length);
    File::open(path)?
        .take(length as u64)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The real place of `path`, which need not exist. Its last part is not followed if it is a link.
pub fn locate(path: &Path) -> PathBuf {
    match (path.parent(), path.components().next_back()) {
        // On a file system that ignores case, ask the disk for the name's real spelling.
        _ if platform::HAS_CASE_INSENSITIVE_NAMES && !path.is_symlink() => real(path),
        (Some(parent), Some(Component::Normal(name))) => real(parent).join(name),
        _ => real(path),
    }
}

/// `path` with every link resolved, as far as it exists.
pub fn real(path: &Path) -> PathBuf {
    if let Ok(found) = dunce::canonicalize(path) {
        return platform::composed(found);
    }
    let Some(mut place) = path.parent().map(real) else {
        return path.to_owned();
    };
    match path.components().next_back() {
        Some(Component::ParentDir) => drop(place.pop()),
        Some(Component::Normal(name)) => place.push(name),
        _ => {}
    }
    platform::composed(place)
}

/// `path` as it is shown and matched: from `root`, with forward slashes.
pub fn relative(path: &Path, root: &Path) -> String {
    let Ok(inside) = path.strip_prefix(root) else {
        return platform::with_slashes(&path.to_string_lossy());
    };
    let inside = platform::composed(inside.to_owned());
    let parts: Vec<_> = inside.iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}

pub fn file_name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// The regular files below `folder`, lazily, without what git ignores inside it.
pub fn files_under(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.hidden(false).ignore(false);
    walk.filter_entry(|entry| entry.file_name() != ".git");
    let entries = walk.build().flatten();
    entries
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
        .map(ignore::DirEntry::into_path)
}

/// The entries of a folder, sorted by name. Empty if the folder cannot be read.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let Ok(listing) = fs::read_dir(folder) else {
        return Vec::new();
    };
    let mut paths: Vec<_> = listing.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The path in an environment variable, unless that is unset or empty.
pub fn path_in_variable(name: &str) -> Option<PathBuf> {
    let value = std::env::var_os(name)?;
    (!value.is_empty()).then(|| value.into())
}

/// A fingerprint of the file's modification time and size. `None` if the file does not exist.
pub fn stamp(file: &Path) -> Option<String> {
    time_and_size(&file.symlink_metadata().ok()?)
}

/// Like [`stamp`], and also changes with the file's permissions.
pub fn stamp_with_mode(file: &Path) -> Option<String> {
    stamp_of(&file.symlink_metadata().ok()?)
}

/// Like [`stamp_with_mode`], for metadata that has been read already.
pub fn stamp_of(metadata: &fs::Metadata) -> Option<String> {
    Some(format!(
        "{} {:?}",
        time_and_size(metadata)?,
        metadata.permissions()
    ))
}

fn time_and_size(metadata: &fs::Metadata) -> Option<String> {
    let age = metadata
        .modified()
        .ok()?
        .duration_since(std::time::UNIX_EPOCH)
        .ok()?;
    Some(format!("{} {}", age.as_nanos(), metadata.len()))
}

/// The total size in bytes of the files below `folder`. Links are not counted.
pub fn size(folder: &Path) -> u64 {
    let mut walk = ignore::WalkBuilder::new(folder);
    let found = walk.standard_filters(false).build().flatten();
    let entries = found.filter_map(|entry| entry.metadata().ok());
    entries
        .filter(fs::Metadata::is_file)
        .map(|metadata| metadata.len())
        .sum()
}

/// Removes a file, a link, or a folder with all that it holds. No link is followed.
pub fn remove(place: &Path) -> io::Result<()> {
    match place.symlink_metadata() {
        // On Windows, a link to a folder is removed like a folder. Its target stays.
        Ok(metadata) if metadata.is_dir() || metadata.is_symlink() && cfg!(windows) => {
            fs::remove_dir_all(place).or_else(|_| {
                make_folders_writable(place);
                fs::remove_dir_all(place)
            })
        }
        Ok(_) => fs::remove_file(place),
        Err(_) => Ok(()),
    }
}

/// Makes the folders below `place` writable. Overlays, Go and some tests leave folders that even
/// their owner may not change.
fn make_folders_writable(place: &Path) {
    if place
        .symlink_metadata()
        .is_ok_and(|metadata| metadata.is_dir())
    {
        let _ = platform::permissions(0o700).map(|open| fs::set_permissions(place, open));
        entries(place)
            .iter()
            .for_each(|inner| make_folders_writable(inner));
    }
}

/// Makes every folder between `root` and `path` a real folder, and removes whatever is at `path`.
/// Otherwise a link on the way could redirect a write or a removal.
pub fn make_room(root: &Path, path: &str) -> io::Result<()> {
    let mut folders: Vec<_> = super::path::folders_above(path).collect();
    while let Some(folder) = folders.pop() {
        let place = root.join(folder);
        if !place
            .symlink_metadata()
            .is_ok_and(|metadata| metadata.is_dir())
        {
            remove(&place)?;
            fs::create_dir(place)?;
        }
    }
    remove(&root.join(path))
}

/// Removes a file, and the folders below `root` that become empty. Python would still import an
/// empty folder.
pub fn remove_with_empty_folders(file: &Path, root: &Path) -> io::Result<()> {
    remove(file)?;
    for folder in file
        .ancestors()
        .skip(1)
        .take_while(|folder| *folder != root)
    {
        let _ = fs::remove_dir(folder);
    }
    Ok(())
}

/// The file's modification time, in milliseconds since 1970.
pub fn modified(file: &Path) -> Option<i64> {
    let time = file.metadata().ok()?.modified().ok()?;
    Some(time.duration_since(std::time::UNIX_EPOCH).ok()?.as_millis() as i64)
}
