//! A turn that the user interrupts, so that it never reaches a stop.

use super::FAULT;
use crate::support::{Agent, Project, assert_has, both_ways};

/// Writes a fault at `cart.py:9`, is interrupted, and starts the next turn.
fn interrupt_a_fault(agent: &Agent) {
    agent.edit("cart.py", FAULT.0, FAULT.1);
    agent.interrupt();
    agent.prompt("Something else");
}

#[test]
fn an_interrupted_turn_is_told_once_and_never_blocks() {
    for (file, old, new) in [
        ("cart.py", "amount = 0", "amount = 1"),
        ("prices.json", "4", "5"),
    ] {
        println!("case: the next turn edits {file}");
        both_ways(|_, agent| {
            interrupt_a_fault(agent);
            agent.edit(file, old, new);
            assert_has(&agent.stop().told(), &["cart.py:9", "interrupted"]);
            agent.prompt("And more");
            agent.edit("cart.py", "len(prices)", "len(list(prices))");
            agent.stop_in_silence(&["cart.py"]);
        });
    }
}

#[test]
fn an_interrupted_turns_fault_is_not_told_once_it_is_fixed() {
    let project = Project::new();
    let agent = project.agent();
    interrupt_a_fault(&agent);
    project.sh("sed -i /breakpoint/d cart.py");
    agent.edit("prices.json", "4", "5");
    agent.stop_in_silence(&["prices.json"]);
}

#[test]
fn an_interrupted_turns_fault_is_told_after_a_turn_with_only_a_scratch_file() {
    let project = Project::new();
    let agent = project.agent();
    interrupt_a_fault(&agent);
    agent.write("../scratch.txt", "notes\n");
    agent.stop();
    agent.prompt("Next");
    agent.edit("prices.json", "4", "5");
    assert_has(&agent.stop().told(), &["cart.py:9"]);
}
