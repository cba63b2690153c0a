//! Running a command with a limit on its time and its output.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use super::NESTED;
use super::group::Group;
use crate::base::ascii::re;
use crate::base::show::{excerpt, plain};
use crate::base::threads::lock;
use crate::base::unknown::Unknown;
use crate::base::{deadline, limits};

const POLL: Duration = Duration::from_millis(2);
/// How long a pipe may stay open after the command's end, held by a process that left its group.
const LINGER: Duration = Duration::from_millis(500);
/// How much of the end of an output that is too long is kept as well.
const TAIL_BYTES: usize = 64 << 10;

/// Why a command gave no result.
#[derive(Clone, Debug)]
pub struct Trouble {
    /// With its remedy, worded to follow the command's name.
    pub cause: String,
    pub kind: TroubleKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TroubleKind {
    Missing,
    Overrun,
    /// It ran, failed, and gave no result.
    Breakdown,
    /// It cannot run without writing to the project.
    NeedsCopy,
    Other,
}

impl Trouble {
    pub fn new(cause: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            kind: TroubleKind::Other,
        }
    }
}

impl From<Unknown> for Trouble {
    fn from(unknown: Unknown) -> Self {
        Self::new(format!("could not run: {unknown}"))
    }
}

#[derive(Default)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    pub is_cut: bool,
}

impl Output {
    pub fn all(&self) -> String {
        format!("{}\n{}", self.stdout, self.stderr)
    }

    /// The line that most likely says why the command failed.
    pub fn complaint(&self) -> String {
        let mut lines: Vec<_> = self.stderr.lines().chain(self.stdout.lines()).collect();
        lines.retain(|line| line.contains(char::is_alphanumeric));
        let telling = lines.iter().find(|line| re!(r"(?i)error\b").is_match(line));
        let last = self.stderr.lines().rfind(|line| lines.contains(line));
        let line = telling.copied().or(last).or(lines.last().copied());
        excerpt(line.unwrap_or("it printed nothing").trim())
    }

    /// For a command that failed and gave nothing that can be read as a result.
    pub fn breakdown(&self) -> Trouble {
        let (code, complaint) = (self.code, self.complaint());
        Trouble {
            cause: format!("failed with exit code {code} ({complaint}); run it by hand to see why"),
            kind: TroubleKind::Breakdown,
        }
    }

    fn says_program_is_missing(&self) -> bool {
        let signs = re!(
            r"(?mx) ^\S*python[\w.]*:\ No\ module\ named | ^error:\ no\ such\ command
                | ^error:\ Failed\ to\ spawn | ^error:\ '\S+'\ is\ not\ installed
                | could\ not\ determine\ executable | missing\ packages\ and\ no\ YES
                | is\ not\ recognized\ as\ an\ internal | Missing\ script: | No\ rule\ to\ make\ target"
        );
        // The last is that of `cmd`.
        matches!(self.code, 126 | 127 | 9009) || self.code != 0 && signs.is_match(&self.stderr)
    }
}

/// When a command has to end.
#[derive(Clone, Copy)]
pub struct TimeLimit {
    ends: Instant,
    /// `None` when the stop had less than that left.
    allowed: Option<Duration>,
}

impl TimeLimit {
    pub fn from_now(allowed: Duration) -> Self {
        let started = Instant::now();
        let ends = deadline::within(allowed);
        Self {
            ends,
            allowed: (ends >= started + allowed).then_some(allowed),
        }
    }

    fn overrun(self) -> Trouble {
        let Some(seconds) = self.allowed.map(|time| time.as_secs()) else {
            return Trouble::new(
                "did not finish before the stop's time ran out; `stopgate check` has no such limit",
            );
        };
        Trouble {
            cause: format!(
                "did not finish in {seconds} s; narrow it, or give it a longer `timeout` in the config"
            ),
            kind: TroubleKind::Overrun,
        }
    }
}

/// What a command is given besides its arguments.
#[derive(Default)]
pub struct Streams {
    pub input: Vec<u8>,
    /// Its stderr goes to its stdout, which keeps the order between them.
    pub are_merged: bool,
}

/// A file's name as an argument that cannot be taken for an option.
pub fn operand(name: &str) -> String {
    if name.starts_with(char::is_alphanumeric) || name.starts_with("../") {
        name.to_owned()
    } else {
        format!("./{name}")
    }
}

pub fn run(mut command: Command, streams: Streams, limit: TimeLimit) -> Result<Output, Trouble> {
    command.env(NESTED, "1").env("NO_COLOR", "1");
    // Python takes a cached module for current if its source has the same size and second.
    command.env("PYTHONDONTWRITEBYTECODE", "1");
    // In a commit hook these point at the commit being made, which a test suite must not touch.
    for name in crate::git::LOCATIONS {
        command.env_remove(name);
    }
    let program = command.get_program().to_string_lossy().into_owned();
    log::debug!("running {program} in {:?}", command.get_current_dir());
    let output = collect(command, streams, limit).map_err(|error| {
        Trouble::new(format!(
            "could not be started ({program}: {error}); install it again"
        ))
    })?;
    let output = output.ok_or_else(|| limit.overrun())?;
    if output.says_program_is_missing() {
        let complaint = output.complaint();
        return Err(Trouble {
            cause: format!("is not installed ({complaint}); install it, or correct its command"),
            kind: TroubleKind::Missing,
        });
    }
    if (128..160).contains(&output.code) {
        let complaint = output.complaint();
        return Err(Trouble::new(format!(
            "crashed ({complaint}); run it by hand to see why"
        )));
    }
    Ok(output)
}

/// `None` when the time ran out.
fn collect(mut command: Command, streams: Streams, limit: TimeLimit) -> io::Result<Option<Output>> {
    let (stdout, stdout_end) = io::pipe()?;
    let (stderr, mut stderr_end) = io::pipe()?;
    if streams.are_merged {
        stderr_end = stdout_end.try_clone()?;
    }
    command
        .stdin(Stdio::piped())
        .stdout(stdout_end)
        .stderr(stderr_end);
    let (group, mut child) = Group::start(&mut command)?;
    // It holds the writing ends, which have to close for the pipes to end.
    drop(command);

    if let Some(mut stdin) = child.stdin.take() {
        std::thread::spawn(move || stdin.write_all(&streams.input));
    }
    let (open, closed) = mpsc::channel();
    let (stdout, stderr) = (capture(stdout, open.clone()), capture(stderr, open));
    let status = wait(&mut child, limit.ends);
    drop(group);
    let _ = child.kill();
    let _ = child.wait();
    let _ = closed.recv_timeout(LINGER);

    let (stdout, stderr) = (lock(&stdout), lock(&stderr));
    Ok(status?.map(|status| Output {
        code: status.code().unwrap_or(128),
        stdout: stdout.text(),
        stderr: stderr.text(),
        is_cut: !stdout.tail.is_empty() || !stderr.tail.is_empty(),
    }))
}

fn wait(child: &mut Child, deadline: Instant) -> io::Result<Option<ExitStatus>> {
    loop {
        match child.try_wait()? {
            None if Instant::now() < deadline => std::thread::sleep(POLL),
            ended => return Ok(ended),
        }
    }
}

#[derive(Default)]
struct Captured {
    head: Vec<u8>,
    tail: Vec<u8>,
}

impl Captured {
    fn add(&mut self, bytes: &[u8]) {
        if self.head.len() < limits::OUTPUT_BYTES {
            self.head.extend(bytes);
        } else {
            self.tail.extend(bytes);
            self.tail
                .drain(..self.tail.len().saturating_sub(TAIL_BYTES));
        }
    }

    fn text(&self) -> String {
        let gap: &[u8] = if self.tail.is_empty() { b"" } else { b"\n" };
        let bytes = [&self.head, gap, &self.tail].concat();
        plain(&String::from_utf8_lossy(&bytes))
    }
}

/// Reads a pipe to its end on a thread, which drops `open` when it gets there.
fn capture(mut pipe: io::PipeReader, open: mpsc::Sender<()>) -> Arc<Mutex<Captured>> {
    let shared = Arc::new(Mutex::new(Captured::default()));
    let captured = Arc::clone(&shared);
    std::thread::spawn(move || {
        let mut chunk = vec![0; TAIL_BYTES];
        while let Ok(length @ 1..) = pipe.read(&mut chunk) {
            lock(&captured).add(&chunk[..length]);
        }
        drop(open);
    });
    shared
}
