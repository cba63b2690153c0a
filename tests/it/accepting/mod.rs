//! What only the user may decide: accepting a finding, and approving a command.

mod by_the_agent;
mod by_the_user;
mod summary;

use crate::config::{NO_PRINT, PRINT};
use crate::support::{Agent, Project, assert_has};

const COMMIT: &str = "git commit -qam print";

/// A project with the `no-print` criterion, a limit of one rework, and the commit hook.
fn guarded() -> Project {
    let config = format!("max_reworks: 1\n{NO_PRINT}");
    let project = Project::committed(&[(".stopgate.yml", &config)]);
    project.sh("stopgate install --git");
    project
}

/// Plays a turn whose fault at `tax.py:6` is handed over, and so cannot be committed.
fn hand_over(project: &Project) -> Agent<'_> {
    let agent = project.agent();
    agent.bash(PRINT);
    assert_eq!(agent.stop().blocked(), ["tax.py:6 [no-print]"]);
    assert_has(&agent.stop().told(), &["tax.py:6"]);
    assert_eq!(project.try_sh(COMMIT).code, 1);
    agent
}
