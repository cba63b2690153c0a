//! The one way through: from the parts of a change to a review. The hook and `check` share it.

use std::sync::Arc;

use crate::change::Part;
use crate::config::{Config, ConfigError, Mode};
use crate::review::{self, Review};

pub struct Outcome {
    pub review: Review,
    pub max_reworks: u32,
    /// Each part with one of these was reviewed by the built-in rules alone.
    pub config_errors: Vec<ConfigError>,
}

pub fn review(parts: Vec<Part>, mode: Mode) -> Outcome {
    let (mut whole, mut config_errors, mut max_reworks) = (Review::default(), Vec::new(), None);
    for Part { change, config, prefix } in parts {
        let config = Arc::new(config.unwrap_or_else(|error| {
            config_errors.push(ConfigError { file: format!("{prefix}{}", error.file), ..error });
            Config::default()
        }));
        if prefix.is_empty() || max_reworks.is_none() {
            max_reworks = Some(config.max_reworks);
        }
        let change = Arc::new(change);
        whole.absorb(review::run_rules(&change, &config), &prefix);
    }
    whole.settle(mode);
    Outcome { review: whole, max_reworks: max_reworks.unwrap_or_default(), config_errors }
}
