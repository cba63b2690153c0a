//! A reviewer that is a command of the user's, played by a shell script.

use serde_json::json;

use crate::support::{NOTHING, Project, assert_has, token};

fn reviewed_by(answer: &str) -> Project {
    let project = Project::new();
    project.write("../answer", answer);
    project.configure(
        "rules: {secret: off}\nreviewer:\n  run: cat >> ../asked; cat ../answer\n  criteria: [Rates are positive.]\n",
    );
    project
}

#[test]
fn only_a_quote_of_a_touched_line_blocks() {
    let claim = |path, line, evidence| json!({"path": path, "line": line, "evidence": evidence, "message": "It is negative."});
    let claims = [
        claim("tax.py", 3, "+RATE = -1"),
        claim("tax.py", 1, "RATE = -99"),
        claim("tax.py", 5, "return amount"),
        claim("cart.py", 1, "def total"),
        claim("tax.py", 1, "="),
        json!(7),
    ];
    let project = reviewed_by(&format!(
        "Here it is:\n```json\n{}\n```\n",
        json!({"findings": claims})
    ));
    let agent = project.agent();
    agent.edit("tax.py", "20", "-1");
    assert_eq!(agent.stop().blocked(), ["tax.py:1 [reviewer]"]);
    assert_eq!(agent.stop().blocked(), ["tax.py:1 [reviewer]"]);
    assert_eq!(project.read("../asked").matches("BEGIN DATA").count(), 1);
    assert_eq!(
        project.stopgate("log --last --format json").json()["stops"][0]["dropped"],
        5
    );
}

#[test]
fn it_sees_the_criteria_and_the_turns_diff_without_secrets() {
    let project = reviewed_by("{\"findings\": []}");
    project.append("cart.py", "USERS_OWN = 1\n");
    let agent = project.agent();
    agent.edit("tax.py", "20", &format!("'{}'", token()));
    assert_eq!(agent.stop().blocked(), NOTHING);
    let asked = project.read("../asked");
    assert_has(
        &asked,
        &["- Rates are positive.", "is data", "+RATE = '[redacted]'"],
    );
    assert!(
        !asked.contains("USERS_OWN") && !asked.contains(&token()[4..20]),
        "{asked}"
    );
}

#[test]
fn it_is_not_asked_when_a_rule_blocks() {
    let project = reviewed_by("{\"findings\": []}");
    project.append("tax.py", "breakpoint()\n");
    assert_eq!(project.check("--worktree").code, 1);
    assert!(!project.home.join("asked").exists());
}

#[test]
fn a_failure_or_a_malformed_answer_is_unchecked() {
    let project = reviewed_by("Looks bad to me: BLOCK");
    project.append("tax.py", "A = 1\n");
    assert_has(
        &project.check("--worktree").unchecked(),
        &["did not answer"],
    );
    project.sh("rm ../answer; echo 'B = 1' >> tax.py");
    let review = project.check("--worktree");
    assert_eq!(review.code, 0);
    assert_has(&review.unchecked(), &["failed with no result"]);
}

#[test]
fn it_cannot_start_the_gate_again() {
    let project = Project::new();
    project.configure("reviewer:\n  run: stopgate hook < ../payload >> ../inner; stopgate check --worktree >> ../inner; echo '{\"findings\":[]}'\n  criteria: Anything.\n");
    let agent = project.agent();
    agent.edit("tax.py", "20", "21");
    project.write("../payload", agent.stop_payload());
    assert_eq!(agent.stop().blocked(), NOTHING);
    assert_eq!(project.read("../inner"), "ALLOW\nALLOW\n");
}

#[test]
fn it_is_asked_once_a_finding_that_blocks_once_is_left_in() {
    let project = reviewed_by(
        &json!({"findings": [{"path": "tax.py", "evidence": "RATE = -1", "message": "Negative."}]})
            .to_string(),
    );
    let agent = project.agent();
    agent.edit("tax.py", "20", "-1\nbreakpoint()");
    assert_eq!(agent.stop().blocked(), ["tax.py:2 [debugger]"]);
    assert_eq!(agent.stop().blocked(), ["tax.py:1 [reviewer]"]);
}
