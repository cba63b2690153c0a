//! An interactive Claude Code, which starts a waker beside each stop.
//!
//! A waker is `stopgate hook --wake`. When it exits with 2, the client submits its stderr as a prompt,
//! and the prompt hook either lets that through to the agent or refuses it with a note to the user.

use std::io::{Write, read_to_string};
use std::process::{Child, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use super::waiting::wait_until;
use super::{Agent, BINARY, Project, Run, entries, rate};

/// A project with the `rate` check, in which somebody watches the session.
/// Unless `keys` say otherwise, a stop does not wait for the check.
pub fn project(command: &str, mut keys: Value) -> Project {
    if keys["wait"].is_null() {
        keys["wait"] = json!(0);
    }
    let mut project = rate::project(command, keys);
    project.set_variable("CLAUDE_CODE_SESSION_ATTENDED", "1");
    project
}

/// Stops with a waker, and returns the stop's reply and the waker.
pub fn stop(agent: &Agent) -> (Run, Waker) {
    let waker = Waker::start(agent);
    let reply = agent.stop();
    wait_until("the waker has read what the stop left for it", || {
        !has_record(agent, "waker-order")
    });
    (reply, waker)
}

/// Takes away what stopgate has stored about its sessions.
pub fn lose_state(project: &Project) {
    // A rename is one step, so a process that is still running never sees half of the state.
    let sessions = project.state().join("v1/sessions");
    if sessions.exists() {
        let bin = tempfile::tempdir_in(&project.home).unwrap();
        std::fs::rename(sessions, bin.path().join("sessions")).unwrap();
    }
}

pub struct Waker(Child);

/// What came of a waker's prompt.
#[derive(Debug)]
pub struct WakeUp {
    /// The prompt hook's answer.
    pub answer: Value,
    pub prompt: String,
}

impl WakeUp {
    pub fn reaches_the_agent(&self) -> bool {
        self.answer.get("decision").is_none()
    }
}

impl Waker {
    /// Starts a waker, and waits until it has made itself known to the stop hook.
    pub fn start(agent: &Agent) -> Self {
        let mut command = agent.project.command(BINARY);
        command.args(["hook", "--wake"]);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        let mut waker = Self(command.spawn().unwrap());
        let mut input = waker.0.stdin.take().unwrap();
        input
            .write_all(agent.payload("Stop", json!({})).as_bytes())
            .unwrap();
        drop(input);
        wait_until("the waker is known", || has_record(agent, "waker"));
        waker
    }

    /// Waits for the waker to end.
    #[track_caller]
    pub fn exit_code(&mut self) -> Option<i32> {
        wait_until("the waker ends", || self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap().code()
    }

    /// Waits for the waker to end, and returns its stderr.
    #[track_caller]
    pub fn message(&mut self) -> String {
        self.exit_code();
        read_to_string(self.0.stderr.as_mut().unwrap()).unwrap()
    }

    /// Ends the waker as a client does when it exits.
    pub fn terminate(&mut self) {
        let id = Pid::from_raw(self.0.id().try_into().unwrap());
        kill(id, Signal::SIGTERM).unwrap();
        self.exit_code();
    }

    /// Waits for the waker to ask for a wake-up, and submits its message to this agent.
    #[track_caller]
    pub fn wake(&mut self, agent: &Agent) -> WakeUp {
        assert_eq!(self.exit_code(), Some(2));
        let reminder = format!(
            "<system-reminder>\nNote: {}</system-reminder>",
            self.message()
        );
        let prompt = format!("<task-notification>\n</task-notification>\n{reminder}");
        agent.next_turn();
        let payload = agent.payload("UserPromptSubmit", json!({"prompt": prompt}));
        let done = agent.project.hook(&payload);
        assert_eq!(done.code, 0, "{done:?}");
        let wake_up = WakeUp {
            answer: done.json(),
            prompt,
        };
        if wake_up.reaches_the_agent() {
            let origin = json!({"turnPromptId": agent.prompt_id(), "promptSource": "system"});
            agent.row("user", json!(wake_up.prompt), origin);
            agent.sent_back.set(true);
        }
        wake_up
    }
}

impl Drop for Waker {
    fn drop(&mut self) {
        // Both calls do nothing to a waker that has ended.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Whether the state has a record of this kind for the agent's current turn.
fn has_record(agent: &Agent, kind: &str) -> bool {
    for session in entries(&agent.project.state().join("v1/sessions")) {
        for file in entries(&session) {
            let name = file.file_name().unwrap().to_string_lossy();
            if name.starts_with(&format!("{kind}.")) && name.ends_with(&agent.prompt_id()) {
                return true;
            }
        }
    }
    false
}
