//! One case of `fixtures/rules`, whose format `fixtures/README.md` describes.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::placeholders::Placeholders;
use crate::support::{Project, Run};

/// Redaction may show a few characters of a secret, but not this many in a row.
const LEAK: usize = 12;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    expect: String,
    rule: Option<String>,
    #[serde(rename = "report")]
    _report: String,
    path: String,
    line: Vec<u64>,
    count: Option<usize>,
    before: BTreeMap<String, String>,
    rename: BTreeMap<String, String>,
    delete: Vec<String>,
    replace: BTreeMap<String, [String; 2]>,
    write: BTreeMap<String, String>,
}

pub struct Outcome {
    /// As a terminal shows it.
    pub review: String,
    pub fault: Option<&'static str>,
}

impl Case {
    pub fn play(&self, name: &str, file: &str) -> Outcome {
        let mut placeholders = Placeholders::new(name);
        let project = self.stage(&mut placeholders);
        let json = project.check("--staged");
        let review = project.stopgate("check --staged").out;
        let mut fault = self.judge(&json, self.rule.as_deref().unwrap_or(file));
        if !placeholders.secrets.is_empty() {
            let shown = json.out + &review + &project.stopgate("diff --staged").out;
            if placeholders
                .secrets
                .iter()
                .any(|secret| leaks(secret, &shown))
            {
                fault = Some("leaked");
            }
        }
        Outcome { review, fault }
    }

    fn stage(&self, placeholders: &mut Placeholders) -> Project {
        let project = Project::bare();
        for (path, text) in &self.before {
            project.write(path, placeholders.fill(text));
        }
        project.sh("git init -q && git add -A && git commit -q --allow-empty -m before");
        for path in self.before.keys() {
            std::fs::remove_file(project.root.join(path)).unwrap();
        }
        for (path, text) in self.after() {
            project.write(path, placeholders.fill(&text));
        }
        project.sh("git add -A");
        project
    }

    fn after(&self) -> BTreeMap<String, String> {
        let mut files = self.before.clone();
        for (from, to) in &self.rename {
            let text = files.remove(from).unwrap();
            files.insert(to.clone(), text);
        }
        files.retain(|path, _| !self.delete.contains(path));
        for (path, [old, new]) in &self.replace {
            let count = files[path].matches(old).count();
            assert_eq!(count, 1, "{old:?} must occur once in {path}");
            files.insert(path.clone(), files[path].replace(old, new));
        }
        files.extend(self.write.clone());
        files
    }

    /// What is wrong with the review.
    fn judge(&self, done: &Run, rule: &str) -> Option<&'static str> {
        let review = done.json();
        let mut own = review["findings"].as_array().unwrap().clone();
        own.retain(|finding| finding["rule"] == rule);
        let mut hits = own.clone();
        hits.retain(|finding| finding["level"] == self.expect);
        let count = self.count.unwrap_or(own.len());
        match self.expect.as_str() {
            "warn" | "silent" if done.code != 0 => Some("noisy"),
            "silent" => (!own.is_empty()).then_some("noisy"),
            _ if hits.is_empty() || own.len() < count => Some("missed"),
            _ if own.len() > count => Some("noisy"),
            _ if !hits.iter().any(|hit| self.is_in_place(hit)) => Some("misplaced"),
            "block" if done.code != 1 || review["verdict"] != "block" => Some("wrong verdict"),
            _ => None,
        }
    }

    fn is_in_place(&self, finding: &Value) -> bool {
        let line = finding["line"].as_u64().unwrap();
        finding["path"] == self.path && (self.line.is_empty() || self.line.contains(&line))
    }
}

fn leaks(secret: &str, shown: &str) -> bool {
    (0..(secret.len() + 1).saturating_sub(LEAK))
        .any(|start| shown.contains(&secret[start..start + LEAK]))
}
