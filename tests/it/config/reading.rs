//! Reading `.stopgate.yml`.

use super::{NO_PRINT, PRINT};
use crate::support::{NOTHING, Project, assert_has, assert_lacks};

#[test]
fn a_mistake_gets_its_line_and_a_suggestion() {
    let project = Project::new();
    for (text, parts) in [
        (
            "\nmax_rework: 2\n",
            &[":2:", "did you mean `max_reworks`"][..],
        ),
        ("max_reworks: many\n", &[":1:", "whole number"]),
        (
            "rules:\n  secret: warn\n  debuger: warn\n",
            &[":3:", "did you mean `debugger`"],
        ),
        (
            "rules:\n  debugger: wran\n",
            &[":2:", "did you mean `warn`"],
        ),
        ("rules: [debugger]\n", &[":1:", "expected"]),
        ("exclude: ['a[']\n", &[":1:", "gitignore"]),
        (
            "criteria:\n  - id: a\n    regex: '('\n",
            &[":3:", "bad regular expression"],
        ),
        (
            "criteria:\n  - id: a\n    regex: \"\\bany\"\n",
            &[":3:", "single quotes"],
        ),
        (
            "criteria:\n  - id: a\n    language: pyton\n    pattern: f()\n",
            &[":3:", "did you mean `python`"],
        ),
        (
            "criteria:\n  - id: a\n    language: python\n    pattern: 'f(('\n",
            &["bad pattern"],
        ),
        (
            "criteria:\n  - id: a\n    regex: a\n  - id: a\n    regex: b\n",
            &["taken"],
        ),
        ("checks:\n  - id: a\n    command: make\n", &[":3:", "`run`"]),
        (
            "checks:\n  - id: a\n    run: make\n    timeout: 9999\n",
            &[":4:", "seconds"],
        ),
        ("reviewer:\n  run: cat\n", &["criteria"]),
        ("rules:\n\tdebugger: off\n", &[":2:", "no tabs"]),
    ] {
        project.write(".stopgate.yml", text);
        let done = project.check("--worktree");
        assert_eq!((done.code, done.out.as_str()), (2, ""), "{text}");
        assert_has(&done.err, &[&[".stopgate.yml:"], parts].concat());
    }
}

#[test]
fn an_ordinary_file_just_works() {
    let project = Project::new();
    project.sh("echo .stopgate.yml >> .git/info/exclude; echo 'breakpoint()' >> tax.py");
    for (text, expected) in [
        ("", &["tax.py:6 debugger block"][..]),
        ("# only a comment, né\n\n", &["tax.py:6 debugger block"]),
        (
            "rules:\nexclude:\ncriteria:\nchecks:\nreviewer:\n",
            &["tax.py:6 debugger block"],
        ),
        (
            "\u{feff}---\r\nrules:\r\n\r\n  debugger: Warn  \r\n",
            &["tax.py:6 debugger warn"],
        ),
        ("rules:\n  debugger: off", &[]),
        ("exclude: tax.py\n", &[]),
    ] {
        project.write(".stopgate.yml", text);
        assert_eq!(project.check("--worktree").findings(), expected, "{text:?}");
    }
}

#[test]
fn init_switches_on_the_tools_in_use_and_overwrites_nothing() {
    let project = Project::new();
    project.sh("echo '[tool.ruff]' > pyproject.toml; echo '{}' > tsconfig.json");
    assert_has(&project.sh("stopgate init"), &["ruff, tsc"]);
    let uncommented = regex::Regex::new(r"(?m)^# ([a-z]+:|  )")
        .unwrap()
        .replace_all(&project.read(".stopgate.yml"), "$1")
        .into_owned();
    project.write(".stopgate.yml", &uncommented);
    project.write("tools/stopgate.yml", "");
    assert_has(
        &project.sh("stopgate trust --yes"),
        &["ruff check", "tsc --noEmit", "claude -p"],
    );
    assert_eq!(
        (project.stopgate("init").code, project.read(".stopgate.yml")),
        (2, uncommented)
    );
}

#[test]
fn doctor_notes_a_glob_that_matches_nothing() {
    let project = Project::committed(&[(".stopgate.yml", "exclude: [web, 'wbe/**']\n")]);
    let report = project.stopgate("doctor").out;
    assert_has(&report, &["`wbe/**`"]);
    assert_lacks(&report, &["`web`"]);
}

#[test]
fn another_config_can_be_tried_with_check_and_replay() {
    let project = Project::new();
    project.sh(PRINT);
    project.write("../trial.yml", NO_PRINT);
    assert_eq!(project.check("--worktree").findings(), NOTHING);
    let trial = project.check("--worktree --config ../trial.yml");
    assert_eq!(trial.findings(), ["tax.py:6 no-print block"]);
    project.sh("git commit -qam print");
    let replay = project.sh("stopgate replay --commits 1 --config ../trial.yml");
    assert_has(&replay, &["tax.py:6"]);
}
