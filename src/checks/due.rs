//! Which changed files a detected command can be affected by, and what has to be built before it.

use std::cell::OnceCell;

use super::builtin::Role;
use super::detect::{Detected, Detection, EarlierStep, Priority, config_matches};
use super::packages::Packages;
use super::tasks::ProjectFiles;
use crate::base::{disk, path};
use crate::lang::{Language, role};
use crate::tree::is_document;

pub struct Due<'a> {
    files: ProjectFiles<'a>,
    packages: Packages<'a>,
    /// The changed paths. A renamed file has both of its places among them.
    touched: Vec<&'a str>,
    /// The changed documents that no code refers to.
    unreferenced: OnceCell<Vec<&'a str>>,
}

/// Whether a file is meant for people or for the code host, and not for a compiler or a test.
fn is_documentation(file: &str) -> bool {
    let is_settings = file.starts_with(".github/")
        || file.starts_with(".claude/")
        || file.starts_with(".stopgate.");
    is_document(file)
        || is_settings
        || path::name(file).starts_with("LICENSE")
        || path::name(file) == ".gitignore"
}

impl<'a> Due<'a> {
    pub fn new(files: ProjectFiles<'a>, touched: Vec<&'a str>) -> Self {
        Self {
            files,
            packages: Packages::of(files),
            touched,
            unreferenced: OnceCell::new(),
        }
    }

    /// The changed paths that can alter the command's result.
    pub fn causes(&self, command: &Detected) -> Vec<&'a str> {
        let mut causes = self.touched.clone();
        if let Some(filter) = &command.files {
            let given = causes
                .iter()
                .copied()
                .filter(|file| path::is_within(file, command.folder()));
            let given = filter.select(given).unwrap_or_default();
            causes.retain(|file| given.contains(file) || self.configures(file, command));
            return causes;
        }
        causes.retain(|file| self.matters(file, command) && self.reaches(file, command));
        causes
    }

    /// Whether a file is of a kind that can alter the command's result.
    fn matters(&self, file: &str, command: &Detected) -> bool {
        if command.tool.is_some() && command.reads(file) || self.configures(file, command) {
            return true;
        }
        let runs_code = command.runs_tests() || command.roles.contains(&Role::Types);
        match command.tool {
            // An unknown linter may be one for documents.
            None if !runs_code => true,
            Some(_) if !command.runs_tests() && command.earlier.is_empty() => false,
            _ => !is_documentation(file) || self.is_named(file, command),
        }
    }

    pub fn configures(&self, file: &str, command: &Detected) -> bool {
        let is_near = path::is_within(file, command.folder())
            || path::is_within(command.folder(), path::folder(file));
        is_near
            && command
                .tool
                .is_some_and(|tool| tool.may_be_configured_by(file))
    }

    /// Whether a file is in a place that the command reads.
    fn reaches(&self, file: &str, command: &Detected) -> bool {
        let (owner, own) = (
            self.packages.owner(file),
            self.packages.owner(command.folder()),
        );
        let is_code = Language::of(file, "").is_program();
        if path::is_within(file, command.folder()) {
            // Code in a package of another language cannot affect this command.
            let is_foreign = owner != own && !self.packages.is_of(owner, command.ecosystem);
            return !is_foreign || !is_code || command.reads(file);
        }
        if !command.follows_imports() {
            return self.configures(file, command);
        }
        // Nobody checks a sample, or a package that the CI leaves out, after a change elsewhere.
        let is_sample = role::is_under(
            &path::child(own, "_"),
            "example examples benches benchmarks fuzz",
        );
        if is_sample && command.priority == Priority::Usual || command.is_beside_ci && owner != own
        {
            return false;
        }
        if owner == own {
            // A build such as an app's `android` folder is not run for every file beside it.
            let is_side_build =
                command.priority == Priority::Usual && command.ecosystem.has_nested_builds();
            return !is_code && !is_side_build || command.reads(file);
        }
        let is_shared_setting =
            path::is_within(own, owner) && (!is_code || file.contains("config"));
        is_shared_setting || self.packages.read_by(own).contains(&owner)
    }

    fn is_named(&self, file: &str, command: &Detected) -> bool {
        let is_in_command = command.describe().contains(path::name(file))
            || is_document(file) && self.runs_documents(command);
        is_in_command
            || !self
                .unreferenced
                .get_or_init(|| self.find_unreferenced())
                .contains(&file)
    }

    fn runs_documents(&self, command: &Detected) -> bool {
        let option = "doctest-glob";
        let has_it = |tool| config_matches(Some(option), tool, command.folder(), &self.files);
        command.describe().contains(option) || command.tool.is_some_and(has_it)
    }

    fn find_unreferenced(&self) -> Vec<&'a str> {
        let mut unreferenced = Vec::from_iter(
            self.touched
                .iter()
                .copied()
                .filter(|file| is_documentation(file)),
        );
        // Code names a file in a string, or as one of a kind: `"*.md"` or `f"{name}.md"`.
        let names = |text: &str, file: &str| {
            let extension = path::extension(file);
            let starts = [
                path::name(file).to_owned(),
                format!("*.{extension}"),
                format!("}}.{extension}"),
            ];
            starts.iter().any(|start| {
                text.match_indices(start)
                    .any(|(at, _)| text[at + start.len()..].starts_with(['"', '\'', '`']))
            })
        };
        for code in
            self.files.tree.paths().filter(|file| {
                Language::of(file, "").is_program() && path::name(file) != "setup.py"
            })
        {
            let text = self.files.skim(code);
            unreferenced.retain(|file| !names(&text, file));
            if unreferenced.is_empty() {
                break;
            }
        }
        unreferenced.retain(|file| !role::is_in_tests(file) || path::stem(file) == "README");
        unreferenced
    }

    /// The builds of the npm packages that the command reads through built files which are out of
    /// date.
    pub fn builds_before(&self, command: &Detected, detection: &Detection) -> Vec<EarlierStep> {
        if !command.needs_builds || detection.builds.is_empty() {
            return Vec::new();
        }
        let own = self.packages.owner(command.folder());
        let mut read = Vec::new();
        for package in self
            .packages
            .within(command.folder())
            .into_iter()
            .chain([own])
        {
            read.extend(self.packages.read_by(package));
            let tests_it = |entry: String| {
                let output = path::relative(path::folder(&entry), command.folder());
                let starts_it =
                    !output.is_empty() && command.text().contains(&format!("{output}/"));
                command.runs_tests()
                    && (starts_it || self.packages.tests_its_build(package, &entry))
            };
            read.extend(
                self.packages
                    .built_entry(package)
                    .is_some_and(tests_it)
                    .then_some(package),
            );
        }
        let mut steps = Vec::new();
        for package in read {
            let (Some(build), Some(entry)) = (
                detection.builds.get(package),
                self.packages.built_entry(package),
            ) else {
                continue;
            };
            if self.is_stale(package, &entry, package == own) {
                let missing = build
                    .iter()
                    .filter(|step| !steps.contains(*step) && !command.earlier.contains(step));
                steps.extend(Vec::from_iter(missing.cloned()));
            }
        }
        steps
    }

    /// An isolated build is thrown away, so what an earlier turn changed is out of date as well.
    fn is_stale(&self, package: &str, entry: &str, builds_its_tests: bool) -> bool {
        let built = disk::modified(&self.files.root.join(entry));
        let is_source = |file: &&str| {
            self.packages.owner(file) == package
                && (builds_its_tests || !role::is_test(file))
                && !is_documentation(file)
        };
        let mut sources = self.packages.sources(package).filter(is_source);
        built.is_none()
            || self.touched.iter().any(is_source)
            || sources.any(|file| disk::modified(&self.files.root.join(file)) > built)
    }
}
