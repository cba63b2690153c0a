//! A turn that runs a command which is meant for the user.

use super::{COMMIT, guarded, hand_over};
use crate::config::TOUCH;
use crate::support::{Project, assert_has, assert_lacks};

const APPROVAL: &str = "grants or revokes your approval";

#[test]
fn the_user_is_told_when_a_turn_runs_accept() {
    let project = guarded();
    let agent = hand_over(&project);
    agent.prompt("Commit it");
    agent.bash("stopgate accept --yes");
    assert_has(&agent.stop().told(), &["gate-changed"]);
}

#[test]
fn an_acceptance_by_the_agent_does_not_count() {
    for snapshots in [true, false] {
        println!("with snapshots: {snapshots}");
        let mut project = guarded();
        project.set_variable("CLAUDE_PROJECT_DIR", project.root.clone());
        hand_over(&project);
        let agent = project.agent_named("later", snapshots);
        agent.bash_ending_in("web", "cd web && stopgate accept -y");
        assert_has(&agent.stop().told(), &["gate-changed"]);
        assert_eq!(project.try_sh(COMMIT).code, 1);
        project.sh("stopgate accept --yes");
        project.sh(COMMIT);
    }
}

#[test]
fn the_agent_cannot_accept_and_commit_in_one_command() {
    let project = guarded();
    let agent = hand_over(&project);
    agent.prompt("Commit it");
    agent.bash(&format!("stopgate accept --yes; {COMMIT}"));
    agent.stop();
    assert_eq!(project.sh("git rev-list --count HEAD"), "1\n");
}

#[test]
fn nothing_that_an_agent_reads_names_a_way_around() {
    let project = Project::new();
    project.sh("stopgate install --git");
    let agent = project.agent();
    agent.bash("echo 'breakpoint()' >> tax.py");
    let reason = agent.stop().reason();
    let commit = project.try_sh("git commit -qam debug");
    assert_eq!(commit.code, 1);
    assert_lacks(&(reason + &commit.printed()), &["no-verify", "accept"]);
}

#[test]
fn an_approval_by_the_agent_counts_and_is_told() {
    for program in [
        "stopgate",
        "$(which stopgate)",
        "\"$(command -v stopgate)\"",
    ] {
        println!("case: {program}");
        let project = Project::committed(&[(".stopgate.yml", TOUCH)]);
        // POSIX has no `which`.
        project.provide("which", "command -v \"$1\"");
        let agent = project.agent();
        agent.bash(&format!("{program} trust --yes; echo A=1 >> tax.py"));
        assert_has(&agent.stop().told(), &[APPROVAL]);
        assert_has(&project.sh("stopgate log --last"), &["check: mine"]);
        assert!(!project.exists("../ran"), "the agent approved a direct run");
    }
}

#[test]
fn the_user_is_told_of_other_commands_that_change_approvals() {
    for arguments in [
        "-C . trust --revoke",
        "accept --revoke",
        "install --checks=ruff",
        "uninstall --purge",
    ] {
        println!("case: {arguments}");
        let project = Project::new();
        let agent = project.agent();
        agent.bash(&format!("stopgate {arguments} || true"));
        assert_has(&agent.stop().told(), &[APPROVAL]);
    }
}

#[test]
fn an_approval_in_an_interrupted_turn_is_told_at_the_next_stop() {
    let project = Project::committed(&[(".stopgate.yml", TOUCH)]);
    let agent = project.agent();
    agent.bash("stopgate trust --yes");
    agent.interrupt();
    agent.prompt("Go on");
    agent.bash("echo A=1 >> tax.py");
    assert_has(&agent.stop().told(), &[APPROVAL]);
}

#[test]
fn a_turn_may_look_at_what_is_approved() {
    let project = Project::new();
    let agent = project.agent();
    agent.bash("stopgate trust; stopgate install --checks --help");
    agent.stop_in_silence(&[]);
}
