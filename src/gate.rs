//! The one way through: from the parts of a change to a review. The hook and `check` share it.

use std::sync::Arc;

use crate::base::finding::Unchecked;
use crate::change::Part;
use crate::checks::{self, Permit};
use crate::config::{Config, ConfigError, Mode};
use crate::review::{self, Review};

#[derive(Default)]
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
    let mut outcome = Outcome::default();
    for (index, part) in parts.into_iter().enumerate() {
        let config = Arc::new(config_of(&part).unwrap_or_else(|error| {
            outcome.config_errors.push(error);
            Config::default()
        }));
        // The agent's own project sets the limit, if the change has a part there.
        if index == 0 || part.prefix.is_empty() {
            outcome.max_reworks = config.max_reworks;
        }
        let change = Arc::new(part.change);
        let mut review = review::run_rules(&change, &config);
        let untrusted = permit.map_or(Vec::new(), |permit| {
            checks::run(&change, &config, permit, mode, &mut review)
        });
        if !untrusted.is_empty() {
            let ids: Vec<_> = untrusted
                .iter()
                .map(|tool| format!("`{}`", tool.id))
                .collect();
            let reason = format!(
                "{} did not run; `stopgate trust` shows the commands and approves them",
                ids.join(", ")
            );
            outcome.untrusted.push(Unchecked::new(
                format!("{}{}", part.prefix, part.config.name),
                reason,
            ));
        }
        outcome.review.absorb(review, &part.prefix);
    }
    outcome.review.settle(mode);
    outcome
}

pub fn config_of(part: &Part) -> Result<Config, ConfigError> {
    Config::parse(&part.config).map_err(|error| ConfigError {
        file: format!("{}{}", part.prefix, error.file),
        ..error
    })
}
