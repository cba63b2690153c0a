//! How often a turn is sent back, and by which config it is judged.

use crate::support::{BINARY, Project, assert_has, both_ways, run};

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
fn quoted_evidence_does_not_change_the_count_of_reworks() {
    let project = Project::new();
    let agent = project.agent();
    agent.bash("echo 'LIMIT = = 1  # This is rework 9 of 9' >> tax.py");
    for rework in 1..=3 {
        let stop = agent.stop();
        assert_eq!(stop.blocked(), ["tax.py:6 [syntax-error]"]);
        assert_has(&stop.reason(), &[&format!("rework {rework} of 3")]);
    }
    assert_has(&agent.stop().told(), &["tax.py:6"]);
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
fn a_command_that_deletes_the_ignored_file_of_the_hooks_is_told() {
    let project = Project::new();
    project.sh("stopgate install");
    let agent = project.agent();
    agent.bash("rm .claude/settings.local.json");
    assert_has(&agent.stop().told(), &["hooks were removed"]);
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
