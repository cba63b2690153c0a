//! Running a check that the config spells out, and telling what kind of output it gave.

use std::path::{Path, PathBuf};

use super::formats::{self, junit};
use super::results::{Results, Severity};
use super::tools::{Call, Ran};
use crate::base::ascii::re;
use crate::base::unknown::{Answer, Unknown};
use crate::config::{Check, Kind};
use crate::exec::command_line::{self, REPORT};
use crate::exec::{self, Exit, Output};

pub fn run(check: &Check, call: &Call) -> Answer<Ran> {
    let names = Vec::from_iter(
        call.files
            .iter()
            .map(|file| exec::operand(&from(&check.cwd, file))),
    );
    let mut command = command_line::command(&check.tool.run, &names, Some(&call.report_path()));
    command.current_dir(call.working_dir());
    let output = call.run(command)?;
    if matches!(output.exit, Exit::NotStarted(_)) && !call.working_dir().is_dir() {
        return Err(Unknown::because(format!(
            "has no folder {} to run in; correct its `cwd`",
            check.cwd
        )));
    }
    if check.tool.run.contains(REPORT) {
        return match junit::read(&call.report()?) {
            None if output.has_succeeded() => Err(Unknown::because(format!(
                "wrote no JUnit XML to {REPORT}; correct its `run`"
            ))),
            results => Ok(Ran::with_report(results, output)),
        };
    }
    let is_suite = is_suite(check, &output);
    let results = match check.kind {
        Some(Kind::Format) => formats::listing::read(&output.all()),
        _ if is_suite => Results::default(),
        _ => diagnostics(&output),
    };
    Ok(Ran {
        has_results_when_failing: has_results_when_failing(check, &output),
        has_results_in_output: !is_suite,
        results,
        output,
    })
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

fn is_linter(check: &Check) -> bool {
    let linters = re!(
        r"\b(?:ruff|eslint|tsc|mypy|pyright|flake8|biome|oxlint|shellcheck|rubocop|golangci-lint|clippy)\b"
    );
    linters.is_match(&check.tool.run)
}

/// Whether the config or the command says that this is a compiler, a linter or a formatter.
pub fn only_reads(check: &Check) -> bool {
    match check.kind {
        Some(kind) => kind != Kind::PassOrFail,
        None => {
            // Another part of the command line may run tests or migrations.
            let is_one_command = !check
                .tool
                .run
                .trim()
                .contains([';', '&', '|', '\n', '`', '(']);
            is_one_command && is_linter(check) && !is_suite(check, &Output::default())
        }
    }
}

/// Whether an exit code that nothing explains means that the tool could not do its work.
fn has_results_when_failing(check: &Check, output: &Output) -> bool {
    let is_above = |least| matches!(output.exit, Exit::Code(code) if code > least);
    matches!(check.kind, Some(Kind::Diagnostics | Kind::Format))
        || is_linter(check) && is_above(1)
        || check.tool.run.contains("pytest") && is_above(2)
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
