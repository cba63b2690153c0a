use std::collections::HashMap;

use super::{BY_MANIFEST, RUST, affected_crates, check_dependencies, select_crates};
use crate::base::ascii::re;
use crate::base::unknown::Answer;
use crate::checks::formats;
use crate::checks::results::{FailedTest, Results, Severity, Test};
use crate::checks::tools::{Call, Purpose, Ran, Tool};
use crate::exec::Streams;

pub static TOOL: Tool = Tool {
    id: "cargo-test",
    purpose: Purpose::Tests,
    ecosystem: &RUST,
    command: "cargo test --no-fail-fast --offline --message-format=json",
    extensions: "rs",
    signs: BY_MANIFEST,
    targets: affected_crates,
    run,
};

fn run(call: &Call) -> Answer<Ran> {
    let mut command = call.command()?;
    select_crates(call, &mut command);
    command
        .env("RUST_BACKTRACE", "0")
        .env("CARGO_TERM_QUIET", "false");
    // cargo names each test binary on stderr, and the binary its tests on stdout.
    let streams = Streams {
        are_merged: true,
        ..Streams::default()
    };
    let output = call.run_with(command, streams)?;
    let starts: Vec<_> = re!(r"(?m)^ +(?:Running|Doc-tests) .+$")
        .all(&output.stdout)
        .collect();
    let mut results = Results::default();
    for (index, &(start, heading)) in starts.iter().enumerate() {
        let end = starts
            .get(index + 1)
            .map_or(output.stdout.len(), |next| next.0);
        read_binary(&suite(heading), &output.stdout[start..end], &mut results);
    }
    if starts.is_empty() {
        check_dependencies(&output)?;
        results.diagnostics = formats::diagnostics(&output.stdout);
        results
            .diagnostics
            .retain(|found| found.severity != Severity::Warning);
    }
    Ok(Ran::new(results, output))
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
