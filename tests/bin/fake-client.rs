//! The fake client of `tests/it` as a program, for the Python tests of real tools.
//!
//! It runs in the project's folder, and its argument is the agent session's id. It prints the
//! transcript's path, and then answers each step on stdin, such as `{"bash": "make"}`. Every line
//! is JSON.

// The Rust tests use the rest of these modules.
#![allow(dead_code)]

#[path = "../it/support/agent.rs"]
mod agent;
#[path = "../it/support/hooks.rs"]
mod hooks;
#[path = "../it/support/run.rs"]
mod run;

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

use serde::Deserialize;
use serde_json::{Value, json};

use agent::Agent;
use run::{Run, run};

/// A project that the caller has set up, along with this process's environment.
pub struct Project {
    home: PathBuf,
    root: PathBuf,
}

impl Project {
    fn command(&self, program: &str) -> Command {
        Command::new(program)
    }

    fn hook(&self, payload: &str) -> Run {
        run(self.command("stopgate").arg("hook"), payload)
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(path).unwrap()
    }

    fn write(&self, path: &str, text: &str) {
        let file = self.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Step {
    Prompt(String),
    Edit {
        path: String,
        old: String,
        new: String,
    },
    Write {
        path: String,
        text: String,
    },
    Bash(String),
    Stop(String),
}

/// Returns a stop's output or a command's error. Other steps have no answer.
fn take(agent: &Agent, step: Step) -> Value {
    match step {
        Step::Prompt(text) => agent.prompt(&text),
        Step::Edit { path, old, new } => agent.edit(&path, &old, &new),
        Step::Write { path, text } => agent.write(&path, &text),
        Step::Bash(command) => {
            let mut error = None;
            agent.call("Bash", json!({"command": command}), || {
                let result = agent.run_script(&command);
                error = result.clone().err();
                result
            });
            return json!(error);
        }
        Step::Stop(answer) => {
            let done = agent.stop_saying(&answer);
            assert_eq!(done.code, 0, "{done:?}");
            return json!(done.out);
        }
    }
    Value::Null
}

fn main() {
    let project = Project {
        home: env::var_os("HOME").unwrap().into(),
        root: env::current_dir().unwrap(),
    };
    let session = env::args().nth(1).unwrap();
    let agent = Agent::start(&project, &session, hooks::Hooks::All, "Carry on");
    println!("{}", json!(agent.transcript));
    for line in io::stdin().lines() {
        let step = serde_json::from_str(&line.unwrap()).unwrap();
        println!("{}", take(&agent, step));
    }
}
