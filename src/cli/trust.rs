//! `stopgate trust`.

use std::io::IsTerminal;

use anyhow::{Result, ensure};

use super::Here;
use super::approval::{self, COPIES_NOTICE, TESTS_WARNING};
use super::output::{note, print};
use crate::checks::inventory::{Detected, Inventory};
use crate::checks::trust::Trust;
use crate::config::Config;
use crate::state::Store;

const EXAMPLES: &str = "\
A command that changes, or a tool that is newly detected, needs trust again. In CI,
`stopgate check --trust` needs no record.

Examples:
  stopgate trust
  stopgate trust --yes
  stopgate trust --revoke";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Withdraw the trust in this repository's commands and detected checks
    #[arg(long, conflicts_with = "yes")]
    revoke: bool,
}

pub fn run(arguments: &Arguments, here: &Here) -> Result<()> {
    let store = Store::from_environment()?;
    let mut trust = Trust::of(&store, here.root());
    if arguments.revoke {
        trust.revoke();
        trust.save()?;
        print("No command of this repository is trusted now.\n");
        return Ok(());
    }
    let config = Config::on_disk(here.root())?;
    let mut detected = Vec::new();
    if config.detects || trust.detects() {
        detected = Inventory::of(here.root(), &config)?.detected;
        detected.retain(|found| !trust.has_declined(found.tool.id));
    }
    if config.tools().next().is_none() && detected.is_empty() {
        print("There are no checks and no reviewer, so there is nothing to trust.\n");
        return Ok(());
    }
    let is_trusted = show(&config, &detected, &trust, here);
    let predates_copies = config
        .checks
        .iter()
        .any(|check| check.baseline.is_none() && !trust.allows_on_copies(&check.tool.run));
    if is_trusted && !predates_copies {
        return Ok(());
    }
    if !arguments.yes {
        // A script that only looks at what is trusted is not failed for the question about copies.
        if is_trusted && !std::io::stdin().is_terminal() {
            print("They do not run on a copy until they are trusted again; add --yes.\n");
            return Ok(());
        }
        confirm()?;
    }
    for tool in config.tools() {
        trust.grant(&tool.run);
    }
    for found in &detected {
        trust.grant_tool(found.tool.id);
    }
    trust.save()?;
    print("\nTrusted.\n");
    Ok(())
}

/// Returns whether all of them are trusted already.
fn show(config: &Config, detected: &[Detected], trust: &Trust, here: &Here) -> bool {
    print("These commands run after each change:\n\n");
    let mut are_all_trusted = true;
    let mut state = |is_trusted: bool| {
        are_all_trusted &= is_trusted;
        if is_trusted { " (trusted)" } else { "" }
    };
    for found in detected {
        approval::show_detected(found, here.root(), state(trust.allows_tool(found.tool.id)));
    }
    for tool in config.tools() {
        approval::show(&tool.id, state(trust.allows(&tool.run)), &tool.run);
    }
    print(&format!("\n{COPIES_NOTICE}{TESTS_WARNING}"));
    are_all_trusted
}

fn confirm() -> Result<()> {
    ensure!(
        std::io::stdin().is_terminal(),
        "nothing was trusted, since there is no terminal to ask on; add --yes"
    );
    note("\nTrust them? [y/N]");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    let answer = answer.trim().to_lowercase();
    ensure!(
        matches!(answer.as_str(), "y" | "yes"),
        "nothing was trusted"
    );
    Ok(())
}
