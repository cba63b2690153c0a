//! Turns of Gemini CLI.

use crate::support::{Gemini, Project, assert_has};

#[test]
fn a_denied_command_is_not_blamed_for_what_the_user_then_does() {
    let command = "rm tax.py; echo '{' > a.json";
    let project = Project::committed(&[("main.py", "import tax\n")]);
    let agent = Gemini::new(&project);
    agent.prompt("Tidy up");
    agent.propose(command);
    project.sh(command);
    let stop = agent.stop("Tidy up");
    assert!(!stop.is_block(), "{stop:?}");
    assert_eq!(project.last_logged()["prompt"], "Tidy up");
}

#[test]
fn another_hooks_block_does_not_start_a_turn() {
    let project = Project::committed(&[(".stopgate.yml", "max_reworks: 1\n")]);
    let agent = Gemini::new(&project);
    agent.prompt("Write it");
    agent.shell("echo '{' > a.json");
    let stop = agent.stop("Write it");
    assert_eq!(stop.blocked(), ["a.json:1 [syntax-error]"]);
    for reason in [stop.reason().as_str(), "Please run the tests."] {
        agent.prompt(reason);
        agent.shell("echo >> tax.py");
        assert_has(
            &agent.stop("Write it").told(),
            &["after 1 rework", "a.json"],
        );
    }
    assert_eq!(project.stopgate("check").code, 1);
}
