//! How long a stop waits for its checks.

use serde_json::json;

use super::{assert_only_told, has_started, held, release};
use crate::support::rate::{self, FINDS_FAULT};
use crate::support::waiting::{PATIENCE_SECONDS, first_answer, settle, wait_until};
use crate::support::watched::{self, Waker};
use crate::support::{Gemini, assert_has};

#[test]
fn checks_that_end_within_the_wait_answer_the_stop_itself() {
    let project = watched::project(FINDS_FAULT, json!({"wait": PATIENCE_SECONDS}));
    let agent = project.agent();
    rate::raise(&agent);
    let (stop, mut waker) = watched::stop(&agent);
    assert_eq!(stop.blocked(), ["tax.py:1 [rate]"]);
    assert_eq!(waker.exit_code(), Some(0));
    settle(&project);
}

#[test]
fn a_rule_blocks_without_waiting_for_the_checks() {
    let project = watched::project(&held(), json!({"wait": 500}));
    let agent = project.agent();
    agent.edit("cart.py", "= 0", "= = 0");
    let (stop, mut waker) = watched::stop(&agent);
    assert_eq!(stop.blocked_files(), ["cart.py"]);
    assert_eq!(waker.exit_code(), Some(0));
    assert!(!has_started(&project));
}

#[test]
fn a_check_that_has_blocked_once_does_not_again_after_a_rule_has_blocked() {
    let keys = json!({"wait": PATIENCE_SECONDS, "rules": {"rate": "once"}});
    let project = watched::project(FINDS_FAULT, keys);
    let agent = project.agent();
    rate::raise(&agent);
    let (stop, _waker) = watched::stop(&agent);
    assert_eq!(stop.blocked_files(), ["tax.py"]);
    agent.edit("cart.py", "= 0", "= = 0");
    let (stop, _waker) = watched::stop(&agent);
    assert_eq!(stop.blocked_files(), ["cart.py"]);
    agent.edit("cart.py", "= = 0", "= 1");
    let (stop, _waker) = watched::stop(&agent);
    assert_has(&stop.told(), &["tax.py:1"]);
}

#[test]
fn a_prompt_ends_the_wait() {
    let project = watched::project(&held(), json!({"wait": 500}));
    let agent = project.agent();
    rate::raise(&agent);
    let mut waker = Waker::start(&agent);
    agent.say("Done.");
    let payload = agent.stop_payload();
    let stop = std::thread::scope(|scope| {
        let waiting = scope.spawn(|| project.hook(&payload));
        wait_until("the check starts", || has_started(&project));
        agent.prompt("And the cart?");
        wait_until("the stop answers", || waiting.is_finished());
        waiting.join().unwrap()
    });
    assert_has(&stop.told(), &["still running"]);
    release(&project);
    assert_only_told(&mut waker, &agent, &["tax.py:1"]);
}

#[test]
fn without_a_waker_the_stop_waits() {
    let project = watched::project(FINDS_FAULT, json!({}));
    let agent = project.agent();
    rate::raise(&agent);
    assert_eq!(agent.stop().blocked(), ["tax.py:1 [rate]"]);
}

#[test]
fn another_client_that_is_asked_not_to_wait_hears_of_a_failure_at_the_next_prompt() {
    let project = rate::project(&held(), json!({"wait": 0}));
    let agent = Gemini::new(&project);
    agent.prompt("Raise it");
    agent.shell("sed -i s/20/21/ tax.py");
    assert_has(
        &agent.stop("Raise it").told(),
        &["still running `rate`", "you will be told"],
    );
    release(&project);
    settle(&project);
    let answer = first_answer(|| agent.prompt("Next"));
    let context = &answer.json()["hookSpecificOutput"]["additionalContext"];
    assert_has(context.as_str().unwrap(), &["tax.py:1"]);
    assert_has(&answer.told(), &["tax.py:1"]);
}
