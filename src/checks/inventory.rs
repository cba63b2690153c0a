//! The checks of a whole project, with no change to narrow them: for `install`, `trust`, `doctor`
//! and `run`.

use std::collections::BTreeMap;
use std::path::Path;

pub use super::tasks::Uncovered;

use super::builtin::Role;
use super::decide::Gap;
use super::detect::{Detection, Priority};
use super::due::Due;
use super::job::{Step, Target, Task};
use super::spec::Check;
use super::tasks::{Origin, ProjectFiles, is_own};
use super::versions::Versions;
use super::worker::Worker;
use super::{RunContext, plan, words};
use crate::base::path;
use crate::base::unknown::Answer;
use crate::change::ChangeSet;
use crate::config::Config;
use crate::exec::Output;
use crate::lang::Language;
use crate::state::Store;
use crate::tree::Tree;
use crate::trust::Trust;

/// How many files a trial gives to a check of the config that takes some.
const SAMPLE_FILES: usize = 20;
/// A language is a main one if at least one in so many source files is in it.
const MAIN_SHARE: usize = 5;

pub struct Inventory<'a> {
    change: ChangeSet,
    tree: Tree,
    config: &'a Config,
    detection: Detection,
}

/// The outcome of running a check once on the project as it is.
pub enum Trial {
    Ran {
        milliseconds: u64,
        failures: usize,
    },
    /// Part of the check needs more than isolation gives. The text says so, with the remedy.
    NeedsMore(String),
    /// The cause, worded to follow the check's id.
    NoResult(String),
}

impl<'a> Inventory<'a> {
    pub fn of(root: &Path, config: &'a Config) -> Answer<Self> {
        Self::around(ChangeSet::none(root), config)
    }

    /// The checks that judge `change`.
    pub fn around(change: ChangeSet, config: &'a Config) -> Answer<Self> {
        let tree = Tree::on_disk(&change.root)?;
        let detection = super::detect_around(&change, &tree.before(&change)?, &tree, config);
        Ok(Self {
            change,
            tree,
            config,
            detection,
        })
    }

    pub fn ids(&self) -> Vec<&str> {
        let mut ids = Vec::from_iter(
            self.detection
                .commands
                .iter()
                .map(|found| found.id.as_str()),
        );
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// The detected checks that were not left out at `install`.
    pub fn detected(&self, trust: &Trust) -> Vec<Check<'_>> {
        let wanted = self
            .detection
            .commands
            .iter()
            .filter(|found| !trust.has_declined(&found.id));
        wanted
            .map(|found| Check::detected(found, self.config, trust))
            .collect()
    }

    /// Whether a check is skipped in silence, since only the CI or a hook has its program.
    pub fn is_absent(&self, check: &Check, trust: &Trust) -> bool {
        check
            .found()
            .is_some_and(|found| plan::is_absent(found, &self.change.root, trust))
    }

    /// One line for each checking step that does not run, and for each main language that nothing
    /// checks.
    pub fn uncovered(&self) -> Vec<String> {
        let steps = self.detection.uncovered.iter();
        let (unrecognised, known): (Vec<_>, Vec<_>) =
            steps.partition(|step| step.is_unrecognised());
        let mut lines = Vec::from_iter(known.into_iter().map(Uncovered::to_string));
        lines.extend(self.unchecked_languages().iter().map(Uncovered::to_string));
        // Most steps that are not recognised check nothing, so they share one line.
        let mut places = Vec::new();
        for steps in unrecognised.chunk_by(|one, other| one.origin.file == other.origin.file) {
            let mut numbers = Vec::from_iter(steps.iter().map(|step| step.origin.line.to_string()));
            numbers.dedup();
            places.push(format!("{}:{}", steps[0].origin.file, numbers.join(",")));
        }
        if !places.is_empty() {
            let places = places.join(" ");
            lines.push(format!("steps that are not recognised as checks: {places}"));
        }
        lines
    }

    fn unchecked_languages(&self) -> Vec<Uncovered> {
        let mut entries = Vec::new();
        let mut by_language: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for file in self.tree.paths().filter(|file| {
            // Languages with no grammar of their own are lumped together, and have no name to show.
            Language::of(file, "").is_program()
                && !Language::of(file, "").name.ends_with("-comments")
                && is_own(file)
                && !["", "css", "scss", "less", "sh", "mk"].contains(&path::extension(file))
        }) {
            by_language
                .entry(Language::of(file, "").name)
                .or_default()
                .push(file);
        }
        let sources: usize = by_language.values().map(Vec::len).sum();
        for (language, files) in by_language {
            let is_checked = self
                .config
                .checks
                .iter()
                .any(|own| own.tool.covers(files[0], self.config))
                || self.detection.commands.iter().any(|found| {
                    // A formatter or a spell checker that takes any file does not make a language
                    // checked.
                    let is_for_code = match found.tool {
                        Some(_) => found.roles != [Role::Format] && found.roles != [Role::Drift],
                        None => {
                            found.runs_tests()
                                || found.roles.contains(&Role::Types)
                                || found.priority == Priority::Everyday
                        }
                    };
                    is_for_code
                        && files
                            .iter()
                            .any(|file| found.reads(file) && path::is_within(file, found.folder()))
                });
            if !is_checked && files.len() * MAIN_SHARE >= sources {
                entries.push(Uncovered {
                    origin: Origin::new(files[0], 1),
                    subject: language.to_owned(),
                    reason: "is a main language here, and has no check; name a command for it under `checks`".to_owned(),
                    is_fault: false,
                });
            }
        }
        entries
    }

    fn task<'c>(&self, check: &Check<'c>) -> Task<'c> {
        let mut target = Target::whole(check.folder);
        let changed = Vec::from_iter(self.change.files.iter().map(|file| file.path.as_str()));
        if let Some(found) = check.found().filter(|_| !check.is_direct) {
            let files = ProjectFiles {
                root: &self.change.root,
                tree: &self.tree,
                contents: &self.change.after,
            };
            target.built_first = Due::new(files, changed).builds_before(found, &self.detection);
        } else if check.sees_only_its_files {
            let covered = |file: &&str| check.covers(file, self.config);
            target.files = changed
                .into_iter()
                .filter(covered)
                .map(str::to_owned)
                .collect();
            if target.files.is_empty() {
                target.files = self
                    .tree
                    .paths()
                    .filter(covered)
                    .take(SAMPLE_FILES)
                    .map(str::to_owned)
                    .collect();
            }
        }
        Task::new(check.clone(), target)
    }

    fn with_worker<T>(
        &self,
        trust: &Trust,
        store: Option<&Store>,
        work: impl FnOnce(Worker) -> Answer<T>,
    ) -> Answer<T> {
        let context = RunContext {
            store,
            ..RunContext::default()
        };
        work(Worker::new(&Versions::of(&self.change)?, trust, context))
    }

    /// Runs the whole check for a person to read, with the change or without it.
    pub fn show(
        &self,
        check: &Check,
        is_without_change: bool,
        trust: &Trust,
        store: Option<&Store>,
    ) -> Answer<(Output, bool)> {
        let step = if is_without_change {
            Step::Baseline
        } else {
            Step::Current
        };
        let ran = self.with_worker(trust, store, |worker| {
            worker.run_for_reading(&self.task(check), step)
        })?;
        // Some formatters only list the files that fail, and exit with 0.
        let folder = self.change.root.join(check.folder);
        let lists_a_file = ran
            .results
            .unformatted
            .iter()
            .any(|file| folder.join(&file.path).is_file());
        let has_passed = ran.output.has_succeeded() && !lists_a_file;
        Ok((ran.output, has_passed))
    }

    pub fn try_check(&self, check: &Check, trust: &Trust, store: Option<&Store>) -> Trial {
        match self.with_worker(trust, store, |worker| worker.try_once(self.task(check))) {
            Err(cause) => Trial::NoResult(cause.to_string()),
            Ok(run) if run.may_fail_from_isolation() => {
                Trial::NeedsMore(words::gap(check, &Gap::Isolation))
            }
            Ok(run) => match &run.breakdown {
                Some((kind, complaint)) => {
                    Trial::NoResult(words::gap(check, &Gap::Breakdown(*kind, complaint.clone())))
                }
                None => Trial::Ran {
                    milliseconds: run.milliseconds.unwrap_or(0),
                    failures: run.results.failures()
                        + usize::from(run.unexplained_failure().is_some()),
                },
            },
        }
    }
}
