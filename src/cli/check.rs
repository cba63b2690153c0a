//! `stopgate check`.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use indicatif::ProgressBar;

use super::Here;
use super::output::{note, print, print_exactly, print_json};
use super::selection::{Selection, TrialConfig};
use crate::base::finding::Unchecked;
use crate::base::show::printable;
use crate::checks::RunContext;
use crate::config::Mode;
use crate::gate;
use crate::report::{machine, text};
use crate::review::Review;
use crate::state::Store;

const TICK: Duration = Duration::from_millis(100);

const EXAMPLES: &str = "\
With no selector it reviews the previous turn of the newest agent session in this repository or,
if there is none, the uncommitted changes.

Examples:
  stopgate check
  stopgate check --staged
  stopgate check --range origin/main...HEAD --format json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    config: TrialConfig,
    /// How to print the review
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Run the config's checks and reviewer without a trust record; for CI
    #[arg(long)]
    trust: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// SARIF 2.1.0
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

pub fn run(arguments: &Arguments, here: &Here) -> Result<ExitCode> {
    let review = match Mode::from_environment()? {
        Mode::Off => {
            note("stopgate: nothing was reviewed, because STOPGATE_MODE is `off`");
            Review::default()
        }
        mode => review(arguments, here, mode)?,
    };
    match arguments.format {
        Format::Text => print(&text::review(&review)),
        Format::Sarif => print_json(&machine::sarif(&review)),
        Format::Github => print_exactly(&machine::github(&review)),
        Format::Json => print_json(&machine::json(&review)),
    }
    Ok(ExitCode::from(u8::from(review.blocks())))
}

fn review(arguments: &Arguments, here: &Here, mode: Mode) -> Result<Review> {
    let mut selected = arguments.selection.select(here)?;
    arguments.config.apply(&mut selected.parts, here)?;
    // A commit goes ahead when `check` fails, so there the built-in rules have to run regardless.
    if !arguments.selection.is_of_commit_hook() {
        for part in &selected.parts {
            gate::config_of(part)?;
        }
    }
    let store = Store::from_environment().ok();
    // The spinner is only drawn on a terminal.
    let spinner = ProgressBar::new_spinner();
    let progress = |running: &[String]| {
        let activity = format!("running {}", running.join(", "));
        spinner.set_message(printable(&activity).into_owned());
        spinner.enable_steady_tick(TICK);
    };
    let context = RunContext {
        progress: Some(&progress),
        store: store.as_ref(),
        trusts_all: arguments.trust,
        ..RunContext::default()
    };
    let mut outcome = gate::review(selected.parts, mode, Some(context));
    spinner.finish_and_clear();
    outcome.review.unchecked.append(&mut outcome.omissions);
    for error in outcome.config_errors {
        let reason = format!("only the built-in rules ran, since the config has an error: {error}");
        let entry = Unchecked::new(&error.file, reason);
        outcome.review.unchecked.push(entry);
    }
    note(&format!("stopgate: reviewed {}", selected.description));
    Ok(outcome.review)
}
