//! Which change `check` and `diff` are about.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Here;
use super::output::note;
use crate::base::disk;
use crate::base::show::{ago, count, printable, shorten};
use crate::change::config_chain::ConfigChain;
use crate::change::{ChangeSet, Part, turn, versioned};
use crate::clients::transcripts;
use crate::git::{Repo, Version};
use crate::project::stored;
use crate::state::{Session, Store};
use crate::turn::{Action, Call, Turn};

#[derive(Default, clap::Args)]
#[group(multiple = false)]
pub struct Selection {
    /// The last turn of this transcript
    #[arg(long, value_name = "FILE")]
    transcript: Option<PathBuf>,
    /// The index against HEAD; during a merge, only what is new to every parent
    #[arg(long)]
    staged: bool,
    /// Uncommitted changes, untracked files included
    #[arg(long)]
    worktree: bool,
    /// Commits: A..B, or A...B to start at their merge base
    #[arg(long, value_name = "A..B")]
    range: Option<String>,
}

pub struct Selected {
    pub parts: Vec<Part>,
    /// One line that says what this is.
    pub description: String,
}

impl Selection {
    /// Git names the index to the hooks of a commit, and hook managers pass that on.
    pub fn is_of_commit_hook(&self) -> bool {
        self.staged && std::env::var_os("GIT_INDEX_FILE").is_some()
    }

    pub fn select(&self, here: &Here) -> Result<Selected> {
        if let Some(file) = &self.transcript {
            return last_turn(&here.file(file), here);
        }
        let is_bare = !self.staged && !self.worktree && self.range.is_none();
        if is_bare && let Some(transcript) = transcripts::in_project(here.root()).next() {
            return last_turn(&transcript, here);
        }
        let repo = here.repo()?;
        let range = self
            .range
            .clone()
            .or_else(|| range_of_hook_manager().filter(|_| self.staged));
        let (change, what) = match &range {
            Some(range) => (
                versioned::range(&repo, range)?,
                printable(range).into_owned(),
            ),
            None if self.staged => (versioned::staged(&repo)?, "the staged changes".to_owned()),
            None if is_bare => (
                versioned::worktree(&repo)?,
                "the uncommitted changes, as no agent session ran here".to_owned(),
            ),
            None => (
                versioned::worktree(&repo)?,
                "the uncommitted changes".to_owned(),
            ),
        };
        let mut description = format!("{what}: {}", count(change.files.len(), "file"));
        if self.staged && change.files.is_empty() && std::env::var_os("PRE_COMMIT").is_some() {
            description +=
                ", so nothing was reviewed; stopgate judges changes, and `--all-files` names none";
        }
        Ok(Selected {
            parts: vec![part(&repo, change)?],
            description,
        })
    }
}

/// What `pre-commit run --from-ref` asks for, as does prek.
fn range_of_hook_manager() -> Option<String> {
    let [from, to] = ["PRE_COMMIT_FROM_REF", "PRE_COMMIT_TO_REF"].map(std::env::var);
    Some(format!("{}...{}", from.ok()?, to.ok()?))
}

/// A change that git names is judged by the config on disk or, with no working tree, at HEAD.
pub fn part(repo: &Repo, change: ChangeSet) -> Result<Part> {
    let root = repo.root();
    if !repo.is_bare() {
        return Ok(Part::new(change, ConfigChain::on_disk(root)));
    }
    let head = repo.head()?.map(Version::Commit);
    let read = |file: &Path| match &head {
        Some(head) if disk::real(file).starts_with(root) => {
            stored::file(repo, head, &disk::relative(&disk::real(file), root))
        }
        _ => disk::read_through_link(file),
    };
    Ok(Part::new(change, ConfigChain::of(root, None, &read)))
}

#[derive(clap::Args)]
pub struct TrialConfig {
    /// Use this file in place of the project's config
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl TrialConfig {
    /// The config on disk of the project at `root`.
    pub fn chain(&self, root: &Path, here: &Here) -> Result<ConfigChain> {
        let file = self
            .config
            .as_ref()
            .map(|file| disk::locate(&here.file(file)));
        if let Some(file) = file.as_ref().filter(|file| !file.is_file()) {
            bail!(
                "{} is not a file; check the path after --config",
                file.display()
            );
        }
        Ok(ConfigChain::of(
            root,
            file.as_deref(),
            &disk::read_through_link,
        ))
    }

    pub fn apply(&self, parts: &mut [Part], here: &Here) -> Result<()> {
        for part in parts.iter_mut().filter(|_| self.config.is_some()) {
            part.config = self.chain(&part.change.root, here)?;
        }
        Ok(())
    }
}

/// Adds the turn's subagents to it, and returns its snapshots and the project that it ran in.
pub fn prepare(turn: &mut Turn, transcript: &Path, here: &Here) -> (Option<Session>, PathBuf) {
    for failure in transcripts::adopt_subagents(turn, transcript, |_, _| false) {
        note(&format!("stopgate: {}", printable(&failure)));
    }
    let id = turn
        .session
        .clone()
        .or_else(|| Some(transcript.file_stem()?.to_string_lossy().into_owned()));
    let session = Store::from_environment()
        .ok()
        .zip(id)
        .map(|(store, id)| store.session(&id));
    let elsewhere = turn
        .cwd
        .as_deref()
        .map(disk::real)
        .filter(|cwd| !cwd.starts_with(here.root()));
    (session, elsewhere.unwrap_or(here.root().to_owned()))
}

fn last_turn(transcript: &Path, here: &Here) -> Result<Selected> {
    let mut turn = transcripts::last_turn(transcript)?;
    let (session, mut project) = prepare(&mut turn, transcript, here);
    if !project.is_dir() {
        if turn.calls.iter().any(|call| edits_under(call, &project)) {
            bail!(
                "the turn ran in {}, which is not on this machine; `stopgate replay --transcript` reads it without its files",
                project.display()
            );
        }
        // The turn's relative paths are then taken to be in this project.
        for call in &mut turn.calls {
            call.cwd = None;
        }
        turn.cwd = None;
        project = here.root().to_owned();
    }
    let change = turn::change(&turn, session.as_ref(), &project);
    if let Some(file) = change.hidden.first() {
        bail!(
            "later edits hide what the turn did to {file}; `stopgate check --worktree` reviews the files as they stand"
        );
    }

    let prompt = shorten(&turn.title(), 60);
    let age = turn
        .started
        .map_or(String::new(), |time| format!(" ({})", ago(time)));
    let files = match change
        .parts
        .iter()
        .map(|part| part.change.files.len())
        .sum()
    {
        0 if change.parts.is_empty() => {
            "it edited nothing; --worktree reviews uncommitted changes".to_owned()
        }
        files => count(files, "file"),
    };
    Ok(Selected {
        parts: change.parts,
        description: format!("the turn \"{}\"{age}: {files}", printable(&prompt)),
    })
}

fn edits_under(call: &Call, folder: &Path) -> bool {
    let Action::Edit(edits) = &call.action else {
        return false;
    };
    edits.iter().any(|edit| edit.path.starts_with(folder))
}
