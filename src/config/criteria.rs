//! The keys of a criterion.

use anyhow::{Context, Result, anyhow, bail};
use regex::Regex;
use schemars::{JsonSchema, Schema, json_schema};
use serde::Deserialize;

use super::values::{Choice, FromKeys, FromText, Glob, List, Switch, Text};
use crate::base::show::suggestion;
use crate::change::Status;
use crate::lang::pattern::Pattern;
use crate::lang::{Language, Region};
use crate::rules::criteria::{Criterion, Matcher};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("oneOf" = [
    {"required": ["regex"]},
    {"required": ["pattern", "language"]},
    {"required": ["forbid", "paths"]},
]))]
pub struct CriterionKeys {
    /// The name under which findings are reported.
    id: Text<String>,
    level: Option<Text<Switch>>,
    /// The files that it covers; all of them by default.
    paths: Option<List<Glob>>,
    /// Files that it does not cover.
    #[serde(default)]
    exclude: List<Glob>,
    language: Option<Text<&'static Language>>,
    /// A regular expression that added lines must not match.
    regex: Option<Text<Regex>>,
    /// Where a match of `regex` counts.
    #[serde(rename = "in")]
    region: Option<Text<Region>>,
    /// Code that must not be added, in ast-grep's pattern syntax.
    pattern: Option<Text<String>>,
    /// What must not happen to the files in `paths`.
    forbid: Option<List<Status>>,
    /// What the agent is told.
    message: Option<Text<String>>,
}

impl FromKeys for Criterion {
    const EXPECTED: &str = "a mapping with `id` and one of `regex`, `pattern` and `forbid`";
    type Keys = CriterionKeys;

    fn from_keys(keys: CriterionKeys) -> Result<Self> {
        let language = keys.language.map(Text::value);
        let region = keys.region.map(Text::value);
        let matcher = match (keys.regex, keys.pattern, keys.forbid) {
            (Some(regex), None, None) => Matcher::Regex {
                regex: regex.value(),
                region,
            },
            (None, ..) if region.is_some() => {
                bail!("`in` narrows a `regex`; add one, or remove `in`")
            }
            (None, Some(text), None) => Matcher::Pattern(pattern(language, text.value().trim())?),
            (None, None, Some(_)) if keys.paths.is_none() => {
                bail!("`forbid` needs files; add `paths`")
            }
            (None, None, Some(actions)) => Matcher::Forbid(actions.items),
            _ => bail!("give it exactly one of `regex`, `pattern` and `forbid`"),
        };
        Ok(Self {
            id: keys.id.value(),
            once: Switch::is_once(&keys.level),
            level: Switch::level_or_block(keys.level),
            paths: keys.paths.map(|paths| paths.globs()).transpose()?,
            exclude: keys.exclude.globs()?,
            language,
            matcher,
            message: keys.message.map(Text::value),
        })
    }
}

fn pattern(language: Option<&'static Language>, text: &str) -> Result<Pattern> {
    let language =
        language.context("`pattern` needs a language; add one, such as `language: python`")?;
    Pattern::new(language, text).map_err(|cause| {
        anyhow!("bad pattern `{text}`: {cause}; write one piece of valid code, with `$NAME` or `$$$` for its holes")
    })
}

impl Choice for Region {
    const NOUN: &str = "place";
    const CHOICES: &[(&str, Self)] = &[
        ("code", Self::Code),
        ("comment", Self::Comment),
        ("string", Self::String),
    ];
}

impl Choice for Status {
    const NOUN: &str = "action";
    const CHOICES: &[(&str, Self)] = &[
        ("create", Self::Created),
        ("modify", Self::Modified),
        ("delete", Self::Deleted),
    ];
}

fn language_names() -> Vec<&'static str> {
    Language::parsed().map(|language| language.name).collect()
}

impl FromText for &'static Language {
    fn expected() -> String {
        "a language".to_owned()
    }

    fn from_text(text: &str) -> Result<Self> {
        Language::named(text.trim()).with_context(|| {
            format!(
                "unknown language `{text}`; {}",
                suggestion(text, language_names())
            )
        })
    }

    fn schema() -> Schema {
        json_schema!({"type": "string", "examples": language_names()})
    }
}

impl FromText for Regex {
    fn expected() -> String {
        "a regular expression in single quotes".to_owned()
    }

    fn from_text(text: &str) -> Result<Self> {
        if text.contains('\u{8}') {
            bail!(
                r"YAML reads `\b` in double quotes as a backspace; put the pattern in single quotes"
            );
        }
        Self::new(String::from_text(text)?.trim_end_matches('\n')).map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            anyhow!(r"bad regular expression: {cause}; write `\` before a character that is meant literally")
        })
    }
}
