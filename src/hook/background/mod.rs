//! Checks that run while nobody waits for them. `docs/background.md` describes the behaviour.
//!
//! A hook starts a worker: a detached `stopgate background-worker`, which gets one job on its stdin
//! and ends with it. An `early` job runs checks while the agent writes, and only stores the runs. A
//! `late` job finishes the review of a turn whose stop did not wait, and leaves its reply for the
//! hooks in `wake`. Both give way to the agent, by the `activity` that the hooks note. A third job,
//! at a prompt, keeps the working tree for `side_effects`.

pub mod activity;
pub mod early;
pub mod events;
pub mod late;
pub mod side_effects;
pub mod wake;

use std::fs::File;
use std::io;
use std::process::ExitCode;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Hook;
use crate::base::threads;
use crate::exec::detach;

/// The argument that makes a process a worker.
const COMMAND: &str = "background-worker";
/// How often a process looks at the records that it waits for.
const POLL: Duration = Duration::from_millis(20);

/// A late job borrows its parts when it is written, and owns them when it is read.
#[derive(Serialize, Deserialize)]
enum Job<L> {
    Prompt(side_effects::PromptJob),
    Early(early::EarlyJob),
    Late(L),
}

impl<L: Serialize> Job<L> {
    /// The worker holds `lock` for as long as it lives.
    fn start(&self, lock: File) -> io::Result<()> {
        detach::start(COMMAND, &serde_json::to_vec(self)?, lock)
    }
}

/// Does the job on stdin, if this process was started as a worker.
pub fn run_as_worker() -> Option<ExitCode> {
    std::env::args_os().nth(1).filter(|word| word == COMMAND)?;
    let work = || {
        let hook = Hook::from_environment(String::new());
        match serde_json::from_reader(io::stdin().lock()).ok()? {
            Job::Prompt(job) => job.run(&hook),
            Job::Early(job) => job.run(&hook),
            Job::Late(job) => late::LateJob::run(job, &hook),
        }
        Some(ExitCode::SUCCESS)
    };
    let code = threads::spawn(work).join().ok().flatten();
    Some(code.unwrap_or(ExitCode::FAILURE))
}

/// In milliseconds since 1970, which all processes agree on.
fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// The time since `time`. A clock that was set back gives none.
fn since(time: i64) -> Duration {
    Duration::from_millis((now() - time).max(0) as u64)
}
