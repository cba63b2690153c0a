//! Reviewing a change: the config, then the rules, the checks and the reviewer. The hook and
//! `check` share this code.

use std::path::Path;
use std::sync::Arc;

use crate::base::finding::{Finding, Level, Unchecked};
use crate::base::{platform, secrets};
use crate::change::config_chain::{ConfigChain, Origin};
use crate::change::{ChangeSet, Part};
use crate::checks::{self, Omissions, RunContext};
use crate::config::{Config, ConfigError, Mode};
use crate::review::{self, Review};
use crate::state::Collection;
use crate::state::accepted::HandOvers;
use crate::trust::Trust;
use crate::{exec, reviewer};

#[derive(Default)]
pub struct Outcome {
    pub review: Review,
    pub max_reworks: u32,
    /// A project whose config has an error is reviewed by the built-in rules alone.
    pub config_errors: Vec<ConfigError>,
    /// The checks that were due and gave no result. The hook reports each cause once in a session.
    pub omissions: Vec<Unchecked>,
    /// The ids of the checks that the review's pace left without a verdict.
    pub unfinished: Vec<String>,
}

impl Outcome {
    fn add_omissions(&mut self, omissions: Omissions, prefix: &str, config: &ConfigChain) {
        if !omissions.unapproved.is_empty() {
            let reason = format!(
                "`{}` did not run; `stopgate trust` shows the commands and approves them",
                omissions.unapproved.join("`, `")
            );
            let own = config.present().find(|file| file.origin == Origin::Project);
            let name = own.map_or(".", |file| &file.name);
            self.omissions
                .push(Unchecked::new(format!("{prefix}{name}"), reason));
        }
        self.unfinished.extend(omissions.unfinished);
        self.unfinished.sort();
        self.unfinished.dedup();
        for mut entry in omissions.unchecked {
            entry.path.insert_str(0, prefix);
            self.omissions.push(entry);
        }
    }
}

/// Without a `context`, no command of the config runs.
pub fn review(parts: Vec<Part>, mode: Mode, context: Option<RunContext>) -> Outcome {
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
        let judge = |change| judge(change, &config, mode, context);
        let (mut review, mut omissions) = match part.with_doubt.map(judge) {
            None => judge(part.change),
            Some((possible, omissions)) if possible.findings.is_empty() => (possible, omissions),
            Some((mut possible, of_possible)) => {
                let (mut proven, mut omissions) = judge(part.change);
                omissions.unfinished.extend(of_possible.unfinished);
                proven.files = std::mem::take(&mut possible.files);
                for finding in &mut possible.findings {
                    finding.is_proven_by_check = false;
                }
                proven.add_as_warnings(possible, review::DOUBT);
                (proven, omissions)
            }
        };
        if let (Some((wider, remark)), Some(context)) = (part.for_checks, context)
            && !goes_back(&review, mode, context)
        {
            let mut of_wider = Review::default();
            let trust = Trust::of(context.store, &wider.root);
            omissions.extend(checks::run(&wider, &config, &trust, context, &mut of_wider));
            review.add_as_warnings(of_wider, remark);
        }
        outcome.add_omissions(omissions, &part.prefix, &part.config);
        outcome.review.absorb(review, &part.prefix);
    }
    outcome.review.settle(mode);
    outcome
}

fn judge(
    change: ChangeSet,
    config: &Arc<Config>,
    mode: Mode,
    context: Option<RunContext>,
) -> (Review, Omissions) {
    let change = Arc::new(change);
    let mut review = review::run_rules(&change, config);
    review::announced::mark(&mut review.findings, &change.conversation);
    let Some(context) = context else {
        return (review, Omissions::default());
    };
    let hand_overs = context
        .store
        .map(|store| HandOvers::of(store, &change.root));
    let mut hand_overs = hand_overs.unwrap_or_default();
    if let Some(turn) = context.turn {
        hand_overs.keep_only_turn(turn);
    }
    // Acceptances are applied before the checks too, since the reviewer is not asked while a rule
    // blocks.
    hand_overs.excuse(&mut review.findings);
    let omissions = run_commands(&change, config, mode, context, &mut review);
    review.drop_repeats();
    hand_overs.excuse(&mut review.findings);
    (review, omissions)
}

/// Whether something is sure to send the change back, so that no more time need be spent on it.
fn goes_back(review: &Review, mode: Mode, context: RunContext) -> bool {
    let is_sure = |finding: &Finding| !(finding.once && context.is_rework);
    mode == Mode::Block && review.at(Level::Block).into_iter().any(is_sure)
}

/// Adds what the checks and the reviewer find to `review`.
fn run_commands(
    change: &ChangeSet,
    config: &Config,
    mode: Mode,
    context: RunContext,
    review: &mut Review,
) -> Omissions {
    let store = context
        .store
        .filter(|store| store.has_any(Collection::Trust));
    let has_none = store.is_none() && !config.detects && config.tools().next().is_none();
    if has_none || change.files.is_empty() || exec::is_nested() {
        return Omissions::default();
    }
    secrets::learn_from(&change.root);
    let trust = Trust::of(store, &change.root).trusting_all(context.trusts_all);
    let mut omissions = checks::run(change, config, &trust, context, review);
    let Some(due) = config
        .reviewer
        .as_ref()
        .filter(|_| !context.skips_reviewer)
        .filter(|own| !own.tool.files(change, config).is_empty())
    else {
        return omissions;
    };
    if !trust.allows_command(&due.tool) {
        omissions.unapproved.push(due.tool.id.clone());
    } else if goes_back(review, mode, context) {
        let reason = "the reviewer is not asked while something else blocks";
        omissions.add(&change.files[0].path, reason.to_owned());
    } else if !context.pace.starts_any_command() || !omissions.unfinished.is_empty() {
        omissions.unfinished.push(due.tool.id.clone());
    } else {
        review.absorb(reviewer::run(due, change, config, context.store), "");
    }
    omissions
}

pub fn config_of(part: &Part) -> Result<Config, ConfigError> {
    Config::parse(&part.config).map_err(|error| ConfigError {
        file: platform::with_slashes(&Path::new(&part.prefix).join(&error.file).to_string_lossy()),
        ..error
    })
}
