//! A finished process, and the ways to read what stopgate said.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no JSON: {self:?}"))
    }

    /// Both stdout and stderr.
    pub fn printed(&self) -> String {
        format!("{}{}", self.out, self.err)
    }

    pub fn findings(&self) -> Vec<String> {
        let mut findings = Vec::new();
        for finding in self.json()["findings"].as_array().unwrap() {
            let text = |key: &str| finding[key].as_str().unwrap();
            let line = &finding["line"];
            findings.push(format!(
                "{}:{line} {} {}",
                text("path"),
                text("rule"),
                text("level")
            ));
        }
        findings
    }

    pub fn unchecked(&self) -> String {
        self.json()["unchecked"].to_string()
    }

    /// The places and rules of a hook's block, as `path:line [rule]`. None for a plain ALLOW.
    #[track_caller]
    pub fn blocked(&self) -> Vec<String> {
        assert_eq!(self.code, 0, "{self:?}");
        if self.out == "ALLOW\n" {
            return Vec::new();
        }
        let entries = regex::Regex::new(r"(?m)^\d+\. (.+?:\d+ \[[\w-]+\])").unwrap();
        entries
            .captures_iter(&self.reason())
            .map(|entry| entry[1].to_owned())
            .collect()
    }

    /// Whether a hook sent the agent back. The hook has to have exited with 0 either way.
    #[track_caller]
    pub fn is_block(&self) -> bool {
        assert_eq!(self.code, 0, "{self:?}");
        self.out != "ALLOW\n" && self.json()["decision"] == "block"
    }

    /// The files that a hook's block names, sorted, each once.
    #[track_caller]
    pub fn blocked_files(&self) -> Vec<String> {
        let mut files = Vec::new();
        for place in self.blocked() {
            files.push(place.rsplit_once(':').unwrap().0.to_owned());
        }
        files.sort();
        files.dedup();
        files
    }

    #[track_caller]
    pub fn reason(&self) -> String {
        let reply = self.json();
        assert_eq!(reply["decision"], "block", "{self:?}");
        reply["reason"].as_str().unwrap().to_owned()
    }

    /// What a hook that lets the agent stop tells the user.
    #[track_caller]
    pub fn told(&self) -> String {
        assert!(
            self.code == 0 && self.json().get("decision").is_none(),
            "{self:?}"
        );
        self.json()["systemMessage"].as_str().unwrap().to_owned()
    }
}

pub fn run(command: &mut Command, input: &str) -> Run {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A process that exits early closes its end first.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let [out, err] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Run {
        code: output.status.code().unwrap_or(-1),
        out,
        err,
    }
}
