//! `stopgate pause`.

use crate::support::{NOTHING, Project, assert_has};

#[test]
fn the_user_can_pause_the_gate_and_the_agent_cannot() {
    let project = Project::new();
    project.sh("CLAUDECODE=1 stopgate pause 20m");
    let agent = project.agent();
    agent.write("one.py", "breakpoint()\n");
    assert_has(&agent.stop().told(), &["paused for another 20 minutes"]);
    agent.prompt("Next");
    agent.write("two.py", "breakpoint()\n");
    assert_eq!(agent.stop().blocked(), NOTHING);
    assert_eq!(project.last_logged()["verdict"], "unchecked");

    project.sh("stopgate pause --off");
    for (session, snapshots) in [("with_snapshots", true), ("without_snapshots", false)] {
        let agent = project.agent_named(session, snapshots);
        let file = format!("{session}.py");
        agent.bash("stopgate pause");
        agent.write(&file, "breakpoint()\n");
        assert_eq!(agent.stop().blocked_files(), [file]);
    }
    assert_has(&project.stopgate("pause soon").err, &["such as 20m"]);
}
