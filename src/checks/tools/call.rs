//! One run of a check, as the code that builds its command line sees it.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Tool;
use crate::base::text::decode;
use crate::base::unknown::{Answer, Unknown};
use crate::base::{disk, hash, limits};
use crate::exec::{self, Output, Streams, TimeLimit};
use crate::isolate::Checkout;

pub struct Call<'a> {
    /// `None` for a check of the config, which has a command line of its own.
    pub tool: Option<&'a Tool>,
    pub checkout: &'a Checkout<'a>,
    pub folder: &'a str,
    /// From the root. Each of them exists. Empty when the check runs on all of `folder`.
    pub files: &'a [String],
    pub limit: TimeLimit,
}

impl Call<'_> {
    pub fn working_dir(&self) -> PathBuf {
        self.checkout.root.join(self.folder)
    }

    /// The files as arguments, from the folder that the check runs in.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for file in self.files {
            names.push(match Path::new(file).strip_prefix(self.folder) {
                Ok(inside) => exec::operand(&inside.to_string_lossy()),
                Err(_) => self.checkout.root.join(file).to_string_lossy().into_owned(),
            });
        }
        names
    }

    /// The text of a file, by its path from the root. Empty when there is none.
    pub fn read(&self, file: &str) -> String {
        self.checkout.read(file)
    }

    /// The tool's usual arguments.
    pub fn arguments(&self) -> impl Iterator<Item = &str> {
        self.tool
            .iter()
            .flat_map(|tool| tool.command.split(' ').skip(1))
    }

    pub fn command(&self) -> Answer<Command> {
        let mut command = self.bare_command()?;
        command.args(self.arguments());
        Ok(command)
    }

    /// The tool's program, with no arguments.
    pub fn bare_command(&self) -> Answer<Command> {
        let tool = self
            .tool
            .ok_or_else(|| Unknown::because("has no program"))?;
        let project = self.checkout.project();
        let program = tool
            .program(project, self.folder)
            .ok_or_else(|| tool.missing())?;
        let mut command = Command::new(&program);
        command
            .current_dir(self.working_dir())
            .envs(tool.ecosystem.variables.iter().copied());
        // The tool may start the programs that were installed with it.
        if let Some(own) = program
            .parent()
            .filter(|folder| folder.starts_with(project))
        {
            let others = env::var_os("PATH").unwrap_or_default();
            let folders = [own.to_owned()]
                .into_iter()
                .chain(env::split_paths(&others));
            command.envs(env::join_paths(folders).map(|joined| ("PATH", joined)));
        }
        Ok(command)
    }

    pub fn run(&self, command: Command) -> Answer<Output> {
        self.run_with(command, Streams::default())
    }

    pub fn run_with(&self, command: Command, streams: Streams) -> Answer<Output> {
        self.checkout.run(command, streams, self.limit)
    }

    pub fn run_on_files(&self, mut command: Command) -> Answer<Output> {
        command.args(self.names());
        self.run(command)
    }

    /// A path outside the project for the tool's cache, which is the same at its next run here.
    pub fn cache_path(&self, name: &str) -> PathBuf {
        let owner = hash(self.folder.as_bytes());
        self.checkout.cache.join(format!("{}.{name}", &owner[..16]))
    }

    /// A path for the command to write its report to.
    pub fn report_path(&self) -> PathBuf {
        self.checkout.reports.join("report.xml")
    }

    /// An argument such as `--output=PATH`, for the report.
    pub fn report_option(&self, name: &str) -> String {
        format!("{name}={}", self.report_path().display())
    }

    /// Empty when no report was written.
    pub fn report(&self) -> Answer<String> {
        let size = self
            .report_path()
            .metadata()
            .map_or(0, |metadata| metadata.len());
        if size > limits::REPORT_BYTES as u64 {
            let limit = limits::megabytes(limits::REPORT_BYTES);
            return Err(Unknown::because(format!(
                "wrote a report of over {limit}; have its tests print less"
            )));
        }
        Ok(
            decode(&disk::read_start(&self.report_path(), size as usize).unwrap_or_default())
                .into_owned(),
        )
    }
}
