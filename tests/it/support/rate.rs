//! A project with one check, `rate`, which objects to a rate from 21 to 29 in `tax.py`.

use serde_json::{Value, json};

use super::{Agent, Project};

pub const FINDS_FAULT: &str = "! grep -Hn 'RATE = 2[1-9]' tax.py";

/// A config whose check runs `command` in the project itself. `keys` are its other keys.
pub fn config(command: &str, mut keys: Value) -> String {
    keys["checks"] = json!([{"id": "rate", "run": command, "isolate": false}]);
    keys.to_string()
}

/// A project with that config, committed and trusted.
pub fn project(command: &str, keys: Value) -> Project {
    let project = Project::new();
    project.configure(&config(command, keys));
    project
}

/// Makes the edit that the check objects to.
pub fn raise(agent: &Agent) {
    agent.edit("tax.py", "= 20", "= 21");
}
