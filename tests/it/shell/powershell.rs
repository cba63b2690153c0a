//! PowerShell's calls. They go through the hooks as they are installed, so that the matchers count too.

use serde_json::json;

use super::case::{IMPORTER, USERS_FAULT};
use crate::support::{Agent, Project};

fn with_installed_hooks(project: &Project) -> Agent<'_> {
    project.sh("stopgate install");
    project.agent_with_settings(".claude/settings.local.json")
}

/// A PowerShell call. The shell command `effect` does its work, so no PowerShell is needed.
fn powershell(agent: &Agent, command: &str, effect: &str) {
    agent.call("PowerShell", json!({"command": command}), || {
        agent.project.sh(effect);
        Ok(json!({"stdout": "", "stderr": "", "interrupted": false, "isImage": false}))
    });
}

#[test]
fn its_writes_are_the_turns() {
    let project = Project::new();
    let agent = with_installed_hooks(&project);
    powershell(
        &agent,
        "Set-Content -Path tax.py -Value 'RATE = = 20'",
        "echo 'RATE = = 20' > tax.py",
    );
    assert_eq!(agent.stop().blocked_files(), ["tax.py"]);
}

#[test]
fn its_removals_are_the_turns() {
    let project = Project::committed(&[IMPORTER]);
    let agent = with_installed_hooks(&project);
    powershell(&agent, "Remove-Item web/view.js", "rm web/view.js");
    assert_eq!(agent.stop().blocked(), ["web/main.js:1 [broken-import]"]);
}

#[test]
fn it_is_not_blamed_for_the_users_line() {
    let project = Project::new();
    project.sh(USERS_FAULT);
    let agent = with_installed_hooks(&project);
    powershell(&agent, "Get-Content cart.py | Select-String count", "true");
    powershell(
        &agent,
        "'LIMIT = 5' >> cart.py",
        "echo 'LIMIT = 5' >> cart.py",
    );
    agent.stop_in_silence(&["cart.py"]);
}
