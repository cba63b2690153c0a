//! `stopgate hook`: a payload in, at most one reply out. Whatever happens, it exits with 0.

mod flush;
mod rework;
mod stop;

use std::io::Read;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};

use anyhow::Result;

use crate::base::{crash, deadline, limits, threads};
use crate::change::places::Places;
use crate::change::snapshot::{self, CallSite};
use crate::clients::payload::{Client, Event, Payload, Reply};
use crate::config::Mode;
use crate::report::messages;
use crate::state::Store;

/// What a hook knows besides its payload.
pub struct Hook {
    pub store: Option<Store>,
    pub mode: Result<Mode>,
    /// The folder in which the session started. The payload's own follows every `cd`.
    pub project: Option<PathBuf>,
    /// Which of several installations started this process.
    pub via: String,
}

/// The reply that says a turn went unreviewed, and why.
pub fn failure(cause: &str) -> Reply {
    Reply::Tell(
        messages::message(&[format!("this turn was not reviewed: {cause}")]).unwrap_or_default(),
    )
}

/// Answers the payload on stdin, within the deadline.
pub fn run(via: String) -> Option<String> {
    let text = "{\"systemMessage\":\"stopgate: this turn was not reviewed: stopgate crashed; please report this as a bug\"}\n";
    crash::on_crash(crash::LastWords {
        text,
        descriptor: 1,
        code: 0,
    });
    deadline::set(limits::SNAPSHOT_TIME);
    // Each message replaces the one before as the answer to give if time runs out.
    let (answers, received) = mpsc::channel();
    let worker = threads::spawn(move || {
        let mut input = Vec::new();
        let read = std::io::stdin()
            .take(limits::PAYLOAD_BYTES as u64)
            .read_to_end(&mut input);
        let payload = match read
            .map_err(anyhow::Error::from)
            .and_then(|_| Payload::parse(&input))
        {
            Ok(payload) => payload,
            Err(error) => {
                return drop(answers.send((
                    true,
                    Some(failure(&format!("{error:#}")).to_wire(Client::Other)),
                )));
            }
        };
        let (client, is_stop) = (payload.client(), payload.event() == Event::Stop);
        if is_stop {
            deadline::set(limits::STOP_TIME);
        }
        let late = || {
            failure("it ran out of time; `stopgate check` reviews it with no deadline")
                .to_wire(client)
        };
        let _ = answers.send((false, is_stop.then(late)));
        let project = std::env::var_os("CLAUDE_PROJECT_DIR")
            .filter(|it| !it.is_empty() && client == Client::Claude);
        let hook = Hook {
            store: Store::from_environment().ok(),
            mode: Mode::from_environment(),
            project: project.map(PathBuf::from),
            via,
        };
        let reply =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| hook.respond(&payload)));
        let reply =
            reply.unwrap_or_else(|panic| is_stop.then(|| failure(&crash::describe(&*panic))));
        let _ = answers.send((true, reply.map(|reply| reply.to_wire(client))));
    });
    let mut answer = Some(
        failure("no payload arrived on stdin; `stopgate hook` is for a client to run")
            .to_wire(Client::Other),
    );
    while let Some(left) = deadline::time_left() {
        match received.recv_timeout(left) {
            Ok((true, last)) => return last,
            Ok((false, meanwhile)) => answer = meanwhile,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return worker
                    .join()
                    .err()
                    .map(|panic| failure(&crash::describe(&*panic)).to_wire(Client::Other));
            }
        }
    }
    answer
}

impl Hook {
    pub fn respond(&self, payload: &Payload) -> Option<Reply> {
        let event = payload.event();
        let cwd = payload
            .cwd
            .clone()
            .or_else(|| std::env::current_dir().ok())
            .unwrap_or_default();
        let project = self.project.as_ref().unwrap_or(&cwd);
        if matches!(self.mode, Ok(Mode::Off))
            || crate::checks::is_nested()
            || payload.client() == Client::Other && event != Event::Stop
        {
            return (event == Event::Stop || payload.client() == Client::Other)
                .then_some(Reply::Allow);
        }
        let home = Places::new(project).home;
        let session = self.store.as_ref().map(|store| {
            store.mark_run(
                &home,
                payload.hook_event_name.as_deref().unwrap_or_default(),
            );
            store.session(&payload.session())
        });
        if event == Event::Stop {
            return Some(stop::stop(self, payload, session.as_ref(), &cwd, &home));
        }
        let session = session?;
        let (actor, prompt) = (
            payload.agent_id.as_deref().unwrap_or_default(),
            payload.prompt(),
        );
        let site = payload.call().map(|id| CallSite {
            session: &session,
            id,
            actor,
            prompt,
            cwd: &cwd,
            project,
        });
        // A snapshot that fails is a missing one, and the stop says what that leaves unchecked.
        let _ = match event {
            Event::Prompt => snapshot::at_prompt(&session, prompt?, &home),
            Event::BeforeCall => snapshot::before_call(&site?, &payload.action()?),
            Event::AfterCall => snapshot::after_call(&site?),
            Event::Stop | Event::Other => Ok(()),
        };
        None
    }
}
