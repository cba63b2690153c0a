//! The output of `cargo test`, nextest and `cargo fmt --check`.

use std::collections::HashMap;

use super::{diagnostics, fatal};
use crate::base::ascii::re;
use crate::checks::results::{Diagnostic, FailedTest, Results, Severity, Test, UnformattedFile};

/// cargo names each test binary on stderr, and the binary its tests on stdout, so `output` has
/// both.
pub fn tests(output: &str) -> Results {
    let starts: Vec<_> = re!(r"(?m)^ +(?:Running|Doc-tests) .+$")
        .all(output)
        .collect();
    let mut results = Results::default();
    for (index, &(start, heading)) in starts.iter().enumerate() {
        let end = starts.get(index + 1).map_or(output.len(), |next| next.0);
        read_binary(&suite(heading), &output[start..end], &mut results);
    }
    if starts.is_empty() {
        results.diagnostics = errors(output);
    }
    results
}

fn errors(output: &str) -> Vec<Diagnostic> {
    let mut found = diagnostics(output);
    found.retain(|one| one.severity != Severity::Warning);
    found
}

/// The name of a test binary, without its folder and its hash.
fn suite(heading: &str) -> String {
    match re!(r"Running (?:unittests )?(.+) \(.*?([\w]+)-[0-9a-f]+(?:\.exe)?\)$").groups(heading) {
        Some([source, binary]) => format!("{binary} ({source})"),
        None => heading.trim().to_owned(),
    }
}

fn read_binary(suite: &str, text: &str, results: &mut Results) {
    let row = re!(r"^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED)$");
    let details = text
        .rsplit_once("\nfailures:\n")
        .map_or(text, |(above, _)| above);
    let sections = details
        .split("\n---- ")
        .filter_map(|section| section.split_once(" stdout ----\n"));
    let printed: HashMap<_, _> = sections.collect();
    for [name, outcome] in text.lines().filter_map(|line| row.groups(line)) {
        // A documentation test is named by its line, which edits above it change.
        let test = Test::new(suite, name.split(" (line ").next().unwrap_or(name));
        if outcome == "ok" {
            results.passed.push(test);
            continue;
        }
        results
            .failed
            .push(failed(test, printed.get(name).unwrap_or(&"")));
    }
    let has_crashed = !text.contains("\ntest result: ") && text.contains("error: test failed");
    if has_crashed {
        results.failed.push(failed(Test::new(suite, ""), text));
    }
}

fn failed(test: Test, output: &str) -> FailedTest {
    let [path, line] = re!(r"panicked at (.+?):(\d+):\d+")
        .groups(output)
        .unwrap_or_default();
    FailedTest::new(test, path, line.parse().unwrap_or(1), output)
}

pub fn rustfmt(stdout: &str, stderr: &str) -> Results {
    let mut results = Results::of(fatal(errors(stderr)));
    for (_, file) in re!(r"(?m)^Diff in (.+?)(?::\d+| at line \d+):$").all(stdout) {
        results.unformatted.push(UnformattedFile::new(file));
    }
    results
}

/// nextest lists each test as it ends, and after its summary each failure with its output.
pub fn nextest(stdout: &str, stderr: &str) -> Results {
    let row = re!(r"^ *(?:TRY \d+ )?([A-Z+ -]+?) \[[^\]]*\] (?:\([^)]*\) )?(\S+) (\S.*)$");
    let Some((listing, failures)) = stderr.split_once(" Summary [") else {
        return tests(stdout);
    };
    let mut results = Results::default();
    for [outcome, suite, name] in listing.lines().filter_map(|line| row.groups(line)) {
        if matches!(outcome, "PASS" | "LEAK") {
            results.passed.push(Test::new(suite, name));
        }
    }
    let mut outputs: Vec<(Test, String)> = Vec::new();
    for line in failures.lines() {
        match (row.groups(line), outputs.last_mut()) {
            (Some([_, suite, name]), _) => outputs.push((Test::new(suite, name), String::new())),
            (None, Some((_, output))) => output.extend([line.trim_start(), "\n"]),
            (None, None) => {}
        }
    }
    for (test, output) in outputs {
        let panic = output
            .find("thread '")
            .map_or(&*output, |start| &output[start..]);
        if !results.passed.contains(&test) {
            results.failed.push(failed(
                test,
                panic.trim_end().trim_end_matches("error: test run failed"),
            ));
        }
    }
    results
}
