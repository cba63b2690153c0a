//! One run of a check that is due, whether it was detected or is the config's own.

use std::path::Path;
use std::time::Duration;

use super::command_line::FILES;
use super::configured;
use super::formats::failure;
use super::locate::Locator;
use super::process::{Output, TimeLimit, Trouble};
use super::results::Results;
use super::site::Site;
use super::tools::{self, Call, Ran, Scope};
use super::tree::{Tree, is_document};
use crate::base::finding::Level;
use crate::base::{disk, limits, platform};
use crate::change::{ChangeSet, FileChange};
use crate::config::{self, Config};

#[derive(Clone, Copy)]
pub enum DueCheck<'a> {
    Detected(&'static tools::Tool),
    Configured {
        check: &'a config::Check,
        /// It may run on a copy of the project.
        copies: bool,
    },
}

impl<'a> DueCheck<'a> {
    pub fn id(self) -> &'a str {
        match self {
            Self::Detected(tool) => tool.id,
            Self::Configured { check, .. } => &check.tool.id,
        }
    }

    pub fn command(self) -> &'a str {
        match self {
            Self::Detected(tool) => tool.command,
            Self::Configured { check, .. } => check.tool.run.trim(),
        }
    }

    /// All that decides how it runs and how its output is read.
    pub fn identity(self, root: &Path, folder: &str) -> String {
        let (kind, program) = match self {
            Self::Detected(tool) => (None, tool.program(root, folder)),
            Self::Configured { check, .. } => {
                let found = configured::program_of(check, root);
                (check.kind, found.and_then(|(_, program)| program))
            }
        };
        // The programs of rustup stay the same when it updates what they start.
        let rustup = disk::path_in_variable("RUSTUP_HOME")
            .or(std::env::home_dir().map(|home| home.join(".rustup")));
        let installed = [program, rustup.map(|home| home.join("toolchains"))];
        let stamps = installed.map(|place| disk::stamp(&disk::real(&place?)));
        format!(
            "{:?}",
            (env!("CARGO_PKG_VERSION"), self.command(), kind, stamps)
        )
    }

    pub fn why_it_is_not_copied(self) -> &'static str {
        match self {
            Self::Configured { check, .. } if check.baseline.is_none() => {
                "it was trusted before checks ran on copies; run `stopgate trust` again"
            }
            _ => "no result is on record, and its `baseline` is `recorded`",
        }
    }

    pub fn level(self) -> Level {
        match self {
            Self::Detected(_) => Level::Block,
            Self::Configured { check, .. } => check.tool.level.unwrap_or(Level::Warn),
        }
    }

    pub fn timeout(self) -> Duration {
        match self {
            Self::Detected(_) => limits::TOOL_TIME,
            Self::Configured { check, .. } => check.tool.timeout,
        }
    }

    pub fn is_detected(self) -> bool {
        matches!(self, Self::Detected(_))
    }

    pub fn copies(self) -> bool {
        !matches!(self, Self::Configured { copies: false, .. })
    }

    /// Whether its result may depend on any file at all.
    pub fn may_read_anything(self) -> bool {
        match self {
            Self::Detected(tool) => tool.runs_tests(),
            Self::Configured { .. } => true,
        }
    }

    /// Whether its result is known to depend on `file`.
    pub fn reads(self, file: &str) -> bool {
        match self {
            Self::Detected(tool) => !is_document(file) || tool.reads(file),
            Self::Configured { .. } => true,
        }
    }

    /// Whether it only sees the files that it is given, and what those lead it to.
    pub fn is_given_files(self) -> bool {
        !self.is_detected() && self.command().contains(FILES)
    }
}

#[derive(Clone)]
pub struct Job<'a> {
    pub check: DueCheck<'a>,
    pub scope: Scope,
}

/// A state of the project, and where it stands on disk.
pub struct Stage<'a> {
    pub site: &'a Site,
    pub tree: &'a Tree,
    /// The files that the project's own folder has in another state.
    pub foreign: &'a [String],
}

impl Job<'_> {
    /// Whether its folder and any of its files exist in `tree`. The others are left out of a run.
    pub fn has_work_in(&self, tree: &Tree) -> bool {
        let files = &self.scope.files;
        let has_folder = !self.check.is_detected() || tree.has(&self.scope.folder);
        has_folder && (files.is_empty() || files.iter().any(|file| tree.has(file)))
    }

    /// The changed files that made it due, as far as that can be told from its scope.
    pub fn concerns<'c>(&self, change: &'c ChangeSet, config: &Config) -> Vec<&'c FileChange> {
        let tool = match self.check {
            DueCheck::Configured { check, .. } => return check.tool.files(change, config),
            DueCheck::Detected(tool) => tool,
        };
        let mut files: Vec<_> = change
            .files
            .iter()
            .filter(|file| config.covers(&file.path))
            .collect();
        files.sort_by_key(|file| {
            (
                !tool.reads(&file.path),
                !file.path.starts_with(&self.scope.folder),
            )
        });
        files
    }

    pub fn on_a_copy(&self) -> Self {
        let mut job = self.clone();
        job.scope.needs_copy = true;
        job
    }

    pub fn files_in(&self, tree: &Tree) -> Vec<String> {
        let mut files = self.scope.files.clone();
        files.retain(|file| tree.has(file));
        files
    }

    pub fn run(&self, stage: &Stage, limit: TimeLimit) -> Result<Results, Trouble> {
        let (site, folder) = (stage.site, self.scope.folder.as_str());
        let files = self.files_in(stage.tree);
        let mut named = Vec::new();
        let Ran {
            mut results,
            output,
        } = match self.check {
            DueCheck::Detected(tool) => (tool.run)(&Call {
                tool,
                site,
                folder,
                files: &files,
                limit,
            })?,
            DueCheck::Configured { check, .. } => {
                named = configured::named_origins(&check.tool.run);
                configured::run(check, site, &files, limit)?
            }
        };
        if results.diagnostics.len() > limits::DIAGNOSTICS {
            let most = limits::DIAGNOSTICS;
            return Err(Trouble::new(format!(
                "gave more than {most} diagnostics; narrow it"
            )));
        }
        if site.is_copy() {
            stays_in_copy(
                &site.project,
                stage.foreign,
                &format!("{} {results:?}", output.all()),
            )?;
        }
        Locator::new(&site.root, stage.tree, folder, named).settle(&mut results);
        results.is_cut = output.is_cut
            && match self.check {
                DueCheck::Detected(tool) => !tool.runs_tests(),
                DueCheck::Configured { check, .. } => configured::needs_whole_output(check),
            };
        if results.is_cut && results.is_clean() {
            return Err(flood());
        }
        if output.code != 0 {
            self.explain_exit(&output, &site.root, &mut results)?;
        }
        Ok(results)
    }

    fn explain_exit(
        &self,
        output: &Output,
        root: &Path,
        results: &mut Results,
    ) -> Result<(), Trouble> {
        let failure = failure::of(output, root);
        if !results.is_clean() {
            results.complaint = Some(failure.output);
            return Ok(());
        }
        let is_breakdown = match self.check {
            DueCheck::Detected(_) => results.passed.is_empty(),
            DueCheck::Configured { check, .. } => configured::is_breakdown(check, output),
        };
        if is_breakdown {
            return Err(output.breakdown());
        }
        results.failure = Some(failure);
        Ok(())
    }
}

pub fn flood() -> Trouble {
    let limit = limits::megabytes(limits::OUTPUT_BYTES);
    Trouble::new(format!("printed more than {limit}; make it quieter"))
}

/// A run that got to the project's own version of a file says nothing about the copy's.
fn stays_in_copy(project: &Path, foreign: &[String], output: &str) -> Result<(), Trouble> {
    let prefix = platform::with_slashes(&format!("{}/", project.display()));
    for rest in platform::with_slashes(output).split(&prefix).skip(1) {
        if let Some(file) = foreign.iter().find(|file| rest.starts_with(file.as_str())) {
            return Err(Trouble::new(format!(
                "reads {file} from the project, even in a copy; give it no absolute path"
            )));
        }
    }
    Ok(())
}
