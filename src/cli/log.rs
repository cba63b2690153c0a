//! `stopgate log`.

use anyhow::{Context, Result};
use jiff::{Span, SpanRelativeTo, Timestamp};

use super::Here;
use super::output::Format;
use crate::relocation;
use crate::report::{summary, verdicts};
use crate::state::accepted::{HandOvers, HandedOver};
use crate::state::log::{Entry, LoggedTurn};
use crate::state::{Collection, Store};

const EXAMPLES: &str = "\
Examples:
  stopgate log
  stopgate log --last
  stopgate log 3f9a1c07
  stopgate log --summary --since 7d";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Show this turn in full
    #[arg(group = "view")]
    id: Option<String>,
    /// Show in full the last turn that edited or said anything
    #[arg(long, group = "view")]
    last: bool,
    /// Count by rule what was fixed, silenced, accepted and handed over, and the time in checks
    #[arg(long, group = "view")]
    summary: bool,
    /// Only turns since then: an age such as 30m, 12h, 7d or 2w, a date in UTC, or an RFC 3339 time
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Timestamp>,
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
    let store = Store::from_environment()?;
    let is_local = !arguments.all && arguments.id.is_none();
    let roots = is_local.then(|| relocation::all_roots(&store, here.root()));
    let mut turns = store.logged_turns(roots.as_deref())?;
    if let Some(since) = arguments.since {
        turns.retain(|turn| turn.last().time.parse().is_ok_and(|time| since <= time));
    }
    let report = if arguments.summary {
        summary::render(&turns, &accepted(&store))
    } else if let Some(id) = &arguments.id {
        verdicts::full(with_id(&turns, id)?)
    } else if arguments.last {
        verdicts::full(last_eventful(&turns)?)
    } else {
        turns.truncate(arguments.limit);
        verdicts::list(&turns, arguments.all)
    };
    arguments.format.print(&report);
    Ok(())
}

fn moment(text: &str) -> Result<Timestamp> {
    if let Ok(age) = text.parse::<Span>() {
        let age = age.to_duration(SpanRelativeTo::days_are_24_hours());
        let age = age.ok().context("give the age in weeks, days or hours")?;
        return Ok(Timestamp::now().checked_sub(age.abs())?);
    }
    let time = text.parse().or_else(|_| format!("{text}T00:00Z").parse());
    time.ok()
        .context("write an age such as 7d, or a date such as 2026-01-31")
}

fn accepted(store: &Store) -> Vec<HandedOver> {
    let records = store.load_all::<HandOvers>(Collection::Accepted);
    let items = records.into_iter().flat_map(|record| record.items);
    items.filter(|item| item.accepted.is_some()).collect()
}

fn with_id<'t>(turns: &'t [LoggedTurn], id: &str) -> Result<&'t LoggedTurn> {
    let mut turns = turns.iter();
    turns
        .find(|turn| !id.is_empty() && turn.last().turn.starts_with(id))
        .with_context(|| format!("the log has no turn `{id}`; `stopgate log` lists the ids"))
}

fn last_eventful(turns: &[LoggedTurn]) -> Result<&LoggedTurn> {
    let mut turns = turns.iter();
    turns
        .find(|turn| turn.stops().iter().any(is_eventful))
        .context("the log has no reviewed turn here; `stopgate doctor` shows whether the gate runs")
}

fn is_eventful(stop: &Entry) -> bool {
    !stop.files.is_empty() || stop.message.is_some()
}
