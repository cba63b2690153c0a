//! What a hook keeps of the events before a stop: snapshots, and a journal where no transcript will do.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::show::shorten;
use crate::base::{disk, limits, secrets};
use crate::change::gate_files::is_gate_file;
use crate::change::snapshot::{self, CallSite};
use crate::clients::Client;
use crate::clients::journal::{Journal, Row, Start};
use crate::clients::payload::{CallId, Event, Payload};
use crate::project::places::Places;
use crate::state::Session;
use crate::turn::{self, Action, Call, Operation, Outcome, Turn};

/// The kinds of record that this keeps in a session: the id of each agent's turn in the journal,
/// the events that an installation has taken up, the id that was made up for a call, and the
/// commands that have not ended.
const CURRENT: &str = "current";
const HEARD: &str = "heard";
const PENDING: &str = "pending";
const RUNNING: &str = "running";

pub struct Recorder<'a> {
    pub client: &'a dyn Client,
    pub payload: &'a Payload,
    pub session: &'a Session,
    pub cwd: &'a Path,
    /// The root of the project.
    pub home: &'a Path,
}

#[derive(Serialize, Deserialize)]
struct Running {
    actor: String,
    prompt: Option<String>,
    call: Call,
}

impl<'a> Recorder<'a> {
    pub fn record(&self) -> io::Result<()> {
        match &self.payload.event {
            Event::Prompt(text) if self.is_first_to_hear() => self.prompt(text),
            Event::BeforeCall { id, action, folder } => self.before_call(id, action, folder),
            Event::AfterCall { id, outcome } => self.after_call(id, *outcome),
            Event::HelperStop => self.note_subagent_finished(),
            _ => Ok(()),
        }
    }

    pub fn note_subagent_finished(&self) -> io::Result<()> {
        match self.payload.subagent.clone().zip(self.journal()) {
            Some((id, own)) if own.path().exists() => {
                Journal::of(self.session, None).add(&Row::Subagent(id))
            }
            _ => Ok(()),
        }
    }

    /// Several installations may hear one event, side by side or in turn.
    pub fn is_first_to_hear(&self) -> bool {
        let fingerprint = self.payload.fingerprint.as_ref();
        fingerprint.is_none_or(|id| self.session.save_once(HEARD, id, &true).unwrap_or(true))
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

    fn actor(&self) -> &str {
        self.payload.subagent.as_deref().unwrap_or_default()
    }

    /// The id of the running turn: the client's, or else the one that the journal gave it.
    fn turn_id(&self) -> Option<String> {
        let own = || self.session.load(CURRENT, self.actor());
        self.payload.prompt.clone().or_else(own)
    }

    fn prompt(&self, text: &str) -> io::Result<()> {
        let mut id = self.payload.prompt.clone();
        if let Some(journal) = self.journal() {
            if turn::rework_number(text).is_some() {
                return journal.add(&Row::Feedback(fit_to_keep(text)));
            }
            let id = id.get_or_insert_with(|| self.new_id());
            self.open_turn(&journal, id, text)?;
        }
        id.map_or(Ok(()), |id| {
            snapshot::at_prompt(self.session, &id, self.home)
        })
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
            text: fit_to_keep(text),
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
        if effects.runs_accept {
            self.session.store().note_agent_accepts();
        }
        if effects.matters() {
            if let CallId::OfInput(input) = id {
                self.session.save(PENDING, input, &own_id)?;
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
            if let (Some(id), None) = (&self.payload.prompt, &self.payload.subagent) {
                self.open_turn(&journal, id, "")?;
            }
            return journal.add(&Row::Call(call()));
        }
        // It lacks this call, so it must not stand in for the transcript later.
        Journal::of(self.session, self.payload.subagent.as_deref()).remove();
        if self.hides_running_commands() && matches!(action, Action::Shell { .. }) {
            let (actor, prompt) = (self.actor().to_owned(), self.payload.prompt.clone());
            self.session.save(
                RUNNING,
                site.id,
                &Running {
                    actor,
                    prompt,
                    call: call(),
                },
            )?;
        }
        Ok(())
    }

    fn hides_running_commands(&self) -> bool {
        self.client
            .transcripts()
            .is_some_and(|format| !format.records_every_call())
    }

    fn after_call(&self, id: &CallId, outcome: Outcome) -> io::Result<()> {
        self.session.store().note_agent_call_ended();
        let id = match id {
            CallId::Given(id) => Some(id.clone()),
            CallId::OfInput(input) => self.session.load(PENDING, input),
        };
        let Some(id) = id else { return Ok(()) };
        if let Some(journal) = self.journal() {
            journal.add(&Row::End {
                call: id.clone(),
                outcome,
            })?;
        } else if self.hides_running_commands() {
            self.session.remove(RUNNING, &id);
        }
        snapshot::after_call(&self.site(&id, None, self.cwd))
    }

    /// Adds the turn's commands that still run, and so are not in its transcript.
    pub fn add_running_commands(&self, turn: &mut Turn) {
        if !self.hides_running_commands() {
            return;
        }
        let mut calls = Vec::new();
        for Running {
            actor,
            prompt,
            mut call,
        } in self.session.load_all(RUNNING)
        {
            let is_own = actor == self.actor() && prompt == self.payload.prompt;
            if let Action::Shell { command, .. } = &mut call.action
                && is_own
                && turn.calls.iter().all(|known| known.id != call.id)
            {
                command.in_background = true;
                calls.push(call);
            }
        }
        turn.add_calls(calls);
    }
}

pub fn fit_to_keep(text: &str) -> String {
    secrets::redact(&shorten(text, limits::KEPT_MESSAGE_CHARS))
}

/// The text of a file that is not reviewed is never kept, and a command may hold a password.
fn without_secrets(action: &Action, site: &CallSite) -> Action {
    let mut action = action.clone();
    match &mut action {
        Action::Shell { command, .. } => command.text = secrets::redact(&command.text),
        Action::Edit(edits) => {
            let places = Places::new(site.project);
            for edit in edits
                .iter_mut()
                .filter(|edit| !matches!(edit.operation, Operation::Delete))
            {
                let file = disk::locate(&site.cwd.join(&edit.path));
                let is_reviewed = places.of(&file).is_some_and(|place| {
                    place.ignores(&file) == Ok(false) || is_gate_file(&place.relative(&file))
                });
                if !is_reviewed {
                    edit.operation = Operation::Write(String::new());
                }
            }
        }
    }
    action
}
