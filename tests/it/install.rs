//! Installing and removing the hooks.

use serde_json::{Value, json};

use crate::support::{BINARY, Project, assert_has, run};

const LOCAL: &str = ".claude/settings.local.json";

fn settings(project: &Project, path: &str) -> Value {
    serde_json::from_str(project.read(path).trim_start_matches('\u{feff}')).unwrap()
}

#[test]
fn installing_twice_changes_nothing_and_uninstalling_leaves_no_trace() {
    let project = Project::new();
    let exclude = project.read(".git/info/exclude");
    project.sh("cd web; stopgate install");
    let first = project.read(LOCAL);
    assert_has(&first, &["exec stopgate hook;", BINARY]);
    assert_has(&project.sh("stopgate install"), &["already"]);
    assert_eq!(
        (project.read(LOCAL), project.sh("git status --porcelain")),
        (first, String::new())
    );
    project.sh("stopgate uninstall; test ! -e .claude");
    assert_eq!(project.read(".git/info/exclude"), exclude);
}

#[test]
fn other_settings_keep_their_bytes() {
    let theirs = "{\n    \"zebra\": 1.50,\n    \"hooks\": {\n        \"Stop\": [\n            {\"hooks\": [{\"type\": \"command\", \"command\": \"say é\"}]}\n        ]\n    },\n    \"apple\": []\n}\n";
    for text in [
        theirs.to_owned(),
        format!("\u{feff}{}", theirs.replace('\n', "\r\n")),
    ] {
        let project = Project::new();
        project.write(LOCAL, &text);
        project.sh("stopgate install");
        let installed = settings(&project, LOCAL);
        assert_eq!(
            installed.as_object().unwrap().keys().collect::<Vec<_>>(),
            ["zebra", "hooks", "apple"]
        );
        assert_eq!(installed["hooks"]["Stop"].as_array().unwrap().len(), 2);
        project.sh("stopgate uninstall");
        assert_eq!(project.read(LOCAL), text);
    }
}

#[test]
fn a_file_that_cannot_be_parsed_is_left_alone() {
    for text in ["{\"hooks\": ", "[]", "{\"hooks\": {\"Stop\": 3}}"] {
        let project = Project::new();
        project.write(LOCAL, text);
        let done = project.stopgate("install");
        assert_eq!((done.code, project.read(LOCAL).as_str()), (2, text));
        assert_has(&done.err, &["settings.local.json", "left as it is"]);
    }
}

#[test]
fn shared_hooks_do_nothing_without_the_binary() {
    let project = Project::new();
    project.sh("stopgate install --project; stopgate install --project --agent codex; stopgate install --user");
    for path in [".claude/settings.json", ".codex/hooks.json"] {
        let command = settings(&project, path)["hooks"]["Stop"][0]["hooks"][0]["command"]
            .as_str()
            .unwrap()
            .to_owned();
        let done = run(
            project
                .command("/bin/sh")
                .args(["-c", &command])
                .env("PATH", "/nowhere"),
            "{}",
        );
        assert_eq!(
            (done.code, done.out, done.err),
            (0, String::new(), String::new())
        );
        assert_has(
            &run(project.command("sh").args(["-c", &command]), "{}").told(),
            &["stopgate"],
        );
    }
    assert!(settings(&project, "../.claude/settings.json")["hooks"]["Stop"].is_array());
}

#[test]
fn a_binary_off_the_path_is_named_in_full() {
    let project = Project::unversioned();
    project.sh(&format!(
        "mkdir \"../it's here\"; ln '{BINARY}' \"../it's here/stopgate\" 2>/dev/null || cp '{BINARY}' \"../it's here/\""
    ));
    project.sh("PATH=/nowhere \"../it's here/stopgate\" install");
    let command = settings(&project, LOCAL)["hooks"]["Stop"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap()
        .to_owned();
    let event = json!({"hook_event_name": "Stop"}).to_string();
    assert_has(
        &run(
            project
                .command("/bin/sh")
                .args(["-c", &command])
                .env("PATH", "/nowhere"),
            &event,
        )
        .told(),
        &["stopgate"],
    );
    project.sh("stopgate uninstall; test ! -e .claude");
}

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
