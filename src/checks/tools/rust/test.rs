use super::{BY_MANIFEST, RUST, affected_crates, check_dependencies, select_crates};
use crate::base::ascii::re;
use crate::checks::formats::{self, failure};
use crate::checks::process::{self, Streams, Trouble};
use crate::checks::results::{FailedTest, Results, Severity, Test};
use crate::checks::tools::{Call, Purpose, Ran, Tool};

pub static TOOL: Tool = Tool {
    id: "cargo-test",
    purpose: Purpose::Tests,
    ecosystem: &RUST,
    command: "cargo test --no-fail-fast --offline --message-format=json",
    extensions: "rs",
    signs: BY_MANIFEST,
    scopes: affected_crates,
    run,
};

fn run(call: &Call) -> Result<Ran, Trouble> {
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
    let output = process::run(command, streams, call.limit)?;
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
    Ok(Ran { results, output })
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
    for [name, outcome] in text.lines().filter_map(|line| row.groups(line)) {
        // A documentation test is named by its line, which edits above it change.
        let test = Test::new(suite, name.split(" (line ").next().unwrap_or(name));
        if outcome == "ok" {
            results.passed.push(test);
            continue;
        }
        let section = text
            .split(&format!("---- {name} stdout ----\n"))
            .nth(1)
            .unwrap_or_default();
        let section = section.split("\n---- ").next().unwrap_or_default();
        results.failed.push(failed(
            test,
            section.split("\nfailures:\n").next().unwrap_or_default(),
        ));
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
    FailedTest {
        test,
        path: path.to_owned(),
        line: line.parse().unwrap_or(1),
        output: failure::telling_part(output),
    }
}
