//! The state, the worker, the client or the project vanishes while a check is running.

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;

use super::{assert_only_told, held, release, stop_with_a_fault};
use crate::support::waiting::{first_answer, processes_with, settle};
use crate::support::{assert_has, watched};

#[test]
fn a_state_that_is_deleted_meanwhile_is_told() {
    let project = watched::project(&held(), json!({}));
    let agent = project.agent();
    let mut waker = stop_with_a_fault(&agent);
    watched::lose_state(&project);
    assert_only_told(&mut waker, &agent, &["not checked"]);
}

#[test]
fn a_killed_worker_is_told_and_leaves_no_check_running() {
    let project = watched::project(&held(), json!({}));
    let agent = project.agent();
    let mut waker = stop_with_a_fault(&agent);
    for worker in processes_with(&project, "background-worker") {
        // A worker that is starting a command is listed twice for a moment, so one may be gone.
        let _ = kill(Pid::from_raw(worker), Signal::SIGKILL);
    }
    assert_only_told(&mut waker, &agent, &["`rate` did not finish"]);
}

#[test]
fn after_an_exit_the_next_session_is_told_once() {
    let project = watched::project(&held(), json!({}));
    let mut waker = stop_with_a_fault(&project.agent());
    let other = project.agent_named("other", true);
    waker.terminate();
    release(&project);
    settle(&project);

    let prompt = other.payload("UserPromptSubmit", json!({"prompt": "Hello"}));
    let answer = first_answer(|| project.hook(&prompt));
    assert_has(&answer.told(), &["tax.py:1"]);
    assert_eq!(answer.json().as_object().unwrap().len(), 1, "{answer:?}");
    let again = project.hook(&prompt);
    assert_eq!((again.code, again.out.as_str()), (0, ""));
}

#[test]
fn a_project_that_is_deleted_leaves_no_process_and_wakes_nobody() {
    let project = watched::project(&held(), json!({}));
    let mut waker = stop_with_a_fault(&project.agent());
    std::fs::remove_dir_all(&project.root).unwrap();
    assert_eq!(waker.exit_code(), Some(0));
    settle(&project);
}
