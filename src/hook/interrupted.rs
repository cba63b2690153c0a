//! Turns that no stop reviewed. Their faults never block; the next stop after an edit tells the
//! user of those that still stand.

use std::path::Path;

use super::verdict::StoppedTurn;
use crate::base::finding::{Finding, Level};
use crate::base::limits;
use crate::clients::transcripts::{self, Turns};
use crate::config::Mode;
use crate::rules::{gate_changed, lost_work};
use crate::state::Session;
use crate::turn::Turn;
use crate::{change, gate};

/// The kinds of record: how long the transcript was at the last stop that looked back, and the id of
/// the first turn that has edited since.
const CAUGHT_UP: &str = "caught-up";
const EDITED: &str = "edited";

pub fn note_edit(session: &Session, turn_id: Option<&str>) {
    if !session.path(EDITED, "").exists() {
        let _ = session.save(EDITED, "", &turn_id);
    }
}

/// The turns before `current` that may have edited with no review, newest first.
fn earlier_turns(transcript: &Path, current: &Turn, session: Option<&Session>) -> Option<Turns> {
    let seen: Option<u64> = session.and_then(|session| session.load(CAUGHT_UP, ""));
    let edited: Option<Option<String>> = session.and_then(|session| session.load(EDITED, ""));
    if let Some(session) = session {
        let size = transcript.metadata().map_or(0, |file| file.len());
        let _ = session.save(CAUGHT_UP, "", &size);
        session.remove(EDITED, "");
    }
    if matches!(&edited, Some(Some(id)) if current.prompt_ids.contains(id)) {
        return None;
    }
    let mut turns = Turns::open(transcript).ok()?.since(seen.unwrap_or(0));
    turns.next()?.ok()?;
    Some(match seen.is_none() && edited.is_none() {
        // No hook has seen those turns, and the transcript may be of any size.
        true => turns.within(limits::LOOK_BACK_BYTES),
        false => turns,
    })
}

pub fn findings(stopped: &StoppedTurn, session: Option<&Session>) -> Vec<Finding> {
    let (transcript, project) = (&stopped.file, &stopped.project);
    let mut findings = Vec::new();
    let earlier = earlier_turns(transcript, &stopped.turn, session);
    let earlier = earlier.into_iter().flatten().map_while(Result::ok);
    for mut turn in earlier.take(limits::EARLIER_TURNS) {
        if !turn.is_cut_off {
            // With no state to ask, the stop of a turn that edited is taken to have looked back.
            match session.is_none() && turn.has_edit_call() {
                true => break,
                false => continue,
            }
        }
        log::debug!("an earlier turn was cut off, so it is reviewed now");
        transcripts::adopt_subagents(&mut turn, transcript, |_, _| false);
        let parts = change::turn::change(&turn, session, project).parts;
        let review = gate::review(parts, Mode::Block, None).review;
        let for_the_user = [lost_work::RULE.id, gate_changed::RULE.id];
        let matters = |finding: &Finding| {
            finding.level == Level::Block || for_the_user.contains(&finding.rule.as_str())
        };
        findings.extend(review.findings.into_iter().filter(matters));
    }
    for finding in &mut findings {
        finding.level = Level::Warn;
        finding.message += " (from an earlier turn, which was interrupted)";
    }
    findings
}
