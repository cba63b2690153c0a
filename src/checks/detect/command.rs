//! One checking command of the project, with all that it needs in order to run as the project runs
//! it.

use serde::{Deserialize, Serialize};

use super::names::{self, Purpose};
use super::statements::{Word, split_assignments, text_of, values, words_of};
use super::{programs, usual};
use crate::base::ascii::re;
use crate::base::path;
use crate::checks::builtin::{self, Ecosystem, Options, Role, Tool};
use crate::checks::tasks::{FileFilter, Origin, ProjectFiles, quote};
use crate::exec;

/// How well a command's source stands for what the project runs every day, from the best on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// A task such as `test` or `lint`.
    Everyday,
    /// The CI, tox or nox, or a task such as `check` that gathers others.
    Aggregate,
    /// A task such as `test:api`.
    Secondary,
    Hook,
    /// A task that fixes or builds.
    FixOrBuild,
    /// The project names no command, and this is the tool's usual one.
    #[default]
    Usual,
}

/// The state of the shell in which a command runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shell {
    /// The folder in which `settings` run, from the root.
    pub start: String,
    /// The lines that set variables, and the `cd`s between them.
    pub settings: Vec<String>,
    /// The folder that the shell is in after them.
    pub folder: String,
    pub needs_bash: bool,
    /// A pipeline fails if any of its commands does.
    pub has_pipefail: bool,
}

/// A command that runs before a check, such as a code generator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EarlierStep {
    pub shell: Shell,
    pub text: String,
    /// The check runs even if this step fails.
    pub may_fail: bool,
    /// The step builds or generates, so later steps of a CI job may read what it wrote.
    pub builds: bool,
}

#[derive(Clone, Default)]
pub struct Detected {
    pub id: String,
    /// `None` for a command that runs as it is written.
    pub tool: Option<&'static Tool>,
    /// The ids of the tools that such a command's text names.
    pub named_tools: Vec<&'static str>,
    pub roles: Vec<Role>,
    pub ecosystem: Ecosystem,
    pub origin: Origin,
    pub priority: Priority,
    pub is_in_ci: bool,
    /// The command is a tool's usual one in a project whose CI checks its language in other ways.
    pub is_beside_ci: bool,
    /// The project has no way to install the tool, so nobody misses it.
    pub is_undeclared: bool,
    /// The change under review altered or removed this command.
    pub is_altered: bool,
    pub earlier: Vec<EarlierStep>,
    pub shell: Shell,
    /// The variables and the wrappers before the program.
    pub launcher: Vec<Word>,
    /// The program, with its subcommand.
    pub program: Vec<Word>,
    /// The arguments, without the options that the tool's data file drops.
    pub arguments: Vec<Word>,
    /// The arguments as the project wrote them.
    pub written_arguments: String,
    /// The arguments from `--` on.
    pub passed_on: Vec<Word>,
    /// Which arguments are paths to check. `None` when that is not sure, so that none can be
    /// replaced.
    pub operands: Option<Vec<usize>>,
    /// A hook's command is given these files.
    pub files: Option<FileFilter>,
    /// The name of the package script that has the command.
    pub package_script: Option<String>,
    /// Shell text that makes the tool report in its format.
    pub reporting: String,
    pub writes: bool,
    /// The command follows imports into other packages.
    pub reads_packages: bool,
    /// The command does not build those packages itself.
    pub needs_builds: bool,
}

impl Shell {
    pub fn change_folder(&mut self, folder: &str) {
        if self.settings.is_empty() {
            self.start = folder.to_owned();
        } else if folder != self.folder {
            let route = exec::operand(&path::relative(folder, &self.folder));
            self.settings.push(format!("cd {}", quote(&route)));
        }
        self.folder = folder.to_owned();
    }

    /// `command` with what it needs before it, for a shell that is at the root.
    pub fn lines(&self, command: &str) -> Vec<String> {
        let mut lines = Vec::new();
        if !self.start.is_empty() {
            lines.push(format!("cd {}", quote(&exec::operand(&self.start))));
        }
        lines.extend(self.settings.iter().cloned());
        lines.push(command.to_owned());
        lines
    }
}

impl Detected {
    pub fn folder(&self) -> &str {
        &self.shell.folder
    }

    /// The place that names the command, or the file that shows that its tool is in use.
    pub fn source(&self) -> String {
        match self.priority {
            Priority::Usual => self.origin.file.clone(),
            _ => self.origin.to_string(),
        }
    }

    pub fn runs_tests(&self) -> bool {
        self.roles.contains(&Role::Test)
    }

    /// The CI, the hooks and the fixing tasks run many small programs that nobody installs by hand.
    /// One of those that is missing is marked in `doctor`, and is no gap in every review.
    pub fn is_optional(&self) -> bool {
        match self.priority {
            Priority::Everyday => false,
            Priority::FixOrBuild => true,
            _ => self.tool.is_none() || self.is_undeclared,
        }
    }

    /// Whether the command's result can depend on files outside its folder, other than its
    /// settings.
    pub fn follows_imports(&self) -> bool {
        match self.ecosystem {
            Ecosystem::Node => self.reads_packages,
            _ => self.tool.is_none_or(|tool| tool.fix.is_none()),
        }
    }

    /// A command that runs whole may compile anything, unless it is known to lint or to format.
    pub fn may_compile(&self) -> bool {
        self.tool.is_some()
            || self.roles.is_empty()
            || self.runs_tests() && self.ecosystem != Ecosystem::Node
            || self.roles.contains(&Role::Types)
    }

    /// Whether `file` is source that this command looks at.
    pub fn reads(&self, file: &str) -> bool {
        let is_of_language = |tool: &Tool| {
            tool.ecosystem == self.ecosystem && tool.roles != [Role::Format] && tool.reads(file)
        };
        match self.tool {
            Some(tool) => tool.reads(file),
            None => self.ecosystem == Ecosystem::Any || builtin::ALL.iter().any(is_of_language),
        }
    }

    /// Makes this a command of `tool` with these arguments.
    pub(super) fn use_tool(
        &mut self,
        tool: &'static Tool,
        arguments: &[Word],
        files: &ProjectFiles,
    ) {
        let written = values(arguments);
        self.written_arguments = written.join(" ");
        self.arguments = arguments.to_vec();
        self.drop_options(&tool.drops);
        for word in &mut self.arguments {
            if let Some(checking) = tool.checking_form(&word.value) {
                *word = Word::new(&checking);
            }
        }
        if self.is_in_ci && tool.takes_goals() && tool.runs_tests() {
            self.drop_goals_that_check_nothing(tool);
        }
        if let Some(index) = self.arguments.iter().position(|word| word.value == "--") {
            self.passed_on = self.arguments.split_off(index);
        }
        if self.passed_on.len() == 1 {
            self.passed_on.clear();
        }
        (self.id, self.tool) = (tool.id.clone(), Some(tool));
        (self.roles, self.ecosystem) = (tool.roles.clone(), tool.ecosystem);
        (self.reporting, self.writes) = (tool.reports.clone(), tool.writes);
        let fits_config = |pattern: &Option<String>| {
            usual::config_matches(pattern.as_deref(), tool, &self.shell.folder, files)
        };
        let has = |option: &String| written.contains(&option.as_str());
        for addition in &tool.adds {
            if addition.with.iter().all(has)
                && !addition.unless.iter().any(has)
                && fits_config(&addition.when)
            {
                self.reporting += &format!(" {}", addition.options);
                self.writes &= !addition.only_reads;
            }
        }
        if let Some(reads) = tool
            .reads_packages
            .as_ref()
            .filter(|reads| fits_config(&reads.when))
        {
            (self.reads_packages, self.needs_builds) = (true, !reads.unless.iter().any(has));
        }
        // A computed argument may be the option that fixes.
        self.writes |= self.arguments.iter().any(Word::is_computed);
        self.operands = self.find_operands(tool, files);
    }

    /// The CI runs on a throwaway machine, so its commands may also have goals such as `db:drop` or
    /// `jib:build`. Those must not run on the user's machine.
    fn drop_goals_that_check_nothing(&mut self, tool: &Tool) {
        let written = std::mem::take(&mut self.arguments);
        let words = values(&written);
        let is_selecting = tool.selects.mark(&words);
        for (index, word) in words.iter().enumerate() {
            let follows_option = words[..index]
                .last()
                .is_some_and(|own| own.starts_with('-'));
            let is_goal = re!(r"^:?[A-Za-z][\w:-]*$").is_match(word)
                && !is_selecting[index]
                && (!follows_option || word.contains(':'));
            let is_needed = match names::purpose_of(word) {
                Purpose::Check(_) => true,
                Purpose::Build => !word.contains(':'),
                _ => false,
            };
            if !is_goal || is_needed || tool.is_selected_by(&[word]) {
                self.arguments.push(written[index].clone());
            }
        }
    }

    fn find_operands(&self, tool: &Tool, files: &ProjectFiles) -> Option<Vec<usize>> {
        let takes_path = re!(
            r"^-(?:[cp]|[\w-]*(?:ignore|exclude|config|dir|output|location|path|project|cov|deselect)[\w-]*)$"
        );
        let words = values(&self.arguments);
        let is_selecting = tool.selects.mark(&words);
        let mut operands = Vec::new();
        for (index, word) in words.iter().enumerate() {
            let option = words[..index]
                .last()
                .filter(|before| before.starts_with('-') && !before.contains('='));
            if word.starts_with('-')
                || is_selecting[index]
                || option.is_some_and(|option| takes_path.is_match(option))
            {
                continue;
            }
            let place = path::resolve(self.folder(), word.trim_end_matches("..."));
            let is_path = word.contains('*') || place.is_some_and(|place| files.tree.has(&place));
            match (is_path && !self.arguments[index].is_computed(), option) {
                (true, _) => operands.push(index),
                (false, Some(_)) if !self.arguments[index].is_computed() => {}
                (false, _) => return None,
            }
        }
        Some(operands)
    }

    /// The operands as they are written, without those that stand for everything.
    pub fn selected_paths(&self) -> Vec<&str> {
        let words = values(&self.arguments);
        let mut paths = match &self.operands {
            Some(indexes) => indexes.iter().map(|&index| words[index]).collect(),
            // A word such as `release=17` sets a property.
            None => Vec::from_iter(
                words
                    .into_iter()
                    .filter(|word| !word.starts_with('-') && !word.contains('=')),
            ),
        };
        paths.retain(|path| !matches!(*path, "." | "./" | "./..."));
        paths
    }

    /// The options that choose what is checked, with their values.
    pub fn selecting_options(&self) -> Vec<&str> {
        let words = values(&self.arguments);
        let marks = self
            .tool
            .map_or(Vec::new(), |tool| tool.selects.mark(&words));
        let marked = words
            .into_iter()
            .zip(marks)
            .filter(|(_, is_marked)| *is_marked);
        let options = marked.flat_map(|(word, _)| word.splitn(2, '='));
        // cargo has two names for this option.
        options
            .map(|option| {
                if option == "--all" {
                    "--workspace"
                } else {
                    option
                }
            })
            .collect()
    }

    /// Whether the command has `phrase`, such as `--max-warnings 0`, among its arguments.
    pub fn has_arguments(&self, phrase: &str) -> bool {
        let words = [values(&self.arguments), values(&self.passed_on)].concat();
        let wanted = phrase.trim_start_matches("-- ");
        format!(" {} ", words.join(" ").replace('=', " ")).contains(&format!(" {wanted} "))
    }

    /// The arguments by which more things fail for this command than usually do, if it has any.
    pub fn strict_arguments(&self) -> Option<&'static str> {
        let mut phrases = self.tool?.strict.iter().map(String::as_str);
        phrases.find(|phrase| self.has_arguments(phrase))
    }

    pub(super) fn add_arguments(&mut self, phrase: &str) {
        let words = phrase.split(' ').map(Word::new);
        if !phrase.starts_with("-- ") {
            return self.arguments.extend(words);
        }
        let has_separator = !self.passed_on.is_empty();
        self.passed_on
            .extend(words.skip(usize::from(has_separator)));
    }

    /// Adds a line such as `export TZ=UTC` before the command, and before each of its earlier
    /// steps.
    pub fn add_setting(&mut self, line: &str) {
        let steps = self.earlier.iter_mut().map(|step| &mut step.shell);
        for shell in steps.chain([&mut self.shell]) {
            shell.settings.push(line.to_owned());
        }
    }

    /// The program's own part of the command line, with `options` added. `operands` is shell text
    /// that takes the place of the command's own, unless it `keeps` those.
    pub fn text_with(&self, options: &str, operands: &str, keeps: bool) -> String {
        let mut arguments = self.arguments.clone();
        if !keeps {
            for &index in self.operands.iter().flatten().rev() {
                arguments.remove(index);
            }
        }
        let (arguments, passed_on) = (text_of(&arguments), text_of(&self.passed_on));
        let mut parts = match self.tool.is_some_and(|tool| tool.options_first) {
            true => vec![options, &arguments, operands, &passed_on],
            false => vec![&arguments, options, operands, &passed_on],
        };
        let program = text_of(&self.program);
        parts.insert(0, &program);
        parts.retain(|part| !part.trim().is_empty());
        Vec::from_iter(parts.iter().map(|part| part.trim())).join(" ")
    }

    /// The launcher's variables, and all the words after them.
    fn split_variables(&self) -> (&[Word], Vec<&Word>) {
        let (variables, wrappers) = split_assignments(&self.launcher);
        (variables, wrappers.iter().chain(&self.program).collect())
    }

    /// How many words after the variables only find the project's own program, or measure its
    /// coverage.
    fn locator_length(&self) -> usize {
        let words = Vec::from_iter(
            self.split_variables()
                .1
                .into_iter()
                .map(|word| word.value.as_str()),
        );
        programs::locator_length(&words)
            .or_else(|| programs::coverage_length(&words))
            .unwrap_or(0)
    }

    pub fn has_wrapper(&self) -> bool {
        self.split_variables().0.len() < self.launcher.len()
    }

    fn program_at(&self, index: usize) -> Option<&str> {
        let word = *self.split_variables().1.get(index)?;
        (!word.is_computed() && !word.raw.contains(char::is_whitespace)).then_some(&word.value)
    }

    /// The program that the shell starts. `None` when only the shell can tell.
    pub fn first_program(&self) -> Option<&str> {
        self.program_at(0)
    }

    /// The first program that the command cannot do without.
    pub fn needed_program(&self) -> Option<&str> {
        self.program_at(self.locator_length())
    }

    /// Takes out the first wrapper, if the command checks the same without it.
    pub fn drop_optional_wrapper(&mut self) {
        let (start, length) = (self.split_variables().0.len(), self.locator_length());
        let is_coverage = self.first_program() == Some("coverage");
        self.launcher.splice(
            start..self.launcher.len().min(start + length),
            is_coverage
                .then(|| words_of("python -m"))
                .into_iter()
                .flatten(),
        );
    }

    /// Another program that the command may start, unless the project named this one.
    pub fn stand_in(&self) -> Option<&'static str> {
        let name = self.tool?.stand_in.as_deref();
        name.filter(|_| self.priority >= Priority::Hook)
    }

    pub fn set_program(&mut self, name: &str) {
        self.program[0] = Word::new(name);
    }

    pub fn drop_options(&mut self, options: &Options) {
        let is_dropped = options.mark(&values(&self.arguments));
        for index in (0..is_dropped.len())
            .rev()
            .filter(|&index| is_dropped[index])
        {
            self.arguments.remove(index);
            if let Some(operands) = &mut self.operands {
                operands.retain(|&operand| operand != index);
                operands
                    .iter_mut()
                    .filter(|operand| **operand > index)
                    .for_each(|operand| *operand -= 1);
            }
        }
    }

    pub fn launcher_text(&self) -> String {
        text_of(&self.launcher)
    }

    pub fn checking_options(&self) -> &str {
        self.tool.map_or("", |tool| &tool.checks)
    }

    /// The command in its checking form, without its folder and its earlier steps.
    pub fn text(&self) -> String {
        let files = if self.files.is_some() { "FILES" } else { "" };
        let own = self.text_with(self.checking_options(), files, true);
        format!("{} {own}", text_of(&self.launcher))
            .trim()
            .to_owned()
    }

    /// The command with its earlier steps, as one line that can be typed at the root. The user
    /// approves this text.
    pub fn describe(&self) -> String {
        self.describe_with(&self.text())
    }

    pub fn describe_with(&self, command: &str) -> String {
        let mut parts = Vec::new();
        if self.earlier.iter().all(|step| step.shell == self.shell) {
            parts.extend(self.earlier.iter().map(|step| step.text.as_str()));
            parts.push(command);
            return self.shell.lines(&parts.join(" && ")).join(" && ");
        }
        let steps = self
            .earlier
            .iter()
            .map(|step| format!("({})", step.shell.lines(&step.text).join(" && ")));
        Vec::from_iter(steps.chain(self.shell.lines(command))).join(" && ")
    }
}
