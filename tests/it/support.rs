//! A temporary project, and an agent that works in it the way a client records it.

use std::cell::{Cell, RefCell};
use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

pub const BINARY: &str = env!("CARGO_BIN_EXE_stopgate");
pub const SOURCE: &str = env!("CARGO_MANIFEST_DIR");
pub const NOTHING: [&str; 0] = [];

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no JSON: {self:?}"))
    }

    /// Each finding of a JSON review, as `path:line rule level`.
    pub fn findings(&self) -> Vec<String> {
        let text = |it: &Value| it.as_str().unwrap().to_owned();
        let line = |it: &Value| {
            format!(
                "{}:{} {} {}",
                text(&it["path"]),
                it["line"],
                text(&it["rule"]),
                text(&it["level"])
            )
        };
        self.json()["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect()
    }

    pub fn unchecked(&self) -> String {
        self.json()["unchecked"].to_string()
    }

    /// The places and rules of a hook's block, as `path:line [rule]`. None for a plain ALLOW.
    #[track_caller]
    pub fn blocked(&self) -> Vec<String> {
        assert_eq!(self.code, 0, "{self:?}");
        if self.out == "ALLOW\n" {
            return Vec::new();
        }
        let entries = regex::Regex::new(r"(?m)^\d+\. (.+?:\d+ \[[\w-]+\])").unwrap();
        entries
            .captures_iter(&self.reason())
            .map(|it| it[1].to_owned())
            .collect()
    }

    #[track_caller]
    pub fn reason(&self) -> String {
        let reply = self.json();
        assert_eq!(reply["decision"], "block", "{self:?}");
        reply["reason"].as_str().unwrap().to_owned()
    }

    /// What a hook that lets the agent stop tells the user.
    #[track_caller]
    pub fn told(&self) -> String {
        assert!(
            self.code == 0 && self.json().get("decision").is_none(),
            "{self:?}"
        );
        self.json()["systemMessage"].as_str().unwrap().to_owned()
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

pub fn run(command: &mut Command, input: &str) -> Run {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A process that exits early closes its end first.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let [out, err] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Run {
        code: output.status.code().unwrap_or(-1),
        out,
        err,
    }
}

/// Seeded random text, so that no secret is ever written in a test.
pub fn random(seed: &str, alphabet: &str, length: usize) -> String {
    let mut bytes = vec![0; length];
    blake3::Hasher::new()
        .update(seed.as_bytes())
        .finalize_xof()
        .fill(&mut bytes);
    bytes
        .iter()
        .map(|&byte| char::from(alphabet.as_bytes()[usize::from(byte) % alphabet.len()]))
        .collect()
}

pub const ALNUM: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

pub fn token() -> String {
    format!("ghp_{}", random("token", ALNUM, 36))
}

pub struct Project {
    _folder: tempfile::TempDir,
    pub home: PathBuf,
    pub root: PathBuf,
}

impl Project {
    /// An empty folder that is no repository. Its name has a space and an accent.
    pub fn bare() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        let root = home.join("the café");
        fs::create_dir(&root).unwrap();
        fs::write(home.join(".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n").unwrap();
        Self {
            _folder: folder,
            home,
            root,
        }
    }

    /// The files that the turn scenarios start from, with no repository.
    pub fn unversioned() -> Self {
        let project = Self::bare();
        let files: toml::Table = include_str!("../turns/project.toml").parse().unwrap();
        files
            .iter()
            .for_each(|(path, text)| project.write(path, text.as_str().unwrap()));
        project
    }

    pub fn new() -> Self {
        let project = Self::unversioned();
        project.sh("git init -q && git add -A && git commit -qm start");
        project
    }

    pub fn state(&self) -> PathBuf {
        self.home.join("state")
    }

    pub fn write(&self, path: impl AsRef<Path>, text: impl AsRef<[u8]>) {
        let file = self.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, self.read(path) + text);
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Commits a config, and trusts its commands.
    pub fn configure(&self, text: &str) {
        self.write(".stopgate.yml", text);
        self.sh(
            "git add .stopgate.yml && git commit -qm config .stopgate.yml && stopgate trust --yes",
        );
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        let path = format!(
            "{}:{}",
            Path::new(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        command
            .current_dir(&self.root)
            .env_clear()
            .env("PATH", path)
            .env("HOME", &self.home);
        command
            .env("STOPGATE_STATE_DIR", self.state())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CEILING_DIRECTORIES", &self.home);
        // Compilers that a check runs have to be found without the real home.
        let rustup = std::env::var_os("RUSTUP_HOME").map(|it| ("RUSTUP_HOME", it));
        command
            .envs(rustup)
            .envs(std::env::var_os("RUSTUP_TOOLCHAIN").map(|it| ("RUSTUP_TOOLCHAIN", it)));
        command
    }

    pub fn try_sh(&self, script: &str) -> Run {
        run(self.command("sh").args(["-ec", script]), "")
    }

    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let done = self.try_sh(script);
        assert_eq!(done.code, 0, "{script}\n{done:?}");
        done.out
    }

    /// The arguments are separated by spaces.
    pub fn stopgate(&self, arguments: &str) -> Run {
        run(self.command(BINARY).args(arguments.split_whitespace()), "")
    }

    pub fn check(&self, selector: &str) -> Run {
        self.stopgate(&format!("check {selector} --format json"))
    }

    pub fn hook(&self, payload: &str) -> Run {
        run(self.command(BINARY).arg("hook"), payload)
    }

    /// An agent with every hook installed, at the start of its first turn.
    pub fn agent(&self) -> Agent<'_> {
        self.agent_named("session", true)
    }

    /// The same with only the Stop hook.
    pub fn agent_without_snapshots(&self) -> Agent<'_> {
        self.agent_named("session", false)
    }

    pub fn agent_named(&self, session: &str, snapshots: bool) -> Agent<'_> {
        let slug = self
            .root
            .to_str()
            .unwrap()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let folder = self.home.join(".claude/projects").join(slug);
        fs::create_dir_all(&folder).unwrap();
        let transcript = folder.join(format!("{}.jsonl", session.replace('/', "-")));
        let (rows, turn, sent_back, cwd) = (
            Cell::new(0),
            Cell::new(0),
            Cell::new(false),
            RefCell::new(self.root.clone()),
        );
        let agent = Agent {
            project: self,
            session: session.to_owned(),
            transcript,
            snapshots,
            subagent: None,
            rows,
            turn,
            sent_back,
            cwd,
        };
        agent.prompt("Carry on");
        agent
    }
}

pub struct Agent<'p> {
    project: &'p Project,
    session: String,
    pub transcript: PathBuf,
    pub cwd: RefCell<PathBuf>,
    snapshots: bool,
    /// Its id and its parent's transcript.
    subagent: Option<(String, PathBuf)>,
    rows: Cell<usize>,
    turn: Cell<usize>,
    sent_back: Cell<bool>,
}

impl Agent<'_> {
    fn next_id(&self) -> String {
        self.rows.set(self.rows.get() + 1);
        format!(
            "{}{}",
            self.subagent.as_ref().map_or("main", |(id, _)| id),
            self.rows.get()
        )
    }

    pub fn row(&self, role: &str, content: Value, mut row: Value) {
        let common = json!({
            "type": role, "message": {"role": role, "content": content}, "uuid": self.next_id(), "sessionId": self.session,
            "promptId": format!("p{}", self.turn.get()), "cwd": *self.cwd.borrow(), "timestamp": jiff::Timestamp::now().to_string(),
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
            "prompt_id": format!("p{}", self.turn.get()), "agent_id": self.subagent.as_ref().map(|(id, _)| id),
        });
        fields
            .as_object_mut()
            .unwrap()
            .extend(common.as_object().unwrap().clone());
        fields.to_string()
    }

    fn fire(&self, event: &str, fields: Value) {
        if self.snapshots {
            let done = self.project.hook(&self.payload(event, fields));
            assert_eq!((done.code, done.out.as_str()), (0, ""), "{event}");
        }
    }

    pub fn prompt(&self, text: &str) {
        self.turn.set(self.turn.get() + 1);
        self.sent_back.set(false);
        self.fire("UserPromptSubmit", json!({}));
        self.row("user", json!(text), json!({}));
    }

    /// `work` does what the tool does, and returns its record or the text of its error.
    pub fn call(&self, tool: &str, input: Value, work: impl FnOnce() -> Result<Value, String>) {
        let id = self.next_id();
        self.row(
            "assistant",
            json!([{"type": "tool_use", "id": id, "name": tool, "input": input}]),
            json!({}),
        );
        let call = json!({"tool_name": tool, "tool_input": input, "tool_use_id": id});
        self.fire("PreToolUse", call.clone());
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
            let done = run(
                self.project
                    .command("sh")
                    .args(["-c", command])
                    .current_dir(&*self.cwd.borrow()),
                "",
            );
            if done.code == 0 {
                Ok(json!({}))
            } else {
                Err(format!("Exit code {}", done.code))
            }
        });
    }

    pub fn subagent(&self, id: &str) -> Agent<'_> {
        let transcript = self
            .transcript
            .with_extension("")
            .join(format!("subagents/agent-{id}.jsonl"));
        fs::create_dir_all(transcript.parent().unwrap()).unwrap();
        let (subagent, session) = (
            Some((id.to_owned(), self.transcript.clone())),
            self.session.clone(),
        );
        let (rows, turn, sent_back, cwd) = (
            Cell::new(0),
            self.turn.clone(),
            Cell::new(false),
            self.cwd.clone(),
        );
        let agent = Agent {
            transcript,
            subagent,
            session,
            rows,
            turn,
            sent_back,
            cwd,
            ..*self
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
        let fields = json!({"stop_hook_active": self.sent_back.get()});
        let own = json!({"stop_hook_active": self.sent_back.get(), "agent_type": "worker", "agent_transcript_path": self.transcript});
        if self.subagent.is_some() {
            self.payload("SubagentStop", own)
        } else {
            self.payload("Stop", fields)
        }
    }

    pub fn stop(&self) -> Run {
        self.row(
            "assistant",
            json!([{"type": "text", "text": "Done."}]),
            json!({}),
        );
        let done = self.project.hook(&self.stop_payload());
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
    let hunks = groups.iter().map(|group| {
        let changes = group.iter().flat_map(|operation| operation.iter_changes(&old, &new));
        let lines = changes.map(|change| {
            let text = change.value().trim_start_matches('\t');
            format!("{}{}{text}", change.tag(), "  ".repeat(change.value().len() - text.len()))
        });
        json!({"oldStart": group[0].old_range().start + 1, "newStart": group[0].new_range().start + 1, "lines": lines.collect::<Vec<_>>()})
    });
    fields["structuredPatch"] = hunks.collect();
    fields["originalFile"] = json!((before.len() <= 10_000).then_some(&before));
    fields
}

/// Runs a test with snapshots, and again from the transcript alone.
pub fn both_ways(test: impl Fn(&Project, &Agent)) {
    for snapshots in [true, false] {
        println!("with snapshots: {snapshots}");
        let project = Project::new();
        test(&project, &project.agent_named("session", snapshots));
    }
}
