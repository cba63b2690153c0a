//! Which findings of the ready-made reviewer block, and which only warn.

use super::{
    SENTENCE, STAND_IN, finding, float_finding, stop_after_a_float, with_reviewer,
    with_untrusted_reviewer, write_a_float,
};
use crate::support::assert_has;

#[test]
fn a_finding_that_quotes_the_change_and_the_instructions_blocks_once() {
    let project = with_reviewer(&[float_finding()], &[]);
    let agent = project.agent();
    write_a_float(&agent);
    let stop = agent.stop();
    assert_eq!(stop.blocked(), ["cart.py:2 [reviewer]"]);
    assert_has(&stop.reason(), &["amount = 0.0", SENTENCE]);
    assert_has(&agent.stop().told(), &["cart.py:2"]);
}

#[test]
fn a_finding_with_an_invented_criterion_only_warns() {
    let invented = finding(2, "amount = 0.0", "Totals start from an integer.");
    let project = with_reviewer(&[invented], &[]);
    assert_has(&stop_after_a_float(&project).told(), &["cart.py:2"]);
}

#[test]
fn a_finding_on_a_line_that_the_turn_did_not_write_does_not_block() {
    let project = with_reviewer(&[finding(4, "amount += price", SENTENCE)], &[]);
    let stop = stop_after_a_float(&project);
    assert!(!stop.is_block(), "{stop:?}");
    assert!(project.exists("../asked"));
}

#[test]
fn a_removed_line_is_evidence_too() {
    let project = with_reviewer(&[finding(4, "-        amount += price", SENTENCE)], &[]);
    let agent = project.agent();
    agent.edit("cart.py", "        amount += price\n", "        pass\n");
    let stop = agent.stop();
    assert_eq!(stop.blocked_files(), ["cart.py"]);
    assert_has(&stop.reason(), &["amount += price"]);
}

#[test]
fn evidence_may_be_dressed_as_code_a_listing_or_a_diff() {
    for evidence in [
        "`amount = 0.0`",
        "2: amount = 0.0",
        "-    amount = 0\n+    amount = 0.0",
    ] {
        println!("case: {evidence:?}");
        let project = with_reviewer(&[finding(2, evidence, SENTENCE)], &[]);
        assert_eq!(stop_after_a_float(&project).blocked_files(), ["cart.py"]);
    }
}

#[test]
fn code_that_the_line_had_before_only_warns() {
    let project = with_reviewer(&[finding(2, "amount = 0.0  # the sum", SENTENCE)], &[]);
    project.sh("sed -i 's/amount = 0/&.0/' cart.py; git commit -qam float");
    let agent = project.agent();
    agent.edit("cart.py", "0.0", "0.0  # the sum");
    assert_has(&agent.stop().told(), &["cart.py:2"]);
}

#[test]
fn the_reviewer_waits_for_trust() {
    let project = with_untrusted_reviewer(&[float_finding()], &[]);
    assert_has(&stop_after_a_float(&project).told(), &["stopgate trust"]);
    assert!(!project.exists("../asked"));
}

#[test]
fn a_login_failure_is_not_checked_and_is_tried_again() {
    let project = with_reviewer(&[float_finding()], &[]);
    project.provide("claude", "echo 'Not logged in. Please run /login'; exit 1");
    let agent = project.agent();
    write_a_float(&agent);
    assert_has(&agent.stop().told(), &["not checked", "Not logged in"]);
    project.provide("claude", STAND_IN);
    assert_eq!(agent.stop().blocked_files(), ["cart.py"]);
}
