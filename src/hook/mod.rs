//! `stopgate hook`: a payload in, at most one reply out. Whatever happens, it exits with 0. Only
//! the waker exits with 2, in order to wake the agent.

mod background;
mod flush;
mod follow_up;
mod hand_over;
mod interrupted;
mod off_path;
mod reading;
mod recorder;
mod redaction;
mod rework;
mod running;
mod standing;
mod stop;
mod verdict;

use std::io::{Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};

use anyhow::Result;

pub use self::background::run_as_worker;

use self::background::wake;
use self::recorder::Recorder;
use crate::base::crash::{self, CrashMessage};
use crate::base::{deadline, limits, secrets, threads};
use crate::clients::payload::{Event, Payload, Reply};
use crate::clients::{self, Client, Received};
use crate::config::Mode;
use crate::exec;
use crate::project::places::Places;
use crate::report::messages;
use crate::state::Store;
use crate::{relocation, turn};

/// The client id and the event name under which a run by an unsupported client is recorded.
pub const UNSUPPORTED: &str = "unsupported";

/// What a hook knows besides its payload.
pub struct Hook {
    pub store: Option<Store>,
    pub mode: Result<Mode>,
    /// Which of several installations started this process.
    pub via: String,
}

/// A message from the working thread to the thread that watches the deadline. `None` prints
/// nothing.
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
    let tell = |cause: &str| named.write_reply(&failure(cause));
    crash::on_crash(CrashMessage {
        text: (tell("stopgate crashed; please report this as a bug") + "\n").leak(),
        descriptor: 1,
        code: 0,
    });
    deadline::set(limits::SNAPSHOT_TIME);
    let (sender, progress) = mpsc::channel();
    let worker = threads::spawn(move || {
        let answer = answer(via, named, &sender);
        let _ = sender.send(Progress::Done(answer));
    });
    let mut if_late = Some(tell(
        "no payload arrived on stdin; `stopgate hook` is for a client to run",
    ));
    while let Some(left) = deadline::time_left() {
        match progress.recv_timeout(left) {
            Ok(Progress::Done(answer)) => return answer,
            Ok(Progress::IfLate(answer)) => if_late = answer,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return worker
                    .join()
                    .err()
                    .map(|panic| tell(&crash::describe(&*panic)));
            }
        }
    }
    if_late
}

fn answer(via: String, named: &'static dyn Client, progress: &Sender<Progress>) -> Option<String> {
    let received = match read_payload(named) {
        Ok(received) => received,
        Err(error) => return Some(named.write_reply(&failure(&format!("{error:#}")))),
    };
    // Only a stop has a way to tell the user.
    let at_a_stop = |cause: &str| {
        received
            .payload
            .is_stop()
            .then(|| received.answer(&failure(cause)))
    };
    if received.payload.is_stop() {
        deadline::set(limits::STOP_TIME);
    }
    let late = at_a_stop("it ran out of time; `stopgate check` has more time to review it");
    let _ = progress.send(Progress::IfLate(late));
    let hook = Hook::from_environment(via);
    match catch_unwind(AssertUnwindSafe(|| hook.respond(&received))) {
        Ok(reply) => reply.map(|reply| received.answer(&off_path::with_binary_path(reply))),
        Err(panic) => at_a_stop(&crash::describe(&*panic)),
    }
}

/// Waits for the late result of the stop on stdin. Returns the text to wake the agent with, if any.
/// The stop hook that runs beside the waker reports any error.
pub fn run_waker(via: String, named: &'static dyn Client) -> Option<String> {
    let (hook, Received { payload, .. }) = (Hook::from_environment(via), read_payload(named).ok()?);
    if hook.is_off() || !payload.is_stop() {
        return None;
    }
    let session = hook.store?.session(&payload.session);
    wake::wait(&payload, &hook.via, &session, &places_of(&payload).1)
}

/// Where the agent is now, and the root of its project.
fn places_of(payload: &Payload) -> (PathBuf, PathBuf) {
    let cwd = payload.cwd.clone().or_else(|| std::env::current_dir().ok());
    let cwd = cwd.unwrap_or_default();
    let home = Places::new(payload.project.as_ref().unwrap_or(&cwd)).home;
    (cwd, home)
}

/// Names each check once as it starts, on a client that can show that while the hook runs.
fn show_progress(client: Option<&dyn Client>, running: &[String], shown: &Mutex<Vec<String>>) {
    let mut shown = threads::lock(shown);
    for id in running {
        let line = client.and_then(|client| client.write_progress(&messages::running(id)));
        if let Some(line) = line.filter(|_| !shown.contains(id)) {
            let _ = writeln!(std::io::stdout(), "{line}");
            shown.push(id.clone());
        }
    }
}

fn read_payload(named: &'static dyn Client) -> Result<Received> {
    let mut input = Vec::new();
    std::io::stdin()
        .take(limits::PAYLOAD_BYTES as u64 + 1)
        .read_to_end(&mut input)?;
    clients::receive(&input, named)
}

impl Hook {
    fn from_environment(via: String) -> Self {
        Self {
            store: Store::from_environment().ok(),
            mode: Mode::from_environment(),
            via,
        }
    }

    fn is_off(&self) -> bool {
        matches!(self.mode, Ok(Mode::Off)) || exec::is_nested()
    }

    pub fn respond(&self, received: &Received) -> Option<Reply> {
        let Received { client, payload } = received;
        log::debug!(
            "{} from {}",
            payload.event_name,
            client.map_or("an unknown client", Client::name)
        );
        // An unknown client may insist on an answer to every event.
        let expects_reply = payload.is_stop() || client.is_none_or(Client::expects_every_reply);
        let quiet = expects_reply.then_some(Reply::Allow);
        if self.is_off() {
            log::debug!("the gate is off: by STOPGATE_MODE, or inside a command that it started");
            return quiet;
        }
        let (cwd, home) = places_of(payload);
        secrets::learn_from(&home);
        let session = self.store.as_ref().map(|store| {
            match client {
                Some(client) => store.mark_run(&home, client.ids()[0], &payload.event_name),
                None => store.mark_run(&home, UNSUPPORTED, UNSUPPORTED),
            }
            if matches!(payload.event, Event::Prompt(_) | Event::Stop(_)) {
                relocation::follow(store, &home);
            }
            store.session(&payload.session)
        });
        let recorder = client
            .zip(session.as_ref())
            .map(|(client, session)| Recorder {
                client,
                payload,
                session,
                cwd: &cwd,
                home: &home,
            });
        if let Some(Err(error)) = recorder.as_ref().map(Recorder::open_unannounced_turn) {
            log::debug!("the start of the turn was not recorded: {error}");
        }
        if let Event::Stop(event) = &payload.event {
            let shown = Mutex::default();
            let site = stop::StopContext {
                hook: self,
                received,
                event,
                session: session.as_ref(),
                recorder: recorder.as_ref(),
                cwd: &cwd,
                home: &home,
                progress: &|running| show_progress(*client, running, &shown),
            };
            return Some(stop::answer(site));
        }
        if let Event::Prompt(prompt) = &payload.event
            && let Some(text) = turn::wake_up_text(prompt)
        {
            return wake::admit(text, &self.via, session.as_ref(), &home);
        }
        // A snapshot that fails is a missing one, and the stop says what that leaves unchecked.
        if let Some(Err(error)) = recorder.map(|recorder| recorder.record()) {
            log::debug!("the snapshot failed: {error}");
        }
        match (&payload.event, &session) {
            (Event::Prompt(_), Some(session)) if client.is_some() => {
                wake::left_over(payload, session, &home).or(quiet)
            }
            _ => quiet,
        }
    }
}
