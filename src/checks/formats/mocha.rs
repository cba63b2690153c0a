//! Results by test, from Mocha's JSON report.

use serde_json::Value;

use super::{failure, items};
use crate::checks::results::{FailedTest, Results, Test};

/// `None` when the text is no such report.
pub fn read(report: &str) -> Option<Results> {
    let report: Value = serde_json::from_str(report).ok()?;
    Some(Results {
        passed: report["passes"].as_array()?.iter().map(test).collect(),
        failed: items(&report["failures"]).map(failed).collect(),
        skipped: items(&report["pending"]).count(),
        ..Results::default()
    })
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn test(entry: &Value) -> Test {
    let (file, title) = (text(&entry["file"]), text(&entry["title"]));
    match text(&entry["fullTitle"]).strip_suffix(title).map(str::trim) {
        // A hook that fails keeps the tests below it from running.
        _ if title.starts_with('"') && title.contains("\" hook") => Test::new(file, ""),
        None | Some("") => Test::new(file, title),
        Some(group) => Test::new(file, &format!("{group} > {title}")),
    }
}

fn failed(entry: &Value) -> FailedTest {
    let (file, error) = (text(&entry["file"]), &entry["err"]);
    let line = failure::line_in(text(&error["stack"]), file).unwrap_or(1);
    let mut output = text(&error["message"]).to_owned();
    // Chai's message shortens the values that differ.
    if let (Some(expected), Some(actual)) = (error["expected"].as_str(), error["actual"].as_str()) {
        let on_one_line = |value: &str| Vec::from_iter(value.split_whitespace()).join(" ");
        output += &format!(
            "\nexpected: {}\nreceived: {}",
            on_one_line(expected),
            on_one_line(actual)
        );
    }
    FailedTest::new(test(entry), file, line, &output)
}
