//! The commands around the gate, and the formats of a review.

use serde_json::json;

use crate::support::{Project, assert_has, token};

#[test]
fn the_demo_blocks_then_allows_and_leaves_nothing_behind() {
    let project = Project::bare();
    let demo = project.sh("mkdir ../tmp; TMPDIR=../tmp stopgate demo; rmdir ../tmp; test ! -e \"$STOPGATE_STATE_DIR\"");
    assert_has(&demo, &["BLOCK: cart.py:9", "[elided-code]", "\nALLOW\n"]);
    assert!(!demo.contains("[debugger]"));
}

#[test]
fn every_format_names_the_place_and_hides_the_secret() {
    let project = Project::new();
    project.write("a, b%.py", format!("KEY = '{}'\n", token()));
    for (format, part) in [
        ("text", "BLOCK: a, b%.py:1 "),
        ("json", "\"path\": \"a, b%.py\""),
        ("sarif", "\"uri\": \"a%2C%20b%25.py\""),
        (
            "github",
            "\n::error file=a%2C b%25.py,line=1,title=secret::",
        ),
    ] {
        let done = project.stopgate(&format!("check --worktree --format {format}"));
        assert!(
            done.code == 1 && !done.out.contains(&token()[4..20]),
            "{done:?}"
        );
        assert_has(&done.out, &[part]);
    }
}

#[test]
fn colour_is_for_terminals_and_a_closed_pipe_is_no_error() {
    let project = Project::new();
    let is_coloured = |prefix| {
        project
            .sh(&format!("{prefix} stopgate check --staged"))
            .contains('\u{1b}')
    };
    assert_eq!(
        ["", "CLICOLOR_FORCE=1", "CLICOLOR_FORCE=1 NO_COLOR=1"].map(is_coloured),
        [false, true, false]
    );
    project.write("long.txt", "line\n".repeat(100_000));
    assert_eq!(
        project.sh("{ stopgate diff --worktree; echo $? > ../code; } | head -c 1; cat ../code"),
        "d0\n"
    );
}

#[test]
fn the_log_shows_what_was_fixed_and_what_was_handed_over() {
    let project = Project::new();
    assert_has(&project.sh("stopgate log"), &["No verdict"]);
    let agent = project.agent();
    agent.write("new.json", "{\n");
    agent.write("new.py", "breakpoint()\n");
    agent.stop();
    agent.write("new.json", "{}\n");
    agent.stop();
    agent.prompt("Just talk");
    agent.stop();
    assert_has(
        &project.sh("stopgate log"),
        &[
            "no edits",
            "\"Just talk\"",
            "1 rework",
            " ms",
            "new.json:1 [syntax-error]",
        ],
    );
    let id = project.stopgate("log --format json").json()[1]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(
        project.sh(&format!("stopgate log {id}")).lines().next(),
        project.sh("stopgate log --last").lines().next()
    );
    assert_has(
        &project.sh("stopgate log --last"),
        &["stop 1: block", "stop 2: allow", "the user was told"],
    );
    let fates = |fixed, handed_over| json!({"blocked": 1, "fixed": fixed, "silenced": 0, "accepted": 0, "handed_over": handed_over, "warned": 0});
    assert_eq!(
        project.stopgate("log --summary --format json").json()["rules"],
        json!({"debugger": fates(0, 1), "syntax-error": fates(1, 0)})
    );
    assert_eq!(project.stopgate("log nothing").code, 2);
}

#[test]
fn the_doctor_names_each_fault_with_a_remedy() {
    let healthy = "stopgate install; stopgate install --git; stopgate install --agent codex";
    for (setup, fault) in [
        (
            "stopgate uninstall; stopgate uninstall --git; stopgate uninstall --agent codex",
            "no hook is installed",
        ),
        (
            "sed -i 's#\"command -v .*\",$#\"/gone/stopgate hook\",#' .claude/settings.local.json",
            "/gone/stopgate does not exist",
        ),
        (
            "echo '{\"disableAllHooks\": true}' > .claude/settings.json",
            "disableAllHooks",
        ),
        (
            "echo '{\"env\": {\"STOPGATE_MODE\": \"off\"}}' > .claude/settings.json",
            "STOPGATE_MODE",
        ),
        ("echo '{' > .claude/settings.json", "cannot be read"),
        ("chmod -x .git/hooks/pre-commit", "not executable"),
        ("echo 'rule: 1' > .stopgate.yml", ".stopgate.yml:1"),
        (
            "echo 'checks: [{id: mine, run: make}]' > .stopgate.yml",
            "not trusted",
        ),
        ("touch \"$STOPGATE_STATE_DIR\"", "cannot be written"),
    ] {
        let project = Project::new();
        project.sh(&format!("{healthy}; {setup}"));
        let done = project.stopgate("doctor");
        assert_eq!(
            (done.code, done.out.matches("fix: ").count()),
            (1, 1),
            "{done:?}"
        );
        assert_has(&done.out, &[fault]);
    }
    let project = Project::new();
    project.sh(healthy);
    project.agent().stop();
    assert_has(
        &project.sh("stopgate doctor"),
        &[
            "Stop                last ran",
            "PreToolUse          has not run",
        ],
    );
}

#[test]
fn replay_reviews_past_commits() {
    let project = Project::new();
    project.sh("echo '{' > new.json; git add -A; git commit -qm fault; cp tax.py tax.py.bak; git add -A; git commit -qm backup");
    assert_has(
        &project.sh("stopgate replay --commits 2"),
        &[
            "block new.json:1 [syntax-error]",
            "2 commits: 1 blocked, 1 with a warning",
        ],
    );
    assert_eq!(
        project.stopgate("replay --commits 9 --format json").json()["rules"]["debugger"],
        json!({"blocked": 1, "warned": 0})
    );
}

#[test]
fn replay_reviews_past_turns_and_says_which_it_cannot_tell() {
    let project = Project::new();
    let agent = project.agent_without_snapshots();
    agent.edit("tax.py", "RATE = 20", "RATE = = 20");
    agent.prompt("Mend it");
    agent.edit("tax.py", "RATE = = 20", "RATE = 21");
    agent.prompt("Use the shell");
    agent.bash("sed -i 's/3,/3/' prices.json");
    project.sh("git commit -qam all; git rm -q tax.py");
    let replay = project.sh("stopgate replay --sessions 5");
    assert_has(
        &replay,
        &[
            "Carry on\n  block tax.py:1 [syntax-error]",
            "Use the shell\n  not checked: prices.json",
            "3 turns: 1 blocked, 0 with a warning, 1 not",
        ],
    );
}

#[test]
fn help_completions_and_the_man_page_cover_every_command() {
    let project = Project::bare();
    let help = project.sh("stopgate --help");
    let commands = regex::Regex::new(r"(?m)^  ([a-z]+)  +[A-Z]").unwrap();
    let (completions, man) = (
        project.sh("stopgate completions bash"),
        project.sh("stopgate man"),
    );
    let reference =
        std::fs::read_to_string(format!("{}/docs/commands.md", crate::support::SOURCE)).unwrap();
    let names: Vec<_> = commands
        .captures_iter(&help)
        .map(|it| it[1].to_owned())
        .filter(|name| name != "help")
        .collect();
    assert!(names.len() > 10 && help.contains("Examples:"));
    let flags = regex::Regex::new(r"(?m)^ +(?:-\w, )?(--[a-z-]+)").unwrap();
    for name in names {
        assert_has(&completions, &[&name]);
        assert_has(&man, &[&format!("STOPGATE {}", name.to_uppercase())]);
        let own = project.sh(&format!("stopgate {name} --help"));

        flags
            .captures_iter(&own)
            .for_each(|flag| assert_has(&reference, &[&format!("stopgate {name}"), &flag[1]]));
    }
    assert_has(
        &project.stopgate("rules debuger").err,
        &["did you mean `debugger`"],
    );
}
