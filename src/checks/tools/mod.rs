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

pub use call::Call;

use super::detector::{self, Detector};
use super::formats;
use super::job::Target;
use super::results::Results;
use crate::base::text::listed;
use crate::base::unknown::{Answer, Unknown};
use crate::base::{limits, path};
use crate::exec::Output;
use crate::isolate::Cache;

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
    pub targets: fn(&Tool, &Detector, &[&str]) -> Vec<Target>,
    pub run: fn(&Call) -> Answer<Ran>,
}

#[derive(Clone, Copy)]
pub enum Purpose {
    /// A compiler or a linter.
    Diagnostics,
    /// With the arguments that make it format a given file.
    Formatting(fn(&Detector, &str) -> String),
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
    /// What its compilers and test runners build, and would be slow to build again.
    pub caches: &'static [Cache],
    pub remedy: &'static str,
}

/// For a tool that belongs to no language's packages.
static STANDALONE: Ecosystem = Ecosystem {
    manifests: "",
    program_folders: &["node_modules/.bin", ".venv/bin", ".venv/Scripts"],
    variables: &[],
    caches: &[],
    remedy: "put it on the PATH",
};

/// A command's output, and what was read from it.
#[derive(Default)]
pub struct Ran {
    pub results: Results,
    pub output: Output,
    /// The command names what fails, so a failure with no results means that it could not do its work.
    pub has_results_when_failing: bool,
    /// The results were read from the output, and so are incomplete if that was cut.
    pub has_results_in_output: bool,
}

impl Ran {
    pub fn new(results: Results, output: Output) -> Self {
        Self {
            results,
            output,
            has_results_when_failing: true,
            has_results_in_output: true,
        }
    }

    /// `results` is `None` when the command wrote no report.
    pub fn with_report(results: Option<Results>, output: Output) -> Self {
        Self {
            has_results_when_failing: results.as_ref().is_none_or(|own| own.passed.is_empty()),
            has_results_in_output: false,
            results: results.unwrap_or_default(),
            output,
        }
    }

    fn with_diagnostics(output: Output) -> Self {
        let mut found = formats::diagnostics(&output.stdout);
        found.extend(formats::diagnostics(&output.stderr));
        Self::new(Results::of(found), output)
    }

    fn with_listing(output: Output) -> Self {
        Self::new(formats::listing::read(&output.all()), output)
    }

    /// The project excludes the files, or no test relates to them.
    fn nothing_to_check() -> Self {
        Self::default()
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

    pub fn missing(&self) -> Unknown {
        let (name, remedy) = (self.program_name(), self.ecosystem.remedy);
        Unknown::because(format!("needs `{name}`, which is not installed; {remedy}"))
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

    fn targets(self) -> Vec<Target> {
        let mut targets = Vec::new();
        for (folder, mut files) in self.0 {
            files.sort();
            files.dedup();
            // A folder that is among its own files is checked whole.
            if files.contains(&folder) {
                files.clear();
            }
            targets.push(Target {
                folder,
                files,
                builds: false,
            });
        }
        targets
    }
}

/// For a linter or a formatter: the touched files, and all those under a config that changed.
fn by_file(tool: &Tool, detector: &Detector, touched: &[&str]) -> Vec<Target> {
    let mut files = touched.to_vec();
    for config in touched.iter().filter(|file| detector.is_config(tool, file)) {
        let below = detector.tree.paths_under(path::folder(config));
        let governed: Vec<_> = below.filter(|file| tool.reads(file)).collect();
        if governed.len() <= limits::RECHECKED_FILES {
            files.extend(governed);
        }
    }
    let mut groups = Groups::default();
    for file in files {
        if tool.reads(file)
            && detector::is_own(file)
            && let Some(home) = detector.home(tool, file)
        {
            groups.add(&home, file);
        }
    }
    let mut targets = groups.targets();
    for target in &mut targets {
        detector.within_reach(tool, &target.folder, &mut target.files);
    }
    targets.retain(|target| !target.files.is_empty());
    targets
}

fn diagnose_files(call: &Call) -> Answer<Ran> {
    Ok(Ran::with_diagnostics(call.run_on_files(call.command()?)?))
}

fn list_files(call: &Call) -> Answer<Ran> {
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
