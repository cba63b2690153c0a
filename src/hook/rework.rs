//! The rework loop of one turn: how often the turn was blocked, and which findings may not block it
//! again.
//!
//! For example, a turn deletes a test and breaks a caller. Both findings block. If the agent then
//! fixes only the caller, the deleted test has used up its one block and now warns, so the agent
//! may stop. If the caller stays broken, the turn is blocked up to `max_reworks` times and then
//! handed to the user.
//!
//! The count is in the session's state. Should that be lost, the transcript's rows of feedback
//! are counted, and only the number of the rework is read from them.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::follow_up::BlockedFailures;
use super::verdict::StoppedTurn;
use crate::base::finding::{Finding, Level};
use crate::gate::Outcome;
use crate::report::messages;
use crate::review::{Review, bending};
use crate::state::Session;

const RECORD: &str = "turn";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct ReworkRecord {
    blocks: u32,
    /// The findings that block only once, and have.
    #[serde(rename = "told")]
    spent: Vec<Finding>,
    /// The suppressions, such as `# noqa`, that the turn held when a check first blocked it. `None`
    /// until then.
    #[serde(rename = "silencers")]
    suppressions: Option<Vec<Finding>>,
    by_checks: BlockedFailures,
}

/// How a finding may resemble an earlier one, from the closest likeness on.
#[derive(Clone, Copy)]
enum Likeness {
    Same,
    Shifted,
    Reworded,
}

pub struct ReworkLoop<'a> {
    session: Option<&'a Session>,
    key: &'a str,
    /// The root of the project.
    home: &'a Path,
    record: ReworkRecord,
    excused: Vec<Finding>,
    /// The turn was blocked more often than the record says, so which findings did it is unknown.
    has_lost_spent: bool,
    /// The agent was sent back before, and the transcript does not show it.
    transcript_lacks_blocks: bool,
    /// The state has this turn's count, or shows that stopgate did not block the last stop.
    has_stored_count: bool,
}

impl<'a> ReworkLoop<'a> {
    pub fn resume(session: Option<&'a Session>, stopped: &'a StoppedTurn) -> Self {
        let (key, turn) = (stopped.key.as_str(), &stopped.turn);
        let stored: Option<ReworkRecord> = session.and_then(|session| session.load(RECORD, key));
        // After a stop that stopgate let through, it was another hook that woke or continued the
        // agent.
        let has_stored_count = stored.is_some() || stopped.has_let_through;
        let mut record = stored.unwrap_or_default();
        let has_lost_spent = turn.own_blocks() > record.blocks;
        record.blocks = record.blocks.max(turn.own_blocks());
        let transcript_lacks_blocks = stopped.was_sent_back && turn.feedback.is_empty();
        log::debug!("the turn was blocked {} times before", record.blocks);
        Self {
            session,
            key,
            home: &stopped.home,
            record,
            excused: Vec::new(),
            has_lost_spent,
            transcript_lacks_blocks,
            has_stored_count,
        }
    }

    pub fn blocks(&self) -> u32 {
        self.record.blocks
    }

    /// The findings that blocked once, and were left in.
    pub fn excused(&self) -> &[Finding] {
        &self.excused
    }

    /// Whether one of those would block a commit. A suppression, and a test that no longer runs,
    /// only block a rework.
    pub fn has_left_commit_blocked(&self) -> bool {
        let mut excused = self.excused.iter();
        excused.any(|finding| !finding.silences && finding.rule != bending::ID)
    }

    /// Adds what the reworks did to the checks that had blocked. `edited` has the turn's files.
    pub fn follow_up(&self, review: &mut Review, edited: &[String]) {
        if let Some(session) = self.session {
            let blocked = &self.record.by_checks;
            blocked.follow_up(review, session, self.home, edited);
        }
    }

    /// After a check has blocked, a new suppression such as `# noqa` blocks once.
    pub fn block_new_suppressions(&self, review: &mut Review) {
        let Some(earlier) = &self.record.suppressions else {
            return;
        };
        for finding in review
            .findings
            .iter_mut()
            .filter(|finding| finding.silences)
        {
            if !earlier
                .iter()
                .any(|old| Likeness::Shifted.holds(old, finding))
            {
                (finding.level, finding.once) = (Level::Block, true);
            }
        }
    }

    /// Lowers to a warning each finding that blocks only once and may have done so.
    pub fn excuse(&mut self, review: &mut Review) {
        let mut spent: Vec<_> = self.record.spent.iter().collect();
        for likeness in [Likeness::Same, Likeness::Shifted, Likeness::Reworded] {
            for finding in review
                .findings
                .iter_mut()
                .filter(|finding| finding.once && finding.level == Level::Block)
            {
                // Each spent finding excuses one.
                match spent.iter().position(|old| likeness.holds(old, finding)) {
                    Some(index) => drop(spent.remove(index)),
                    None if self.has_lost_spent => {}
                    None => continue,
                }
                finding.level = Level::Warn;
                self.excused.push(finding.clone());
            }
        }
    }

    /// Counts a block and returns its reason, unless the loop has to end.
    pub fn block(&mut self, outcome: &Outcome) -> Option<String> {
        let (review, max_reworks) = (&outcome.review, outcome.max_reworks);
        let is_uncounted = self.transcript_lacks_blocks && !self.has_stored_count;
        if !review.blocks() || self.record.blocks >= max_reworks || is_uncounted {
            return None;
        }
        let mut by_checks = self.record.by_checks.clone();
        if let Some(session) = self.session {
            if by_checks.are_declined(review, session) {
                log::debug!("the rework changed nothing, so the agent has declined");
                return None;
            }
            by_checks.add(review, session, self.home);
        }
        let blocking = review.at(Level::Block);
        let mut record = ReworkRecord {
            blocks: self.record.blocks + 1,
            spent: self.excused.clone(),
            suppressions: self.record.suppressions.clone(),
            by_checks,
        };
        // A check that has not reported yet, or that stopped early, may still find what has blocked
        // once.
        let unjudged = self.record.spent.iter().filter(|old| {
            outcome.unfinished.contains(&old.rule)
                || old.is_from_check() && !review.has_covered(old)
        });
        record.spent.extend(unjudged.cloned());
        if blocking
            .iter()
            .any(|finding| review.checks.iter().any(|check| check.id == finding.rule))
        {
            let held = review.findings.iter().filter(|finding| finding.silences);
            record
                .suppressions
                .get_or_insert_with(|| held.cloned().collect());
        }
        let reason = messages::reason(&blocking, record.blocks, max_reworks);
        let shown = blocking.into_iter().take(reason.shown);
        record
            .spent
            .extend(shown.filter(|finding| finding.once).cloned());
        let is_saved = self
            .session
            .is_some_and(|session| session.save(RECORD, self.key, &record).is_ok());
        // With neither a record nor the transcript to count by, blocking again could start an
        // endless loop.
        if !is_saved && self.transcript_lacks_blocks {
            return None;
        }
        self.record = record;
        Some(reason.text)
    }
}

impl Likeness {
    fn holds(self, old: &Finding, new: &Finding) -> bool {
        let (same_line, same_text) = (
            old.line == new.line,
            old.evidence.trim() == new.evidence.trim(),
        );
        let is_alike = match self {
            Self::Same => same_line && same_text,
            Self::Shifted => same_text,
            Self::Reworded => same_line,
        };
        let is_same = match &old.failure {
            Some(failure) => failure.matches(new.failure.as_ref()),
            None => old.path == new.path && is_alike,
        };
        old.rule == new.rule && is_same
    }
}
