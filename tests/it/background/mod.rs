//! Checks that run while nobody waits. Nothing is timed: a check ends when its test lets it.
//!
//! These tests find stopgate's workers in `/proc`, so they run only on Linux.

mod early;
mod late;
mod stopping;
mod vanishing;

use crate::support::rate::{self, FINDS_FAULT};
use crate::support::waiting::{settle, wait_until};
use crate::support::watched::{self, Waker};
use crate::support::{Agent, Project, assert_has};

/// The command of a check that counts its runs, and gives its verdict only after `release`.
fn held() -> String {
    format!("echo >> ~/runs; until test -e ~/go; do sleep 0.05; done; {FINDS_FAULT}")
}

fn release(project: &Project) {
    project.write("../go", "");
}

/// Whether the held check has been started.
fn has_started(project: &Project) -> bool {
    project.exists("../runs")
}

/// Writes a fault, and stops while the held check is running.
fn stop_with_a_fault(agent: &Agent) -> Waker {
    rate::raise(agent);
    let (stop, waker) = watched::stop(agent);
    assert_has(&stop.told(), &["still running `rate`"]);
    wait_until("the check starts", || has_started(agent.project));
    waker
}

/// Asserts that the wake-up is kept from the agent, that the user reads these words, and that no process is left.
#[track_caller]
fn assert_only_told(waker: &mut Waker, agent: &Agent, words: &[&str]) {
    let answer = waker.wake(agent).answer;
    assert_eq!(answer["decision"], "block", "{answer}");
    assert_has(answer["reason"].as_str().unwrap(), words);
    settle(agent.project);
}
