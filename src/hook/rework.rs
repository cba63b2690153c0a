//! The rework loop of one turn: how often it was blocked, and for what it may not be again.

use serde::{Deserialize, Serialize};

use crate::base::finding::{Finding, Level};
use crate::report::messages;
use crate::review::Review;
use crate::state::Session;
use crate::turn::Turn;

const RECORD: &str = "turn";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    blocks: u32,
    /// The findings that block only once, and have.
    told: Vec<Finding>,
}

pub struct Loop<'a> {
    session: Option<&'a Session>,
    key: &'a str,
    record: Record,
    excused: Vec<Finding>,
    /// This turn's earlier reasons, which count too, should the record be lost.
    reasons: Vec<&'a str>,
    /// The turn was sent back before, but nothing says how often.
    is_uncounted: bool,
    /// It was sent back before, and the transcript does not show it.
    needs_record: bool,
}

impl<'a> Loop<'a> {
    pub fn resume(
        session: Option<&'a Session>,
        key: &'a str,
        turn: &'a Turn,
        was_sent_back: bool,
    ) -> Self {
        let stored: Option<Record> = session.and_then(|session| session.load(RECORD, key));
        let is_uncounted = was_sent_back && stored.is_none() && turn.feedback.is_empty();
        let (mut record, reasons) = (
            stored.unwrap_or_default(),
            turn.own_feedback().collect::<Vec<_>>(),
        );
        // Each reason holds its number, so one that is recorded twice still counts once.
        let numbers = reasons.iter().filter_map(|it| {
            crate::base::ascii::re!(r"This is rework (\d+) of")
                .first(it)?
                .parse()
                .ok()
        });
        record.blocks = record
            .blocks
            .max(numbers.max().unwrap_or(reasons.len() as u32));
        Self {
            session,
            key,
            record,
            excused: Vec::new(),
            reasons,
            is_uncounted,
            needs_record: was_sent_back && turn.feedback.is_empty(),
        }
    }

    pub fn blocks(&self) -> u32 {
        self.record.blocks
    }

    /// Lowers to a warning each finding that blocks only once and was left in place.
    pub fn excuse(&mut self, review: &mut Review) {
        let mut told: Vec<_> = self.record.told.iter().collect();
        let mut open: Vec<_> = review
            .findings
            .iter_mut()
            .filter(|it| it.once && it.level == Level::Block)
            .collect();
        // Each told finding excuses one, and the closest match comes first.
        for (same_line, same_text) in [(true, true), (false, true), (true, false)] {
            for finding in open
                .iter_mut()
                .filter(|finding| finding.level == Level::Block)
            {
                let is_it = |old: &&Finding| {
                    let is_in_place = old.path == finding.path
                        && (!same_line || old.line == finding.line)
                        && (!same_text || old.evidence.trim() == finding.evidence.trim());
                    // A command fails as a whole, wherever its finding is put.
                    old.rule == finding.rule && (is_in_place || finding.quotes_output)
                };
                if let Some(index) = told.iter().position(is_it) {
                    told.remove(index);
                    finding.level = Level::Warn;
                    self.excused.push(finding.clone());
                }
            }
        }
        for finding in open.into_iter().filter(|_| self.record.told.is_empty()) {
            let name = format!(" {} [{}]", finding.place(), finding.rule);
            if self.reasons.iter().any(|reason| reason.contains(&name)) {
                finding.level = Level::Warn;
                self.excused.push(finding.clone());
            }
        }
    }

    /// Counts a block and returns its reason, unless the loop has to end.
    pub fn block(&mut self, review: &Review, max_reworks: u32) -> Option<String> {
        if !review.blocks() || self.record.blocks >= max_reworks || self.is_uncounted {
            return None;
        }
        let blocking: Vec<_> = review.blocking().collect();
        let (reason, shown) = messages::reason(&blocking, self.record.blocks + 1, max_reworks);
        let excused = &self.excused;
        let told = blocking[..shown]
            .iter()
            .copied()
            .filter(|it| it.once)
            .chain(excused)
            .cloned()
            .collect();
        let record = Record {
            blocks: self.record.blocks + 1,
            told,
        };
        let is_saved = self
            .session
            .is_some_and(|session| session.save(RECORD, self.key, &record).is_ok());
        // With neither a record nor the transcript to count by, a second block could be one of endless ones.
        if !is_saved && self.needs_record {
            return None;
        }
        self.record = record;
        Some(reason)
    }
}
