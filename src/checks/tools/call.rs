//! One run of a detected tool at one site.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::Tool;
use crate::base::text::decode;
use crate::base::{disk, hash};
use crate::checks::process::{self, Output, Streams, TimeLimit, Trouble};
use crate::checks::site::Site;

pub struct Call<'a> {
    pub tool: &'a Tool,
    pub site: &'a Site,
    pub folder: &'a str,
    /// From the root. Each is there. Empty when it runs on all of `folder`.
    pub files: &'a [String],
    pub limit: TimeLimit,
}

impl Call<'_> {
    pub fn place(&self) -> PathBuf {
        self.site.root.join(self.folder)
    }

    /// The files as arguments, from the folder that it runs in.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for file in self.files {
            names.push(match Path::new(file).strip_prefix(self.folder) {
                Ok(inside) => process::operand(&inside.to_string_lossy()),
                Err(_) => self.site.root.join(file).to_string_lossy().into_owned(),
            });
        }
        names
    }

    /// The text of a file of the site, by its path from the root. Empty when there is none.
    pub fn read(&self, file: &str) -> String {
        let content = disk::read_through_link(&self.site.root.join(file));
        content.text().unwrap_or_default().into_owned()
    }

    pub fn command(&self) -> Result<Command, Trouble> {
        let mut command = self.bare_command()?;
        command.args(self.tool.command.split(' ').skip(1));
        Ok(command)
    }

    /// The tool's program, with no arguments.
    pub fn bare_command(&self) -> Result<Command, Trouble> {
        let program = self.tool.program(&self.site.project, self.folder);
        let program = program.ok_or_else(|| self.tool.missing())?;
        let mut command = Command::new(&program);
        command
            .current_dir(self.place())
            .envs(self.tool.ecosystem.variables.iter().copied())
            .envs(self.site.variables.iter().cloned());
        // It may start the programs that were installed with it.
        if let Some(own) = program
            .parent()
            .filter(|folder| folder.starts_with(&self.site.project))
        {
            let others = env::var_os("PATH").unwrap_or_default();
            let folders = [own.to_owned()]
                .into_iter()
                .chain(env::split_paths(&others));
            command.envs(env::join_paths(folders).map(|joined| ("PATH", joined)));
        }
        Ok(command)
    }

    pub fn run(&self, command: Command) -> Result<Output, Trouble> {
        process::run(command, Streams::default(), self.limit)
    }

    pub fn run_on_files(&self, mut command: Command) -> Result<Output, Trouble> {
        command.args(self.names());
        self.run(command)
    }

    /// A path outside the project that is this run's alone, and the same at the next one.
    pub fn own_path(&self, name: &str) -> PathBuf {
        let owner = hash(format!("{} {}", self.tool.id, self.folder).as_bytes());
        self.site
            .workshop
            .folder()
            .join(format!("{}.{name}", &owner[..16]))
    }

    pub fn report(&self) -> ReportFile {
        ReportFile::at(self.own_path("report"))
    }
}

/// A file that a command is to write. It is gone before and after.
pub struct ReportFile {
    pub path: PathBuf,
}

impl ReportFile {
    pub fn at(path: PathBuf) -> Self {
        let _ = fs::remove_file(&path);
        Self { path }
    }

    /// As an argument such as `--output=PATH`.
    pub fn option(&self, name: &str) -> String {
        format!("{name}={}", self.path.display())
    }

    /// Empty when it was not written.
    pub fn text(&self) -> String {
        decode(&fs::read(&self.path).unwrap_or_default()).into_owned()
    }
}

impl Drop for ReportFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
