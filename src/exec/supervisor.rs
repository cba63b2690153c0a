//! The supervisor: a second stopgate process that stands between stopgate and each command.
//!
//! stopgate starts `stopgate supervise PROGRAM ARGUMENTS` with a socket as its stdin, and sends a
//! [`Request`]. The supervisor starts the command and answers with a [`Report`]. When the socket
//! closes first, the command's time is up or stopgate was killed, and the supervisor ends the
//! command. So not even a SIGKILL leaves a check running.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::sys::signal::{Signal, kill, killpg};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Ending, Exit};
use crate::base::limits;

pub const COMMAND: &str = "supervise";
const POLL: Duration = Duration::from_millis(2);
/// How long the supervisor keeps killing a command that keeps forking.
const KILL_TIME: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize)]
pub(super) struct Request<S> {
    pub folder: Option<PathBuf>,
    pub input: String,
    pub sandbox: S,
}

/// How the command ended, or why its sandbox could not be entered.
pub(super) type Report = Result<Ending, String>;

pub struct Supervisor {
    link: UnixStream,
    folder: Option<PathBuf>,
    input: String,
}

impl Supervisor {
    /// Reads the request, and returns the sandbox that it asks for.
    pub fn connect<S: DeserializeOwned>() -> io::Result<(Self, S)> {
        let link = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
        let mut line = String::new();
        BufReader::new(&link).read_line(&mut line)?;
        let request: Request<S> = serde_json::from_str(&line)?;
        outlive_signals();
        let supervisor = Self {
            link,
            folder: request.folder,
            input: request.input,
        };
        Ok((supervisor, request.sandbox))
    }

    /// Starts the command. `wrapper` holds any words that go before its own.
    pub fn start(&self, wrapper: Vec<String>) -> io::Result<Child> {
        let own = std::env::args_os().skip(2);
        let mut words = wrapper.into_iter().map(Into::into).chain(own);
        let program = words.next().unwrap_or_default();
        let mut command = Command::new(&program);
        command.args(words).stdin(Stdio::piped()).process_group(0);
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        #[cfg(target_os = "linux")]
        nix::sys::prctl::set_child_subreaper(true)?;
        command
            .spawn()
            .map_err(|error| io::Error::other(format!("{}: {error}", program.display())))
    }

    /// Waits until the command ends or has to end. Nothing that it started is left afterwards.
    pub fn watch(&self, started: io::Result<Child>) -> io::Result<Exit> {
        let mut child = match started {
            Ok(child) => child,
            Err(error) => return Ok(Exit::NotStarted(error.to_string())),
        };
        let group = Pid::from_raw(child.id() as i32);
        let (stdin, input) = (child.stdin.take(), self.input.clone());
        std::thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));

        let (on_exit, exits) = mpsc::channel();
        let (on_close, mut link) = (on_exit.clone(), self.link.try_clone()?);
        std::thread::spawn(move || wait_for(group).map(|exit| on_exit.send(exit)));
        std::thread::spawn(move || {
            let _ = link.read_to_end(&mut Vec::new());
            on_close.send(Exit::TimedOut)
        });
        let exit = exits.recv().unwrap_or(Exit::TimedOut);
        if exit == Exit::TimedOut {
            let _ = killpg(group, Signal::SIGINT);
            until_gone(group, limits::CLEAN_UP_TIME, || {});
        }
        until_gone(group, KILL_TIME, || kill_all(group));
        Ok(exit)
    }

    pub fn report(&self, ending: io::Result<Ending>) {
        let report: Report = ending.map_err(|error| error.to_string());
        let line = serde_json::to_string(&report).unwrap_or_default();
        // If stopgate was killed, nobody reads the report, so a failed write is harmless.
        let _ = writeln!(&self.link, "{line}");
    }
}

/// Keeps the supervisor alive through signals. It uses a handler, since the command would inherit
/// an ignored signal.
fn outlive_signals() {
    extern "C" fn carry_on(_: libc::c_int) {}
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: the handler does nothing.
        unsafe { libc::signal(signal, carry_on as *const () as libc::sighandler_t) };
    }
}

/// Waits for the command, and meanwhile reaps the orphans that the supervisor has adopted.
fn wait_for(command: Pid) -> Option<Exit> {
    loop {
        match waitpid(None, None) {
            Ok(WaitStatus::Exited(pid, code)) if pid == command => return Some(Exit::Code(code)),
            Ok(WaitStatus::Signaled(pid, signal, _)) if pid == command => {
                return Some(Exit::Signal(signal as i32));
            }
            Err(Errno::ECHILD) => return None,
            _ => {}
        }
    }
}

/// Repeats `action` while any process of the command lives, for at most `time`.
fn until_gone(group: Pid, time: Duration, action: impl Fn()) {
    let ends = Instant::now() + time;
    while (has_children() || killpg(group, None).is_ok()) && Instant::now() < ends {
        action();
        std::thread::sleep(POLL);
    }
}

fn has_children() -> bool {
    loop {
        match waitpid(None, Some(WaitPidFlag::WNOHANG)) {
            Ok(WaitStatus::StillAlive) => return true,
            Ok(_) => {}
            Err(_) => return false,
        }
    }
}

/// On Linux, a process that left the group becomes the supervisor's child when its parent dies.
fn kill_all(group: Pid) {
    let _ = killpg(group, Signal::SIGKILL);
    let own = std::process::id().to_string();
    for folder in crate::base::disk::entries("/proc".as_ref()) {
        let Ok(pid) = crate::base::disk::file_name(&folder).parse() else {
            continue;
        };
        // After the program's name come the state and the parent.
        let status = std::fs::read_to_string(folder.join("stat")).unwrap_or_default();
        let fields = status.rsplit(") ").next().unwrap_or_default();
        if fields.split(' ').nth(1) == Some(&own) {
            let _ = kill(Pid::from_raw(pid), Signal::SIGKILL);
        }
    }
}
