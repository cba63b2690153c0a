//! `stopgate lost`.

use std::io::{IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::Here;
use super::output::{note, print, print_exactly};
use crate::base::show::{ago, count, printable, printable_lines};
use crate::change::lost::Loss;
use crate::state::Store;

const EXAMPLES: &str = "\
The patch holds your text as it was, secrets included. Apply it at the repository's root.

Examples:
  stopgate lost
  stopgate lost 3fa94c1e | git apply";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Print the patch that brings this work back
    id: Option<String>,
}

pub fn run(arguments: &Arguments, here: &Here) -> Result<()> {
    let store = Store::from_environment()?;
    let Some(id) = &arguments.id else {
        list(&Loss::all_in(&store, here.root()));
        return Ok(());
    };
    let mut loss = Loss::load(&store, id)
        .with_context(|| format!("nothing is saved as `{id}`; `stopgate lost` lists what is"))?;
    // The project may have been moved to another disk, or cloned again.
    if !Path::new(&loss.root).exists() {
        loss.root = here.root().to_string_lossy().into_owned();
    }
    let patch = loss.patch()?;
    if patch.is_empty() {
        note("stopgate: the patch is empty, since this work has been restored already");
    } else if std::io::stdout().is_terminal() {
        print_exactly(&(printable_lines(&String::from_utf8_lossy(&patch)) + "\n"));
    } else {
        std::io::stdout().write_all(&patch)?;
    }
    Ok(())
}

fn list(losses: &[Loss]) {
    if losses.is_empty() {
        return print("No lost work is saved for this repository.\n");
    }
    for loss in losses {
        print(&format!("{}  {}\n", loss.id, ago(loss.time)));
        let missing = loss.missing();
        for file in &loss.files {
            let state = match missing.iter().find(|gone| gone.source.path == file.path) {
                Some(gone) => format!("{} missing", count(gone.lines.len(), "line")),
                None => "back".to_owned(),
            };
            print(&format!("  {}: {state}\n", printable(&file.path)));
        }
    }
    print("\n`stopgate lost ID | git apply`, at the repository's root, brings one back.\n");
}
