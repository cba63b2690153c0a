//! Following a task through the tasks and the scripts that it calls, down to single commands.

use super::calls::{Callee, Caller};
use super::collect;
use super::collect::Collector;
use super::command::{EarlierStep, Priority};
use super::context::Context;
use super::names::{self, Purpose};
use super::passed::shows_each_failure;
use super::programs::{self, CommandKind};
use super::statements::{self, Simple, Statement, Word, split_assignments, text_of, values};
use crate::base::ascii::re;
use crate::base::{limits, path};
use crate::checks::builtin::Role;
use crate::checks::tasks::{Origin, ProjectFiles, ROOT, Runner, Script, Task, Tasks, UNRECOGNISED};

const OCCASIONAL: &str = "is not an everyday check, by its name";

pub struct Walker<'t> {
    tasks: &'t Tasks,
    files: &'t ProjectFiles<'t>,
    pub collector: Collector,
    /// Something that was followed may exit with 0 although a command in it failed, or did not run.
    pub may_hide_failure: bool,
    /// The tasks and the scripts that are being followed.
    open: Vec<(Origin, String)>,
    /// How many more tasks and scripts this walk may follow.
    budget: usize,
}

impl<'t> Walker<'t> {
    pub fn new(tasks: &'t Tasks, files: &'t ProjectFiles<'t>) -> Self {
        Self {
            tasks,
            files,
            collector: Collector::default(),
            may_hide_failure: false,
            open: Vec::new(),
            budget: 0,
        }
    }

    /// Follows `task` if it may hold checks. Returns the steps that it runs besides those.
    pub fn start_at(&mut self, task: &'t Task) -> Vec<EarlierStep> {
        let name = &task.name;
        if let Some(context) = Context::starting_at(task) {
            (self.budget, self.collector.needs_whole_run) = (limits::TASK_CALLS, false);
            self.follow_task(task, &context, &[]);
        } else if names::purpose_of(name) == Purpose::Occasional
            && names::mentions_check(name)
            && !name.starts_with("pre")
            && !names::is_about_coverage(name)
        {
            self.collector.leave_out(&task.origin, name, OCCASIONAL);
        }
        std::mem::take(&mut self.collector.earlier)
    }

    /// Runs `walk` unless this task or script is being followed already.
    fn enter(&mut self, origin: &Origin, name: &str, walk: impl FnOnce(&mut Self)) {
        let key = (origin.clone(), name.to_owned());
        if self.open.contains(&key) {
            return self.collector.report_fault(
                origin,
                name,
                "calls itself, so that call is left out; correct it",
            );
        }
        if self.budget == 0 || self.open.len() > limits::TASK_DEPTH {
            let reason = "is reached through too many other tasks; name it under `checks`";
            return self.collector.report_fault(origin, name, reason);
        }
        self.budget -= 1;
        self.open.push(key);
        walk(self);
        self.open.pop();
    }

    /// Follows a task that another one needs or calls, unless its name speaks against that.
    fn follow_called_task(&mut self, task: &'t Task, caller: &Context, arguments: &[Word]) {
        let (purpose, steps) = (names::purpose_of(&task.name), self.collector.earlier.len());
        let is_unwanted = match purpose {
            _ if task.runner == Runner::Hook => false,
            Purpose::Occasional => {
                caller.priority != Priority::Everyday && !names::is_about_coverage(&task.name)
            }
            other => other == Purpose::Never,
        };
        if !is_unwanted {
            self.follow_task(task, caller, arguments);
        } else if names::mentions_check(&task.name) {
            self.collector
                .leave_out(&task.origin, &task.name, OCCASIONAL);
        }
        // The steps of a hook, or of another package's build or check, do not carry over to the
        // caller. That package is built when a check reads it.
        let is_other_package = task.runner == Runner::Package && task.folder != caller.shell.folder;
        let keeps_its_steps = task.name == "build" || matches!(purpose, Purpose::Check(_));
        if task.runner == Runner::Hook || is_other_package && keeps_its_steps {
            self.collector.earlier.truncate(steps);
        }
    }

    fn follow_task(&mut self, task: &'t Task, caller: &Context, arguments: &[Word]) {
        let context = caller.inside_task(task);
        // make may take a target for up to date if a file or a folder has its name.
        self.may_hide_failure |= task.runner == Runner::Make
            && self.files.tree.has(&path::child(&task.folder, &task.name));
        self.enter(&task.origin, &task.name, |walker| {
            let mark = walker.collector.mark();
            if !task.is_computed {
                walker.follow_parts(task, &context, arguments);
            }
            if let Some(command) = task.command()
                && (task.is_computed || walker.collector.take_back_inseparable(mark))
            {
                walker.add_whole(&command, &walker.tasks.text_of_all(task), &context);
            }
        });
    }

    fn follow_parts(&mut self, task: &'t Task, context: &Context, arguments: &[Word]) {
        self.follow_siblings(task, &task.needs, context);
        for (index, script) in task.scripts.iter().enumerate() {
            let is_last = index + 1 == task.scripts.len() || task.runner == Runner::Ci;
            let entries = self.collector.entry_count();
            self.follow_script(script, context.clone(), is_last.then_some(arguments));
            if task.runner == Runner::Ci {
                if self.collector.entry_count() == entries && !is_chore(script) {
                    let origin = Origin::new(&task.origin.file, script.line);
                    self.collector
                        .leave_out(&origin, &script.text, UNRECOGNISED);
                }
                self.collector
                    .earlier
                    .retain(|step| step.builds && context.purpose != Purpose::Never);
                self.collector.needs_whole_run = false;
            }
        }
        self.follow_siblings(task, &task.followed_by, context);
    }

    fn add_whole(&mut self, command: &str, content: &str, context: &Context) {
        self.claim_tasks_in(content, context);
        self.collector.add_whole_task(command, content, context);
    }

    /// The tasks that `text` names may get variables from it, so their commands must not run
    /// without those.
    fn claim_tasks_in(&mut self, text: &str, context: &Context) {
        for task in self.tasks.of_runner(context.runner, &context.shell.folder) {
            if task.name != context.name && text.split_whitespace().any(|word| word == task.name) {
                self.claim(task, context);
            }
        }
    }

    fn claim(&mut self, task: &Task, context: &Context) {
        for script in &task.scripts {
            self.collector.claimed.push((
                Origin::new(&task.origin.file, script.line),
                context.priority,
            ));
        }
    }

    fn follow_siblings(&mut self, task: &'t Task, names: &[String], context: &Context) {
        for sibling in names
            .iter()
            .filter_map(|name| self.tasks.sibling(task, name))
        {
            // A file is only made when it is out of date, which make has to tell.
            if !sibling.makes_a_file() {
                self.follow_called_task(sibling, context, &[]);
            } else if !sibling.scripts.is_empty()
                && !programs::installs(&self.tasks.text_of_all(sibling))
            {
                self.collector
                    .add_step(format!("make {}", sibling.name), context, true, false);
            }
        }
    }

    /// `appended` is set for a task's last script, and has the arguments that the task was called
    /// with.
    fn follow_script(&mut self, script: &Script, mut context: Context, appended: Option<&[Word]>) {
        context.origin.line = script.line;
        if context.runner == Runner::Ci {
            (context.name, context.purpose) = (String::new(), names::purpose_of(&script.title));
        }
        let folder = self.folder_at(&script.cwd, &context);
        let obstacle = script.obstacle.or(folder
            .is_none()
            .then_some("runs in a folder that the project lacks"));
        if let Some(reason) = obstacle {
            if context.priority != Priority::FixOrBuild
                && (context.runner == Runner::Hook || may_check(script))
            {
                self.collector
                    .leave_out(&context.origin, &script.text, reason);
            }
            return;
        }
        context
            .shell
            .settings
            .extend(script.settings.iter().cloned());
        context.shell.change_folder(&folder.unwrap_or_default());
        if script.may_fail {
            return self.collector.forgive(&script.text, &context);
        }
        let text = format!(
            "{} {}",
            script.text.trim_end(),
            text_of(appended.unwrap_or_default())
        );
        let mark = self.collector.mark();
        self.follow_text(text.trim_end(), context.clone(), appended.is_some());
        // No runner on this machine can run a CI step whole, so its text is run as one command.
        if context.runner == Runner::Ci && self.collector.take_back_inseparable(mark) {
            let kind = programs::kind_of_text(&text);
            self.collector.add_unknown_command(
                &[],
                &[Word::new(text.trim())],
                kind,
                &context,
                true,
            );
        }
    }

    /// The folder of the project that `route` leads to.
    fn folder_at(&self, route: &str, context: &Context) -> Option<String> {
        let folder = match route.strip_prefix(ROOT) {
            Some(from_root) => path::resolve("", from_root),
            None => path::resolve(&context.shell.folder, route),
        };
        folder.filter(|folder| self.files.tree.has(folder))
    }

    /// `is_last` says that the text ends its task, so that its last command is what the task is
    /// for.
    fn follow_text(&mut self, text: &str, mut context: Context, is_last: bool) {
        context.shell.has_pipefail |= text.contains("pipefail");
        self.may_hide_failure |= !shows_each_failure(text);
        match statements::parse(text) {
            Some(statements) => self.follow_statements(statements, &mut context, is_last),
            None if context.runner == Runner::Ci && !context.is_for_checking() => {}
            None => self.collector.report_fault(
                &context.origin,
                text,
                "is no command that a shell can read; correct it",
            ),
        }
    }

    fn follow_statements(
        &mut self,
        statements: Vec<Statement>,
        context: &mut Context,
        is_last: bool,
    ) {
        let last = statements.iter().rposition(Statement::does_work);
        let mut left_folders = Vec::new();
        for (index, statement) in statements.into_iter().enumerate() {
            let is_last = is_last && Some(index) == last;
            match statement {
                Statement::Setting(text) => context.shell.settings.push(text),
                Statement::Forgiven(text) => self.collector.forgive(&text, context),
                Statement::Subshell(inner) => {
                    self.follow_statements(inner, &mut context.clone(), is_last)
                }
                Statement::EnterFolder(route) => {
                    let Some(folder) = self.folder_at(&route, context) else {
                        let reason = "leads to a folder that is computed or missing, so what follows is left out";
                        return self
                            .collector
                            .exclude(&format!("cd {route}"), reason, context);
                    };
                    left_folders.push(context.shell.folder.clone());
                    context.shell.change_folder(&folder);
                }
                Statement::LeaveFolder => left_folders
                    .pop()
                    .iter()
                    .for_each(|folder| context.shell.change_folder(folder)),
                Statement::Compound(text) | Statement::Command(Simple { text, .. })
                    if self.add_inner_formatter(&text, context) => {}
                Statement::Compound(text) => {
                    self.add_compound(&text, context, is_last);
                }
                Statement::Command(simple) if simple.words.iter().all(Word::is_assignment) => {
                    context.shell.settings.push(simple.text)
                }
                Statement::Command(simple) => {
                    let mut context = context.clone();
                    context.origin.line += simple.lines_before;
                    self.follow_command(simple, &context, is_last);
                }
            }
        }
    }

    fn caller(&self, context: &Context) -> Caller<'t> {
        Caller {
            tasks: self.tasks,
            files: self.files,
            folder: context.shell.folder.clone(),
        }
    }

    /// Adds a loop or a conditional, which does the work of the tasks that it calls.
    fn add_compound(&mut self, text: &str, context: &Context, is_last: bool) {
        let (kind, count) = (programs::kind_of_text(text), self.collector.found.len());
        self.collector
            .add_unknown_command(&[], &[Word::new(text)], kind, context, is_last);
        let caller = self.caller(context);
        if let Some(found) = self.collector.found.get_mut(count) {
            collect::take_on_tools(&caller.text_with_callees(text), found);
        }
    }

    /// A command such as `test -z "$(gofmt -l .)"` fails when the formatter lists a file, so the
    /// formatter is the check.
    fn add_inner_formatter(&mut self, text: &str, context: &Context) -> bool {
        let words = statements::words_of(
            re!(r"\$\(([^()]+)\)|`([^`]+)`")
                .first(text)
                .unwrap_or_default(),
        );
        let is_formatter = programs::tool_of(&values(&words))
            .is_some_and(|(tool, _)| tool.roles == [Role::Format]);
        is_formatter && self.collector.add_tool(&[], &words, context, self.files)
    }

    /// Looks past the command's wrappers for a known tool or for a call of another task.
    fn follow_command(&mut self, simple: Simple, context: &Context, is_last: bool) {
        if simple.is_in_background || simple.text.starts_with("trap ") {
            self.collector.needs_whole_run = true;
        }
        let mut words = Vec::new();
        for word in &simple.words {
            match word.value.as_str() {
                "$@" | "${@}" | "$*" => words.extend(context.arguments.iter().cloned()),
                _ => words.push(word.clone()),
            }
        }
        let caller = self.caller(context);
        let mut start = split_assignments(&words).0.len();
        loop {
            if let Some(alias) = programs::alias_of(&values(&words[start..])) {
                words.splice(start.., statements::words_of(alias));
            }
            let (launcher, rest) = words.split_at(start);
            if self.collector.add_tool(launcher, rest, context, self.files) {
                return;
            }
            if let Some(callee) = caller.callee_of(&values(rest)) {
                return self.follow_call(callee, launcher, rest, context, is_last);
            }
            match programs::wrapper_length(&values(rest)) {
                Some(length) => start += length,
                None => return self.add_unknown_command(&simple, launcher, rest, context, is_last),
            }
        }
    }

    fn add_unknown_command(
        &mut self,
        simple: &Simple,
        launcher: &[Word],
        words: &[Word],
        context: &Context,
        is_last: bool,
    ) {
        let runs_tasks = words
            .first()
            .is_some_and(|word| programs::is_task_runner(&word.value));
        let kind = match programs::kind_of(&values(words), &simple.text) {
            // The tasks that it would run are found by their own names.
            _ if runs_tasks && context.runner == Runner::Ci => {
                CommandKind::Excluded("calls tasks in a way that stopgate cannot follow")
            }
            CommandKind::Unknown if simple.is_piped => programs::kind_of_text(&simple.text),
            kind => kind,
        };
        if runs_tasks && context.runner != Runner::Ci {
            self.claim_tasks_in(&simple.text, context);
        }
        // A step may be there for the file that it redirects to. A check's output has to be seen.
        let needs_redirection =
            simple.text.contains(['<', '>']) && !matches!(kind, CommandKind::Check(_));
        if simple.is_piped || needs_redirection {
            return self.collector.add_unknown_command(
                &[],
                &[Word::new(&simple.text)],
                kind,
                context,
                is_last,
            );
        }
        self.collector
            .add_unknown_command(launcher, words, kind, context, is_last);
    }

    fn follow_call(
        &mut self,
        callee: Callee<'t>,
        launcher: &[Word],
        words: &[Word],
        context: &Context,
        is_last: bool,
    ) {
        let (assignments, wrappers) = split_assignments(launcher);
        let mut inner = context.clone();
        inner.shell.settings.extend(
            assignments
                .iter()
                .map(|word| format!("export {}", word.raw)),
        );
        inner.wrappers.extend(
            programs::wrappers_for_callee(wrappers, words)
                .iter()
                .cloned(),
        );
        let whole_command = text_of(&[launcher, words].concat());
        match callee {
            // A wrapper's arguments may be paths, which would lead elsewhere from another folder.
            Callee::Tasks(tasks, _)
                if !inner.wrappers.is_empty()
                    && tasks.iter().any(|task| task.leaves(&context.shell.folder)) =>
            {
                for task in &tasks {
                    self.claim(task, context);
                }
                let texts = Vec::from_iter(tasks.iter().map(|task| self.tasks.text_of_all(task)));
                self.collector
                    .add_whole_task(&whole_command, &texts.join("\n"), context);
            }
            Callee::Tasks(tasks, passed) => {
                for task in tasks {
                    self.follow_called_task(task, &inner, &words[words.len() - passed..]);
                }
            }
            Callee::Texts(texts) => {
                for text in texts {
                    self.follow_text(&text, inner.clone(), is_last);
                }
            }
            Callee::File(file, passed) => {
                inner.arguments = words[words.len() - passed..].to_vec();
                let (text, mark) = (self.text_to_follow(&file, &inner), self.collector.mark());
                if let Some(text) = &text {
                    self.follow_file(&file, text, inner.inside_script(&file, is_last));
                }
                if text.is_none() || self.collector.take_back_inseparable(mark) {
                    self.add_whole(
                        &whole_command,
                        &self.files.text(&file),
                        &context.inside_script(&file, is_last),
                    );
                }
            }
        }
    }

    /// The text of a shell script, with the way to its own folder filled in. `None` if it has to
    /// run whole.
    fn text_to_follow(&self, file: &str, context: &Context) -> Option<String> {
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
        let needs_its_shell = re!(
            r#"\$\{?(?:[0-9#]|BASH_SOURCE)|\bgetopts\b|\bcd +"?\$[{\w]|(?m)^\s*(?:function |[\w-]+ *\(\))"#
        );
        let moves_wrapper = !context.wrappers.is_empty() && text.contains("cd ");
        let runs_whole = needs_its_shell.is_match(&text)
            || moves_wrapper
            || context.files.is_some()
            || statements::parse(&text).is_none();
        (!runs_whole).then_some(text)
    }

    fn follow_file(&mut self, file: &str, text: &str, mut context: Context) {
        context.origin = Origin::new(file, 1);
        context.shell.needs_bash = true;
        if context.purpose != Purpose::Never {
            self.enter(&Origin::new(file, 1), file, |walker| {
                walker.follow_text(text, context, true)
            });
        }
    }
}

/// The title of a script, and its text without the version of an action.
fn wording_of(script: &Script) -> String {
    let text = script.text.split('@').next().unwrap_or_default();
    format!("{} {text}", script.title)
}

/// Whether a step of the CI only prepares its job or hands results on, or cannot fail that job.
fn is_chore(script: &Script) -> bool {
    let prepares = re!(
        r"(?i)checkout|setup|set up|cache|upload|download|install|toolchain|codecov|report|publish|label"
    );
    let is_composed_here = script.text.starts_with("./.github/");
    let mut lines = script.text.lines().map(str::trim);
    script.may_fail
        || !is_composed_here && prepares.is_match(&wording_of(script)) && script.obstacle.is_some()
        || lines.all(|line| programs::installs(line) || re!(r"^(?:echo |#|$)").is_match(line))
}

/// Whether a script that cannot run is sure to be a check.
fn may_check(script: &Script) -> bool {
    let names_check = re!(
        r"(?i)lint|\btest|check\b|clippy|fmt\b|audit|codeql.*analyze|typos|spell|deny|\.github/workflows/"
    );
    !is_chore(script)
        && (names_check.is_match(&wording_of(script))
            || !programs::tools_in(&script.text).is_empty())
}
