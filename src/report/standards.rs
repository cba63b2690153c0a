//! A project's own criteria, checks and reviewer, explained as the rules are.

use serde_json::{Map, Value, json};

use super::text::STRONG;
use crate::base::finding::Level;
use crate::base::secrets::redact_excerpt;
use crate::base::show::printable;
use crate::config::{Check, Config, Reviewer, Tool};
use crate::review::bending;
use crate::rules::criteria::{Criterion, Matcher};

pub struct Explanation<'a> {
    id: &'a str,
    level: &'static str,
    once: bool,
    summary: String,
    /// The details, each with its heading.
    details: Vec<(&'static str, String)>,
}

impl<'a> Explanation<'a> {
    fn new(id: &'a str, own: Option<Level>, config: &Config, summary: &str) -> Self {
        Self {
            id,
            level: match own.and_then(|own| config.level(id, "", own, false)) {
                Some(Level::Block) => "block",
                Some(Level::Warn) => "warn",
                None => "off",
            },
            once: config.blocks_once(id),
            summary: redact_excerpt(summary.trim()).into_owned(),
            details: Vec::new(),
        }
    }

    pub fn own(id: &str, config: &'a Config) -> Option<Self> {
        if let Some(criterion) = config.criteria.iter().find(|own| own.id == id) {
            return Some(Self::criterion(criterion, config));
        }
        if let Some(check) = config.checks.iter().find(|own| own.tool.id == id) {
            return Some(Self::check(check, config));
        }
        let reviewer = config.reviewer.as_ref().filter(|own| own.tool.id == id)?;
        Some(Self::reviewer(reviewer, config))
    }

    pub fn detected(id: &'a str, command: &str, config: &Config) -> Self {
        let summary = "stopgate runs this tool in projects that use it. Only a new failure counts, and a failing test blocks once.";
        let mut explained = Self::new(id, Some(Level::Block), config, summary);
        explained.add(
            "Runs",
            &format!("the project's own command, or else {command}"),
        );
        explained
    }

    /// The warnings about a rework have no rule of their own, and no level in the config.
    pub fn rework() -> Self {
        let summary = "A check that blocked passes after the rework, but the rework changed the test, \
            its data or its snapshot, special-cased its input, or suppressed the diagnostic. \
            If the test no longer runs at all, that blocks once.";
        Self {
            id: bending::ID,
            level: "warn",
            once: false,
            summary: summary.to_owned(),
            details: Vec::new(),
        }
    }

    fn criterion(criterion: &'a Criterion, config: &Config) -> Self {
        let summary = criterion.message.as_deref();
        let summary = summary.unwrap_or("A criterion of this project.");
        let mut explained = Self::new(&criterion.id, criterion.level, config, summary);
        match &criterion.matcher {
            Matcher::Regex { regex, region } => {
                explained.add("Regex", regex.as_str());
                if let Some(region) = region {
                    explained.add("In", &format!("{region:?}").to_lowercase());
                }
            }
            Matcher::Pattern(pattern) => explained.add("Pattern", &pattern.text),
            Matcher::Forbid(actions) => {
                let words: Vec<_> = actions.iter().map(|action| action.word()).collect();
                explained.add("Forbids", &format!("files that are {}", words.join(" or ")));
            }
        }
        if let Some(language) = criterion.language {
            explained.add("Language", language.name);
        }
        if let Some(paths) = &criterion.paths {
            explained.add("Paths", &paths.patterns.join(", "));
        }
        explained.add("Skips", &criterion.exclude.patterns.join(", "));
        explained
    }

    fn check(check: &'a Check, config: &Config) -> Self {
        let summary = "A check of this project. Only a new failure counts.";
        let mut explained = Self::tool(&check.tool, config, summary);
        explained.add("In", &check.cwd);
        explained
    }

    fn reviewer(reviewer: &'a Reviewer, config: &Config) -> Self {
        let summary = "A model's review. Only a finding that quotes a line of the change counts.";
        let mut explained = Self::tool(&reviewer.tool, config, summary);
        if let Some(ready_made) = &reviewer.ready_made {
            explained.once = true;
            let files = ready_made.instructions.as_ref().map(|own| own.join(", "));
            explained.add(
                "Instructions",
                files.as_deref().unwrap_or("CLAUDE.md, AGENTS.md"),
            );
        }
        explained.add("Criteria", &reviewer.criteria.join(" "));
        explained
    }

    fn tool(tool: &'a Tool, config: &Config, summary: &str) -> Self {
        let mut explained = Self::new(&tool.id, tool.level, config, summary);
        explained.add("Runs", &tool.run);
        if let Some(paths) = &tool.paths {
            explained.add("Paths", &paths.patterns.join(", "));
        }
        explained.add("Timeout", &format!("{} s", tool.timeout.as_secs()));
        explained
    }

    fn add(&mut self, heading: &'static str, text: &str) {
        if !text.is_empty() {
            let text = redact_excerpt(text.trim()).into_owned();
            self.details.push((heading, text));
        }
    }

    fn marked_level(&self) -> &'static str {
        match self.level {
            "block" if self.once => "block †",
            level => level,
        }
    }

    pub fn text(&self) -> String {
        let (id, summary) = (printable(self.id), printable(&self.summary));
        let level = self.marked_level().replace('†', "once");
        let mut text =
            format!("{STRONG}{id}{STRONG:#}: {summary}\n\n{STRONG}Level:{STRONG:#} {level}\n");
        for (heading, detail) in &self.details {
            text += &format!("{STRONG}{heading}:{STRONG:#} {}\n", printable(detail));
        }
        text
    }

    pub fn json(&self) -> Value {
        let mut details = Map::new();
        for (heading, detail) in &self.details {
            details.insert(heading.to_lowercase(), json!(detail));
        }
        json!({
            "id": self.id,
            "level": self.level,
            "once": self.once,
            "summary": self.summary,
            "details": details,
        })
    }
}

/// What follows the list of the built-in rules.
pub fn list(config: &Config) -> String {
    let mut text = String::new();
    for explained in config
        .own_ids()
        .filter_map(|id| Explanation::own(id, config))
    {
        let (id, summary) = (printable(explained.id), printable(&explained.summary));
        let level = explained.marked_level();
        text += &format!("{STRONG}{id:<21}{STRONG:#} {level:<9} {summary}\n");
    }
    if text.is_empty() {
        return text;
    }
    format!("\nFrom the config:\n{text}")
}
