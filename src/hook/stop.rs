//! The answer to the stop of an agent or a subagent.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, bail};

use super::background::late::{self, Deferral};
use super::background::wake::{self, Order};
use super::reading::{self, Reading};
use super::recorder::Recorder;
use super::verdict::{Judge, Notes, StoppedTurn};
use super::{Hook, hand_over, interrupted};
use crate::base::hash;
use crate::base::show::shorten;
use crate::change::Part;
use crate::checks::{Pace, Progress};
use crate::clients;

use crate::clients::Received;
use crate::clients::payload::{self, Audience, Reply};
use crate::report::messages;
use crate::state::log::{Entry, Verdict};
use crate::state::{Collection, Session};
use crate::trust::Trust;
use crate::turn::Turn;

/// The kind of record that says which installation reviews a turn.
const OWNER: &str = "owner";

/// An id comes from outside, and the log keeps this much of it.
const ID_CHARS: usize = 200;

/// Where and for whom an agent stops.
#[derive(Clone, Copy)]
pub struct StopContext<'a> {
    pub hook: &'a Hook,
    pub received: &'a Received,
    pub event: &'a payload::Stop,
    pub session: Option<&'a Session>,
    pub recorder: Option<&'a Recorder<'a>>,
    pub cwd: &'a Path,
    /// The root of the project.
    pub home: &'a Path,
    pub progress: Progress<'a>,
}

struct Stop<'a> {
    site: StopContext<'a>,
    judge: Judge<'a>,
    /// A person is watching a client that takes a block as context.
    blocks_by_context: bool,
}

enum Decision {
    LetThrough,
    Block(String),
    /// The worker has reviewed and logged the turn while the stop waited.
    Answered(Reply),
    /// Another process answers this stop, so this one prints and logs nothing.
    Ignore,
}

pub fn answer(site: StopContext) -> Reply {
    let mut stop = Stop::new(site);
    let decision = stop.decide().unwrap_or_else(|error| {
        stop.judge.fail(&format!("{error:#}"));
        Decision::LetThrough
    });
    if stop.judge.notes.entry.verdict != Verdict::Error {
        reading::note_reviewed(&site);
    }
    if stop.judge.notes.late_id.is_none() {
        wake::tell_waker(&site, &Order::End);
    }
    let reply = match decision {
        Decision::Ignore => return Reply::Allow,
        Decision::Answered(reply) => reply,
        Decision::Block(reason) => stop.judge.reply(Some(reason)),
        Decision::LetThrough => stop.judge.reply(None),
    };
    if let Some(recorder) = site.recorder {
        recorder.note_stop(matches!(reply, Reply::Block(_)));
    }
    if let Some(store) = &site.hook.store {
        store.note_agent_call_ended();
    }
    match reply {
        Reply::Block(reason) if stop.blocks_by_context => Reply::Continue(reason),
        other => other,
    }
}

/// The key that tells a turn from the others of a session's agent and subagents.
pub fn key_of(turn: &Turn, subagent: Option<&str>) -> String {
    format!("{}:{}", subagent.unwrap_or_default(), turn.key)
}

/// The id of a turn in the log. Its checks' runs are stored under that id too.
pub fn logged_turn_id(session: &str, key: &str) -> String {
    let session = shorten(session, ID_CHARS);
    hash(format!("{session}:{key}").as_bytes())[..8].to_owned()
}

impl<'a> Stop<'a> {
    fn new(site: StopContext<'a>) -> Self {
        let payload = &site.received.payload;
        let time = format!("{:.3}", jiff::Timestamp::now());
        let entry = Entry {
            // Until the transcript names the turn, the stop is one of its own.
            turn: logged_turn_id(&time, &std::process::id().to_string()),
            time,
            project: site.home.to_string_lossy().into_owned(),
            session: shorten(&payload.session, ID_CHARS),
            subagent: payload.subagent.as_ref().map(|id| shorten(id, ID_CHARS)),
            ..Entry::default()
        };
        let notes = Notes {
            entry,
            ..Notes::default()
        };
        Self {
            site,
            judge: Judge::new(site.hook, site.session, notes),
            blocks_by_context: false,
        }
    }

    fn decide(&mut self) -> Result<Decision> {
        let site = self.site;
        let Received { client, payload } = site.received;
        let Some(client) = *client else {
            if !self.judge.is_first_time("client") {
                return Ok(Decision::Ignore);
            }
            bail!(
                "this client is not supported, only {} are; `stopgate check --worktree` reviews its changes",
                clients::names()
            );
        };
        if site
            .recorder
            .is_some_and(|recorder| !recorder.is_first_to_handle())
        {
            log::debug!("another installation answers this stop");
            return Ok(Decision::Ignore);
        }
        let mut stopped = self.stopped_turn(reading::read(&site, client)?);
        let parts = stopped.change(site.session);
        if !parts.is_empty() && payload.fingerprint.is_none() && !self.claim(&stopped.key) {
            log::debug!("another installation reviews this turn");
            return Ok(Decision::Ignore);
        }
        late::before_review(&site, &self.judge.notes.entry.turn);
        if parts.is_empty() {
            return Ok(Decision::LetThrough);
        }
        if let Some(store) = &site.hook.store {
            hand_over::undo_agents_decisions(store, &stopped.turn, &parts);
        }
        if self.is_paused() {
            self.judge.notes.entry.files = stopped.edited_paths(&parts);
            return Ok(Decision::LetThrough);
        }
        if payload.subagent.is_none() {
            stopped.interrupted = interrupted::before(&stopped.turn, &stopped.file, site.session);
        }
        let version = stopped.turn.version.as_deref().unwrap_or_default();
        self.blocks_by_context = payload.audience == Audience::Watching
            && payload.subagent.is_none()
            && client.continues_on_context(version);
        Ok(match late::end_of_wait(payload, &parts) {
            Some(end) => self.review_in_time(&stopped, parts, end),
            None => self.review_to_the_end(&stopped, parts),
        })
    }

    /// Each agent session is told of a pause once.
    fn is_paused(&mut self) -> bool {
        let store = self.site.hook.store.as_ref();
        let Some(store) = store.filter(|store| store.has_any(Collection::Trust)) else {
            return false;
        };
        let trust = Trust::of(Some(store), self.site.home);
        let Some(pause) = trust.pause() else {
            return false;
        };
        self.judge.notes.entry.verdict = Verdict::Unchecked;
        if self.judge.is_first_time(&format!("pause {}", pause.until)) {
            self.judge
                .notes
                .paragraphs
                .push(messages::paused(pause.until));
        }
        true
    }

    fn stopped_turn(&mut self, reading: Reading) -> StoppedTurn {
        let (site, mut turn) = (self.site, reading.turn);
        let payload = &site.received.payload;
        let key = key_of(&turn, payload.subagent.as_deref());
        let notes = &mut self.judge.notes;
        notes.paragraphs.extend(reading.notices);
        notes.entry.turn = logged_turn_id(&payload.session, &key);
        notes.entry.prompt = turn.title();
        let project = self.project_of(&turn);
        turn.cwd.get_or_insert_with(|| site.cwd.to_owned());
        turn.prompt_ids.extend(payload.turn_id.clone());
        StoppedTurn {
            was_sent_back: site.event.was_sent_back || turn.lacks_start,
            has_let_through: site.recorder.is_some_and(Recorder::has_let_through),
            is_subagents: payload.subagent.is_some(),
            file: reading.file,
            interrupted: Vec::new(),
            home: site.home.to_owned(),
            turn,
            key,
            project,
        }
    }

    fn project_of(&self, turn: &Turn) -> PathBuf {
        let started_in = turn.cwd.clone().filter(|folder| folder.is_dir());
        let named = self.site.received.payload.project.clone();
        named.or(started_in).unwrap_or(self.site.cwd.to_owned())
    }

    fn review_to_the_end(&mut self, stopped: &StoppedTurn, parts: Vec<Part>) -> Decision {
        let progress = Some(self.site.progress);
        let mut reviewed = self.judge.review(stopped, parts, Pace::Awaited, progress);
        let reason = reviewed.block();
        self.judge.conclude(stopped, reviewed, reason.as_deref());
        reason.map_or(Decision::LetThrough, Decision::Block)
    }

    /// Answers from the rules and the stored runs if those settle it, and leaves the rest to a
    /// worker.
    fn review_in_time(
        &mut self,
        stopped: &StoppedTurn,
        parts: Vec<Part>,
        end: Instant,
    ) -> Decision {
        let mut reviewed = self.judge.review(stopped, parts, Pace::StoredOnly, None);
        let reason = reviewed.block();
        let unfinished = &reviewed.outcome.unfinished;
        if reason.is_none() && !unfinished.is_empty() {
            let (site, notes) = (&self.site, &mut self.judge.notes);
            let Some(deferral) = Deferral::start(site, stopped, notes, unfinished) else {
                return self.review_to_the_end(stopped, stopped.change(self.site.session));
            };
            (site.progress)(unfinished);
            if let Some(reply) = deferral.wait(end) {
                return Decision::Answered(reply);
            }
            let wakes =
                site.received.payload.audience == Audience::Watching && reviewed.has_reworks_left();
            notes
                .paragraphs
                .push(messages::still_running(unfinished, wakes));
        }
        self.judge.conclude(stopped, reviewed, reason.as_deref());
        reason.map_or(Decision::LetThrough, Decision::Block)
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
}
