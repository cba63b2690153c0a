//! The tools whose commands stopgate understands. Each is one data file in this folder, named after
//! the id of its check. A second form of a tool, such as `biome.lint.yml`, shares that id.
//!
//! A tool's file says how to recognise the project's own command, what to add so that it checks and
//! reports, and how to read the result. It also has the command that runs where the project spells
//! none.

mod ecosystem;
mod options;
#[cfg(test)]
mod samples;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

pub use ecosystem::Ecosystem;
pub use options::Options;

use crate::base::path;
use crate::config::Format;

/// The name and the text of each data file, as `build.rs` lists them.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/tools.rs"));
/// What follows this in a data file is only read by the tests.
const SAMPLE: &str = "\nsample:";

/// The reporters that a tool can load from `$STOPGATE_SUPPORT`, each with its file's name.
pub const SUPPORT_FILES: [(&str, &str); 5] = [
    ("node-test.mjs", include_str!("support/node-test.mjs")),
    ("stopgate.gradle", include_str!("support/stopgate.gradle")),
    (
        "stopgate_minitest.rb",
        include_str!("support/stopgate_minitest.rb"),
    ),
    (
        "stopgate_report.rb",
        include_str!("support/stopgate_report.rb"),
    ),
    (
        "stopgate_rspec.rb",
        include_str!("support/stopgate_rspec.rb"),
    ),
];

pub static ALL: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let mut tools = Vec::new();
    for (name, text) in FILES {
        let keys = text.split(SAMPLE).next().unwrap_or_default();
        let tool: Tool = serde_yaml::from_str(keys).expect("the data files are valid");
        let id = path::stem(name).to_owned();
        tools.push(Tool { id, ..tool });
    }
    tools
});

/// What a command holds the project to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Types,
    Lint,
    Format,
    Test,
    /// A generated file, such as a lock file or a migration, is up to date with its source.
    Drift,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tool {
    #[serde(skip)]
    pub id: String,
    /// What the tool checks. The first role is its main one.
    pub roles: Vec<Role>,
    /// The language that the tool checks, however the tool itself is installed.
    pub ecosystem: Ecosystem,
    /// The extensions of the files whose change can alter a compiler's, linter's or formatter's
    /// result.
    extensions: Vec<String>,

    // How the tool is recognised.
    /// The program, with its subcommand if it has one.
    pub commands: Vec<String>,
    /// The program is only this tool with one of these arguments, as `node` is with `--test`.
    requires: Vec<String>,
    /// For a build tool, whose operands name things to do: the ones that make it this tool, such as
    /// `verify` for `mvn`.
    goals: Vec<String>,
    /// A command with no operand is this tool too, although it has none of `requires` or `goals`.
    runs_bare: bool,
    /// Another program that takes the same arguments, for where the usual one is not installed.
    pub stand_in: Option<String>,
    /// Commands that have no checking form, each with the command that checks the same.
    pub aliases: BTreeMap<String, String>,
    /// With one of these arguments, the command does something other than check. `--help` and
    /// `--version` need not be listed.
    pub never: Options,
    /// With one of these phrases, such as `-x test`, the command does not check either.
    pub never_with: Vec<String>,
    /// Regular expressions for the earlier steps without which the command would check stale files,
    /// or none.
    pub needs_steps: Vec<String>,
    /// The command of each published pre-commit hook, by its id.
    pub hooks: BTreeMap<String, String>,
    /// What those hooks pass when the project gives no `args`.
    pub hook_arguments: String,
    /// A regular expression for the paths that those hooks are given. Without it, they get none.
    pub hook_files: Option<String>,
    /// The command of each GitHub action, by its name.
    pub actions: BTreeMap<String, String>,

    // What stands for the tool where the project names no command.
    /// The names of its config files. A `*` stands for the start or the end of a name.
    pub configs: Vec<String>,
    /// Further files that it reads settings from, which do not show that it is in use.
    inputs: Vec<String>,
    /// Pairs of a shared config file and the tool's mark in it, such as `[setup.cfg, "[flake8"]`.
    /// The mark is a top-level key in JSON, and the start of a line in any other file.
    pub sections: Vec<[String; 2]>,
    /// The names under which it is a dependency.
    pub packages: Vec<String>,
    /// The npm package of a tool whose config file editors and other tools read as well.
    pub comes_from: Option<String>,
    /// The tool comes with its language, so the manifest is enough.
    pub by_manifest: bool,
    /// The ids of the tools whose work it does as well.
    pub replaces: Vec<String>,
    /// The ids of the tools that find nothing more than it does, given the same selection.
    pub subsumes: Vec<String>,
    /// The first of these that fits is the command.
    pub usual: Vec<Usual>,

    // How the project's command is turned into a check.
    /// The options that choose what is checked, such as `--select=`. They tell two tasks apart, and
    /// their values are not taken for paths.
    pub selects: Options,
    /// Exact phrases that make warnings fail, such as `--max-warnings 0`. They are taken over from
    /// the project's other tasks, and with one of them new warnings block.
    pub strict: Vec<String>,
    /// The options that fix, stop early or report in another way.
    pub drops: Options,
    /// Arguments that fix or install, each with the one that only checks. A `*` at the start of a
    /// key stands for a prefix that is kept, such as the `:app:` of a Gradle task.
    rewrites: BTreeMap<String, String>,
    /// Options that only measure or speed up, by the Python package that has them. They are dropped
    /// where the project's environment lacks that package.
    pub plugins: BTreeMap<String, Options>,
    /// Options that make the tool only check, such as `--check`.
    pub checks: String,
    /// Options that make the tool report in `format`. They are shell text.
    pub reports: String,
    /// Shell lines that make it report, for a tool that another program starts.
    pub exports: String,
    pub adds: Vec<Addition>,
    /// The added options go before the project's own arguments, since the tool ignores later ones.
    pub options_first: bool,
    /// Environment variables that every run gets.
    pub variables: BTreeMap<String, String>,
    /// The command writes into the project.
    pub writes: bool,
    /// Later steps of a task may read what the command writes.
    pub emits: bool,
    /// If the command fails, the task's later steps are skipped.
    pub stops_task: bool,
    /// When the command follows imports into other packages, which then have to be built first.
    pub reads_packages: Option<Condition>,

    // How its result is read.
    /// The reader of the tool's output. `formats/mod.rs` lists them.
    pub format: Format,
    /// A glob for the reports that it writes into the project.
    pub report_files: Option<String>,
    /// For a tool that names no file in its output.
    pub complaint: Option<Complaint>,
    /// A regular expression for the output of a run that failed only because it found nothing to
    /// check.
    pub nothing: Option<String>,
    /// A regular expression for an import that it cannot resolve. Its group is the package's name.
    pub unresolved: Option<String>,
    /// The tool sees only the packages of the environment that it is installed in.
    pub needs_own_install: bool,
    /// The extensions of the files of which it can say whether it compiled them.
    compiles: Vec<String>,

    // How a part of it is run.
    /// How a slow run is narrowed to the change. Without it, the whole command always runs. A
    /// linter may have `files` if it judges each file by itself.
    pub narrow: Option<Narrow>,
    /// The arguments before the changed files in a narrowed run, such as `--findRelatedTests`.
    pub related: String,
    /// The arguments before the files of failing suites, for a runner that can repeat only those.
    pub suites: Option<String>,
    /// The arguments that run one test, with `{suite}`, `{class}`, `{name}`, `{title}`,
    /// `{pattern}`, `{line}` or `{dotted}`.
    pub rerun: Option<String>,
    /// The command that a finding offers for formatting a file.
    pub fix: Option<Fix>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Usual {
    /// A regular expression that the tool's config has to match, and one that it must not.
    pub when: Option<String>,
    pub except: Option<String>,
    /// Files that the folder has to have.
    pub beside: Vec<String>,
    /// Files that the folder must not have.
    pub not_beside: Vec<String>,
    /// The commands that have to run first.
    pub steps: Vec<String>,
    /// `{config}` stands for the file that shows that the tool is in use.
    pub run: String,
    /// The command is given the files that match these globs.
    pub files: Vec<String>,
}

/// Each match of `pattern` is a diagnostic in `file`. In `message`, `{}` stands for the match's
/// group.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Complaint {
    pub pattern: String,
    pub file: String,
    pub message: String,
}

/// Reporting options that only some commands take.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Addition {
    pub options: String,
    /// A regular expression that the tool's config has to match.
    pub when: Option<String>,
    /// The command has to have all of `with`, and none of `unless`.
    pub with: Vec<String>,
    pub unless: Vec<String>,
    /// With these options, the command no longer writes into the project.
    pub only_reads: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Condition {
    /// A regular expression that the tool's config has to match.
    pub when: Option<String>,
    /// With one of these arguments, the command builds those packages itself.
    pub unless: Vec<String>,
}

/// How a tool is run on the part of the project that a change is related to.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Narrow {
    /// The changed files take the place of the command's operands.
    Files,
    /// The tool follows imports from the changed files.
    Imports,
    PythonImporters,
    GoPackages,
    CargoPackages,
}

/// The command that formats one file.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Fix {
    /// The project's own command, with these options in place of the checking ones.
    Options {
        options: String,
    },
    Command {
        run: String,
    },
}

impl Tool {
    pub fn reads(&self, file: &str) -> bool {
        let fits = |own: &String| own == "*" || own == path::extension(file);
        self.extensions.iter().any(fits)
    }

    pub fn compiles(&self, file: &str) -> bool {
        self.compiles.iter().any(|own| own == path::extension(file))
    }

    pub fn runs_tests(&self) -> bool {
        self.roles.contains(&Role::Test)
    }

    /// Whether these arguments make the tool's program this tool.
    pub fn is_selected_by(&self, arguments: &[&str]) -> bool {
        let is_bare = arguments.iter().all(|word| word.starts_with('-'));
        let is_given = |wanted: &String| arguments.iter().any(|word| name_matches(wanted, word));
        self.requires.is_empty() && self.goals.is_empty()
            || self.runs_bare && is_bare
            || self.requires.iter().chain(&self.goals).any(is_given)
    }

    /// The argument that only checks what `argument` would fix or install.
    pub fn checking_form(&self, argument: &str) -> Option<String> {
        for (fixing, checking) in &self.rewrites {
            let start = match fixing.strip_prefix('*') {
                Some(end) => argument.strip_suffix(end),
                None => (argument == fixing).then_some(""),
            };
            if let Some(start) = start {
                return Some(format!("{start}{checking}"));
            }
        }
        None
    }

    /// Whether the tool's operands name things to do, and not files.
    pub fn takes_goals(&self) -> bool {
        !self.goals.is_empty()
    }

    pub fn is_build_tool(&self, program: &str) -> bool {
        self.takes_goals() && self.commands.iter().any(|own| own == program)
    }

    pub fn loads_support(&self) -> bool {
        [&self.reports, &self.exports]
            .iter()
            .any(|text| text.contains("$STOPGATE_SUPPORT"))
    }

    /// Whether a file of this name may hold settings of the tool.
    pub fn may_be_configured_by(&self, file: &str) -> bool {
        let name = path::name(file);
        let mut patterns = self.configs.iter().chain(&self.inputs);
        patterns.any(|pattern| name_matches(path::name(pattern), name))
            || self.sections.iter().any(|[holder, _]| holder == name)
            || self.ecosystem.manifests().contains(&name)
    }
}

/// A `*` in the pattern stands for any text.
pub fn name_matches(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => name
            .strip_prefix(start)
            .is_some_and(|rest| rest.ends_with(end)),
        None => name == pattern,
    }
}

/// The first group of each match of a data file's pattern, or else the whole match.
pub fn matches<'t>(pattern: &str, text: &'t str) -> Vec<&'t str> {
    let regex = regex::bytes::RegexBuilder::new(pattern)
        .unicode(false)
        .build();
    let mut found = Vec::new();
    for groups in regex
        .expect("the data files are valid")
        .captures_iter(text.as_bytes())
    {
        let part = groups.get(1).or(groups.get(0));
        found.extend(part.and_then(|part| text.get(part.range())));
    }
    found
}
