//! Running a check that the config spells out, and telling what kind of output it gave.

use std::path::{Path, PathBuf};

use super::command_line::{self, REPORT};
use super::formats::{self, junit};
use super::process::{self, Output, Streams, TimeLimit, Trouble};
use super::results::{Results, Severity};
use super::site::Site;
use super::tools::{Ran, ReportFile};
use crate::base::ascii::re;
use crate::base::hash;
use crate::config::{Check, Kind};

/// `files` start at the root.
pub fn run(check: &Check, site: &Site, files: &[String], limit: TimeLimit) -> Result<Ran, Trouble> {
    let place = site.root.join(&check.cwd);
    if !place.is_dir() {
        return Err(Trouble::new(format!(
            "has no folder {} to run in; correct its `cwd`",
            check.cwd
        )));
    }
    let names: Vec<_> = files
        .iter()
        .map(|file| process::operand(&from(&check.cwd, file)))
        .collect();
    let name = format!("{}.xml", hash(check.tool.id.as_bytes()));
    let report = ReportFile::at(site.workshop.folder().join(name));
    let mut command = command_line::command(&check.tool.run, &names, Some(&report.path));
    command
        .current_dir(place)
        .envs(site.variables.iter().cloned());
    let output = process::run(command, Streams::default(), limit)?;

    let results = if check.tool.run.contains(REPORT) {
        junit::read(&report.text()).ok_or_else(|| no_report(&output))?
    } else if check.kind == Some(Kind::Format) {
        formats::listing::read(&output.all())
    } else if is_suite(check, &output) {
        Results::default()
    } else {
        diagnostics(&output)
    };
    Ok(Ran { results, output })
}

/// `file` as seen from `folder`. Both start at the root.
fn from(folder: &str, file: &str) -> String {
    let mut steps = String::new();
    for above in Path::new(folder).ancestors() {
        if let Ok(inside) = Path::new(file).strip_prefix(above) {
            return format!("{steps}{}", inside.display());
        }
        steps += "../";
    }
    file.to_owned()
}

fn no_report(output: &Output) -> Trouble {
    let complaint = output.complaint();
    Trouble::new(format!(
        "wrote no JUnit XML to {REPORT} ({complaint}); run it by hand to see why"
    ))
}

fn diagnostics(output: &Output) -> Results {
    let mut found = formats::diagnostics(&output.stdout);
    found.extend(formats::diagnostics(&output.stderr));
    // The user chose this command, so whatever it reports counts.
    for diagnostic in &mut found {
        diagnostic.severity = diagnostic.severity.max(Severity::Error);
    }
    Results::of(found)
}

/// A suite's output names lines too, but those of a traceback are not where a fault is.
fn is_suite(check: &Check, output: &Output) -> bool {
    let runs_tests = re!(
        r"(?x) \b(?:pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|bats)(?:\s|$)
            | \b(?:cargo|go|npm|pnpm|yarn|bun|deno|make|just|dotnet|mvn|gradlew?|rake|mix|node|playwright)
              \ (?:run\ |--)?(?:nex)?test\b"
    );
    let sums_up = re!(
        r"(?mx) short\ test\ summary\ info | ^=*\ ?\d+\ (?:passed|failed)\b | ^test\ result:\ 
            | ^---\ FAIL | ^Ran\ \d+\ tests?\ in | ^\ *Tests:?\ +\d+\  | ^\d+\ examples?,\ "
    );
    match check.kind {
        Some(kind) => kind == Kind::PassOrFail,
        None => runs_tests.is_match(&check.tool.run) || sums_up.is_match(&output.all()),
    }
}

/// Whether an exit code that nothing explains means that the tool could not do its work.
pub fn is_breakdown(check: &Check, output: &Output) -> bool {
    let linters = re!(
        r"\b(?:ruff|eslint|tsc|mypy|pyright|flake8|biome|oxlint|shellcheck|rubocop|golangci-lint|clippy)\b"
    );
    let line = &check.tool.run;
    matches!(check.kind, Some(Kind::Diagnostics | Kind::Format))
        || linters.is_match(line) && output.code > 1
        || line.contains("pytest") && output.code > 2
}

/// Whether all of its output has to be read for a verdict.
pub fn needs_whole_output(check: &Check) -> bool {
    !is_suite(check, &Output::default()) && !check.tool.run.contains(REPORT)
}

/// The folders and packages that the command line moves to, where its paths may start.
pub fn named_origins(line: &str) -> Vec<&str> {
    let moves = re!(
        r#"(?x) (?:\bcd | \ -C | \ -w | \ -F | --workspace | --filter | --prefix | --dir | --cwd | --manifest-path)
            [\ =]+ ["']? ([\w@./-]+)"#
    );
    moves
        .all(line)
        .map(|(_, name)| name.trim_end_matches("Cargo.toml"))
        .collect()
}

/// The program that the command line starts with, unless that takes a shell to tell.
fn program(check: &Check) -> Option<String> {
    let words = shlex::split(check.tool.run.lines().next()?)?;
    let first = words.into_iter().find(|word| !word.contains('='))?;
    let is_plain = re!(r"^[\w./@+-]+$").is_match(&first);
    let is_shell = crate::base::text::listed(
        "cd . set export exec if for while case source test exit",
        &first,
    );
    (is_plain && !is_shell).then_some(first)
}

/// What a check of the config starts, and where that is. `None` when only a shell can tell.
pub fn program_of(check: &Check, root: &Path) -> Option<(String, Option<PathBuf>)> {
    let name = program(check)?;
    let found = which::which_in(&name, std::env::var_os("PATH"), root.join(&check.cwd));
    Some((name, found.ok()))
}
