//! Checks that run while nobody waits for them. `docs/background.md` describes the behaviour.
//!
//! A hook starts a worker: a detached `stopgate work`, which gets one job on its stdin and ends with
//! it. An `early` job runs checks while the agent writes, and only stores the runs. A `late` job
//! finishes the review of a turn whose stop did not wait, and leaves its reply for the hooks in `wake`.
//! Both give way to the agent, by the `activity` that the hooks note.

pub mod activity;
pub mod early;
pub mod late;
pub mod wake;

use std::fs::File;
use std::io;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Hook;
use crate::exec::detach;

/// The subcommand that runs a worker.
const COMMAND: &str = "work";
/// How often a process looks at the records that it waits for.
const POLL: Duration = Duration::from_millis(20);

/// A late job borrows its parts when it is written, and owns them when it is read.
#[derive(Serialize, Deserialize)]
enum Job<L> {
    Early(early::Job),
    Late(L),
}

impl<L: Serialize> Job<L> {
    /// The worker holds `lock` for as long as it lives.
    fn start(&self, lock: File) -> io::Result<()> {
        detach::start(COMMAND, &serde_json::to_vec(self)?, lock)
    }
}

/// Does the job on stdin.
pub fn work() -> anyhow::Result<()> {
    let hook = Hook::from_environment(String::new());
    match read_job()? {
        Job::Early(job) => job.run(&hook),
        Job::Late(job) => late::Job::run(job, &hook),
    }
    Ok(())
}

fn read_job<L: DeserializeOwned>() -> anyhow::Result<Job<L>> {
    Ok(serde_json::from_reader(io::stdin().lock())?)
}

/// In milliseconds since 1970, which all processes agree on.
fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// The time since `time`. A clock that was set back gives none.
fn since(time: i64) -> Duration {
    Duration::from_millis((now() - time).max(0) as u64)
}
