//! Running one of the project's own commands. A shell gets its text as the project wrote it.

use std::process::Command;

use serde_json::Value;

use super::reports::Reports;
use super::{Call, Ran, compiled, narrow, unknown};
use crate::base::unknown::{Answer, Unknown};
use crate::base::{hash, path, programs};
use crate::checks::builtin::{self, Tool};
use crate::checks::detect::{self, Detected, EarlierStep, Priority};
use crate::checks::formats;
use crate::checks::results::{Results, Severity};
use crate::config::{Format, Kind};
use crate::exec::{Exit, Output};
use crate::tree::Mode;

/// With these, no tool downloads, installs or reports anything.
const OFFLINE: [(&str, &str); 15] = [
    ("CHECKPOINT_DISABLE", "1"),
    ("COMPOSER_DISABLE_NETWORK", "1"),
    ("DOTNET_CLI_TELEMETRY_OPTOUT", "1"),
    ("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "true"),
    ("NuGetAudit", "false"),
    ("CARGO_NET_OFFLINE", "true"),
    ("RUSTUP_AUTO_INSTALL", "0"),
    ("GOPROXY", "off"),
    ("UV_NO_SYNC", "1"),
    ("UV_OFFLINE", "1"),
    ("PIP_NO_INDEX", "1"),
    ("npm_config_offline", "true"),
    ("npm_config_yes", "false"),
    ("COREPACK_ENABLE_NETWORK", "0"),
    ("NEXT_TELEMETRY_DISABLED", "1"),
];
/// Stands for the files that are given as arguments, so that no name is ever part of the text.
const FILES: &str = "\"$@\"";

/// What is run of a command: shell text for its operands, and the arguments that this refers to.
#[derive(Default)]
pub(super) struct Operands {
    pub text: String,
    pub keeps_own_operands: bool,
    pub names: Vec<String>,
}

impl Operands {
    pub fn whole() -> Self {
        Self {
            keeps_own_operands: true,
            ..Self::default()
        }
    }

    pub fn of(options: &str, names: Vec<String>, keeps_own_operands: bool) -> Self {
        Self {
            text: format!("{options} {FILES}"),
            keeps_own_operands,
            names,
        }
    }
}

pub fn run(command: &Detected, call: &Call) -> Answer<Ran> {
    let command = &call.environment.adapt(command);
    call.environment.check_fits(command)?;
    let Some(selection) = select(command, call)? else {
        return Ok(Ran::default());
    };
    let mut ran = call.in_batches(&selection.names, |names| {
        run_on(command, call, &selection, names)
    })?;
    let Some(tool) = command.tool.filter(|_| !call.is_for_reading) else {
        return Ok(ran);
    };
    check_dependencies(command, tool, &ran, call)?;
    let has_passed_tests = !ran.results.passed.is_empty() && ran.results.is_clean();
    // A part of the tests need not reach the coverage that the whole task asks for.
    if has_passed_tests && !call.target.files.is_empty() && ran.output.breakdown().is_none() {
        ran.output.exit = Exit::Code(0);
    }
    settle_severities(command, &mut ran);
    ran.results.uncompiled = compiled::left_out(command, tool, &ran.output, call);
    Ok(ran)
}

/// `None` when there is nothing for the command to check.
fn select(command: &Detected, call: &Call) -> Answer<Option<Operands>> {
    let Some(filter) = &command.files else {
        return narrow::select(command, call).map(Some);
    };
    let is_plain = |file: &&str| {
        call.tree
            .get(file)
            .is_some_and(|entry| matches!(entry.mode, Mode::Plain | Mode::Executable))
    };
    let mut files = Vec::from_iter(call.target.files.iter().map(String::as_str));
    if files.is_empty() {
        files.extend(call.tree.paths_under(command.folder()));
    }
    let files = filter
        .select(files.into_iter().filter(is_plain))
        .unwrap_or_default();
    Ok((!files.is_empty()).then(|| Operands::of("", call.names(&files), true)))
}

fn run_on(command: &Detected, call: &Call, selection: &Operands, names: &[String]) -> Answer<Ran> {
    let (reporting, exports) = match command.tool {
        Some(tool) if !call.is_for_reading => (command.reporting.as_str(), tool.exports.as_str()),
        _ => ("", ""),
    };
    let options = format!("{} {reporting}", command.checking_options());
    let text = command.text_with(&options, &selection.text, selection.keeps_own_operands);
    let steps = Vec::from_iter(call.target.built_first.iter().chain(&command.earlier));
    let steps_log = call.checkout.reports.join("steps");
    let mut process = in_shell(
        command,
        &steps,
        &format!(
            "{} {text}",
            detect::with_exports(exports, &command.launcher_text())
        ),
        call,
    );
    let cache = call
        .checkout
        .cache
        .join(&hash(command.describe().as_bytes())[..16]);
    process
        .args(names)
        .env("STOPGATE_CACHE", cache)
        .env("STOPGATE_STEPS", &steps_log);
    let reports = Reports::prepare(call, command.tool, &mut process)?;
    let format = command.tool.map(|tool| tool.format);
    let output = call.run(
        process,
        call.is_for_reading || format == Some(Format::CargoTest),
    )?;
    if steps_log.exists() {
        let errors = Results::of(formats::build::errors(&output.all()));
        return Ok(Ran::new(Format::Text, Some(errors), output));
    }
    let Some(tool) = command.tool else {
        let mut ran = unknown::read(
            &text,
            command.runs_tests().then_some(Kind::PassOrFail),
            output,
        );
        // Output that only looks like diagnostics says nothing about a command that passed.
        ran.results
            .diagnostics
            .retain(|_| !ran.output.has_succeeded());
        return Ok(ran);
    };
    let reports = reports.take(tool.report_files.as_deref())?;
    let results = formats::read_tool(tool, &output, &reports);
    let has_nothing = |pattern: &String| !builtin::matches(pattern, &output.all()).is_empty();
    // A task that the project wrote fails when it finds nothing, as it does by hand.
    let may_find_nothing = !names.is_empty() || command.priority == Priority::Usual;
    if may_find_nothing
        && results.as_ref().is_none_or(|own| own.is_empty())
        && tool.nothing.as_ref().is_some_and(has_nothing)
    {
        return Ok(Ran::default());
    }
    if results.is_none() && output.has_succeeded() && !call.is_for_reading {
        return Err(Unknown::because(
            "ended before it wrote its report; look for code that exits the process",
        ));
    }
    Ok(Ran::new(tool.format, results, output))
}

/// A shell that runs `steps`, and then `text` where `command` runs. The steps' output is only shown
/// if one fails, and their log is only left behind then.
pub(super) fn in_shell(
    command: &Detected,
    steps: &[&EarlierStep],
    text: &str,
    call: &Call,
) -> Command {
    let script = script_of(
        command,
        &Vec::from_iter(
            steps
                .iter()
                .copied()
                .filter(|step| call.tree.has(&step.shell.folder)),
        ),
        text,
    );
    log::debug!("the script of `{}` is: {script}", command.id);
    let needs_bash = command.shell.needs_bash
        || command.shell.has_pipefail
        || steps.iter().any(|step| step.shell.needs_bash);
    let bash = which::which("bash")
        .ok()
        .filter(|_| needs_bash && cfg!(unix));
    let mut process = Command::new(bash.or_else(programs::sh).unwrap_or_default());
    process
        .args(["-c", &script, "sh"])
        .current_dir(&call.checkout.root)
        .envs(OFFLINE);
    if let Some(name) = &command.package_script {
        let manifest: Value =
            serde_json::from_str(&call.checkout.read(&command.origin.file)).unwrap_or_default();
        process.env("npm_lifecycle_event", name);
        process.envs(
            manifest["name"]
                .as_str()
                .map(|name| ("npm_package_name", name)),
        );
        process.envs(
            manifest["version"]
                .as_str()
                .map(|version| ("npm_package_version", version)),
        );
    }
    match command.tool {
        Some(tool) => process.envs(&tool.variables),
        // Some runners watch for changes unless they are in CI.
        None => process.env("CI", "true"),
    };
    process
}

fn script_of(command: &Detected, steps: &[&EarlierStep], text: &str) -> String {
    let options = if command.shell.has_pipefail {
        "-e -o pipefail"
    } else {
        "-e"
    };
    let own = command.shell.lines(&format!("set {options}\n{text}"));
    let mut script = vec!["stopgate_root=$PWD".to_owned()];
    let mut written = 0;
    for step in steps {
        let run = format!("PATH=$PWD/node_modules/.bin:$PATH\nset -e\n{}", step.text);
        let lines = step.shell.lines(&run);
        let settings = &lines[..lines.len() - 1];
        // A setting that both share runs once, so that both see the same `$(mktemp -d)`.
        let body = if own.starts_with(settings) && settings.len() >= written {
            script.extend_from_slice(&settings[written..]);
            written = settings.len();
            run
        } else {
            format!("cd \"$stopgate_root\"\n{}", lines.join("\n"))
        };
        script.push(format!("(\n{body}\n) >\"$STOPGATE_STEPS\" 2>&1"));
        if !step.may_fail {
            script.push("[ $? = 0 ] || { cat \"$STOPGATE_STEPS\" >&2; exit 1; }".to_owned());
        }
        script.push("rm \"$STOPGATE_STEPS\"".to_owned());
    }
    script.extend_from_slice(&own[written..]);
    script.join("\n")
}

/// A dependency that is not on this machine says nothing about the code.
fn check_dependencies(command: &Detected, tool: &Tool, ran: &Ran, call: &Call) -> Answer<()> {
    if ran.output.has_succeeded() {
        return Ok(());
    }
    // A test that has run may print anything.
    let remedy = tool.ecosystem.how_to_fetch(&ran.output.all());
    if let Some(remedy) = remedy.filter(|_| ran.results.failed.iter().all(|own| own.stops_suite)) {
        return Err(Unknown::because(format!("lacks a dependency; {remedy}")));
    }
    match unseen_package(command, tool, &ran.output, call) {
        Some(name) => Err(Unknown::because(format!(
            "runs from the PATH and cannot see the package `{name}`; {}",
            tool.ecosystem.remedy()
        ))),
        None => Ok(()),
    }
}

/// A package from outside the project that a program from the PATH could not import.
fn unseen_package(command: &Detected, tool: &Tool, output: &Output, call: &Call) -> Option<String> {
    let pattern = tool
        .unresolved
        .as_ref()
        .filter(|_| !call.environment.has_python() && !command.has_wrapper())?;
    let is_own = |name: &&str| {
        let mut files = call.tree.paths().chain(call.other_tree.paths());
        files.any(|file| {
            path::stem(file) == *name || path::folder(file).split('/').any(|folder| folder == *name)
        })
    };
    let printed = output.all();
    builtin::matches(pattern, &printed)
        .into_iter()
        .find(|name| !is_own(name))
        .map(str::to_owned)
}

/// The command's own exit says whether its warnings are failures, and whether its errors are.
fn settle_severities(command: &Detected, ran: &mut Ran) {
    let diagnostics = &mut ran.results.diagnostics;
    let has_only_warnings = ran.results.unformatted.is_empty()
        && diagnostics
            .iter()
            .all(|found| found.severity == Severity::Warning);
    for found in diagnostics {
        if ran.output.has_succeeded() {
            found.severity = Severity::Warning;
        } else if has_only_warnings || command.strict_arguments().is_some() {
            found.severity = found.severity.max(Severity::Error);
        }
    }
}
