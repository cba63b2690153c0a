//! The keys of `.stopgate.yml`. The schema for editors is derived from them, and their comments
//! are its descriptions.

use std::collections::HashMap;

use anyhow::Result;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Value, json};

use super::reviewer::reviewer_schema;
use super::tools::{Entries, entries_schema};
use super::values::{FromKeys, FromText, Glob, List, Mapping, Switch, Text};
use super::{DEFAULT_REWORKS, Reviewer, Setting};
use crate::rules;
use crate::rules::criteria::Criterion;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "keys such as `rules:` and `exclude:`"
)]
#[schemars(title = ".stopgate.yml", extend("type" = ["object", "null"]))]
pub struct File {
    /// Other config files, from this one's folder. They are read first, and this one wins.
    #[serde(rename = "extends")]
    _followed_by_the_chain: List<String>,
    /// How often one turn may be blocked.
    #[schemars(extend("default" = DEFAULT_REWORKS))]
    pub max_reworks: Option<Text<u32>>,
    /// How many seconds a stop waits for its checks. By default that is 2 in interactive Claude Code, and
    /// as long as they take anywhere else.
    pub wait: Option<Text<u32>>,
    /// Files that are never reviewed, in gitignore's syntax.
    pub exclude: List<Glob>,
    /// The settings of rules, criteria and checks, by their ids.
    #[schemars(schema_with = "settings_schema")]
    pub rules: Option<HashMap<String, Mapping<Setting>>>,
    /// The project's own rules.
    pub criteria: Option<Vec<Mapping<Criterion>>>,
    /// The project's own tools. `auto` stands for those that are detected.
    #[schemars(schema_with = "entries_schema")]
    pub checks: Entries,
    /// A model that reads the change: `claude`, `codex`, or a command of your own.
    #[schemars(schema_with = "reviewer_schema")]
    pub reviewer: Option<Mapping<Reviewer>>,
}

pub fn schema() -> Value {
    schemars::schema_for!(File).to_value()
}

/// Names each built-in rule, so that an editor can offer and describe it.
fn settings_schema(generator: &mut SchemaGenerator) -> Schema {
    let mut properties = serde_json::Map::new();
    for rule in rules::ALL {
        let setting =
            json!({"description": rule.summary, "$ref": "#/properties/rules/additionalProperties"});
        properties.insert(rule.id.to_owned(), setting);
    }
    let setting = json!({"anyOf": [Switch::schema(), SettingKeys::json_schema(generator)]});
    json_schema!({"type": ["object", "null"], "properties": properties, "additionalProperties": setting})
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SettingKeys {
    level: Option<Text<Switch>>,
    /// Files that it skips.
    #[serde(default)]
    exclude: List<Glob>,
}

impl FromKeys for Setting {
    const EXPECTED: &str =
        "`block`, `once`, `warn`, `off`, or a mapping with `level` and `exclude`";
    type Keys = SettingKeys;

    fn from_keys(keys: SettingKeys) -> Result<Self> {
        Ok(Self {
            level: keys.level.map(Text::value),
            exclude: keys.exclude.globs()?,
        })
    }

    fn from_scalar(text: &str) -> Result<Self> {
        Ok(Self {
            level: Some(Switch::from_text(text)?),
            ..Self::default()
        })
    }
}
