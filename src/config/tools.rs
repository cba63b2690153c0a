//! The commands of a config, and the keys of `checks`.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use schemars::SchemaGenerator;
use schemars::{JsonSchema, Schema, json_schema};
use serde::Deserialize;
use serde::Deserializer;
use serde::de::{self, SeqAccess, Visitor};
use serde_json::json;

use super::values::{Choice, FromKeys, FromText, Glob, List, Mapping, Switch, Text};
use super::{Config, Format};
use crate::base::ascii::re;
use crate::base::finding::Level;
use crate::base::globs::Globs;
use crate::base::show::closest;
use crate::base::{limits, path};
use crate::change::{ChangeSet, FileChange};

/// The ids of the tools that `auto` can detect, from the names of their data files.
pub const DETECTED_IDS: &str = env!("STOPGATE_TOOLS");
/// The id of a detected command that is no known tool starts with this.
pub const TASK_PREFIX: &str = "task-";
const AUTO: &str = "auto";

/// What a check and the reviewer have in common.
pub struct Tool {
    pub id: String,
    pub run: String,
    /// Every command needs approval, except one that the user wrote in their own config.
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
    pub format: Option<Format>,
    /// A file, a folder or a glob, from `cwd`, of the reports that the command writes.
    pub report: Option<String>,
}

/// What the config changes about a detected check.
pub struct Adjustment {
    pub id: String,
    pub isolate: Option<bool>,
    pub timeout: Option<Duration>,
    pub variables: BTreeMap<String, String>,
    pub arguments: Vec<String>,
    pub paths: Option<Globs>,
    pub scope: Option<Scope>,
    pub(super) level: Option<Switch>,
}

/// An item of `checks`.
pub enum Entry {
    Auto,
    Own(Box<Check>),
    Adjusted(Box<Adjustment>),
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

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Whole,
    Related,
}

pub fn is_detectable(id: &str) -> bool {
    id.starts_with(TASK_PREFIX) || DETECTED_IDS.split(' ').any(|known| known == id)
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
    /// The reader for its output.
    format: Option<Text<Format>>,
    /// A file, a folder or a glob, from `cwd`, of the JUnit XML that it writes.
    report: Option<Text<String>>,
    /// For a detected check: further variables.
    env: Option<BTreeMap<String, Text<String>>>,
    /// For a detected check: further arguments.
    args: Option<List<String>>,
    /// For a detected check: whether all of it runs, or only the part that a change is related to.
    scope: Option<Text<Scope>>,
}

impl CheckKeys {
    fn adjustment(self) -> Result<Adjustment> {
        let id = self.id.value();
        ensure!(
            is_detectable(&id),
            "the check `{id}` has no `run`, and is not one that can be detected; give it a command, or correct its id{}",
            closest(&id, DETECTED_IDS.split(' '))
                .map_or(String::new(), |known| format!(" (did you mean `{known}`?)"))
        );
        let needs_run = self.cwd.is_some()
            || self.kind.is_some()
            || self.baseline.is_some()
            || self.format.is_some()
            || self.report.is_some();
        ensure!(
            !needs_run,
            "without `run`, the check `{id}` takes only `timeout`, `env`, `args`, `paths`, `scope`, `isolate` and `level`"
        );
        let mut variables = BTreeMap::new();
        for (name, value) in self.env.into_iter().flatten() {
            ensure!(
                re!(r"^[A-Za-z_]\w*$").is_match(&name),
                "`{name}` is no name of a variable; use letters, digits and `_`"
            );
            variables.insert(name, value.value());
        }
        Ok(Adjustment {
            id,
            isolate: self.isolate,
            timeout: self.timeout.map(Text::value),
            variables,
            arguments: self.args.unwrap_or_default().items,
            paths: self.paths.map(|paths| paths.globs()).transpose()?,
            scope: self.scope.map(Text::value),
            level: self.level.map(Text::value),
        })
    }
}

impl FromKeys for Entry {
    const EXPECTED: &str = "`auto`, or a mapping with `id` and `run`";
    type Keys = CheckKeys;

    fn from_keys(mut keys: CheckKeys) -> Result<Self> {
        let Some(run) = keys.run.take() else {
            return keys.adjustment().map(|own| Self::Adjusted(Box::new(own)));
        };
        ensure!(
            keys.env.is_none() && keys.args.is_none() && keys.scope.is_none(),
            "`env`, `args` and `scope` are for a detected check; beside `run`, write them into the command"
        );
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
            format: keys.format.map(Text::value),
            report: keys.report.map(Text::value),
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

impl Choice for Scope {
    const NOUN: &str = "scope";
    const CHOICES: &[(&str, Self)] = &[("whole", Self::Whole), ("related", Self::Related)];
}

impl Choice for Baseline {
    const NOUN: &str = "baseline";
    const CHOICES: &[(&str, Self)] = &[("recorded", Self::Recorded), ("copy", Self::Copy)];
}
