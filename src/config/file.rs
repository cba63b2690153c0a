//! The keys of `.stopgate.yml`. The schema for editors is derived from them, and their comments
//! are its descriptions.

use std::collections::HashMap;

use anyhow::Result;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Value, json};

use super::tools::{DETECTED_IDS, Entries, Entry, entries_schema};
use super::values::{FromKeys, FromText, Glob, List, Mapping, Switch, Text};
use super::{Config, ConfigError, DEFAULT_REWORKS, REVIEWER_ID, Reviewer, Setting};
use crate::base::show::suggestion;
use crate::lang::Source;
use crate::rules;
use crate::rules::criteria::Criterion;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "keys such as `rules:` and `exclude:`"
)]
#[schemars(title = ".stopgate.yml", extend("type" = ["object", "null"]))]
struct File {
    /// How often one turn may be blocked.
    #[schemars(extend("default" = DEFAULT_REWORKS))]
    max_reworks: Option<Text<u32>>,
    /// Files that are never reviewed, in gitignore's syntax.
    exclude: List<Glob>,
    /// The settings of rules, criteria and checks, by their ids.
    #[schemars(schema_with = "settings_schema")]
    rules: Option<HashMap<String, Mapping<Setting>>>,
    /// The project's own rules.
    criteria: Option<Vec<Mapping<Criterion>>>,
    /// The project's own tools. `auto` stands for those that are detected.
    #[schemars(schema_with = "entries_schema")]
    checks: Entries,
    /// A command that reads the diff, such as a model.
    reviewer: Option<Mapping<Reviewer>>,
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

pub fn parse(name: &str, text: &str) -> Result<Config, ConfigError> {
    let file: Option<File> =
        serde_yaml::from_str(text).map_err(|cause| ConfigError::from_yaml(name, &cause))?;
    let file = file.unwrap_or_default();
    let source = Source::new(name, text.as_bytes());
    if let Some(twice) = source.facts().duplicates.first() {
        let problem = format!(
            "`{}` is also set on line {}; keep one",
            twice.name, twice.first_line
        );
        return Err(ConfigError::new(name, twice.line, problem));
    }
    let (mut checks, mut detects) = (Vec::new(), false);
    for entry in file.checks.0 {
        match entry {
            Entry::Auto => detects = true,
            Entry::Own(check) => checks.push(*check),
        }
    }
    let config = Config {
        max_reworks: file.max_reworks.map_or(DEFAULT_REWORKS, Text::value),
        exclude: file
            .exclude
            .globs()
            .map_err(|problem| ConfigError::new(name, 1, problem))?,
        rules: file
            .rules
            .into_iter()
            .flatten()
            .map(|(id, setting)| (id, setting.value()))
            .collect(),
        criteria: file
            .criteria
            .into_iter()
            .flatten()
            .map(Mapping::value)
            .collect(),
        checks,
        detects,
        reviewer: file.reviewer.map(Mapping::value),
    };
    check_ids(&config, &source)?;
    Ok(config)
}

/// Ids are checked against each other, so their lines are looked up afterwards.
fn check_ids(config: &Config, source: &Source) -> Result<(), ConfigError> {
    let mut ids = vec![REVIEWER_ID];
    let criteria = config.criteria.iter().map(|criterion| &criterion.id);
    for id in criteria.chain(config.checks.iter().map(|check| &check.tool.id)) {
        if ids.contains(&id.as_str()) {
            let line = lines_naming(source, id).rfind(|&line| source.line(line).contains("id"));
            let problem = format!("the id `{id}` is taken; choose another");
            return Err(ConfigError::new(&source.path, line.unwrap_or(1), problem));
        }
        ids.push(id);
    }
    // A config's own id wins over a rule's, which a later release may have added.
    ids.extend(rules::ALL.iter().map(|rule| rule.id));
    ids.extend(DETECTED_IDS.split(' '));
    let unknown = config.rules.keys().filter(|id| !ids.contains(&id.as_str()));
    let Some((line, id)) = unknown
        .map(|id| (lines_naming(source, id).next().unwrap_or(1), id))
        .min()
    else {
        return Ok(());
    };
    Err(ConfigError::new(
        &source.path,
        line,
        format!("unknown rule `{id}`; {}", suggestion(id, ids)),
    ))
}

fn lines_naming(source: &Source, id: &str) -> impl DoubleEndedIterator<Item = usize> {
    (1..=source.line_count()).filter(move |&line| {
        let code = source.uncommented(source.line_range(line));
        code.split(|c: char| c.is_whitespace() || "\"':,{}".contains(c))
            .any(|word| word == id)
    })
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
