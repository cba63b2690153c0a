//! Following a task through the tasks and the scripts that it calls, down to single commands.

use super::calls::{Call, Caller};
use super::command::{Detected, Shell, Standing, Step};
use super::names::{self, Purpose};
use super::programs::{self, Nature};
use super::statements::{self, Simple, Statement, Word, text_of, values};
use crate::base::ascii::re;
use crate::base::text::name_parts;
use crate::base::{limits, path};
use crate::checks::builtin::{Ecosystem, Role, Tool};
use crate::checks::tasks::{
    FileFilter, Origin, ProjectFiles, Runner, Script, Task, Tasks, Uncovered,
};
use crate::config::TASK_PREFIX;

const OCCASIONAL: &str = "is not an everyday check, by its name";
pub(super) const BUILDS: &str = "is a build, which only runs before a check that needs it";

pub struct Walker<'t> {
    tasks: &'t Tasks,
    files: &'t ProjectFiles<'t>,
    pub found: Vec<Detected>,
    pub uncovered: Vec<Uncovered>,
    /// The steps so far of the task at which the walk started.
    earlier: Vec<Step>,
    /// The tasks and the scripts that are being followed, by their files and names.
    open: Vec<(String, String)>,
    /// How many more of those this walk may follow.
    budget: usize,
}

/// What a command inherits from the tasks that lead to it.
#[derive(Clone)]
struct Context {
    shell: Shell,
    wrappers: Vec<Word>,
    /// The task at which the walk started.
    standing: Standing,
    is_for_tests: bool,
    is_in_ci: bool,
    /// The innermost task.
    runner: Runner,
    name: String,
    purpose: Purpose,
    origin: Origin,
    files: Option<FileFilter>,
    /// What `"$@"` stands for.
    arguments: Vec<Word>,
}

impl<'t> Walker<'t> {
    pub fn new(tasks: &'t Tasks, files: &'t ProjectFiles<'t>) -> Self {
        Self {
            tasks,
            files,
            found: Vec::new(),
            uncovered: Vec::new(),
            earlier: Vec::new(),
            open: Vec::new(),
            budget: 0,
        }
    }

    /// Follows `task` if it may hold checks. Returns the steps that it runs besides those.
    pub fn start_at(&mut self, task: &'t Task) -> Vec<Step> {
        let purpose = names::purpose_of(&task.name);
        let Some(standing) = standing_of(task, purpose) else {
            let is_main_task = names::mentions_check(&task.name) && !task.name.starts_with("pre");
            if purpose == Purpose::Occasional
                && is_main_task
                && !names::is_about_coverage(&task.name)
            {
                self.leave_out(&task.origin, &task.name, OCCASIONAL);
            }
            return Vec::new();
        };
        let context = Context {
            shell: Shell::default(),
            wrappers: Vec::new(),
            standing,
            is_for_tests: purpose == Purpose::Check(Some(Role::Test)),
            is_in_ci: task.runner == Runner::Ci,
            runner: task.runner,
            name: task.name.clone(),
            purpose,
            origin: task.origin.clone(),
            files: None,
            arguments: Vec::new(),
        };
        self.budget = limits::TASK_CALLS;
        self.task(task, &context, &[]);
        std::mem::take(&mut self.earlier)
    }

    fn leave_out(&mut self, origin: &Origin, subject: &str, reason: &str) {
        self.uncovered.push(Uncovered {
            origin: origin.clone(),
            subject: subject.trim().lines().next().unwrap_or_default().to_owned(),
            reason: reason.to_owned(),
            is_fault: false,
        });
    }

    fn report_fault(&mut self, origin: &Origin, subject: &str, reason: &str) {
        self.leave_out(origin, subject, reason);
        self.uncovered
            .last_mut()
            .into_iter()
            .for_each(|entry| entry.is_fault = true);
    }

    /// Runs `walk` unless this task or script is being followed already.
    fn enter(&mut self, origin: &Origin, name: &str, walk: impl FnOnce(&mut Self)) {
        let key = (origin.file.clone(), name.to_owned());
        if self.open.contains(&key) {
            return self.report_fault(
                origin,
                name,
                "calls itself, so that call is left out; correct it",
            );
        }
        if self.budget == 0 || self.open.len() > limits::TASK_DEPTH {
            return self.report_fault(
                origin,
                name,
                "is reached through too many other tasks; name it under `checks`",
            );
        }
        self.budget -= 1;
        self.open.push(key);
        walk(self);
        self.open.pop();
    }

    /// Follows a task that another one needs or calls.
    fn called(&mut self, task: &'t Task, caller: &Context, arguments: &[Word]) {
        let purpose = names::purpose_of(&task.name);
        let is_elsewhere = task.runner == Runner::Package && task.folder != caller.shell.folder;
        let is_left_to_ci = caller.is_in_ci && !names::is_about_coverage(&task.name);
        let steps = self.earlier.len();
        match purpose {
            _ if task.runner == Runner::Hook => self.task(task, caller, arguments),
            Purpose::Never if names::mentions_check(&task.name) => {
                self.leave_out(&task.origin, &task.name, OCCASIONAL)
            }
            Purpose::Never => {}
            Purpose::Occasional if is_left_to_ci => {
                self.leave_out(&task.origin, &task.name, OCCASIONAL)
            }
            _ => self.task(task, caller, arguments),
        }
        // The other packages of a workspace are built only where a check reads them.
        if is_elsewhere && (task.name == "build" || matches!(purpose, Purpose::Check(_)))
            || task.runner == Runner::Hook
        {
            self.earlier.truncate(steps);
        }
    }

    fn task(&mut self, task: &'t Task, caller: &Context, arguments: &[Word]) {
        let mut context = Context {
            runner: task.runner,
            name: task.name.clone(),
            origin: task.origin.clone(),
            files: task.files.clone(),
            arguments: Vec::new(),
            purpose: match (task.runner, names::purpose_of(&task.name)) {
                (Runner::Hook, Purpose::Check(role)) => Purpose::Check(role),
                (Runner::Hook, _) => Purpose::Check(None),
                (_, Purpose::Occasional) => Purpose::Check(Some(Role::Test)),
                (_, own) => own,
            },
            ..caller.clone()
        };
        context.shell.change_folder(&task.folder);
        context.shell.needs_bash |= task.needs_bash;
        self.enter(&task.origin, &task.name, |walker| {
            if let Some(command) = &task.whole {
                let texts = Vec::from_iter(task.scripts.iter().map(|script| script.text.as_str()));
                return walker.whole(command, &texts.join("\n"), &context);
            }
            walker.needs(task, &context);
            for (index, script) in task.scripts.iter().enumerate() {
                let is_last = index + 1 == task.scripts.len() || task.runner == Runner::Ci;
                walker.script(script, context.clone(), is_last.then_some(arguments));
                if task.runner == Runner::Ci {
                    walker.earlier.retain(|step| step.builds);
                }
            }
        });
    }

    fn needs(&mut self, task: &'t Task, context: &Context) {
        let siblings = self.tasks.of_runner(task.runner, &task.folder);
        for name in &task.needs {
            let Some(&need) = siblings.iter().find(|sibling| sibling.name == *name) else {
                continue;
            };
            // A target that is a file is only made when it is out of date, which make has to tell.
            if task.runner != Runner::Make
                || !need.name.contains(['/', '.']) && need.name != "node_modules"
            {
                self.called(need, context, &[]);
            } else if !need
                .scripts
                .iter()
                .any(|script| programs::installs(&script.text))
                && !need.scripts.is_empty()
            {
                self.add_step(format!("make {}", need.name), context, true);
            }
        }
    }

    /// `appended` is set for a task's last script, and has the arguments that the task was called with.
    fn script(&mut self, script: &Script, mut context: Context, appended: Option<&[Word]>) {
        context.origin.line = script.line;
        if context.runner == Runner::Ci {
            (context.name, context.purpose) = (String::new(), names::purpose_of(&script.title));
        }
        let folder = path::resolve(&context.shell.folder, &script.cwd)
            .filter(|folder| self.files.tree.has(folder));
        let obstacle = script.obstacle.or(folder
            .is_none()
            .then_some("runs in a folder that the project lacks"));
        if let Some(reason) = obstacle {
            if context.standing != Standing::Incidental && may_check(script, &context) {
                self.leave_out(&context.origin, &script.text, reason);
            }
            return;
        }
        context
            .shell
            .settings
            .extend(script.settings.iter().cloned());
        context.shell.change_folder(&folder.unwrap_or_default());
        let arguments = text_of(appended.unwrap_or_default());
        let text = format!("{} {arguments}", script.text.trim_end());
        self.text(text.trim_end(), context, appended.is_some());
    }

    /// `is_last` says that the text ends its task, so that its last command is what the task is for.
    fn text(&mut self, text: &str, mut context: Context, is_last: bool) {
        match statements::parse(text) {
            Some(statements) => self.statements(statements, &mut context, is_last),
            None if context.runner == Runner::Ci
                && !matches!(context.purpose, Purpose::Check(_)) => {}
            None => self.report_fault(
                &context.origin,
                text,
                "is no command that a shell can read; correct it",
            ),
        }
    }

    fn statements(&mut self, statements: Vec<Statement>, context: &mut Context, is_last: bool) {
        let only_prints = |statement: &Statement| matches!(statement, Statement::Command(simple) if simple.text.starts_with("echo"));
        let last = statements
            .iter()
            .rposition(|statement| !only_prints(statement));
        for (index, statement) in statements.into_iter().enumerate() {
            let is_last = is_last && Some(index) == last;
            match statement {
                Statement::Setting(text) => context.shell.settings.push(text),
                Statement::Subshell(inner) => self.statements(inner, &mut context.clone(), is_last),
                Statement::Compound(text) if self.inner_formatter(&text, context) => {}
                Statement::Compound(text) => {
                    self.other(
                        &[],
                        &[Word::new(&text)],
                        programs::nature_of_text(&text),
                        context,
                        is_last,
                    );
                }
                Statement::Command(simple) if self.inner_formatter(&simple.text, context) => {}
                Statement::Command(simple) if is_setting(&simple) => {
                    // The project's environment is on the PATH anyway, under whatever name it has here.
                    context
                        .shell
                        .settings
                        .extend((!simple.text.contains("/activate")).then_some(simple.text));
                }
                Statement::Command(simple)
                    if matches!(values(&simple.words)[..], ["cd" | "pushd", _]) =>
                {
                    let folder = path::resolve(&context.shell.folder, &simple.words[1].value);
                    let Some(folder) = folder.filter(|folder| self.files.tree.has(folder)) else {
                        let reason = "leads to a folder that is computed or missing, so what follows is left out";
                        return self.exclude(&simple.text, reason, context);
                    };
                    context.shell.change_folder(&folder);
                }
                Statement::Command(simple) => {
                    let mut context = context.clone();
                    context.origin.line += simple.lines_before;
                    self.command(simple, &context, is_last);
                }
            }
        }
    }

    /// `test -z "$(gofmt -l .)"` and its like fail when the formatter lists a file, so that is the check.
    fn inner_formatter(&mut self, text: &str, context: &Context) -> bool {
        let words = statements::words_of(
            re!(r"\$\(([^()]+)\)|`([^`]+)`")
                .first(text)
                .unwrap_or_default(),
        );
        let found =
            programs::tool_of(&values(&words)).filter(|(tool, _)| tool.roles == [Role::Format]);
        if let Some((tool, length)) = found {
            self.tool(tool, &[], words.split_at(length), context);
        }
        found.is_some()
    }

    fn command(&mut self, simple: Simple, context: &Context, is_last: bool) {
        let mut words = Vec::new();
        for word in simple.words {
            match word.value.as_str() {
                "$@" | "${@}" | "$*" => words.extend(context.arguments.iter().cloned()),
                _ => words.push(word),
            }
        }
        let assignments = words.iter().take_while(|word| word.is_assignment()).count();
        let caller = Caller {
            tasks: self.tasks,
            files: self.files,
            folder: context.shell.folder.clone(),
        };
        let mut start = assignments;
        while start < words.len() {
            if let Some(alias) = programs::alias_of(&values(&words[start..])) {
                words.splice(start.., statements::words_of(alias));
            }
            let (launcher, rest) = words.split_at(start);
            if let Some((tool, length)) = programs::tool_of(&values(rest)) {
                return self.tool(tool, launcher, rest.split_at(length), context);
            }
            if let Some(call) = caller.call(&values(rest)) {
                return self.call(call, launcher, rest, context, is_last);
            }
            match programs::wrapper_length(&values(rest)) {
                Some(length) => start += length,
                None => break,
            }
        }
        let nature =
            match programs::nature_of(&values(&words[start.min(words.len())..]), &simple.text) {
                // The tasks that it would run are found by their own names.
                _ if context.runner == Runner::Ci
                    && words
                        .get(start)
                        .is_some_and(|word| programs::is_task_runner(&word.value)) =>
                {
                    Nature::Excluded("calls tasks in a way that stopgate cannot follow")
                }
                Nature::Unknown | Nature::Build if simple.is_in_background => Nature::Irrelevant,
                Nature::Unknown if simple.is_piped => programs::nature_of_text(&simple.text),
                nature => nature,
            };
        if simple.is_piped
            || simple.text.contains(['<', '>']) && !matches!(nature, Nature::Check(_))
        {
            return self.other(&[], &[Word::new(&simple.text)], nature, context, is_last);
        }
        self.other(&words[..start], &words[start..], nature, context, is_last);
    }

    fn call(
        &mut self,
        call: Call<'t>,
        launcher: &[Word],
        words: &[Word],
        context: &Context,
        is_last: bool,
    ) {
        let mut inner = context.clone();
        let assignments = launcher.iter().take_while(|word| word.is_assignment());
        inner.shell.settings.extend(
            assignments
                .clone()
                .map(|word| format!("export {}", word.raw)),
        );
        let wrapped = [&launcher[assignments.count()..], words].concat();
        // A wrapper that only finds the task's runner adds nothing to the task's commands.
        let needless = programs::locator_length(&values(&wrapped)).unwrap_or(0);
        inner.wrappers.extend(
            wrapped[..wrapped.len() - words.len()]
                .iter()
                .skip(needless)
                .cloned(),
        );
        inner
            .wrappers
            .truncate(if text_of(&inner.wrappers).ends_with(" -m") {
                0
            } else {
                usize::MAX
            });
        match call {
            Call::Tasks(tasks, passed) => {
                for task in tasks {
                    self.called(task, &inner, &words[words.len() - passed..]);
                }
            }
            Call::Texts(texts) => texts
                .iter()
                .for_each(|text| self.text(text, inner.clone(), is_last)),
            Call::File(file, passed) => {
                inner.arguments = words[words.len() - passed..].to_vec();
                if !self.file(&file, inner, is_last) {
                    let command = text_of(&[launcher, words].concat());
                    self.whole(
                        &command,
                        &self.files.text(&file),
                        &for_script(&file, context, is_last),
                    );
                }
            }
        }
    }

    /// Follows a shell script. Returns false if it has to run whole.
    fn file(&mut self, file: &str, context: Context, is_last: bool) -> bool {
        let mut context = for_script(file, &context, is_last);
        let mut text = self.files.text(file);
        let own_folder =
            re!(r#"\$\( *dirname (?:-- )?"?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"? *\)"#);
        if let Some(found) = own_folder
            .first(&text)
            .filter(|found| text.matches(*found).count() == 1)
        {
            let route = path::relative(path::folder(file), &context.shell.folder);
            text = text.replace(found, &format!("./{route}"));
        }
        let needs_its_shell =
            re!(r"\$\{?(?:[0-9#]|BASH_SOURCE)|\bgetopts\b|(?m)^\s*(?:function |[\w-]+ *\(\))");
        if needs_its_shell.is_match(&text)
            || context.files.is_some()
            || statements::parse(&text).is_none()
        {
            return false;
        }
        context.origin = Origin::new(file, 1);
        context.shell.needs_bash = true;
        if context.purpose != Purpose::Never {
            self.enter(&context.origin.clone(), file, |walker| {
                walker.text(&text, context, true)
            });
        }
        true
    }

    /// Takes up a task or a script that cannot be taken apart. `content` is its text.
    fn whole(&mut self, command: &str, content: &str, context: &Context) {
        let nature = match (context.purpose, programs::exclusion(content)) {
            (Purpose::Check(_), Some(reason)) => Nature::Excluded(reason),
            (Purpose::Check(role), None) => Nature::Check(role),
            (Purpose::Never | Purpose::Fix, _) | (_, Some(_)) => Nature::Irrelevant,
            _ if programs::installs(content) => Nature::Irrelevant,
            (Purpose::Build, _) => Nature::Build,
            _ => programs::nature_of_text(content),
        };
        let count = self.found.len();
        self.other(&[], &statements::words_of(command), nature, context, false);
        if let Some(found) = self.found.get_mut(count) {
            add_tools_in(content, found);
        }
    }

    fn detected(&self, launcher: &[Word], context: &Context) -> Detected {
        let assignments = launcher
            .iter()
            .take_while(|word| word.is_assignment())
            .count();
        Detected {
            origin: context.origin.clone(),
            standing: context.standing,
            is_in_ci: context.is_in_ci,
            earlier: self.earlier.clone(),
            shell: context.shell.clone(),
            launcher: [
                &launcher[..assignments],
                &context.wrappers,
                &launcher[assignments..],
            ]
            .concat(),
            files: context.files.clone(),
            ..Detected::default()
        }
    }

    fn tool(
        &mut self,
        tool: &'static Tool,
        launcher: &[Word],
        (program, arguments): (&[Word], &[Word]),
        context: &Context,
    ) {
        let written = values(arguments);
        // A hook's files would make a test runner or tsc do something else than check the project.
        let misuses_files = context.files.is_some()
            && (tool.runs_tests() || tool.reads_packages.is_some() && tool.narrow.is_none());
        // Tests that a build or a fixer runs are there to write something, such as snapshots.
        let is_for_fixing = tool.runs_tests() && context.standing == Standing::Incidental;
        let text = text_of(&[launcher, program, arguments].concat());
        if written
            .iter()
            .any(|word| matches!(*word, "--version" | "--help"))
            || misuses_files
            || is_for_fixing
        {
            return;
        }
        if tool.never.are_among(&written) {
            return self.exclude(&text, "is not the tool's checking form", context);
        }
        let mut found = self.detected(launcher, context);
        found.program = program.to_vec();
        found.use_tool(tool, arguments, self.files);
        if found.standing == Standing::Everyday && tool.runs_tests() && !context.is_for_tests {
            found.standing = Standing::Gathering;
        }
        if tool.emits && found.writes {
            self.add_step(text, context, true);
            self.earlier
                .last_mut()
                .into_iter()
                .for_each(|step| step.may_fail = true);
        }
        self.found.push(found);
    }

    /// Takes up a command that is no known tool.
    fn other(
        &mut self,
        launcher: &[Word],
        words: &[Word],
        nature: Nature,
        context: &Context,
        is_last: bool,
    ) {
        let text = text_of(&[&context.wrappers, launcher, words].concat());
        let role = match (nature, context.purpose) {
            (Nature::Irrelevant, _) => return,
            (Nature::Excluded(reason), _) => return self.exclude(&text, reason, context),
            (Nature::Check(_), Purpose::Fix | Purpose::Never) if !text.contains("--check") => {
                return;
            }
            (Nature::Check(_), _) if context.standing == Standing::Incidental => return,
            (Nature::Check(role), Purpose::Check(named)) => role.or(named),
            (Nature::Check(role), _) => role,
            (Nature::Unknown, Purpose::Check(role)) if is_last => role,
            (_, Purpose::Fix) => return,
            (nature, purpose) => {
                let builds = nature == Nature::Build
                    || purpose == Purpose::Build && context.runner != Runner::Ci;
                if builds
                    && context.is_in_ci
                    && re!(r"\b(?:build|compile)\b").is_match(&format!("{text} {}", context.name))
                {
                    self.leave_out(&context.origin, &text, BUILDS);
                }
                let assignments = launcher
                    .iter()
                    .take_while(|word| word.is_assignment())
                    .count();
                let step = [
                    &launcher[..assignments],
                    &context.wrappers,
                    &launcher[assignments..],
                    words,
                ]
                .concat();
                return self.add_step(text_of(&step), context, builds);
            }
        };
        let mut found = self.detected(launcher, context);
        let program = words.first().map_or("", |word| {
            word.value.split_whitespace().next().unwrap_or_default()
        });
        let is_named = !context.name.is_empty() && context.name != "lint-staged";
        let name = if is_named {
            &context.name
        } else {
            path::stem(programs::program_name(program))
        };
        found.id = format!(
            "{TASK_PREFIX}{}",
            Vec::from_iter(name_parts(name)).join("-")
        );
        (found.program, found.roles) = (words.to_vec(), Vec::from_iter(role));
        found
            .program
            .retain(|word| !matches!(word.raw.as_str(), "--fix" | "--write-changes"));
        if context.runner == Runner::Package {
            found.ecosystem = Ecosystem::Node;
            found.reads_packages = matches!(role, Some(Role::Test | Role::Types));
        }
        found.writes = true;
        if words.len() == 1 {
            add_tools_in(&text, &mut found);
        }
        self.found.push(found);
    }

    fn exclude(&mut self, text: &str, reason: &str, context: &Context) {
        let is_check = matches!(context.purpose, Purpose::Check(_) | Purpose::Occasional)
            || matches!(names::purpose_of(text), Purpose::Check(_))
            || re!(r"--exit-code|\baudit\b|\bdeny\b").is_match(text);
        if is_check && context.standing != Standing::Incidental {
            self.leave_out(&context.origin, text, reason);
        }
    }

    fn add_step(&mut self, text: String, context: &Context, builds: bool) {
        let step = Step {
            shell: context.shell.clone(),
            text,
            may_fail: false,
            builds,
        };
        if !self.earlier.contains(&step) {
            self.earlier.push(step);
        }
    }
}

/// `None` for a task that is no place to start looking for checks.
fn standing_of(task: &Task, purpose: Purpose) -> Option<Standing> {
    // In a Makefile, a name such as `bin/golangci-lint` is a file to make.
    let is_file = task.runner == Runner::Make && task.name.contains(['/', '.', '%']);
    Some(match (task.runner, purpose) {
        (Runner::Hook, _) => Standing::Hook,
        (Runner::Ci, _) => Standing::Gathering,
        _ if is_file => return None,
        (Runner::Tox | Runner::Nox, Purpose::Check(_)) if names::is_everyday(&task.name) => {
            Standing::Gathering
        }
        (_, Purpose::Check(_)) if names::is_everyday(&task.name) => Standing::Everyday,
        (_, Purpose::Check(_)) if names::is_umbrella(&task.name) => Standing::Gathering,
        (_, Purpose::Check(_)) => Standing::Secondary,
        (_, Purpose::Fix | Purpose::Build) => Standing::Incidental,
        _ => return None,
    })
}

/// A script is for what its name says. If that says nothing, one that ends a task is for what the task is.
fn for_script(file: &str, caller: &Context, is_last: bool) -> Context {
    let mut context = caller.clone();
    context.purpose = match names::purpose_of(path::stem(file)) {
        Purpose::Unknown | Purpose::Occasional if is_last => caller.purpose,
        own => own,
    };
    if context.name.is_empty() {
        context.name = path::stem(file).to_owned();
    }
    context
}

/// Whether a script that cannot run is worth naming as not covered.
fn may_check(script: &Script, context: &Context) -> bool {
    let words = format!(
        "{} {}",
        script.title,
        script.text.split('@').next().unwrap_or_default()
    );
    let names_check = re!(r"(?i)lint|\btest|check\b|clippy|fmt\b|audit|codeql.*analyze|typos|spell|deny|\.github/workflows/").is_match(&words);
    let is_chore =
        re!(r"(?i)checkout|setup|set up|cache|upload|download|install|toolchain|codecov|report")
            .is_match(&words);
    context.runner == Runner::Hook
        || !is_chore && (names_check || !programs::tools_in(&script.text).is_empty())
}

fn is_setting(simple: &Simple) -> bool {
    let keeps_state = re!(
        r"^(?:export|source|\.|unset|ulimit|shopt|declare|readonly|set [-+](?:a|o allexport))(?: |$)"
    );
    simple.words.iter().all(Word::is_assignment) || keeps_state.is_match(&simple.text)
}

/// A command that runs whole does the work of the tools that its text names.
fn add_tools_in(content: &str, found: &mut Detected) {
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
