//! `stopgate replay`: what the gate would have said about the past.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use super::output::Format;
use super::selection::TrialConfig;
use super::{Here, selection};
use crate::base::disk;
use crate::base::finding::Unchecked;
use crate::base::show::excerpt;
use crate::change::config_chain::ConfigChain;
use crate::change::turn::{self, Afterwards};
use crate::change::{Part, versioned};
use crate::clients::transcripts::{self, Turns};
use crate::config::Mode;
use crate::git::Repo;
use crate::report::history::{self, Replayed, WritingCall};
use crate::review::Review;
use crate::rules::broken_import;
use crate::turn::{Action, Call, Outcome};
use crate::{gate, shell};

/// How much of a commit's id the list shows.
const SHORT_ID: usize = 9;

/// Reviews a past change, under the config that was asked for.
type Judge<'a> = &'a dyn Fn(Vec<Part>) -> Result<Review>;

const EXAMPLES: &str = "\
Only the built-in rules and the criteria run, under today's config. It exits with 0 whatever it finds.

Examples:
  stopgate replay --commits 200
  stopgate replay --sessions 10
  stopgate replay --config trial.yml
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
    #[command(flatten)]
    config: TrialConfig,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(arguments: &Arguments, here: &Here) -> Result<()> {
    let review = |mut parts: Vec<Part>| {
        arguments.config.apply(&mut parts, here)?;
        review(parts)
    };
    let report = if let Some(file) = &arguments.transcript {
        history::render("turn", &turns(&[here.file(file)], here, &review)?)
    } else if let Some(count) = arguments.sessions {
        let transcripts: Vec<_> = transcripts::in_project(here.root()).take(count).collect();
        ensure!(
            !transcripts.is_empty(),
            "no agent session ran in this repository; try --commits, or name one with --transcript"
        );
        history::render("turn", &turns(&transcripts, here, &review)?)
    } else {
        history::render(
            "commit",
            &commits(&here.repo()?, arguments.commits, &review)?,
        )
    };
    arguments.format.print(&report);
    Ok(())
}

/// The progress bar is drawn only on a terminal, and disappears when it is dropped.
fn progress(length: usize) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("replaying {wide_bar} {pos}/{len}, {eta} left")?;
    Ok(ProgressBar::new(length as u64).with_style(style))
}

fn commits(repo: &Arc<Repo>, count: usize, review: Judge) -> Result<Vec<Replayed>> {
    let head = repo.head()?.context(
        "this repository has no commit yet; `stopgate check --worktree` reviews its files",
    )?;
    let commits = repo.history(&head, count)?;
    let mut past = Vec::new();
    for commit in progress(commits.len())?.wrap_iter(commits.into_iter()) {
        let review = match versioned::commit(repo, &commit) {
            Ok(change) => review(vec![selection::part(repo, change)?])?,
            Err(error) => Review {
                unchecked: vec![Unchecked::new(".", format!("{error:#}"))],
                ..Review::default()
            },
        };
        let label = commit.id.chars().take(SHORT_ID).collect();
        past.push(Replayed {
            id: commit.id,
            label,
            title: excerpt(&commit.summary),
            review,
            calls: None,
        });
    }
    Ok(past)
}

fn review(parts: Vec<Part>) -> Result<Review> {
    let mut outcome = gate::review(parts, Mode::Block, None);
    match outcome.config_errors.pop() {
        Some(error) => Err(error.into()),
        None => Ok(outcome.review),
    }
}

fn turns(files: &[PathBuf], here: &Here, review: Judge) -> Result<Vec<Replayed>> {
    let mut past = Vec::new();
    let mut afterwards = Afterwards::new(Repo::around(here.root()).map(Arc::new));
    for transcript in progress(files.len())?.wrap_iter(files.iter()) {
        // A file with no turn at all is an error.
        transcripts::last_turn(transcript)?;
        let turns = Turns::open(transcript)?;
        afterwards.backups = turns.backups();
        for turn in turns {
            let mut turn = turn?;
            let (session, project) = selection::prepare(&mut turn, transcript, here);
            let parts = turn::past_change(&turn, session.as_ref(), &project, &mut afterwards).parts;
            let id = match turn.started.map(jiff::Timestamp::from_millisecond) {
                Some(Ok(time)) => time.strftime("%F %T").to_string(),
                _ => format!("{} back", past.len() + 1),
            };
            let calls = turn
                .calls
                .iter()
                .filter_map(|call| writing_call(call, &project))
                .collect();
            past.push(Replayed {
                label: id.clone(),
                id,
                title: turn.title(),
                review: review_turn(parts, review)?,
                calls: Some(calls),
            });
        }
    }
    Ok(past)
}

fn review_turn(mut parts: Vec<Part>, review: Judge) -> Result<Review> {
    for part in &mut parts {
        part.config = ConfigChain::on_disk(&part.change.root);
    }
    let mut review = review(parts)?;
    // Which other files there were at the time is not known.
    review
        .findings
        .retain(|finding| finding.rule != broken_import::RULE.id && !finding.is_announced);
    Ok(review)
}

fn writing_call(call: &Call, project: &Path) -> Option<WritingCall> {
    let mut paths = Vec::new();
    let kind = match &call.action {
        _ if call.outcome == Outcome::Refused => return None,
        Action::Edit(edits) => {
            paths.extend(edits.iter().map(|edit| edit.path.clone()));
            "edit"
        }
        Action::Shell { command, .. } => {
            let effects = shell::effects(
                command,
                call.cwd.as_deref().unwrap_or(project),
                &shell::NothingEarlier,
            );
            paths.extend(effects.writes.into_iter().map(|write| write.path));
            paths.extend(effects.areas.into_iter().map(|area| area.under));
            "shell"
        }
    };
    let paths: Vec<_> = paths
        .iter()
        .map(|path| disk::relative(path, project))
        .collect();
    (!paths.is_empty()).then(|| WritingCall {
        id: call.id.clone(),
        kind,
        paths,
    })
}
