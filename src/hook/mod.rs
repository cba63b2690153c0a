//! `stopgate hook`: a payload in, at most one reply out. Whatever happens, it exits with 0.

mod flush;
mod hand_over;
mod interrupted;
mod reading;
mod recorder;
mod redaction;
mod rework;
mod running;
mod stop;

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};

use anyhow::Result;

use self::recorder::Recorder;
use crate::base::crash::{self, LastWords};
use crate::base::{deadline, limits, secrets, threads};
use crate::clients::Client;
use crate::clients::payload::{self, Event, Received, Reply};
use crate::config::Mode;
use crate::exec;
use crate::project::places::Places;
use crate::report::messages;
use crate::state::Store;

/// What the run of a client that is not supported is noted under, as its id and as its event.
pub const UNSUPPORTED: &str = "unsupported";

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
    let tell = |cause: &str| named.write_reply(&failure(cause));
    crash::on_crash(LastWords {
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
        if matches!(self.mode, Ok(Mode::Off)) || exec::is_nested() {
            log::debug!("the gate is off: by STOPGATE_MODE, or inside a command that it started");
            return quiet;
        }
        let cwd = payload
            .cwd
            .clone()
            .or_else(|| std::env::current_dir().ok())
            .unwrap_or_default();
        let home = Places::new(payload.project.as_ref().unwrap_or(&cwd)).home;
        secrets::learn_from(&home);
        let session = self.store.as_ref().map(|store| {
            match client {
                Some(client) => store.mark_run(&home, client.ids()[0], &payload.event_name),
                None => store.mark_run(&home, UNSUPPORTED, UNSUPPORTED),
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
        if let Event::Stop(event) = &payload.event {
            let site = stop::Site {
                hook: self,
                received,
                event,
                session: session.as_ref(),
                recorder: recorder.as_ref(),
                cwd: &cwd,
                home: &home,
            };
            return Some(stop::answer(site));
        }
        // A snapshot that fails is a missing one, and the stop says what that leaves unchecked.
        if let Some(Err(error)) = recorder.map(|recorder| recorder.record()) {
            log::debug!("the snapshot failed: {error}");
        }
        quiet
    }
}
