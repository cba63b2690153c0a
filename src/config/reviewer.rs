//! The keys of `reviewer`.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use super::Tool;
use super::values::{Choice, FromKeys, FromText, Glob, List, Switch, Text};
use crate::base::{limits, path};

pub const REVIEWER_ID: &str = "reviewer";

pub struct Reviewer {
    /// For a ready-made reviewer, `run` is never run. It is only the text that the user approves.
    pub tool: Tool,
    pub criteria: Vec<String>,
    pub ready_made: Option<ReadyMade>,
}

pub struct ReadyMade {
    pub model: Model,
    /// The files that it judges by, from the root, in place of the usual ones.
    pub instructions: Option<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Model {
    Claude,
    Codex,
}

impl Model {
    /// What the user approves. It is no valid command, so that approval fits no `run` of a config.
    fn description(self) -> &'static str {
        match self {
            Self::Claude => "(ready-made) claude -p, with no tools and no hooks",
            Self::Codex => "(ready-made) codex exec, with no tools and no hooks",
        }
    }

    pub fn program(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
        }
    }
}

impl Choice for Model {
    const NOUN: &str = "reviewer";
    const CHOICES: &[(&str, Self)] = &[("claude", Self::Claude), ("codex", Self::Codex)];
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("oneOf" = [{"required": ["use"]}, {"required": ["run", "criteria"]}]))]
pub struct ReviewerKeys {
    /// A ready-made reviewer, which judges by CLAUDE.md and AGENTS.md. It runs after `stopgate trust`.
    #[serde(rename = "use")]
    model: Option<Text<Model>>,
    /// The files that a ready-made reviewer judges by instead, from the repository's root.
    instructions: Option<List<ProjectFile>>,
    /// A shell command that reads the request on stdin, run after `stopgate trust`.
    run: Option<Text<String>>,
    /// What the reviewer looks for.
    criteria: List<String>,
    /// It runs when one of these files changes; any file by default.
    paths: Option<List<Glob>>,
    level: Option<Text<Switch>>,
    /// In seconds.
    timeout: Option<Text<Duration>>,
}

impl ReviewerKeys {
    fn into_reviewer(self, model: Option<Model>) -> Result<Reviewer> {
        let run = match (model, self.run) {
            (Some(model), None) => model.description().to_owned(),
            (None, Some(run)) => {
                ensure!(
                    !self.criteria.items.is_empty(),
                    "`criteria` is empty; list what the reviewer is to look for"
                );
                ensure!(
                    self.instructions.is_none(),
                    "`instructions` are for a ready-made reviewer; replace `run` with `use: claude`"
                );
                run.value()
            }
            _ => bail!("give the reviewer exactly one of `use` and `run`"),
        };
        let instructions = self
            .instructions
            .map(|list| list.items.into_iter().map(|file| file.0).collect());
        let tool = Tool {
            id: REVIEWER_ID.to_owned(),
            run,
            needs_trust: true,
            once: Switch::is_once(&self.level),
            level: Switch::level_or_block(self.level),
            paths: self.paths.map(|paths| paths.globs()).transpose()?,
            timeout: self.timeout.map_or(limits::TOOL_TIME, Text::value),
        };
        Ok(Reviewer {
            tool,
            criteria: self.criteria.items,
            ready_made: model.map(|model| ReadyMade {
                model,
                instructions,
            }),
        })
    }
}

impl FromKeys for Reviewer {
    const EXPECTED: &str =
        "`claude`, `codex`, or a mapping with `use`, or with `run` and `criteria`";
    type Keys = ReviewerKeys;

    fn from_keys(mut keys: ReviewerKeys) -> Result<Self> {
        let model = keys.model.take().map(Text::value);
        keys.into_reviewer(model)
    }

    fn from_scalar(text: &str) -> Result<Self> {
        let is_off = matches!(text, "off" | "false");
        let model = if is_off {
            Model::Claude
        } else {
            Model::from_text(text)?
        };
        let mut reviewer = ReviewerKeys::default().into_reviewer(Some(model))?;
        reviewer.tool.level.take_if(|_| is_off);
        Ok(reviewer)
    }
}

pub fn reviewer_schema(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({"anyOf": [Model::schema(), ReviewerKeys::json_schema(generator), {"enum": ["off", false]}, {"type": "null"}]})
}

struct ProjectFile(String);

impl FromText for ProjectFile {
    fn expected() -> String {
        "a file such as docs/style.md".to_owned()
    }

    fn from_text(text: &str) -> Result<Self> {
        match path::resolve("", text).filter(|_| !text.starts_with(['/', '~'])) {
            Some(file) => Ok(Self(file)),
            None => bail!("`{text}` is outside the repository; give a file from its root"),
        }
    }
}
