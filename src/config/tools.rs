//! The keys of `checks` and `reviewer`.

use std::time::Duration;

use serde::Deserialize;

use super::Config;
use super::values::{FromKeys, FromText, Glob, List, Text, choose};
use crate::base::finding::Level;
use crate::base::globs::Globs;
use crate::base::limits;
use crate::change::{ChangeSet, FileChange};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CheckKeys {
    id: Text<String>,
    run: Text<String>,
    paths: Option<List<Glob>>,
    level: Option<Text<Option<Level>>>,
    timeout: Option<Text<Duration>>,
    kind: Option<Text<Kind>>,
    baseline: Option<Text<Copies>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReviewerKeys {
    run: Text<String>,
    criteria: List<String>,
    paths: Option<List<Glob>>,
    level: Option<Text<Option<Level>>>,
    timeout: Option<Text<Duration>>,
}

fn tool(
    id: String,
    run: Text<String>,
    paths: Option<List<Glob>>,
    level: Option<Text<Option<Level>>>,
    timeout: Option<Text<Duration>>,
) -> Result<Tool, String> {
    Ok(Tool {
        id,
        run: run.0,
        paths: paths.map(|paths| paths.globs()).transpose()?,
        level: level.map_or(Some(Level::Block), |level| level.0),
        timeout: timeout.map_or(limits::TOOL_TIME, |timeout| timeout.0),
    })
}

impl FromKeys for Check {
    const EXPECTED: &str = "a mapping with `id` and `run`";
    type Keys = CheckKeys;

    fn from_keys(keys: CheckKeys) -> Result<Self, String> {
        let tool = tool(keys.id.0, keys.run, keys.paths, keys.level, keys.timeout)?;
        Ok(Self {
            tool,
            kind: keys.kind.map(|kind| kind.0),
            copies: keys.baseline.is_some_and(|it| it.0.0),
        })
    }
}

impl FromKeys for Reviewer {
    const EXPECTED: &str = "a mapping with `run` and `criteria`";
    type Keys = ReviewerKeys;

    fn from_keys(keys: ReviewerKeys) -> Result<Self, String> {
        if keys.criteria.0.is_empty() {
            return Err("`criteria` is empty; list what the reviewer is to look for".to_owned());
        }
        Ok(Self {
            tool: tool(
                REVIEWER_ID.to_owned(),
                keys.run,
                keys.paths,
                keys.level,
                keys.timeout,
            )?,
            criteria: keys.criteria.0,
        })
    }
}

impl FromText for Duration {
    const EXPECTED: &str = "a number of seconds";
    fn from_text(text: &str) -> Result<Self, String> {
        let longest = limits::LONGEST_TOOL_TIME.as_secs();
        let seconds = text
            .trim()
            .trim_end_matches('s')
            .trim()
            .parse()
            .ok()
            .filter(|it| (1..=longest).contains(it));
        seconds.map(Self::from_secs).ok_or_else(|| {
            format!("`{text}` is no timeout; write a number of seconds from 1 to {longest}")
        })
    }
}

impl FromText for Kind {
    const EXPECTED: &str = "`diagnostics` or `pass-or-fail`";
    fn from_text(text: &str) -> Result<Self, String> {
        choose(
            "kind",
            text,
            &[
                ("diagnostics", Self::Diagnostics),
                ("pass-or-fail", Self::PassOrFail),
            ],
        )
    }
}

#[derive(Clone, Copy)]
struct Copies(bool);

impl FromText for Copies {
    const EXPECTED: &str = "`recorded` or `copy`";
    fn from_text(text: &str) -> Result<Self, String> {
        choose(
            "baseline",
            text,
            &[("recorded", Self(false)), ("copy", Self(true))],
        )
    }
}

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

pub const REVIEWER_ID: &str = "reviewer";
