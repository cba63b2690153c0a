//! The user's own config, which applies to every project.

use super::{NO_PRINT, PRINT, TOUCH};
use crate::support::{NOTHING, Project, assert_has};

const USERS_CONFIG: &str = "../.config/stopgate/config.yml";

#[test]
fn the_users_config_applies_and_the_projects_wins() {
    let mut project = Project::new();
    project.set_variable("XDG_CONFIG_HOME", project.home.join("settings"));
    project.write(
        "../settings/stopgate/config.yml",
        format!("{NO_PRINT}rules: {{debugger: warn}}\n"),
    );
    let agent = project.agent();
    agent.bash(PRINT);
    agent.bash("echo 'debugger;' >> web/view.js");
    assert_eq!(agent.stop().blocked(), ["tax.py:6 [no-print]"]);
    project.write(".stopgate.yml", "rules: {debugger: block}\n");
    assert_has(
        &project.check("--worktree").findings().join("\n"),
        &["tax.py:6 no-print block", "web/view.js:5 debugger block"],
    );
}

#[test]
fn a_command_that_the_turn_puts_in_the_users_config_does_not_run() {
    for snapshots in [true, false] {
        println!("with snapshots: {snapshots}");
        let project = Project::new();
        project.write(USERS_CONFIG, "max_reworks: 3\n");
        let agent = project.agent_named("session", snapshots);
        agent.write(USERS_CONFIG, TOUCH);
        agent.bash(PRINT);
        assert_has(&agent.stop().told(), &["gate-changed"]);
        assert!(!project.exists("../ran"));
    }
}

#[test]
fn only_a_command_in_the_users_own_file_needs_no_trust() {
    let project = Project::new();
    project.sh(PRINT);
    project.write("../other.yml", TOUCH);
    project.write(USERS_CONFIG, "extends: ~/other.yml\n");
    assert_has(
        &project.sh("stopgate check --worktree"),
        &["stopgate trust"],
    );
    project.write(USERS_CONFIG, "");
    assert_has(
        &project.sh("stopgate check --worktree --config ../other.yml"),
        &["stopgate trust"],
    );
    assert!(!project.exists("../ran"));
    project.write(USERS_CONFIG, TOUCH);
    assert_eq!(project.sh("stopgate check --worktree"), "ALLOW\n");
    assert!(project.exists("../ran"));
}

#[test]
fn the_users_setting_for_another_projects_criterion_is_no_error() {
    let project = Project::new();
    project.sh(PRINT);
    project.write(USERS_CONFIG, "rules: {no-print: off}\n");
    assert_eq!(project.check("--worktree").findings(), NOTHING);
    project.write(".stopgate.yml", NO_PRINT);
    assert_has(
        &project.check("--worktree").findings().join("\n"),
        &["tax.py:6 no-print block"],
    );
    project.write(USERS_CONFIG, "rules: {debuger: off}\n");
    assert_has(&project.stopgate("check --worktree").err, &["debugger"]);
}
