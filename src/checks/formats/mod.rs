//! Reading what tools print, with one reader for each named format. Paths stay as the tool gives
//! them.

pub mod build;
mod cargo;
mod drift;
pub mod failure;
mod go;
mod jest;
mod json;
mod junit;
mod listing;
mod mocha;
mod sarif;
mod text;
mod trx;
mod unittest;

use serde_json::Value;

pub use json::items;

use super::builtin::Tool;
use super::results::{Diagnostic, Results, Severity, UnformattedFile};
use crate::base::ascii::re;
use crate::config::Format;
use crate::exec::{Exit, Output};

pub fn read_tool(tool: &Tool, output: &Output, reports: &[String]) -> Option<Results> {
    match &tool.complaint {
        Some(complaint) => Some(Results::of(drift::complaints(complaint, output))),
        None => read(tool.format, output, reports),
    }
}

/// `reports` are the files that the command wrote. `None` when a format's report is not there.
pub fn read(format: Format, output: &Output, reports: &[String]) -> Option<Results> {
    if reports.is_empty() {
        return read_one(format, output, "");
    }
    if format == Format::Build {
        return Some(build::read(&output.all(), reports));
    }
    let mut results: Option<Results> = None;
    for found in reports
        .iter()
        .filter_map(|one| read_one(format, output, one))
    {
        results.get_or_insert_default().extend(found);
    }
    results
}

fn read_one(format: Format, output: &Output, report: &str) -> Option<Results> {
    let report = if report.is_empty() {
        &output.stdout
    } else {
        report
    };
    let in_both_streams = || [diagnostics(report), diagnostics(&output.stderr)].concat();
    Some(match format {
        Format::Junit => junit::read(report)?,
        Format::Pytest => junit::read_pytest(report, output)?,
        Format::BunJunit => junit::read_bun(report, &output.stderr)?,
        Format::JestJson => jest::read(report)?,
        Format::Vitest => jest::read_vitest(report, &output.stderr)?,
        Format::MochaJson => mocha::read(report)?,
        Format::Build => build::read(&output.all(), &[]),
        Format::DotnetUnformatted => build::dotnet_format(&output.all()),
        Format::PhpCsFixerJson => listing::php_cs_fixer(report),
        Format::DjangoMigrations => Results::of(drift::django_migrations(report)),
        Format::Unittest => unittest::read(&output.stderr)?,
        Format::GoTestJson => go::tests(output),
        Format::CargoTest => cargo::tests(&output.stdout),
        Format::Nextest => cargo::nextest(&output.stdout, &output.stderr),
        Format::Listing => listing::read(&output.all()),
        Format::Rustfmt => cargo::rustfmt(&output.stdout, &output.stderr),
        Format::GoVet => Results::of(go::vet(output)),
        Format::GoBuild => Results::of(go::build_errors(&output.stderr)),
        Format::GolangciLint => Results::of(go::golangci_lint(output)),
        Format::SvelteMachine => Results::of(svelte(&output.stdout)),
        Format::Biome => biome(in_both_streams()),
        Format::Tsc => Results::of(tsc(in_both_streams())),
        // mypy exits with 2 when a fault kept it from checking the rest.
        Format::Mypy if output.exit == Exit::Code(2) => Results::of(fatal(in_both_streams())),
        Format::Text | Format::Mypy => Results::of(in_both_streams()),
        Format::EslintJson => Results {
            suppressed: json::suppressed_by_eslint(report),
            ..Results::of(diagnostics(report))
        },
        Format::Sarif
        | Format::RuffJson
        | Format::PyrightJson
        | Format::ShellcheckJson
        | Format::TerraformJson
        | Format::CargoJson => Results::of(diagnostics(report)),
    })
}

/// Whether the results of this format are in a file of their own, and not in the output.
pub fn has_report(format: Format) -> bool {
    matches!(
        format,
        Format::Junit
            | Format::Pytest
            | Format::BunJunit
            | Format::JestJson
            | Format::Vitest
            | Format::MochaJson
            | Format::Build
    )
}

fn fatal(mut found: Vec<Diagnostic>) -> Vec<Diagnostic> {
    for diagnostic in &mut found {
        diagnostic.severity = Severity::Fatal;
    }
    found
}

/// tsc checks no types while a file has a syntax error, or its options have a fault.
fn tsc(found: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let is_syntax = |one: &Diagnostic| re!(r"\bTS1\d{3}\b").is_match(&one.message);
    let is_parsers = |one: &Diagnostic| {
        one.message.ends_with("expected.") || one.message.contains("Unterminated")
    };
    let stops = found.iter().all(is_syntax) && found.iter().any(is_parsers);
    let is_config = |one: &Diagnostic| re!(r"tsconfig[^/]*\.json$").is_match(&one.path);
    let (stopping, others) = found.into_iter().partition(|one| stops || is_config(one));
    [fatal(stopping), others].concat()
}

/// Biome lints and checks formatting in one run.
fn biome(found: Vec<Diagnostic>) -> Results {
    let mut results = Results::default();
    for mut diagnostic in found {
        if diagnostic.message.starts_with("format:") {
            results
                .unformatted
                .push(UnformattedFile::new(&diagnostic.path));
            continue;
        }
        if diagnostic.message.starts_with("parse:") {
            diagnostic.severity = Severity::Hiding;
        }
        results.diagnostics.push(diagnostic);
    }
    results
}

fn svelte(output: &str) -> Vec<Diagnostic> {
    let row = re!(r#"^\d+ (ERROR|WARNING) "(.+?)" (\d+):\d+ (".*")$"#);
    let mut found = Vec::new();
    for [level, path, line, message] in output.lines().filter_map(|text| row.groups(text)) {
        let severity = if level == "ERROR" {
            Severity::Error
        } else {
            Severity::Warning
        };
        let message = serde_json::from_str(message).unwrap_or(message.to_owned());
        found.push(Diagnostic::new(
            path,
            line.parse().unwrap_or(1),
            &message,
            severity,
        ));
    }
    found
}

/// The diagnostics in one stream of a tool's output, whatever their format.
pub fn diagnostics(output: &str) -> Vec<Diagnostic> {
    let mut found: Vec<Diagnostic> = Vec::new();
    let mut reader = text::Reader::default();
    let mut rest = output.trim_start_matches('\u{feff}');
    while !rest.is_empty() {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
        if rest.starts_with(['{', '['])
            && let Some(Ok(value)) = values.next()
        {
            found.extend(json::diagnostics(&value));
            rest = &rest[values.byte_offset()..];
            continue;
        }
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        match (reader.read(line.trim_end()), found.last_mut()) {
            (Some(diagnostic), _) => found.push(diagnostic),
            (None, Some(last)) => last.add_detail(reader.detail),
            (None, None) => {}
        }
        rest = after;
    }
    found.sort();
    found.dedup();
    found
}

/// Guesses a diagnostic's severity, for a format that does not say whether the tool went on after
/// it.
fn severity_of(message: &str) -> Severity {
    let may_hide = re!(
        r"(?xi) syntax | pars(?:e|ing)\ error | \bE0\d{3}\b | \bTS(?:1\d{3}|2307)\b
            | import-not-found | unresolved.(?:import|reference) | MissingImports | cannot\ find"
    );
    if re!(r"(?i)^warn(?:ing)?\b").is_match(message) {
        Severity::Warning
    } else if may_hide.is_match(message) {
        Severity::Hiding
    } else {
        Severity::Error
    }
}

/// The name of the rule that a message is of, if it gives one.
pub fn rule_of(message: &str) -> Option<&str> {
    re!(r"\b([A-Z]{1,4}\d{3,5})\b|\[([\w:/-]+)\]|^([\w@:/()-]*[-/_:A-Z][\w@:/()-]*): ")
        .first(message)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(output: &str) -> Vec<String> {
        let found = diagnostics(output).into_iter();
        found
            .map(|one| format!("{}|{}:{}", one.origin, one.path, one.line))
            .collect()
    }

    #[test]
    fn each_default_format_gives_its_place() {
        for output in [
            "a/b.x:7:2: no good",
            "vet: a/b.x:7:2: no good",
            "  a/b.x:7:2 - error: no good (reportIt)",
            "a/b.x(7,2): error TS1: no good",
            "a/b.x(7): error C2065: no good",
            "error[rule]: no good\n --> a/b.x:7:2",
            "  x eslint(rule): no good\n   ,-[a/b.x:7:2]",
            "a/b.x:7:2 lint/style/rule  FIXABLE  ━━━━━━━━",
            "a/b.x\n  7:2  error  no good  rule\n\n1 problem",
            "a/b.x\n7:2  Error: no good  rule",
            "a/b.x:7:2\nType error: no good",
            "In a/b.x line 7:\necho $a\n     ^-- SC2086 (info): no good",
            "[ERROR] a/b.x:[7,2] no good",
            "e: file://a/b.x:7:2 no good",
            "e: a/b.x: (7, 2): no good",
            "::error title=rule,file=a/b.x,line=7,endLine=8::no good",
        ] {
            assert_eq!(read(output), ["|a/b.x:7"], "{output}");
        }
    }

    #[test]
    fn a_task_runner_names_the_origin() {
        for (output, origin) in [
            (
                "packages/app typecheck: b.x(7,2): error TS1: no",
                "packages/app",
            ),
            (
                "@shop/app:lint: b.x\n@shop/app:lint:   7:2  error  no  rule",
                "@shop/app",
            ),
            ("[check] b.x:7:2: no", "check"),
            ("make[1]: Entering directory '/p/app'\nb.x:7: no", "/p/app"),
            ("> @shop/app@1.0.0 lint\n> lint\n\nb.x:7: no", "@shop/app"),
        ] {
            assert_eq!(read(output), [format!("{origin}|b.x:7")], "{output}");
        }
    }

    #[test]
    fn remarks_and_times_are_no_diagnostics() {
        assert!(
            read("b.x:7: note: see here\nstarted at 10:15:20\n  7:2  error  no file").is_empty()
        );
    }
}
