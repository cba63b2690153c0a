//! The hook's replies, and its own failures.

use serde_json::json;

use crate::support::{BINARY, Project, assert_has, rate, run, token};

#[test]
fn the_mode_lowers_or_skips_the_review() {
    let project = Project::new();
    let agent = project.agent();
    agent.write("new.json", "{\n");
    let stop = |mode| {
        run(
            project
                .command(BINARY)
                .arg("hook")
                .env("STOPGATE_MODE", mode),
            &agent.stop_payload(),
        )
    };
    assert_has(&stop("warn").told(), &["new.json:1"]);
    assert_eq!(stop("off").out, "ALLOW\n");
    assert_eq!(project.try_sh("STOPGATE_MODE=warn stopgate check").code, 0);
    assert_eq!(project.try_sh("STOPGATE_MODE=loud stopgate check").code, 2);
}

#[test]
fn the_reason_is_short_escaped_and_redacted() {
    let project = Project::new();
    let agent = project.agent();
    let line = format!(
        "breakpoint()  # \u{1b}[2J {} {}\n",
        token(),
        "word ".repeat(100)
    );
    agent.write("many.py", &line.repeat(40));
    let reason = agent.stop().reason();
    assert!(
        reason.chars().count() <= 4000
            && !reason.contains('\u{1b}')
            && !reason.contains(&token()[4..20]),
        "{reason}"
    );
    assert_has(
        &reason,
        &["\\u{1b}", "[redacted]", " more.", "rework 1 of 3"],
    );
    assert!(
        !project
            .sh("cat \"$STOPGATE_STATE_DIR\"/v1/log/*")
            .contains(&token()[4..20])
    );
}

#[test]
fn its_own_failure_is_told_and_never_blocks() {
    let project = Project::new();
    project.write("../prose.txt", "no rows here\n");
    let stop = |transcript: &str| {
        json!({"hook_event_name": "Stop", "session_id": "s", "transcript_path": transcript})
            .to_string()
    };
    for payload in [
        "",
        "not json",
        "[]",
        "{}",
        "{\"hook_event_name\": 3}",
        "{\"hook_event_name\": \"Stop\"}",
        &stop("missing.jsonl"),
        &stop("../prose.txt"),
        &stop("web"),
    ] {
        assert_has(
            &project.hook(payload).told(),
            &["stopgate: this turn was not reviewed"],
        );
    }
    assert_has(
        &project.stopgate("hook --no-such-flag").told(),
        &["--no-such-flag"],
    );
    assert_eq!(project.stopgate("check --transcript ../prose.txt").code, 2);
    assert_eq!(project.stopgate("check --transcript missing.jsonl").code, 2);
}

#[test]
fn other_events_print_nothing() {
    let project = Project::new();
    for event in [
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "Notification",
    ] {
        let done = project.hook(
            &json!({"hook_event_name": event, "tool_name": "Edit", "tool_input": 3, "tool_use_id": "t"}).to_string(),
        );
        assert_eq!((done.code, done.out.as_str()), (0, ""), "{event}");
    }
    let helper = json!({"hook_event_name": "SubagentStop", "agent_id": "a", "agent_type": "", "agent_transcript_path": "none.jsonl"});
    assert_eq!(project.hook(&helper.to_string()).out, "ALLOW\n");
}

#[test]
fn another_client_gets_json_and_no_block() {
    let project = Project::new();
    let stop = json!({"hook_event_name": "stop", "conversation_id": "c"}).to_string();
    assert_has(
        &project.hook(&stop).told(),
        &["this client is not supported"],
    );
    assert_eq!(project.hook(&stop).out, "{}\n");
    assert_eq!(
        project
            .hook(&json!({"hookEventName": "PreToolUse", "sessionId": "s"}).to_string())
            .out,
        "{}\n"
    );
}

#[test]
fn a_payload_that_never_ends_meets_the_deadline() {
    let project = Project::bare();
    let piped = std::process::Stdio::piped;
    let mut child = project
        .command(BINARY)
        .arg("hook")
        .stdin(piped())
        .stdout(piped())
        .spawn()
        .unwrap();
    let _open = child.stdin.take();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    assert_has(
        &String::from_utf8_lossy(&output.stdout),
        &["systemMessage", "no payload arrived"],
    );
}

#[test]
fn a_crash_exits_with_0_and_says_so() {
    let project = Project::bare();
    // The hook has its handler once it has read a part of a long payload.
    let script = "mkfifo in; stopgate hook < in & exec 3> in; head -c 300000 /dev/zero >&3; kill -ABRT $!; wait $!";
    assert_has(&project.try_sh(script).told(), &["crashed"]);
}

#[test]
fn a_fault_that_a_rule_and_a_check_both_find_is_listed_once() {
    let project = rate::project("! grep -Hn '= =' tax.py", json!({}));
    let agent = project.agent();
    agent.edit("tax.py", "= 20", "= = 20");
    assert_eq!(agent.stop().blocked(), ["tax.py:1 [rate]"]);
}

#[test]
fn a_warning_of_what_the_user_knows_is_only_logged() {
    let kept = "def test_a():\n    assert total([1]) == 1\n";
    let both = format!("{kept}\n\ndef test_b():\n    assert count('xyz') > 2\n");
    for (prompt, answer, is_told) in [
        ("Remove the slow tests", "Done.", false),
        (
            "Tidy up",
            "Removed:\n- `test_b`, which tested nothing",
            false,
        ),
        ("Yes", "Removed:\n- `TestCount`, as it is trivial", false),
        ("Yes", "Removed: an unused import. All tests pass.", true),
        ("Yes", "Removed:\n- dead code\nAdded:\n- tests", true),
        ("Tidy up, but do not remove any tests", "Done.", true),
        (
            "Remove the dead code and run the tests",
            "Merged the latest main.",
            true,
        ),
    ] {
        let project = Project::committed(&[("test_cart.py", &both)]);
        let agent = project.agent_asked(prompt);
        agent.write("test_cart.py", kept);
        let stop = agent.stop_saying(answer);
        assert_eq!(
            stop.out.contains("removed-test"),
            is_told,
            "{prompt}: {stop:?}"
        );
        let logged = project.last_logged();
        let findings = logged["findings"].as_array().unwrap();
        assert_eq!(findings.len(), 1, "{prompt}: {logged}");
        assert_eq!(findings[0]["rule"], "removed-test", "{prompt}");
    }
}

#[test]
fn the_log_does_not_allow_a_stop_whose_check_timed_out() {
    let project = Project::new();
    project.configure("checks: [{id: slow, run: sleep 60, timeout: 1}]\n");
    let agent = project.agent();
    agent.edit("tax.py", "20", "21");
    assert_has(&agent.stop().told(), &["slow"]);
    assert_eq!(project.last_logged()["verdict"], "unchecked");
}
