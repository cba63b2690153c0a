//! `stopgate replay`: what the gate would have said about the past.

use std::sync::Arc;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};

use super::{Here, print, print_json, selection};
use crate::change::{Unchecked, versioned};
use crate::config::Mode;
use crate::gate;
use crate::git::{Commit, Repo, Version};
use crate::report::history::{self, Past};
use crate::review::{Review, excerpt};

const EXAMPLES: &str = "\
Only the built-in rules and the criteria run, under today's config. It exits with 0 whatever it finds.

Examples:
  stopgate replay --commits 200
  stopgate replay --commits 500 --format json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The last N commits, without merges
    #[arg(long, value_name = "N", group = "what", default_value_t = 100)]
    commits: usize,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: super::Format,
}

pub fn run(arguments: &Arguments, here: &Here) -> Result<()> {
    let (noun, past) = ("commit", commits(&here.repo()?, arguments.commits)?);
    match arguments.format {
        super::Format::Text => print(&history::text(noun, &past)),
        super::Format::Json => print_json(&history::json(noun, &past)),
    }
    Ok(())
}

/// It draws only on a terminal.
fn progress(length: usize) -> Result<ProgressBar> {
    Ok(ProgressBar::new(length as u64)
        .with_style(ProgressStyle::with_template("replaying {wide_bar} {pos}/{len}, {eta} left")?))
}

fn commits(repo: &Arc<Repo>, count: usize) -> Result<Vec<Past>> {
    let head = repo
        .commit("HEAD")
        .context("this repository has no commit yet; `stopgate check --worktree` reviews its files")?;
    let commits = repo.history(&head.id, count)?;
    let bar = progress(commits.len())?;
    let replay = |commit: Commit| {
        let review = match versioned::stored(repo, &commit.parents, Version::Commit(commit.id.clone())) {
            Ok(change) => {
                let mut outcome = gate::review(vec![selection::part(repo, change)], Mode::Block, None);
                outcome.config_errors.pop().map_or(Ok(outcome.review), Err)?
            }
            Err(error) => Review { unchecked: vec![Unchecked::new(".", format!("{error:#}"))], ..Review::default() },
        };
        Ok(Past { id: commit.id, title: excerpt(&commit.summary), review })
    };
    let past = bar.wrap_iter(commits.into_iter()).map(replay).collect();
    bar.finish_and_clear();
    past
}
