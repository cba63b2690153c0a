//! Turns that no stop reviewed. Their faults never block; the next stop after an edit tells the
//! user of those that still stand.

use std::path::Path;

use super::verdict::StoppedTurn;
use crate::base::finding::Level;
use crate::base::limits;
use crate::checks::RunContext;
use crate::clients::transcripts::{self, Turns};
use crate::config::Mode;
use crate::gate::Outcome;
use crate::review::INTERRUPTED;
use crate::rules::{gate_changed, lost_work};
use crate::state::Session;
use crate::turn::Turn;
use crate::{change, gate};

/// The kinds of record: how long the transcript was at the last stop that looked back, and the id
/// of the first turn that has edited since.
const CAUGHT_UP: &str = "caught-up";
const EDITED: &str = "edited";

pub fn note_edit(session: &Session, turn_id: Option<&str>) {
    if !session.path(EDITED, "").exists() {
        let _ = session.save(EDITED, "", &turn_id.unwrap_or_default());
    }
}

/// The turns before `current` that were cut off since the last stop that let the agent through.
pub fn before(current: &Turn, transcript: &Path, session: Option<&Session>) -> Vec<Turn> {
    let mut cut_off = Vec::new();
    let earlier = earlier_turns(current, transcript, session);
    let earlier = earlier.into_iter().flatten().map_while(Result::ok);
    for mut turn in earlier.take(limits::EARLIER_TURNS) {
        if turn.is_cut_off {
            transcripts::adopt_subagents(&mut turn, transcript, |_, _| false);
            cut_off.push(turn);
        } else if session.is_none() && turn.has_edit_call() {
            // Without state, assume that the stop of a turn that edited has reviewed the turns
            // before it.
            break;
        }
    }
    cut_off
}

/// The turns before `current` that may have edited with no review, newest first.
fn earlier_turns(current: &Turn, transcript: &Path, session: Option<&Session>) -> Option<Turns> {
    let seen: Option<u64> = session.and_then(|session| session.load(CAUGHT_UP, ""));
    let first_to_edit: Option<String> = session.and_then(|session| session.load(EDITED, ""));
    if first_to_edit
        .as_ref()
        .is_some_and(|id| current.prompt_ids.contains(id))
    {
        return None;
    }
    let mut turns = Turns::open(transcript).ok()?.since(seen.unwrap_or(0));
    turns.next()?.ok()?;
    Some(match seen.is_none() && first_to_edit.is_none() {
        // No hook has seen those turns, and the transcript may be of any size.
        true => turns.within(limits::LOOK_BACK_BYTES),
        false => turns,
    })
}

pub fn note_caught_up(session: &Session, transcript: &Path) {
    let size = transcript.metadata().map_or(0, |file| file.len());
    let _ = session.save(CAUGHT_UP, "", &size);
    session.remove(EDITED, "");
}

/// Adds what the interrupted turns left to `outcome`. A reviewer is not asked about them.
pub fn add_findings(stopped: &StoppedTurn, context: RunContext, outcome: &mut Outcome) {
    let context = RunContext {
        skips_reviewer: true,
        ..context
    };
    for turn in &stopped.interrupted {
        log::debug!("an earlier turn was cut off, so it is reviewed now");
        let parts = change::turn::change(turn, context.session, &stopped.project).parts;
        let mut earlier = gate::review(parts, Mode::Block, Some(context));
        let for_the_user = [lost_work::RULE.id, gate_changed::RULE.id];
        earlier.review.findings.retain(|finding| {
            finding.level == Level::Block || for_the_user.contains(&finding.rule.as_str())
        });
        outcome.unfinished.append(&mut earlier.unfinished);
        outcome.review.add_as_warnings(earlier.review, INTERRUPTED);
    }
}
