//! Running `git` so that it takes no lock, reaches no network and starts nothing of its own.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::process::{Command, Stdio};
use std::{fs, io};

use tempfile::TempDir;

use super::Repo;
use crate::base::ascii::re;
use crate::base::show::excerpt;
use crate::base::unknown::{Answer, Unknown};

/// Variables that point git at another repository or index than the folder's own.
pub const LOCATIONS: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
];

/// Variables that change what a path means. A git hook inherits them from the user's command.
const PATH_READINGS: [&str; 4] = [
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
];

const SHORT_ID: usize = 9;

/// A command that is ready to start.
pub struct Prepared {
    pub command: Command,
    /// Reading a sparse index makes git write trees, so it gets another place for them.
    pub objects_aside: Option<TempDir>,
}

impl Repo {
    pub(super) fn prepare(&self, arguments: &[impl AsRef<OsStr>]) -> io::Result<Prepared> {
        let mut command = Command::new("git");
        command.args([
            "--no-optional-locks",
            "-c",
            "core.fsmonitor=false",
            "-c",
            "protocol.allow=never",
        ]);
        command.args(arguments).current_dir(&self.root);
        command.envs([
            ("GIT_NO_LAZY_FETCH", "1"),
            ("GIT_FLUSH", "1"),
            ("LC_ALL", "C"),
        ]);
        for name in PATH_READINGS {
            command.env_remove(name);
        }
        for name in LOCATIONS {
            match std::env::var_os(name) {
                Some(place) if self.from_environment => {
                    command.env(name, std::path::absolute(place)?)
                }
                _ => command.env_remove(name),
            };
        }
        let objects_aside = self
            .objects_if_sparse()
            .map(|objects| borrowing(&objects))
            .transpose()?;
        if let Some(folder) = &objects_aside {
            command.env("GIT_OBJECT_DIRECTORY", folder.path());
        }
        let words: Vec<_> = arguments
            .iter()
            .map(|word| word.as_ref().to_string_lossy())
            .collect();
        log::debug!("running git {}", words.join(" "));
        Ok(Prepared {
            command,
            objects_aside,
        })
    }

    pub(super) fn git(&self, arguments: &[impl AsRef<OsStr>]) -> Answer<Vec<u8>> {
        self.git_lookup(arguments)?.ok_or_else(|| failure(b""))
    }

    pub(super) fn git_lookup(&self, arguments: &[impl AsRef<OsStr>]) -> Answer<Option<Vec<u8>>> {
        let output = self.git_output(arguments)?;
        match output.status.code() {
            Some(0) => Ok(Some(output.stdout)),
            Some(1) if complaint(&output.stderr).is_none() => Ok(None),
            _ => Err(failure(&output.stderr)),
        }
    }

    /// Runs the command and returns its output, whatever the exit code.
    pub(super) fn git_output(&self, arguments: &[impl AsRef<OsStr>]) -> Answer<Output> {
        let mut prepared = self.prepare(arguments).map_err(unstarted)?;
        let command = prepared.command.stdin(Stdio::null());
        command.output().map_err(unstarted)
    }

    fn objects_if_sparse(&self) -> Option<PathBuf> {
        let own = follow(&self.root, ".git", "gitdir: ").unwrap_or(self.root.join(".git"));
        if !own.join("info/sparse-checkout").exists() {
            return None;
        }
        Some(follow(&own, "commondir", "").unwrap_or(own).join("objects"))
    }
}

/// In a linked worktree or a submodule, one small file after another says where to look.
fn follow(folder: &Path, name: &str, prefix: &str) -> Option<PathBuf> {
    let text = fs::read_to_string(folder.join(name)).ok()?;
    Some(folder.join(text.trim().strip_prefix(prefix)?))
}

/// An empty object store that reads from `objects`.
fn borrowing(objects: &Path) -> io::Result<TempDir> {
    let folder = tempfile::tempdir()?;
    fs::create_dir(folder.path().join("info"))?;
    fs::write(
        folder.path().join("info/alternates"),
        objects.as_os_str().as_encoded_bytes(),
    )?;
    Ok(folder)
}

pub fn unstarted(error: io::Error) -> Unknown {
    Unknown::because(format!(
        "`git` cannot be run ({error}); install it, or put it on the PATH"
    ))
}

fn complaint(stderr: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(stderr);
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let first = lines.find(|line| !line.starts_with("warning:") && !line.starts_with("hint:"))?;
    let mut cause = first
        .trim_start_matches("fatal: ")
        .trim_start_matches("error: ")
        .to_owned();
    if cause.ends_with(':') {
        cause += &format!(" {}", lines.next().unwrap_or_default().trim());
    }
    // A whole object id would be redacted as a secret.
    for (_, id) in re!(r"\b[0-9a-f]{40,64}\b").all(first) {
        cause = cause.replace(id, &id[..SHORT_ID]);
    }
    Some(excerpt(&cause))
}

pub fn failure(stderr: &[u8]) -> Unknown {
    let cause = complaint(stderr).unwrap_or("it gave no reason".to_owned());
    Unknown::because(format!(
        "git failed ({cause}); run `git status` there and fix what it reports"
    ))
}

/// The records of a `-z` output.
pub fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|&byte| byte == 0)
        .filter(|record| !record.is_empty())
}

pub fn text_records(output: &[u8]) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    records(output).map(String::from_utf8_lossy)
}

#[cfg(unix)]
pub fn path_from(bytes: &[u8]) -> PathBuf {
    <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
pub fn path_from(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}
