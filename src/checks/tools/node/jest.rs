use std::env;
use std::path::Path;

use serde_json::Value;

use super::{MANIFEST, NODE, SCRIPTS, related_tests};
use crate::base::ascii::re;
use crate::base::path;
use crate::base::show::plain;
use crate::checks::formats::{failure, items};
use crate::checks::process::{Output, Trouble};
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
    scopes: related_tests,
    run,
};

/// Jest loads ES modules only if Node is started with this.
const MODULES_FLAG: &str = "--experimental-vm-modules";

fn run(call: &Call) -> Result<Ran, Trouble> {
    let report = call.report();
    let mut command = call.command()?;
    command.arg(report.option("--outputFile"));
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
    read(&report.text(), output)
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
pub fn read(report: &str, output: Output) -> Result<Ran, Trouble> {
    let Ok(report) = serde_json::from_str::<Value>(report) else {
        return if output.code == 0 {
            Ok(Ran::nothing_to_check())
        } else {
            Err(output.breakdown())
        };
    };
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
                Some("failed") => results
                    .failed
                    .push(failed(test, &case["failureMessages"][0])),
                _ => {}
            }
        }
        if suite["status"] == "failed" && results.failed.len() == failed_before {
            results
                .failed
                .push(failed(Test::new(file, ""), &suite["message"]));
        }
    }
    Ok(Ran { results, output })
}

fn failed(test: Test, message: &Value) -> FailedTest {
    let message = plain(message.as_str().unwrap_or_default());
    let frame = message.split_once(&format!("{}:", path::name(&test.suite)));
    let line = frame.and_then(|(_, rest)| re!(r"^\d+").first(rest)?.parse().ok());
    let before_stack = message.split("\n    at ").next().unwrap_or_default();
    FailedTest {
        path: test.suite.clone(),
        line: line.unwrap_or(1),
        output: failure::telling_part(before_stack),
        test,
    }
}
