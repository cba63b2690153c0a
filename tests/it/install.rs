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
    assert_eq!(
        settings(&project, LOCAL)["hooks"]["Stop"][0]["hooks"][0]["command"],
        "stopgate hook"
    );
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
