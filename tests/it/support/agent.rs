//! An agent that fires hooks and writes a transcript as Claude Code does.
//!
//! The Python tests use it too, through `tests/bin/fake-client.rs`.

use std::cell::{Cell, RefCell};
use std::fs;
use std::io::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::hooks::Hooks;
use super::{Project, Run, run};

const USUAL_ANSWER: &str = "Done.";

pub struct Agent<'p> {
    pub project: &'p Project,
    session: String,
    pub transcript: PathBuf,
    pub cwd: RefCell<PathBuf>,
    hooks: Hooks,
    /// Its id and its parent's transcript.
    subagent: Option<(String, PathBuf)>,
    rows: Cell<usize>,
    turn: Cell<usize>,
    /// Whether a stop hook has continued this turn, which the next stop's payload says.
    pub sent_back: Cell<bool>,
}

impl<'p> Agent<'p> {
    pub(super) fn start(project: &'p Project, session: &str, hooks: Hooks, prompt: &str) -> Self {
        let root = project.root.to_str().unwrap();
        let slug = root.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let folder = project.home.join(".claude/projects").join(slug);
        fs::create_dir_all(&folder).unwrap();
        let agent = Agent {
            project,
            session: session.to_owned(),
            transcript: folder.join(format!("{}.jsonl", session.replace('/', "-"))),
            cwd: RefCell::new(project.root.clone()),
            hooks,
            subagent: None,
            rows: Cell::new(0),
            turn: Cell::new(0),
            sent_back: Cell::new(false),
        };
        agent.prompt(prompt);
        agent
    }

    fn next_id(&self) -> String {
        self.rows.set(self.rows.get() + 1);
        format!(
            "{}{}",
            self.subagent.as_ref().map_or("main", |(id, _)| id),
            self.rows.get()
        )
    }

    pub fn prompt_id(&self) -> String {
        format!("p{}", self.turn.get())
    }

    pub fn row(&self, role: &str, content: Value, mut row: Value) {
        let common = json!({
            "type": role, "message": {"role": role, "content": content}, "uuid": self.next_id(), "sessionId": self.session,
            "promptId": self.prompt_id(), "cwd": *self.cwd.borrow(), "timestamp": jiff::Timestamp::now().to_string(),
            "isSidechain": self.subagent.is_some(),
        });
        row.as_object_mut()
            .unwrap()
            .extend(common.as_object().unwrap().clone());
        let mut file = fs::OpenOptions::new()
            .create(true)
            .append(true)
            .open(&self.transcript)
            .unwrap();
        file.write_all(format!("{row}\n").as_bytes()).unwrap();
    }

    pub fn payload(&self, event: &str, mut fields: Value) -> String {
        let transcript = self
            .subagent
            .as_ref()
            .map_or(&self.transcript, |(_, parent)| parent);
        let common = json!({
            "hook_event_name": event, "session_id": self.session, "transcript_path": transcript, "cwd": *self.cwd.borrow(),
            "prompt_id": self.prompt_id(), "agent_id": self.subagent.as_ref().map(|(id, _)| id),
        });
        fields
            .as_object_mut()
            .unwrap()
            .extend(common.as_object().unwrap().clone());
        fields.to_string()
    }

    fn fire(&self, event: &str, fields: Value) {
        if !matches!(self.hooks, Hooks::OnlyStop) {
            let done = self.hooks.send(self.project, &self.payload(event, fields));
            assert_eq!((done.code, done.out.as_str()), (0, ""), "{event}");
        }
    }

    /// Takes a new prompt id, without firing a hook or writing a row.
    pub fn next_turn(&self) {
        self.turn.set(self.turn.get() + 1);
    }

    pub fn prompt(&self, text: &str) {
        self.next_turn();
        self.sent_back.set(false);
        self.fire("UserPromptSubmit", json!({"prompt": text}));
        let origin = json!({"turnPromptId": self.prompt_id(), "promptSource": "sdk"});
        self.row("user", json!(text), origin);
    }

    /// The user presses Esc: the turn ends, and no stop follows.
    pub fn interrupt(&self) {
        let content = json!([{"type": "text", "text": "[Request interrupted by user]"}]);
        self.row("user", content, json!({}));
    }

    /// Writes a message of the model's to the transcript.
    pub fn say(&self, text: &str) {
        self.row(
            "assistant",
            json!([{"type": "text", "text": text}]),
            json!({}),
        );
    }

    /// Starts a tool call and leaves it open. Returns the fields of its hooks' payloads.
    pub fn begin_call(&self, tool: &str, input: Value) -> Value {
        let id = self.next_id();
        self.row(
            "assistant",
            json!([{"type": "tool_use", "id": id, "name": tool, "input": input}]),
            json!({}),
        );
        let call = json!({"tool_name": tool, "tool_input": input, "tool_use_id": id});
        self.fire("PreToolUse", call.clone());
        call
    }

    /// `work` does what the tool does, and returns its record or the text of its error.
    pub fn call(&self, tool: &str, input: Value, work: impl FnOnce() -> Result<Value, String>) {
        let call = self.begin_call(tool, input);
        let id = call["tool_use_id"].clone();
        let result = work();
        if result.is_ok() || tool == "Bash" {
            self.fire(
                if result.is_ok() {
                    "PostToolUse"
                } else {
                    "PostToolUseFailure"
                },
                call,
            );
        }
        let text = result.as_ref().err().map_or("done", String::as_str);
        let block = json!({"type": "tool_result", "tool_use_id": id, "is_error": result.is_err(), "content": text});
        self.row(
            "user",
            json!([block]),
            json!({"toolUseResult": result.unwrap_or_default()}),
        );
    }

    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let file = self.project.root.join(path);
        let before = fs::read_to_string(&file).unwrap();
        assert_eq!(before.matches(old).count(), 1, "{old:?} in {before:?}");
        self.call(
            "Edit",
            json!({"file_path": file, "old_string": old, "new_string": new}),
            || {
                let after = before.replace(old, new);
                fs::write(&file, &after).unwrap();
                Ok(record(
                    &before,
                    &after,
                    json!({"oldString": old, "newString": new}),
                ))
            },
        );
    }

    pub fn write(&self, path: &str, text: &str) {
        let file = self.project.root.join(path);
        self.call("Write", json!({"file_path": file, "content": text}), || {
            let before = fs::read_to_string(&file).ok();
            self.project.write(path, text);
            Ok(
                before.map_or(json!({"type": "create", "originalFile": null}), |before| {
                    record(&before, text, json!({"type": "update"}))
                }),
            )
        });
    }

    pub fn bash(&self, command: &str) {
        self.call("Bash", json!({"command": command}), || {
            self.run_script(command)
        });
    }

    /// A Bash call after which the client's shell stays in this folder of the project.
    pub fn bash_ending_in(&self, folder: &str, command: &str) {
        self.call("Bash", json!({"command": command}), || {
            let result = self.run_script(command);
            self.cwd.replace(self.project.root.join(folder));
            result
        });
    }

    /// Does the work of a Bash call, and returns its record or the text of its error.
    pub fn run_script(&self, script: &str) -> Result<Value, String> {
        let mut shell = self.project.command("sh");
        shell.args(["-c", script]).current_dir(&*self.cwd.borrow());
        match run(&mut shell, "").code {
            0 => Ok(json!({})),
            code => Err(format!("Exit code {code}")),
        }
    }

    pub fn subagent(&self, id: &str) -> Self {
        let folder = self.transcript.with_extension("").join("subagents");
        fs::create_dir_all(&folder).unwrap();
        let agent = Agent {
            transcript: folder.join(format!("agent-{id}.jsonl")),
            subagent: Some((id.to_owned(), self.transcript.clone())),
            session: self.session.clone(),
            rows: Cell::new(0),
            turn: self.turn.clone(),
            sent_back: Cell::new(false),
            cwd: self.cwd.clone(),
            hooks: self.hooks.clone(),
            project: self.project,
        };
        agent.row("user", json!("Do a part"), json!({}));
        agent
    }

    pub fn receives(&self, subagent: &str, status: &str) {
        self.call("Agent", json!({}), || {
            Ok(json!({"agentId": subagent, "status": status}))
        });
    }

    pub fn stop_payload(&self) -> String {
        self.stop_payload_after(USUAL_ANSWER)
    }

    fn stop_payload_after(&self, answer: &str) -> String {
        let mut fields =
            json!({"stop_hook_active": self.sent_back.get(), "last_assistant_message": answer});
        if self.subagent.is_none() {
            return self.payload("Stop", fields);
        }
        fields["agent_type"] = json!("worker");
        fields["agent_transcript_path"] = json!(self.transcript);
        self.payload("SubagentStop", fields)
    }

    pub fn stop(&self) -> Run {
        self.stop_saying(USUAL_ANSWER)
    }

    /// Tries to stop with this last message. After a block, what follows is the rework.
    pub fn stop_saying(&self, answer: &str) -> Run {
        self.say(answer);
        let done = self
            .hooks
            .send(self.project, &self.stop_payload_after(answer));
        if done.out.contains("\"decision\":\"block\"") {
            self.row(
                "user",
                json!(format!("Stop hook feedback:\n{}", done.reason())),
                json!({"isMeta": true}),
            );
            self.sent_back.set(true);
        }
        done
    }
}

/// An edit's record with the client's own losses: no long original, no CRLF, no leading tabs.
fn record(before: &str, after: &str, mut fields: Value) -> Value {
    let [before, after] = [before, after].map(|text| text.replace("\r\n", "\n"));
    let (old, new): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
    let groups = similar::group_diff_ops(
        similar::capture_diff_slices(similar::Algorithm::Myers, &old, &new),
        3,
    );
    let mut hunks = Vec::new();
    for group in groups {
        let mut lines = Vec::new();
        for change in group.iter().flat_map(|step| step.iter_changes(&old, &new)) {
            let text = change.value().trim_start_matches('\t');
            let indent = "  ".repeat(change.value().len() - text.len());
            lines.push(format!("{}{indent}{text}", change.tag()));
        }
        hunks.push(json!({
            "oldStart": group[0].old_range().start + 1,
            "newStart": group[0].new_range().start + 1,
            "lines": lines,
        }));
    }
    fields["structuredPatch"] = json!(hunks);
    fields["originalFile"] = json!((before.len() <= 10_000).then_some(&before));
    fields
}
