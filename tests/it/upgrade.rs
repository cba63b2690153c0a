//! What the first release wrote still works. These fixtures are never regenerated.

use serde_json::{Value, json};

use crate::support::{Project, Run, SOURCE, assert_has, run};

fn installed(name: &str) -> String {
    std::fs::read_to_string(format!("{SOURCE}/fixtures/installed/{name}")).unwrap()
}

/// Runs the command that a settings file gives for a stop.
fn stop_by(project: &Project, settings: &str, payload: &str) -> Run {
    let settings: Value = serde_json::from_str(settings).unwrap();
    let command = &settings["hooks"]["Stop"][0]["hooks"][0]["command"];
    let mut shell = project.command("sh");
    run(shell.args(["-c", command.as_str().unwrap()]), payload)
}

#[test]
fn claude_settings_of_the_first_release_review_a_turn_and_can_be_removed() {
    for (fixture, file, flag) in [
        ("claude-local.json", ".claude/settings.local.json", ""),
        ("claude-project.json", ".claude/settings.json", "--project"),
    ] {
        let project = Project::new();
        project.write(file, installed(fixture));
        let agent = project.agent();
        agent.write("new.json", "{\n");
        let stop = stop_by(&project, &project.read(file), &agent.stop_payload());
        assert_eq!(stop.blocked(), ["new.json:1 [syntax-error]"]);

        project.sh(&format!("stopgate install {flag}"));
        assert_eq!(project.read(file).matches("exec stopgate hook").count(), 7);
        project.write(file, installed(fixture));
        project.sh(&format!("stopgate uninstall {flag}; test ! -e .claude"));
    }
}

#[test]
fn codex_hooks_of_the_first_release_name_no_client_and_still_get_its_reply() {
    let project = Project::new();
    project.write(".codex/hooks.json", installed("codex.json"));
    let recording = format!("{SOURCE}/fixtures/recordings/codex-0.177.3.jsonl");
    let rows = std::fs::read_to_string(recording).unwrap();
    let transcript = project.home.join("rollout.jsonl");
    project.write(&transcript, format!("{}\n", rows.lines().next().unwrap()));
    let payload = json!({
        "hook_event_name": "Stop",
        "session_id": "session",
        "turn_id": "turn",
        "cwd": project.root,
        "transcript_path": transcript,
    });
    let stop = stop_by(&project, &installed("codex.json"), &payload.to_string());
    assert!(stop.json().is_object(), "{stop:?}");

    project.sh("stopgate install --agent codex");
    let upgraded = project.read(".codex/hooks.json");
    assert_eq!(upgraded.matches("exec stopgate hook").count(), 5);
    project.write(".codex/hooks.json", installed("codex.json"));
    project.sh("stopgate uninstall --agent codex; test ! -e .codex");
}

#[test]
fn the_git_hook_of_the_first_release_refuses_a_fault() {
    let project = Project::new();
    project.write(".git/hooks/pre-commit", installed("pre-commit"));
    project.sh("chmod +x .git/hooks/pre-commit");
    project.append("tax.py", "breakpoint()\n");
    let commit = project.try_sh("git commit -qam work");
    assert_eq!(commit.code, 1);
    assert_has(&commit.err, &["tax.py:6 [debugger]"]);
}

#[test]
fn a_config_of_the_first_release_means_the_same() {
    let project = Project::new();
    project.write(".stopgate.yml", installed("config.yml"));
    project.sh("git add -A; git commit -qm config");
    project.append("tax.py", "breakpoint()\n");
    project.write("vendor/broken.json", "{\n");
    project.write("src/a.ts", "export const a = 1 as any;\n");
    let review = project.check("--worktree");
    assert_eq!(
        review.findings(),
        ["src/a.ts:1 no-any block", "tax.py:6 debugger warn"]
    );
    assert_has(&review.unchecked(), &["ruff", "stopgate trust"]);
}

#[test]
fn state_of_the_first_release_still_opens() {
    let project = Project::new();
    project.sh(&format!(
        "cp -r '{SOURCE}/fixtures/state' \"$STOPGATE_STATE_DIR\"; sed -i 's/3,/3/' prices.json"
    ));
    let logged = project.stopgate("log --all --format json").json();
    assert_eq!(
        (&logged[0]["reworks"], &logged[0]["findings"][0]["rule"]),
        (&json!(1), &json!("syntax-error"))
    );

    // Paths and the key of a trust record are the only parts that depend on where the project is.
    let session = project.state().join("v1/sessions/session");
    let mut call: serde_json::Value =
        serde_json::from_slice(&std::fs::read(session.join("call.main2")).unwrap()).unwrap();
    call["entries"][0]["path"] = json!(project.root.join("prices.json").into_os_string());
    project.write(session.join("call.main2"), call.to_string());
    let agent = project.agent_without_snapshots();
    agent.call(
        "Bash",
        json!({"command": "sed -i 's/3,/3/' prices.json"}),
        || Ok(json!({})),
    );
    assert_has(
        &agent.stop().reason(),
        &["prices.json:3 [syntax-error]", "rework 2 of 3"],
    );
    let key = blake3::hash(
        project
            .root
            .join(".git/config")
            .as_os_str()
            .as_encoded_bytes(),
    )
    .to_hex();
    project.sh(&format!(
        "mv \"$STOPGATE_STATE_DIR\"/v1/trust/* \"$STOPGATE_STATE_DIR\"/v1/trust/{}",
        &key[..32]
    ));
    project.write(".stopgate.yml", "checks: [{id: mine, run: 'true'}]\n");
    assert_has(&project.sh("stopgate trust"), &["mine, direct (trusted)"]);
}

#[test]
fn an_acceptance_that_knows_its_failure_only_by_the_message_still_holds() {
    let project = Project::new();
    project.write(
        "report.xml",
        "<testsuite><testcase classname='cart' name='adds'/></testsuite>",
    );
    project.sh("git add -A; git commit -qm report");
    project.configure(
        "checks: [{id: mine, run: 'cp report.xml {report}; ! grep -q failure report.xml'}]\n",
    );
    let agent = project.agent();
    agent.edit("report.xml", "/>", "><failure>no</failure></testcase>");
    assert_eq!(agent.stop().blocked(), ["report.xml:1 [mine]"]);
    agent.stop();
    project.sh("stopgate accept --yes");

    let file = std::fs::read_dir(project.state().join("v1/accepted"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let mut stored: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    stored["items"][0]["finding"]
        .as_object_mut()
        .unwrap()
        .remove("failure")
        .unwrap();
    stored["items"][0]["finding"]["message"] = json!("the test `adds` is new, and fails");
    stored["items"][0]["quotes_output"] = json!(true);
    project.write(file, stored.to_string());
    assert_eq!(
        project.check("--worktree").findings(),
        ["report.xml:1 mine warn"]
    );
}
