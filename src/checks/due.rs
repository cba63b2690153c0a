//! Which changed files a detected command can be affected by, and what has to be built before it.

use std::cell::OnceCell;
use std::path::Path;

use super::builtin::Ecosystem;
use super::detect::{Detected, Detection, Standing, Step};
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
    /// Those of them that are only for people, and that no code names.
    inert: OnceCell<Vec<&'a str>>,
}

/// Whether a file is meant for people or for the code host, and not for a compiler or a test.
fn is_paperwork(file: &str) -> bool {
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
            inert: OnceCell::new(),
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
        // A file's own kind can already make it part of the project's code, as that of a formatter can.
        let may_be_inert =
            |file: &str| is_paperwork(file) && !command.tool.is_some_and(|tool| tool.reads(file));
        let takes_any_file =
            command.runs_tests() || command.tool.is_none() || !command.earlier.is_empty();
        let lints_documents = command.tool.is_none() && !command.runs_tests();
        causes.retain(|file| {
            (takes_any_file || command.reads(file) || self.configures(file, command))
                && self.reaches(file, command)
                && (lints_documents || !may_be_inert(file) || self.is_named(file, command))
        });
        causes
    }

    pub fn configures(&self, file: &str, command: &Detected) -> bool {
        let is_near = path::is_within(file, command.folder())
            || path::is_within(command.folder(), path::folder(file));
        is_near
            && command
                .tool
                .is_some_and(|tool| tool.may_be_configured_by(file))
    }

    fn reaches(&self, file: &str, command: &Detected) -> bool {
        let (owner, own) = (
            self.packages.owner(file),
            self.packages.owner(command.folder()),
        );
        if path::is_within(file, command.folder()) {
            return owner == own
                || command.reads(file)
                || self.packages.is_of(owner, command.ecosystem);
        }
        let looks_outside = command.reads_packages
            || command.ecosystem != Ecosystem::Node
                && command.tool.is_none_or(|tool| tool.fix.is_none());
        if !looks_outside {
            return self.configures(file, command);
        }
        // Nobody runs a sample's checks after a change elsewhere, unless a task says so.
        if command.standing == Standing::Usual
            && role::is_under(
                &path::child(own, "_"),
                "example examples benches benchmarks fuzz",
            )
        {
            return false;
        }
        let is_code = Language::of(file, "").is_program();
        let is_shared = path::is_within(own, owner)
            && (!is_code || owner == own && command.reads(file) || file.contains("config"));
        is_shared || self.packages.read_by(own).contains(&owner)
    }

    fn is_named(&self, file: &str, command: &Detected) -> bool {
        let is_in_command = command.describe().contains(path::name(file))
            || is_document(file) && self.runs_documents(command);
        is_in_command || !self.inert.get_or_init(|| self.find_inert()).contains(&file)
    }

    fn runs_documents(&self, command: &Detected) -> bool {
        let names = self
            .files
            .contents
            .list(command.folder())
            .ok()
            .flatten()
            .unwrap_or_default();
        let configs = names.iter().map(|name| path::child(command.folder(), name));
        let mut texts = configs
            .filter(|file| self.configures(file, command))
            .map(|file| self.files.text(&file));
        command.describe().contains("doctest-glob")
            || texts.any(|text| text.contains("doctest-glob"))
    }

    fn find_inert(&self) -> Vec<&'a str> {
        let mut inert = Vec::from_iter(
            self.touched
                .iter()
                .copied()
                .filter(|file| is_paperwork(file)),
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
            let text = self.files.text(code);
            inert.retain(|file| !names(&text, file));
            if inert.is_empty() {
                break;
            }
        }
        inert.retain(|file| !role::is_in_tests(file) || path::stem(file) == "README");
        inert
    }

    /// The builds of the npm packages that the command reads through built files which are out of date.
    pub fn builds_before(
        &self,
        command: &Detected,
        detection: &Detection,
        root: &Path,
    ) -> Vec<Step> {
        if !command.reads_packages || detection.builds.is_empty() {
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
            if self.is_stale(package, &entry, root) {
                let missing = build
                    .iter()
                    .filter(|step| !steps.contains(*step) && !command.earlier.contains(step));
                steps.extend(Vec::from_iter(missing.cloned()));
            }
        }
        steps
    }

    /// An isolated build is thrown away, so what an earlier turn changed is out of date as well.
    fn is_stale(&self, package: &str, entry: &str, root: &Path) -> bool {
        let built = disk::modified(&root.join(entry));
        let is_source = |file: &&str| {
            self.packages.owner(file) == package && !role::is_test(file) && !is_paperwork(file)
        };
        let mut sources = self.packages.sources(package).filter(is_source);
        built.is_none()
            || self.touched.iter().any(is_source)
            || sources.any(|file| disk::modified(&root.join(file)) > built)
    }
}
