//! Running a command with a limit on its time and its output.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use super::NESTED;
use crate::base::ascii::re;
use crate::base::show::{excerpt, plain};
use crate::base::{deadline, limits};
use crate::config::Tool;

pub const FILES: &str = "{files}";
const POLL: Duration = Duration::from_millis(2);
/// How long a pipe may stay open after the command's end, held by a process that left its group.
const LINGER: Duration = Duration::from_millis(500);
/// How much of the end of an output that is too long is kept as well.
const TAIL_BYTES: usize = 64 << 10;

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
        let lines = || {
            self.stderr
                .lines()
                .rev()
                .chain(self.stdout.lines().rev())
                .map(str::trim)
                .filter(|it| !it.is_empty())
        };
        excerpt(
            lines()
                .find(|it| it.to_lowercase().contains("error"))
                .or(lines().next())
                .unwrap_or("it printed nothing"),
        )
    }
}

/// The error is the cause and the remedy, worded to follow the tool's id.
pub fn run(tool: &Tool, files: &[&str], folder: &Path, input: String) -> Result<Output, String> {
    // The names are arguments of the shell and never part of its text, and none starts like an option.
    let script = ["\"{files}\"", "'{files}'", FILES]
        .iter()
        .fold(tool.run.clone(), |text, it| text.replace(it, "\"$@\""));
    let as_path = |name: &&str| {
        format!(
            "{}{name}",
            if name.starts_with(char::is_alphanumeric) {
                ""
            } else {
                "./"
            }
        )
    };
    let mut command = Command::new("sh");
    command.args(["-c", &script, "sh"]).args(
        files
            .iter()
            .filter(|_| tool.run.contains(FILES))
            .map(as_path),
    );
    command
        .current_dir(folder)
        .env(NESTED, "1")
        .env("NO_COLOR", "1");
    // Python takes a cached module for current if its source has the same size and second.
    command.env("PYTHONDONTWRITEBYTECODE", "1");
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    // In a commit hook these point at the commit being made, which a test suite must not touch.
    for name in crate::git::LOCATIONS {
        command.env_remove(name);
    }
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.spawn().map_err(|error| {
        format!("could not be started ({error}); check that `sh` is on the PATH")
    })?;
    let group = super::group::Group::watch(child.id());

    if let Some(mut stdin) = child.stdin.take() {
        std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    }
    let (open, closed) = mpsc::channel::<()>();
    let (stdout, stderr) = (
        capture(child.stdout.take(), open.clone()),
        capture(child.stderr.take(), open),
    );
    let ended = wait(&mut child, deadline::within(tool.timeout));
    drop(group);
    let _ = child.kill();
    let _ = child.wait();
    let _ = closed.recv_timeout(LINGER);

    let status = ended.ok_or_else(|| {
        format!(
            "did not finish in {} s; raise its `timeout`, or narrow the command",
            tool.timeout.as_secs()
        )
    })?;
    let [(stdout, out_cut), (stderr, err_cut)] =
        [stdout, stderr].map(|it| it.lock().unwrap_or_else(PoisonError::into_inner).text());
    let output = Output {
        code: status.code().unwrap_or(128),
        stdout,
        stderr,
        is_cut: out_cut || err_cut,
    };
    let is_missing = re!(
        r"(?m)^\S*python[\w.]*: No module named|^error: no such command|could not determine executable|Missing script:|missing packages and no YES|No rule to make target|^error: Failed to spawn"
    );
    match output.code {
        0 => Ok(output),
        code if matches!(code, 126 | 127) || is_missing.is_match(&output.stderr) => Err(format!(
            "is not installed ({}); install it, or correct `run`",
            output.complaint()
        )),
        128..=159 => Err(format!(
            "crashed ({}); run it by hand to see why",
            output.complaint()
        )),
        _ => Ok(output),
    }
}

fn wait(child: &mut Child, deadline: Instant) -> Option<std::process::ExitStatus> {
    loop {
        match child.try_wait().ok()? {
            None if Instant::now() < deadline => std::thread::sleep(POLL),
            ended => return ended,
        }
    }
}

#[derive(Default)]
struct Captured {
    head: Vec<u8>,
    tail: Vec<u8>,
}

impl Captured {
    fn text(&self) -> (String, bool) {
        let gap: &[u8] = if self.tail.is_empty() { b"" } else { b"\n" };
        (
            plain(&String::from_utf8_lossy(
                &[&self.head, gap, &self.tail].concat(),
            )),
            !self.tail.is_empty(),
        )
    }
}

/// Reads a pipe to its end on a thread, which drops `open` when it gets there.
fn capture(
    pipe: Option<impl Read + Send + 'static>,
    open: mpsc::Sender<()>,
) -> Arc<Mutex<Captured>> {
    let shared = Arc::new(Mutex::new(Captured::default()));
    let captured = Arc::clone(&shared);
    std::thread::spawn(move || {
        let (Some(mut pipe), _open) = (pipe, open) else {
            return;
        };
        let mut chunk = vec![0; TAIL_BYTES];
        while let Ok(length @ 1..) = pipe.read(&mut chunk) {
            let Captured { head, tail } =
                &mut *captured.lock().unwrap_or_else(PoisonError::into_inner);
            if head.len() < limits::OUTPUT_BYTES {
                head
            } else {
                &mut *tail
            }
            .extend(&chunk[..length]);
            tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
        }
    });
    shared
}
