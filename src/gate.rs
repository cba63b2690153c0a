//! The one way through: from the parts of a change to a review. The hook and `check` share it.

use std::sync::Arc;

use crate::base::CONFIG_NAMES;
use crate::base::finding::Unchecked;
use crate::change::Part;
use crate::checks::{self, Permit};
use crate::config::{self, Config, ConfigError, Mode};
use crate::review::{self, Review};

pub struct Outcome {
    pub review: Review,
    pub max_reworks: u32,
    /// Each part with one of these was reviewed by the built-in rules alone.
    pub config_errors: Vec<ConfigError>,
    /// The commands that were due and did not run, for want of trust.
    pub untrusted: Vec<Unchecked>,
}

/// Without a `permit`, no command of the config runs.
pub fn review(parts: Vec<Part>, mode: Mode, permit: Option<Permit>) -> Outcome {
    let mut untrusted = Vec::new();
    let (mut whole, mut config_errors, mut max_reworks) = (Review::default(), Vec::new(), None);
    for Part {
        change,
        config,
        prefix,
    } in parts
    {
        let config = Arc::new(config.unwrap_or_else(|error| {
            config_errors.push(ConfigError {
                file: format!("{prefix}{}", error.file),
                ..error
            });
            Config::default()
        }));
        if prefix.is_empty() || max_reworks.is_none() {
            max_reworks = Some(config.max_reworks);
        }
        let change = Arc::new(change);
        let mut review = review::run_rules(&change, &config);
        let skipped = permit.map_or(Vec::new(), |permit| {
            checks::run(&change, &config, permit, mode, &mut review)
        });
        if !skipped.is_empty() {
            let ids: Vec<_> = skipped
                .iter()
                .map(|tool| format!("`{}`", tool.id))
                .collect();
            let name = config::name_in(&change.root).unwrap_or(CONFIG_NAMES[0]);
            let reason = format!(
                "{} did not run; `stopgate trust` shows the commands and approves them",
                ids.join(", ")
            );
            untrusted.push(Unchecked::new(format!("{prefix}{name}"), reason));
        }
        whole.absorb(review, &prefix);
    }
    whole.settle(mode);
    Outcome {
        review: whole,
        max_reworks: max_reworks.unwrap_or_default(),
        config_errors,
        untrusted,
    }
}
