//! `stopgate demo`: a scripted agent against the real hook.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::output::print;
use crate::clients;
use crate::clients::payload::{self, Reply};
use crate::config::Mode;
use crate::hook::Hook;
use crate::report::text::{BAD, FAINT, GOOD, STRONG};
use crate::state::Store;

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

struct Stage {
    hook: Hook,
    project: PathBuf,
    transcript: PathBuf,
    rows: Vec<Value>,
}

impl Stage {
    fn record(&mut self, role: &str, content: Value) -> Result<()> {
        self.rows
            .push(json!({"type": role, "message": {"content": content}}));
        Ok(fs::write(
            &self.transcript,
            Value::from(self.rows.clone()).to_string(),
        )?)
    }

    fn fire(&self, event: &str, mut payload: Value) -> Result<Option<Reply>> {
        payload["hook_event_name"] = json!(event);
        payload["session_id"] = json!("demo");
        payload["transcript_path"] = json!(self.transcript);
        payload["cwd"] = json!(self.project);
        let mut received = payload::receive(payload.to_string().as_bytes(), clients::default())?;
        // The demo may itself be run by an agent, whose project is another.
        received.payload.project = None;
        Ok(self.hook.respond(&received))
    }

    fn edit(&mut self, old: &str, new: &str) -> Result<()> {
        let (id, file) = (
            format!("call-{}", self.rows.len()),
            self.project.join("cart.py"),
        );
        let input = json!({"file_path": file, "old_string": old, "new_string": new});
        let call = json!({"tool_use_id": id, "tool_name": "Edit", "tool_input": input});
        self.record(
            "assistant",
            json!([{"type": "tool_use", "id": id, "name": "Edit", "input": input}]),
        )?;
        self.fire("PreToolUse", call.clone())?;
        fs::write(&file, fs::read_to_string(&file)?.replace(old, new))?;
        self.fire("PostToolUse", call)?;
        for line in old.lines() {
            print(&format!("  {BAD}-{BAD:#} {line}\n"));
        }
        for line in new.lines() {
            print(&format!("  {GOOD}+{GOOD:#} {line}\n"));
        }
        self.record("user", json!([{"type": "tool_result", "tool_use_id": id}]))
    }

    fn stop(&self) -> Result<()> {
        step("The agent stops, and stopgate answers:");
        print(&match self
            .fire("Stop", json!({}))?
            .context("the hook gave no answer")?
        {
            Reply::Allow => format!("{GOOD}ALLOW{GOOD:#}\n"),
            Reply::Block(text) | Reply::Tell(text) => {
                text.replacen("BLOCK:", &format!("{BAD}BLOCK:{BAD:#}"), 1) + "\n"
            }
        });
        Ok(())
    }
}

fn step(text: &str) {
    print(&format!("\n{STRONG}{text}{STRONG:#}\n\n"));
}

pub fn run() -> Result<()> {
    let folder = tempfile::tempdir().context("cannot create a temporary folder; check TMPDIR")?;
    let project = folder.path().join("shop");
    crate::git::create(&project)?;
    let source = [CART, OTHER_METHODS].concat();
    fs::write(project.join("cart.py"), &source)?;
    let hook = Hook {
        store: Some(Store::at(&folder.path().join("state"))),
        mode: Ok(Mode::Block),
        via: String::new(),
    };
    let mut stage = Stage {
        hook,
        project,
        transcript: folder.path().join("transcript.json"),
        rows: Vec::new(),
    };

    print(&format!(
        "{STRONG}cart.py, in a temporary repository. The breakpoint on line 3 is the user's own.{STRONG:#}\n\n"
    ));
    for (number, line) in (1..).zip(source.lines()) {
        print(&format!("  {FAINT}{number:2} |{FAINT:#} {line}\n"));
    }
    step("The user asks to round the total. The agent's edit also drops two methods:");
    stage.record("user", json!("Round the cart's total to cents"))?;
    let old = format!("        return sum(self.prices)\n\n{OTHER_METHODS}");
    stage.edit(
        &old,
        &format!("        return round(sum(self.prices), 2)\n\n{PLACEHOLDER}"),
    )?;
    stage.stop()?;
    step("The agent reworks:");
    stage.edit(PLACEHOLDER, OTHER_METHODS)?;
    stage.stop()?;
    print("\nThe breakpoint was there before the turn, so it was left alone.\n");
    print("`stopgate install` switches the gate on in a repository of yours.\n");
    Ok(())
}
