//! Installing and removing git's pre-commit hook, beside the user's own.

use super::{CLEAN_COMMIT, FAULTY_COMMIT, assert_refused};
use crate::support::{Project, assert_has, assert_lacks};

const HOOK: &str = ".git/hooks/pre-commit";

#[test]
fn an_earlier_git_hook_still_runs_under_its_own_name() {
    let project = Project::new();
    let theirs = "#!/usr/bin/env sh\nbasename \"$0\" > ../ran\ntest ! -e ../refuse\n";
    project.write("my hooks/pre-commit", theirs);
    project.sh("chmod +x 'my hooks/pre-commit'; git config core.hooksPath 'my hooks'; stopgate install --git; stopgate install --git");
    project.sh("git commit -q --allow-empty -m clean; touch ../refuse");
    assert_eq!(project.read("../ran"), "pre-commit\n");
    assert_eq!(
        project
            .try_sh("git commit -q --allow-empty -m refused")
            .code,
        1
    );
    assert_has(
        &project
            .try_sh("rm ../refuse; echo 'breakpoint()' >> tax.py; git commit -qam fault")
            .err,
        &["BLOCK"],
    );
    assert_eq!(
        project.sh("stopgate uninstall --git > /dev/null; ls 'my hooks'"),
        "pre-commit\n"
    );
    assert_eq!(project.read("my hooks/pre-commit"), theirs);
}

#[test]
fn a_linked_worktree_shares_the_git_hook() {
    let project = Project::new();
    let done = project.try_sh("git worktree add -q ../linked; cd ../linked; stopgate install --git; echo 'breakpoint()' >> tax.py; git commit -qam fault");
    assert_has(&done.err, &["BLOCK: tax.py:6"]);
    assert!(project.root.join(".git/hooks/pre-commit").exists());
}

#[test]
fn an_earlier_hook_that_is_a_link_keeps_its_name_and_its_neighbours() {
    let project = Project::new();
    project.write(
        "tools/hook",
        "#!/bin/sh\ncat \"$(dirname \"$0\")/$(basename \"$0\").txt\" >> ../ran\n",
    );
    project.write(".git/hooks/pre-commit.txt", "ran\n");
    project.sh("chmod +x tools/hook; ln -s ../../tools/hook .git/hooks/pre-commit");
    let listing = || project.sh("ls -d .git/hooks* .git/hooks/*; readlink .git/hooks/pre-commit");
    let before = listing();
    project
        .sh("stopgate install --git; stopgate install --git; git commit -q --allow-empty -m work");
    assert_eq!(project.read("../ran"), "ran\n");
    project.sh("stopgate uninstall --git");
    assert_eq!(listing(), before);
}

#[test]
fn a_merge_commit_answers_only_for_lines_of_its_own() {
    let project = Project::new();
    project.sh("git switch -qc topic; echo 'breakpoint()' >> tax.py; git commit -qam topic; git switch -q main");
    project.sh("echo 'def total(): pass' > more.py; git add -A; git commit -qm more; stopgate install --git");
    let merge = project.try_sh("git merge -q --no-edit topic");
    assert_eq!(merge.code, 0, "{merge:?}");
    assert_has(&merge.err, &["reviewed the staged changes"]);
}

#[test]
fn a_hooks_folder_that_other_repositories_use_is_pointed_out() {
    let project = Project::new();
    let said =
        project.sh("git config --global core.hooksPath \"$HOME/hooks\"; stopgate install --git");
    assert_has(&said, &["every repository"]);
}

#[test]
fn a_hook_manager_gets_its_range_reviewed_and_hears_when_nothing_was() {
    let project = Project::new();
    project.sh("echo 'breakpoint()' >> tax.py; git commit -qam fault");
    let run =
        |variables| project.try_sh(&format!("PRE_COMMIT=1 {variables} stopgate check --staged"));
    assert_has(&run("").err, &["nothing was reviewed"]);
    assert_eq!(
        run("PRE_COMMIT_FROM_REF=HEAD~ PRE_COMMIT_TO_REF=HEAD").code,
        1
    );
}

#[test]
fn a_line_that_the_user_added_to_the_git_hook_still_runs() {
    for command in ["install", "uninstall"] {
        let project = Project::new();
        project.sh(&format!(
            "stopgate install --git; sed -i '1a touch ../ran' {HOOK}"
        ));
        project.stopgate(&format!("{command} --git"));
        project.sh(CLEAN_COMMIT);
        assert!(project.exists("../ran"), "after {command}");
    }
}

/// Asserts that a hook which appends to `../ran` runs once for each commit, with and without stopgate.
pub fn assert_earlier_hook_runs_as_it_did(earlier: &str) {
    println!("case: {earlier:?}");
    let project = Project::new();
    project.write_executable(HOOK, earlier);
    project.sh(CLEAN_COMMIT);
    assert_eq!(project.read("../ran"), "ran\n");
    project.sh("stopgate install --git");
    project.sh(CLEAN_COMMIT);
    assert_eq!(project.read("../ran"), "ran\nran\n");
    assert_refused(&project.try_sh(FAULTY_COMMIT));
    project.sh("stopgate uninstall --git");
    assert_eq!(project.read(HOOK), earlier);
}

/// The hooks that need bash are in `real_tools`.
#[test]
fn an_earlier_git_hook_runs_as_it_did() {
    for earlier in [
        "#!/bin/sh\necho ran >> ../ran\n",
        "#!/bin/sh\ncase \"$(basename \"$0\")\" in pre-commit) echo ran >> ../ran ;; esac\n",
    ] {
        assert_earlier_hook_runs_as_it_did(earlier);
    }
}

/// Writes `.husky/_` afresh and points git at it, as husky 9 does at every `npm install`.
fn run_husky(project: &Project) {
    project.write(".husky/_/.gitignore", "*");
    project.write(
        ".husky/_/h",
        "sh -e \".husky/$(basename \"$0\")\" \"$@\"\nexit $?\n",
    );
    project.write_executable(
        ".husky/_/pre-commit",
        "#!/usr/bin/env sh\n. \"$(dirname \"$0\")/h\"",
    );
    project.sh("git config core.hooksPath .husky/_");
}

#[test]
fn under_husky_the_gate_outlasts_npm_install_or_says_where_it_belongs() {
    let package = r#"{"scripts": {"prepare": "husky"}, "devDependencies": {"husky": "^9.1.0"}}"#;
    let project = Project::committed(&[
        ("package.json", package),
        (".husky/pre-commit", "touch ../ran\n"),
    ]);
    run_husky(&project);
    let installation = project.stopgate("install --git");
    run_husky(&project);
    project.sh(CLEAN_COMMIT);
    assert!(project.exists("../ran"));
    let commit = project.try_sh(FAULTY_COMMIT);
    if commit.code == 0 {
        assert_has(&installation.printed(), &[".husky/pre-commit"]);
        assert_lacks(&project.read(".husky/pre-commit"), &["stopgate"]);
    } else {
        assert_refused(&commit);
    }
}

#[test]
fn a_git_hook_that_was_indented_afresh_is_removed_whole() {
    let project = Project::new();
    project.sh("stopgate install --git");
    project.write(HOOK, project.read(HOOK).replace("    ", "\t"));
    project.sh("stopgate uninstall --git");
    assert!(!project.exists(HOOK));
}

#[test]
fn a_git_hook_whose_own_lines_were_edited_is_left_alone() {
    for edit in ["/stopgate: end/d", "s/check --staged/& --trust/"] {
        for command in ["install", "uninstall"] {
            println!("case: {command} after {edit}");
            let project = Project::new();
            project.sh(&format!("stopgate install --git; sed -i '{edit}' {HOOK}"));
            let edited = project.read(HOOK);
            assert_has(
                &project.stopgate(&format!("{command} --git")).err,
                &["left alone"],
            );
            assert_eq!(project.read(HOOK), edited);
        }
    }
}
