//! `stopgate pause`.

use anyhow::{Context, Result, ensure};
use jiff::{Span, SpanRelativeTo, Timestamp};

use super::output::print;
use super::{Here, approval};
use crate::state::Store;
use crate::state::accepted::Acceptance;
use crate::trust::{Pause, Trust};

const EXAMPLES: &str = "\
Commits and `check` are still reviewed. You can pause from Claude Code's `!` prompt. An agent cannot pause.

Examples:
  stopgate pause
  stopgate pause 20m
  stopgate pause --off";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// For how long, such as 20m, 2h or 1d
    #[arg(default_value = "1h")]
    time: String,
    /// End the pause now
    #[arg(long, conflicts_with = "time")]
    off: bool,
}

pub fn run(arguments: &Arguments, here: &Here) -> Result<()> {
    let store = Store::from_environment()?;
    let mut trust = Trust::of(Some(&store), here.root());
    if arguments.off {
        trust.set_pause(None);
        trust.save(&store)?;
        print("The pause has ended, and turns are reviewed again.\n");
        return Ok(());
    }
    // A command from the client's `!` prompt has the client's variables too, but no hook announces it.
    let is_by_agent = approval::is_run_by_agent(&store);
    ensure!(
        !(is_by_agent && store.is_agent_deciding()),
        "the gate was not paused, since only the user can pause it"
    );
    let mut given = Acceptance::now();
    given.is_from_terminal &= !is_by_agent;
    let time = &arguments.time;
    let end = end_of(time).with_context(|| {
        format!("`{time}` is not a length of time; write one such as 20m, 2h or 1d")
    })?;
    trust.set_pause(Some(Pause {
        given,
        until: end.as_millisecond(),
    }));
    trust.save(&store)?;
    print(&format!(
        "No turn is reviewed in this repository for {time}; `stopgate pause --off` ends that.\n"
    ));
    Ok(())
}

fn end_of(time: &str) -> Option<Timestamp> {
    let span: Span = time.parse().ok()?;
    let length = span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
    Timestamp::now()
        .checked_add(length)
        .ok()
        .filter(|_| length.is_positive())
}
