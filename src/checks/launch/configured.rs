//! Running a check that the config spells out.

use super::reports::Reports;
use super::{Call, Ran, unknown};
use crate::base::ascii::re;
use crate::base::unknown::{Answer, Unknown};
use crate::checks::builtin::Tool;
use crate::checks::results::Severity;
use crate::checks::{detect, formats};
use crate::config::{Check, Format, Kind};
use crate::exec::Exit;
use crate::exec::command_line::{self, REPORT};

pub fn run(check: &Check, call: &Call) -> Answer<Ran> {
    let mut ran = call.in_batches(&call.names(&call.target.files), |names| {
        run_on(check, call, names)
    })?;
    // The user chose this command, so whatever it reports counts.
    for diagnostic in &mut ran.results.diagnostics {
        diagnostic.severity = diagnostic.severity.max(Severity::Error);
    }
    Ok(ran)
}

fn run_on(check: &Check, call: &Call, names: &[String]) -> Answer<Ran> {
    let line = &check.tool.run;
    let runner = test_runner(check).filter(|_| !call.is_for_reading);
    let reporting_line = runner.map(|tool| {
        format!(
            "{} {}",
            detect::with_exports(&tool.exports, line.trim()),
            tool.reports
        )
    });
    let report = call.report_path();
    let mut command = command_line::command(
        reporting_line.as_ref().unwrap_or(line),
        names,
        Some(&report),
    );
    command.current_dir(call.working_dir());
    let reports = Reports::prepare(call, runner, &mut command)?;
    let output = call.run(command, check.format == Some(Format::CargoTest))?;
    if matches!(output.exit, Exit::NotStarted(_)) && !call.working_dir().is_dir() {
        return Err(Unknown::because(format!(
            "has no folder {} to run in; correct its `cwd`",
            check.cwd
        )));
    }
    let in_project = runner.map_or(&check.report, |tool| &tool.report_files);
    let reports = reports.take(in_project.as_deref())?;
    if let Some(tool) = runner
        && let Some(results) = formats::read_tool(tool, &output, &reports)
    {
        return Ok(Ran::new(tool.format, Some(results), output));
    }
    let format = match (check.format, check.kind) {
        (Some(format), _) => format,
        _ if writes_report(check) => Format::Junit,
        (_, Some(Kind::Format)) => Format::Listing,
        (_, kind) => return Ok(unknown::read(line, kind, output)),
    };
    let results = formats::read(format, &output, &reports);
    if results.is_none() && output.has_succeeded() {
        let place = check.report.as_deref().unwrap_or(REPORT);
        return Err(Unknown::because(format!(
            "wrote no JUnit XML to {place}; correct its `run`"
        )));
    }
    Ok(Ran::new(format, results, output))
}

fn writes_report(check: &Check) -> bool {
    check.report.is_some() || check.tool.run.contains(REPORT)
}

/// The known test runner that is the whole command, where the config does not say how to read it.
/// That runner is asked for a report, so that an old failing test hides no new one.
fn test_runner(check: &Check) -> Option<&'static Tool> {
    let line = &check.tool.run;
    let is_described = check.format.is_some() || check.kind.is_some() || writes_report(check);
    if is_described || cfg!(windows) {
        return None;
    }
    detect::sole_tool(line)
        .filter(|tool| tool.runs_tests() && formats::has_report(tool.format) && !tool.options_first)
}

/// Whether the config or the command says that this is a compiler, a linter or a formatter.
pub fn only_reads(check: &Check) -> bool {
    let line = check.tool.run.trim();
    // Another part of the command line may run tests or migrations.
    let is_one_command = !line.contains([';', '&', '|', '\n', '`', '(']);
    match check.kind {
        Some(kind) => kind != Kind::PassOrFail,
        None => is_one_command && unknown::is_linter(line) && !unknown::runs_tests(line),
    }
}

/// The program that the command line starts with, unless that takes a shell to tell.
pub fn program(check: &Check) -> Option<String> {
    let words = shlex::split(check.tool.run.lines().next()?)?;
    let first = words.into_iter().find(|word| !word.contains('='))?;
    let is_plain = re!(r"^[\w./@+-]+$").is_match(&first);
    let is_shell = crate::base::text::listed(
        "cd . set export exec if for while case source test exit",
        &first,
    );
    (is_plain && !is_shell).then_some(first)
}
