use std::env;
use std::path::Path;

use serde_json::Value;

use super::{MANIFEST, NODE, SCRIPTS, related_tests};
use crate::base::ascii::re;
use crate::base::path;
use crate::base::show::plain;
use crate::base::unknown::Answer;
use crate::checks::formats::{failure, items};
use crate::checks::results::{FailedTest, Results, Test};
use crate::checks::tools::{Call, Purpose, Ran, Signs, Tool};

pub static TOOL: Tool = Tool {
    id: "jest",
    purpose: Purpose::Tests,
    ecosystem: &NODE,
    command: "jest --ci --json --passWithNoTests --coverage=false --bail=0 --watchman=false",
    extensions: SCRIPTS,
    signs: Signs {
        files: "jest.config.*",
        sections: &[("package.json", "jest")],
        words: &["jest"],
    },
    targets: related_tests,
    run,
};

/// Jest loads ES modules only if Node is started with this.
const MODULES_FLAG: &str = "--experimental-vm-modules";

fn run(call: &Call) -> Answer<Ran> {
    let mut command = call.command()?;
    command.arg(call.report_option("--outputFile"));
    if scripts_load_modules(call) {
        let own = env::var("NODE_OPTIONS").unwrap_or_default();
        command.env("NODE_OPTIONS", format!("{own} {MODULES_FLAG}"));
    }
    // It follows no import out of its own package.
    let is_inside = |file: &String| Path::new(file).starts_with(call.folder);
    if !call.files.is_empty() && call.files.iter().all(is_inside) {
        command.arg("--findRelatedTests").args(call.names());
    }
    let output = call.run(command)?;
    Ok(Ran::with_report(read(&call.report()?), output))
}

/// Whether the package, or the workspace around it, runs jest with the flag.
fn scripts_load_modules(call: &Call) -> bool {
    let manifest = path::child(call.folder, MANIFEST);
    let texts =
        path::folders_above(&manifest).map(|folder| call.read(&path::child(folder, MANIFEST)));
    for text in texts {
        let package: Value = serde_json::from_str(&text).unwrap_or_default();
        let scripts = package["scripts"].to_string();
        if scripts.contains("jest") {
            return scripts.contains(MODULES_FLAG);
        }
    }
    false
}

/// Jest's JSON report, which vitest writes too.
pub fn read(report: &str) -> Option<Results> {
    let report: Value = serde_json::from_str(report).ok()?;
    let mut results = Results::default();
    for suite in items(&report["testResults"]) {
        let file = suite["name"].as_str().unwrap_or_default();
        let failed_before = results.failed.len();
        for case in items(&suite["assertionResults"]) {
            let mut titles: Vec<_> = items(&case["ancestorTitles"])
                .filter_map(Value::as_str)
                .collect();
            titles.extend(case["title"].as_str());
            let test = Test::new(file, &titles.join(" > "));
            match case["status"].as_str() {
                Some("passed") => results.passed.push(test),
                Some("failed") => {
                    let messages = items(&case["failureMessages"]).filter_map(Value::as_str);
                    results
                        .failed
                        .push(failed(test, &Vec::from_iter(messages).join("\n")));
                }
                _ => results.skipped += 1,
            }
        }
        // Jest lists a suite's own error after those of its tests. vitest gives only the suite's own.
        let message = plain(suite["message"].as_str().unwrap_or_default());
        let own_error = match message.split_once("Test suite failed to run") {
            Some((_, error)) => error,
            None if message.contains('●') && results.failed.len() > failed_before => "",
            None => &message,
        };
        if suite["status"] == "failed"
            && (!own_error.is_empty() || results.failed.len() == failed_before)
        {
            results.failed.push(FailedTest {
                stops_suite: items(&suite["assertionResults"])
                    .all(|case| case["status"] != "passed"),
                ..failed(Test::new(file, ""), own_error)
            });
        }
    }
    Some(results)
}

pub fn failed(test: Test, message: &str) -> FailedTest {
    let message = plain(message);
    let line = failure::line_in(&message, &test.suite);
    // The stack and the quoted source change with every edit nearby.
    let lines = message
        .lines()
        .filter(|line| !re!(r"^\s*(?:at |>? *\d* \|)").is_match(line));
    let suite = test.suite.clone();
    FailedTest::new(
        test,
        &suite,
        line.unwrap_or(1),
        &Vec::from_iter(lines).join("\n"),
    )
}
