//! Works out which lines of which files a turn changed, apart from what the user, git and other
//! programs changed meanwhile.
//!
//! 1. `plan` lists, for each file, the calls that wrote it, each with its snapshot or transcript record.
//! 2. `resolve` finds the file's text before and after each of those calls.
//! 3. `weave` follows each line through those texts to the file on disk.
//!
//! `attributor` runs the last two steps for every file. If the authorship of some lines is
//! uncertain, it runs twice: once without those lines and once with them.

mod afterwards;
mod attributor;
mod authored;
mod beginning;
pub mod edits;
mod plan;
mod reflow;
mod resolve;
mod step;
mod undone;
mod weave;
mod writes;

use std::path::Path;

pub use afterwards::Afterwards;
pub use attributor::TurnChange;

use self::attributor::Attributor;
use self::beginning::Beginning;
use self::plan::Plan;
use self::resolve::Certainty;
use crate::project::places::Places;
use crate::state::Session;
use crate::turn::Turn;

/// The change of a turn that has just ended, as it stands on disk.
pub fn change(turn: &Turn, session: Option<&Session>, project: &Path) -> TurnChange {
    attribute(turn, session, project, None)
}

/// The change of an earlier turn, as far as its transcript and its snapshots prove it.
pub fn past_change(
    turn: &Turn,
    session: Option<&Session>,
    project: &Path,
    afterwards: &mut Afterwards,
) -> TurnChange {
    attribute(turn, session, project, Some(afterwards))
}

fn attribute(
    turn: &Turn,
    session: Option<&Session>,
    project: &Path,
    afterwards: Option<&mut Afterwards>,
) -> TurnChange {
    if turn.calls.is_empty() && !turn.has_damaged_call {
        log::debug!("the turn has no call that can write");
        return TurnChange::default();
    }
    let places = Places::new(project);
    let mut plan = Plan::of(turn, session, &places);
    let beginning = Beginning::of(turn, plan.commits);
    if afterwards.is_none() {
        plan.expand_folders(&beginning, &places);
    }
    let attributor =
        |certainty| Attributor::new(turn, session, &places, &plan, &beginning, certainty);
    let is_past = afterwards.is_some();
    // A hand-written transcript is trusted, so its doubtful writes count as certain.
    let mut proven = attributor(if turn.is_recorded {
        Certainty::Proven
    } else {
        Certainty::Possible
    });
    proven.resolve_files(afterwards);
    let has_doubt = proven.has_doubt();
    let mut change = proven.finish();
    if has_doubt && !is_past {
        log::debug!("a part of the change may be someone else's, so it is read again with that");
        let mut possible = attributor(Certainty::Possible);
        possible.resolve_files(None);
        change.add_doubt(possible.finish());
    }
    change
}
