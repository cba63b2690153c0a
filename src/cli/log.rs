//! `stopgate log`.

use anyhow::{Context, Result};

use super::Here;
use super::output::Format;
use crate::report::{summary, verdicts};
use crate::state::Store;
use crate::state::log::Entry;

const EXAMPLES: &str = "\
Examples:
  stopgate log
  stopgate log --last
  stopgate log 3f9a1c07
  stopgate log --summary --format json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Show this turn in full
    #[arg(group = "view")]
    id: Option<String>,
    /// Show in full the last turn that edited or said anything
    #[arg(long, group = "view")]
    last: bool,
    /// Count by rule what was fixed and what was handed over
    #[arg(long, group = "view")]
    summary: bool,
    /// How many turns to list
    #[arg(short = 'n', long, value_name = "N", default_value_t = 20)]
    limit: usize,
    /// Every repository, and not only this one
    #[arg(long)]
    all: bool,
    /// How to print it
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(arguments: &Arguments, here: &Here) -> Result<()> {
    let project = (!arguments.all && arguments.id.is_none()).then(|| here.root());
    let mut turns = Store::from_environment()?.logged_turns(project)?;
    let report =
        if arguments.summary {
            summary::render(&turns)
        } else if let Some(id) = &arguments.id {
            let turn = turns
                .iter()
                .find(|turn| !id.is_empty() && turn.last().turn.starts_with(id));
            verdicts::full(turn.with_context(|| {
                format!("the log has no turn `{id}`; `stopgate log` lists the ids")
            })?)
        } else if arguments.last {
            let turn = turns
                .iter()
                .find(|turn| turn.stops().iter().any(is_eventful));
            verdicts::full(turn.context(
                "the log has no reviewed turn here; `stopgate doctor` shows whether the gate runs",
            )?)
        } else {
            turns.truncate(arguments.limit);
            verdicts::list(&turns, arguments.all)
        };
    arguments.format.print(&report);
    Ok(())
}

fn is_eventful(stop: &Entry) -> bool {
    !stop.files.is_empty() || stop.message.is_some()
}
