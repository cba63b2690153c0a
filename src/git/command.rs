//! Running `git` so that it takes no lock, reaches no network and starts nothing of its own.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use super::Repo;

/// Variables that point git at another repository or index than the folder's own.
pub const LOCATIONS: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
];

impl Repo {
    pub(super) fn git(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<u8>> {
        let mut git = Command::new("git");
        git.args([
            "--no-optional-locks",
            "-c",
            "core.fsmonitor=false",
            "-c",
            "protocol.allow=never",
        ]);
        git.args(arguments)
            .current_dir(&self.root)
            .stdin(Stdio::null())
            .env("GIT_NO_LAZY_FETCH", "1");
        for name in LOCATIONS {
            match std::env::var_os(name).filter(|_| self.from_environment) {
                Some(place) => git.env(name, std::path::absolute(place)?),
                None => git.env_remove(name),
            };
        }
        // Reading a sparse index makes git write trees, so it gets another place for them.
        let aside = self
            .objects_if_sparse()
            .map(|objects| tempfile::tempdir().map(|folder| (folder, objects)))
            .transpose()?;
        if let Some((folder, objects)) = &aside {
            std::fs::create_dir(folder.path().join("info"))?;
            std::fs::write(
                folder.path().join("info/alternates"),
                objects.as_os_str().as_encoded_bytes(),
            )?;
            git.env("GIT_OBJECT_DIRECTORY", folder.path());
        }
        let output = git
            .output()
            .context("cannot run `git`; install it, or put it on the PATH")?;
        if !output.status.success() {
            bail!(
                "git failed in {}: {}",
                self.root.display(),
                String::from_utf8_lossy(&output.stderr).trim()
            );
        }
        Ok(output.stdout)
    }

    fn objects_if_sparse(&self) -> Option<PathBuf> {
        // In a linked worktree or a submodule, one small file after another says where to look.
        let follow = |folder: &Path, name, prefix| {
            Some(
                folder.join(
                    std::fs::read_to_string(folder.join(name))
                        .ok()?
                        .trim()
                        .strip_prefix(prefix)?,
                ),
            )
        };
        let own = follow(&self.root, ".git", "gitdir: ").unwrap_or(self.root.join(".git"));
        own.join("info/sparse-checkout")
            .exists()
            .then(|| follow(&own, "commondir", "").unwrap_or(own).join("objects"))
    }

    /// The output as trimmed text, or `None` when git fails.
    pub(super) fn answer(&self, arguments: &[&str]) -> Option<String> {
        Some(
            String::from_utf8_lossy(&self.git(arguments).ok()?)
                .trim()
                .to_owned(),
        )
    }

    /// The records of a `-z` output, or none when git fails.
    pub(super) fn listing(&self, arguments: &[impl AsRef<OsStr>]) -> Vec<String> {
        let output = self.git(arguments).unwrap_or_default();
        records(&output)
            .map(|record| String::from_utf8_lossy(record).into_owned())
            .collect()
    }
}

pub fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|&byte| byte == 0)
        .filter(|record| !record.is_empty())
}

#[cfg(unix)]
pub fn path_from(bytes: &[u8]) -> PathBuf {
    <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
pub fn path_from(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}
