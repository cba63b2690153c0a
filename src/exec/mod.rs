//! Running one command with limits on its time and its output, and ending all that it started.
//!
//! This module reports how a command ended. Its callers decide what that means.

pub mod command_line;
pub mod detach;
mod output;
#[cfg(unix)]
pub mod supervisor;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::collections::BTreeMap;
use std::io;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

pub use output::{Breakdown, Output};

use self::output::Capture;
#[cfg(unix)]
use self::unix::start_and_wait;
#[cfg(windows)]
use self::windows::start_and_wait;
use crate::base::unknown::{Answer, Unknown};
use crate::base::{deadline, limits};

/// Set for every command that stopgate starts, so that none can start the gate again.
pub const NESTED: &str = "STOPGATE_NESTED";

/// How long a pipe may stay open after the command's end, held by a process that escaped.
const LINGER: Duration = Duration::from_millis(500);

static IS_CANCELLED: AtomicBool = AtomicBool::new(false);

/// While this is set, each command of this process is ended as if its time were up.
pub fn set_cancelled(is_cancelled: bool) {
    IS_CANCELLED.store(is_cancelled, Ordering::Relaxed);
}

pub fn is_cancelled() -> bool {
    IS_CANCELLED.load(Ordering::Relaxed)
}

pub fn is_nested() -> bool {
    std::env::var_os(NESTED).is_some_and(|value| !value.is_empty())
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    TimedOut,
    NotStarted(String),
}

impl Default for Exit {
    fn default() -> Self {
        Self::Code(0)
    }
}

impl std::fmt::Display for Exit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Code(code) => write!(formatter, "exit code {code}"),
            Self::Signal(signal) => write!(formatter, "killed by signal {signal}"),
            Self::TimedOut => write!(formatter, "out of time"),
            Self::NotStarted(cause) => write!(formatter, "not started ({cause})"),
        }
    }
}

/// How often isolation kept a command from reaching each address or socket.
pub type Denials = BTreeMap<String, u32>;

#[derive(Default, Serialize, Deserialize)]
pub struct Ending {
    pub exit: Exit,
    pub denials: Denials,
}

/// When a command has to end.
#[derive(Clone, Copy)]
pub struct TimeLimit {
    ends: Instant,
    /// The stop had less time left than the command is allowed.
    is_shortened: bool,
}

impl TimeLimit {
    pub fn from_now(allowed: Duration) -> Self {
        deadline::extend(allowed + limits::CLEAN_UP_TIME);
        let started = Instant::now();
        let ends = deadline::within(allowed);
        Self {
            ends,
            is_shortened: ends < started + allowed,
        }
    }

    pub fn has_passed(self) -> bool {
        Instant::now() >= self.ends
    }
}

/// What a command is given besides its arguments.
#[derive(Default)]
pub struct Streams {
    pub input: String,
    /// The command's stderr goes to its stdout, which keeps the order between them.
    pub are_merged: bool,
}

/// What one system's `start_and_wait` needs.
struct Launch {
    command: Command,
    input: String,
    stdout: io::PipeWriter,
    stderr: io::PipeWriter,
    ends: Instant,
}

/// A file's name as an argument that cannot be taken for an option.
pub fn operand(name: &str) -> String {
    if name.starts_with(char::is_alphanumeric) || name.starts_with("../") {
        name.to_owned()
    } else {
        format!("./{name}")
    }
}

/// Runs a command with no isolation.
pub fn run(command: Command, streams: Streams, limit: TimeLimit) -> Answer<Output> {
    run_in(&(), command, streams, limit)
}

/// `sandbox` is passed on to the supervisor, which enters it.
pub fn run_in(
    sandbox: &impl Serialize,
    mut command: Command,
    streams: Streams,
    limit: TimeLimit,
) -> Answer<Output> {
    command.env(NESTED, "1").env("NO_COLOR", "1");
    // Python takes a cached module for current if its source has the same size and second.
    command.env("PYTHONDONTWRITEBYTECODE", "1");
    // In a commit hook git names the commit's author, which the commits of a test would otherwise
    // get.
    if std::env::var_os("GIT_INDEX_FILE").is_some() {
        for name in [
            "GIT_AUTHOR_NAME",
            "GIT_AUTHOR_EMAIL",
            "GIT_AUTHOR_DATE",
            "GIT_EDITOR",
            "GIT_PREFIX",
        ] {
            command.env_remove(name);
        }
    }
    // In a commit hook these variables point at the commit being made, which a test suite must not
    // touch.
    for name in crate::git::LOCATIONS {
        command.env_remove(name);
    }
    let program = command.get_program().to_string_lossy().into_owned();
    log::debug!("running {program} in {:?}", command.get_current_dir());
    let output = collect(sandbox, command, streams, limit)
        .map_err(|error| Unknown::because(format!("could not be run ({error})")))?;
    if output.exit == Exit::TimedOut && limit.is_shortened {
        return Err(Unknown::because(
            "did not finish before the stop's time ran out; `stopgate check` has no such limit",
        ));
    }
    Ok(output)
}

/// Runs the command and captures its output. Pipes are used and not files, since a script that
/// writes to `/dev/stderr` would truncate a file, and endless output would fill the disk.
fn collect(
    sandbox: &impl Serialize,
    command: Command,
    streams: Streams,
    limit: TimeLimit,
) -> io::Result<Output> {
    let (stdout, stdout_end) = io::pipe()?;
    let (stderr, mut stderr_end) = io::pipe()?;
    if streams.are_merged {
        stderr_end = stdout_end.try_clone()?;
    }
    let (open, closed) = mpsc::channel();
    let stdout = Capture::start(stdout, open.clone());
    let stderr = Capture::start(stderr, open);
    let launch = Launch {
        command,
        input: streams.input,
        stdout: stdout_end,
        stderr: stderr_end,
        ends: limit.ends,
    };
    let ending = start_and_wait(launch, sandbox)?;
    let _ = closed.recv_timeout(LINGER);
    Ok(Output::new(ending, &stdout, &stderr))
}
