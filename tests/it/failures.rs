//! What is not known is said, and is never taken for "nothing".

use serde_json::json;

use crate::support::{NOTHING, Project, assert_has, token};

const IMPORTER: &str = "import { render } from './view.js';\nrender([]);\n";

fn with_importer() -> Project {
    let project = Project::new();
    project.write("web/main.js", IMPORTER);
    project.sh("git add -A; git commit -qm importer");
    project
}

/// Makes a repository that git2 refuses, so that every question goes to `git`.
fn hide_from_git2(project: &Project) {
    project.sh("git config core.repositoryFormatVersion 1; git config extensions.noop-v1 true");
}

fn break_git(project: &Project) {
    hide_from_git2(project);
    project.provide(
        "git",
        "echo 'fatal: detected dubious ownership' >&2; exit 128",
    );
}

/// Returns how often git has been started since.
fn count_git(project: &Project) -> impl Fn() -> usize {
    let git = which::which("git").unwrap();
    project.write("../runs", "");
    let script = format!("echo >> \"$HOME/runs\"; exec '{}' \"$@\"", git.display());
    project.provide("git", &script);
    || project.read("../runs").len()
}

#[test]
fn when_git_fails_a_deleted_file_is_no_bare_allow() {
    let project = with_importer();
    let agent = project.agent();
    agent.bash("rm web/view.js");
    break_git(&project);
    assert_has(&agent.stop().told(), &["web/view.js", "dubious ownership"]);
}

#[test]
fn when_git_fails_a_file_that_may_be_ignored_does_not_block() {
    let project = Project::new();
    project.append(".gitignore", ".env\n");
    break_git(&project);
    let agent = project.agent();
    agent.write(".env", &format!("TOKEN={}\n", token()));
    assert_has(&agent.stop().told(), &[".env", "dubious ownership"]);
}

#[test]
fn when_git_fails_a_valid_import_does_not_block() {
    let project = Project::new();
    let agent = project.agent();
    agent.write("web/main.js", IMPORTER);
    break_git(&project);
    assert!(!agent.stop().out.contains("\"block\""));
}

#[test]
fn a_moved_folder_is_reviewed_in_full_with_a_handful_of_git_processes() {
    for is_for_git2 in [true, false] {
        let project = Project::new();
        for number in 0..200 {
            let text = format!("export const part{number} = {number};\n");
            project.write(format!("old/part{number}.js"), text);
        }
        project.write("main.js", "import { part199 } from './old/part199.js';\n");
        project.sh("git add -A; git commit -qm parts");
        if !is_for_git2 {
            hide_from_git2(&project);
        }
        let agent = project.agent();
        agent.bash("git mv old new");
        for selector in ["", "--staged", "--worktree"] {
            let runs = count_git(&project);
            let review = project.check(selector);
            assert_eq!(review.findings(), ["main.js:1 broken-import block"]);
            assert_eq!(review.unchecked(), "[]");
            assert!(runs() <= 12, "{selector}: {} processes", runs());
        }
    }
}

#[test]
fn a_commit_whose_parent_was_not_fetched_is_not_judged_as_all_new() {
    let project = with_importer();
    project.sh("git clone -q --depth 1 \"file://$PWD\" ../shallow");
    let review = project.stopgate("-C ../shallow check --range HEAD");
    assert_eq!(review.code, 2);
    assert_has(&review.err, &["fetch"]);
}

#[test]
fn a_damaged_row_does_not_pass_for_a_turn_without_edits() {
    let project = Project::new();
    let agent = project.agent_without_snapshots();
    agent.write("new.json", "{\n");
    let rows = std::fs::read_to_string(&agent.transcript).unwrap();
    let damaged = rows.replace("\"input\":{", "\"input\":{{");
    project.write(&agent.transcript, damaged);
    assert_has(&agent.stop().told(), &["not checked"]);
}

#[test]
fn a_command_past_the_limit_is_reported() {
    let project = Project::new();
    let agent = project.agent();
    let command = format!("echo '{}' > long.txt", "x".repeat(2 << 20));
    agent.call("Bash", json!({"command": command}), || Ok(json!({})));
    assert_has(&agent.stop().told(), &["not checked", "too long"]);
}

#[test]
fn the_debug_log_explains_on_stderr_and_shows_no_secret() {
    let project = Project::new();
    project.configure("exclude: [notes/]\n");
    let agent = project.agent();
    agent.bash(&format!("mkdir notes; echo {} > notes/a.txt", token()));
    agent.write("fixtures/a.py", "breakpoint()\n");
    let by_flag = project.stopgate("check -v");
    let by_variable = project.try_sh("STOPGATE_LOG=debug stopgate check");
    for review in [by_flag, by_variable] {
        assert_eq!(review.out, "ALLOW\n");
        assert_has(
            &review.err,
            &[
                "notes/a.txt: skipped, since the config excludes it",
                "fixtures/a.py: `debugger` skips its kind",
            ],
        );
        assert!(!review.err.contains(&token()[..20]), "{}", review.err);
    }
    assert!(!project.stopgate("check").err.contains("debug"));
    assert_eq!(agent.stop().blocked(), NOTHING);
}

#[test]
fn when_git_fails_a_file_that_no_ignore_rule_names_is_still_reviewed() {
    let project = Project::new();
    break_git(&project);
    let agent = project.agent();
    agent.edit("tax.py", "RATE = 20", "RATE = breakpoint()");
    assert_eq!(agent.stop().blocked(), ["tax.py:1 [debugger]"]);
}

#[test]
fn a_damaged_head_is_not_taken_for_an_empty_repository() {
    for damage in [
        ": > .git/refs/heads/main",
        "rm -f .git/objects/$(git rev-parse HEAD | cut -c 1-2)/$(git rev-parse HEAD | cut -c 3-)",
    ] {
        let project = Project::new();
        project.sh(&format!("echo 'A = 1' >> legacy.py; git add -A; {damage}"));
        for selector in ["--staged", "--worktree"] {
            assert_eq!(project.check(selector).code, 2, "{damage} {selector}");
        }
    }
}

#[test]
fn a_search_that_hangs_costs_no_other_finding() {
    let project = with_importer();
    let agent = project.agent();
    agent.bash("rm web/view.js");
    agent.edit("tax.py", "RATE = 20", "RATE = breakpoint()");
    project.sh("mkdir stuck; mkfifo stuck/.gitignore");
    assert_eq!(agent.stop().blocked(), ["tax.py:1 [debugger]"]);
}

#[test]
fn an_import_through_a_staged_link_is_not_called_broken() {
    let project = Project::new();
    project.write("main.js", "import './web/view.js';\n");
    project.sh("git add -A; git commit -qm importer; mv web site; ln -s site web; git add -A");
    assert_eq!(project.check("--staged").findings(), NOTHING);
}
