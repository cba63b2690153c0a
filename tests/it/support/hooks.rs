//! The hooks that a fake client runs.

use regex::Regex;
use serde_json::Value;

use super::{Project, Run, run};

#[derive(Clone)]
pub enum Hooks {
    /// Every event goes to a plain `stopgate hook`.
    All,
    /// Only stops go there, so stopgate has no snapshots and relies on the transcript.
    OnlyStop,
    /// The commands of a settings file run, each for the events and tools that it names.
    Installed(Vec<InstalledHook>),
}

impl Hooks {
    /// Gives a payload to the hook that is meant for it.
    pub fn send(&self, project: &Project, payload: &str) -> Run {
        let Hooks::Installed(hooks) = self else {
            return project.hook(payload);
        };
        let fields: Value = serde_json::from_str(payload).unwrap();
        let mut answer = Run {
            code: 0,
            out: String::new(),
            err: String::new(),
        };
        for hook in hooks {
            if hook.is_for(&fields) {
                let done = hook.run(project, payload);
                assert_eq!(done.code, 0, "{hook:?}: {done:?}");
                answer.out += &done.out;
            }
        }
        answer
    }
}

/// One command in a client's settings.
#[derive(Clone, Debug)]
pub struct InstalledHook {
    pub event: String,
    /// A regular expression for the names of tools. Without one, the hook runs for every tool.
    matcher: Option<String>,
    pub command: String,
}

impl InstalledHook {
    fn is_for(&self, payload: &Value) -> bool {
        if payload["hook_event_name"] != self.event {
            return false;
        }
        let tool = payload["tool_name"].as_str().unwrap_or_default();
        match self.matcher.as_deref() {
            None | Some("" | "*") => true,
            Some(matcher) => Regex::new(&format!("^(?:{matcher})$"))
                .unwrap()
                .is_match(tool),
        }
    }

    pub fn run(&self, project: &Project, payload: &str) -> Run {
        let mut shell = project.command("/bin/sh");
        shell.args(["-c", &self.command]);
        run(shell.env("CLAUDE_PROJECT_DIR", &project.root), payload)
    }
}

/// The hooks in a settings file of Claude Code's form, which several other clients share.
pub fn installed_hooks(project: &Project, path: &str) -> Vec<InstalledHook> {
    let settings: Value = serde_json::from_str(&project.read(path)).unwrap();
    let mut hooks = Vec::new();
    for (event, groups) in settings["hooks"].as_object().unwrap() {
        for group in groups.as_array().unwrap() {
            for entry in group["hooks"].as_array().unwrap() {
                hooks.push(InstalledHook {
                    event: event.clone(),
                    matcher: group["matcher"].as_str().map(str::to_owned),
                    command: entry["command"].as_str().unwrap().to_owned(),
                });
            }
        }
    }
    hooks
}
