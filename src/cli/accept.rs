//! `stopgate accept`.

use anyhow::{Result, ensure};

use super::output::print;
use super::{Here, approval};
use crate::base::show::count;
use crate::report::text;
use crate::state::Store;
use crate::state::accepted::{Acceptance, HandOvers, HandedOver};

const EXAMPLES: &str = "\
An accepted finding only warns in this working tree, for as long as its line stays as it is.
The command has no effect when an agent runs it.

Examples:
  stopgate accept
  stopgate accept 2 src/cart.ts:14 --yes";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Only these findings, each by its number in the list, its file, or its FILE:LINE
    #[arg(value_name = "FINDING", conflicts_with = "revoke")]
    findings: Vec<String>,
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
            "nothing was accepted, since only the user can accept findings, in a terminal of their own"
        );
        accept(&mut hand_overs, arguments)?
    };
    hand_overs
        .save(&store)
        .map_err(|error| store.write_error(error))?;
    print(&format!("{outcome}\n"));
    Ok(())
}

fn accept(hand_overs: &mut HandOvers, arguments: &Arguments) -> Result<String> {
    let mut open = Vec::from_iter((1..).zip(hand_overs.open()));
    if open.is_empty() {
        return Ok("No finding is waiting to be accepted.".to_owned());
    }
    let is_named = |name: &String, (number, item): &(usize, &mut HandedOver)| {
        [
            number.to_string(),
            item.finding.place(),
            item.finding.path.clone(),
        ]
        .contains(name)
    };
    for name in &arguments.findings {
        ensure!(
            open.iter().any(|item| is_named(name, item)),
            "nothing was accepted, since no open finding is `{name}`; `stopgate accept` lists them"
        );
    }
    let names = &arguments.findings;
    open.retain(|item| names.is_empty() || names.iter().any(|name| is_named(name, item)));
    for (number, item) in &open {
        print(&format!("{number}. {}\n", text::entry(&item.finding)));
    }
    if !arguments.yes {
        approval::confirm("Accept them?", "nothing was accepted")?;
    }
    for (_, item) in &mut open {
        item.accepted = Some(Acceptance::now());
    }
    Ok(format!("Accepted {}.", count(open.len(), "finding")))
}
