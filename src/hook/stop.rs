//! The answer to the stop of an agent or a subagent.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, bail};

use super::reading::{self, Reading};
use super::recorder::Recorder;
use super::rework::Loop;
use super::{Hook, hand_over, interrupted};
use crate::base::finding::{Finding, Level, Unchecked};
use crate::base::hash;
use crate::base::show::shorten;
use crate::change::{self, Part};
use crate::checks::RunContext;
use crate::clients;
use crate::clients::payload::{self, Received, Reply};
use crate::config::Mode;
use crate::gate;
use crate::report::messages;
use crate::review::Review;
use crate::state::Session;
use crate::state::log::{Entry, Verdict};
use crate::turn::Turn;

/// The kinds of record that stops keep in a session.
const OWNER: &str = "owner";
const SAID: &str = "said";

/// An id comes from outside, and the log keeps this much of it.
const ID_CHARS: usize = 200;

/// Where and for whom an agent stops.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub hook: &'a Hook,
    pub received: &'a Received,
    pub event: &'a payload::Stop,
    pub session: Option<&'a Session>,
    pub recorder: Option<&'a Recorder<'a>>,
    pub cwd: &'a Path,
    /// The root of the project.
    pub home: &'a Path,
}

struct Stop<'a> {
    site: Site<'a>,
    subagent: Option<&'a str>,
    entry: Entry,
    /// For the user, should the agent be let through.
    paragraphs: Vec<String>,
}

enum Decision {
    LetThrough,
    Block(String),
    /// It is not this process's business: nothing is said or logged.
    Ignore,
}

pub fn answer(site: Site) -> Reply {
    let started = Instant::now();
    let mut stop = Stop::new(site);
    let decision = stop.decide().unwrap_or_else(|error| {
        stop.entry.verdict = Verdict::Error;
        stop.paragraphs
            .push(format!("this turn was not reviewed: {error:#}"));
        Decision::LetThrough
    });
    if stop.entry.verdict != Verdict::Error {
        reading::note_reviewed(&site);
    }
    let reply = match decision {
        Decision::Ignore => return Reply::Allow,
        Decision::Block(reason) => Reply::Block(reason),
        Decision::LetThrough => {
            stop.pass_on_notices();
            stop.entry.message = messages::message(&stop.paragraphs);
            stop.entry.message.clone().map_or(Reply::Allow, Reply::Tell)
        }
    };
    if let Some(recorder) = site.recorder {
        recorder.note_stop(matches!(reply, Reply::Block(_)));
    }
    if let Some(store) = &site.hook.store {
        store.note_agent_call_ended();
        stop.entry.milliseconds = started.elapsed().as_millis() as u64;
        // The verdict stands whether or not it can be logged.
        let _ = store.append(stop.entry);
        store.prune();
    }
    reply
}

/// What the log shows a turn under.
fn logged_turn_id(key: &str) -> String {
    hash(key.as_bytes())[..8].to_owned()
}

impl<'a> Stop<'a> {
    fn new(site: Site<'a>) -> Self {
        let payload = &site.received.payload;
        let subagent = payload.subagent.as_deref();
        let time = format!("{:.3}", jiff::Timestamp::now());
        let entry = Entry {
            // Until the transcript names the turn, the stop is one of its own.
            turn: logged_turn_id(&format!("{time}:{}", std::process::id())),
            time,
            project: site.home.to_string_lossy().into_owned(),
            session: shorten(&payload.session, ID_CHARS),
            subagent: subagent.map(|id| shorten(id, ID_CHARS)),
            ..Entry::default()
        };
        Self {
            site,
            subagent,
            entry,
            paragraphs: Vec::new(),
        }
    }

    fn decide(&mut self) -> Result<Decision> {
        let Received { client, payload } = self.site.received;
        let Some(client) = *client else {
            if !self.is_first_time("client") {
                return Ok(Decision::Ignore);
            }
            bail!(
                "this client is not supported, only {} are; `stopgate check --worktree` reviews its changes",
                clients::names()
            );
        };
        if self
            .site
            .recorder
            .is_some_and(|recorder| !recorder.is_first_to_hear())
        {
            log::debug!("another installation answers this stop");
            return Ok(Decision::Ignore);
        }
        let Reading {
            mut turn,
            file,
            notices,
        } = reading::read(&self.site, client)?;
        self.paragraphs.extend(notices);
        let key = format!("{}:{}", self.subagent.unwrap_or_default(), turn.key);
        self.entry.turn = logged_turn_id(&format!("{}:{key}", self.entry.session));
        self.entry.prompt = turn.title();

        let project = self.project_of(&turn);
        turn.cwd.get_or_insert_with(|| self.site.cwd.to_owned());
        turn.prompt_ids.extend(payload.turn_id.clone());
        let parts = change::turn::change(&turn, self.site.session, &project).parts;
        if parts.is_empty() {
            return Ok(Decision::LetThrough);
        }
        if payload.fingerprint.is_none() && !self.claim(&key) {
            log::debug!("another installation reviews this turn");
            return Ok(Decision::Ignore);
        }
        if let Some(store) = &self.site.hook.store {
            hand_over::undo_agents_decisions(store, &turn, &parts);
        }
        let rework = Loop::resume(
            self.site.session,
            &key,
            &turn,
            self.site.event.was_sent_back || turn.lacks_start,
            self.site
                .recorder
                .is_some_and(|recorder| recorder.has_let_through()),
        );
        let decision = self.review(parts, rework, &project, &file);
        // The checks have read the `.env` files of every folder, so more secrets are known now.
        self.entry.prompt = turn.title();
        Ok(decision)
    }

    fn project_of(&self, turn: &Turn) -> PathBuf {
        let started_in = turn.cwd.clone().filter(|folder| folder.is_dir());
        let named = self.site.received.payload.project.clone();
        named.or(started_in).unwrap_or(self.site.cwd.to_owned())
    }

    fn review(
        &mut self,
        parts: Vec<Part>,
        mut rework: Loop,
        project: &Path,
        transcript: &Path,
    ) -> Decision {
        let hook = self.site.hook;
        let mode = hook.mode.as_ref().copied().unwrap_or_else(|error| {
            self.paragraphs.push(error.to_string());
            Mode::Block
        });
        let context = RunContext {
            store: hook.store.as_ref(),
            session: self.site.session,
            trusts_all: false,
            progress: None,
            is_rework: rework.blocks() > 0,
            turn: Some(&self.entry.turn),
        };
        let outcome = gate::review(parts, mode, Some(context));
        for error in &outcome.config_errors {
            self.paragraphs.push(format!(
                "{error}\nUntil that is mended, only the built-in rules run."
            ));
        }
        let mut review = outcome.review;
        if mode == Mode::Block {
            rework.raise_silencers(&mut review);
        }
        rework.excuse(&mut review);
        let reason = rework.block(&review, outcome.max_reworks);
        // A stop that blocks tells the user nothing, so it does not use up the one telling.
        let is_news = |entry: &Unchecked| reason.is_none() && self.is_first_time(&entry.reason);
        let (news, only_logged): (Vec<_>, Vec<_>) =
            outcome.omissions.into_iter().partition(is_news);
        review.unchecked.extend(news);
        if reason.is_none() {
            self.leave_to_user(&mut review, &rework, project, transcript);
        }
        self.paragraphs
            .extend(messages::for_user(&review, rework.blocks()));
        if !review.blocks() && !rework.excused().is_empty() {
            self.paragraphs.push(messages::LEFT_IN.to_owned());
        }
        review.unchecked.extend(only_logged);
        self.log(review, reason.is_some(), rework.blocks());
        reason.map_or(Decision::LetThrough, Decision::Block)
    }

    /// The agent stops. What `check` would still block may be accepted, and what interrupted turns
    /// left is added to the review.
    fn leave_to_user(&self, review: &mut Review, rework: &Loop, project: &Path, transcript: &Path) {
        let mut left = review.at(Level::Block);
        left.extend(rework.excused());
        if let Some(store) = &self.site.hook.store {
            hand_over::offer(store, &self.entry.turn, project, left);
        }
        if self.subagent.is_some() {
            return;
        }
        for finding in interrupted::findings(transcript, self.site.session, project) {
            let is_known =
                |known: &Finding| known.rule == finding.rule && known.place() == finding.place();
            if !review.findings.iter().any(is_known) {
                review.findings.push(finding);
            }
        }
    }

    fn log(&mut self, review: Review, is_sent_back: bool, reworks: u32) {
        self.entry.verdict = match (is_sent_back, review.blocks()) {
            (true, _) => Verdict::Block,
            (false, true) => Verdict::HandOver,
            (false, false) => Verdict::Allow,
        };
        self.entry.reworks = reworks;
        self.entry.files = review.files;
        self.entry.findings = review.findings;
        self.entry.unchecked = review.unchecked;
        self.entry.dropped = review.dropped;
        self.entry.checks = review.checks;
    }

    /// Where several installations run at each stop, and the stops cannot be told apart, the first
    /// to see a turn keeps it.
    fn claim(&self, key: &str) -> bool {
        let via = &self.site.hook.via;
        let Some(session) = self.site.session else {
            return true;
        };
        let _ = session.save_once(OWNER, key, via);
        session
            .load::<String>(OWNER, key)
            .is_none_or(|owner| owner == *via)
    }

    fn is_first_time(&self, topic: &str) -> bool {
        self.site
            .session
            .is_none_or(|session| session.save_once(SAID, topic, &true).unwrap_or(true))
    }

    /// The user does not see what a subagent's stop says, so the parent's stop repeats it.
    fn pass_on_notices(&mut self) {
        let Some(session) = self.site.session else {
            return;
        };
        match self.subagent {
            None => self.paragraphs.extend(session.take_notices()),
            Some(_) if self.paragraphs.is_empty() => {}
            Some(id) => drop(session.leave_notice(
                id,
                &format!("in a subagent's work, {}", self.paragraphs.join("\n")),
            )),
        }
    }
}
