//! A result that arrives after the stop has answered: whether it wakes the agent, or goes to the user.

use serde_json::json;

use super::{assert_only_told, has_started, held, release, stop_with_a_fault};
use crate::support::waiting::settle;
use crate::support::{assert_has, assert_lacks, rate, watched};

#[test]
fn a_late_pass_is_silent() {
    let project = watched::project(&held(), json!({}));
    let agent = project.agent();
    agent.edit("tax.py", "= 20", "= 19");
    let (_, mut waker) = watched::stop(&agent);
    release(&project);
    assert_eq!(waker.exit_code(), Some(0));
    assert_eq!(waker.message(), "");
    settle(&project);
    assert!(has_started(&project));
}

#[test]
fn a_wake_up_is_a_rework_of_its_turn_under_the_same_limit() {
    for loses_state in [false, true] {
        println!("case: the state is lost after each wake-up: {loses_state}");
        let project = watched::project(&held(), json!({"max_reworks": 2}));
        let agent = project.agent();
        let mut waker = stop_with_a_fault(&agent);
        for rework in [1, 2] {
            release(&project);
            let wake_up = waker.wake(&agent);
            assert_has(
                wake_up.answer["systemMessage"].as_str().unwrap(),
                &["tax.py:1"],
            );
            assert_has(&wake_up.prompt, &[&format!("rework {rework} of 2")]);
            project.sh("rm ../go");
            if loses_state {
                watched::lose_state(&project);
            }
            agent.edit(
                "tax.py",
                &format!("= 2{rework}"),
                &format!("= 2{}", rework + 1),
            );
            (_, waker) = watched::stop(&agent);
        }
        release(&project);
        assert_only_told(&mut waker, &agent, &["after 2 reworks", "tax.py:1"]);
    }
}

#[test]
fn a_fault_that_the_user_fixes_meanwhile_wakes_nobody() {
    // The check reads the file before it is held, and so fails although the fault is gone by then.
    let command = format!(
        "grep -q 'RATE = 21' tax.py && fails=1; {}; test -z $fails",
        held()
    );
    let project = watched::project(&command, json!({}));
    let mut waker = stop_with_a_fault(&project.agent());
    project.sh("sed -i s/21/19/ tax.py");
    release(&project);
    assert_eq!(waker.exit_code(), Some(0), "{}", waker.message());
}

#[test]
fn the_prompt_hook_drops_a_wake_up_that_is_out_of_date() {
    let project = watched::project(&held(), json!({}));
    let agent = project.agent();
    let mut waker = stop_with_a_fault(&agent);
    release(&project);
    waker.exit_code();
    project.sh("sed -i s/21/19/ tax.py");
    assert_only_told(&mut waker, &agent, &["has changed"]);
}

#[derive(Debug)]
enum UsersMove {
    Escape,
    Clear,
    Pause,
    Question,
}

#[test]
fn once_the_user_has_gone_on_a_failure_goes_to_them_alone() {
    for users_move in [
        UsersMove::Escape,
        UsersMove::Clear,
        UsersMove::Pause,
        UsersMove::Question,
    ] {
        println!("case: {users_move:?}");
        let project = watched::project(&held(), json!({}));
        let mut agent = project.agent();
        let mut waker = stop_with_a_fault(&agent);
        match users_move {
            UsersMove::Escape => agent.interrupt(),
            UsersMove::Clear => agent = project.agent_named("cleared", true),
            UsersMove::Pause => assert_eq!(project.stopgate("pause").code, 0),
            UsersMove::Question => agent.prompt("And the cart?"),
        }
        release(&project);
        assert_only_told(&mut waker, &agent, &["tax.py:1"]);
    }
}

#[test]
fn a_late_failure_goes_to_the_user_and_is_not_held_against_the_next_turns_edit() {
    let project = watched::project(&held(), json!({}));
    let agent = project.agent();
    let mut waker = stop_with_a_fault(&agent);
    agent.prompt("And the cart?");
    agent.edit("cart.py", "= 0", "= 1");
    let (_, mut later_waker) = watched::stop(&agent);
    release(&project);
    assert_only_told(&mut waker, &agent, &["tax.py:1"]);
    assert_lacks(&later_waker.message(), &["BLOCK"]);
}

#[test]
fn a_failure_is_told_although_the_next_turn_edits_its_line() {
    let project = watched::project(&held(), json!({}));
    let agent = project.agent();
    let mut waker = stop_with_a_fault(&agent);
    agent.prompt("Make it 22");
    agent.edit("tax.py", "= 21", "= 22");
    let (_, _later_waker) = watched::stop(&agent);
    release(&project);
    assert_only_told(&mut waker, &agent, &["tax.py:1"]);
}

#[test]
fn a_late_warning_goes_to_the_user_and_an_earlier_one_is_not_repeated() {
    let project = watched::project(&held(), json!({"rules": {"rate": "warn"}}));
    let agent = project.agent();
    agent.write("tax.py.bak", "old\n");
    rate::raise(&agent);
    let (stop, mut waker) = watched::stop(&agent);
    assert_has(&stop.told(), &["stray-file", "still running"]);
    release(&project);
    let answer = waker.wake(&agent).answer;
    let note = answer["reason"].as_str().unwrap();
    assert_has(note, &["tax.py:1"]);
    assert_lacks(note, &["stray-file"]);
}
