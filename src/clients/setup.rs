//! Where a client's hooks are installed, and what keeps them from running.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::disk;

pub struct Setup {
    /// The settings in a project that are one user's own, and those that a team shares. Both
    /// start at the project's root, and they may be the same file.
    pub local: &'static str,
    pub shared: &'static str,
    /// A linked worktree also runs the hooks of the main checkout's `local`.
    pub shares_local_with_worktrees: bool,
    /// The user's settings for every project. `None` without a home folder.
    pub user: fn() -> Option<PathBuf>,
    /// Settings with one group of hooks for each event, whose commands are replaced.
    pub hooks: &'static str,
    /// The event without which no turn is reviewed.
    pub stop_event: &'static str,
    /// What the user still has to do before new hooks run.
    pub caveat: Option<&'static str>,
}

pub struct SettingsFile {
    /// As it is shown.
    pub name: String,
    pub value: Value,
    /// Some of its hooks call stopgate.
    pub has_hooks: bool,
    /// It is the one that a team shares.
    pub is_shared: bool,
}

/// What `doctor` has found.
pub struct Inspection<'a> {
    pub root: &'a Path,
    /// The user is in a subfolder, and may start the client there.
    pub is_below_root: bool,
    /// In the order of their precedence.
    pub settings: &'a [SettingsFile],
    /// That of the client which ran here last.
    pub version: Option<&'a str>,
}

pub enum Remark {
    /// The settings bring all the hooks in some other way, which this names.
    Installed(String),
    /// What holds, or what is wrong, once hooks are installed.
    Note(String),
    Fault {
        problem: String,
        remedy: &'static str,
    },
}

impl Remark {
    pub fn fault(problem: String, remedy: &'static str) -> Self {
        Self::Fault { problem, remedy }
    }
}

/// Where a client keeps its files: the folder that `variable` names, or else `name` in the home folder.
pub(super) fn home(variable: &str, name: &str) -> Option<PathBuf> {
    disk::path_in_variable(variable).or_else(|| Some(std::env::home_dir()?.join(name)))
}
