//! The answer to a Stop or a SubagentStop.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, bail};

use super::rework::Loop;
use super::{Hook, flush};
use crate::change::{snapshot, turn};
use crate::checks::Permit;
use crate::clients::payload::{Client, Payload, Reply};
use crate::config::Mode;
use crate::gate;
use crate::report::messages;
use crate::state::Session;
use crate::state::log::{Entry, Verdict};
use crate::turn::Turn;

/// The kinds of record that stops keep in a session.
const OWNER: &str = "owner";
const REVIEWED: &str = "reviewed";
const SAID: &str = "said";

struct Stop<'a> {
    hook: &'a Hook,
    payload: &'a Payload,
    session: Option<&'a Session>,
    cwd: &'a Path,
    /// The subagent's id, at a SubagentStop.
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

pub fn stop(
    hook: &Hook,
    payload: &Payload,
    session: Option<&Session>,
    cwd: &Path,
    home: &Path,
) -> Reply {
    let started = Instant::now();
    let subagent = payload
        .is_subagent_stop()
        .then(|| payload.agent_id.as_deref().unwrap_or_default());
    let time = format!("{:.3}", jiff::Timestamp::now());
    let entry = Entry {
        // Until the transcript names the turn, the stop is one of its own.
        turn: turn_id(&format!("{time}:{}", std::process::id())),
        time,
        project: home.to_string_lossy().into_owned(),
        session: excerpt_of_id(&payload.session()),
        subagent: subagent.map(excerpt_of_id),
        ..Entry::default()
    };
    let mut stop = Stop {
        hook,
        payload,
        session,
        cwd,
        subagent,
        entry,
        paragraphs: Vec::new(),
    };
    let decision = stop.decide().unwrap_or_else(|error| {
        stop.entry.verdict = Verdict::Error;
        stop.paragraphs
            .push(format!("this turn was not reviewed: {error:#}"));
        Decision::LetThrough
    });
    let reply = match decision {
        Decision::Ignore => return Reply::Allow,
        Decision::Block(reason) => Reply::Block(reason),
        Decision::LetThrough => {
            stop.pass_on_notices();
            stop.entry.message = messages::message(&stop.paragraphs);
            stop.entry.message.clone().map_or(Reply::Allow, Reply::Tell)
        }
    };
    if let Some(store) = &hook.store {
        // The verdict stands whether or not it can be logged.
        let _ = store.append(Entry {
            milliseconds: started.elapsed().as_millis() as u64,
            ..stop.entry
        });
        store.prune();
    }
    reply
}

/// What the log shows a turn under.
fn turn_id(key: &str) -> String {
    crate::base::hash(key.as_bytes())[..8].to_owned()
}

fn excerpt_of_id(id: &str) -> String {
    crate::base::show::shorten(id, 200)
}

impl Stop<'_> {
    /// `None` when the stop is not that of a turn.
    fn read_turn(&mut self) -> Result<Option<Turn>> {
        let payload = self.payload;
        let transcript = match (self.subagent, &payload.agent_transcript_path) {
            (None, _) => payload.transcript_path.as_ref(),
            // The client also stops helpers of its own, which have no transcript. Old clients name
            // none either; their subagents' edits are part of the parent's turn.
            (Some(_), Some(path))
                if path.exists()
                    || payload.agent_type.as_ref().is_some_and(|it| !it.is_empty()) =>
            {
                Some(path)
            }
            (Some(_), _) => return Ok(None),
        };
        let transcript = transcript
            .context("the client names no transcript; switch its session persistence on")?;
        let actor = self.subagent.unwrap_or_default();
        // Codex records no call that it refused, so there a missing one proves no delay.
        let last_call = self
            .session
            .zip(payload.prompt())
            .filter(|_| payload.client() == Client::Claude)
            .and_then(|(session, prompt)| snapshot::last_call(session, actor, prompt));
        // A subagent's rows carry whichever prompt was current when each was written.
        let prompt = payload.prompt().filter(|_| self.subagent.is_none());
        let turn = flush::settled_turn(transcript, prompt, last_call.as_deref())?;
        let mut turn = turn.context(
            "the transcript does not hold this turn yet; `stopgate check` reviews it once it does",
        )?;
        let session = self.session;
        turn.adopt_subagents(transcript, |id, own| {
            own.own_feedback().next().is_some()
                || session.is_some_and(|it| it.load::<bool>(REVIEWED, id).is_some())
        });
        if let Some((session, id)) = session.zip(self.subagent) {
            let _ = session.save(REVIEWED, id, &true);
        }
        if last_call.is_some_and(|id| turn.calls.iter().all(|call| call.id.as_ref() != Some(&id)))
            && turn.is_recorded
        {
            self.paragraphs.push(
                "the end of this turn was not in the transcript yet; `stopgate check` reviews it"
                    .to_owned(),
            );
        }

        Ok(Some(turn))
    }

    fn decide(&mut self) -> Result<Decision> {
        let (payload, session) = (self.payload, self.session);
        if payload.client() == Client::Other {
            if !self.is_first_time("client") {
                return Ok(Decision::Ignore);
            }
            bail!(
                "this client is neither Claude Code nor Codex; `stopgate check --worktree` reviews its changes"
            );
        }
        let Some(mut turn) = self.read_turn()? else {
            return Ok(Decision::Ignore);
        };
        let key = format!("{}:{}", self.subagent.unwrap_or_default(), turn.key);
        self.entry.turn = turn_id(&format!("{}:{key}", self.entry.session));
        self.entry.prompt = turn.title();

        let project = self
            .hook
            .project
            .clone()
            .or(turn.cwd.clone().filter(|it| it.is_dir()))
            .unwrap_or(self.cwd.to_owned());
        turn.cwd.get_or_insert_with(|| self.cwd.to_owned());
        turn.prompt_ids.extend(payload.prompt().map(str::to_owned));
        let parts = turn::change(&turn, session, &project).parts;
        if parts.is_empty() {
            return Ok(Decision::LetThrough);
        }
        if !self.claim(&key) {
            return Ok(Decision::Ignore);
        }
        let mode = self.hook.mode.as_ref().copied().unwrap_or_else(|error| {
            self.paragraphs.push(error.to_string());
            Mode::Block
        });
        let mut rework = Loop::resume(session, &key, &turn, payload.stop_hook_active == Some(true));
        let permit = Permit {
            store: self.hook.store.as_ref(),
            trusts_all: false,
            is_rework: rework.blocks() > 0,
        };
        let mut outcome = gate::review(parts, mode, Some(permit));
        for error in &outcome.config_errors {
            self.paragraphs.push(format!(
                "{error}\nUntil that is mended, only the built-in rules run."
            ));
        }

        rework.excuse(&mut outcome.review);
        let reason = rework.block(&outcome.review, outcome.max_reworks);
        // A stop that blocks tells the user nothing, so it does not use up the one telling.
        let untold = outcome
            .untrusted
            .into_iter()
            .filter(|it| reason.is_none() && self.is_first_time(&format!("{it:?}")));
        outcome.review.unchecked.extend(untold);
        self.paragraphs
            .extend(messages::for_user(&outcome.review, rework.blocks()));
        self.entry.verdict = match &reason {
            Some(_) => Verdict::Block,
            None if outcome.review.blocks() => Verdict::HandOver,
            None => Verdict::Allow,
        };
        self.entry.reworks = rework.blocks();
        let review = outcome.review;
        self.entry.dropped = review.dropped;
        (self.entry.files, self.entry.findings, self.entry.unchecked) =
            (review.files, review.findings, review.unchecked);
        Ok(reason.map_or(Decision::LetThrough, Decision::Block))
    }

    /// Where several installations run at each stop, the first to see a turn keeps it.
    fn claim(&self, key: &str) -> bool {
        let owner = self.session.and_then(|session| {
            session.save_once(OWNER, key, &self.hook.via).ok()?;
            session.load::<String>(OWNER, key)
        });
        owner.is_none_or(|owner| owner == self.hook.via)
    }

    fn is_first_time(&self, topic: &str) -> bool {
        self.session
            .is_none_or(|session| session.save_once(SAID, topic, &true).unwrap_or(true))
    }

    /// The user does not see what a subagent's stop says, so the parent's stop repeats it.
    fn pass_on_notices(&mut self) {
        match (self.session, self.subagent) {
            (Some(session), None) => self.paragraphs.extend(session.collect()),
            (Some(session), Some(id)) if !self.paragraphs.is_empty() => {
                let _ = session.post(
                    id,
                    &format!("in a subagent's work, {}", self.paragraphs.join("\n")),
                );
            }
            _ => {}
        }
    }
}
