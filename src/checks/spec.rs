//! One type for a detected check and for a check of the config.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::builtin::{Role, Tool};
use super::detect::Detected;
use super::environment::Environment;
use super::launch::{self, Call, Ran};
use crate::base::finding::Level;
use crate::base::limits;
use crate::base::unknown::Answer;
use crate::config::{self, Baseline, Config};
use crate::exec::command_line::FILES;
use crate::isolate::{ALL_CACHES, Cache};
use crate::tree::is_document;
use crate::trust::Trust;

#[derive(Clone)]
pub struct Check<'a> {
    pub id: &'a str,
    /// The text that the user approves.
    pub command: String,
    /// The folder that the check runs in, from the root.
    pub folder: &'a str,
    pub level: Level,
    pub timeout: Duration,
    /// What the config says about isolation, if anything.
    pub isolate: Option<bool>,
    pub is_approved: bool,
    /// The check is approved to run in the project, as the user would run it.
    pub is_direct: bool,
    /// The user approved a direct run, but the command has changed since.
    pub has_lost_direct: bool,
    /// The check is a compiler, a linter or a formatter, and so may run where nothing can be
    /// isolated.
    pub only_reads: bool,
    /// The check may run on the project without the change.
    pub runs_baseline: bool,
    /// The check sees only the files that it is given, and what those lead it to.
    pub sees_only_its_files: bool,
    source: Source<'a>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Detected(&'a Detected),
    Configured(&'a config::Check),
}

impl<'a> Check<'a> {
    pub fn detected(found: &'a Detected, config: &Config, trust: &Trust) -> Self {
        let adjusted = config.adjustment(&found.id);
        let (isolate, command) = (adjusted.and_then(|own| own.isolate), found.describe());
        let may_be_direct = isolate != Some(true);
        let is_direct = may_be_direct && trust.allows_direct(&command, isolate.is_some());
        Self {
            id: &found.id,
            folder: found.folder(),
            level: Level::Block,
            timeout: adjusted
                .and_then(|own| own.timeout)
                .unwrap_or(limits::TOOL_TIME),
            isolate,
            is_approved: trust.allows_detected(&found.id),
            is_direct,
            has_lost_direct: may_be_direct && !is_direct && trust.has_allowed_direct(&found.id),
            // An earlier step may do anything.
            only_reads: found.tool.is_some()
                && !found.runs_tests()
                && found
                    .earlier
                    .iter()
                    .all(|step| step.may_fail && step.builds),
            runs_baseline: true,
            sees_only_its_files: false,
            command,
            source: Source::Detected(found),
        }
    }

    pub fn configured(own: &'a config::Check, trust: &Trust) -> Self {
        let (tool, isolate) = (&own.tool, own.isolate.unwrap_or(false));
        Self {
            id: &tool.id,
            command: tool.run.clone(),
            folder: &own.cwd,
            level: tool.level.unwrap_or(Level::Warn),
            timeout: tool.timeout,
            isolate: Some(isolate),
            is_approved: trust.allows_command(tool),
            is_direct: !isolate && (!tool.needs_trust || trust.allows_direct(&tool.run, true)),
            has_lost_direct: false,
            only_reads: launch::configured::only_reads(own),
            runs_baseline: own.baseline != Some(Baseline::Recorded),
            sees_only_its_files: tool.run.contains(FILES),
            source: Source::Configured(own),
        }
    }

    /// The project's own command, for a detected check.
    pub fn found(&self) -> Option<&'a Detected> {
        match self.source {
            Source::Detected(found) => Some(found),
            Source::Configured(_) => None,
        }
    }

    /// The tool of a detected check, if it has a data file.
    pub(super) fn tool(&self) -> Option<&'static Tool> {
        self.found()?.tool
    }

    pub(super) fn environment(&self, root: &Path) -> Environment {
        Environment::of(root, self.folder, self.is_approved)
    }

    pub(super) fn run(&self, call: &Call) -> Answer<Ran> {
        match self.source {
            Source::Detected(found) => launch::detected::run(found, call),
            Source::Configured(own) => launch::configured::run(own, call),
        }
    }

    /// The name of the program that the check starts, and where that is. `None` when only a shell
    /// can tell.
    pub fn program(&self, root: &Path) -> Option<(String, Option<PathBuf>)> {
        let environment = self.environment(root);
        let name = match self.source {
            Source::Detected(found) => environment.adapt(found).needed_program()?.to_owned(),
            Source::Configured(own) => launch::configured::program(own)?,
        };
        // An earlier step may build the program.
        if name.contains('/') && self.found().is_some_and(|own| !own.earlier.is_empty()) {
            return None;
        }
        let place = environment.find(&name);
        Some((name, place))
    }

    /// What the user does when the check's program is missing.
    pub fn remedy(&self) -> String {
        match self.found() {
            Some(found) => format!(
                "{}, or set `{}: off` under `rules`",
                found.ecosystem.remedy(),
                self.id
            ),
            None => "install it, or correct its `run`".to_owned(),
        }
    }

    /// Whether the check is meant for `file`.
    pub(super) fn covers(&self, file: &str, config: &Config) -> bool {
        match self.source {
            Source::Detected(found) => found.reads(file) && config.covers(file),
            Source::Configured(own) => own.tool.covers(file, config),
        }
    }

    /// Whether the check's result is likely to depend on `file`.
    pub(super) fn reads(&self, file: &str) -> bool {
        self.tool()
            .is_none_or(|tool| !is_document(file) || tool.reads(file))
    }

    /// Whether the check can be given the files of some suites, in place of its own selection.
    pub(super) fn takes_suites(&self) -> bool {
        let has_plain_operands = self.found().is_some_and(|found| found.operands.is_some());
        has_plain_operands && self.tool().is_some_and(|tool| tool.suites.is_some())
    }

    /// Whether reporting that code does not compile is this check's own job.
    pub(super) fn compiles(&self) -> bool {
        self.tool()
            .is_none_or(|tool| tool.roles == [Role::Types] || tool.roles == [Role::Lint])
    }

    pub(super) fn caches(&self) -> &'static [Cache] {
        match self.found() {
            Some(found) if found.roles == [Role::Format] && found.tool.is_some() => &[],
            Some(found) if found.tool.is_some() => found.ecosystem.caches(),
            // On a copy, cargo must never build into a folder that the project shares.
            _ => ALL_CACHES,
        }
    }

    /// Whether the check needs a project that it can write to.
    pub(super) fn writes(&self) -> bool {
        let writes = |found: &Detected| found.writes || !found.earlier.is_empty();
        !self.only_reads || self.found().is_none_or(writes) || !self.caches().is_empty()
    }
}
