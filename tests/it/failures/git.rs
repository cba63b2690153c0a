//! When git fails, or the repository lacks something.

use super::hide_from_git2;
use crate::support::{BINARY, NOTHING, Project, assert_has, run, token};

const IMPORTER: &str = "import { render } from './view.js';\nrender([]);\n";

fn with_importer() -> Project {
    let project = Project::new();
    project.write("web/main.js", IMPORTER);
    project.sh("git add -A; git commit -qm importer");
    project
}

fn break_git(project: &Project) {
    hide_from_git2(project);
    project.provide(
        "git",
        "echo 'fatal: detected dubious ownership' >&2; exit 128",
    );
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
fn a_commit_whose_parent_was_not_fetched_is_not_judged_as_all_new() {
    let project = with_importer();
    project.sh("git clone -q --depth 1 \"file://$PWD\" ../shallow");
    let review = project.stopgate("-C ../shallow check --range HEAD");
    assert_eq!(review.code, 2);
    assert_has(&review.err, &["fetch"]);
    project.sh("git clone -q --depth 2 \"file://$PWD\" ../deeper");
    assert_eq!(
        project.sh("stopgate -C ../deeper check --range HEAD"),
        "ALLOW\n"
    );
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

/// Makes the real git refuse the repository, as it does one that another user owns.
fn make_ownership_dubious(project: &mut Project) {
    project.set_variable("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    assert_has(&project.try_sh("git status").err, &["dubious ownership"]);
}

fn assert_a_broken_import_is_blocked_or_told(project: &Project) {
    let agent = project.agent();
    agent.bash("rm web/view.js");
    let stop = agent.stop();
    if stop.is_block() {
        assert_eq!(stop.blocked_files(), ["web/main.js"]);
    } else {
        assert_has(&stop.told(), &["web/view.js"]);
    }
}

#[test]
fn a_broken_import_does_not_pass_because_git_doubts_the_owner() {
    let mut project = with_importer();
    make_ownership_dubious(&mut project);
    assert_a_broken_import_is_blocked_or_told(&project);
}

#[test]
fn a_broken_import_does_not_pass_because_git_grep_has_an_invalid_setting() {
    let project = with_importer();
    project.sh("git config grep.patternType pcre");
    assert!(project.try_sh("git grep render").code > 1);
    assert_a_broken_import_is_blocked_or_told(&project);
}

#[test]
fn an_ignored_file_does_not_block_because_git_doubts_the_owner() {
    let mut project = Project::committed(&[(".gitignore", ".env\n")]);
    make_ownership_dubious(&mut project);
    let agent = project.agent();
    agent.bash(&format!("echo GITHUB_TOKEN={} > .env", token()));
    let stop = agent.stop();
    assert!(!stop.is_block(), "{stop:?}");
    assert_eq!(project.logged_stops().len(), 1);
}

#[test]
fn without_git_an_import_is_not_called_broken() {
    let project = Project::new();
    project.write("web/main.js", IMPORTER);
    project.sh("git add -A");
    let mut check = project.command(BINARY);
    check.args(["check", "--staged"]).env("PATH", "/nowhere");
    let review = run(&mut check, "");
    assert!(matches!(review.code, 0 | 2), "{review:?}");
}

#[test]
fn literal_pathspecs_hide_no_importer_from_the_commit_hook() {
    let project = with_importer();
    project.sh("stopgate install --git; git rm -q web/view.js");
    let commit = project.try_sh("git --literal-pathspecs commit -m remove");
    assert_ne!(commit.code, 0);
    assert_has(&commit.printed(), &["web/main.js:1"]);
}
