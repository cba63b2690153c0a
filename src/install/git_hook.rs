//! The pre-commit hook. One that was there before is renamed, and still runs first.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::git::Repo;

const TEMPLATE: &str = include_str!("../../hooks/pre-commit");
const SIGNATURE: &str = "# Written by `stopgate install --git`.";
const ASSIGNMENT: &str = "\nstopgate=";

pub struct GitHook {
    pub path: PathBuf,
    earlier: PathBuf,
}

impl GitHook {
    pub fn of(repo: &Repo) -> Result<Self> {
        let folder = repo.shared_path("hooks")?;
        Ok(Self {
            path: folder.join("pre-commit"),
            earlier: folder.join("pre-commit.before-stopgate"),
        })
    }

    /// The hook's text, if it is stopgate's.
    fn own_text(&self) -> Result<Option<String>> {
        let bytes = super::read(&self.path)?.unwrap_or_default();
        Ok(String::from_utf8(bytes)
            .ok()
            .filter(|text| text.contains(SIGNATURE)))
    }

    /// The program that the hook runs, if it is installed.
    pub fn program(&self) -> Result<Option<String>> {
        let text = self.own_text()?.unwrap_or_default();
        let value = text
            .split_once(ASSIGNMENT)
            .and_then(|(_, rest)| rest.lines().next());
        Ok(value
            .and_then(shlex::split)
            .and_then(|mut words| words.pop()))
    }

    /// Returns whether anything changed.
    pub fn install(&self) -> Result<bool> {
        let text = TEMPLATE.replacen(
            &format!("{ASSIGNMENT}stopgate"),
            &format!("{ASSIGNMENT}{}", super::program()?),
            1,
        );
        match self.own_text()? {
            Some(present) if present == text => return Ok(false),
            None if self.path.symlink_metadata().is_ok() => {
                let (hook, earlier) = (self.path.display(), self.earlier.display());
                ensure!(
                    self.earlier.symlink_metadata().is_err(),
                    "{hook} is not stopgate's, and {earlier} exists too; merge the two, then try again"
                );
                fs::rename(&self.path, &self.earlier).with_context(|| {
                    format!("cannot rename {hook}; check its folder's permissions")
                })?;
            }
            _ => {}
        }
        super::write(&self.path, text.as_bytes(), 0o777).map(|()| true)
    }

    pub fn uninstall(&self) -> Result<bool> {
        if self.own_text()?.is_none() {
            return Ok(false);
        }
        let has_earlier = self.earlier.symlink_metadata().is_ok();
        let done = if has_earlier {
            fs::rename(&self.earlier, &self.path)
        } else {
            fs::remove_file(&self.path)
        };
        done.map(|()| true).with_context(|| {
            format!(
                "cannot remove {}; check its folder's permissions",
                self.path.display()
            )
        })
    }
}
