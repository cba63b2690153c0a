//! A tool's usual command, for a project that has the tool and names no command for it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::command::{Detected, EarlierStep, Priority, Shell};
use super::programs;
use super::statements::{values, words_of};
use crate::base::path;
use crate::checks::builtin::{self, Ecosystem, Role, Tool, Usual, name_matches};
use crate::checks::tasks::{FileFilter, Origin, ProjectFiles, is_own, quote};
use crate::exec;

/// What shows that a tool is in use, from the strongest sign on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Config,
    Dependency,
    Manifest,
}

/// A folder in which a tool is in use, by the file that says so.
struct ToolRoot<'f> {
    tool: &'static Tool,
    folder: &'f str,
    file: &'f str,
    sign: Sign,
}

/// Adds the usual commands to those that the project names. `forgiven` has the tools that a task
/// lets fail, each with that task's folder.
pub fn add(files: &ProjectFiles, forgiven: &[(&str, String)], commands: &mut Vec<Detected>) {
    let named = commands.len();
    let mut roots = roots(files);
    // Formatters come first, since a tool that also lints gives way to them.
    roots.sort_by_key(|root| {
        (
            root.sign,
            !root.tool.roles.contains(&Role::Format),
            root.tool.roles.len(),
            root.folder,
        )
    });
    for root in &roots {
        let (own, usual) = commands.split_at(named);
        let is_needless = own.iter().any(|command| root.is_named_by(command, files))
            || usual
                .iter()
                .any(|command| root.is_covered_by(command, files))
            || roots.iter().any(|other| {
                other.tool.replaces.contains(&root.tool.id)
                    && path::is_within(root.folder, other.folder)
            });
        let may_fail = forgiven
            .iter()
            .any(|(id, folder)| *id == root.tool.id && path::is_within(root.folder, folder));
        if !is_needless && !may_fail {
            let is_beside_ci = own
                .iter()
                .any(|command| command.is_in_ci && command.ecosystem == root.tool.ecosystem);
            commands.extend(root.command(files).map(|command| Detected {
                is_beside_ci,
                ..command
            }));
        }
    }
}

/// The names of the files that may show that some tool is in use. Most files are ruled out by
/// these.
#[derive(Default)]
struct SignNames {
    exact: HashSet<&'static str>,
    patterns: BTreeSet<&'static str>,
}

impl SignNames {
    fn of(tools: &[&'static Tool]) -> Self {
        let mut signs = Self::default();
        for tool in tools {
            let holders = tool.sections.iter().map(|[holder, _]| holder);
            for name in tool.configs.iter().chain(holders) {
                match name.contains('*') {
                    true => signs.patterns.insert(name),
                    false => signs.exact.insert(path::name(name)),
                };
            }
            signs.exact.extend(tool.ecosystem.manifests());
        }
        signs
    }

    fn has(&self, name: &str) -> bool {
        self.exact.contains(name)
            || lists_packages(name)
            || self.patterns.iter().any(|own| name_matches(own, name))
    }
}

/// Whether a file of this name lists the packages of a Python or a .NET project.
fn lists_packages(name: &str) -> bool {
    Ecosystem::Python.manifests().contains(&name)
        || name.contains("requirements") && matches!(path::extension(name), "txt" | "in")
        || matches!(path::extension(name), "csproj" | "fsproj")
}

fn roots<'f>(files: &ProjectFiles<'f>) -> Vec<ToolRoot<'f>> {
    let mut roots = BTreeMap::new();
    let tools = Vec::from_iter(builtin::ALL.iter().filter(|tool| !tool.usual.is_empty()));
    let signs = SignNames::of(&tools);
    for file in files
        .tree
        .paths()
        .filter(|file| signs.has(path::name(file)))
    {
        if !is_own(file) {
            continue;
        }
        for &tool in &tools {
            let Some((folder, sign)) = sign_of(tool, file, files) else {
                continue;
            };
            let key = (&tool.commands, &tool.id, folder);
            if roots
                .get(&key)
                .is_none_or(|known: &ToolRoot| known.sign > sign)
            {
                roots.insert(
                    key,
                    ToolRoot {
                        tool,
                        folder,
                        file,
                        sign,
                    },
                );
            }
        }
    }
    roots.into_values().collect()
}

fn sign_of<'f>(tool: &Tool, file: &'f str, files: &ProjectFiles) -> Option<(&'f str, Sign)> {
    let (folder, name) = (path::folder(file), path::name(file));
    if tool
        .configs
        .iter()
        .any(|config| config.contains('/') && config == file)
    {
        return Some(("", Sign::Config));
    }
    let sign = if is_config(tool, file, files) {
        Sign::Config
    } else if tool
        .packages
        .iter()
        .any(|package| is_dependency(package, file, files))
    {
        Sign::Dependency
    } else if tool.by_manifest && tool.ecosystem.manifests().contains(&name) {
        Sign::Manifest
    } else {
        return None;
    };
    // A hidden folder such as `.github/linters` holds configs for code that is elsewhere.
    let is_hidden = folder.split('/').any(|name| name.starts_with('.'));
    (!is_hidden && !is_workspace_member(tool, folder, files)).then_some((folder, sign))
}

/// Whether `file` holds settings of `tool`.
pub fn is_config(tool: &Tool, file: &str, files: &ProjectFiles) -> bool {
    let name = path::name(file);
    let has_section = |[holder, section]: &[String; 2]| match path::extension(name) {
        _ if holder != name => false,
        "json" => files.json(file).get(section).is_some(),
        _ => files
            .text(file)
            .lines()
            .any(|line| line.starts_with(section)),
    };
    tool.configs
        .iter()
        .any(|pattern| name_matches(pattern, name))
        || tool.sections.iter().any(has_section)
}

/// Whether the tool's config in `folder` matches `pattern`, if there is one.
pub fn config_matches(
    pattern: Option<&str>,
    tool: &Tool,
    folder: &str,
    files: &ProjectFiles,
) -> bool {
    let Some(pattern) = pattern else { return true };
    let names = files
        .contents
        .list(folder)
        .ok()
        .flatten()
        .unwrap_or_default();
    let mut configs = names.iter().filter(|name| tool.may_be_configured_by(name));
    configs
        .any(|name| !builtin::matches(pattern, &files.text(&path::child(folder, name))).is_empty())
}

fn is_dependency(package: &str, file: &str, files: &ProjectFiles) -> bool {
    let name = path::name(file);
    if name == "package.json" {
        return files.text(file).contains(package)
            && !files.json(file)["devDependencies"][package].is_null();
    }
    if name == "composer.json" {
        return !files.json(file)["require-dev"][package].is_null();
    }
    // isort's `profile = "black"` names a style.
    let names_it = |line: &str| {
        let code = line.split('#').next().unwrap_or_default();
        let mut words = code.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
        words.any(|word| word == package) && !code.contains("profile")
    };
    lists_packages(name) && files.text(file).lines().any(names_it)
}

/// cargo checks the members of a workspace from its root.
fn is_workspace_member(tool: &Tool, folder: &str, files: &ProjectFiles) -> bool {
    let is_root = |folder: &str| {
        files
            .text(&path::child(folder, "Cargo.toml"))
            .contains("[workspace")
    };
    tool.ecosystem == Ecosystem::Rust
        && !folder.is_empty()
        && !is_root(folder)
        && path::folders_above(folder).any(is_root)
}

impl ToolRoot<'_> {
    fn is_within(&self, command: &Detected) -> bool {
        self.folder == command.folder()
            || !self.tool.ecosystem.has_closed_modules()
                && path::is_within(self.folder, command.folder())
    }

    /// Whether the project has a command of its own for this tool's work.
    fn is_named_by(&self, command: &Detected, files: &ProjectFiles) -> bool {
        // A CI that checks this language has left the tool out on purpose.
        let is_weakly_shown =
            (self.sign != Sign::Config || self.lacks_package(files)) && !self.tool.runs_tests();
        let has_ci = command.is_in_ci
            && command.ecosystem == self.tool.ecosystem
            && path::is_within(self.folder, command.folder());
        if is_weakly_shown && has_ci {
            return true;
        }
        self.has_same_job(command)
            && (self.is_within(command) || self.is_shared_with(command, files))
    }

    /// Whether no manifest names the tool's package, so that its config may be there only for an
    /// editor.
    fn lacks_package(&self, files: &ProjectFiles) -> bool {
        let Some(package) = &self.tool.comes_from else {
            return false;
        };
        !path::folders_above(self.file).any(|folder| {
            let manifest = files.json(&path::child(folder, "package.json"));
            ["dependencies", "devDependencies"]
                .iter()
                .any(|section| !manifest[section][package].is_null())
        })
    }

    /// Whether the command runs this tool on its way, as CTest's does with the build.
    fn is_part_of(&self, command: &Detected) -> bool {
        let subsumed = command.tool.map_or(&[][..], |other| &other.subsumes);
        subsumed.contains(&self.tool.id)
    }

    fn has_same_job(&self, command: &Detected) -> bool {
        let tool = self.tool;
        if self.is_part_of(command)
            || command.id == tool.id
            || command.named_tools.contains(&tool.id.as_str())
        {
            return true;
        }
        // A Makefile beside CMake is a build of its own, with tests of its own.
        let is_cmake = tool.ecosystem == Ecosystem::C;
        // An everyday task of no known language, such as a `make test` that runs whole, may be for
        // any.
        let is_for_any = command.tool.is_none()
            && command.ecosystem == Ecosystem::Any
            && command.priority == Priority::Everyday
            && !is_cmake;
        let is_same_language =
            tool.ecosystem != Ecosystem::Any && (command.ecosystem == tool.ecosystem || is_for_any);
        is_same_language && command.roles.iter().any(|role| tool.roles.contains(role))
    }

    /// Whether this config or dependency is there for the command of a package below it.
    fn is_shared_with(&self, command: &Detected, files: &ProjectFiles) -> bool {
        if !path::is_within(command.folder(), self.folder) {
            return false;
        }
        if command.id == self.tool.id && (self.sign == Sign::Dependency || self.tool.fix.is_some())
        {
            return true;
        }
        let has_members =
            !files.json(&path::child(self.folder, "package.json"))["workspaces"].is_null();
        command.ecosystem == self.tool.ecosystem
            && (has_members || files.has(self.folder, "pnpm-workspace.yaml"))
    }

    /// Whether another usual command, which had a stronger sign, does this tool's work.
    fn is_covered_by(&self, command: &Detected, files: &ProjectFiles) -> bool {
        let tool = self.tool;
        if self.is_part_of(command) && self.is_within(command) {
            return true;
        }
        if command.id != tool.id {
            let both_format =
                command.roles.contains(&Role::Format) && tool.roles.contains(&Role::Format);
            return both_format && command.ecosystem == tool.ecosystem && self.is_within(command);
        }
        if !self.is_within(command) {
            return self.sign == Sign::Dependency && path::is_within(command.folder(), self.folder);
        }
        let is_package = tool
            .ecosystem
            .manifests()
            .iter()
            .any(|name| files.has(self.folder, name));
        let is_referenced = command.has_arguments("--build")
            && files
                .text(&command.origin.file)
                .contains(&path::relative(self.folder, command.folder()));
        self.folder == command.folder()
            || is_referenced
            || tool.ecosystem.has_nested_builds() && self.sign == Sign::Config
            || match tool.roles[0] {
                Role::Lint | Role::Format => !is_package || self.sign != Sign::Config,
                Role::Types => self.sign != Sign::Config,
                Role::Test | Role::Drift => false,
            }
    }

    fn fits(&self, usual: &Usual, files: &ProjectFiles) -> bool {
        let matches = |pattern| config_matches(pattern, self.tool, self.folder, files);
        usual.beside.iter().all(|name| files.has(self.folder, name))
            && !usual
                .not_beside
                .iter()
                .any(|name| files.has(self.folder, name))
            && matches(usual.when.as_deref())
            && (usual.except.is_none() || !matches(usual.except.as_deref()))
    }

    fn command(&self, files: &ProjectFiles) -> Option<Detected> {
        let usual = self.tool.usual.iter().find(|own| self.fits(own, files))?;
        let config = quote(&exec::operand(path::name(self.file)));
        let words = words_of(&usual.run.replace("{config}", &config));
        let (_, program) = programs::wrapped_tool(&values(&words))?;
        let tool = self.tool;
        let mut shell = Shell::default();
        shell.change_folder(self.folder);
        let step = |text: &String| EarlierStep {
            shell: shell.clone(),
            text: text.clone(),
            may_fail: false,
            builds: true,
        };
        let mut command = Detected {
            earlier: usual.steps.iter().map(step).collect(),
            origin: Origin::new(self.file, 1),
            launcher: words[..program.start].to_vec(),
            program: words[program.clone()].to_vec(),
            files: (!usual.files.is_empty()).then(|| FileFilter {
                globs: usual.files.clone(),
                ..FileFilter::default()
            }),
            shell,
            is_undeclared: tool.ecosystem == Ecosystem::Node
                && files
                    .nearest(self.folder, tool.ecosystem.manifests())
                    .is_none(),
            ..Detected::default()
        };
        command.use_tool(tool, &words[program.end..], files);
        Some(command)
    }
}
