//! What becomes of each single command that a walk reaches: a check, a step before later checks, an
//! entry in the list of what is not covered, or nothing.

use super::command::{Detected, EarlierStep, Priority};
use super::context::Context;
use super::names::{self, Purpose};
use super::programs::{self, CommandKind};
use super::statements::{self, Word, text_of, values};
use crate::base::ascii::re;
use crate::base::path;
use crate::base::text::name_parts;
use crate::checks::builtin::{self, Ecosystem, Role, Tool};
use crate::checks::tasks::{Origin, ProjectFiles, Runner, Uncovered};
use crate::config::TASK_PREFIX;

#[derive(Default)]
pub struct Collector {
    pub found: Vec<Detected>,
    pub uncovered: Vec<Uncovered>,
    /// The builds of the CI. Those that no check turns out to need are not covered.
    pub builds: Vec<Uncovered>,
    /// The tools that a task runs and lets fail, each with that task's folder.
    pub forgiven: Vec<(&'static str, String)>,
    /// The places of the commands that a task which runs whole will run in its own way, with its
    /// priority.
    pub claimed: Vec<(Origin, Priority)>,
    /// The task being followed starts a service or cleans up after itself, so its commands must run
    /// together.
    pub needs_whole_run: bool,
    /// The steps so far of the task at which the walk started.
    pub earlier: Vec<EarlierStep>,
}

/// How much had been collected at some point.
pub struct Mark {
    found: usize,
    earlier: usize,
}

/// What is done with a command that is no known tool.
enum Use {
    Check(Option<Role>),
    Step { builds: bool },
    NotCovered(&'static str),
    Nothing,
}

/// `is_last` says that the command ends its task, and so is what the task is for.
fn use_of(kind: CommandKind, text: &str, context: &Context, is_last: bool) -> Use {
    match (kind, context.purpose) {
        (CommandKind::Irrelevant, _) => Use::Nothing,
        (CommandKind::Excluded(reason), _) => Use::NotCovered(reason),
        (CommandKind::Unwanted, Purpose::Check(_)) if is_last => {
            Use::NotCovered("is no check, by its name")
        }
        (CommandKind::Unwanted, _) => Use::Nothing,
        (CommandKind::Check(_), _) if context.priority == Priority::FixOrBuild => Use::Nothing,
        (CommandKind::Check(role), Purpose::Check(named)) => Use::Check(role.or(named)),
        (CommandKind::Check(_), Purpose::Fix | Purpose::Never) if !text.contains("--check") => {
            Use::Nothing
        }
        (CommandKind::Check(role), _) => Use::Check(role),
        (CommandKind::Unknown, Purpose::Check(role)) if is_last => Use::Check(role),
        (CommandKind::Build, Purpose::Check(role)) if is_last && context.runner != Runner::Ci => {
            Use::Check(role)
        }
        (_, Purpose::Fix) => Use::Nothing,
        (CommandKind::Build, _) => Use::Step { builds: true },
        (CommandKind::FileOperation | CommandKind::Unknown, purpose) => Use::Step {
            builds: purpose == Purpose::Build && context.runner != Runner::Ci,
        },
    }
}

impl Collector {
    pub fn leave_out(&mut self, origin: &Origin, subject: &str, reason: &str) {
        self.uncovered.push(Uncovered::new(origin, subject, reason));
    }

    pub fn report_fault(&mut self, origin: &Origin, subject: &str, reason: &str) {
        self.uncovered.push(Uncovered {
            is_fault: true,
            ..Uncovered::new(origin, subject, reason)
        });
    }

    /// Names a command as not covered, if it is there to check something.
    pub fn exclude(&mut self, text: &str, reason: &str, context: &Context) {
        let is_check = context.is_for_checking()
            || names::mentions_check(text)
            || re!(r"--exit-code|\baudit\b|\bdeny\b").is_match(text);
        if is_check && context.priority != Priority::FixOrBuild {
            self.leave_out(&context.origin, text, reason);
        }
    }

    /// How many commands have become checks, or been listed as not covered, so far.
    pub fn entry_count(&self) -> usize {
        self.found.len() + self.uncovered.len() + self.builds.len()
    }

    pub fn mark(&self) -> Mark {
        Mark {
            found: self.found.len(),
            earlier: self.earlier.len(),
        }
    }

    /// Forgets the checks and the steps since `mark`, if they must not run apart. Returns whether
    /// it did.
    pub fn take_back_inseparable(&mut self, mark: Mark) -> bool {
        let is_inseparable = self.needs_whole_run && self.found.len() > mark.found;
        if is_inseparable {
            self.found.truncate(mark.found);
            self.earlier.truncate(mark.earlier);
            self.needs_whole_run = false;
        }
        is_inseparable
    }

    pub fn forgive(&mut self, text: &str, context: &Context) {
        for tool in programs::tools_in(text) {
            self.forgiven.push((&tool.id, context.shell.folder.clone()));
        }
    }

    pub fn add_step(&mut self, text: String, context: &Context, builds: bool, may_fail: bool) {
        let shell = context.shell.clone();
        let step = EarlierStep {
            shell,
            text,
            may_fail,
            builds,
        };
        if !self.earlier.contains(&step) {
            self.earlier.push(step);
        }
    }

    fn start_check(&self, launcher: &[Word], program: &[Word], context: &Context) -> Detected {
        Detected {
            origin: context.origin.clone(),
            priority: context.priority,
            is_in_ci: context.is_in_ci,
            earlier: self.earlier.clone(),
            shell: context.shell.clone(),
            launcher: context.wrap(launcher),
            program: program.to_vec(),
            files: context.files.clone(),
            package_script: (context.runner == Runner::Package).then(|| context.name.clone()),
            ..Detected::default()
        }
    }

    /// Adds a command if it is a known tool, and returns whether it is. `words` start at the
    /// program.
    pub fn add_tool(
        &mut self,
        launcher: &[Word],
        words: &[Word],
        context: &Context,
        files: &ProjectFiles,
    ) -> bool {
        let Some((tool, length)) = programs::tool_of(&values(words)) else {
            return false;
        };
        let (program, arguments) = words.split_at(length);
        let text = text_of(&[&context.wrap(launcher), words].concat());
        if does_other_work(tool, &values(arguments), context) {
            return true;
        }
        if let Some(reason) = self.obstacle_for(tool, &values(arguments)) {
            self.exclude(&text, reason, context);
            return true;
        }
        let mut found = self.start_check(launcher, program, context);
        found.use_tool(tool, arguments, files);
        if found.priority == Priority::Everyday && tool.runs_tests() && !context.is_for_tests {
            found.priority = Priority::Aggregate;
        }
        // The step's failure is reported by the check that it also is.
        if tool.emits && found.writes {
            self.add_step(text, context, true, !tool.stops_task);
        }
        self.found.push(found);
        true
    }

    /// Why a command of a known tool cannot be a check.
    fn obstacle_for(&self, tool: &Tool, arguments: &[&str]) -> Option<&'static str> {
        let line = format!(" {} ", arguments.join(" "));
        let has_phrase = |phrase: &String| line.contains(&format!(" {phrase} "));
        if tool.never.are_among(arguments) || tool.never_with.iter().any(has_phrase) {
            return Some("is not the tool's checking form");
        }
        let has_step = |pattern: &String| {
            let mut steps = self.earlier.iter();
            steps.any(|step| !builtin::matches(pattern, &step.text).is_empty())
        };
        (!tool.needs_steps.iter().all(has_step))
            .then_some("lacks the steps that prepare it, so the tool's usual command runs instead")
    }

    pub fn add_unknown_command(
        &mut self,
        launcher: &[Word],
        words: &[Word],
        kind: CommandKind,
        context: &Context,
        is_last: bool,
    ) {
        let text = text_of(&[&context.wrap(launcher), words].concat());
        let usage = use_of(kind, &text, context, is_last);
        // A command after tests that were set up is likely to put things back as they were.
        let follows_set_up = self.found.last().is_some_and(|tests| {
            tests.runs_tests()
                && tests
                    .earlier
                    .iter()
                    .any(|step| !step.builds && self.earlier.contains(step))
        });
        self.needs_whole_run |=
            follows_set_up && matches!(kind, CommandKind::Unknown | CommandKind::FileOperation);
        match usage {
            Use::Nothing => {}
            Use::NotCovered(reason) => self.exclude(&text, reason, context),
            Use::Check(role) => self.add_unknown_check(launcher, words, role, context),
            Use::Step { builds } => {
                let is_named_build =
                    re!(r"\b(?:build|compile)\b").is_match(&format!("{text} {}", context.name));
                if builds && context.is_in_ci && is_named_build {
                    let reason = "is a build, which only runs before a check that needs it";
                    self.builds
                        .push(Uncovered::new(&context.origin, &text, reason));
                }
                // Nothing that a later step of the CI checks reads a distribution or the documents.
                let is_packaging =
                    re!(r"(?:-m|uv|poetry|hatch|pdm) build|mkdocs|sphinx|mdbook|\bdocs?\b")
                        .is_match(&text);
                // A task goes on after it removed what was not there, or after `[ ... ] && ...` did
                // nothing.
                let may_fail = re!(r"^rm |^(?:test|\[\[?) [^|]*&&[^|]*$").is_match(&text);
                self.add_step(text, context, builds && !is_packaging, may_fail);
            }
        }
    }

    fn add_unknown_check(
        &mut self,
        launcher: &[Word],
        words: &[Word],
        role: Option<Role>,
        context: &Context,
    ) {
        let mut found = self.start_check(launcher, words, context);
        let mut name = context.name.as_str();
        if name.is_empty() || name == "lint-staged" {
            let program = words
                .first()
                .and_then(|word| word.value.split_whitespace().next());
            name = path::stem(programs::program_name(program.unwrap_or_default()));
        }
        found.id = format!(
            "{TASK_PREFIX}{}",
            Vec::from_iter(name_parts(name)).join("-")
        );
        found
            .program
            .retain(|word| !matches!(word.raw.as_str(), "--fix" | "--write-changes"));
        found.roles.extend(role);
        found.writes = true;
        if context.runner == Runner::Package {
            found.ecosystem = Ecosystem::Node;
            found.reads_packages = matches!(role, Some(Role::Test | Role::Types));
            found.needs_builds = found.reads_packages;
        }
        if let [pipeline] = words {
            take_on_tools(&pipeline.raw, &mut found);
        }
        self.found.push(found);
    }

    /// Adds a task or a script that cannot be split into commands. `content` is the text of all
    /// that it runs.
    pub fn add_whole_task(&mut self, command: &str, content: &str, context: &Context) {
        let exclusion = programs::exclusion(command).or_else(|| programs::exclusion(content));
        let kind = match (context.purpose, exclusion) {
            (Purpose::Check(_), Some(reason)) => CommandKind::Excluded(reason),
            (Purpose::Check(role), None) => CommandKind::Check(role),
            (Purpose::Never | Purpose::Fix, _) | (_, Some(_)) => CommandKind::Irrelevant,
            _ if programs::installs(content) => CommandKind::Irrelevant,
            (Purpose::Build, _) => CommandKind::Build,
            _ => programs::kind_of_text(content),
        };
        let count = self.found.len();
        let words = statements::words_of(command);
        let (assignments, words) = statements::split_assignments(&words);
        self.add_unknown_command(assignments, words, kind, context, false);
        if let Some(found) = self.found.get_mut(count) {
            take_on_tools(content, found);
        }
    }
}

fn does_other_work(tool: &Tool, arguments: &[&str], context: &Context) -> bool {
    let asks = arguments
        .iter()
        .any(|word| matches!(*word, "--version" | "--help"));
    // Given a hook's files, a test runner or tsc would not check the project.
    let takes_whole_project =
        tool.runs_tests() || tool.reads_packages.is_some() && tool.narrow.is_none();
    // Tests that a build or a fixer runs are there to write something, such as snapshots.
    let writes_snapshots = tool.runs_tests() && context.priority == Priority::FixOrBuild;
    asks || takes_whole_project && context.files.is_some() || writes_snapshots
}

/// A command that runs whole does the work of the tools that its text names.
pub(super) fn take_on_tools(content: &str, found: &mut Detected) {
    let tools = programs::tools_in(content);
    found.named_tools = tools.iter().map(|tool| tool.id.as_str()).collect();
    found
        .roles
        .extend(tools.iter().flat_map(|tool| &tool.roles));
    if let Some(first) = tools
        .first()
        .filter(|first| tools.iter().all(|tool| tool.ecosystem == first.ecosystem))
    {
        found.ecosystem = first.ecosystem;
    }
}
