//! What `stopgate accept` covers.

use super::{COMMIT, guarded, hand_over};
use crate::config::{PRINT, no_print_at};
use crate::support::{Project, assert_has};

#[test]
fn an_accepted_finding_can_be_committed_and_excuses_no_later_turn() {
    let project = guarded();
    let agent = hand_over(&project);
    project.sh("stopgate accept --yes");
    project.sh(COMMIT);
    agent.prompt("Next");
    agent.bash(PRINT);
    assert_eq!(agent.stop().blocked_files(), ["tax.py"]);
    assert_eq!(project.try_sh(COMMIT).code, 1);
}

#[test]
fn an_accepted_line_blocks_again_when_it_changes() {
    let project = guarded();
    hand_over(&project);
    project.sh("stopgate accept --yes; sed -i 's/print(RATE)/print(RATE * 2)/' tax.py");
    assert_eq!(
        project.check("--worktree").findings(),
        ["tax.py:6 no-print block"]
    );
}

#[test]
fn an_acceptance_follows_its_line_and_covers_no_other() {
    let project = guarded();
    hand_over(&project);
    assert_eq!(project.stopgate("accept").code, 2);
    project.sh("stopgate accept --yes; sed -i '1i import os' tax.py");
    assert_eq!(
        project.check("--worktree").findings(),
        ["tax.py:7 no-print warn"]
    );
    project.sh(PRINT);
    assert_eq!(project.check("--worktree").code, 1);
    project.sh("sed -i '$d' tax.py; stopgate accept --revoke");
    assert_eq!(
        project.check("--worktree").findings(),
        ["tax.py:7 no-print block"]
    );
}

#[test]
fn a_finding_that_blocked_once_and_stayed_can_be_accepted() {
    let project = Project::committed(&[(".stopgate.yml", &no_print_at("once"))]);
    let agent = project.agent();
    agent.bash(PRINT);
    assert_eq!(agent.stop().blocked(), ["tax.py:6 [no-print]"]);
    assert_has(&agent.stop().told(), &["tax.py:6"]);
    project.sh("stopgate accept --yes; stopgate check --worktree");
    agent.prompt("Next");
    agent.bash("echo 'LOW = 5' >> tax.py");
    agent.stop_in_silence(&["tax.py"]);
}
