//! What differs between the file systems of Linux, macOS and Windows.

use std::borrow::Cow;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Whether one file usually answers to several spellings of its name.
pub const HAS_CASE_INSENSITIVE_NAMES: bool = cfg!(any(windows, target_os = "macos"));

/// A name as git spells it. macOS may hand out an accent as a character of its own.
#[cfg(target_os = "macos")]
pub fn composed(path: PathBuf) -> PathBuf {
    use unicode_normalization::UnicodeNormalization;
    match path.to_str() {
        Some(text) => text.nfc().collect::<String>().into(),
        None => path,
    }
}

#[cfg(not(target_os = "macos"))]
pub fn composed(path: PathBuf) -> PathBuf {
    path
}

/// A path in a command, as the system spells it. Git's shell for Windows has `/c/` for `C:/`.
pub fn from_shell(path: &str) -> Cow<'_, str> {
    match path.as_bytes() {
        [b'/', drive] | [b'/', drive, b'/', ..] if cfg!(windows) && drive.is_ascii_alphabetic() => {
            let drive = char::from(drive.to_ascii_uppercase());
            format!("{drive}:/{}", path.get(3..).unwrap_or_default()).into()
        }
        _ => path.into(),
    }
}

pub fn with_slashes(text: &str) -> String {
    text.replace(std::path::MAIN_SEPARATOR, "/")
}

/// Removes the prefix `folder` from the paths in `text`, with either kind of slash.
pub fn without_folder(text: &str, folder: &Path) -> String {
    let native = format!("{}{}", folder.display(), std::path::MAIN_SEPARATOR);
    text.replace(&native, "")
        .replace(&with_slashes(&native), "")
}

/// `None` on a system whose files have no mode.
#[cfg(unix)]
pub fn permissions(mode: u32) -> Option<fs::Permissions> {
    Some(std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(windows)]
pub fn permissions(_: u32) -> Option<fs::Permissions> {
    None
}

#[cfg(unix)]
pub fn is_executable(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

#[cfg(windows)]
pub fn is_executable(_: &fs::Metadata) -> bool {
    false
}

#[cfg(unix)]
pub fn link(target: &Path, place: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, place)
}

/// Creates a junction or a hard link. A symbolic link needs a privilege that most Windows users
/// lack.
#[cfg(windows)]
pub fn link(target: &Path, place: &Path) -> io::Result<()> {
    if !target.is_file() {
        return junction::create(target, place);
    }
    // A hard link cannot cross drives.
    fs::hard_link(target, place).or_else(|_| fs::copy(target, place).map(drop))
}

/// Sets a file's modification time, even if the file is read-only.
pub fn set_modified(file: &Path, time: SystemTime) -> io::Result<()> {
    let mut options = fs::OpenOptions::new();
    #[cfg(windows)]
    {
        const WRITE_ATTRIBUTES: u32 = 0x100;
        std::os::windows::fs::OpenOptionsExt::access_mode(&mut options, WRITE_ATTRIBUTES);
    }
    options.read(true).open(file)?.set_modified(time)
}

/// An identifier that a folder keeps when it is moved within its disk, and that no later folder
/// gets. `None` if the file system does not record creation times, since inodes are reused.
pub fn identity(folder: &Path) -> Option<String> {
    let metadata = folder.metadata().ok()?;
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
    #[cfg(windows)]
    let inode = 0;
    let birth = metadata.created().ok()?;
    Some(super::hash(format!("{inode} {birth:?}").as_bytes()))
}
