//! Recorded, hand-written and half-written transcripts.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, SOURCE, assert_has};

/// The project as each recording leaves it, and the recording's path.
fn recorded(name: &str) -> (Project, String) {
    let project = Project::new();
    project.sh(
        "sed -i 's/^RATE = 20/RATE = 21\\\nbreakpoint()/' tax.py; echo 'debugger;' | tee web/menu.js >> web/view.js",
    );
    project.sh("sed -i -e '3i\\    breakpoint()' -e '9i\\    breakpoint()' cart.py");
    let text = fs::read_to_string(format!("{SOURCE}/fixtures/recordings/{name}.jsonl")).unwrap();
    project.write(
        "../recorded.jsonl",
        text.replace("$PROJECT", project.root.to_str().unwrap()),
    );
    let path = project.home.join("recorded.jsonl").display().to_string();
    (project, path)
}

#[test]
fn each_recording_gives_its_last_turn_and_no_other() {
    for name in [
        "claude-1.0.128",
        "claude-2.0.77",
        "claude-2.1.200",
        "claude-2.1.358",
        "codex-0.177.3",
    ] {
        let (project, path) = recorded(name);
        // Its times would be compared with those of the files here, which depend on this machine's clock.
        let untimed = fs::read_to_string(&path)
            .unwrap()
            .replace("\"timestamp\"", "\"unread\"");
        fs::write(&path, untimed).unwrap();
        let review = project.check("--transcript ../recorded.jsonl");
        assert_eq!(
            review.findings(),
            [
                "cart.py:10 debugger block",
                "web/menu.js:1 debugger block",
                "web/view.js:5 debugger block"
            ],
            "{name}"
        );
        assert_has(&review.err, &["Trace the count"]);
        // The recorded block is counted, and what it named does not block again.
        let stop = json!({"hook_event_name": "Stop", "session_id": "s", "transcript_path": path, "stop_hook_active": true});
        assert_has(&project.hook(&stop.to_string()).told(), &["3 warnings"]);
        let replay = project
            .stopgate("replay --transcript ../recorded.jsonl --format json")
            .json();
        assert_eq!(
            (
                &replay["reviewed"],
                &replay["turns"][1]["findings"][0]["path"]
            ),
            (&json!(2), &json!("tax.py")),
            "{name}: {replay}"
        );
    }
}

#[test]
fn codex_never_gets_plain_text() {
    let project = Project::new();
    let started = json!({"type": "event_msg", "payload": {"type": "task_started", "turn_id": "t"}});
    project.write("../rollout.jsonl", started.to_string());
    let stop = json!({"hook_event_name": "Stop", "session_id": "s", "turn_id": "t", "transcript_path": "../rollout.jsonl"});
    assert_eq!(project.hook(&stop.to_string()).out, "{}\n");
}

fn hand_written(new: &str) -> Vec<Value> {
    let input = json!({"file_path": "tax.py", "old_string": "RATE = 20", "new_string": new});
    vec![
        json!({"type": "user", "message": {"content": "Trace it"}}),
        json!({"type": "some-future-row"}),
        json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "name": "Edit", "input": input}]}}),
    ]
}

#[test]
fn a_hand_written_transcript_works_in_any_ordinary_form() {
    let project = Project::new();
    project.sh("sed -i '1a breakpoint()' tax.py; echo 'breakpoint()' >> cart.py");
    let rows = hand_written("RATE = 20\nbreakpoint()");
    let lines: String = rows.iter().map(|row| format!("{row}\n")).collect();
    let utf16: Vec<u8> = format!("\u{feff}{lines}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let texts = [
        lines.clone(),
        format!("\u{feff}\n{}\n", lines.replace('\n', "\r\n\r\n")),
        format!("{lines}{{\"type\": \"assistant\", \"mess"),
        json!(rows).to_string(),
        format!("{:#}", json!(rows)),
        rows[2].to_string(),
    ];
    for form in texts.into_iter().map(String::into_bytes).chain([utf16]) {
        project.write("../turn.json", &form);
        assert_eq!(
            project.check("--transcript ../turn.json").findings(),
            ["tax.py:2 debugger block"],
            "{}",
            String::from_utf8_lossy(&form)
        );
    }
}

#[test]
fn an_edit_with_no_result_counts_only_when_its_text_is_on_disk() {
    let project = Project::new();
    project.append("tax.py", "breakpoint()\n");
    project.write(
        "../turn.json",
        json!(hand_written("RATE = 21\nbreakpoint()")).to_string(),
    );
    assert_eq!(
        project.stopgate("check --transcript ../turn.json").out,
        "ALLOW\n"
    );
}

#[test]
fn a_stop_waits_for_the_end_of_the_turn() {
    let project = Project::new();
    let agent = project.agent();
    let written = fs::read(&agent.transcript).unwrap().len();
    agent.bash("echo 'breakpoint()' >> tax.py");
    let whole = fs::read(&agent.transcript).unwrap();
    fs::write(&agent.transcript, &whole[..written]).unwrap();
    assert_has(
        &project.hook(&agent.stop_payload()).told(),
        &["not in the transcript yet"],
    );
    let transcript = agent.transcript.clone();
    let late = std::thread::spawn(move || {
        std::thread::sleep(std::time::Duration::from_millis(100));
        std::io::Write::write_all(
            &mut fs::OpenOptions::new()
                .append(true)
                .open(transcript)
                .unwrap(),
            &whole[written..],
        )
        .unwrap();
    });
    assert_eq!(
        project.hook(&agent.stop_payload()).blocked(),
        ["tax.py:6 [debugger]"]
    );
    late.join().unwrap();
}

#[test]
fn an_earlier_turn_is_never_taken_for_one_that_is_not_written_yet() {
    let project = Project::new();
    let agent = project.agent();
    agent.write("new.json", "{\n");
    let earlier = fs::read(&agent.transcript).unwrap();
    agent.prompt("Next");
    fs::write(&agent.transcript, earlier).unwrap();
    assert_has(
        &project.hook(&agent.stop_payload()).told(),
        &["does not hold this turn yet"],
    );
}

#[test]
fn a_replay_skips_an_edit_that_git_undid() {
    for (commands, blocked) in [
        (&["git stash"][..], 0),
        (&["git stash push -m later tax.py"], 0),
        (&["git stash", "git stash drop"], 0),
        (&["git checkout HEAD -- tax.py"], 0),
        (&["git checkout -- tax.py"], 0),
        (&["git commit -qam edit", "git revert --no-edit HEAD"], 0),
        (&["git stash", "git stash pop"], 1),
        (&["git stash && git stash apply"], 1),
        (&["git stash push -- cart.py"], 1),
        (&["git checkout -b other"], 1),
        (&["git status --short"], 1),
    ] {
        let project = Project::new();
        let agent = project.agent_without_snapshots();
        agent.edit("tax.py", "RATE = 20", "RATE = = 20");
        for command in commands {
            agent.bash(command);
        }
        let transcript = agent.transcript.display();
        let replay = project.try_sh(&format!(
            "stopgate replay --transcript '{transcript}' --format json"
        ));
        assert_eq!(replay.code, 0, "{commands:?}");
        assert_eq!(replay.json()["blocked"], blocked, "{commands:?}");
        // The file need not exist any more when its turn is replayed.
        project.sh("rm tax.py");
        let replay = project.stopgate("replay --sessions 1 --format json").json();
        assert_eq!(replay["blocked"], blocked, "{commands:?}");
    }
}
