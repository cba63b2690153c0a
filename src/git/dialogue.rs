//! A git command that stays alive and answers one question after another, so that a question about
//! each of many files starts one process.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::Mutex;
use std::thread::JoinHandle;

use tempfile::TempDir;

use super::{Repo, command};
use crate::base::threads::lock;
use crate::base::unknown::Answer;

pub type Replies = BufReader<ChildStdout>;

#[derive(Default)]
pub struct Dialogue(Mutex<Option<Running>>);

struct Running {
    child: Child,
    replies: Replies,
    stderr: Option<JoinHandle<Vec<u8>>>,
    _objects_aside: Option<TempDir>,
}

impl Dialogue {
    /// Starts git with `arguments` if it is not running. After a failure it is started afresh.
    pub fn ask<T>(
        &self,
        repo: &Repo,
        arguments: &[&str],
        question: &[u8],
        read: impl FnOnce(&mut Replies) -> io::Result<T>,
    ) -> Answer<T> {
        let mut slot = lock(&self.0);
        let mut running = match slot.take() {
            Some(running) => running,
            None => Running::start(repo, arguments).map_err(command::unstarted)?,
        };
        match running
            .send(question)
            .and_then(|()| read(&mut running.replies))
        {
            Ok(answer) => {
                *slot = Some(running);
                Ok(answer)
            }
            Err(_) => Err(command::failure(&running.end())),
        }
    }
}

impl Running {
    fn start(repo: &Repo, arguments: &[&str]) -> io::Result<Self> {
        let mut prepared = repo.prepare(arguments)?;
        prepared
            .command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = prepared.command.spawn()?;
        let (Some(stdout), Some(mut stderr)) = (child.stdout.take(), child.stderr.take()) else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        // Unread warnings would fill the pipe and stop git.
        let stderr = std::thread::spawn(move || {
            let mut text = Vec::new();
            let _ = stderr.read_to_end(&mut text);
            text
        });
        Ok(Self {
            child,
            replies: BufReader::new(stdout),
            stderr: Some(stderr),
            _objects_aside: prepared.objects_aside,
        })
    }

    fn send(&mut self, question: &[u8]) -> io::Result<()> {
        let stdin = self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        stdin.write_all(question)
    }

    /// Returns what git wrote to stderr.
    fn end(&mut self) -> Vec<u8> {
        drop(self.child.stdin.take());
        let _ = io::copy(&mut self.replies, &mut io::sink());
        let _ = self.child.wait();
        self.stderr
            .take()
            .and_then(|reader| reader.join().ok())
            .unwrap_or_default()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.end();
    }
}

/// The next part of a reply, which ends in `terminator`.
pub fn field(replies: &mut Replies, terminator: u8) -> io::Result<String> {
    let mut bytes = Vec::new();
    replies.read_until(terminator, &mut bytes)?;
    if bytes.pop() != Some(terminator) {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
