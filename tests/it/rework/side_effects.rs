//! A check that fails after a turn which made no direct edit.

use serde_json::json;

use crate::support::rate::{self, FINDS_FAULT};

#[cfg(target_os = "linux")]
#[test]
fn what_a_generator_breaks_warns_and_what_was_broken_before_does_not() {
    use crate::support::assert_has;
    use crate::support::waiting::settle;

    let project = rate::project(FINDS_FAULT, json!({}));
    project.provide("generate", "echo 'RATE = 22' > tax.py");
    let agent = project.agent();
    agent.bash("generate");
    let subagent = agent.subagent("a1");
    subagent.bash("ls");
    subagent.stop_in_silence(&[]);
    assert_has(&agent.stop().told(), &["tax.py:1", "while a command"]);
    agent.prompt("Again");
    // The worker records the tree while a real model is still writing its first call.
    settle(&project);
    agent.bash("generate");
    agent.stop_in_silence(&[]);
}

#[cfg(target_os = "linux")]
#[test]
fn what_a_generator_breaks_warns_though_the_turn_has_committed_it() {
    for commit in ["git commit -qam Generate", "git commit -qa --amend -m Both"] {
        let project = rate::project(FINDS_FAULT, json!({}));
        project.provide("generate", "echo 'RATE = 22' > tax.py");
        project.sh("git commit -qm Second --allow-empty");
        let agent = project.agent();
        crate::support::waiting::settle(&project);
        agent.bash("generate");
        agent.bash(commit);
        crate::support::assert_has(&agent.stop().told(), &["tax.py:1", "while a command"]);
    }
}

#[test]
fn what_the_user_or_git_changes_during_a_turn_is_no_side_effect() {
    let project = rate::project(FINDS_FAULT, json!({}));
    project.sh("sed -i s/20/21/ tax.py; git stash -q");
    let agent = project.agent();
    agent.bash("ls");
    // A file's time is coarse, so the pauses keep it clear of both calls. Longer ones do no harm.
    project.sh("sleep 0.1; echo >> cart.py; sleep 0.1");
    agent.bash("git stash pop");
    agent.stop_in_silence(&[]);
}
