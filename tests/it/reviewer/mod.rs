//! The reviewer: a command of the user's, or the ready-made one with a stand-in for its model.

mod command;
mod findings;
mod input;
mod instructions;

use serde_json::{Value, json};

use crate::support::{Agent, Project, Run};

/// Stands in for `claude -p`. It keeps what it is asked, and gives the prepared answer.
const STAND_IN: &str = r#"
case "$*" in *--version*) echo '2.1.358 (Claude Code)'; exit ;; esac
home=$(dirname "$0")/..
{ printf '%s\n' "$*"; cat; } >> "$home/asked"
case "$*" in
    *--output-format?json*) cat "$home/result" ;;
    *) cat "$home/answer" ;;
esac"#;

/// The one rule in the project's instructions.
const SENTENCE: &str = "Money is counted in whole cents, never in floats.";

/// A project with `reviewer: claude`, not yet trusted, where that program reports these findings.
/// `files` add to the usual files or replace them.
fn with_untrusted_reviewer(findings: &[Value], files: &[(&str, &str)]) -> Project {
    let instructions = format!("# Shop\n\n{SENTENCE}\n");
    let usual = [
        (".stopgate.yml", "reviewer: claude\n"),
        ("CLAUDE.md", &instructions),
    ];
    let project = Project::committed(&[&usual, files].concat());
    project.provide("claude", STAND_IN);
    let answer = json!({"findings": findings});
    let result = json!({
        "type": "result", "subtype": "success", "is_error": false,
        "result": answer.to_string(), "structured_output": answer,
    });
    project.write("../answer", answer.to_string());
    project.write("../result", result.to_string());
    project
}

fn with_reviewer(findings: &[Value], files: &[(&str, &str)]) -> Project {
    let project = with_untrusted_reviewer(findings, files);
    project.sh("stopgate trust --yes");
    project
}

fn finding(line: u32, evidence: &str, criterion: &str) -> Value {
    json!({"path": "cart.py", "line": line, "evidence": evidence, "criterion": criterion, "message": "A float."})
}

/// A sound finding about the line that `write_a_float` writes.
fn float_finding() -> Value {
    finding(2, "amount = 0.0", SENTENCE)
}

fn write_a_float(agent: &Agent) {
    agent.edit("cart.py", "amount = 0", "amount = 0.0");
}

fn stop_after_a_float(project: &Project) -> Run {
    let agent = project.agent();
    write_a_float(&agent);
    agent.stop()
}

/// Everything that the stand-in has been asked so far.
fn asked(project: &Project) -> String {
    project.read("../asked")
}
