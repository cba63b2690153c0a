//! The tools that are detected. Each is one file: how it is recognised, narrowed, run and read.

mod actionlint;
mod call;
mod go;
mod node;
mod python;
mod rust;
mod shellcheck;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use call::{Call, ReportFile};

use super::formats;
use super::process::{Output, Trouble};
use super::results::Results;
use super::survey::{self, Survey};
use crate::base::text::listed;
use crate::base::{limits, path};

pub static ALL: &[&Tool] = &[
    &node::tsc::TSC,
    &node::tsc::VUE_TSC,
    &node::svelte_check::TOOL,
    &node::eslint::TOOL,
    &node::biome::TOOL,
    &node::oxlint::TOOL,
    &node::prettier::TOOL,
    &node::vitest::TOOL,
    &node::jest::TOOL,
    &node::bun_test::TOOL,
    &python::mypy::TOOL,
    &python::pyright::TOOL,
    &python::ty::TOOL,
    &python::ruff::LINTER,
    &python::ruff::FORMATTER,
    &python::black::TOOL,
    &python::pytest::TOOL,
    &go::vet::TOOL,
    &go::golangci_lint::TOOL,
    &go::gofmt::TOOL,
    &go::test::TOOL,
    &rust::clippy::TOOL,
    &rust::rustfmt::TOOL,
    &rust::test::TOOL,
    &shellcheck::TOOL,
    &actionlint::TOOL,
];

pub struct Tool {
    pub id: &'static str,
    pub purpose: Purpose,
    pub ecosystem: &'static Ecosystem,
    /// The program and its first arguments, as the user is shown them for approval.
    pub command: &'static str,
    pub extensions: &'static str,
    pub signs: Signs,
    /// What it has to run on, given the paths that a change touched.
    pub scopes: fn(&Tool, &Survey, &[&str]) -> Vec<Scope>,
    pub run: fn(&Call) -> Result<Ran, Trouble>,
}

#[derive(Clone, Copy)]
pub enum Purpose {
    /// A compiler or a linter.
    Diagnostics,
    /// With the arguments that make it format a given file.
    Formatting(fn(&Survey, &str) -> String),
    Tests,
}

/// What shows that a project uses a tool.
pub struct Signs {
    /// The names of its config files. One that ends in `*` is the start of a name.
    pub files: &'static str,
    /// Shared files, each with the tool's key if it is JSON, or else the start of a line of its own.
    pub sections: &'static [(&'static str, &'static str)],
    /// How a task or a list of dependencies names it.
    pub words: &'static [&'static str],
}

pub struct Ecosystem {
    /// The files that make a folder a package.
    pub manifests: &'static str,
    /// Where, below a folder, the project's own programs are installed.
    pub program_folders: &'static [&'static str],
    pub variables: &'static [(&'static str, &'static str)],
    pub remedy: &'static str,
}

/// For a tool that belongs to no language's packages.
static STANDALONE: Ecosystem = Ecosystem {
    manifests: "",
    program_folders: &["node_modules/.bin", ".venv/bin", ".venv/Scripts"],
    variables: &[],
    remedy: "put it on the PATH",
};

/// One run of a tool.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    pub folder: String,
    /// The files or folders that it is given, from the root. With none, it runs on all of `folder`.
    pub files: Vec<String>,
    /// It would write to the project, so even the changed state is checked on a copy.
    pub needs_copy: bool,
}

pub struct Ran {
    pub results: Results,
    pub output: Output,
}

impl Ran {
    fn with_diagnostics(output: Output) -> Self {
        let mut found = formats::diagnostics(&output.stdout);
        found.extend(formats::diagnostics(&output.stderr));
        Self {
            results: Results::of(found),
            output,
        }
    }

    fn with_listing(output: Output) -> Self {
        Self {
            results: formats::listing::read(&output.all()),
            output,
        }
    }

    /// The project excludes the files, or no test relates to them.
    fn nothing_to_check() -> Self {
        Self {
            results: Results::default(),
            output: Output::default(),
        }
    }
}

impl Tool {
    pub fn reads(&self, file: &str) -> bool {
        listed(self.extensions, path::extension(file))
    }

    pub fn runs_tests(&self) -> bool {
        matches!(self.purpose, Purpose::Tests)
    }

    pub fn program_name(&self) -> &'static str {
        self.command.split(' ').next().unwrap_or_default()
    }

    /// The project's own copy, from `folder` upwards, or else the one on the PATH.
    pub fn program(&self, root: &Path, folder: &str) -> Option<PathBuf> {
        let name = self.program_name();
        for above in root
            .join(folder)
            .ancestors()
            .take_while(|above| above.starts_with(root))
        {
            for programs in self.ecosystem.program_folders {
                if let Ok(found) = which::which(above.join(programs).join(name)) {
                    return Some(found);
                }
            }
        }
        which::which(name).ok()
    }

    pub fn missing(&self) -> Trouble {
        let (name, remedy) = (self.program_name(), self.ecosystem.remedy);
        Trouble::new(format!("needs `{name}`, which is not installed; {remedy}"))
    }
}

/// Files or folders, by the folder that a tool runs in for them.
#[derive(Default)]
struct Groups(BTreeMap<String, Vec<String>>);

impl Groups {
    fn add(&mut self, folder: &str, file: &str) {
        self.0
            .entry(folder.to_owned())
            .or_default()
            .push(file.to_owned());
    }

    fn scopes(self) -> Vec<Scope> {
        let mut scopes = Vec::new();
        for (folder, mut files) in self.0 {
            files.sort();
            files.dedup();
            // A folder that is among its own files is checked whole.
            if files.contains(&folder) {
                files.clear();
            }
            scopes.push(Scope {
                folder,
                files,
                needs_copy: false,
            });
        }
        scopes
    }
}

/// For a linter or a formatter: the touched files, and all those under a config that changed.
fn by_file(tool: &Tool, survey: &Survey, touched: &[&str]) -> Vec<Scope> {
    let mut files = touched.to_vec();
    for config in touched.iter().filter(|file| survey.is_config(tool, file)) {
        let below = survey.tree.paths_under(path::folder(config));
        let governed: Vec<_> = below.filter(|file| tool.reads(file)).collect();
        if governed.len() <= limits::RECHECKED_FILES {
            files.extend(governed);
        }
    }
    let mut groups = Groups::default();
    for file in files {
        if tool.reads(file)
            && survey::is_own(file)
            && let Some(home) = survey.home(tool, file)
        {
            groups.add(&home, file);
        }
    }
    let mut scopes = groups.scopes();
    for scope in &mut scopes {
        survey.within_reach(tool, &scope.folder, &mut scope.files);
    }
    scopes.retain(|scope| !scope.files.is_empty());
    scopes
}

fn diagnose_files(call: &Call) -> Result<Ran, Trouble> {
    Ok(Ran::with_diagnostics(call.run_on_files(call.command()?)?))
}

fn list_files(call: &Call) -> Result<Ran, Trouble> {
    Ok(Ran::with_listing(call.run_on_files(call.command()?)?))
}

/// `start`, and whatever depends on it in any number of steps.
fn with_dependents<'a>(
    mut start: Vec<&'a str>,
    all: &[&'a str],
    depends: impl Fn(&'a str, &'a str) -> bool,
) -> Vec<&'a str> {
    start.sort_unstable();
    start.dedup();
    let mut others: Vec<_> = all
        .iter()
        .copied()
        .filter(|one| !start.contains(one))
        .collect();
    let mut next = 0;
    while let Some(&reached) = start.get(next) {
        next += 1;
        start.extend(others.extract_if(.., |other| depends(other, reached)));
    }
    start
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_config_knows_the_id_of_every_tool() {
        let ids: Vec<_> = ALL.iter().map(|tool| tool.id).collect();
        assert_eq!(ids.join(" "), crate::config::DETECTED_IDS);
    }

    #[test]
    fn dependents_are_followed_through_a_cycle() {
        let edges = [("b", "a"), ("c", "b"), ("a", "c"), ("a", "d")];
        let depends = |one, other| edges.contains(&(one, other));
        assert_eq!(
            with_dependents(vec!["a"], &["a", "b", "c", "d"], depends),
            ["a", "b", "c"]
        );
    }
}
