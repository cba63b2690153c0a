//! A check's failure that is still there when its turn has ended.

use serde_json::json;

use crate::support::rate::{self, FINDS_FAULT};
use crate::support::{Agent, Project, assert_has};

/// An agent at the start of the turn after one whose failure was handed over.
fn handed_over(project: &Project) -> Agent<'_> {
    let agent = project.agent();
    rate::raise(&agent);
    let stop = agent.stop();
    assert_eq!(stop.blocked(), ["tax.py:1 [rate]"]);
    assert_has(&stop.reason(), &["If the user asked"]);
    let stop = agent.stop_saying("It is meant to fail.");
    assert_has(&stop.told(), &["after 1 rework", "tax.py:1"]);
    agent.prompt("Next");
    agent
}

fn edit_the_cart(agent: &Agent) {
    agent.edit("cart.py", "amount = 0", "amount = 0.0");
}

#[test]
fn a_failure_that_was_handed_over_is_named_until_it_is_fixed() {
    let project = rate::project(FINDS_FAULT, json!({}));
    let agent = handed_over(&project);
    agent.bash("ls");
    agent.stop_in_silence(&[]);
    agent.prompt("Next");
    edit_the_cart(&agent);
    assert_has(&agent.stop().told(), &["not fixed yet: tax.py:1 [rate]"]);
    agent.prompt("Next");
    agent.edit("tax.py", "= 21", "= 19");
    agent.stop_in_silence(&["tax.py"]);
}

#[test]
fn an_accepted_failure_is_named_no_more_and_another_session_never_hears_of_it() {
    let project = rate::project(FINDS_FAULT, json!({}));
    let agent = handed_over(&project);
    let other = project.agent_named("other", true);
    other.write("one.py", "ONE = 1\n");
    other.stop_in_silence(&["one.py"]);
    project.sh("stopgate accept --yes tax.py:1");
    edit_the_cart(&agent);
    agent.stop_in_silence(&["cart.py"]);
}

#[test]
fn an_acceptance_covers_only_the_findings_that_it_names() {
    let project = Project::committed(&[(".stopgate.yml", "max_reworks: 0\n")]);
    let agent = project.agent();
    agent.bash("echo 'breakpoint()' | tee -a tax.py cart.py");
    agent.stop();
    assert_eq!(project.stopgate("accept --yes 3").code, 2);
    project.sh("stopgate accept --yes 2");
    assert_eq!(
        project.check("--worktree").findings(),
        ["cart.py:10 debugger block", "tax.py:6 debugger warn"]
    );
}

#[test]
fn the_failure_of_an_interrupted_turn_is_told_and_then_remembered() {
    let project = rate::project(FINDS_FAULT, json!({}));
    let agent = project.agent();
    rate::raise(&agent);
    agent.interrupt();
    agent.prompt("Next");
    edit_the_cart(&agent);
    assert_has(&agent.stop().told(), &["tax.py:1", "interrupted"]);
    agent.prompt("Next");
    agent.write("one.py", "ONE = 1\n");
    assert_has(&agent.stop().told(), &["not fixed yet"]);
}

#[test]
fn a_turn_that_is_cut_off_right_after_a_block_counts_as_interrupted() {
    let project = rate::project(FINDS_FAULT, json!({}));
    let agent = project.agent();
    rate::raise(&agent);
    assert_eq!(agent.stop().blocked(), ["tax.py:1 [rate]"]);
    agent.prompt("Next");
    edit_the_cart(&agent);
    assert_has(&agent.stop().told(), &["tax.py:1", "interrupted"]);
}

#[test]
fn a_failure_that_is_set_aside_and_put_back_stays_old() {
    let project = rate::project(FINDS_FAULT, json!({}));
    project.sh("sed -i s/20/21/ tax.py");
    let agent = project.agent();
    agent.bash("cp tax.py ../saved");
    agent.bash("git restore tax.py");
    agent.bash("cp ../saved tax.py");
    agent.bash("echo 'LOW = 5' >> tax.py");
    agent.stop_in_silence(&["tax.py"]);
    agent.prompt("Next");
    agent.bash("git checkout tax.py");
    agent.edit("tax.py", "= 20", "= 22");
    assert_eq!(agent.stop().blocked(), ["tax.py:1 [rate]"]);
}
