//! `stopgate trust`.

use std::io::IsTerminal;

use anyhow::Result;

use super::Here;
use super::approval::{self, COPIES_NOTICE, REVIEWER_COST, TESTS_WARNING};
use super::output::print;
use super::selection::TrialConfig;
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
    #[command(flatten)]
    config: TrialConfig,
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
    let config = Config::parse(&arguments.config.chain(here.root(), here)?)?;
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
    let predates_copies = config.checks.iter().any(|check| {
        let tool = &check.tool;
        tool.needs_trust && check.baseline.is_none() && !trust.allows_on_copies(&tool.run)
    });
    if is_trusted && !predates_copies {
        return Ok(());
    }
    if !arguments.yes {
        // A script that only looks at what is trusted is not failed for the question about copies.
        if is_trusted && !std::io::stdin().is_terminal() {
            print("They do not run on a copy until they are trusted again; add --yes.\n");
            return Ok(());
        }
        approval::confirm("Trust them?", "nothing was trusted")?;
    }
    for tool in config.tools().filter(|tool| tool.needs_trust) {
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
        approval::show_detected(
            found,
            here.root(),
            state(trust.allows_detected(found.tool.id)),
        );
    }
    for tool in config.tools() {
        let is_trusted = !tool.needs_trust || trust.allows_command(&tool.run);
        approval::show(&tool.id, state(is_trusted), &tool.run);
    }
    print("\n");
    if !config.checks.is_empty() || !detected.is_empty() {
        print(&format!("{COPIES_NOTICE}{TESTS_WARNING}"));
    }
    if let Some(ready_made) = config.ready_made() {
        let program = ready_made.model.program();
        print(&format!(
            "The reviewer runs your `{program}`. {REVIEWER_COST}\n"
        ));
    }
    are_all_trusted
}
