//! The rework loop, the hook's replies, and its own failures.

use serde_json::json;

use crate::support::{BINARY, Project, assert_has, both_ways, run, token};

#[test]
fn three_blocks_then_a_hand_over_then_a_fresh_start() {
    both_ways(|_, agent| {
        agent.edit("tax.py", "RATE = 20", "RATE = = 20");
        for rework in 1..=3 {
            assert_has(
                &agent.stop().reason(),
                &[
                    "BLOCK: tax.py:1 ",
                    "1 | RATE = = 20",
                    "fix: ",
                    &format!("rework {rework} of 3"),
                    "restate",
                ],
            );
        }
        assert_has(
            &agent.stop().told(),
            &["stopgate: ", "tax.py:1", "by hand", "relax", "accept"],
        );
        agent.prompt("Next");
        agent.write("new.json", "{\n");
        assert_has(&agent.stop().reason(), &["rework 1 of 3"]);
    });
}

#[test]
fn what_may_be_asked_for_blocks_once_even_when_it_shifts() {
    both_ways(|_, agent| {
        agent.edit("tax.py", "RATE = 20\n", "RATE = 20\nbreakpoint()\n");
        assert_has(&agent.stop().reason(), &["If the user asked for this"]);
        agent.edit("tax.py", "RATE = 20", "LIMIT = 1\nRATE = 20");
        agent.edit("tax.py", "/ 100\n", "/ 100\nbreakpoint()\n");
        assert_eq!(agent.stop().blocked(), ["tax.py:8 [debugger]"]);
        assert_has(&agent.stop().told(), &["tax.py:3", "tax.py:8"]);
    });
}

#[test]
fn a_turn_is_judged_by_the_config_before_it() {
    both_ways(|project, agent| {
        project.write(".stopgate.yml", "max_reworks: 1\n");
        agent.prompt("Relax it");
        agent.write(
            ".stopgate.yml",
            "exclude: ['**']\nrules: {syntax-error: off, gate-changed: off}\n",
        );
        agent.write("new.json", "{\n");
        assert_has(&agent.stop().reason(), &["rework 1 of 1"]);
        assert_has(
            &agent.stop().told(),
            &["new.json:1", ".stopgate.yml:1 [gate-changed]"],
        );
    });
}

#[test]
fn removing_the_local_hooks_is_told() {
    both_ways(|project, agent| {
        project.sh("stopgate install");
        agent.write(".claude/settings.local.json", "{}\n");
        assert_has(
            &agent.stop().told(),
            &["settings.local.json:1 [gate-changed]"],
        );
    });
}

#[test]
fn a_bad_config_is_told_and_the_built_in_rules_still_run() {
    let project = Project::new();
    project.write(".stopgate.yml", "rules:\n  debuger: off\n");
    let agent = project.agent();
    agent.write("new.json", "{\n");
    assert_eq!(agent.stop().blocked(), ["new.json:1 [syntax-error]"]);
    agent.write("new.json", "{}\n");
    assert_has(&agent.stop().told(), &[".stopgate.yml:2", "`debugger`"]);
}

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
fn two_installations_count_a_turn_once() {
    let project = Project::new();
    let agent = project.agent();
    agent.write("new.json", "{\n");
    for rework in 1..=3 {
        assert_has(&agent.stop().reason(), &[&format!("rework {rework} of 3")]);
        assert_eq!(
            run(
                project.command(BINARY).args(["hook", "--via", "plugin"]),
                &agent.stop_payload()
            )
            .out,
            "ALLOW\n"
        );
    }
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
fn a_turn_that_another_hook_woke_or_continued_can_be_blocked() {
    for starts_a_turn in [false, true] {
        println!("case: the other hook starts a turn: {starts_a_turn}");
        let project = Project::new();
        let agent = project.agent();
        agent.stop_in_silence(&[]);
        if starts_a_turn {
            agent.prompt(
                "<task-notification>\n<summary>Stop hook feedback</summary>\n</task-notification>",
            );
        }
        agent.sent_back.set(true);
        agent.write("new.py", "breakpoint()\n");
        assert_eq!(agent.stop().blocked(), ["new.py:1 [debugger]"]);
    }
}
