//! An agent that fires hooks as Gemini CLI does, and writes no transcript.

use std::cell::Cell;

use serde_json::{Value, json};

use super::{Project, Run};

pub struct Gemini<'p> {
    project: &'p Project,
    clock: Cell<usize>,
}

impl<'p> Gemini<'p> {
    pub fn new(project: &'p Project) -> Self {
        Self {
            project,
            clock: Cell::new(0),
        }
    }

    fn fire(&self, event: &str, mut payload: Value) -> Run {
        let time = self.clock.replace(self.clock.get() + 1);
        payload["hook_event_name"] = json!(event);
        payload["session_id"] = json!("session");
        payload["cwd"] = json!(self.project.root);
        payload["timestamp"] = json!(time.to_string());
        let done = self.project.hook(&payload.to_string());
        assert_eq!(done.code, 0, "{event}: {done:?}");
        done
    }

    pub fn prompt(&self, text: &str) -> Run {
        self.fire("BeforeAgent", json!({"prompt": text}))
    }

    /// Announces a command, and returns the call. Nothing follows if the user denies it.
    pub fn propose(&self, command: &str) -> Value {
        let call = json!({"tool_name": "run_shell_command", "tool_input": {"command": command}});
        self.fire("BeforeTool", call.clone());
        call
    }

    pub fn shell(&self, command: &str) {
        let mut call = self.propose(command);
        self.project.sh(command);
        call["tool_response"] = json!({});
        self.fire("AfterTool", call);
    }

    /// A stop repeats the prompt with which the user started the turn.
    pub fn stop(&self, prompt: &str) -> Run {
        self.fire(
            "AfterAgent",
            json!({"prompt": prompt, "stop_hook_active": false}),
        )
    }
}
