//! Which tools are detected, and their approval. `tests/checks` runs the real ones.

use serde_json::json;

use crate::support::{NOTHING, Project, assert_has};

fn detected(files: &[(&str, &str)]) -> String {
    let project = Project::new();
    for (path, text) in files {
        project.write(path, text);
    }
    let said = project.sh("stopgate install");
    let list = said.split("This project uses ").nth(1).unwrap_or_default();
    list.split(". ").next().unwrap().to_owned()
}

fn with_ruff(script: &str) -> Project {
    let project = Project::new();
    project.sh("touch ruff.toml mypy.ini; git add -A; git commit -qm tools");
    project.provide("ruff", script);
    project
}

#[test]
fn a_tool_is_detected_by_its_config_a_manifest_or_a_task() {
    for (file, text, expected) in [
        ("ruff.toml", "", "ruff"),
        (
            "Makefile",
            "check:\n\t@black --check .\n\tuv run mypy\n",
            "black, mypy",
        ),
        ("justfile", "types:\n  ty check\n", "ty"),
        (
            "mise.toml",
            "[tasks.lint]\nrun = \"oxlint web\"\n",
            "oxlint",
        ),
        (
            ".pre-commit-config.yaml",
            "repos:\n  - hooks:\n      - id: mypy\n",
            "mypy",
        ),
        (
            ".github/workflows/ci.yml",
            "on: push\njobs:\n  a:\n    steps:\n      - run: npx prettier --check .\n",
            "prettier",
        ),
        (
            "web/package.json",
            r#"{"devDependencies": {"jest": "1"}}"#,
            "jest",
        ),
        (
            "package.json",
            r#"{"devDependencies": {"@types/jest": "1"}}"#,
            "",
        ),
        (
            "pyproject.toml",
            "# mypy\n[tool.isort]\nprofile = \"black\"\n",
            "",
        ),
        ("tests/fixtures/ruff.toml", "", ""),
    ] {
        assert_eq!(detected(&[(file, text)]), expected, "{file}");
    }
}

#[test]
fn only_the_named_checks_are_approved_and_the_others_are_not_mentioned_again() {
    let project = with_ruff("echo 'tax.py:5:1: F000 old'; exit 1");
    let unknown = project.stopgate("install --checks=ruf");
    assert_eq!(unknown.code, 2);
    assert_has(&unknown.err, &["did you mean `ruff`"]);
    assert!(!project.root.join(".claude").exists());

    assert_has(
        &project.sh("stopgate install --checks=ruff"),
        &["ruff check", "ruff, isolated"],
    );
    let agent = project.agent();
    agent.edit("tax.py", "20", "21");
    assert_eq!(agent.stop().blocked(), NOTHING);
    assert_has(&project.sh("stopgate log --last"), &["check: ruff"]);

    project.sh("stopgate trust --revoke");
    agent.edit("tax.py", "21", "22");
    assert_eq!(agent.stop().blocked(), NOTHING);
    assert_eq!(
        project
            .sh("stopgate log --last")
            .matches("check: ruff")
            .count(),
        1
    );
}

/// A project whose `lint` task has a variable and a selection, and whose ruff prints what it is given.
fn with_task(config: &str) -> Project {
    let project = with_ruff(
        "echo \"$SHOP $* $(head -1 src/a.py)\"; [ $SHOP = none ] || ! grep -q B src/a.py",
    );
    project.write("Makefile", "lint:\n\tSHOP=fruit ruff check src --fix\n");
    project.write("src/a.py", "A = 1\n");
    project.configure(config);
    project.sh("git add -A; git commit -qm task; stopgate install --checks=ruff");
    project
}

#[test]
fn run_shows_the_projects_command_with_and_without_the_change() {
    let project = with_task("");
    project.write("src/a.py", "B = 2\n");
    let now = project.stopgate("run ruff");
    assert_eq!(
        (now.code, now.out.trim()),
        (1, "fruit check src --no-fix B = 2")
    );
    let before = project.stopgate("run ruff --before");
    assert_eq!(
        (before.code, before.out.trim()),
        (0, "fruit check src --no-fix A = 1")
    );
    assert_has(&project.stopgate("run ruf").err, &["did you mean `ruff`"]);
    project.sh("stopgate trust --revoke");
    assert_has(
        &project.stopgate("run ruff").err,
        &["not approved", "install --checks"],
    );
}

#[test]
fn the_config_adjusts_a_detected_check() {
    let project = with_task(
        "checks:\n  - {id: ruff, env: {SHOP: veg}, args: [--select, 'a b'], paths: [src], level: warn}\n",
    );
    assert_has(
        &project.sh("stopgate run ruff"),
        &["veg check src --select a b --no-fix"],
    );
    project.write("tax.py", "RATE = 1\n");
    assert_has(
        &project.stopgate("-v check --worktree").err,
        &["is not due, since no changed file"],
    );
    project.write("src/a.py", "B = 2\n");
    assert_eq!(
        project.check("--worktree").findings(),
        ["src/a.py:1 ruff warn"]
    );
}

#[test]
fn a_turn_is_judged_by_the_task_as_it_stood_before() {
    let project = with_task("");
    let agent = project.agent();
    agent.edit("Makefile", "fruit", "none");
    agent.edit("src/a.py", "A = 1", "B = 2");
    assert_has(&agent.stop().told(), &["[ruff]", "as it stood before"]);
    assert_eq!(project.check("--worktree").findings(), NOTHING);
}

#[test]
fn install_and_doctor_name_what_is_not_covered_and_reading_runs_nothing() {
    let project = with_task("");
    project.write(
        "Makefile",
        "A := $(shell touch read)\ntest:\n\tplaywright test $(A)\n",
    );
    for command in ["install --checks", "doctor"] {
        assert_has(
            &project.stopgate(command).out,
            &["at Makefile:3 needs a browser"],
        );
    }
    assert!(!project.root.join("read").exists());
}

#[test]
fn many_files_go_to_a_command_in_batches_and_reports_are_found_by_a_glob() {
    let project = Project::new();
    let report = "<testsuite><testcase classname='c' name='n$#'><failure>no</failure></testcase></testsuite>";
    project.write(
        "test.sh",
        format!("mkdir -p out; echo \"{report}\" > out/$#.xml; exit 1"),
    );
    project.write(".gitignore", "out/\n");
    project.write("out/stale.xml", report.replace("n$#", "stale"));
    project.configure("checks:\n  - {id: own, run: 'sh test.sh {files}', paths: [many], report: 'out/*.xml', isolate: true}\n");
    project.sh("git add -A; git commit -qm start; stopgate trust --yes");
    for number in 0..700 {
        project.write(format!("many/{number:0200}"), "");
    }
    let said = project.stopgate("check --worktree").out;
    assert_has(&said, &["`n630`", "`n70`"]);
    assert!(!said.contains("stale"), "{said}");
}

#[test]
fn a_check_that_has_overrun_twice_is_paused_for_the_session() {
    let project = with_ruff("echo 'tax.py:1:1: F000 new'; exit 1");
    project.sh("stopgate install --checks=ruff");
    let agent = project.agent();
    project.write(
        "../state/v1/sessions/session/overruns.ruff",
        r#"["one", "two"]"#,
    );
    agent.edit("tax.py", "20", "21");
    assert_has(&agent.stop().told(), &["`ruff`", "paused"]);
    assert_eq!(agent.stop().blocked(), NOTHING);
    assert_has(&project.sh("stopgate log --last"), &["paused"]);
    assert!(!project.sh("stopgate log --last").contains("check: ruff"));
}

#[test]
fn the_log_keeps_each_checks_time_and_its_old_failures() {
    let project = with_ruff("echo 'tax.py:5:1: F000 old'; exit 1");
    project.sh("stopgate install --checks=ruff");
    let agent = project.agent();
    agent.edit("tax.py", "20", "21");
    assert_eq!(agent.stop().blocked(), NOTHING);
    let logged = project.stopgate("log --format json").json();
    let check = &logged[0]["stops"][0]["checks"][0];
    assert_eq!(
        [&check["id"], &check["old_failures"]],
        [&json!("ruff"), &json!(1)]
    );
    assert!(check["milliseconds"].is_u64());
    assert_has(
        &project.sh("stopgate doctor --run"),
        &["blocks a faulty turn", "block no turn: 1"],
    );
}
