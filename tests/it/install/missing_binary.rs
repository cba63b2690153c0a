//! The installed hooks, when the binary is off the PATH or gone.

use std::env;

use serde_json::json;

use super::{FAULTY_COMMIT, LOCAL, assert_refused};
use crate::support::{BINARY, Project, assert_has, installed_hooks};

/// Installs from a copy of the binary, whose folder is on the PATH only during the installation.
fn installed_from_a_copy(options: &str) -> Project {
    let mut project = Project::new();
    let path = env::var_os("PATH").unwrap();
    let others = env::split_paths(&path).filter(|folder| !folder.join("stopgate").exists());
    project.set_variable("PATH", env::join_paths(others).unwrap());
    project.sh(&format!(
        "mkdir ../own; ln '{BINARY}' ../own/ 2>/dev/null || cp '{BINARY}' ../own/"
    ));
    project.sh(&format!(
        "PATH=\"$HOME/own:$PATH\" stopgate install {options}"
    ));
    project
}

#[test]
fn the_commit_hook_works_under_a_short_path() {
    let project = installed_from_a_copy("--git");
    assert_refused(&project.try_sh(FAULTY_COMMIT));
}

#[test]
fn a_commit_goes_ahead_and_says_so_when_the_binary_is_gone() {
    let project = installed_from_a_copy("--git");
    project.sh("rm ../own/stopgate");
    let commit = project.try_sh(FAULTY_COMMIT);
    assert_eq!(commit.code, 0, "{commit:?}");
    assert_has(&commit.printed(), &["stopgate"]);
}

#[test]
fn personal_hooks_work_under_a_short_path() {
    let project = installed_from_a_copy("");
    let agent = project.agent_with_settings(LOCAL);
    agent.bash("echo 'breakpoint()' >> tax.py");
    assert_eq!(agent.stop().blocked(), ["tax.py:6 [debugger]"]);
}

/// Runs every installed hook without the binary, and returns what they tell the user.
/// Each hook has to succeed, and may answer with nothing but a message.
fn messages_without_the_binary(options: &str, settings: &str) -> Vec<String> {
    let project = installed_from_a_copy(options);
    project.sh("rm ../own/stopgate");
    let hooks = installed_hooks(&project, settings);
    assert!(!hooks.is_empty(), "{settings}");
    let mut messages = Vec::new();
    for hook in hooks {
        let payload =
            json!({"hook_event_name": hook.event, "session_id": "one", "cwd": project.root});
        let done = hook.run(&project, &payload.to_string());
        assert_eq!(done.code, 0, "{settings}: {hook:?}: {done:?}");
        if done.out.trim().is_empty() {
            continue;
        }
        for (key, message) in done.json().as_object().unwrap() {
            assert_eq!(key, "systemMessage", "{settings}: {hook:?}");
            messages.push(message.to_string());
        }
    }
    messages
}

#[test]
fn personal_hooks_say_that_the_binary_is_gone_and_do_not_fail() {
    for (options, settings) in [
        ("", LOCAL),
        ("--agent codex --user", "../.codex/hooks.json"),
        ("--agent qwen", ".qwen/settings.json"),
    ] {
        let messages = messages_without_the_binary(options, settings);
        assert!(
            messages.concat().contains("stopgate"),
            "{settings}: {messages:?}"
        );
    }
}

#[test]
fn shared_hooks_are_silent_when_the_binary_is_gone_and_do_not_fail() {
    for (options, settings) in [
        ("--project", ".claude/settings.json"),
        ("--agent gemini --project", ".gemini/settings.json"),
    ] {
        let messages = messages_without_the_binary(options, settings);
        assert!(messages.is_empty(), "{settings}: {messages:?}");
    }
}
