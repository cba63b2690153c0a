//! Which tools a project uses, and where: by its config files, manifests and tasks.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::tools::Tool;
use crate::base::ascii::re;
use crate::base::globs::Globs;
use crate::base::path;
use crate::base::text::listed;
use crate::base::threads::lock;
use crate::lang::{Files, role};
use crate::project::Project;
use crate::tree::Tree;

/// Files whose lines are commands.
const TASK_FILES: &str = "Makefile makefile GNUmakefile justfile Justfile .justfile mise.toml .mise.toml \
    Taskfile.yml tox.ini .pre-commit-config.yaml lefthook.yml .gitlab-ci.yml";
/// Files that name dependencies, and may hold tasks as well.
const DEPENDENCY_FILES: &str = "pyproject.toml setup.cfg setup.py Pipfile noxfile.py requirements.txt \
    requirements-dev.txt requirements-test.txt dev-requirements.txt";
pub const WORKFLOWS: &str = ".github/workflows";

/// What the files of one folder say about the tools in use.
#[derive(Default)]
struct Mentions {
    commands: Vec<String>,
    dependencies: Vec<String>,
}

/// What one folder says about one tool.
#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    Configured,
    Named,
    Nothing,
}

pub struct Detector<'a> {
    pub tree: &'a Tree,
    now: &'a Project,
    /// The project before the change. A tool that it used stays in use.
    earlier: Option<&'a Project>,
    mentions: Mutex<HashMap<String, Arc<Mentions>>>,
    /// By a tool's id and a folder.
    evidence: Mutex<HashMap<(&'static str, String), Evidence>>,
}

impl<'a> Detector<'a> {
    pub fn new(tree: &'a Tree, now: &'a Project, earlier: Option<&'a Project>) -> Self {
        Self {
            tree,
            now,
            earlier,
            mentions: Mutex::default(),
            evidence: Mutex::default(),
        }
    }

    /// Empty for a file that is missing or cannot be read. The tool itself then says so.
    pub fn text(&self, file: &str) -> String {
        text_in(self.now, file)
    }

    pub fn has(&self, folder: &str, name: &str) -> bool {
        self.tree.get(&path::child(folder, name)).is_some()
    }

    /// The nearest folder above `file` that holds one of `names`.
    pub fn nearest<'p>(&self, file: &'p str, names: &str) -> Option<&'p str> {
        path::folders_above(file).find(|folder| names.split(' ').any(|name| self.has(folder, name)))
    }

    /// The project's own files with one of `extensions`.
    pub fn sources(&self, extensions: &str) -> Vec<&'a str> {
        let paths = self.tree.paths();
        paths
            .filter(|file| listed(extensions, path::extension(file)) && is_own(file))
            .collect()
    }

    /// The project's own files of this name.
    pub fn named(&self, name: &str) -> Vec<&'a str> {
        let paths = self.tree.paths();
        paths
            .filter(|file| path::name(file) == name && is_own(file))
            .collect()
    }

    /// The folder that `tool` runs in for `file`. `None` when the project does not use it there.
    pub fn home(&self, tool: &Tool, file: &str) -> Option<String> {
        let package = self.nearest(file, tool.ecosystem.manifests);
        let mut is_named = false;
        for folder in path::folders_above(file) {
            match self.evidence(tool, folder) {
                Evidence::Configured => return Some(folder.to_owned()),
                // A package that names a test runner has tests of its own, whatever is set up above.
                Evidence::Named if tool.runs_tests() && Some(folder) == package => {
                    return Some(folder.to_owned());
                }
                Evidence::Named => is_named = true,
                Evidence::Nothing => {}
            }
        }
        is_named.then(|| package.unwrap_or_default().to_owned())
    }

    fn evidence(&self, tool: &Tool, folder: &str) -> Evidence {
        let mut known = lock(&self.evidence);
        *known
            .entry((tool.id, folder.to_owned()))
            .or_insert_with(|| {
                if self.configures(tool, folder) {
                    Evidence::Configured
                } else if self.names(tool, folder) {
                    Evidence::Named
                } else {
                    Evidence::Nothing
                }
            })
    }

    fn moments(&self) -> impl Iterator<Item = &'a Project> {
        std::iter::once(self.now).chain(self.earlier)
    }

    fn configures(&self, tool: &Tool, folder: &str) -> bool {
        self.moments().any(|files| {
            let names = files.list(folder).ok().flatten().unwrap_or_default();
            names
                .iter()
                .any(|name| is_config_in(files, tool, &path::child(folder, name)))
        })
    }

    /// Whether `file` holds settings of `tool` now.
    pub fn is_config(&self, tool: &Tool, file: &str) -> bool {
        self.tree.get(file).is_some() && is_config_in(self.now, tool, file)
    }

    fn names(&self, tool: &Tool, folder: &str) -> bool {
        let mentions = self.mentions(folder);
        let mut lines = mentions.commands.iter().chain(&mentions.dependencies);
        lines.any(|line| {
            tool.signs
                .words
                .iter()
                .any(|word| after_word(line, word).is_some())
        })
    }

    /// The command lines that run `tool` in `folder`, each from after the tool's name.
    pub fn uses(&self, tool: &Tool, folder: &str) -> Vec<String> {
        let mut uses = Vec::new();
        for line in &self.mentions(folder).commands {
            let is_setup = re!(r"\b(?:install|add|name:|uses:|repo:)").is_match(line);
            for command in line.split([';', '&', '|']).filter(|_| !is_setup) {
                let rest = tool
                    .signs
                    .words
                    .iter()
                    .find_map(|word| after_word(command, word));
                let is_run = |rest: &&str| rest.is_empty() || rest.starts_with(' ');
                uses.extend(rest.filter(is_run).map(str::to_owned));
            }
        }
        uses
    }

    /// The paths that the project's tasks give to `tool` in `folder`, from that folder. `None` when
    /// no task narrows it, or one runs it on everything.
    pub fn operands(&self, tool: &Tool, folder: &str) -> Option<Vec<String>> {
        let mut all = Vec::new();
        for rest in self.uses(tool, folder) {
            let named = self.operands_in(&shlex::split(&rest)?, tool, folder);
            if named.is_empty() || named.iter().any(|operand| operand.is_empty()) {
                return None;
            }
            all.extend(named);
        }
        all.sort();
        all.dedup();
        (!all.is_empty()).then_some(all)
    }

    fn operands_in(&self, words: &[String], tool: &Tool, folder: &str) -> Vec<String> {
        let takes_path =
            re!(r"^-(?:c|[\w-]*(?:ignore|exclude|config|dir|output|location|path)[\w-]*)$");
        let mut operands = Vec::new();
        for (index, word) in words.iter().enumerate() {
            let is_value = index > 0 && takes_path.is_match(&words[index - 1]);
            let Some(operand) =
                path::resolve("", word).filter(|_| !is_value && !word.starts_with('-'))
            else {
                continue;
            };
            let place = path::child(folder, &operand);
            let is_folder = operand.is_empty() || self.tree.paths_under(&place).next().is_some();
            if is_folder || word.contains('*') || self.tree.has(&place) && tool.reads(&place) {
                operands.push(operand);
            }
        }
        operands
    }

    /// Those of `files` that the project's tasks would give to `tool` in `folder`.
    pub fn within_reach(&self, tool: &Tool, folder: &str, files: &mut Vec<String>) {
        let Some(operands) = self.operands(tool, folder) else {
            return;
        };
        let patterns: Vec<_> = operands
            .iter()
            .map(|operand| format!("/{operand}"))
            .collect();
        if let Ok(globs) = Globs::new(patterns.iter().map(String::as_str)) {
            files.retain(|file| globs.matches(&file[folder.len()..]));
        }
    }

    fn mentions(&self, folder: &str) -> Arc<Mentions> {
        if let Some(known) = lock(&self.mentions).get(folder) {
            return known.clone();
        }
        let mut mentions = Mentions::default();
        for files in self.moments() {
            mentions.read(files, folder);
        }
        let mentions = Arc::new(mentions);
        lock(&self.mentions).insert(folder.to_owned(), mentions.clone());
        mentions
    }
}

impl Mentions {
    fn read(&mut self, files: &Project, folder: &str) {
        let names = |folder| files.list(folder).ok().flatten().unwrap_or_default();
        for name in names(folder).iter() {
            let file = path::child(folder, name);
            if name == "package.json" {
                self.read_package(&text_in(files, &file));
            } else if listed(TASK_FILES, name) {
                self.commands.extend(lines_of(files, &file));
            } else if listed(DEPENDENCY_FILES, name) {
                self.dependencies.extend(lines_of(files, &file));
            }
        }
        if folder.is_empty() {
            for name in names(WORKFLOWS).iter() {
                self.commands
                    .extend(lines_of(files, &path::child(WORKFLOWS, name)));
            }
        }
    }

    fn read_package(&mut self, text: &str) {
        let package: Value = serde_json::from_str(text).unwrap_or_default();
        let entries = |key: &str| package[key].as_object().into_iter().flatten();
        let scripts = entries("scripts").filter_map(|(_, script)| script.as_str());
        self.commands.extend(scripts.map(str::to_owned));
        let names = entries("devDependencies").map(|(name, _)| name.clone());
        self.dependencies.extend(names);
    }
}

fn text_in(files: &Project, file: &str) -> String {
    let source = files.read(file).ok().flatten();
    source.map_or(String::new(), |source| source.text.clone())
}

/// Without comments, and without isort's `profile = "black"`, which names a style.
fn lines_of(files: &Project, file: &str) -> Vec<String> {
    let text = text_in(files, file);
    let lines = text
        .lines()
        .map(|line| line.split('#').next().unwrap_or_default().trim());
    lines
        .filter(|line| !line.contains("profile"))
        .map(str::to_owned)
        .collect()
}

fn is_config_in(files: &Project, tool: &Tool, file: &str) -> bool {
    let name = path::name(file);
    let is_named =
        tool.signs
            .files
            .split_whitespace()
            .any(|pattern| match pattern.strip_suffix('*') {
                Some(start) => name.starts_with(start),
                None => name == pattern,
            });
    let mut sections = tool
        .signs
        .sections
        .iter()
        .filter(|(holder, _)| *holder == name);
    is_named || sections.any(|(_, section)| has_section(files, file, section))
}

fn has_section(files: &Project, file: &str, section: &str) -> bool {
    let text = text_in(files, file);
    if path::extension(file) == "json" {
        let value: Value = serde_json::from_str(&text).unwrap_or_default();
        return value.get(section).is_some();
    }
    text.lines().any(|line| line.starts_with(section))
}

/// What follows `word`, if the line has it as a command or as a dependency's whole name.
fn after_word<'l>(line: &'l str, word: &str) -> Option<&'l str> {
    let is_in_name = |c: char| c.is_alphanumeric() || "-_./@".contains(c);
    line.match_indices(word).find_map(|(start, _)| {
        let (before, after) = (&line[..start], &line[start + word.len()..]);
        let starts = !before.ends_with(is_in_name) || before.ends_with("bin/") || before == "@";
        let ends = !after.starts_with(is_in_name) || after.starts_with('@');
        (starts && ends).then_some(after)
    })
}

/// Fixtures and other people's code have manifests too, and are nobody's to check.
pub fn is_own(file: &str) -> bool {
    let is_vendored = path::folder(file)
        .split('/')
        .any(|part| listed("vendor node_modules third_party", part));
    !is_vendored && !role::is_fixture(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_is_named_as_a_whole_word() {
        for line in [
            "jest",
            "npx jest --ci",
            "node_modules/.bin/jest",
            "\"jest>=3\",",
            "@jest src",
        ] {
            assert!(after_word(line, "jest").is_some(), "{line}");
        }
        for line in [
            "@types/jest",
            "eslint-plugin-jest",
            "jest-dom",
            "jest.config.js",
            "majestic",
        ] {
            assert_eq!(after_word(line, "jest"), None, "{line}");
        }
    }
}
