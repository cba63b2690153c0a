//! `.stopgate.yml` and `STOPGATE_MODE`, as checked values.

mod errors;
mod file;
mod schema;
mod tools;
mod values;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, bail};

pub use errors::ConfigError;
pub use schema::schema;
pub use tools::{Check, Kind, REVIEWER_ID, Reviewer, Tool};

use crate::base::CONFIG_NAMES;
use crate::base::content::Content;
use crate::base::finding::Level;
use crate::base::globs::Globs;
use crate::rules::criteria::Criterion;

const DEFAULT_REWORKS: u32 = 3;

pub struct Config {
    pub max_reworks: u32,
    pub exclude: Globs,
    rules: HashMap<String, Setting>,
    pub criteria: Vec<Criterion>,
    pub checks: Vec<Check>,
    pub reviewer: Option<Reviewer>,
}

#[derive(Default)]
struct Setting {
    /// `Some(None)` is `off`.
    level: Option<Option<Level>>,
    exclude: Globs,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            max_reworks: DEFAULT_REWORKS,
            exclude: Globs::default(),
            rules: HashMap::new(),
            criteria: Vec::new(),
            checks: Vec::new(),
            reviewer: None,
        }
    }
}

impl Config {
    /// The config of the first of [`CONFIG_NAMES`] that `read` finds, or else the defaults.
    pub fn load(read: impl Fn(&str) -> Content) -> Result<Self, ConfigError> {
        for name in CONFIG_NAMES {
            match read(name) {
                Content::Absent => {}
                Content::Bytes(bytes) => {
                    return file::parse(name, &crate::base::text::decode(&bytes));
                }
                Content::Unreadable(problem) => {
                    return Err(ConfigError {
                        file: name.to_owned(),
                        line: 1,
                        problem: problem.to_string(),
                    });
                }
            }
        }
        Ok(Self::default())
    }

    pub fn on_disk(root: &Path) -> Result<Self, ConfigError> {
        Self::load(|name| crate::base::disk::read_through_link(&root.join(name)))
    }

    /// Everything that runs a command.
    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.checks
            .iter()
            .map(|check| &check.tool)
            .chain(self.reviewer.iter().map(|reviewer| &reviewer.tool))
    }

    /// Whether `path` is reviewed at all. No `exclude` hides the gate's own files.
    pub fn covers(&self, path: &str) -> bool {
        !self.exclude.matches(path) || crate::rules::gate_changed::watches(path)
    }

    pub fn is_off(&self, rule: &str) -> bool {
        self.rules
            .get(rule)
            .is_some_and(|setting| setting.level == Some(None))
    }

    /// The level of a hit, or `None` when it is not to be reported. `block` raises the warnings of
    /// a rule that never blocks by itself; a rule's weaker evidence still only warns.
    pub fn level(&self, rule: &str, path: &str, own: Level, can_block: bool) -> Option<Level> {
        let Some(setting) = self.rules.get(rule) else {
            return Some(own);
        };
        match setting.level {
            _ if setting.exclude.matches(path) => None,
            Some(Some(Level::Block)) if can_block => Some(own),
            Some(level) => level,
            None => Some(own),
        }
    }
}

/// The name of the config that is on disk.
pub fn name_in(root: &Path) -> Option<&'static str> {
    CONFIG_NAMES
        .into_iter()
        .find(|name| root.join(name).exists())
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Block,
    Warn,
    Off,
}

impl Mode {
    pub fn from_environment() -> Result<Self> {
        let value = std::env::var_os("STOPGATE_MODE").unwrap_or_default();
        match value.to_string_lossy().trim().to_lowercase().as_str() {
            "" | "block" | "on" => Ok(Self::Block),
            "warn" => Ok(Self::Warn),
            "off" => Ok(Self::Off),
            other => {
                bail!("STOPGATE_MODE is `{other}`; set it to `block`, `warn` or `off`, or unset it")
            }
        }
    }
}
