//! `stopgate hook`: a payload in, at most one reply out. Whatever happens, it exits with 0.

mod flush;
mod interrupted;
mod rework;
mod stop;

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};

use anyhow::Result;

use crate::base::crash::{self, LastWords};
use crate::base::{deadline, limits, threads};
use crate::change::snapshot::{self, CallSite};
use crate::checks;
use crate::clients::Client;
use crate::clients::payload::{self, Event, Payload, Received, Reply};
use crate::config::Mode;
use crate::project::places::Places;
use crate::report::messages;
use crate::state::{Session, Store};

const CRASHED: &str = "{\"systemMessage\":\"stopgate: this turn was not reviewed: stopgate crashed; \
    please report this as a bug\"}\n";

/// What a hook knows besides its payload.
pub struct Hook {
    pub store: Option<Store>,
    pub mode: Result<Mode>,
    /// Which of several installations started this process.
    pub via: String,
}

/// What the working thread tells the one that watches the clock. `None` prints nothing.
enum Progress {
    /// What to print should time run out.
    IfLate(Option<String>),
    Done(Option<String>),
}

/// The reply that says a turn went unreviewed, and why.
pub fn failure(cause: &str) -> Reply {
    let paragraph = format!("this turn was not reviewed: {cause}");
    Reply::Tell(messages::message(&[paragraph]).unwrap_or_default())
}

/// Answers the payload on stdin, within the deadline. `named` is the client in the hook's command.
pub fn run(via: String, named: &'static dyn Client) -> Option<String> {
    crash::on_crash(LastWords {
        text: CRASHED,
        descriptor: 1,
        code: 0,
    });
    deadline::set(limits::SNAPSHOT_TIME);
    let (sender, progress) = mpsc::channel();
    let worker = threads::spawn(move || {
        let answer = answer(via, named, &sender);
        let _ = sender.send(Progress::Done(answer));
    });
    let mut if_late = Some(
        failure("no payload arrived on stdin; `stopgate hook` is for a client to run").to_json(),
    );
    while let Some(left) = deadline::time_left() {
        match progress.recv_timeout(left) {
            Ok(Progress::Done(answer)) => return answer,
            Ok(Progress::IfLate(answer)) => if_late = answer,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return worker
                    .join()
                    .err()
                    .map(|panic| failure(&crash::describe(&*panic)).to_json());
            }
        }
    }
    if_late
}

fn answer(via: String, named: &'static dyn Client, progress: &Sender<Progress>) -> Option<String> {
    let received = match read_payload(named) {
        Ok(received) => received,
        Err(error) => return Some(failure(&format!("{error:#}")).to_json()),
    };
    // Only a stop has a way to tell the user.
    let at_a_stop = |cause: &str| {
        received
            .payload
            .is_stop()
            .then(|| failure(cause).for_client(received.client))
    };
    if received.payload.is_stop() {
        deadline::set(limits::STOP_TIME);
    }
    let late = at_a_stop("it ran out of time; `stopgate check` has more time to review it");
    let _ = progress.send(Progress::IfLate(late));
    let hook = Hook {
        store: Store::from_environment().ok(),
        mode: Mode::from_environment(),
        via,
    };
    match catch_unwind(AssertUnwindSafe(|| hook.respond(&received))) {
        Ok(reply) => reply.map(|reply| reply.for_client(received.client)),
        Err(panic) => at_a_stop(&crash::describe(&*panic)),
    }
}

fn read_payload(named: &'static dyn Client) -> Result<Received> {
    let mut input = Vec::new();
    std::io::stdin()
        .take(limits::PAYLOAD_BYTES as u64 + 1)
        .read_to_end(&mut input)?;
    payload::receive(&input, named)
}

impl Hook {
    pub fn respond(&self, received: &Received) -> Option<Reply> {
        let Received { client, payload } = received;
        log::debug!(
            "{} from {}",
            payload.event_name,
            client.map_or("an unknown client", Client::name)
        );
        // An unknown client may insist on an answer to every event.
        let quiet = (payload.is_stop() || client.is_none()).then_some(Reply::Allow);
        if matches!(self.mode, Ok(Mode::Off)) || checks::is_nested() {
            log::debug!("the gate is off: by STOPGATE_MODE, or inside a command that it started");
            return quiet;
        }
        if client.is_none() && !payload.is_stop() {
            return quiet;
        }
        let cwd = payload
            .cwd
            .clone()
            .or_else(|| std::env::current_dir().ok())
            .unwrap_or_default();
        let home = Places::new(payload.project.as_ref().unwrap_or(&cwd)).home;
        let session = self.store.as_ref().map(|store| {
            store.mark_run(
                &home,
                client.map_or("", |client| client.ids()[0]),
                &payload.event_name,
            );
            store.session(&payload.session)
        });
        if let Event::Stop(event) = &payload.event {
            let site = stop::Site {
                hook: self,
                received,
                event,
                session: session.as_ref(),
                cwd: &cwd,
                home: &home,
            };
            return Some(stop::answer(site));
        }
        // A snapshot that fails is a missing one, and the stop says what that leaves unchecked.
        if let Some(session) = &session
            && let Err(error) = take_snapshot(payload, session, &cwd, &home)
        {
            log::debug!("the snapshot failed: {error}");
        }
        quiet
    }
}

fn take_snapshot(
    payload: &Payload,
    session: &Session,
    cwd: &Path,
    home: &Path,
) -> std::io::Result<()> {
    let prompt = payload.prompt.as_deref();
    let actor = payload.subagent.as_deref().unwrap_or_default();
    let site = |id| CallSite {
        session,
        id,
        actor,
        prompt,
        cwd,
        project: home,
    };
    match (&payload.event, prompt) {
        (Event::Prompt, Some(prompt)) => snapshot::at_prompt(session, prompt, home),
        (Event::BeforeCall { id, action }, _) => snapshot::before_call(&site(id), action),
        (Event::AfterCall { id }, _) => snapshot::after_call(&site(id)),
        _ => Ok(()),
    }
}
