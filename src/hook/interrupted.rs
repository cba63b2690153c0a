//! Turns that no stop reviewed. Their faults never block; the next stop after an edit tells the
//! user of those that still stand.

use std::path::Path;

use crate::base::finding::{Finding, Level};
use crate::base::limits;
use crate::clients::transcripts::{self, Turns};
use crate::config::Mode;
use crate::rules::{gate_changed, lost_work};
use crate::state::Session;
use crate::{change, gate};

/// The record of how long the transcript was at the last stop that looked back.
const CAUGHT_UP: &str = "caught-up";

pub fn findings(transcript: &Path, session: Option<&Session>, project: &Path) -> Vec<Finding> {
    let size = transcript.metadata().map_or(0, |file| file.len());
    let seen = session.and_then(|session| session.load(CAUGHT_UP, ""));
    if let Some(session) = session {
        let _ = session.save(CAUGHT_UP, "", &size);
    }
    let mut findings = Vec::new();
    let Ok(turns) = Turns::open(transcript) else {
        return findings;
    };
    let earlier = turns.since(seen.unwrap_or(0)).map_while(Result::ok).skip(1);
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
