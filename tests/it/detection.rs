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
            "mypy, black",
        ),
        ("justfile", "types:\n  ty check\n", "ty"),
        (
            "mise.toml",
            "[tasks.lint]\nrun = \"oxlint web\"\n",
            "oxlint",
        ),
        (".pre-commit-config.yaml", "hooks:\n  - id: mypy\n", "mypy"),
        (
            ".github/workflows/ci.yml",
            "steps:\n  - run: npx prettier --check .\n",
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

#[test]
fn a_linter_gets_only_the_files_that_the_projects_task_gives_it() {
    let project = with_ruff("echo \"$@\"");
    project
        .sh("mkdir src; echo 'A = 1' > src/a.py; printf 'lint:\\n\\truff check src\\n' > Makefile");
    project.sh("git add -A; git commit -qm task; stopgate install --checks=ruff");
    project.sh("echo 'B = 2' | tee -a tax.py >> src/a.py; stopgate check --worktree");
    assert_has(
        &project.sh("cat ../state/v1/results/*.log"),
        &["json src/a.py\n"],
    );
}

#[test]
fn a_check_that_has_overrun_twice_is_paused_for_the_session() {
    let project = with_ruff("echo 'tax.py:1:1: F000 new'; exit 1");
    project.sh("stopgate install --checks=ruff");
    let agent = project.agent();
    project.write("../state/v1/sessions/session/overruns.ruff", "2");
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
