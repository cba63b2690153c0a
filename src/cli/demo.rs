//! `stopgate demo`: a scripted agent against the real hook.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::approval::AGENT_VARIABLES;
use super::output::print;
use crate::base::{programs, text};
use crate::exec::NESTED;
use crate::report::text::{BAD, GOOD, STRONG};

const CONFIG: &str = "checks:\n  - { id: tests, paths: ['*.sh'], run: sh test.sh }\n";
const TAX: &str = "with_tax() { echo $(( $1 * 120 / 100 )); }\n";
const TEST: &str = r#". ./tax.sh
test "$(with_tax 500)" = 600 || { echo "with_tax 500 gave $(with_tax 500), not 600"; exit 1; }
"#;
const CART: &str = "\
class Cart:
    def __init__(self):
        breakpoint()
        self.prices = []

    def total(self):
        return sum(self.prices)

";
const OTHER_METHODS: &str = "    def count(self):
        return len(self.prices)

    def clear(self):
        self.prices.clear()
";
const PLACEHOLDER: &str = "    # ... rest of the class unchanged ...\n";

pub fn run() -> Result<()> {
    let folder = tempfile::tempdir().context("cannot create a temporary folder; check TMPDIR")?;
    let mut demo = Demo::new(folder.path())?;
    print("A scripted agent works in a temporary repository. The answers are the real hook's.\n");
    if programs::sh().is_some() {
        break_a_test(&mut demo)?;
    }
    drop_two_methods(&mut demo)?;
    print("\nLine 3 of cart.py holds a breakpoint of the user's own. No turn was blamed for it.\n");
    print("`stopgate install --checks` does this with the tools of a repository of yours.\n");
    Ok(())
}

fn break_a_test(demo: &mut Demo) -> Result<()> {
    demo.stopgate(&["trust", "--yes"], "")?;
    // Where nothing can be isolated, this run is the turn's baseline.
    demo.stopgate(&["check", "--worktree"], "")?;
    demo.prompt("Simplify the tax")?;
    demo.edit("tax.sh", "$1 * 120 / 100", "$1 * (6 / 5)")?;
    demo.stop("The project's own tests passed before this turn, and fail now:")?;
    step("The agent reworks:");
    demo.edit("tax.sh", "$1 * (6 / 5)", "$1 * 6 / 5")?;
    demo.stop("It stops again:")
}

fn drop_two_methods(demo: &mut Demo) -> Result<()> {
    demo.prompt("Round the cart's total to cents")?;
    let old = format!("        return sum(self.prices)\n\n{OTHER_METHODS}");
    let new = format!("        return round(sum(self.prices), 2)\n\n{PLACEHOLDER}");
    demo.edit("cart.py", &old, &new)?;
    demo.stop("A built-in rule needs no tool for this:")?;
    step("The agent reworks:");
    demo.edit("cart.py", PLACEHOLDER, OTHER_METHODS)?;
    demo.stop("It stops again:")
}

fn step(text: &str) {
    print(&format!("\n{STRONG}{text}{STRONG:#}\n"));
}

struct Demo {
    /// This folder holds the project, the transcript and the state, and no config of the user's.
    folder: PathBuf,
    project: PathBuf,
    rows: Vec<Value>,
}

impl Demo {
    fn new(folder: &Path) -> Result<Self> {
        let project = folder.join("shop");
        crate::git::create(&project)?;
        let cart = [CART, OTHER_METHODS].concat();
        for (name, text) in [
            (".stopgate.yml", CONFIG),
            ("tax.sh", TAX),
            ("test.sh", TEST),
            ("cart.py", &cart),
        ] {
            fs::write(project.join(name), text)?;
        }
        Ok(Self {
            folder: folder.to_owned(),
            project,
            rows: Vec::new(),
        })
    }

    fn stopgate(&self, arguments: &[&str], input: &str) -> Result<String> {
        let mut command = Command::new(std::env::current_exe()?);
        // The demo may itself be run by an agent, a check or a git hook.
        let inherited = ["STOPGATE_MODE", NESTED, "CLAUDE_PROJECT_DIR"];
        for name in inherited
            .iter()
            .chain(&AGENT_VARIABLES)
            .chain(&crate::git::LOCATIONS)
        {
            command.env_remove(name);
        }
        let mut child = command
            .args(arguments)
            .current_dir(&self.project)
            .env("STOPGATE_STATE_DIR", self.folder.join("state"))
            .env("XDG_CONFIG_HOME", &self.folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        if let Some(mut stdin) = child.stdin.take() {
            stdin.write_all(input.as_bytes())?;
        }
        Ok(text::decode(&child.wait_with_output()?.stdout).into_owned())
    }

    fn transcript(&self) -> PathBuf {
        self.folder.join("transcript.json")
    }

    fn record(&mut self, role: &str, content: Value) -> Result<()> {
        let id = self.rows.len().to_string();
        let row = json!({"type": role, "uuid": id, "message": {"content": content}});
        self.rows.push(row);
        Ok(fs::write(self.transcript(), json!(self.rows).to_string())?)
    }

    fn fire(&self, event: &str, mut payload: Value) -> Result<String> {
        payload["hook_event_name"] = json!(event);
        payload["session_id"] = json!("demo");
        payload["transcript_path"] = json!(self.transcript());
        payload["cwd"] = json!(self.project);
        self.stopgate(&["hook"], &payload.to_string())
    }

    fn prompt(&mut self, text: &str) -> Result<()> {
        step(&format!("\nThe user asks: \"{text}\". The agent edits:"));
        self.record("user", json!(text))
    }

    fn edit(&mut self, name: &str, old: &str, new: &str) -> Result<()> {
        let (id, file) = (format!("call-{}", self.rows.len()), self.project.join(name));
        let input = json!({"file_path": file, "old_string": old, "new_string": new});
        let call = json!({"tool_use_id": id, "tool_name": "Edit", "tool_input": input});
        let block = json!({"type": "tool_use", "id": id, "name": "Edit", "input": input});
        self.record("assistant", json!([block]))?;
        self.fire("PreToolUse", call.clone())?;
        fs::write(&file, fs::read_to_string(&file)?.replace(old, new))?;
        self.fire("PostToolUse", call)?;
        for (mark, style, text) in [('-', BAD, old), ('+', GOOD, new)] {
            for line in text.lines().filter(|line| !line.is_empty()) {
                print(&format!("  {name} {style}{mark}{style:#} {line}\n"));
            }
        }
        self.record("user", json!([{"type": "tool_result", "tool_use_id": id}]))
    }

    fn stop(&self, caption: &str) -> Result<()> {
        step(caption);
        let answer = self.fire("Stop", json!({}))?;
        let reply: Value = serde_json::from_str(&answer).unwrap_or_default();
        let text = reply["reason"].as_str().or(reply["systemMessage"].as_str());
        // The closing words of a reason are the same each time.
        let text = text.unwrap_or(&answer).split("\nThis is rework").next();
        let styled = text
            .unwrap_or_default()
            .replacen("BLOCK:", &format!("{BAD}BLOCK:{BAD:#}"), 1)
            .replacen("ALLOW", &format!("{GOOD}ALLOW{GOOD:#}"), 1);
        print(&format!("{}\n", styled.trim_end()));
        Ok(())
    }
}
