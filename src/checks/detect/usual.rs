//! A tool's usual command, for a project that has the tool and names no command for it.

use std::collections::BTreeMap;

use super::command::{Detected, Shell};
use super::programs;
use super::statements::{values, words_of};
use crate::base::path;
use crate::checks::builtin::{self, Ecosystem, Role, Tool, name_matches};
use crate::checks::tasks::{FileFilter, Origin, ProjectFiles, is_own};

/// What shows that a tool is in use, from the strongest sign on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Config,
    Dependency,
    Manifest,
}

/// A folder in which a tool is in use, by the file that says so.
struct Home<'f> {
    tool: &'static Tool,
    folder: &'f str,
    file: &'f str,
    sign: Sign,
}

/// Adds the usual commands to those that the project names.
pub fn add(files: &ProjectFiles, commands: &mut Vec<Detected>) {
    let named = commands.len();
    let mut homes = homes(files);
    // Formatters come first, since a tool that also lints gives way to them.
    homes.sort_by_key(|home| {
        (
            home.sign,
            !home.tool.roles.contains(&Role::Format),
            home.tool.roles.len(),
            home.folder,
        )
    });
    for home in &homes {
        let (own, usual) = commands.split_at(named);
        let is_needless = own.iter().any(|command| home.is_named_by(command, files))
            || usual
                .iter()
                .any(|command| home.is_covered_by(command, files))
            || homes.iter().any(|other| {
                other.tool.replaces.contains(&home.tool.id)
                    && path::is_within(home.folder, other.folder)
            });
        if !is_needless {
            commands.extend(home.command(files));
        }
    }
}

fn homes<'f>(files: &ProjectFiles<'f>) -> Vec<Home<'f>> {
    let mut homes = BTreeMap::new();
    let tools = Vec::from_iter(builtin::ALL.iter().filter(|tool| !tool.usual.is_empty()));
    let may_be_a_sign = |file: &&str| {
        let name = path::name(file);
        name.starts_with('.')
            || name.contains("config")
            || name.ends_with("rc")
            || ["setup.py", "manage.py"].contains(&name)
            || matches!(
                path::extension(name),
                "json" | "jsonc" | "toml" | "ini" | "cfg" | "txt" | "mod" | "yml" | "yaml"
            )
    };
    for file in files.tree.paths().filter(may_be_a_sign) {
        for &tool in &tools {
            let Some((folder, sign)) = sign_of(tool, file, files).filter(|_| is_own(file)) else {
                continue;
            };
            let key = (&tool.commands, folder);
            if homes.get(&key).is_none_or(|known: &Home| known.sign > sign) {
                homes.insert(
                    key,
                    Home {
                        tool,
                        folder,
                        file,
                        sign,
                    },
                );
            }
        }
    }
    homes.into_values().collect()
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
    (!is_workspace_member(tool, folder, files)).then_some((folder, sign))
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
    pattern: &Option<String>,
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
    let configs = names.iter().filter(|name| tool.may_be_configured_by(name));
    configs
        .into_iter()
        .any(|name| !builtin::matches(pattern, &files.text(&path::child(folder, name))).is_empty())
}

fn is_dependency(package: &str, file: &str, files: &ProjectFiles) -> bool {
    let name = path::name(file);
    if name == "package.json" {
        return files.text(file).contains(package)
            && !files.json(file)["devDependencies"][package].is_null();
    }
    let lists_packages =
        Ecosystem::Python.manifests().contains(&name) || name.contains("requirements");
    // isort's `profile = "black"` names a style.
    let names_it = |line: &str| {
        let code = line.split('#').next().unwrap_or_default();
        let mut words = code.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
        words.any(|word| word == package) && !code.contains("profile")
    };
    lists_packages && files.text(file).lines().any(names_it)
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

impl Home<'_> {
    fn is_within(&self, command: &Detected) -> bool {
        self.folder == command.folder()
            || !self.tool.ecosystem.has_closed_modules()
                && path::is_within(self.folder, command.folder())
    }

    /// Whether the project has a command of its own for this tool's work.
    fn is_named_by(&self, command: &Detected, files: &ProjectFiles) -> bool {
        let tool = self.tool;
        let is_same_tool = command.id == tool.id;
        let is_same_language = tool.ecosystem != Ecosystem::Any
            && [tool.ecosystem, Ecosystem::Any].contains(&command.ecosystem);
        let does_its_work = is_same_tool
            || is_same_language && command.roles.iter().any(|role| tool.roles.contains(role));
        // At the root of a workspace, a config or a dependency is there for the packages' commands.
        let is_workspace = || {
            files.has(self.folder, "pnpm-workspace.yaml")
                || !files.json(&path::child(self.folder, "package.json"))["workspaces"].is_null()
        };
        let is_shared = || {
            is_same_tool && (self.sign == Sign::Dependency || tool.fix.is_some())
                || command.ecosystem == tool.ecosystem && is_workspace()
        };
        // A CI that checks this language has left the tool out on purpose.
        let is_left_out = self.sign != Sign::Config
            && !tool.runs_tests()
            && command.is_in_ci
            && command.ecosystem == tool.ecosystem;
        does_its_work
            && (self.is_within(command)
                || path::is_within(command.folder(), self.folder) && is_shared())
            || is_left_out && path::is_within(self.folder, command.folder())
    }

    /// Whether another usual command, which had a stronger sign, does this tool's work.
    fn is_covered_by(&self, command: &Detected, files: &ProjectFiles) -> bool {
        let tool = self.tool;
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
            || match tool.roles[0] {
                Role::Lint | Role::Format => !is_package || self.sign != Sign::Config,
                Role::Types => self.sign != Sign::Config,
                Role::Test => false,
            }
    }

    fn command(&self, files: &ProjectFiles) -> Option<Detected> {
        let usual = self
            .tool
            .usual
            .iter()
            .find(|usual| config_matches(&usual.when, self.tool, self.folder, files))?;
        let mut launcher = words_of(&usual.run);
        let words = launcher.split_off(programs::wrapper_length(&values(&launcher)).unwrap_or(0));
        let (tool, length) = programs::tool_of(&values(&words))?;
        let mut shell = Shell::default();
        shell.change_folder(self.folder);
        let mut command = Detected {
            origin: Origin::new(self.file, 1),
            program: words[..length].to_vec(),
            files: (!usual.files.is_empty()).then(|| FileFilter {
                globs: usual.files.clone(),
                ..FileFilter::default()
            }),
            shell,
            launcher,
            ..Detected::default()
        };
        command.use_tool(tool, &words[length..], files);
        Some(command)
    }
}
