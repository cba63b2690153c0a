//! Whether `doctor` can tell that the installed hooks will run.

use regex::Regex;

use super::LOCAL;
use crate::support::{Project, Run};

fn doctor_in(project: &Project, folder: &str) -> Run {
    project.try_sh(&format!("cd {folder}; stopgate doctor"))
}

/// The lines of the report, with single spaces between their words.
fn report_lines(project: &Project) -> Vec<String> {
    let mut lines = Vec::new();
    for line in project.stopgate("doctor").out.lines() {
        let words: Vec<&str> = line.split_whitespace().collect();
        lines.push(words.join(" "));
    }
    lines
}

#[test]
fn it_finds_a_setting_that_makes_claude_code_drop_the_file() {
    let settings = ".claude/settings.json";
    let project = Project::committed(&[(settings, "{\"cleanupPeriodDays\": 30}\n")]);
    project.sh("stopgate install --project; stopgate doctor");
    let with_a_string = project
        .read(settings)
        .replace("Days\": 30", "Days\": \"30\"");
    project.write(settings, with_a_string);
    let report = project.stopgate("doctor");
    assert!(
        report.code != 0 || report.out.contains("cleanupPeriodDays"),
        "{report:?}"
    );
}

#[test]
fn it_finds_that_codex_has_its_hooks_switched_off() {
    let project = Project::new();
    project.sh("stopgate install --agent codex; stopgate doctor");
    project.write(".codex/config.toml", "[features]\nhooks = false\n");
    assert_ne!(project.stopgate("doctor").code, 0);
}

#[test]
fn it_notices_a_subfolder_where_shared_hooks_are_not_loaded() {
    let project = Project::new();
    project.sh("stopgate install --project");
    let at_the_root = project.sh("stopgate doctor");
    let below = doctor_in(&project, "web");
    assert!(below.code != 0 || below.out != at_the_root, "{below:?}");
}

#[test]
fn it_knows_that_a_new_worktree_runs_the_main_checkouts_hooks() {
    let project = Project::new();
    project.sh("git worktree add -q ../linked");
    assert_ne!(doctor_in(&project, "../linked").code, 0);
    project.sh("stopgate install");
    assert_eq!(doctor_in(&project, "../linked").code, 0);
}

#[test]
fn it_does_not_take_a_turn_of_claude_code_for_one_of_codex() {
    let project = Project::new();
    project.sh("stopgate install --agent codex");
    let is_about_codex = Regex::new(r"Codex|\bStop\b|ToolUse").unwrap();
    let mut about_codex = report_lines(&project);
    about_codex.retain(|line| is_about_codex.is_match(line));
    assert!(!about_codex.is_empty());

    project.sh("stopgate install");
    let agent = project.agent_with_settings(LOCAL);
    agent.edit("tax.py", "20", "21");
    agent.stop_in_silence(&["tax.py"]);

    let mut afterwards = report_lines(&project);
    for line in about_codex {
        let Some(position) = afterwards.iter().position(|other| *other == line) else {
            panic!("{line:?} is no longer in {afterwards:#?}");
        };
        afterwards.remove(position);
    }
}
