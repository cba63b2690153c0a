//! Laying the files of a chain over each other, and placing an error in the file that has it.

use std::fmt::Display;
use std::time::Duration;

use serde_yaml::Value;

use super::file::File;
use super::tools::{DETECTED_IDS, Entry, is_detectable};
use super::values::Mapping;
use super::{Config, ConfigError, REVIEWER_ID};
use crate::base::content::Content;
use crate::base::globs::Globs;
use crate::base::limits;
use crate::base::show::suggestion;
use crate::base::text::decode;
use crate::change::config_chain::{BrokenLink, ConfigChain, Origin};
use crate::lang::Source;
use crate::rules;

pub fn parse(chain: &ConfigChain) -> Result<Config, ConfigError> {
    let mut config = Config::default();
    let mut sources = Vec::new();
    for link in chain.present() {
        if let Content::Unreadable(unknown) = &link.content {
            return Err(ConfigError::new(&link.name, 1, unknown));
        }
        // A config is parsed as YAML, whatever its file is called.
        let source = Source::new("config.yml", link.content.bytes().unwrap_or_default());
        let text = ConfigText {
            name: &link.name,
            origin: link.origin,
            source,
        };
        let file = text.parse()?;
        if let Some(broken) = chain.broken.as_ref().filter(|own| own.holder == link.name) {
            return Err(text.broken_link(broken));
        }
        text.lay_over(&mut config, file)?;
        sources.push(text);
    }
    check_settings(&config, &sources)?;
    config.switch_on_by_settings();
    Ok(config)
}

/// The text of one file of the chain, in which errors are placed.
struct ConfigText<'a> {
    name: &'a str,
    origin: Origin,
    source: Source,
}

impl ConfigText<'_> {
    fn error(&self, line: Option<usize>, problem: impl Display) -> ConfigError {
        ConfigError::new(self.name, line.unwrap_or(1), problem)
    }

    fn parse(&self) -> Result<File, ConfigError> {
        // `extends` can name any file of the user's, whose text no message may repeat.
        if self.origin == Origin::Extended
            && serde_yaml::from_str(&self.source.text).is_ok_and(|any: Value| any.is_string())
        {
            return Err(self.error(None, "it is no config; write keys such as `rules:`"));
        }
        let file: Option<File> = serde_yaml::from_str(&decode(self.source.bytes()))
            .map_err(|cause| ConfigError::from_yaml(self.name, &cause))?;
        let Some(twice) = self.source.facts().duplicates.first() else {
            return Ok(file.unwrap_or_default());
        };
        let (key, first) = (&twice.name, twice.first_line);
        let problem = format!("`{key}` is also set on line {first}; keep one");
        Err(self.error(Some(twice.line), problem))
    }

    fn broken_link(&self, link: &BrokenLink) -> ConfigError {
        let written = &link.written;
        let problem = if link.is_circular {
            format!("`{written}` leads back to this file; take it out of `extends`")
        } else {
            format!(
                "`extends` names `{written}`, which is no file; give a path from this file's folder"
            )
        };
        let source = &self.source;
        let line = (1..=source.line_count()).find(|&line| {
            source
                .uncommented(source.line_range(line))
                .contains(written)
        });
        self.error(line, problem)
    }

    /// What `file` sets wins, and its criteria and checks replace all that had their ids.
    fn lay_over(&self, config: &mut Config, file: File) -> Result<(), ConfigError> {
        if let Some(limit) = file.max_reworks {
            config.max_reworks = limit.value();
        }
        if let Some(seconds) = file.wait {
            let wait = Duration::from_secs(seconds.value().into());
            config.wait = Some(wait.min(limits::LONGEST_TOOL_TIME));
        }
        let exclude = file.exclude.globs();
        config.exclude = exclude
            .and_then(|own| Ok(Globs::joined(&config.exclude, &own)?))
            .map_err(|problem| self.error(None, problem))?;
        let mut ids = vec![REVIEWER_ID.to_owned()];
        for criterion in file.criteria.into_iter().flatten().map(Mapping::value) {
            self.take_id(&criterion.id, &mut ids, config)?;
            config.criteria.push(criterion);
        }
        for entry in file.checks.0 {
            match entry {
                Entry::Auto => config.detects = true,
                Entry::Adjusted(adjustment) => {
                    config
                        .adjustments
                        .retain(|earlier| earlier.id != adjustment.id);
                    if adjustment.level.is_some() {
                        config.rules.entry(adjustment.id.clone()).or_default().level =
                            adjustment.level;
                    }
                    // A project that adjusts a check wants it to run.
                    config.detects |= self.origin != Origin::User;
                    config.adjustments.push(*adjustment);
                }
                Entry::Own(mut check) => {
                    self.take_id(&check.tool.id, &mut ids, config)?;
                    check.tool.needs_trust = self.origin != Origin::User;
                    config.checks.push(*check);
                }
            }
        }
        if let Some(mut reviewer) = file.reviewer.map(Mapping::value) {
            reviewer.tool.needs_trust =
                self.origin != Origin::User || reviewer.ready_made.is_some();
            config.rules.remove(REVIEWER_ID);
            config.reviewer = Some(reviewer);
        }
        for (id, setting) in file.rules.into_iter().flatten() {
            config.rules.insert(id, setting.value());
        }
        Ok(())
    }

    /// `taken` are the ids that this file has used so far.
    fn take_id(
        &self,
        id: &str,
        taken: &mut Vec<String>,
        config: &mut Config,
    ) -> Result<(), ConfigError> {
        if taken.iter().any(|known| known == id) {
            let source = &self.source;
            let line = lines_naming(source, id).rfind(|&line| source.line(line).contains("id"));
            return Err(self.error(line, format!("the id `{id}` is taken; choose another")));
        }
        taken.push(id.to_owned());
        config.rules.remove(id);
        config.criteria.retain(|earlier| earlier.id != id);
        config.checks.retain(|earlier| earlier.tool.id != id);
        Ok(())
    }
}

/// A setting may be for a criterion or a check of any file, so ids are only checked after the last file.
fn check_settings(config: &Config, files: &[ConfigText]) -> Result<(), ConfigError> {
    let mut ids = vec![REVIEWER_ID];
    ids.extend(config.own_ids());
    ids.extend(rules::ALL.iter().map(|rule| rule.id));
    ids.extend(DETECTED_IDS.split(' '));
    let mut unknown: Vec<_> = config
        .rules
        .keys()
        .filter(|id| !ids.contains(&id.as_str()) && !is_detectable(id))
        .collect();
    unknown.sort();
    for id in unknown {
        let line_in = |file: &ConfigText| lines_naming(&file.source, id).next();
        let holder = files.iter().rfind(|file| line_in(file).is_some());
        let Some(file) = holder.or(files.last()) else {
            continue;
        };
        // An unknown id in the user's own config may belong to another project, unless it looks like a typo.
        let is_typo = ids
            .iter()
            .any(|known| strsim::damerau_levenshtein(id, known) <= 2);
        if file.origin != Origin::User || is_typo {
            let problem = format!("unknown rule `{id}`; {}", suggestion(id, ids));
            return Err(file.error(line_in(file), problem));
        }
    }
    Ok(())
}

fn lines_naming(source: &Source, id: &str) -> impl DoubleEndedIterator<Item = usize> {
    (1..=source.line_count()).filter(move |&line| {
        let code = source.uncommented(source.line_range(line));
        code.split(|c: char| c.is_whitespace() || "\"':,{}".contains(c))
            .any(|word| word == id)
    })
}
