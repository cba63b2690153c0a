//! Running a check that the config spells out.

use std::fs::File;
use std::process::Command;
use std::time::{Duration, SystemTime};

use super::{Call, Ran, unknown};
use crate::base::ascii::re;
use crate::base::unknown::{Answer, Unknown};
use crate::base::{path, programs};
use crate::checks::formats;
use crate::checks::results::{Results, Severity};
use crate::config::{Check, Format, Kind};
use crate::exec::command_line::{self, REPORT};
use crate::exec::{self, Exit};

/// A file's time may lag behind the clock by this much.
const CLOCK_TICK: Duration = Duration::from_millis(20);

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
    let mut command = command_line::command(line, names, Some(&call.report_path()));
    command.current_dir(call.working_dir());
    let started = SystemTime::now() - CLOCK_TICK;
    let output = call.run(command, check.format == Some(Format::CargoTest))?;
    if matches!(output.exit, Exit::NotStarted(_)) && !call.working_dir().is_dir() {
        return Err(Unknown::because(format!(
            "has no folder {} to run in; correct its `cwd`",
            check.cwd
        )));
    }
    let reports = match &check.report {
        Some(pattern) => written_reports(pattern, started, call)?,
        None => vec![call.take_report(&call.report_path())?],
    };
    let writes_report = check.report.is_some() || line.contains(REPORT);
    let format = match (check.format, check.kind) {
        (Some(format), _) => format,
        _ if writes_report => Format::Junit,
        (_, Some(Kind::Format)) => Format::Listing,
        (_, kind) => return Ok(unknown::read(line, kind, output)),
    };
    let mut results: Option<Results> = None;
    for found in reports
        .iter()
        .filter_map(|report| formats::read(format, &output, report))
    {
        results.get_or_insert_default().extend(found);
    }
    if results.is_none() && output.has_succeeded() {
        let place = check.report.as_deref().unwrap_or(REPORT);
        return Err(Unknown::because(format!(
            "wrote no JUnit XML to {place}; correct its `run`"
        )));
    }
    Ok(Ran::new(format, results, output))
}

/// The reports that the command has just written. Only a command sees those of an isolated run, so
/// one finds them and another copies them out.
fn written_reports(pattern: &str, started: SystemTime, call: &Call) -> Answer<Vec<String>> {
    let stamp = call.checkout.reports.join("started");
    let marked = File::create(&stamp).and_then(|file| file.set_modified(started));
    marked
        .map_err(|error| Unknown::because(format!("could not look for its reports ({error})")))?;
    let pattern = path::resolve("", pattern).unwrap_or(pattern.to_owned());
    let fixed = pattern
        .split('/')
        .take_while(|part| !part.contains(['*', '?', '[']));
    let start = exec::operand(&Vec::from_iter(fixed).join("/"));
    let search =
        r#"find "$1" \( -name node_modules -o -name .git \) -prune -o -type f -newer "$2" -print"#;
    let mut command = script(search, call);
    command.arg(&start).arg(&stamp);
    let listing = call.run(command, false)?;
    let glob = glob::Pattern::new(&pattern).unwrap_or_default();
    let is_report = |file: &&str| {
        let file = file.trim_start_matches("./");
        glob.matches(file) || path::is_within(file, &pattern) && file.ends_with(".xml")
    };
    let files = Vec::from_iter(listing.stdout.lines().filter(is_report));
    let copy = r#"to=$1; shift; n=0; for file; do cp "$file" "$to/$n.xml"; n=$((n + 1)); done"#;
    let mut command = script(copy, call);
    command.arg(&call.checkout.reports).args(&files);
    call.run(command, false)?;
    let copies = (0..files.len()).map(|number| call.checkout.reports.join(format!("{number}.xml")));
    copies.map(|copy| call.take_report(&copy)).collect()
}

fn script(text: &str, call: &Call) -> Command {
    let mut command = Command::new(programs::sh().unwrap_or_default());
    command
        .args(["-c", text, "sh"])
        .current_dir(call.working_dir());
    command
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
