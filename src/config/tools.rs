//! The commands of a config, and the keys of `checks` and `reviewer`.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use schemars::{JsonSchema, Schema, json_schema};
use serde::Deserialize;

use super::Config;
use super::values::{Choice, FromKeys, FromText, Glob, List, Switch, Text};
use crate::base::finding::Level;
use crate::base::globs::Globs;
use crate::base::limits;
use crate::change::{ChangeSet, FileChange};

pub const REVIEWER_ID: &str = "reviewer";

/// What a check and the reviewer have in common.
pub struct Tool {
    pub id: String,
    pub run: String,
    /// `None` switches it off.
    pub level: Option<Level>,
    pub paths: Option<Globs>,
    pub timeout: Duration,
}

pub struct Check {
    pub tool: Tool,
    /// `None` leaves it to the command's name and its output.
    pub kind: Option<Kind>,
    /// It may also run on a copy of the project as it was before the change.
    pub copies: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Diagnostics,
    PassOrFail,
}

#[derive(Clone, Copy, PartialEq)]
enum Baseline {
    Recorded,
    Copy,
}

pub struct Reviewer {
    pub tool: Tool,
    pub criteria: Vec<String>,
}

impl Tool {
    pub fn covers(&self, path: &str, config: &Config) -> bool {
        self.paths.as_ref().is_none_or(|globs| globs.matches(path))
            && !config.exclude.matches(path)
            && self
                .level
                .is_some_and(|level| config.level(&self.id, path, level, false).is_some())
    }

    /// The changed files that it is for.
    pub fn files<'c>(&self, change: &'c ChangeSet, config: &Config) -> Vec<&'c FileChange> {
        let files = change.files.iter().filter(|file| !file.is_ignored);
        files
            .filter(|file| self.covers(&file.path, config) || self.covers(file.old_path(), config))
            .collect()
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckKeys {
    /// The name under which findings are reported.
    id: Text<String>,
    /// A shell command, run in the repository's root after `stopgate trust`.
    run: Text<String>,
    /// It runs when one of these files changes; any file by default.
    paths: Option<List<Glob>>,
    level: Option<Text<Switch>>,
    /// In seconds.
    timeout: Option<Text<Duration>>,
    /// How its result is read; guessed by default.
    kind: Option<Text<Kind>>,
    /// With `copy`, it may also run on a copy of the project before the change.
    baseline: Option<Text<Baseline>>,
}

impl FromKeys for Check {
    const EXPECTED: &str = "a mapping with `id` and `run`";
    type Keys = CheckKeys;

    fn from_keys(keys: CheckKeys) -> Result<Self> {
        let tool = Tool {
            id: keys.id.value(),
            run: keys.run.value(),
            level: Switch::level_or_block(keys.level),
            paths: keys.paths.map(|paths| paths.globs()).transpose()?,
            timeout: keys.timeout.map_or(limits::TOOL_TIME, Text::value),
        };
        Ok(Self {
            tool,
            kind: keys.kind.map(Text::value),
            copies: keys.baseline.map(Text::value) == Some(Baseline::Copy),
        })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReviewerKeys {
    /// A shell command that reads the request on stdin, run after `stopgate trust`.
    run: Text<String>,
    /// What the reviewer looks for.
    criteria: List<String>,
    /// It runs when one of these files changes; any file by default.
    paths: Option<List<Glob>>,
    level: Option<Text<Switch>>,
    /// In seconds.
    timeout: Option<Text<Duration>>,
}

impl FromKeys for Reviewer {
    const EXPECTED: &str = "a mapping with `run` and `criteria`";
    type Keys = ReviewerKeys;

    fn from_keys(keys: ReviewerKeys) -> Result<Self> {
        ensure!(
            !keys.criteria.items.is_empty(),
            "`criteria` is empty; list what the reviewer is to look for"
        );
        let tool = Tool {
            id: REVIEWER_ID.to_owned(),
            run: keys.run.value(),
            level: Switch::level_or_block(keys.level),
            paths: keys.paths.map(|paths| paths.globs()).transpose()?,
            timeout: keys.timeout.map_or(limits::TOOL_TIME, Text::value),
        };
        Ok(Self {
            tool,
            criteria: keys.criteria.items,
        })
    }
}

impl FromText for Duration {
    fn expected() -> String {
        "a number of seconds".to_owned()
    }

    fn from_text(text: &str) -> Result<Self> {
        let longest = limits::LONGEST_TOOL_TIME.as_secs();
        match text.trim().trim_end_matches('s').trim().parse() {
            Ok(seconds) if (1..=longest).contains(&seconds) => Ok(Self::from_secs(seconds)),
            _ => bail!("`{text}` is no timeout; write a number of seconds from 1 to {longest}"),
        }
    }

    fn schema() -> Schema {
        let (usual, longest) = (
            limits::TOOL_TIME.as_secs(),
            limits::LONGEST_TOOL_TIME.as_secs(),
        );
        json_schema!({"type": "integer", "minimum": 1, "maximum": longest, "default": usual})
    }
}

impl Choice for Kind {
    const NOUN: &str = "kind";
    const CHOICES: &[(&str, Self)] = &[
        ("diagnostics", Self::Diagnostics),
        ("pass-or-fail", Self::PassOrFail),
    ];
}

impl Choice for Baseline {
    const NOUN: &str = "baseline";
    const CHOICES: &[(&str, Self)] = &[("recorded", Self::Recorded), ("copy", Self::Copy)];
}
