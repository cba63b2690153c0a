//! `stopgate check`.

use std::process::ExitCode;

use anyhow::Result;

use super::selection::Selection;
use super::{Here, note, print, print_json};
use crate::config::Mode;
use crate::gate;
use crate::report::{machine, text};
use crate::review::Review;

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
    /// How to print the review
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

pub fn run(arguments: &Arguments, here: &Here) -> Result<ExitCode> {
    let review = match Mode::from_environment()? {
        Mode::Off => {
            note("stopgate: nothing was reviewed, because STOPGATE_MODE is `off`");
            Review::default()
        }
        mode => {
            let selected = arguments.selection.select(here)?;
            if let Some(error) = selected
                .parts
                .iter()
                .find_map(|part| part.config.as_ref().err().map(|it| format!("{}{it}", part.prefix)))
            {
                anyhow::bail!(error);
            }
            let outcome = gate::review(selected.parts, mode);
            note(&format!("stopgate: reviewed {}", selected.description));
            outcome.review
        }
    };
    match arguments.format {
        Format::Text => print(&text::review(&review)),
        Format::Json => print_json(&machine::json(&review)),
    }
    Ok(ExitCode::from(u8::from(review.blocks())))
}
