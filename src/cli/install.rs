//! `stopgate install` and `stopgate uninstall`.

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::Here;
use super::agent::{self, Agent};
use super::approval;
use super::output::print;
use crate::base::disk;
use crate::base::show::{printable, suggestion};
use crate::change::lost::Loss;
use crate::checks::inventory::Inventory;
use crate::config::Config;
use crate::git::Repo;
use crate::install::git_hook::GitHooks;
use crate::install::settings::{Scope, Settings};
use crate::install::{Installed, exclusion, kept_copy};
use crate::isolate;
use crate::state::{Collection, Store};
use crate::trust::Trust;

const EXAMPLES: &str = "\
With no option it uses .claude/settings.local.json, which stays out of commits.

Examples:
  stopgate install
  stopgate install --checks
  stopgate install --checks=ruff,mypy
  stopgate install --project
  stopgate install --agent codex
  stopgate install --agent gemini --user
  stopgate install --git";

const REMOVAL_EXAMPLES: &str = "\
Give it the place and the agent that `install` had.

Examples:
  stopgate uninstall
  stopgate uninstall --user --purge";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Installation {
    #[command(flatten)]
    place: Arguments,
    /// Also approve the detected compilers, linters, formatters and tests, or only those named
    #[arg(long, value_name = "ID", num_args = 0.., value_delimiter = ',', require_equals = true)]
    checks: Option<Vec<String>>,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The project's shared settings; the hooks do nothing for a teammate who lacks the binary
    #[arg(long, group = "place")]
    project: bool,
    /// Your own settings, for every repository
    #[arg(long, group = "place")]
    user: bool,
    /// Git's hooks for commits and merges, and not an agent's hooks
    #[arg(long, group = "place")]
    git: bool,
    /// The client whose hooks these are
    #[arg(long, value_parser = agent::parser(), default_value = agent::default_id())]
    #[arg(conflicts_with = "git")]
    agent: Agent,
}

#[derive(clap::Args)]
#[command(
    after_help = REMOVAL_EXAMPLES
)]
pub struct Removal {
    #[command(flatten)]
    place: Arguments,
    /// Also delete stopgate's state for every repository: snapshots, copies, the log, trust, acceptances and saved lost work
    #[arg(long)]
    purge: bool,
    /// Do not ask before deleting the saved work of other repositories
    #[arg(long, short, requires = "purge")]
    yes: bool,
}

impl Arguments {
    fn scope(&self) -> Scope {
        match (self.project, self.user) {
            (true, _) => Scope::Project,
            (_, true) => Scope::User,
            _ => Scope::Local,
        }
    }

    fn settings(&self, here: &Here) -> Result<Settings> {
        Settings::of(self.agent, here.root(), self.scope())
    }

    /// Runs one of the two edits, and returns the file and whether it changed.
    fn apply(
        &self,
        here: &Here,
        on_git: fn(&GitHooks) -> Result<bool>,
        on_settings: fn(&Settings) -> Result<bool>,
    ) -> Result<(String, bool)> {
        if self.git {
            let hooks = GitHooks::of(&*here.repo()?)?;
            let changed = on_git(&hooks)?;
            if changed && hooks.is_global {
                print(
                    "`core.hooksPath` names a folder outside this repository, so this holds for every repository that uses it.\n",
                );
            }
            let files = Vec::from_iter(hooks.hooks.iter().map(|hook| shown(&hook.path, here)));
            return Ok((files.join(" and "), changed));
        }
        let settings = self.settings(here)?;
        let changed = edit(&settings, on_settings, here)?;
        Ok((shown(&settings.path, here), changed))
    }
}

fn shown(path: &Path, here: &Here) -> String {
    printable(&disk::relative(path, &here.typed_in)).into_owned()
}

/// Makes the change, brings git's exclusion up to date, and returns whether the file changed.
fn edit(settings: &Settings, change: fn(&Settings) -> Result<bool>, here: &Here) -> Result<bool> {
    let changed = change(settings)?;
    if let Some(repo) = Repo::around(&here.folder) {
        exclusion::update(settings, &repo)?;
    }
    Ok(changed)
}

pub fn install(installation: &Installation, here: &Here) -> Result<()> {
    match &installation.checks {
        Some(wanted) => install_with_checks(&installation.place, wanted, here)?,
        None => {
            install_hooks(&installation.place, here)?;
            mention_checks(here);
        }
    }
    Ok(())
}

fn install_with_checks(place: &Arguments, wanted: &[String], here: &Here) -> Result<()> {
    let config = Config::on_disk(here.root())?;
    let inventory = Inventory::of(here.root(), &config)?;
    let ids = inventory.ids();
    if let Some(unknown) = wanted.iter().find(|id| !ids.contains(&id.as_str())) {
        let choices = if ids.is_empty() {
            "none is".to_owned()
        } else {
            suggestion(unknown, ids)
        };
        bail!("the check `{unknown}` is not detected here, so nothing was installed; {choices}");
    }
    install_hooks(place, here)?;
    approve_checks(&inventory, wanted, here)
}

/// Approves the `wanted` checks, or all of them if none is named.
fn approve_checks(inventory: &Inventory, wanted: &[String], here: &Here) -> Result<()> {
    let store = Store::from_environment()?;
    let mut trust = Trust::of(Some(&store), here.root());
    trust.switch_detection_on();
    if inventory.ids().is_empty() {
        print(
            "No check was found here, so only the built-in rules run. `stopgate init` writes a config in which you can name one.\n",
        );
        approval::show_uncovered(inventory);
        return trust.save(&store);
    }
    print("\nThese checks run after each change that can affect them:\n\n");
    let isolation = isolate::detect(here.root(), Some(&store));
    for id in inventory.ids() {
        if wanted.is_empty() || wanted.iter().any(|own| own == id) {
            trust.grant_tool(id);
        } else {
            print(&format!("  {id} is left out\n"));
            trust.decline_tool(id);
        }
    }
    let checks = inventory.detected(&trust);
    for check in &checks {
        approval::show_detected(check, here.root(), approval::mode_of(check, &isolation));
    }
    trust.save(&store)?;
    print("\n");
    approval::show_uncovered(inventory);
    approval::explain_isolation(&checks, &isolation);
    print("The checks are approved for this repository; `stopgate trust --revoke` undoes that.\n");
    Ok(())
}

/// Names the detected checks that are switched off. This is only a hint, so errors are left to `doctor`.
fn mention_checks(here: &Here) -> Option<()> {
    let config = Config::on_disk(here.root()).ok()?;
    let store = Store::from_environment().ok()?;
    let trust = Trust::of(Some(&store), here.root());
    // Outside a repository, the folder may be all of a home.
    Repo::around(here.root())?;
    let inventory = Inventory::of(here.root(), &config).ok()?;
    let mut ids = inventory.ids();
    ids.retain(|id| !trust.allows_detected(id) && !trust.has_declined(id));
    if !ids.is_empty() {
        let ids = ids.join(", ");
        print(&format!(
            "This project uses {ids}. `stopgate install --checks` runs them after each change.\n"
        ));
    }
    Some(())
}

fn install_hooks(arguments: &Arguments, here: &Here) -> Result<()> {
    if let Some(copy) = kept_copy::keep()? {
        print(&format!(
            "This stopgate runs from a cache, so a copy is kept for the hooks in {}; `stopgate uninstall --purge` deletes it.\n",
            printable(&copy.to_string_lossy())
        ));
    }
    let (file, changed) = arguments.apply(here, GitHooks::install, Settings::install)?;
    print(&match (changed, arguments.git) {
        (false, _) => format!("stopgate is already installed in {file}.\n"),
        (true, true) => format!("Installed in {file}. Each commit is now reviewed.\n"),
        (true, false) => {
            format!("Installed in {file}. Turns are reviewed from the agent's next session on.\n")
        }
    });
    if !arguments.git
        && let Some(twin) = arguments.settings(here)?.in_main_checkout(here.root())
        && twin.install()?
    {
        let (client, file) = (arguments.agent.name(), twin.path.to_string_lossy());
        print(&format!(
            "Also installed in {}, since {client} runs a worktree's hooks only if the main checkout has them.\n",
            printable(&file)
        ));
    }
    if changed && let Some(caveat) = arguments.agent.setup().caveat {
        print(&format!("{caveat}.\n"));
    }
    if arguments.project && crate::install::resolve("stopgate").is_none() {
        print("These hooks do nothing until `stopgate` is on the PATH.\n");
    }
    Ok(())
}

pub fn uninstall(removal: &Removal, here: &Here) -> Result<()> {
    if !removal.place.git {
        uninstall_overridden(&removal.place, here)?;
    }
    let (file, changed) = removal
        .place
        .apply(here, GitHooks::uninstall, Settings::uninstall)?;
    print(&if changed {
        format!("Removed stopgate from {file}.\n")
    } else {
        format!("stopgate is not installed in {file}. `stopgate doctor` shows where it is.\n")
    });
    if !removal.place.git {
        mention_remains(&removal.place.settings(here)?, here)?;
    }
    if removal.purge {
        purge(removal.yes, here)?;
        if let Some(copy) = kept_copy::remove()? {
            print(&format!(
                "Deleted the copy {}. Hooks elsewhere that ran it need `stopgate install` again.\n",
                printable(&copy.to_string_lossy())
            ));
        }
    }
    Ok(())
}

/// Hooks may have been installed in a file before another one came to override it.
fn uninstall_overridden(place: &Arguments, here: &Here) -> Result<()> {
    for settings in &Settings::with_overridden(place.agent, here.root(), place.scope())?[1..] {
        if edit(settings, Settings::uninstall, here)? {
            print(&format!(
                "Removed stopgate from {}.\n",
                shown(&settings.path, here)
            ));
        }
    }
    Ok(())
}

fn purge(is_confirmed: bool, here: &Here) -> Result<()> {
    let store = Store::from_environment()?;
    let folder = printable(&store.folder().to_string_lossy()).into_owned();
    let spared = if is_confirmed {
        Vec::new()
    } else {
        spared_work(&store, here)
    };
    let is_gone = store
        .erase(&spared)
        .with_context(|| format!("cannot delete {folder}; check its permissions"))?;
    print(&match (is_gone, spared.is_empty()) {
        (true, _) => format!("Deleted {folder}.\n"),
        (false, true) => {
            format!("Deleted stopgate's files in {folder}; the others there are not its own.\n")
        }
        (false, false) => format!(
            "Deleted stopgate's files in {folder}, except that work; add --yes to delete it too.\n"
        ),
    });
    Ok(())
}

/// The ids of other repositories' saved work, unless the user agrees to lose it.
fn spared_work(store: &Store, here: &Here) -> Vec<String> {
    let mut losses: Vec<Loss> = store.load_all(Collection::Lost);
    losses.retain(|loss| Path::new(&loss.root) != here.root());
    for loss in &losses {
        let (id, root) = (&loss.id, printable(&loss.root));
        print(&format!(
            "Work that an agent destroyed in {root} is saved as {id}.\n"
        ));
    }
    if losses.is_empty() || approval::confirm("Delete that too?", "").is_ok() {
        return Vec::new();
    }
    losses.into_iter().map(|loss| loss.id).collect()
}

fn mention_remains(settings: &Settings, here: &Here) -> Result<()> {
    let has_hooks = |settings: &Settings| {
        Ok::<_, anyhow::Error>(!Installed::all_in(&settings.read()?.value).is_empty())
    };
    if has_hooks(settings)? {
        print("A command of your own there also calls stopgate, and was left as it is.\n");
    }
    if let Some(main) = settings.in_main_checkout(here.root())
        && has_hooks(&main)?
    {
        let file = main.path.to_string_lossy();
        print(&format!(
            "The hooks in {} stay, since other worktrees may need them.\n",
            printable(&file)
        ));
    }
    Ok(())
}
