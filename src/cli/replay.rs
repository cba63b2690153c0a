//! `stopgate replay`: what the gate would have said about the past.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use super::{Here, print, print_json, selection};
use crate::base::finding::Unchecked;
use crate::base::show::excerpt;
use crate::change::turn::{self, Afterwards};
use crate::change::{Part, versioned};
use crate::clients::{self, sessions};
use crate::config::{Config, Mode};
use crate::gate;
use crate::git::{Commit, Repo, Version};
use crate::report::history::{self, Past, Writer};
use crate::review::Review;
use crate::rules::broken_import;
use crate::turn::{Action, Call, Outcome};

const EXAMPLES: &str = "\
Only the built-in rules and the criteria run, under today's config. It exits with 0 whatever it finds.

Examples:
  stopgate replay --commits 200
  stopgate replay --sessions 10
  stopgate replay --commits 500 --format json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The last N commits, without merges
    #[arg(long, value_name = "N", group = "what", default_value_t = 100)]
    commits: usize,
    /// Every turn of this transcript
    #[arg(long, value_name = "FILE", group = "what")]
    transcript: Option<PathBuf>,
    /// Every turn of this repository's last N agent sessions
    #[arg(long, value_name = "N", group = "what")]
    sessions: Option<usize>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: super::Format,
}

pub fn run(arguments: &Arguments, here: &Here) -> Result<()> {
    let (noun, past) = match (&arguments.transcript, arguments.sessions) {
        (Some(file), _) => ("turn", turns(&[here.file(file)], here)?),
        (_, Some(count)) => {
            let transcripts: Vec<_> = sessions::in_project(here.root()).take(count).collect();
            ensure!(
                !transcripts.is_empty(),
                "no agent session ran in this repository; try --commits, or name one with --transcript"
            );
            ("turn", turns(&transcripts, here)?)
        }
        _ => ("commit", commits(&here.repo()?, arguments.commits)?),
    };
    match arguments.format {
        super::Format::Text => print(&history::text(noun, &past)),
        super::Format::Json => print_json(&history::json(noun, &past)),
    }
    Ok(())
}

/// It draws only on a terminal.
fn progress(length: usize) -> Result<ProgressBar> {
    Ok(
        ProgressBar::new(length as u64).with_style(ProgressStyle::with_template(
            "replaying {wide_bar} {pos}/{len}, {eta} left",
        )?),
    )
}

fn commits(repo: &Arc<Repo>, count: usize) -> Result<Vec<Past>> {
    let head = repo.commit("HEAD").context(
        "this repository has no commit yet; `stopgate check --worktree` reviews its files",
    )?;
    let commits = repo.history(&head.id, count)?;
    let bar = progress(commits.len())?;
    let replay = |commit: Commit| {
        let review =
            match versioned::stored(repo, &commit.parents, Version::Commit(commit.id.clone())) {
                Ok(change) => review(vec![selection::part(repo, change)])?,
                Err(error) => Review {
                    unchecked: vec![Unchecked::new(".", format!("{error:#}"))],
                    ..Review::default()
                },
            };
        Ok(Past {
            id: commit.id,
            title: excerpt(&commit.summary),
            review,
            calls: None,
        })
    };
    let past = bar.wrap_iter(commits.into_iter()).map(replay).collect();
    bar.finish_and_clear();
    past
}

fn review(parts: Vec<Part>) -> Result<Review> {
    let mut outcome = gate::review(parts, Mode::Block, None);
    Ok(outcome
        .config_errors
        .pop()
        .map_or(Ok(outcome.review), Err)?)
}

fn turns(transcripts: &[PathBuf], here: &Here) -> Result<Vec<Past>> {
    let (bar, mut past, mut afterwards) = (
        progress(transcripts.len())?,
        Vec::new(),
        Afterwards::default(),
    );
    for transcript in bar.wrap_iter(transcripts.iter()) {
        clients::last_turn(transcript)?;
        for turn in clients::turns(transcript)? {
            let mut turn = turn?;
            let (session, project) = selection::prepare(&mut turn, transcript, here);
            let mut parts =
                turn::past_change(&turn, session.as_ref(), &project, &mut afterwards).parts;
            parts
                .iter_mut()
                .for_each(|part| part.config = Config::on_disk(&part.change.root));
            let mut review = review(parts)?;
            // Which other files there were at the time is not known.
            review
                .findings
                .retain(|finding| finding.rule != broken_import::RULE.id);
            let time = turn
                .started
                .and_then(|time| jiff::Timestamp::from_millisecond(time).ok());
            let id = time.map_or(format!("{} back", past.len() + 1), |time| {
                time.strftime("%F %T").to_string()
            });
            past.push(Past {
                id,
                title: turn.title(),
                review,
                calls: Some(
                    turn.calls
                        .iter()
                        .filter_map(|call| writer(call, &project))
                        .collect(),
                ),
            });
        }
    }
    bar.finish_and_clear();
    Ok(past)
}

fn writer(call: &Call, project: &Path) -> Option<Writer> {
    let (kind, paths): (_, Vec<_>) = match &call.action {
        _ if call.outcome == Outcome::Refused => return None,
        Action::Edit(edits) => ("edit", edits.iter().map(|edit| edit.path.clone()).collect()),
        Action::Shell(command, _) => {
            let effects =
                crate::shell::effects(command, call.cwd.as_deref().unwrap_or(project), &|_| None);
            (
                "shell",
                effects
                    .writes
                    .into_iter()
                    .map(|it| it.path)
                    .chain(effects.unlisted.into_iter().map(|it| it.under))
                    .collect(),
            )
        }
    };
    let paths: Vec<_> = paths
        .iter()
        .map(|path| crate::base::disk::relative(path, project))
        .collect();
    (!paths.is_empty()).then(|| Writer {
        id: call.id.clone(),
        kind,
        paths,
    })
}
