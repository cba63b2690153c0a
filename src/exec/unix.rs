//! Starting a command under a supervisor, and waiting for that one's report.

use std::io::{self, BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::supervisor::{self, Report, Request};
use super::{Ending, Launch};
use crate::base::limits;

/// How long a supervisor may take to report, beyond the time that it gives the command to clean up.
const REPORT_TIME: Duration = Duration::from_secs(5);
/// How often stopgate checks whether the command has to end.
const POLL: Duration = Duration::from_millis(20);

pub(super) fn start_and_wait(launch: Launch, sandbox: &impl Serialize) -> io::Result<Ending> {
    let request = Request {
        folder: launch.command.get_current_dir().map(ToOwned::to_owned),
        input: launch.input.clone(),
        sandbox,
    };
    let request = serde_json::to_string(&request)?;
    let (mut link, far_end) = UnixStream::pair()?;
    let ends = launch.ends;
    let mut child = start_supervisor(launch, far_end)?;
    let report = writeln!(link, "{request}").and_then(|()| await_report(&link, ends));
    if report.is_err() {
        let _ = child.kill();
    }
    drop(link);
    child.wait()?;
    report?.map_err(io::Error::other)
}

fn start_supervisor(launch: Launch, link: UnixStream) -> io::Result<Child> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .arg(supervisor::COMMAND)
        .arg(launch.command.get_program())
        .args(launch.command.get_args());
    for (name, value) in launch.command.get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    // In a group of its own, the supervisor outlives a signal to stopgate's, and can clean up.
    command
        .process_group(0)
        .stdin(OwnedFd::from(link))
        .stdout(launch.stdout)
        .stderr(launch.stderr)
        .spawn()
}

fn await_report(link: &UnixStream, ends: Instant) -> io::Result<Report> {
    let mut line = String::new();
    let mut reader = BufReader::new(link);
    // macOS refuses these calls once the supervisor has gone, and its report can still be read.
    let _ = link.set_read_timeout(Some(POLL));
    while let Err(error) = reader.read_line(&mut line) {
        let is_running = error.kind() == io::ErrorKind::WouldBlock;
        if !is_running || Instant::now() >= ends || super::is_cancelled() {
            let _ = link.set_read_timeout(Some(limits::CLEAN_UP_TIME + REPORT_TIME));
            let _ = link.shutdown(Shutdown::Write);
            reader.read_line(&mut line)?;
            break;
        }
    }
    serde_json::from_str(&line)
        .map_err(|_| io::Error::other("the process that watched it was killed"))
}
