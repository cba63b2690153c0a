//! A transcript or a command that cannot be read.

use serde_json::json;

use crate::support::{Project, assert_has};

#[test]
fn a_damaged_row_does_not_pass_for_a_turn_without_edits() {
    let project = Project::new();
    let agent = project.agent_without_snapshots();
    agent.write("new.json", "{\n");
    let rows = std::fs::read_to_string(&agent.transcript).unwrap();
    let damaged = rows.replace("\"input\":{", "\"input\":{{");
    project.write(&agent.transcript, damaged);
    assert_has(&agent.stop().told(), &["not checked"]);
}

#[test]
fn a_command_past_the_limit_is_reported() {
    let project = Project::new();
    let agent = project.agent();
    let command = format!("echo '{}' > long.txt", "x".repeat(2 << 20));
    agent.call("Bash", json!({"command": command}), || Ok(json!({})));
    assert_has(&agent.stop().told(), &["not checked", "too long"]);
}

#[test]
fn check_gives_no_bare_allow_for_a_transcript_with_a_damaged_row() {
    let project = Project::new();
    project.sh("sed -i 's/RATE = 20/RATE = = 20/' tax.py");
    let edit =
        json!({"file_path": "tax.py", "old_string": "RATE = 20", "new_string": "RATE = = 20"});
    let prompt = json!({"type": "user", "message": {"content": "Raise the rate"}});
    let content = json!([{"type": "tool_use", "name": "Edit", "input": edit}]);
    let call = json!({"type": "assistant", "message": {"content": content}}).to_string();

    project.write("../turn.jsonl", format!("{prompt}\n{call}\n"));
    assert_eq!(project.stopgate("check --transcript ../turn.jsonl").code, 1);

    let with_a_trailing_comma = format!("{},}}", call.strip_suffix('}').unwrap());
    project.write(
        "../turn.jsonl",
        format!("{prompt}\n{with_a_trailing_comma}\n"),
    );
    let review = project.stopgate("check --transcript ../turn.jsonl");
    assert_ne!((review.code, review.out.trim()), (0, "ALLOW"));
}
