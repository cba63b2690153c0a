//! `stopgate accept`.

use std::io::IsTerminal;

use anyhow::{Context, Result};

use super::output::print;
use super::{Here, approval};
use crate::base::show::count;
use crate::report::text;
use crate::state::Store;
use crate::state::accepted::HandOvers;

const EXAMPLES: &str = "\
While their lines stay as they are, accepted findings only warn in this working tree: at a stop,
in `check` and in the commit hook. It does not count when an agent runs it.

Examples:
  stopgate accept
  stopgate accept --yes";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Withdraw every acceptance in this working tree
    #[arg(long, conflicts_with = "yes")]
    revoke: bool,
}

pub fn run(arguments: &Arguments, here: &Here) -> Result<()> {
    let store = Store::from_environment()?;
    let mut hand_overs = HandOvers::of(&store, here.root());
    let outcome = if arguments.revoke {
        hand_overs.reopen_since(0);
        "No finding is accepted here now.".to_owned()
    } else if store.is_agent_accepting() && !std::io::stdin().is_terminal() {
        "Nothing was accepted: that is for the user to do, on a terminal of their own.".to_owned()
    } else {
        accept(&mut hand_overs, arguments.yes)?
    };
    hand_overs.save(&store).with_context(|| {
        let folder = store.folder().display();
        format!("cannot write to {folder}; check its permissions, or set STOPGATE_STATE_DIR")
    })?;
    print(&format!("{outcome}\n"));
    Ok(())
}

fn accept(hand_overs: &mut HandOvers, is_confirmed: bool) -> Result<String> {
    let mut open = hand_overs.open();
    if open.is_empty() {
        return Ok("Nothing that was handed over here is still open.".to_owned());
    }
    for (number, item) in (1..).zip(&open) {
        print(&format!("{number}. {}\n", text::entry(&item.finding)));
    }
    if !is_confirmed {
        approval::confirm("Accept them?", "nothing was accepted")?;
    }
    for item in &mut open {
        item.accepted = Some(jiff::Timestamp::now().as_millisecond());
    }
    Ok(format!("Accepted {}.", count(open.len(), "finding")))
}
