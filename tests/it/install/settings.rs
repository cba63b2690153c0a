//! Installing into a client's settings, and removing the hooks from them.

use serde_json::{Value, json};

use super::LOCAL;
use crate::support::{BINARY, Project, assert_has, installed_hooks, run};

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
fn a_users_command_that_also_calls_stopgate_stays() {
    for (event, command) in [
        ("PreToolUse", "./guard.sh && stopgate hook"),
        ("Stop", "./notify.sh; stopgate hook"),
    ] {
        let theirs =
            json!({"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}});
        let project = Project::new();
        project.write(LOCAL, format!("{theirs:#}"));
        project.sh("stopgate install");
        let hooks = installed_hooks(&project, LOCAL);
        let is_kept = hooks
            .iter()
            .any(|hook| hook.event == event && hook.command == command);
        assert!(is_kept, "{command} is not in {hooks:?}");
        project.sh("stopgate uninstall");
        assert_eq!(settings(&project, LOCAL), theirs, "{command}");
    }
}

#[test]
fn a_settings_file_of_the_users_is_neither_hidden_from_git_nor_deleted() {
    for text in ["{\n  // \"mcpServers\": {}\n}\n", "{\"mcpServers\": {}}\n"] {
        println!("case: {text:?}");
        let project = Project::new();
        project.write(".gemini/settings.json", text);
        project.sh("stopgate install --agent gemini");
        assert_has(&project.sh("git status --short"), &[".gemini"]);
        project.sh("stopgate uninstall --agent gemini");
        assert_has(&project.read(".gemini/settings.json"), &["mcpServers"]);
    }
}

#[test]
fn a_plain_install_leaves_the_teams_uncommitted_hooks_as_they_are() {
    let project = Project::new();
    project.sh("stopgate install --project --agent qwen");
    assert_has(&project.sh("stopgate install --agent qwen"), &["already"]);
    assert_has(&project.sh("git status --short"), &[".qwen"]);
}

#[test]
fn a_trailing_comma_is_refused_as_the_client_would() {
    let project = Project::committed(&[(".qwen/settings.json", "{\"ui\": {},}\n")]);
    assert_eq!(project.stopgate("install --agent qwen").code, 2);
}
