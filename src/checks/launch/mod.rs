//! Turning a check and its target into processes, and their output into results.

pub mod by_hand;
mod compiled;
pub mod configured;
pub mod detected;
mod narrow;
mod reports;
mod unknown;

use std::path::PathBuf;
use std::process::Command;

use super::environment::Environment;
use super::formats;
use super::job::Target;
use super::results::Results;
use crate::base::unknown::Answer;
use crate::base::{limits, path};
use crate::config::Format;
use crate::exec::{self, Output, Streams, TimeLimit};
use crate::isolate::Checkout;
use crate::tree::Tree;

/// One run of a check.
pub struct Call<'a> {
    pub checkout: &'a Checkout<'a>,
    pub environment: &'a Environment,
    /// The version that the command sees, and the one on the other side of the change.
    pub tree: &'a Tree,
    pub other_tree: &'a Tree,
    /// What the check runs on. Each of the target's files exists in this version.
    pub target: &'a Target,
    /// The changed files of which the run is to say whether it compiled them.
    pub changed: Vec<&'a str>,
    /// A person reads the output, so the tool reports in its own way.
    pub is_for_reading: bool,
    pub limit: TimeLimit,
}

/// A command's output, and what was read from it.
#[derive(Default)]
pub struct Ran {
    pub results: Results,
    pub output: Output,
    /// The command names what fails, so a failure with no results means that it could not do its
    /// work.
    pub has_results_when_failing: bool,
    /// The results were read from the output, and so are incomplete if that was cut.
    pub has_results_in_output: bool,
}

impl Ran {
    /// `results` is `None` when the command wrote no report.
    fn new(format: Format, results: Option<Results>, output: Output) -> Self {
        let results = results.unwrap_or_default();
        Self {
            has_results_when_failing: results.passed.is_empty(),
            has_results_in_output: !formats::has_report(format),
            results,
            output,
        }
    }

    fn extend(&mut self, batch: Self) {
        self.results.extend(batch.results);
        self.has_results_in_output |= batch.has_results_in_output;
        self.has_results_when_failing |= batch.has_results_when_failing;
        self.output.extend(batch.output);
    }
}

impl Call<'_> {
    fn working_dir(&self) -> PathBuf {
        self.checkout.root.join(&self.target.folder)
    }

    /// `files` as arguments, from the folder that the check runs in.
    fn names(&self, files: &[impl AsRef<str>]) -> Vec<String> {
        let name = |file: &str| exec::operand(&path::relative(file, &self.target.folder));
        files.iter().map(|file| name(file.as_ref())).collect()
    }

    /// Runs as many commands as it takes to keep each command line within the system's limit.
    fn in_batches(
        &self,
        mut names: &[String],
        run: impl Fn(&[String]) -> Answer<Ran>,
    ) -> Answer<Ran> {
        let mut ran = Ran::default();
        loop {
            let mut bytes = 0;
            let fitting = names.iter().take_while(|name| {
                bytes += name.len() + 3;
                bytes <= limits::ARGUMENT_BYTES
            });
            let (batch, rest) = names.split_at(fitting.count().max(1).min(names.len()));
            ran.extend(run(batch)?);
            if rest.is_empty() || ran.output.breakdown().is_some() {
                return Ok(ran);
            }
            names = rest;
        }
    }

    /// With `merges_streams`, stderr goes to stdout, which keeps the order between them.
    fn run(&self, mut command: Command, merges_streams: bool) -> Answer<Output> {
        self.environment.enter(&mut command);
        let streams = Streams {
            are_merged: merges_streams,
            ..Streams::default()
        };
        self.checkout.run(command, streams, self.limit)
    }

    /// A path for the command to write its report to.
    fn report_path(&self) -> PathBuf {
        self.checkout.reports.join("report.xml")
    }
}
