//! `lost-work` and `stopgate lost`.

use std::collections::BTreeSet;

use regex::Regex;

use crate::support::{Project, assert_has};

const APPLY: &str = "stopgate lost $(stopgate lost | head -1 | cut -c1-8) | git apply";

#[test]
fn any_bytes_come_back_as_they_were() {
    let project = Project::new();
    let files: [(&str, &[u8]); 3] = [
        ("my notés.txt", b"\xef\xbb\xbfone\r\ntwo"),
        ("latin.txt", b"caf\xe9\n"),
        ("web/logo.bin", b"\0\x01logo\xff"),
    ];
    for (path, bytes) in files {
        project.write(path, bytes);
    }
    let agent = project.agent();
    agent.bash("git clean -fdq");
    assert_has(&agent.stop().told(), &["3 warnings", "[lost-work]"]);
    project.sh(APPLY);
    for (path, bytes) in files {
        assert_eq!(std::fs::read(project.root.join(path)).unwrap(), bytes);
    }
    assert_eq!(project.sh("stopgate lost").matches(": back").count(), 3);
}

#[test]
fn work_comes_back_beside_later_edits() {
    let project = Project::new();
    project.append("tax.py", "REDUCED = 5\n");
    let agent = project.agent();
    agent.bash("git restore tax.py");
    agent.edit("tax.py", "20", "21");
    assert_has(&agent.stop().told(), &["tax.py:6 [lost-work]"]);
    project.sh(APPLY);
    assert_has(&project.read("tax.py"), &["RATE = 21", "REDUCED = 5"]);
}

#[test]
fn an_unknown_id_is_an_error_that_says_where_to_look() {
    let done = Project::new().stopgate("lost ../trust");
    assert_eq!(done.code, 2);
    assert_has(&done.err, &["`stopgate lost` lists"]);
}

/// Adds two lines to `tax.py`, and does not commit them.
const WORK: &str = r#"printf 'REDUCED_RATE = 5\nEXEMPT = ["bread"]\n' >> tax.py"#;

/// Runs each `stopgate lost ID` that a message names, and applies what it prints.
fn recover(project: &Project, message: &str) {
    let command = Regex::new(r"stopgate lost +\w([\w./:-]*\w)?").unwrap();
    let commands: BTreeSet<&str> = command
        .find_iter(message)
        .map(|found| found.as_str())
        .collect();
    assert!(!commands.is_empty(), "{message}");
    for command in commands {
        project.sh(&format!("{command} > ../patch; git apply < ../patch"));
    }
}

#[test]
fn the_users_destroyed_work_is_told_and_given_back() {
    for (setup, command, file) in [
        (WORK, "git checkout -- tax.py", "tax.py"),
        (WORK, "git reset --hard && git status", "tax.py"),
        (
            "echo 'Ask about refunds' > plan.md",
            "git clean -fd",
            "plan.md",
        ),
    ] {
        println!("case: {command}");
        let project = Project::new();
        project.sh(setup);
        let work = project.read(file);
        let agent = project.agent();
        agent.bash(command);
        let message = agent.stop().told();
        assert_eq!(project.sh("git status --short"), "");
        assert_has(&message, &[file]);
        assert_has(&project.sh("stopgate lost"), &[file]);
        recover(&project, &message);
        assert_eq!(project.read(file), work);
    }
}

#[test]
fn the_sessions_own_lines_are_not_lost_work() {
    let project = Project::new();
    let agent = project.agent();
    agent.bash(WORK);
    agent.stop_in_silence(&["tax.py"]);
    agent.prompt("Undo that");
    agent.edit("prices.json", "4", "5");
    agent.bash("git restore .");
    agent.stop_in_silence(&[]);
    assert_eq!(project.sh("git status --short"), "");
}

#[test]
fn stashed_lines_are_not_lost_work() {
    let project = Project::new();
    project.sh(WORK);
    let agent = project.agent();
    agent.bash("git stash -q && git stash apply -q");
    agent.bash("git reset --hard");
    agent.stop_in_silence(&[]);
    assert_eq!(project.sh("git status --short"), "");
}

#[test]
fn destroyed_work_that_is_too_large_to_save_is_told() {
    for (kind, unit) in [("text", "y\n"), ("binary", "\0\0")] {
        println!("case: {kind}");
        let project = Project::new();
        project.write("rows.csv", unit.repeat(4_500_000));
        let agent = project.agent();
        agent.bash("git clean -fd");
        assert_has(&agent.stop().told(), &["rows.csv", "not saved"]);
    }
}
