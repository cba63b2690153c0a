//! Losing or sharing the state never causes a wrong block or an endless loop.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::support::{BINARY, Project, assert_has, assert_lacks, rate, run};

const EVERY_FILE: &str = "find \"$STOPGATE_STATE_DIR\" -type f";

#[test]
fn the_loop_ends_whatever_happens_to_the_state() {
    for damage in [
        "rm -rf \"$STOPGATE_STATE_DIR\"".to_owned(),
        "rm -rf \"$STOPGATE_STATE_DIR\"; touch \"$STOPGATE_STATE_DIR\"".to_owned(),
        format!("{EVERY_FILE} -exec sh -c 'echo {{junk > \"$0\"' {{}} ';'"),
        format!("{EVERY_FILE} -name 'content.*' -exec rm {{}} +"),
    ] {
        let project = Project::new();
        project.append("tax.py", "breakpoint()\n");
        let agent = project.agent();
        agent.edit("tax.py", "RATE = 20", "RATE = = 20");
        for rework in 1..=3 {
            project.sh(&damage);
            let stop = agent.stop();
            assert_eq!(stop.blocked(), ["tax.py:1 [syntax-error]"], "{damage}");
            assert_has(&stop.reason(), &[&format!("rework {rework} of 3")]);
        }
        project.sh(&damage);
        assert_has(&agent.stop().told(), &["still failing"]);
    }
}

#[test]
fn on_a_full_disk_an_uncountable_turn_blocks_once() {
    let project = Project::new();
    let agent = project.agent_without_snapshots();
    agent.write("new.json", "{\n");
    let stop = |again| {
        run(
            project
                .command("sh")
                .args(["-c", "ulimit -f 0; exec stopgate hook"]),
            &agent.payload("Stop", json!({"stop_hook_active": again})),
        )
    };
    assert_eq!(stop(false).blocked(), ["new.json:1 [syntax-error]"]);
    assert_has(&stop(true).told(), &["new.json:1"]);
    assert_eq!(project.sh(&format!("{EVERY_FILE} -path '*sessions*'")), "");
}

#[test]
fn a_hook_that_is_killed_leaves_nothing_half_written() {
    let project = Project::new();
    project.append(
        "tax.py",
        &format!("breakpoint()\n{}", "# filler\n".repeat(20_000)),
    );
    let agent = project.agent_without_snapshots();
    for step in 0..60 {
        let (old, new) = (
            format!("RATE = {}\n", 20 + step),
            format!("RATE = {}\n", 21 + step),
        );
        // Each row takes a number, and a call takes one before its row.
        let id = format!("main{}", 2 + 3 * step);
        let call = json!({"tool_name": "Edit", "tool_use_id": id, "tool_input": {"file_path": "tax.py", "old_string": old, "new_string": new}});
        let interrupt = |event| {
            let mut child = project
                .command(BINARY)
                .arg("hook")
                .stdin(Stdio::piped())
                .spawn()
                .unwrap();
            child
                .stdin
                .take()
                .unwrap()
                .write_all(agent.payload(event, call.clone()).as_bytes())
                .unwrap();
            std::thread::sleep(std::time::Duration::from_micros(step * 400));
            child.kill().and_then(|()| child.wait()).unwrap();
        };
        interrupt("PreToolUse");
        agent.edit("tax.py", &old, &new);
        interrupt("PostToolUse");
    }
    for file in project.sh(&format!("{EVERY_FILE} -name 'call.*'")).lines() {
        serde_json::from_slice::<serde_json::Value>(&std::fs::read(file).unwrap()).unwrap();
    }
    assert_eq!(project.stopgate("check").out, "ALLOW\n");
}

#[test]
fn sixteen_agents_in_one_tree_each_answer_for_their_own() {
    let project = Project::new();
    project.write(
        "shared.py",
        (0..16)
            .map(|n| format!("slot_{n} = 0\n"))
            .collect::<String>(),
    );
    let (turn, all_edited) = (std::sync::Mutex::new(()), std::sync::Barrier::new(16));
    std::thread::scope(|scope| {
        for n in 0..16 {
            let (project, turn, all_edited) = (&project, &turn, &all_edited);
            scope.spawn(move || {
                let agent = project.agent_named(&format!("agent{n}"), true);
                agent.bash(&format!("echo 'debugger; // {n}' > own{n}.js"));
                drop(turn.lock().map(|_held| {
                    agent.edit(
                        "shared.py",
                        &format!("slot_{n} = 0"),
                        &format!("slot_{n} = breakpoint()"),
                    )
                }));
                all_edited.wait();
                assert_eq!(
                    agent.stop().blocked(),
                    [
                        format!("own{n}.js:1 [debugger]"),
                        format!("shared.py:{} [debugger]", n + 1)
                    ]
                );
            });
        }
    });
    assert_eq!(
        project
            .stopgate("log --format json")
            .json()
            .as_array()
            .unwrap()
            .len(),
        16
    );
}

#[test]
fn an_id_cannot_name_a_place_and_the_state_is_private() {
    let project = Project::new();
    let agent = project.agent_named("../../../escape", true);
    agent.write("new.json", "{\n");
    project.hook(&agent.payload("PreToolUse", json!({"tool_use_id": "../../../../escape", "tool_name": "Bash", "tool_input": {"command": "rm tax.py"}})).replace("\"p1\"", "\"../../escape\""));
    assert_eq!(agent.stop().blocked().len(), 1);
    assert_eq!(
        project.sh("find .. -name 'escape*'; find ../state ! -perm 700 ! -perm 600"),
        ""
    );
}

#[test]
fn old_state_is_pruned_and_uninstall_can_remove_the_rest() {
    let project = Project::new();
    project.configure("checks: [{id: mine, run: 'true'}]\n");
    let old = project.agent_named("old", true);
    old.edit("tax.py", "20", "21");
    old.stop();
    let long_ago = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(20 * 24);
    let stamp = long_ago.strftime("%Y%m%d%H%M");
    project.sh(&format!("{EVERY_FILE} -exec touch -t {stamp} {{}} +"));
    project.agent().stop();
    assert!(!project.state().join("v1/sessions/old").exists());
    assert_eq!(
        project
            .stopgate("log --format json")
            .json()
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert_has(&project.sh("stopgate trust"), &["(trusted)"]);
    project.sh("stopgate uninstall --purge; test ! -e \"$STOPGATE_STATE_DIR\"");
}

#[test]
fn a_purge_deletes_stopgates_state_and_no_file_of_the_users() {
    let project = Project::new();
    let agent = project.agent_asked("Raise the rate");
    agent.edit("tax.py", "20", "21");
    agent.stop();
    assert_has(&project.sh("stopgate log"), &["Raise the rate"]);
    project.sh("stopgate uninstall --purge");
    assert_lacks(&project.stopgate("log").out, &["Raise the rate"]);

    let theirs = [
        "../notes/v1/api.md",
        "../notes/v1/results/20260101-report.csv",
    ];
    for file in theirs {
        project.write(file, "The user's own\n");
    }
    project.try_sh("STOPGATE_STATE_DIR=$HOME/notes stopgate uninstall --purge");
    for file in theirs {
        assert!(project.exists(file), "{file}");
    }
}

#[test]
fn a_purge_spares_the_saved_work_of_other_repositories_unless_it_is_confirmed() {
    let project = Project::new();
    project.sh("echo 'MINE = 1' >> cart.py; git init -q ../other");
    let agent = project.agent();
    agent.bash("git checkout cart.py");
    agent.stop();
    assert_has(
        &project.sh("stopgate -C ../other uninstall --purge"),
        &["--yes"],
    );
    assert_has(&project.sh("stopgate lost"), &["cart.py"]);
    project.sh("stopgate -C ../other uninstall --purge --yes");
    assert!(!project.state().join("v1").exists());
}

#[test]
fn approvals_saved_work_and_the_log_follow_a_renamed_folder() {
    let mut project = rate::project(rate::FINDS_FAULT, json!({}));
    project.append("cart.py", "MINE = 1\n");
    let agent = project.agent();
    agent.bash("git checkout cart.py");
    agent.stop();

    let renamed = project.home.join("shop");
    std::fs::rename(&project.root, &renamed).unwrap();
    project.root = renamed;
    let agent = project.agent_named("later", true);
    rate::raise(&agent);
    assert_eq!(agent.stop().blocked(), ["tax.py:1 [rate]"]);
    project.sh("stopgate lost $(stopgate lost | head -c 8) | git apply");
    assert_has(&project.read("cart.py"), &["MINE"]);
    assert_has(&project.sh("stopgate log"), &["[lost-work]", "[rate]"]);
}
