//! Turns of Cursor.

use serde_json::json;

use crate::support::cursor::Cursor;
use crate::support::cursor::Installation::{self, Claudes, Own};
use crate::support::{Project, assert_has, assert_lacks};

const FAULT: &str = "echo 'breakpoint()' >> tax.py";

/// An agent with Cursor's own hooks, at the start of its first turn.
fn started(project: &Project) -> Cursor<'_> {
    let mut agent = Cursor::new(project, &[Own]);
    agent.prompt("Go on");
    agent
}

/// `is_announced` says whether a follow-up fires the prompt hook, as a prompt of the user's does.
fn assert_two_turns_are_sent_back_three_times(installations: &[Installation], is_announced: bool) {
    println!("case: {installations:?}, with follow-ups announced: {is_announced}");
    let project = Project::new();
    let mut agent = Cursor::new(&project, installations);
    for file in ["a.json", "b.json"] {
        agent.prompt("Go on");
        agent.shell(&format!("echo '{{' > {file}"));
        for rework in 1..=3 {
            let reason = agent.stop().unwrap();
            assert_has(
                &reason,
                &[&format!("{file}:1"), &format!("rework {rework} of 3")],
            );
            if is_announced {
                agent.prompt(&reason);
            } else {
                agent.next_generation();
            }
        }
        assert_eq!(agent.stop(), None);
    }
    let summary = project.sh("stopgate log --summary");
    assert!(summary.starts_with("2 turns, 2 sent back"), "{summary}");
    assert_has(
        &project.sh("stopgate log --last"),
        &["still failing after 3 reworks"],
    );
}

#[test]
fn each_turn_is_sent_back_up_to_the_limit() {
    for installations in [&[Own][..], &[Claudes], &[Own, Claudes]] {
        for is_announced in [true, false] {
            assert_two_turns_are_sent_back_three_times(installations, is_announced);
        }
    }
}

#[test]
fn an_edit_is_blocked_and_the_users_line_is_not() {
    for mut input in [
        json!({"content": "breakpoint()\nRATE = 20\nbreakpoint(2)\n"}),
        json!({"old_string": "20\n", "new_string": "20\nbreakpoint(2)\n"}),
        json!({}),
    ] {
        println!("case: a path and {input}");
        let project = Project::new();
        let mut agent = started(&project);
        project.write("tax.py", "breakpoint()\nRATE = 20\n");
        input["file_path"] = json!(project.root.join("tax.py"));
        agent.call("Write", input, "echo 'breakpoint(2)' >> tax.py");
        let reason = agent.stop().unwrap();
        assert_has(&reason, &["tax.py:3"]);
        assert_lacks(&reason, &["tax.py:1"]);
        agent.prompt(&reason);
        agent.shell("sed -i 3d tax.py");
        assert_eq!(agent.stop(), None);
        assert_eq!(project.last_logged()["verdict"], "allow");
    }
}

#[test]
fn a_deleted_file_that_is_still_imported_blocks() {
    let project = Project::new();
    project.write(
        "web/main.js",
        "import { render } from \"./view.js\";\nrender([]);\n",
    );
    let mut agent = started(&project);
    let input = json!({"file_path": project.root.join("web/view.js")});
    agent.call("Delete", input, "rm web/view.js");
    assert_has(&agent.stop().unwrap(), &["web/main.js:1"]);
}

#[test]
fn a_turn_that_was_cut_off_is_not_sent_back_or_held_against_the_next() {
    for status in ["aborted", "error"] {
        let project = Project::new();
        let mut agent = started(&project);
        agent.shell(FAULT);
        assert_eq!(agent.stop_with_status(status), None, "{status}");
        agent.prompt("Go on");
        agent.shell("echo 'LIMIT = 1' >> cart.py");
        assert_eq!(agent.stop(), None, "{status}");
        assert_has(&project.last_logged()["files"].to_string(), &["cart.py"]);
    }
}

#[test]
fn a_failed_command_counts_and_a_denied_one_does_not() {
    let project = Project::new();
    let mut agent = started(&project);
    agent.failing_shell(FAULT, "true", "permission_denied");
    project.sh(FAULT);
    let command = "echo '{' > a.json";
    agent.failing_shell(command, command, "error");
    let reason = agent.stop().unwrap();
    assert_has(&reason, &["a.json:1"]);
    assert_lacks(&reason, &["tax.py"]);
}

#[test]
fn the_loop_ends_when_the_state_is_lost_after_each_block() {
    let project = Project::new();
    let mut agent = started(&project);
    for blocks in 0..4 {
        agent.shell(&format!("echo '{{' > {blocks}.json"));
        let Some(reason) = agent.stop() else {
            assert!(blocks > 0, "the first stop did not block");
            return;
        };
        project.sh("stopgate uninstall --purge --yes");
        agent.prompt(&reason);
    }
    panic!("the turn was sent back four times");
}
