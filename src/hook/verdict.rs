//! From the review of a turn that has stopped to the reply, the rework count and the log.
//!
//! The stop hook comes here, and so does the worker that it leaves slow checks to.

use std::path::PathBuf;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::background::activity::Activity;
use super::background::side_effects;
use super::rework::ReworkLoop;
use super::{Hook, hand_over, interrupted, standing};
use crate::base::finding::{Finding, Level, Unchecked};
use crate::change::config_chain::ConfigChain;
use crate::change::{self, ChangeSet, FileChange, Part};
use crate::checks::{Pace, Progress, RunContext};
use crate::clients::payload::Reply;
use crate::config::Mode;
use crate::gate::{self, Outcome};
use crate::report::{messages, text};
use crate::review::{Review, SIDE_EFFECT};
use crate::state::Session;
use crate::state::log::{Entry, Verdict};
use crate::turn::Turn;

/// The kind of record that notes what the user has been told in a session.
const SAID: &str = "said";

/// A turn at one of its stops.
#[derive(Serialize, Deserialize)]
pub struct StoppedTurn {
    pub turn: Turn,
    /// Names the turn, and the agent or subagent whose it is.
    pub key: String,
    pub is_subagents: bool,
    /// The turns before it that no stop has reviewed.
    pub interrupted: Vec<Turn>,
    /// The folder that the agent started in, and the root of its project.
    pub project: PathBuf,
    pub home: PathBuf,
    /// The transcript or the journal.
    pub file: PathBuf,
    pub was_sent_back: bool,
    /// The state shows that stopgate did not block the agent's last stop.
    pub has_let_through: bool,
}

/// The log entry and the messages of one stop.
#[derive(Default, Serialize, Deserialize)]
pub struct Notes {
    pub entry: Entry,
    /// The message for the user, if the agent is not blocked.
    pub paragraphs: Vec<String>,
    /// Set when the stop is answered twice, at once and when its checks end. It keeps the second
    /// answer from repeating the first.
    pub late_id: Option<String>,
}

pub struct Judge<'a> {
    pub hook: &'a Hook,
    pub session: Option<&'a Session>,
    pub notes: Notes,
    /// The stop has been answered already, so the transcript may have gone on.
    pub is_late: bool,
    started: Instant,
}

/// A review whose findings' levels take the turn's earlier blocks into account.
pub struct Reviewed<'a> {
    pub outcome: Outcome,
    rework: ReworkLoop<'a>,
}

impl StoppedTurn {
    pub fn change(&self, session: Option<&Session>) -> Vec<Part> {
        let mut parts = change::turn::change(&self.turn, session, &self.project).parts;
        // A subagent shares its parent's prompt, so the parent's stop reports the side effects.
        let session = session.filter(|_| !self.is_subagents);
        let mut rewritten = session.map_or(Vec::new(), |own| {
            side_effects::of(&self.turn, own, &self.home)
        });
        if let Some(own) = parts.iter().find(|part| part.change.root == self.home) {
            rewritten.retain(|file| own.widest().file_ever_at(&file.path).is_none());
        }
        self.widen(&mut parts, rewritten, SIDE_EFFECT);
        parts
    }

    /// The paths in the agent's own project that the turn or its commands have changed.
    pub fn edited_paths(&self, parts: &[Part]) -> Vec<String> {
        let own = parts.iter().filter(|part| part.change.root == self.home);
        let files = own.flat_map(|part| &part.widest().files);
        let mut paths =
            Vec::from_iter(files.flat_map(|file| [file.path.clone(), file.old_path().to_owned()]));
        paths.dedup();
        paths
    }

    /// Lets the checks of the agent's own project see `files` too.
    pub fn widen(&self, parts: &mut Vec<Part>, files: Vec<FileChange>, remark: &'static str) {
        if files.is_empty() {
            return;
        }
        if parts.iter().all(|part| part.change.root != self.home) {
            let config = ConfigChain::on_disk(&self.home);
            parts.push(Part::new(ChangeSet::none(&self.home), config));
        }
        if let Some(own) = parts.iter_mut().find(|part| part.change.root == self.home) {
            own.widen(files, remark, self.turn.started);
        }
    }
}

impl<'a> Judge<'a> {
    pub fn new(hook: &'a Hook, session: Option<&'a Session>, notes: Notes) -> Self {
        Self {
            hook,
            session,
            notes,
            is_late: false,
            started: Instant::now(),
        }
    }

    /// Drops the messages that the stop has already shown, and has this answer logged as a further
    /// entry.
    pub fn note_that_stop_has_answered(&mut self) {
        self.is_late = true;
        self.notes.paragraphs.clear();
        self.notes.entry.time = format!("{:.3}", jiff::Timestamp::now());
    }

    pub fn review(
        &self,
        stopped: &'a StoppedTurn,
        parts: Vec<Part>,
        pace: Pace,
        progress: Option<Progress>,
    ) -> Reviewed<'a> {
        let mut rework = ReworkLoop::resume(self.session, stopped);
        let mode = self.hook.mode.as_ref().copied().unwrap_or(Mode::Block);
        let context = RunContext {
            store: self.hook.store.as_ref(),
            session: self.session,
            trusts_all: false,
            progress,
            is_rework: rework.blocks() > 0,
            turn: Some(&self.notes.entry.turn),
            pace,
            last_write: self.session.and_then(Activity::last_write),
            skips_reviewer: false,
        };
        let edited = stopped.edited_paths(&parts);
        let mut outcome = gate::review(parts, mode, Some(context));
        rework.follow_up(&mut outcome.review, &edited);
        if mode == Mode::Block {
            rework.block_new_suppressions(&mut outcome.review);
        }
        outcome.review.settle(mode);
        rework.excuse(&mut outcome.review);
        interrupted::add_findings(stopped, context, &mut outcome);
        Reviewed { outcome, rework }
    }

    /// `reason` is what [`Reviewed::block`] gave, if the agent is sent back.
    pub fn conclude(&mut self, stopped: &StoppedTurn, reviewed: Reviewed, reason: Option<&str>) {
        let Reviewed { outcome, rework } = reviewed;
        let mut review = outcome.review;
        // A "not checked" notice is shown once in a session. A block shows none, so it does not
        // mark one as shown.
        let is_news = |entry: &Unchecked| reason.is_none() && self.is_first_time(&entry.reason);
        let (news, only_logged): (Vec<_>, Vec<_>) =
            outcome.omissions.into_iter().partition(is_news);
        review.unchecked.extend(news);
        let is_let_through = reason.is_none();
        let mut reminder = None;
        if let Some(session) = self.session.filter(|_| is_let_through) {
            self.leave_to_user(session, &review, &rework, stopped);
            reminder = standing::update(session, &review, &stopped.home);
        }
        let mut paragraphs = Vec::new();
        if let Err(error) = &self.hook.mode {
            paragraphs.push(error.to_string());
        }
        for error in &outcome.config_errors {
            paragraphs.push(format!(
                "{error}\nUntil that is fixed, only the built-in rules run."
            ));
        }
        let mut news = self.unreported(&review);
        // Inside a rework, a warning is shown even if the agent announced the change itself.
        news.findings
            .retain(|finding| !finding.is_announced || rework.blocks() > 0);
        paragraphs.extend(messages::for_user(&news, rework.blocks()));
        if !review.unlisted.is_empty() {
            paragraphs.push(messages::unlisted(review.unlisted.len()));
        }
        paragraphs
            .extend(reminder.filter(|_| self.is_main_agent() && outcome.unfinished.is_empty()));
        if !review.blocks() && rework.has_left_commit_blocked() {
            paragraphs.push(messages::LEFT_IN.to_owned());
        }
        paragraphs.retain(|paragraph| self.is_unreported(paragraph));
        self.notes.paragraphs.extend(paragraphs);
        review.unchecked.extend(only_logged);
        let is_whole =
            outcome.unfinished.is_empty() && review.checks.iter().all(|check| !check.seen.has_gap);
        self.notes.entry.verdict = match (is_let_through, review.blocks()) {
            (false, _) => Verdict::Block,
            (true, true) => Verdict::HandOver,
            (true, false) if is_whole => Verdict::Allow,
            (true, false) => Verdict::Unchecked,
        };
        self.fill_entry(review, rework.blocks());
        // The checks have read the `.env` files of every folder, so more secrets are known now.
        self.notes.entry.prompt = stopped.turn.title();
    }

    fn is_main_agent(&self) -> bool {
        self.notes.entry.subagent.is_none()
    }

    /// Saves the findings that still block a commit, so that the user can accept them.
    fn leave_to_user(
        &self,
        session: &Session,
        review: &Review,
        rework: &ReworkLoop,
        stopped: &StoppedTurn,
    ) {
        let is_left = |finding: &&Finding| {
            let is_excused = rework.excused().contains(finding);
            finding.level == Level::Block || finding.is_proven_by_check || is_excused
        };
        let left = Vec::from_iter(review.listed_and_unlisted().filter(is_left));
        hand_over::offer(
            session.store(),
            &self.notes.entry.turn,
            &stopped.project,
            left,
        );
        if self.is_main_agent() && !self.is_late {
            interrupted::note_caught_up(session, &stopped.file);
        }
    }

    /// The part of a review that the other answer to this stop has not shown.
    fn unreported(&self, review: &Review) -> Review {
        let (mut findings, mut unchecked) = (review.findings.clone(), review.unchecked.clone());
        findings.retain(|finding| self.is_unreported(&text::headline(finding)));
        unchecked.retain(|entry| self.is_unreported(&text::gap(entry)));
        Review {
            findings,
            unchecked,
            ..Review::default()
        }
    }

    fn is_unreported(&self, topic: &str) -> bool {
        let id = self.notes.late_id.as_ref();
        id.is_none_or(|id| self.is_first_time(&format!("{id} {topic}")))
    }

    /// Records that the user is shown `topic` in this session, and returns whether that is new.
    pub fn is_first_time(&self, topic: &str) -> bool {
        self.session
            .is_none_or(|session| session.save_once(SAID, topic, &true).unwrap_or(true))
    }

    fn fill_entry(&mut self, review: Review, reworks: u32) {
        let entry = &mut self.notes.entry;
        entry.reworks = reworks;
        entry.files = review.files;
        entry.findings = review.findings;
        entry.unchecked = review.unchecked;
        entry.dropped = review.dropped;
        entry.checks = review.checks;
    }

    pub fn fail(&mut self, cause: &str) {
        self.notes.entry.verdict = Verdict::Error;
        let paragraph = format!("this turn was not reviewed: {cause}");
        self.notes.paragraphs.push(paragraph);
    }

    /// Logs the stop. With a `reason`, the agent is sent back.
    pub fn reply(mut self, reason: Option<String>) -> Reply {
        let reply = match reason {
            Some(reason) => Reply::Block(reason),
            None => {
                self.pass_on_notices();
                let message = messages::message(&self.notes.paragraphs);
                self.notes.entry.message.clone_from(&message);
                message.map_or(Reply::Allow, Reply::Tell)
            }
        };
        if let Some(store) = &self.hook.store {
            self.notes.entry.milliseconds = self.started.elapsed().as_millis() as u64;
            // The verdict stands whether or not it can be logged.
            let _ = store.append(self.notes.entry);
            store.prune();
        }
        reply
    }

    /// The user does not see what a subagent's stop says, so the parent's stop repeats it.
    fn pass_on_notices(&mut self) {
        let (Some(session), paragraphs) = (self.session, &mut self.notes.paragraphs) else {
            return;
        };
        match &self.notes.entry.subagent {
            None if self.is_late => {}
            None => paragraphs.extend(session.take_notices()),
            Some(_) if paragraphs.is_empty() => {}
            Some(id) => drop(session.leave_notice(
                id,
                &format!("in a subagent's work, {}", paragraphs.join("\n")),
            )),
        }
    }
}

impl Reviewed<'_> {
    pub fn has_reworks_left(&self) -> bool {
        self.rework.blocks() < self.outcome.max_reworks
    }

    /// Counts a block and returns its reason, unless nothing blocks or the loop has to end.
    pub fn block(&mut self) -> Option<String> {
        let outcome = &self.outcome;
        self.rework.block(outcome)
    }
}
