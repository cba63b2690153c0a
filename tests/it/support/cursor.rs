//! An agent that sends payloads in the form that Cursor's documentation gives.

use serde_json::{Value, json};

use super::{BINARY, Project, run};

/// Cursor runs its own hooks, and also those that are installed for Claude Code.
#[derive(Clone, Copy, Debug)]
pub enum Installation {
    Own,
    Claudes,
}

pub struct Cursor<'p> {
    project: &'p Project,
    /// Each event goes to all of these.
    installations: &'p [Installation],
    generation: usize,
    calls: usize,
    /// Cursor counts follow-ups over the whole conversation.
    follow_ups: usize,
}

impl<'p> Cursor<'p> {
    pub fn new(project: &'p Project, installations: &'p [Installation]) -> Self {
        Self {
            project,
            installations,
            generation: 0,
            calls: 0,
            follow_ups: 0,
        }
    }

    /// Returns the reply of each installation.
    fn fire(&self, event: &str, mut payload: Value) -> Vec<Value> {
        payload["hook_event_name"] = json!(event);
        payload["conversation_id"] = json!("conversation");
        payload["generation_id"] = json!(format!("generation-{}", self.generation));
        payload["cursor_version"] = json!("3.9.0");
        payload["workspace_roots"] = json!([self.project.root]);
        payload["transcript_path"] = Value::Null;
        let mut replies = Vec::new();
        for installation in self.installations {
            let mut hook = self.project.command(BINARY);
            // The user's hooks do not run in the project.
            hook.arg("hook").current_dir(&self.project.home);
            if matches!(installation, Installation::Own) {
                hook.args(["--agent", "cursor"]);
            }
            let done = run(&mut hook, &payload.to_string());
            assert_eq!(done.code, 0, "{event}: {done:?}");
            replies.push(done.json());
        }
        replies
    }

    /// Fires an event to which every reply has to be empty.
    fn announce(&self, event: &str, payload: Value) {
        for reply in self.fire(event, payload) {
            assert_eq!(reply, json!({}), "{event}");
        }
    }

    /// Starts the model's next answer, with no event for its prompt.
    pub fn next_generation(&mut self) {
        self.generation += 1;
    }

    pub fn prompt(&mut self, text: &str) {
        self.next_generation();
        self.announce("beforeSubmitPrompt", json!({"prompt": text}));
    }

    /// Announces a call, runs the shell command `effect` for its work, and returns the call.
    fn perform(&mut self, tool: &str, input: Value, effect: &str) -> Value {
        self.calls += 1;
        let call = json!({"tool_name": tool, "tool_input": input, "tool_use_id": self.calls.to_string(), "cwd": ""});
        self.announce("preToolUse", call.clone());
        self.project.sh(effect);
        call
    }

    pub fn call(&mut self, tool: &str, input: Value, effect: &str) {
        let call = self.perform(tool, input, effect);
        self.announce("postToolUse", call);
    }

    pub fn shell(&mut self, command: &str) {
        self.call("Shell", json!({"command": command, "cwd": ""}), command);
    }

    /// A Shell call that has this effect, and then ends in a failure of this type.
    pub fn failing_shell(&mut self, command: &str, effect: &str, failure: &str) {
        let mut call = self.perform("Shell", json!({"command": command, "cwd": ""}), effect);
        call["failure_type"] = json!(failure);
        self.announce("postToolUseFailure", call);
    }

    pub fn stop(&mut self) -> Option<String> {
        self.stop_with_status("completed")
    }

    /// Returns the follow-up that sends the agent back. At most one installation may give one.
    pub fn stop_with_status(&mut self, status: &str) -> Option<String> {
        let mut follow_ups = Vec::new();
        for reply in self.fire(
            "stop",
            json!({"status": status, "loop_count": self.follow_ups}),
        ) {
            if let Some(message) = reply.get("followup_message") {
                follow_ups.push(message.as_str().unwrap().to_owned());
            }
        }
        assert!(follow_ups.len() <= 1, "{follow_ups:?}");
        self.follow_ups += follow_ups.len();
        follow_ups.pop()
    }
}
