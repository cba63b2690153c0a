//! Where a client's hooks are installed, and what keeps them from running.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::disk;

pub(super) const REMOVE_IT: &str = "remove that setting";

pub struct Setup {
    /// The settings in a project that are one user's own, and those that a team shares. Both
    /// start at the project's root, and they may be the same file.
    pub local: &'static str,
    pub shared: &'static str,
    pub worktrees: Worktrees,
    /// The user's settings for every project. `None` without a home folder.
    pub user: fn() -> Option<PathBuf>,
    /// Settings with one entry for each event, a hook or a group of one, whose command is replaced.
    pub hooks: &'static str,
    pub storage: Storage,
    pub windows: OnWindows,
    pub allows_comments: bool,
    /// The event without which no turn is reviewed.
    pub stop_event: &'static str,
    /// What the user still has to do before new hooks run.
    pub caveat: Option<&'static str>,
}

/// What kind of file holds the hooks.
#[derive(Clone, Copy)]
pub enum Storage {
    /// JSON with the events under `hooks`.
    Settings,
    /// The same, unless one of these files exists in its folder. The client then takes its hooks
    /// from that file alone, which has the events at its top level.
    SettingsUnless(&'static [&'static str]),
    /// A JavaScript module that is all stopgate's. This is the client's own part of its code.
    Plugin(&'static str),
}

impl Setup {
    /// The files that the client reads its hooks from in the place of `settings`, if one exists.
    pub fn overriding_files(&self, settings: &Path) -> Vec<PathBuf> {
        let Storage::SettingsUnless(names) = self.storage else {
            return Vec::new();
        };
        Vec::from_iter(names.iter().map(|name| settings.with_file_name(name)))
    }
}

/// Whose hooks run in a linked worktree.
#[derive(PartialEq)]
pub enum Worktrees {
    Own,
    /// The worktree's own hooks, and those in the main checkout's `local` file.
    AlsoMain,
    /// Only the hooks that both the worktree and the main checkout have.
    NeedBoth,
}

/// How a hook's command is run on Windows.
pub enum OnWindows {
    /// As elsewhere, by the shell that comes with git.
    GitBash,
    /// By PowerShell, from this key. Another key holds the command for other systems.
    OwnKey(&'static str),
    PowerShell,
    /// By PowerShell, if the hook's `shell` asks for it.
    PowerShellIfNamed,
}

pub struct SettingsFile {
    /// The file's path, as `doctor` shows it.
    pub name: String,
    pub value: Value,
    /// Some of the file's hooks call stopgate.
    pub has_hooks: bool,
    /// A team shares this file.
    pub is_shared: bool,
}

/// What `doctor` has found.
pub struct Inspection<'a> {
    pub root: &'a Path,
    /// The user is in a subfolder, and may start the client there.
    pub is_below_root: bool,
    /// In the order of their precedence.
    pub settings: &'a [SettingsFile],
    /// The version of the client that ran here last.
    pub version: Option<&'a str>,
}

pub enum Remark {
    /// The settings bring all the hooks in some other way, which this names.
    Installed(String),
    /// A fact about the installed hooks that is no fault.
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

/// A setting from the first file that has it, with that file's name.
pub(super) fn in_force(
    settings: &[SettingsFile],
    find: fn(&Value) -> Option<&Value>,
) -> Option<(&str, &Value)> {
    settings
        .iter()
        .find_map(|file| Some((file.name.as_str(), find(&file.value)?)))
}

pub(super) fn switched_off_by_setting(settings: &[SettingsFile]) -> Option<Remark> {
    let (name, value) = in_force(settings, |file| file.get("disableAllHooks"))?;
    let problem = format!("`disableAllHooks` in {name} switches every hook off");
    (*value == true).then(|| Remark::fault(problem, REMOVE_IT))
}

/// For a client that loads a project's settings only from the folder that it starts in.
pub(super) fn unseen_from_subfolder(inspection: &Inspection, client: &str) -> Option<Remark> {
    let mut files = inspection.settings.iter();
    let has_users_hooks = files.any(|file| file.has_hooks && Path::new(&file.name).is_absolute());
    let problem =
        format!("started in this subfolder, {client} does not load the hooks at the root");
    (inspection.is_below_root && !has_users_hooks)
        .then(|| Remark::fault(problem, "start it at the root, or install with `--user`"))
}

/// Where a client keeps its files: the folder that `variable` names, or else `name` in the home
/// folder.
pub fn home(variable: &str, name: &str) -> Option<PathBuf> {
    disk::path_in_variable(variable).or_else(|| Some(std::env::home_dir()?.join(name)))
}
