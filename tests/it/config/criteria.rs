//! A team's own criteria, their levels, and waivers.

use super::{NO_PRINT, PRINT, TOUCH, no_print_at};
use crate::support::{Project, assert_has};

#[test]
fn a_criterion_at_level_once_blocks_once_in_the_hook_and_always_in_check() {
    let project = Project::committed(&[(".stopgate.yml", &no_print_at("once"))]);
    let agent = project.agent();
    agent.bash(PRINT);
    assert_eq!(agent.stop().blocked(), ["tax.py:6 [no-print]"]);
    assert_has(&agent.stop().told(), &["tax.py:6"]);
    assert_eq!(project.check("--worktree").code, 1);
}

#[test]
fn a_criterion_at_the_default_level_blocks_again() {
    let project = Project::committed(&[(".stopgate.yml", NO_PRINT)]);
    let agent = project.agent();
    agent.bash(PRINT);
    assert_eq!(agent.stop().blocked(), ["tax.py:6 [no-print]"]);
    assert_eq!(agent.stop().blocked(), ["tax.py:6 [no-print]"]);
}

#[test]
fn rules_explains_the_id_of_warnings_about_a_rework() {
    let done = Project::new().stopgate("rules rework");
    assert_eq!(done.code, 0, "{done:?}");
    assert!(done.out.contains("changed the test"), "{done:?}");
}

#[test]
fn rules_explains_a_criterion_and_a_check() {
    let project = Project::committed(&[(".stopgate.yml", &(no_print_at("once") + TOUCH))]);
    assert_has(
        &project.sh("stopgate rules no-print"),
        &["Use the logger.", "block once", "print\\("],
    );
    assert_has(&project.sh("stopgate rules mine"), &["touch ../ran"]);
    assert_has(&project.sh("stopgate rules ruff"), &["ruff check"]);
    assert_has(&project.stopgate("rules no-prnt").err, &["no-print"]);
}

#[test]
fn a_waiver_without_a_reason_is_told_why_it_does_not_count() {
    let project = Project::new();
    let agent = project.agent();
    agent.bash("echo 'breakpoint()  # stopgate: allow(debugger)' >> tax.py");
    assert_has(&agent.stop().reason(), &["gives no reason"]);
}
