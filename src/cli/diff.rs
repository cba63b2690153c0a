//! `stopgate diff`.

use std::io::IsTerminal;

use anyhow::Result;

use super::Here;
use super::output::{note, print_exactly};
use super::selection::Selection;
use crate::base::show::{printable, printable_lines};
use crate::gate;

#[derive(clap::Args)]
#[command(
    after_help = "Secrets in the patch are redacted.\n\nExamples:\n  stopgate diff\n  stopgate diff --staged --name-only"
)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// List the files, and not their changes
    #[arg(long)]
    name_only: bool,
}

pub fn run(arguments: &Arguments, here: &Here) -> Result<()> {
    let selected = arguments.selection.select(here)?;
    note(&format!("stopgate: {}", selected.description));
    for part in selected.parts {
        let (config, prefix) = (gate::config_of(&part)?, part.prefix);
        for file in part
            .change
            .files
            .iter()
            .filter(|file| config.covers(&file.path))
        {
            if arguments.name_only {
                print_exactly(&format!(
                    "{}\n",
                    printable(&format!("{prefix}{}", file.path))
                ));
                continue;
            }
            let patch = file.patch(&prefix, 3)?;
            // A file or a pipe gets the redacted patch with no character escaped.
            print_exactly(&if std::io::stdout().is_terminal() {
                printable_lines(&patch) + "\n"
            } else {
                patch
            });
        }
        for entry in part
            .change
            .unchecked
            .iter()
            .filter(|entry| config.covers(&entry.path))
        {
            note(&printable(&format!(
                "stopgate: not shown: {prefix}{}: {}",
                entry.path, entry.reason
            )));
        }
    }
    Ok(())
}
