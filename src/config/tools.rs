//! The commands of a config, and the keys of `checks`.

use std::fmt;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use schemars::SchemaGenerator;
use schemars::{JsonSchema, Schema, json_schema};
use serde::Deserialize;
use serde::Deserializer;
use serde::de::{self, SeqAccess, Visitor};
use serde_json::json;

use super::Config;
use super::values::{Choice, FromKeys, FromText, Glob, List, Mapping, Switch, Text};
use crate::base::finding::Level;
use crate::base::globs::Globs;
use crate::base::{limits, path};
use crate::change::{ChangeSet, FileChange};

/// The checks that `auto` can detect. `rules` may name any of them.
pub const DETECTED_IDS: &str = "tsc vue-tsc svelte-check eslint biome oxlint prettier vitest jest \
    bun-test mypy pyright ty ruff ruff-format black pytest go-vet golangci-lint gofmt go-test \
    clippy rustfmt cargo-test shellcheck actionlint";
const AUTO: &str = "auto";

/// What a check and the reviewer have in common.
pub struct Tool {
    pub id: String,
    pub run: String,
    /// Only a command that the user wrote in their own config does not.
    pub needs_trust: bool,
    /// `None` switches it off.
    pub level: Option<Level>,
    pub once: bool,
    pub paths: Option<Globs>,
    pub timeout: Duration,
}

pub struct Check {
    pub tool: Tool,
    /// `None` leaves it to the command's name and its output.
    pub kind: Option<Kind>,
    pub baseline: Option<Baseline>,
    pub isolate: Option<bool>,
    /// The folder that it runs in, from the root.
    pub cwd: String,
}

/// What the config changes about a detected check.
pub struct Adjustment {
    pub id: String,
    pub isolate: Option<bool>,
    pub timeout: Option<Duration>,
}

/// An item of `checks`.
pub enum Entry {
    Auto,
    Own(Box<Check>),
    Adjusted(Adjustment),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Diagnostics,
    Format,
    PassOrFail,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Baseline {
    Recorded,
    Copy,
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
    /// A shell command, run after `stopgate trust`. Without it, `id` names a detected check to adjust.
    run: Option<Text<String>>,
    /// The folder that it runs in, from the repository's root.
    cwd: Option<Text<Folder>>,
    /// It runs when one of these files changes; any file by default.
    paths: Option<List<Glob>>,
    level: Option<Text<Switch>>,
    /// In seconds.
    timeout: Option<Text<Duration>>,
    /// How its result is read; guessed by default.
    kind: Option<Text<Kind>>,
    /// With `recorded`, it never runs on the project without the change.
    baseline: Option<Text<Baseline>>,
    /// Whether it is kept from your files and services. By default only detected checks are.
    isolate: Option<bool>,
}

impl CheckKeys {
    fn adjustment(self) -> Result<Adjustment> {
        let id = self.id.value();
        ensure!(
            DETECTED_IDS.split(' ').any(|known| known == id),
            "the check `{id}` has no `run`, and is not one that can be detected; give it a command"
        );
        let needs_run = self.cwd.is_some()
            || self.paths.is_some()
            || self.level.is_some()
            || self.kind.is_some()
            || self.baseline.is_some();
        ensure!(
            !needs_run,
            "without `run`, the check `{id}` takes only `isolate` and `timeout`"
        );
        Ok(Adjustment {
            id,
            isolate: self.isolate,
            timeout: self.timeout.map(Text::value),
        })
    }
}

impl FromKeys for Entry {
    const EXPECTED: &str = "`auto`, or a mapping with `id` and `run`";
    type Keys = CheckKeys;

    fn from_keys(mut keys: CheckKeys) -> Result<Self> {
        let Some(run) = keys.run.take() else {
            return keys.adjustment().map(Self::Adjusted);
        };
        let tool = Tool {
            id: keys.id.value(),
            run: run.value(),
            needs_trust: true,
            once: Switch::is_once(&keys.level),
            level: Switch::level_or_block(keys.level),
            paths: keys.paths.map(|paths| paths.globs()).transpose()?,
            timeout: keys.timeout.map_or(limits::TOOL_TIME, Text::value),
        };
        Ok(Self::Own(Box::new(Check {
            tool,
            kind: keys.kind.map(Text::value),
            baseline: keys.baseline.map(Text::value),
            isolate: keys.isolate,
            cwd: keys.cwd.map_or(String::new(), |folder| folder.value().0),
        })))
    }

    fn from_scalar(text: &str) -> Result<Self> {
        ensure!(text == AUTO, "found `{text}`, expected {}", Self::EXPECTED);
        Ok(Self::Auto)
    }
}

/// The value of `checks`: a list, or `auto` alone.
#[derive(Default)]
pub struct Entries(pub Vec<Entry>);

impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        value.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Entries {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("`auto`, or a list of checks")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        let entry = Entry::from_scalar(text).map_err(E::custom)?;
        Ok(Self(vec![entry]))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(entry) = items.next_element::<Mapping<Entry>>()? {
            self.0.push(entry.value());
        }
        Ok(self)
    }
}

pub fn entries_schema(generator: &mut SchemaGenerator) -> Schema {
    let item = json!({"anyOf": [{"const": AUTO}, CheckKeys::json_schema(generator)]});
    json_schema!({"anyOf": [{"const": AUTO}, {"type": "array", "items": item}, {"type": "null"}]})
}

struct Folder(String);

impl FromText for Folder {
    fn expected() -> String {
        "a folder such as packages/app".to_owned()
    }

    fn from_text(text: &str) -> Result<Self> {
        match path::resolve("", text).filter(|_| !text.starts_with('/')) {
            Some(folder) => Ok(Self(folder)),
            None => bail!("`{text}` is outside the repository; give a folder from its root"),
        }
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
        ("format", Self::Format),
        ("pass-or-fail", Self::PassOrFail),
    ];
}

impl Choice for Baseline {
    const NOUN: &str = "baseline";
    const CHOICES: &[(&str, Self)] = &[("recorded", Self::Recorded), ("copy", Self::Copy)];
}
