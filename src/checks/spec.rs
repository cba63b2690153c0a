//! One type for a detected check and for a check of the config. The rest of the code asks it what a
//! check is like, and not where it came from.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::configured;
use super::tools::{Call, Purpose, Ran, Tool};
use crate::base::finding::Level;
use crate::base::limits;
use crate::base::unknown::Answer;
use crate::config::{self, Baseline, Config};
use crate::exec::command_line::FILES;
use crate::isolate::{CARGO_CACHES, Cache};
use crate::tree::is_document;
use crate::trust::Trust;

#[derive(Clone)]
pub struct Check<'a> {
    pub id: &'a str,
    /// The text that the user approves.
    pub command: &'a str,
    pub level: Level,
    pub timeout: Duration,
    /// What the config says about isolation, if anything.
    pub isolate: Option<bool>,
    /// The check is approved to run in the project, as the user would run it.
    pub is_direct: bool,
    /// The check is a compiler, a linter or a formatter, and so may run where nothing can be isolated.
    pub only_reads: bool,
    /// The check may run on the project without the change.
    pub runs_baseline: bool,
    /// The check sees only the files that it is given, and what those lead it to.
    pub sees_only_its_files: bool,
    source: Source<'a>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Detected(&'static Tool),
    Configured(&'a config::Check),
}

impl<'a> Check<'a> {
    pub fn detected(tool: &'static Tool, config: &Config, trust: &Trust) -> Self {
        let adjusted = config.adjustments.iter().rfind(|own| own.id == tool.id);
        let isolate = adjusted.and_then(|own| own.isolate);
        Self {
            id: tool.id,
            command: tool.command,
            level: Level::Block,
            timeout: adjusted
                .and_then(|own| own.timeout)
                .unwrap_or(limits::TOOL_TIME),
            isolate,
            is_direct: isolate != Some(true)
                && trust.allows_direct(tool.command, isolate.is_some()),
            only_reads: !tool.runs_tests(),
            runs_baseline: true,
            sees_only_its_files: false,
            source: Source::Detected(tool),
        }
    }

    pub fn configured(own: &'a config::Check, trust: &Trust) -> Self {
        let (tool, isolate) = (&own.tool, own.isolate.unwrap_or(false));
        Self {
            id: &tool.id,
            command: &tool.run,
            level: tool.level.unwrap_or(Level::Warn),
            timeout: tool.timeout,
            isolate: Some(isolate),
            is_direct: !isolate && (!tool.needs_trust || trust.allows_direct(&tool.run, true)),
            only_reads: configured::only_reads(own),
            runs_baseline: own.baseline != Some(Baseline::Recorded),
            sees_only_its_files: tool.run.contains(FILES),
            source: Source::Configured(own),
        }
    }

    /// The tool of a detected check.
    pub fn tool(&self) -> Option<&'static Tool> {
        match self.source {
            Source::Detected(tool) => Some(tool),
            Source::Configured(_) => None,
        }
    }

    pub(super) fn run(&self, call: &Call) -> Answer<Ran> {
        match self.source {
            Source::Detected(tool) => (tool.run)(call),
            Source::Configured(own) => configured::run(own, call),
        }
    }

    /// Where the check's program is, when it runs in `folder`.
    pub fn program(&self, root: &Path, folder: &str) -> Option<PathBuf> {
        match self.source {
            Source::Detected(tool) => tool.program(root, folder),
            Source::Configured(own) => configured::program_of(own, root)?.1,
        }
    }

    /// Whether the check is meant for `file`.
    pub(super) fn covers(&self, file: &str, config: &Config) -> bool {
        match self.source {
            Source::Detected(tool) => tool.reads(file) && config.covers(file),
            Source::Configured(own) => own.tool.covers(file, config),
        }
    }

    /// Whether the check's result may depend on `file`.
    pub(super) fn reads(&self, file: &str) -> bool {
        self.tool()
            .is_none_or(|tool| !is_document(file) || tool.reads(file))
    }

    /// Whether reporting that code does not compile is this check's own job.
    pub(super) fn compiles(&self) -> bool {
        self.tool()
            .is_none_or(|tool| matches!(tool.purpose, Purpose::Diagnostics))
    }

    pub(super) fn caches(&self) -> &'static [Cache] {
        match self.source {
            Source::Detected(tool) if matches!(tool.purpose, Purpose::Formatting(_)) => &[],
            Source::Detected(tool) => tool.ecosystem.caches,
            // On a copy, cargo must never build into a folder that the project shares.
            Source::Configured(_) => &CARGO_CACHES,
        }
    }

    /// Whether the check needs a project that it can write to.
    pub(super) fn writes(&self) -> bool {
        !self.only_reads || self.tool().is_none() || !self.caches().is_empty()
    }
}
