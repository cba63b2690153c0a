//! What a hook keeps of the events before a stop: snapshots, and a journal where no transcript will
//! do.

use std::io;
use std::path::{Path, PathBuf};

use super::background::events;
use super::interrupted;
use super::redaction::{shortened_and_redacted, without_secrets};
use crate::change::snapshot::{self, CallSite};
use crate::clients::Client;
use crate::clients::journal::{Journal, Row, Start};
use crate::clients::payload::{CallId, Event, Payload};
use crate::state::Session;
use crate::turn::{self, Action, Call, Outcome};

// The kinds of record that this keeps in a session.
/// The id of each agent's turn in the journal.
const CURRENT: &str = "current";
/// The events that an installation has already handled.
const HANDLED: &str = "heard";
/// The id that was made up for a call, by the hash of its input.
const ID_OF_INPUT: &str = "pending";
/// Whether an agent's last stop was blocked.
const BLOCKED: &str = "blocked";

pub struct Recorder<'a> {
    pub client: &'a dyn Client,
    pub payload: &'a Payload,
    pub session: &'a Session,
    pub cwd: &'a Path,
    /// The root of the project.
    pub home: &'a Path,
}

pub fn note_stop(session: &Session, actor: &str, is_blocked: bool) {
    let is_known = session.load(BLOCKED, actor) == Some(is_blocked);
    // A record that cannot be replaced must not stay and say the opposite.
    if !is_known && session.save(BLOCKED, actor, &is_blocked).is_err() {
        session.remove(BLOCKED, actor);
    }
}

impl<'a> Recorder<'a> {
    pub fn record(&self) -> io::Result<()> {
        match &self.payload.event {
            Event::Prompt(text) if self.is_first_to_handle() => self.prompt(text),
            Event::BeforeCall { id, action, folder } => self.before_call(id, action, folder),
            Event::AfterCall { id, outcome } => {
                let recorded = self.after_call(id, *outcome);
                events::call_ended(self, *outcome);
                recorded
            }
            Event::UnreviewedSubagentStop => self.note_subagent_finished(),
            _ => Ok(()),
        }
    }

    /// Where no event announces a prompt, the first hook that hears of a turn records its start.
    pub fn open_unannounced_turn(&self) -> io::Result<()> {
        let Some(text) = &self.payload.unannounced_prompt else {
            return Ok(());
        };
        // The hooks of several installations run side by side.
        let _lock = self.session.lock(HANDLED, CURRENT)?;
        if self.session.load(CURRENT, self.actor()) == self.payload.turn_id {
            return Ok(());
        }
        self.prompt(text)
    }

    pub fn note_subagent_finished(&self) -> io::Result<()> {
        match self.payload.subagent.clone().zip(self.journal()) {
            Some((id, own)) if own.path().exists() => {
                Journal::of(self.session, None).add(&Row::Subagent(id))
            }
            _ => Ok(()),
        }
    }

    /// Whether this process is the first to handle the event. Several installations may get the
    /// same one.
    pub fn is_first_to_handle(&self) -> bool {
        let fingerprint = self.payload.fingerprint.as_ref();
        fingerprint.is_none_or(|id| self.session.save_once(HANDLED, id, &true).unwrap_or(true))
    }

    /// `None` while the client keeps a transcript that can be read.
    pub fn journal(&self) -> Option<Journal<'a>> {
        let is_on_disk = || {
            self.payload
                .transcript
                .as_ref()
                .is_some_and(|file| file.exists())
        };
        let has_transcript = self.client.transcripts().is_some() && is_on_disk();
        (!has_transcript).then(|| Journal::of(self.session, self.payload.subagent.as_deref()))
    }

    pub(super) fn actor(&self) -> &str {
        self.payload.subagent.as_deref().unwrap_or_default()
    }

    /// The id of the running turn: the client's, or else the one that the journal gave it.
    pub fn turn_id(&self) -> Option<String> {
        let own = || self.session.load(CURRENT, self.actor());
        self.payload.turn_id.clone().or_else(own)
    }

    fn prompt(&self, text: &str) -> io::Result<()> {
        self.session.store().note_agent_call_ended();
        let mut id = self.payload.turn_id.clone();
        if let Some(journal) = self.journal() {
            if self.is_own_reason(text, &journal) {
                return journal.add(&Row::Feedback(shortened_and_redacted(text)));
            }
            let id = id.get_or_insert_with(|| self.new_id());
            self.open_turn(&journal, id, text)?;
        }
        events::prompt(self, id.as_deref());
        id.map_or(Ok(()), |id| {
            snapshot::at_prompt(self.session, &id, self.home)
        })
    }

    /// Whether a prompt is stopgate's own reason for a block. The user may quote one, so the state
    /// also has to show a block.
    fn is_own_reason(&self, text: &str, journal: &Journal) -> bool {
        let was_blocked = || self.session.load(BLOCKED, self.actor()) == Some(true);
        turn::rework_number(text).is_some() && (was_blocked() || !journal.path().exists())
    }

    pub fn note_stop(&self, is_blocked: bool) {
        note_stop(self.session, self.actor(), is_blocked);
    }

    /// Whether the state shows that stopgate did not block the agent's last stop.
    pub fn has_let_through(&self) -> bool {
        self.session.load(BLOCKED, self.actor()) == Some(false)
    }

    fn new_id(&self) -> String {
        let by_time = || jiff::Timestamp::now().as_nanosecond().to_string();
        self.payload.fingerprint.clone().unwrap_or_else(by_time)
    }

    /// A queued prompt repeats the id of the running turn, or starts one with no event.
    fn open_turn(&self, journal: &Journal, id: &str, text: &str) -> io::Result<()> {
        if self
            .session
            .load::<String>(CURRENT, self.actor())
            .as_deref()
            == Some(id)
        {
            return Ok(());
        }
        self.session.save(CURRENT, self.actor(), &id)?;
        journal.add(&Row::Prompt(Start {
            id: id.to_owned(),
            text: shortened_and_redacted(text),
            session: self.payload.session.clone(),
            cwd: self.cwd.to_owned(),
            time: jiff::Timestamp::now().as_millisecond(),
        }))
    }

    fn site<'s>(&'s self, id: &'s str, prompt: Option<&'s str>, cwd: &'s Path) -> CallSite<'s> {
        CallSite {
            session: self.session,
            id,
            actor: self.actor(),
            prompt,
            cwd,
            project: self.home,
        }
    }

    fn before_call(
        &self,
        id: &CallId,
        action: &Action,
        folder: &Option<PathBuf>,
    ) -> io::Result<()> {
        let own_id = match id {
            CallId::Given(id) => id.clone(),
            CallId::OfInput(_) => self.new_id(),
        };
        let cwd = self.cwd.join(folder.as_deref().unwrap_or("".as_ref()));
        let prompt = self.turn_id();
        let site = self.site(&own_id, prompt.as_deref(), &cwd);
        let effects = snapshot::effects_of(&site, action);
        events::call_begins(self, &effects);
        if !effects.decisions.is_empty() {
            self.session.store().note_agent_decides();
        }
        if effects.matters() {
            interrupted::note_edit(self.session, prompt.as_deref());
            if let CallId::OfInput(input) = id {
                self.session.save(ID_OF_INPUT, input, &own_id)?;
            }
            self.note_call(&site, action)?;
        }
        snapshot::before_call(&site, &effects)
    }

    fn note_call(&self, site: &CallSite, action: &Action) -> io::Result<()> {
        let call = || Call {
            cwd: Some(site.cwd.to_owned()),
            time: Some(jiff::Timestamp::now().as_millisecond()),
            ..Call::new(Some(site.id.to_owned()), without_secrets(action, site))
        };
        if let Some(journal) = self.journal() {
            if let (Some(id), None) = (&self.payload.turn_id, &self.payload.subagent) {
                self.open_turn(&journal, id, "")?;
            }
            return journal.add(&Row::Call(call()));
        }
        // The journal lacks this call, so it must not stand in for the transcript later.
        Journal::of(self.session, self.payload.subagent.as_deref()).remove();
        self.note_running(site.id, call())
    }

    /// `None` for a call without an id that wrote nothing.
    pub(super) fn journal_id(&self, id: &CallId) -> Option<String> {
        match id {
            CallId::Given(id) => Some(id.clone()),
            CallId::OfInput(input) => self.session.load(ID_OF_INPUT, input),
        }
    }

    fn after_call(&self, id: &CallId, outcome: Outcome) -> io::Result<()> {
        self.session.store().note_agent_call_ended();
        let Some(id) = self.journal_id(id) else {
            return Ok(());
        };
        if let Some(journal) = self.journal() {
            journal.add(&Row::End {
                call: id.clone(),
                outcome,
            })?;
        } else {
            self.note_ended(&id);
        }
        snapshot::after_call(&self.site(&id, None, self.cwd))
    }
}
