//! What a command printed, and the ways in which it can end without doing its work.

use std::io::{self, Read};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Denials, Ending, Exit};
use crate::base::ascii::re;
use crate::base::show::{excerpt, plain};
use crate::base::threads::lock;
use crate::base::{limits, secrets};

/// How much of the end of an output that is too long is kept as well.
const TAIL_BYTES: usize = 64 << 10;

#[derive(Default)]
pub struct Output {
    pub exit: Exit,
    pub denials: Denials,
    pub stdout: String,
    pub stderr: String,
    pub is_truncated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Breakdown {
    /// The command, or a program that it calls, could not be started.
    MissingProgram,
    Crash,
    Timeout,
    /// The command failed, and printed nothing that can be read as a result.
    NoResult,
}

impl Breakdown {
    /// The cause and a remedy, worded to follow the command's name.
    pub fn explain(self, complaint: &str, timeout: Duration) -> String {
        match self {
            Self::MissingProgram => {
                format!("is not installed ({complaint}); install it, or correct its command")
            }
            Self::Crash => format!("crashed ({complaint}); run it by hand to see why"),
            Self::Timeout => format!(
                "did not finish in {} s; narrow it, or give it a longer `timeout` in the config",
                timeout.as_secs()
            ),
            Self::NoResult => {
                format!("failed with no result ({complaint}); run it by hand to see why")
            }
        }
    }
}

impl Output {
    pub(super) fn new(ending: Ending, stdout: &Capture, stderr: &Capture) -> Self {
        let (stdout, stderr) = (lock(&stdout.0), lock(&stderr.0));
        // No results are read from a command that ran out of time, and it may have printed without
        // end.
        let most = match ending.exit {
            Exit::TimedOut => limits::RUN_LOG_BYTES,
            _ => limits::OUTPUT_BYTES,
        };
        Self {
            exit: ending.exit,
            denials: ending.denials,
            stdout: stdout.text(most),
            stderr: stderr.text(most),
            is_truncated: !stdout.tail.is_empty() || !stderr.tail.is_empty(),
        }
    }

    /// Adds the output of a further batch. The first failure is the exit of them all.
    pub fn extend(&mut self, batch: Self) {
        if self.has_succeeded() || batch.breakdown().is_some() {
            self.exit = batch.exit;
        }
        self.denials.extend(batch.denials);
        self.stdout += &batch.stdout;
        self.stderr += &batch.stderr;
        self.is_truncated |= batch.is_truncated;
    }

    pub fn has_succeeded(&self) -> bool {
        self.exit == Exit::Code(0)
    }

    pub fn all(&self) -> String {
        format!("{}\n{}", self.stdout, self.stderr)
    }

    /// The line that most likely says why the command failed.
    pub fn complaint(&self) -> String {
        if let Exit::NotStarted(cause) = &self.exit {
            return excerpt(cause);
        }
        let mut lines: Vec<_> = self.stderr.lines().chain(self.stdout.lines()).collect();
        lines.retain(|line| line.contains(char::is_alphanumeric));
        let error = lines.iter().find(|line| re!(r"(?i)error\b").is_match(line));
        let last = self.stderr.lines().rfind(|line| lines.contains(line));
        // Gradle gives the cause under a heading.
        let heading = lines.iter().position(|line| *line == "* What went wrong:");
        let error = heading.and_then(|index| lines.get(index + 1)).or(error);
        let line = error.copied().or(last).or(lines.last().copied());
        match line {
            Some(line) => excerpt(secrets::redact_output(line).trim()),
            None => format!("{}, and no output", self.exit),
        }
    }

    /// The breakdown that the exit alone shows, whichever command this was.
    pub fn breakdown(&self) -> Option<Breakdown> {
        let launcher_lacks_program = re!(
            r"(?mx) ^\S*python[\w.]*:\ No\ module\ named | ^error:\ no\ such\ command
                | ^error:\ Failed\ to\ spawn | ^error:\ '\S+'\ is\ not\ installed
                | could\ not\ determine\ executable | missing\ packages\ and\ no\ YES
                | is\ not\ recognized\ as\ an\ internal | Missing\ script: | No\ rule\ to\ make\ target"
        );
        match self.exit {
            Exit::Code(0) => None,
            Exit::TimedOut => Some(Breakdown::Timeout),
            // A shell reports a signal as 128 and its number. Windows' crashes have negative codes.
            Exit::Signal(_) | Exit::Code(..0 | 128..160) => Some(Breakdown::Crash),
            // 9009 is the code of Windows' `cmd`.
            Exit::NotStarted(_) | Exit::Code(126 | 127 | 9009) => Some(Breakdown::MissingProgram),
            Exit::Code(_) => launcher_lacks_program
                .is_match(&self.stderr)
                .then_some(Breakdown::MissingProgram),
        }
    }
}

/// The start and the end of what has come through a pipe so far.
pub(super) struct Capture(Arc<Mutex<Bytes>>);

#[derive(Default)]
struct Bytes {
    head: Vec<u8>,
    tail: Vec<u8>,
}

impl Capture {
    /// Reads the pipe to its end on a thread, which drops `open` when it gets there.
    pub fn start(mut pipe: io::PipeReader, open: mpsc::Sender<()>) -> Self {
        let shared = Arc::new(Mutex::new(Bytes::default()));
        let bytes = Arc::clone(&shared);
        std::thread::spawn(move || {
            let mut chunk = vec![0; TAIL_BYTES];
            while let Ok(length @ 1..) = pipe.read(&mut chunk) {
                lock(&bytes).add(&chunk[..length]);
            }
            drop(open);
        });
        Self(shared)
    }
}

impl Bytes {
    fn add(&mut self, bytes: &[u8]) {
        if self.head.len() < limits::OUTPUT_BYTES {
            self.head.extend(bytes);
        } else {
            self.tail.extend(bytes);
            self.tail
                .drain(..self.tail.len().saturating_sub(TAIL_BYTES));
        }
    }

    /// The output as text, with at most `most` bytes of its start. Where something is left out,
    /// only whole lines are kept.
    fn text(&self, most: usize) -> String {
        let (head, rest) = self.head.split_at(most.min(self.head.len()));
        let tail = if self.tail.is_empty() {
            &rest[rest.len().saturating_sub(TAIL_BYTES)..]
        } else {
            &self.tail
        };
        let mut bytes = [head, tail].concat();
        if self.head.len() > head.len() + tail.len() || !self.tail.is_empty() {
            let end = memchr::memrchr(b'\n', head).unwrap_or(0);
            let start = memchr::memchr(b'\n', tail).unwrap_or(tail.len());
            bytes = [&head[..end], &tail[start..]].concat();
        }
        plain(&String::from_utf8_lossy(&bytes))
    }
}
