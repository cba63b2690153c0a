//! `stopgate accept`.

use anyhow::{Result, ensure};

use super::output::print;
use super::{Here, approval};
use crate::base::show::count;
use crate::report::text;
use crate::state::Store;
use crate::state::accepted::{Acceptance, HandOvers};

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
        hand_overs
            .items
            .iter_mut()
            .for_each(|item| item.accepted = None);
        "No finding is accepted here now.".to_owned()
    } else {
        ensure!(
            !approval::is_run_by_agent(&store),
            "nothing was accepted: that is for the user to do, on a terminal of their own"
        );
        accept(&mut hand_overs, arguments.yes)?
    };
    hand_overs
        .save(&store)
        .map_err(|error| store.write_error(error))?;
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
        item.accepted = Some(Acceptance::now());
    }
    Ok(format!("Accepted {}.", count(open.len(), "finding")))
}
