//! `stopgate install` and `stopgate uninstall`.

use std::path::Path;

use anyhow::{Context, Result};

use super::Here;
use super::agent::{self, Agent};
use super::output::print;
use crate::base::disk;
use crate::base::show::printable;
use crate::git::Repo;
use crate::install::git_hook::GitHook;
use crate::install::settings::{Scope, Settings};
use crate::state::Store;

const EXAMPLES: &str = "\
With no option it uses .claude/settings.local.json, which stays out of commits.

Examples:
  stopgate install
  stopgate install --project
  stopgate install --agent codex
  stopgate install --git";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The project's shared settings; the hooks do nothing for a teammate who lacks the binary
    #[arg(long, group = "place")]
    project: bool,
    /// Your own settings, for every repository
    #[arg(long, group = "place")]
    user: bool,
    /// The git pre-commit hook, and not an agent's hooks
    #[arg(long, group = "place")]
    git: bool,
    /// The client whose hooks these are
    #[arg(long, value_parser = agent::parser(), default_value = agent::default_id())]
    #[arg(conflicts_with = "git")]
    agent: Agent,
}

#[derive(clap::Args)]
#[command(
    after_help = "Give it the options that `install` had.\n\nExamples:\n  stopgate uninstall\n  stopgate uninstall --user --purge"
)]
pub struct Removal {
    #[command(flatten)]
    place: Arguments,
    /// Also delete stopgate's state for every repository: snapshots, the log and trust records
    #[arg(long)]
    purge: bool,
}

impl Arguments {
    fn settings(&self, here: &Here) -> Result<Settings> {
        let scope = match (self.project, self.user) {
            (true, _) => Scope::Project,
            (_, true) => Scope::User,
            _ => Scope::Local,
        };
        Settings::of(self.agent, here.root(), scope)
    }

    /// Runs one of the two edits, and returns the file and whether it changed.
    fn apply(
        &self,
        here: &Here,
        on_git: fn(&GitHook) -> Result<bool>,
        on_settings: fn(&Settings) -> Result<bool>,
    ) -> Result<(String, bool)> {
        let shown = |path: &Path| printable(&disk::relative(path, &here.typed_in)).into_owned();
        if self.git {
            let hook = GitHook::of(&*here.repo()?)?;
            return Ok((shown(&hook.path), on_git(&hook)?));
        }
        let settings = self.settings(here)?;
        let changed = on_settings(&settings)?;
        if let Some(repo) = Repo::around(&here.folder) {
            settings.update_exclusion(&repo)?;
        }
        Ok((shown(&settings.path), changed))
    }
}

pub fn install(arguments: &Arguments, here: &Here) -> Result<()> {
    let (file, changed) = arguments.apply(here, GitHook::install, Settings::install)?;
    print(&match (changed, arguments.git) {
        (false, _) => format!("stopgate is already installed in {file}.\n"),
        (true, true) => format!("Installed in {file}. Each commit is now reviewed.\n"),
        (true, false) => {
            format!("Installed in {file}. Turns are reviewed from the agent's next session on.\n")
        }
    });
    if changed && let Some(caveat) = arguments.agent.setup().caveat {
        print(&format!("{caveat}.\n"));
    }
    if arguments.project && crate::install::resolve("stopgate").is_none() {
        print("These hooks do nothing until `stopgate` is on the PATH.\n");
    }
    Ok(())
}

pub fn uninstall(removal: &Removal, here: &Here) -> Result<()> {
    let (file, changed) = removal
        .place
        .apply(here, GitHook::uninstall, Settings::uninstall)?;
    print(&if changed {
        format!("Removed stopgate from {file}.\n")
    } else {
        format!("stopgate is not installed in {file}.\n")
    });
    if removal.purge {
        let store = Store::from_environment()?;
        let folder = printable(&store.folder().to_string_lossy()).into_owned();
        store
            .erase()
            .with_context(|| format!("cannot delete {folder}; check its permissions"))?;
        print(&format!("Deleted {folder}.\n"));
    }
    Ok(())
}
