//! Installing for Pi and OpenCode, which take a plugin, and for Droid and Cursor.

use serde_json::json;

use crate::support::{Project, assert_has, assert_lacks};

struct Client {
    id: &'static str,
    /// The file in the project that its hooks go into.
    file: &'static str,
}

const PI: Client = Client {
    id: "pi",
    file: ".pi/extensions/stopgate.js",
};
const OPENCODE: Client = Client {
    id: "opencode",
    file: ".opencode/plugins/stopgate.js",
};
const DROID: Client = Client {
    id: "droid",
    file: ".factory/settings.json",
};
const CURSOR: Client = Client {
    id: "cursor",
    file: ".cursor/hooks.json",
};
const CLIENTS: [Client; 4] = [PI, OPENCODE, DROID, CURSOR];

/// When this file exists, Droid reads its hooks from there and not from its settings.
const DROID_HOOKS: &str = ".factory/hooks.json";

fn users_droid_hooks() -> String {
    format!(
        "{:#}",
        json!({"Stop": [{"hooks": [{"command": "make lint"}]}]})
    )
}

#[test]
fn each_scope_is_live_and_leaves_nothing_behind() {
    for client in CLIENTS {
        for scope in ["", "--project", "--user"] {
            let options = format!("--agent {} {scope}", client.id);
            println!("case: {options}");
            let project = Project::new();
            let install = format!("stopgate install {options}");
            assert_has(&project.sh(&install), &["Installed in"]);
            assert_has(&project.sh(&install), &["already"]);
            let status = project.sh("git status -uall --short");
            assert_eq!(
                status.contains(client.file),
                scope == "--project",
                "{status}"
            );
            assert_has(
                &project.sh("stopgate doctor --run"),
                &["that hook blocks a faulty turn"],
            );

            let uninstall = format!("stopgate uninstall {options}");
            assert_has(&project.sh(&uninstall), &["Removed"]);
            assert_eq!(project.sh("git status --short --ignored"), "");
            assert_lacks(&project.read(".git/info/exclude"), &["stopgate"]);
            assert_has(&project.sh(&uninstall), &["not installed"]);
        }
    }
}

#[test]
fn a_plugin_file_of_the_users_is_left_alone() {
    for Client { id, file } in [PI, OPENCODE] {
        for is_changed_copy in [false, true] {
            println!("case: {id}, a changed copy of stopgate's: {is_changed_copy}");
            let project = Project::new();
            if is_changed_copy {
                project.sh(&format!("stopgate install --agent {id}"));
            } else {
                project.write(file, "");
            }
            project.append(file, "// Mine\n");
            let theirs = project.read(file);
            for command in ["install", "uninstall"] {
                let done = project.stopgate(&format!("{command} --agent {id}"));
                assert_eq!(done.code, 2, "{command}: {done:?}");
                assert_has(&done.err, &["left as it is"]);
                assert_eq!(project.read(file), theirs, "{command}");
            }
        }
    }
}

#[test]
fn a_plugin_is_still_stopgates_with_other_line_endings() {
    let project = Project::new();
    project.sh("stopgate install --project --agent pi");
    project.write(PI.file, project.read(PI.file).replace('\n', "\r\n"));
    assert_has(
        &project.sh("stopgate uninstall --project --agent pi"),
        &["Removed"],
    );
}

#[test]
fn a_personal_plugin_becomes_the_teams() {
    let project = Project::new();
    project.sh("stopgate install --agent pi; stopgate install --project --agent pi");
    assert_has(&project.sh("git status --short"), &[".pi"]);
}

#[test]
fn removing_the_hooks_is_told() {
    for file in [PI.file, OPENCODE.file, DROID.file, CURSOR.file, DROID_HOOKS] {
        println!("case: {file}");
        let project = match file {
            DROID_HOOKS => Project::committed(&[(DROID_HOOKS, "{}")]),
            _ => Project::new(),
        };
        for client in CLIENTS {
            project.sh(&format!("stopgate install --project --agent {}", client.id));
        }
        let agent = project.agent();
        agent.bash(&format!("rm {file}"));
        assert_has(&agent.stop().told(), &["hooks were removed"]);
    }
}

#[test]
fn droids_hooks_go_into_the_file_that_it_reads() {
    for file in [DROID_HOOKS, ".factory/hooks/hooks.json"] {
        println!("case: {file}");
        let project = Project::committed(&[(file, &users_droid_hooks())]);
        assert_has(&project.sh("stopgate install --agent droid"), &[file]);
        assert_has(&project.sh("stopgate doctor --run"), &["that hook blocks"]);
        project.sh("stopgate uninstall --agent droid");
        assert_eq!(project.sh("git status --short --ignored"), "");
    }
}

#[test]
fn droids_hooks_are_found_dead_and_removed_once_another_file_overrides_them() {
    let project = Project::new();
    project.sh("stopgate install --agent droid");
    project.write(DROID_HOOKS, users_droid_hooks());
    assert_eq!(project.stopgate("doctor").code, 1);
    project.sh("stopgate install --agent droid; stopgate uninstall --agent droid");
    assert_eq!(project.sh("ls .factory"), "hooks.json\n");
    assert_lacks(&project.read(DROID_HOOKS), &["stopgate"]);
    assert_lacks(&project.read(".git/info/exclude"), &["stopgate"]);
}

#[test]
fn doctor_finds_that_droid_has_its_hooks_switched_off() {
    let project = Project::committed(&[(DROID_HOOKS, r#"{"hooksDisabled": true}"#)]);
    project.sh("stopgate install --agent droid");
    let report = project.stopgate("doctor");
    assert_eq!(report.code, 1);
    assert_has(&report.out, &["hooksDisabled"]);
}
