//! Finding the system's programs.

use std::path::PathBuf;

/// A POSIX shell. On Windows git brings one, and keeps it off the PATH.
pub fn sh() -> Option<PathBuf> {
    if cfg!(unix) {
        return Some("sh".into());
    }
    which::which("sh").ok().or_else(|| {
        let git = which::which("git").ok()?;
        let mut places = git
            .ancestors()
            .take(4)
            .map(|folder| folder.join("bin/sh.exe"));
        places.find(|place| place.is_file())
    })
}
