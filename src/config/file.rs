//! The keys of `.stopgate.yml`.

use std::collections::HashMap;

use serde::Deserialize;

use super::values::{FromKeys, FromText, Glob, List, Mapping, Text};
use super::{Check, Config, ConfigError, DEFAULT_REWORKS, REVIEWER_ID, Reviewer, Setting};
use crate::base::finding::Level;
use crate::base::show::suggestion;
use crate::change::Status;
use crate::lang::pattern::Pattern;
use crate::lang::{Language, Region, Source};
use crate::rules;
use crate::rules::criteria::{Criterion, Test};

#[derive(Default, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "keys such as `rules:` and `exclude:`"
)]
struct File {
    max_reworks: Option<Text<u32>>,
    exclude: List<Glob>,
    rules: Option<HashMap<String, Mapping<Setting>>>,
    criteria: Option<Vec<Mapping<Criterion>>>,
    checks: Option<Vec<Mapping<Check>>>,
    reviewer: Option<Mapping<Reviewer>>,
}

pub fn parse(name: &str, text: &str) -> Result<Config, ConfigError> {
    let source = Source::in_language(name, Language::Yaml, text.to_owned());
    let error = |line, problem| ConfigError {
        file: name.to_owned(),
        line,
        problem,
    };
    let file: Option<File> =
        serde_yaml::from_str(text).map_err(|cause| ConfigError::from_yaml(name, &cause))?;
    let file = file.unwrap_or_default();
    if let Some(twice) = source.facts().duplicates.first() {
        return Err(error(
            twice.line,
            format!(
                "`{}` is also set on line {}; keep one",
                twice.name, twice.first_line
            ),
        ));
    }
    let config = Config {
        max_reworks: file.max_reworks.map_or(DEFAULT_REWORKS, |number| number.0),
        exclude: file.exclude.globs().map_err(|problem| error(1, problem))?,
        rules: file
            .rules
            .into_iter()
            .flatten()
            .map(|(id, setting)| (id, setting.0))
            .collect(),
        criteria: file
            .criteria
            .into_iter()
            .flatten()
            .map(|criterion| criterion.0)
            .collect(),
        checks: file
            .checks
            .into_iter()
            .flatten()
            .map(|check| check.0)
            .collect(),
        reviewer: file.reviewer.map(|reviewer| reviewer.0),
    };

    // Ids are checked against each other, so their lines are looked up afterwards.
    let lines_with = |id: &str| {
        let names_it = |line| {
            let code = source.without(source.line_range(line), &[Region::Comment]);
            code.split(|c: char| c.is_whitespace() || "\"':,{}".contains(c))
                .any(|word| word == id)
        };
        (1..=source.line_count())
            .filter(|&line| names_it(line))
            .collect::<Vec<_>>()
    };
    let mut ids: Vec<&str> = rules::ALL
        .iter()
        .map(|rule| rule.id)
        .chain([REVIEWER_ID])
        .collect();
    for id in config
        .criteria
        .iter()
        .map(|criterion| criterion.id.as_str())
        .chain(config.checks.iter().map(|check| check.tool.id.as_str()))
    {
        if ids.contains(&id) {
            let line = lines_with(id)
                .into_iter()
                .rfind(|&line| source.line(line).contains("id"))
                .unwrap_or(1);
            return Err(error(
                line,
                format!("the id `{id}` is taken; choose another"),
            ));
        }
        ids.push(id);
    }
    let unknown = config.rules.keys().filter(|id| !ids.contains(&id.as_str()));
    match unknown
        .map(|id| (lines_with(id).first().copied().unwrap_or(1), id))
        .min()
    {
        Some((line, id)) => Err(error(
            line,
            format!("unknown rule `{id}`; {}", suggestion(id, ids)),
        )),
        None => Ok(config),
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SettingKeys {
    level: Option<Text<Option<Level>>>,
    #[serde(default)]
    exclude: List<Glob>,
}

impl FromKeys for Setting {
    const EXPECTED: &str = "`block`, `warn`, `off`, or a mapping with `level` and `exclude`";
    type Keys = SettingKeys;

    fn from_keys(keys: SettingKeys) -> Result<Self, String> {
        Ok(Self {
            level: keys.level.map(|level| level.0),
            exclude: keys.exclude.globs()?,
        })
    }

    fn from_scalar(text: &str) -> Result<Self, String> {
        Ok(Self {
            level: Some(FromText::from_text(text)?),
            ..Self::default()
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CriterionKeys {
    id: Text<String>,
    level: Option<Text<Option<Level>>>,
    paths: Option<List<Glob>>,
    #[serde(default)]
    exclude: List<Glob>,
    language: Option<Text<Language>>,
    regex: Option<Text<regex::Regex>>,
    #[serde(rename = "in")]
    region: Option<Text<Region>>,
    pattern: Option<Text<String>>,
    forbid: Option<List<Status>>,
    message: Option<Text<String>>,
}

impl FromKeys for Criterion {
    const EXPECTED: &str = "a mapping with `id` and one of `regex`, `pattern` and `forbid`";
    type Keys = CriterionKeys;

    fn from_keys(keys: CriterionKeys) -> Result<Self, String> {
        let language = keys.language.map(|language| language.0);
        let test = match (keys.regex, keys.pattern, keys.forbid) {
            (Some(regex), None, None) => Test::Regex(regex.0, keys.region.map(|region| region.0)),
            (None, ..) if keys.region.is_some() => {
                return Err("`in` narrows a `regex`; add one, or remove `in`".to_owned());
            }
            (None, Some(pattern), None) => {
                let language = language
                    .ok_or("`pattern` needs a language; add one, such as `language: python`")?;
                Test::Pattern(Pattern::new(language, pattern.0.trim()).map_err(|cause| {
                    format!(
                        "bad pattern `{}`: {cause}; write one piece of valid code, with `$NAME` or `$$$` for its holes",
                        pattern.0.trim()
                    )
                })?)
            }
            (None, None, Some(_)) if keys.paths.is_none() => {
                return Err("`forbid` needs files; add `paths`".to_owned());
            }
            (None, None, Some(actions)) => Test::Forbid(actions.0),
            _ => return Err("give it exactly one of `regex`, `pattern` and `forbid`".to_owned()),
        };
        Ok(Self {
            id: keys.id.0,
            level: keys.level.map_or(Some(Level::Block), |level| level.0),
            paths: keys.paths.map(|paths| paths.globs()).transpose()?,
            exclude: keys.exclude.globs()?,
            language,
            test,
            message: keys.message.map(|message| message.0),
        })
    }
}
