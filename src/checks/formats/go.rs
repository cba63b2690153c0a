//! The output of `go vet`, `go test -json` and golangci-lint. A suite is a package's import path.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use super::{diagnostics, fatal};
use crate::base::ascii::re;
use crate::base::path;
use crate::checks::results::{Diagnostic, FailedTest, Results, Severity, Test};
use crate::exec::Output;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Event {
    action: String,
    package: String,
    test: String,
    output: String,
}

pub fn tests(output: &Output) -> Results {
    let mut results = Results::default();
    let mut printed: HashMap<Test, String> = HashMap::new();
    // A package fails with any of its tests, and a test with any of its subtests.
    let mut has_failed_inside = HashSet::new();
    let mut compiler = output.stderr.clone();
    for event in output
        .stdout
        .lines()
        .filter_map(|line| serde_json::from_str::<Event>(line).ok())
    {
        let test = Test::new(&event.package, &event.test);
        match event.action.as_str() {
            "build-output" => compiler += &event.output,
            "output" => *printed.entry(test).or_default() += &event.output,
            "pass" if !test.name.is_empty() => results.passed.push(test),
            "skip" if !test.name.is_empty() => results.skipped += 1,
            "fail" => {
                let text = printed.remove(&test).unwrap_or_default();
                if !has_failed_inside.contains(&test) {
                    add_failure(&mut results.failed, test.clone(), &text);
                }
                let parents = test
                    .name
                    .match_indices('/')
                    .map(|(end, _)| &test.name[..end]);
                has_failed_inside
                    .extend(parents.chain([""]).map(|name| Test::new(&test.suite, name)));
            }
            _ => {}
        }
    }
    results.diagnostics = build_errors(&compiler);
    results
}

fn add_failure(failed: &mut Vec<FailedTest>, test: Test, text: &str) {
    if text.contains("[build failed]") || text.contains("[setup failed]") {
        return;
    }
    let [name, line] = re!(r"([\w.-]+_test\.go):(\d+)")
        .groups(text)
        .unwrap_or_default();
    let own: Vec<_> = text
        .lines()
        .filter(|line| !line.starts_with("=== "))
        .collect();
    let (file, line) = (path::child(&test.suite, name), line.parse().unwrap_or(1));
    // A panic ends the package's run, so its later tests have no result.
    if text.contains("\npanic: ") && !test.name.is_empty() {
        let cause = format!("{} panics", test.name);
        failed.push(FailedTest::new(
            Test::new(&test.suite, ""),
            &file,
            line,
            &cause,
        ));
    }
    failed.push(FailedTest::new(test, &file, line, &own.join("\n")));
}

/// What the compiler says of a package that it cannot build.
pub fn build_errors(text: &str) -> Vec<Diagnostic> {
    fatal(diagnostics(text))
}

pub fn vet(output: &Output) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    // Below `# PACKAGE` stand the compiler's errors, and below `# [PACKAGE]` those of vet itself.
    let mut is_compiler = false;
    for line in output.stderr.lines() {
        if line.starts_with("# ") {
            is_compiler = !line.starts_with("# [");
        } else if line.starts_with("vet: ") || is_compiler || fails_to_load(line) {
            found.extend(build_errors(line));
        } else {
            found.extend(diagnostics(line));
        }
    }
    // vet gives only a package's first error, and the compiler may give the same again.
    found.sort();
    found.dedup_by(|one, other| {
        (&one.path, one.line) == (&other.path, other.line) && one.severity == Severity::Fatal
    });
    found
}

fn fails_to_load(line: &str) -> bool {
    let causes = [
        "no required module provides",
        "is not in std",
        "import cycle",
        "expected ",
    ];
    crate::base::text::mentions(line, &causes)
}

pub fn golangci_lint(output: &Output) -> Vec<Diagnostic> {
    let mut found = diagnostics(&output.all());
    // Code that does not compile is the compiler's to report, and no linter has seen it.
    if output.stdout.contains("(typecheck)") {
        found
            .retain(|one| !one.message.contains("# ") && !one.message.contains("could not import"));
        return fatal(found);
    }
    found
}
