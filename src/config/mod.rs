//! `.stopgate.yml` and `STOPGATE_MODE`, as checked values.

mod criteria;
mod errors;
mod file;
mod format;
mod layers;
mod reviewer;
mod tools;
mod values;

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};

pub use errors::ConfigError;
pub use file::schema;
pub use format::Format;
pub use reviewer::{Model, REVIEWER_ID, ReadyMade, Reviewer};
pub use tools::{Adjustment, Baseline, Check, Kind, Scope, TASK_PREFIX, Tool};

use self::values::Switch;
use crate::base::finding::Level;
use crate::base::globs::Globs;
use crate::change::config_chain::ConfigChain;
use crate::change::gate_files::is_gate_file;
use crate::rules::criteria::Criterion;
use crate::rules::{self, Rule};

const DEFAULT_REWORKS: u32 = 3;

pub struct Config {
    pub max_reworks: u32,
    /// How long a stop waits for its checks, if the config says so.
    pub wait: Option<Duration>,
    pub exclude: Globs,
    rules: HashMap<String, Setting>,
    pub criteria: Vec<Criterion>,
    pub checks: Vec<Check>,
    pub adjustments: Vec<Adjustment>,
    /// `checks` has `auto`.
    pub detects: bool,
    pub reviewer: Option<Reviewer>,
}

/// What the config says about one rule, criterion or check.
#[derive(Default)]
struct Setting {
    level: Option<Switch>,
    exclude: Globs,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            max_reworks: DEFAULT_REWORKS,
            wait: None,
            exclude: Globs::default(),
            rules: HashMap::new(),
            criteria: Vec::new(),
            checks: Vec::new(),
            adjustments: Vec::new(),
            detects: false,
            reviewer: None,
        }
    }
}

impl Config {
    /// Without a config file, this gives the defaults.
    pub fn parse(chain: &ConfigChain) -> Result<Self, ConfigError> {
        layers::parse(chain)
    }

    pub fn on_disk(root: &Path) -> Result<Self, ConfigError> {
        Self::parse(&ConfigChain::on_disk(root))
    }

    /// `rules` may give a level to a criterion or a command that has `level: off`.
    fn switch_on_by_settings(&mut self) {
        let level_of = |id: &str| self.rules.get(id)?.level?.level();
        for criterion in &mut self.criteria {
            criterion.level = criterion.level.or(level_of(&criterion.id));
        }
        for check in &mut self.checks {
            check.tool.level = check.tool.level.or(level_of(&check.tool.id));
        }
    }

    pub fn adjustment(&self, id: &str) -> Option<&Adjustment> {
        self.adjustments.iter().find(|own| own.id == id)
    }

    pub fn ready_made(&self) -> Option<&ReadyMade> {
        let reviewer = self
            .reviewer
            .as_ref()
            .filter(|own| own.tool.level.is_some());
        reviewer?.ready_made.as_ref()
    }

    /// Everything that runs a command.
    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        let checks = self.checks.iter().map(|check| &check.tool);
        let reviewer = self.reviewer.as_ref().map(|reviewer| &reviewer.tool);
        checks.chain(reviewer.filter(|tool| tool.level.is_some()))
    }

    /// Whether `path` is reviewed at all. No `exclude` hides the gate's own files.
    pub fn covers(&self, path: &str) -> bool {
        !self.exclude.matches(path) || is_gate_file(path)
    }

    /// The ids of the config's own criteria, checks and reviewer.
    pub fn own_ids(&self) -> impl Iterator<Item = &str> {
        let criteria = self.criteria.iter().map(|criterion| criterion.id.as_str());
        criteria.chain(self.tools().map(|tool| tool.id.as_str()))
    }

    /// Whether one of its own criteria or checks has this id, which then wins over a built-in rule.
    pub fn defines(&self, id: &str) -> bool {
        self.own_ids().any(|own| own == id)
    }

    /// The built-in rule with this id, unless the config has taken the id.
    pub fn built_in(&self, id: &str) -> Option<&'static Rule> {
        rules::find(id).filter(|_| !self.defines(id))
    }

    /// The lists of globs that should match existing files, each with the key or the id that has it.
    pub fn globs(&self) -> Vec<(&str, &Globs)> {
        let mut lists = vec![("exclude", &self.exclude)];
        for (id, setting) in &self.rules {
            lists.push((id, &setting.exclude));
        }
        for criterion in self.criteria.iter().filter(|own| !own.forbids_creation()) {
            for globs in criterion.paths.iter().chain([&criterion.exclude]) {
                lists.push((&criterion.id, globs));
            }
        }
        for tool in self.tools() {
            lists.extend(tool.paths.iter().map(|globs| (tool.id.as_str(), globs)));
        }
        lists.sort_by_key(|&(owner, _)| owner);
        lists
    }

    pub fn sets_level(&self, id: &str) -> bool {
        self.rules
            .get(id)
            .is_some_and(|setting| setting.level.is_some())
    }

    pub fn blocks_once(&self, id: &str) -> bool {
        match self.rules.get(id).and_then(|setting| setting.level) {
            Some(level) => level == Switch::Once,
            None => {
                self.criteria.iter().any(|own| own.id == id && own.once)
                    || self.tools().any(|own| own.id == id && own.once)
            }
        }
    }

    pub fn is_off(&self, id: &str) -> bool {
        self.rules
            .get(id)
            .is_some_and(|setting| setting.level == Some(Switch::Off))
    }

    /// The level of a hit, or `None` when it is not to be reported. `block` raises the warnings of
    /// a rule that never blocks by itself; a rule's weaker evidence still only warns.
    pub fn level(&self, id: &str, path: &str, own: Level, keeps_own_level: bool) -> Option<Level> {
        let Some(setting) = self.rules.get(id) else {
            return Some(own);
        };
        match setting.level {
            _ if setting.exclude.matches(path) => None,
            Some(Switch::On(Level::Block) | Switch::Once) if keeps_own_level => Some(own),
            Some(switch) => switch.level(),
            None => Some(own),
        }
    }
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
