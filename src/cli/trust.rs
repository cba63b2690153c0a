//! `stopgate trust`.

use std::io::IsTerminal;

use anyhow::{Context, Result, ensure};

use super::Here;
use super::output::{note, print};
use crate::base::show::printable;
use crate::checks::trust::Trust;
use crate::config::Config;
use crate::report::text::STRONG;
use crate::state::Store;

const EXAMPLES: &str = "\
A command that changes needs trust again. In CI, `stopgate check --trust` needs no record.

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
    /// Withdraw the trust in this repository's commands
    #[arg(long, conflicts_with = "yes")]
    revoke: bool,
}

pub fn run(arguments: &Arguments, here: &Here) -> Result<()> {
    let store = Store::from_environment()?;
    let trust = Trust::of(&store, here.root());
    let unwritable = || {
        format!(
            "cannot write to {}; check its permissions, or set STOPGATE_STATE_DIR",
            store.folder().display()
        )
    };
    if arguments.revoke {
        trust.revoke().with_context(unwritable)?;
        print("No command of this repository is trusted now.\n");
        return Ok(());
    }
    let config = Config::on_disk(here.root())?;
    if config.tools().next().is_none() {
        print("The config has no checks and no reviewer, so there is nothing to trust.\n");
        return Ok(());
    }
    print("The config runs these commands, as you, after each change:\n\n");
    // Nothing is redacted or cut here: the user has to see all of what will run.
    for tool in config.tools() {
        let lines: String = tool
            .run
            .trim()
            .split('\n')
            .map(|line| format!("    {}\n", printable(line)))
            .collect();
        print(&format!(
            "  {STRONG}{}{STRONG:#}{}\n{lines}",
            printable(&tool.id),
            if trust.allows(&tool.run) {
                " (trusted)"
            } else {
                ""
            }
        ));
    }
    if config.tools().all(|tool| trust.allows(&tool.run)) {
        return Ok(());
    }
    if !arguments.yes {
        ensure!(
            std::io::stdin().is_terminal(),
            "nothing was trusted, since there is no terminal to ask on; add --yes"
        );
        note("\nTrust them? [y/N]");
        let mut answer = String::new();
        std::io::stdin().read_line(&mut answer)?;
        ensure!(
            matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"),
            "nothing was trusted"
        );
    }
    trust
        .grant(config.tools().map(|tool| tool.run.as_str()))
        .with_context(unwritable)?;
    print("\nTrusted.\n");
    Ok(())
}
