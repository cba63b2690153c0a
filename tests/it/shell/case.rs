//! A turn as a row of a table: a project, some steps, and the fault that they leave on disk.

use serde_json::json;

use crate::support::{Agent, Project, Run};

pub const BREAK_CART: &str = "sed -i 's/return len/breakpoint(); return len/' cart.py";
pub const USERS_FAULT: &str = "echo 'breakpoint()' >> cart.py";
pub const IMPORTER: (&str, &str) = (
    "web/main.js",
    "import { render } from './view.js';\nrender([]);\n",
);

pub enum Step {
    Bash(&'static str),
    /// A command that needs more than a POSIX shell. stopgate sees only its text and the disk,
    /// so `effect` runs in its place.
    Simulated {
        command: &'static str,
        effect: &'static str,
    },
    /// A command that leaves the shell in this folder.
    Cd(&'static str),
    Edit {
        file: &'static str,
        old: &'static str,
        new: &'static str,
    },
    /// A command of the user's, after the hook before a call and before the call's own work.
    During {
        user: &'static str,
        call: &'static Step,
    },
}

pub struct Case {
    pub name: &'static str,
    /// Files that the first commit has beside the usual ones.
    pub files: &'static [(&'static str, &'static str)],
    /// What the user runs before the turn.
    pub setup: &'static str,
    pub steps: &'static [Step],
    /// After the steps, this file contains `fault`.
    pub file: &'static str,
    pub fault: &'static str,
}

/// The fields that most cases share.
pub const USUAL: Case = Case {
    name: "",
    files: &[],
    setup: "",
    steps: &[],
    file: "cart.py",
    fault: "breakpoint()",
};

impl Case {
    /// Plays the turn, and returns the stop's reply once it is certain that the fault is on disk.
    pub fn play(&self) -> Run {
        println!("case: {}", self.name);
        let mut project = Project::committed(self.files);
        project.sh("mkdir ../tmp");
        project.set_variable("TMPDIR", project.home.join("tmp"));
        project.set_variable("GIT_EDITOR", "true");
        project.set_variable("CLAUDE_PROJECT_DIR", project.root.clone());
        project.sh(self.setup);
        let agent = project.agent();
        for step in self.steps {
            step.take(&agent);
        }
        let stop = agent.stop();
        let is_on_disk = project.read(self.file).contains(self.fault);
        assert!(
            is_on_disk,
            "{}: the case did not play as written",
            self.name
        );
        assert_eq!(project.logged_stops().len(), 1, "{}: no review", self.name);
        stop
    }
}

impl Step {
    fn take(&self, agent: &Agent) {
        match *self {
            Step::Bash(_) | Step::Simulated { .. } => self.call_while(agent, ""),
            Step::During { user, call } => call.call_while(agent, user),
            Step::Cd(folder) => agent.bash_ending_in(folder, &format!("cd {folder}")),
            Step::Edit { file, old, new } => agent.edit(file, old, new),
        }
    }

    fn call_while(&self, agent: &Agent, users_command: &str) {
        let (command, effect) = match *self {
            Step::Bash(command) => (command, command),
            Step::Simulated { command, effect } => (command, effect),
            _ => panic!("the step is no command"),
        };
        agent.call("Bash", json!({"command": command}), || {
            agent.project.sh(users_command);
            let result = agent.run_script(effect);
            assert_ne!(
                result,
                Err("Exit code 127".to_owned()),
                "a program is missing: {effect}"
            );
            result
        });
    }
}
