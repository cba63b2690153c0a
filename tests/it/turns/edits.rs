//! Which lines are the turn's, and which are the user's or a subagent's.

use serde_json::json;

use super::FAULT;
use crate::support::{NOTHING, Project, assert_has, both_ways, token};

#[test]
fn a_turn_without_edits_is_allowed_over_any_tree() {
    both_ways(|project, agent| {
        project.append("tax.py", "breakpoint()\n");
        agent.bash("git diff && cat tax.py > /dev/null 2>&1");
        agent.row(
            "assistant",
            json!("I added breakpoint() to tax.py"),
            json!({}),
        );
        agent.call(
            "Edit",
            json!({"file_path": "tax.py", "old_string": "x", "new_string": "breakpoint()"}),
            || Err("denied".to_owned()),
        );
        assert_eq!(agent.stop().out, "ALLOW\n");
        let check = project.stopgate("check");
        assert_eq!((check.code, check.out.as_str()), (0, "ALLOW\n"));
        assert_has(&check.err, &["\"Carry on\"", "ago", "--worktree"]);
    });
}

#[test]
fn the_users_lines_stay_theirs_before_and_during_the_turn() {
    both_ways(|project, agent| {
        project.sh("sed -i '3i\\    breakpoint()' cart.py");
        agent.edit("cart.py", FAULT.0, FAULT.1);
        project.sh("sed -i '1i breakpoint()' cart.py; echo 'breakpoint()' >> tax.py");
        agent.edit("cart.py", "amount = 0", "amount = 0.0");
        project.append("cart.py", "breakpoint()\n");
        assert_eq!(agent.stop().blocked(), ["cart.py:11 [debugger]"]);
        let patch = project.stopgate("diff").out;
        assert_eq!(
            patch
                .lines()
                .filter(|line| line.starts_with('+') && line.contains("breakpoint"))
                .count(),
            1,
            "{patch}"
        );
    });
}

#[test]
fn compaction_and_a_queued_prompt_do_not_start_a_turn() {
    both_ways(|project, agent| {
        agent.edit("cart.py", FAULT.0, FAULT.1);
        agent.row(
            "user",
            json!("A summary"),
            json!({"isCompactSummary": true}),
        );
        agent.row(
            "attachment",
            json!(null),
            json!({"attachment": {"type": "queued_command", "prompt": "Also this"}}),
        );
        project.hook(&agent.payload("UserPromptSubmit", json!({})));
        assert_eq!(agent.stop().blocked(), ["cart.py:9 [debugger]"]);
    });
}

#[test]
fn committed_edits_are_still_the_turns() {
    both_ways(|project, agent| {
        project.append("tax.py", "breakpoint()\n");
        agent.edit("cart.py", FAULT.0, FAULT.1);
        agent.bash("echo 'debugger;' >> web/view.js && git commit -qam work");
        assert_eq!(
            agent.stop().blocked(),
            ["cart.py:9 [debugger]", "web/view.js:5 [debugger]"]
        );
    });
}

#[test]
fn an_edit_survives_a_formatter() {
    both_ways(|project, agent| {
        agent.edit("web/view.js", "  return", "      debugger\n  return");
        project.sh(
            "sed -i '1i // Shop' web/view.js; sed -i 's/^ *debugger$/  debugger;/' web/view.js",
        );
        agent.edit("tax.py", "RATE = 20", "RATE = print(breakpoint(), 20)");
        project.sh(
            "sed -i 's/print(breakpoint(), 20)/print(\\\n    breakpoint(),\\\n    20,\\\n)/' tax.py",
        );
        assert_eq!(
            agent.stop().blocked(),
            ["tax.py:2 [debugger]", "web/view.js:4 [debugger]"]
        );
    });
}

#[test]
fn an_edit_survives_a_fixer_that_changes_one_token_of_its_line() {
    let project = Project::new();
    let agent = project.agent();
    let with_a_secret = format!("  let key = '{}';\n  return rows", token());
    agent.edit("web/view.js", "  return rows", &with_a_secret);
    project.sh("sed -i 's/let key/const key/' web/view.js; grep 'const key' web/view.js");
    assert_eq!(agent.stop().blocked(), ["web/view.js:3 [secret]"]);
}

#[test]
fn a_long_file_with_tabs_or_crlf_is_undone_by_position() {
    for ending in ["\n", "\r\n"] {
        both_ways(|project, agent| {
            let text: String = (1..400)
                .map(|n| format!("def step_{n}():\n\tbreakpoint()\n\treturn {n}\n"))
                .collect();
            project.write("steps.py", text.replace('\n', ending));
            agent.edit(
                "steps.py",
                &format!("\treturn 300{ending}"),
                &format!("\tbreakpoint(){ending}\treturn 300{ending}"),
            );
            agent.edit(
                "steps.py",
                &format!("\treturn 7{ending}"),
                &format!("\treturn 7.0{ending}"),
            );
            let blocked = agent.stop().blocked();
            assert!(
                blocked == ["steps.py:900 [debugger]"] || blocked == ["steps.py:899 [debugger]"],
                "{blocked:?}"
            );
        });
    }
}

#[test]
fn a_syntax_error_is_the_turns_only_if_the_turn_made_it() {
    both_ways(|project, agent| {
        agent.edit("prices.json", "4", "5");
        project.sh("sed -i 's/3,/3/' prices.json");
        assert_eq!(agent.stop().out, "ALLOW\n");
        agent.prompt("Next");
        agent.edit("tax.py", "(amount):", "(amount)");
        project.append("tax.py", "LIMIT = 5\n");
        assert_eq!(agent.stop().blocked(), ["tax.py:4 [syntax-error]"]);
    });
}

#[test]
fn what_the_user_undoes_is_not_blamed() {
    both_ways(|project, agent| {
        agent.edit("cart.py", FAULT.0, FAULT.1);
        agent.write("draft.py", "breakpoint()\n");
        project.sh("git checkout -q cart.py; rm draft.py");
        assert_eq!(agent.stop().out, "ALLOW\n");
    });
}

#[test]
fn repeated_moved_renamed_and_copied_lines_are_not_new() {
    both_ways(|project, agent| {
        let legacy = project.read("legacy.py");
        agent.write(
            "legacy.py",
            &format!("LIMIT = 1\n{}", legacy.replace("    ", "  ")),
        );
        agent.bash("cp legacy.py copy.py && git mv legacy.py audit.py");
        assert_eq!(agent.stop().out, "ALLOW\n");
        agent.prompt("Move it");
        agent.edit("audit.py", "  breakpoint()\n", "");
        agent.edit("cart.py", FAULT.0, FAULT.1);
        assert_eq!(agent.stop().out, "ALLOW\n");
    });
}

#[test]
fn ignored_and_scratch_files_are_neither_reviewed_nor_copied() {
    both_ways(|project, agent| {
        agent.write("build/out.js", "debugger; // ignored\n");
        agent.write("../scratch/probe.py", "breakpoint() # ignored\n");
        agent.bash("echo '{ ignored' >> build/map.json");
        assert_eq!(agent.stop().out, "ALLOW\n");
        assert_eq!(
            project
                .try_sh("grep -r ignored \"$STOPGATE_STATE_DIR\"")
                .out,
            ""
        );
    });
}

#[test]
fn another_repository_is_judged_by_its_own_config() {
    both_ways(|project, agent| {
        project
            .sh("git init -q ../other && echo 'rules: {debugger: off}' > ../other/.stopgate.yml");
        agent.write("../other/a.py", "breakpoint()\n");
        agent.write("../other/b.json", "{\n");
        assert_eq!(
            agent.stop().blocked(),
            [format!(
                "{}/other/b.json:1 [syntax-error]",
                project.home.display()
            )]
        );
    });
}

#[test]
fn a_project_needs_no_repository() {
    for snapshots in [true, false] {
        let project = Project::unversioned();
        let agent = project.agent_named("session", snapshots);
        agent.edit("legacy.py", "title", "upper");
        agent.edit("cart.py", FAULT.0, FAULT.1);
        assert_eq!(agent.stop().blocked(), ["cart.py:9 [debugger]"]);
    }
}

#[test]
fn paths_start_at_the_root_after_a_cd() {
    both_ways(|project, agent| {
        agent.cwd.replace(project.root.join("web"));
        agent.bash("echo 'debugger;' >> view.js");
        assert_eq!(agent.stop().blocked(), ["web/view.js:5 [debugger]"]);
    });
}

#[test]
fn a_subagent_answers_for_its_own_edits_at_its_own_stop() {
    both_ways(|_, agent| {
        let worker = agent.subagent("a1");
        agent.receives("a1", "async_launched");
        worker.edit("tax.py", "RATE = 20", "RATE = = 20");
        assert_eq!(agent.stop().out, "ALLOW\n");
        for rework in 1..=3 {
            assert_has(
                &worker.stop().reason(),
                &["tax.py:1 [syntax-error]", &format!("rework {rework} of 3")],
            );
        }
        assert_has(&worker.stop().told(), &["tax.py:1"]);
        agent.prompt("<task-notification><task-id>a1</task-id><status>completed</status></task-notification>");
        assert_has(&agent.stop().told(), &["subagent", "tax.py:1"]);
        agent.prompt("Next");
        assert_eq!(agent.stop().blocked(), NOTHING);
    });
}

#[test]
fn with_no_hook_of_its_own_a_subagent_is_part_of_the_turn() {
    both_ways(|_, agent| {
        agent.subagent("a1").edit("cart.py", FAULT.0, FAULT.1);
        agent.receives("a1", "completed");
        assert_eq!(agent.stop().blocked(), ["cart.py:9 [debugger]"]);
    });
}

#[test]
fn what_is_left_of_a_conflict_is_the_turns_once_it_is_staged() {
    both_ways(|project, agent| {
        project.sh("git switch -qc topic; sed -i s/20/30/ tax.py; git commit -qam a; git switch -q main; sed -i s/20/40/ tax.py; git commit -qam b");
        agent.bash("git merge topic");
        agent.edit("tax.py", "RATE = 40", "RATE = 35");
        assert_eq!(agent.stop().out, "ALLOW\n");
        agent.prompt("Finish the merge");
        agent.edit("tax.py", "RATE = 30\n", "");
        agent.bash("git add tax.py");
        assert_eq!(agent.stop().blocked(), ["tax.py:1 [conflict-marker]"]);
    });
}

#[test]
fn a_save_while_an_edit_waits_for_permission_is_the_users() {
    let project = Project::new();
    let agent = project.agent();
    agent.call(
        "Edit",
        json!({"file_path": "tax.py", "old_string": "20", "new_string": "21"}),
        || {
            project.write(
                "tax.py",
                project.read("tax.py").replace("20", "21") + "breakpoint()\n",
            );
            Ok(json!({}))
        },
    );
    assert_eq!(agent.stop().out, "ALLOW\n");
}

#[test]
fn check_refuses_a_turn_that_later_edits_hide() {
    let project = Project::new();
    let agent = project.agent_without_snapshots();
    agent.call(
        "Edit",
        json!({"file_path": "tax.py", "old_string": "RATE = 20", "new_string": "RATE = 21"}),
        || Ok(json!({})),
    );
    project.write("tax.py", "breakpoint()\n");
    let check = project.stopgate("check");
    assert_eq!(check.code, 2);
    assert_has(&check.err, &["later edits hide", "tax.py", "--worktree"]);
    assert_has(&agent.stop().told(), &["not checked", "tax.py"]);
}
