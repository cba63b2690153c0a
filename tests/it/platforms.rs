//! What has to hold on each system. These tests need no POSIX shell, and no `git`.

use std::fs;
use std::time::Duration;

use serde_json::json;

use crate::support::{NOTHING, Project, assert_has};

const FAULT: &str = "RATE = 20; breakpoint()";

/// Whether this disk takes `other` for the file `tax.py`.
fn answers_to(project: &Project, other: &str) -> bool {
    project.root.join(other).exists()
}

#[test]
fn a_turn_is_blocked_reworked_and_logged() {
    for snapshots in [true, false] {
        let project = Project::with(&[]);
        project.append("cart.py", "breakpoint()\n");
        let agent = project.agent_named("session", snapshots);
        agent.edit("tax.py", "RATE = 20", FAULT);
        agent.write("web/new menu.js", "debugger;\r\n");
        let places = ["tax.py:1 [debugger]", "web/new menu.js:1 [debugger]"];
        assert_eq!(agent.stop().blocked(), places);
        assert_eq!(project.check("").code, 1);
        agent.edit("tax.py", FAULT, "RATE = 21");
        agent.write("web/new menu.js", "let menu;\r\n");
        assert_eq!(agent.stop().blocked(), NOTHING);
        assert_has(&project.stopgate("log").out, &["allow", "1 rework"]);
    }
}

#[test]
fn the_index_is_reviewed_under_a_config_that_extends_another() {
    let base = "criteria: [{id: no-rows, paths: [web/**], regex: row_count}]\n";
    let project = Project::with(&[
        (".stopgate.yml", "extends: team/base.yml\n"),
        ("team/base.yml", base),
    ]);
    project.append("web/view.js", "let row_count;\n");
    project.stage();
    assert_eq!(
        project.check("--staged").findings(),
        ["web/view.js:5 no-rows block"]
    );
}

#[test]
fn a_name_in_another_case_is_the_file_that_the_disk_takes_it_for() {
    let project = Project::with(&[("Web Shop/old.js", "debugger;\n")]);
    let name = match answers_to(&project, "TAX.PY") {
        true => "web shop/OLD.js",
        false => "Web Shop/old.js",
    };
    let agent = project.agent();
    agent.write(name, "debugger;\nlet rows = (;\n");
    assert_eq!(agent.stop().blocked(), ["Web Shop/old.js:2 [syntax-error]"]);
}

#[test]
fn a_decomposed_name_is_shown_as_git_has_it() {
    let project = Project::with(&[("caf\u{e9}.py", "PRICE = 3\n")]);
    let decomposed = "cafe\u{301}.py";
    let shown = match answers_to(&project, decomposed) {
        true => "caf\u{e9}.py",
        false => decomposed,
    };
    let agent = project.agent();
    agent.write(decomposed, "PRICE = 3\nbreakpoint()\n");
    assert_eq!(agent.stop().blocked(), [format!("{shown}:2 [debugger]")]);
}

/// Announces `command`, and does its work for it.
fn command_writes_fault(project: &Project, tool: &str, command: &str) {
    let agent = project.agent();
    agent.call(tool, json!({"command": command}), || {
        project.write("tax.py", project.read("tax.py").replace("RATE = 20", FAULT));
        Ok(json!({}))
    });
    assert_eq!(agent.stop().blocked(), ["tax.py:1 [debugger]"], "{command}");
    assert_eq!(project.stopgate("diff --name-only").out, "tax.py\n");
}

#[test]
fn commands_are_followed_in_each_systems_spelling() {
    let edit = "'s/20/20; breakpoint()/'";
    for command in [
        format!("sed -i '' {edit} tax.py 2>/dev/null"),
        format!("sed -i '' -e {edit} ./*ax.py"),
        format!("sed -i .orig {edit} tax.py; rm tax.py.orig"),
    ] {
        command_writes_fault(&Project::with(&[]), "Bash", &command);
    }
    for (tool, command) in [
        ("Bash", format!("sed.exe -i {edit} tax.py")),
        (
            "PowerShell",
            format!("$null = Set-Content tax.py '{FAULT}'"),
        ),
        ("PowerShell", format!("echo '{FAULT}' 2>$null > tax.py")),
        (
            "PowerShell",
            format!("New-Item -Path . -Name tax.py -Force -Value '{FAULT}'"),
        ),
    ] {
        command_writes_fault(&Project::with(&[]), tool, &command);
    }
    let project = Project::with(&[]);
    let file = project.root.join("tax.py").display().to_string();
    let command =
        format!("(Get-Content '{file}') -replace '20', '20; breakpoint()' | Set-Content '{file}'");
    command_writes_fault(&project, "PowerShell", &command);
}

#[cfg(windows)]
#[test]
fn a_drive_is_known_as_gits_shell_spells_it() {
    let project = Project::with(&[]);
    let root = project.root.display().to_string().replace('\\', "/");
    let folder = format!("/{}{}", root[..1].to_lowercase(), &root[2..]);
    let command = format!("cd '{folder}/web' && sed -i 's/20/20; breakpoint()/' '{folder}'/t*.py");
    command_writes_fault(&project, "Bash", &command);
}

#[cfg(unix)]
#[test]
fn a_project_and_its_state_may_be_reached_through_a_link() {
    let mut project = Project::with(&[(
        ".stopgate.yml",
        "checks: [{id: rate, run: grep -q 20$ tax.py}]\n",
    )]);
    let link = project.home.join("link");
    std::os::unix::fs::symlink(&project.home, &link).unwrap();
    project.root = link.join(project.root.file_name().unwrap());
    project.home = link;
    project.stopgate("trust --yes");
    let agent = project.agent();
    agent.edit("tax.py", "RATE = 20", FAULT);
    assert_eq!(
        agent.stop().blocked(),
        ["tax.py:1 [debugger]", "tax.py:1 [rate]"]
    );
}

/// Writes a program that the system's own shell can run.
fn provide(project: &Project, name: &str, for_sh: &str, for_cmd: &str) {
    #[cfg(unix)]
    project.provide(name, for_sh);
    if cfg!(windows) {
        let text = format!("@echo off\n{for_cmd}\n").replace('\n', "\r\n");
        project.write(project.home.join(format!("bin/{name}.cmd")), text);
        // Where git's shell is installed, that runs the check.
        project.write(
            project.home.join("bin").join(name),
            format!("#!/bin/sh\n{for_sh}\n"),
        );
    }
}

#[test]
fn a_check_gets_its_files_and_its_baseline() {
    let config = "checks: [{id: lint, paths: ['*.py'], run: 'lint {files}'}]\n";
    let project = Project::with(&[
        (".stopgate.yml", config),
        ("web/a b.py", "OLD = 1\n"),
        ("web/c.py", ""),
    ]);
    provide(
        &project,
        "lint",
        r#"echo "$1:1:1: E1 old"; grep -q NEW "$1" && echo "$1:2:1: E2 new"; exit 1"#,
        "echo web\\a b.py:1:1: E1 old\nfor /f \"usebackq\" %%w in (\"%~1\") do if %%w==NEW echo web\\a b.py:2:1: E2 new\nexit /b 1",
    );
    project.stopgate("trust --yes");
    let agent = project.agent();
    agent.write("web/a b.py", "OLD = 1\nNEW = 2\n");
    assert_eq!(agent.stop().blocked(), ["web/a b.py:2 [lint]"]);
}

#[cfg(windows)]
#[test]
fn a_detected_tool_is_found_as_a_cmd_file_among_an_environments_scripts() {
    let project = Project::with(&[("ruff.toml", "")]);
    project.write(
        ".venv/Scripts/ruff.cmd",
        "@echo off\r\necho ran> \"%~dp0ran\"\r\necho []\r\n",
    );
    assert_has(
        &project.stopgate("install --checks=ruff").out,
        &["ruff check"],
    );
    let agent = project.agent();
    agent.edit("tax.py", "20", "21");
    assert_eq!(agent.stop().blocked(), NOTHING);
    assert!(project.root.join(".venv/Scripts/ran").exists());
}

#[test]
fn a_check_that_hangs_is_ended_with_what_it_started() {
    let project = Project::with(&[(
        ".stopgate.yml",
        "checks: [{id: slow, run: slow, timeout: 3}]\n",
    )]);
    provide(
        &project,
        "slow",
        "(while :; do echo . >> ../beats; sleep 0.1; done) & wait",
        "if \"%1\"==\"\" cmd /c slow inner\n:again\necho . >> ..\\beats\ngoto again",
    );
    project.stopgate("trust --yes");
    let agent = project.agent();
    agent.edit("tax.py", "20", "21");
    assert_has(&agent.stop().told(), &["did not finish in 3 s"]);
    let beats = || {
        std::thread::sleep(Duration::from_millis(700));
        fs::read(project.home.join("beats")).unwrap().len()
    };
    assert_eq!(beats(), beats());
}

#[test]
fn each_clients_hooks_are_installed_and_removed() {
    for client in [
        "claude", "codex", "copilot", "gemini", "qwen", "pi", "opencode", "droid", "cursor",
    ] {
        let project = Project::with(&[]);
        let done = project.stopgate(&format!("install --project --agent {client}"));
        assert_has(&done.out, &["Installed in ."]);
        assert_has(&project.stopgate("doctor").out, &[", running "]);
        let done = project.stopgate(&format!("uninstall --project --agent {client}"));
        assert_has(&done.out, &["Removed"]);
    }
}
