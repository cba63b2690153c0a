//! Results by test, from the JSON report of Jest and of vitest.

use serde_json::Value;

use super::{failure, items};
use crate::base::ascii::re;
use crate::base::show::plain;
use crate::checks::results::{FailedTest, Results, Test};

/// `None` when the text is no such report.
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
        // Jest lists a suite's own error after those of its tests. vitest gives only the suite's
        // own.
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

fn failed(test: Test, message: &str) -> FailedTest {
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

/// vitest's report lacks the difference between two values, which it prints.
pub fn read_vitest(report: &str, printed: &str) -> Option<Results> {
    let mut results = read(report)?;
    let sections = Vec::from_iter(
        printed
            .split(" FAIL  ")
            .skip(1)
            .filter_map(|section| section.split_once('\n')),
    );
    for failed in results
        .failed
        .iter_mut()
        .filter(|failed| !failed.test.name.is_empty())
    {
        let is_its_heading = |heading: &str| {
            let file = heading.strip_suffix(&format!(" > {}", failed.test.name));
            file.and_then(|file| file.rsplit(' ').next())
                .is_some_and(|file| failed.test.suite.ends_with(file))
        };
        let section = sections.iter().find(|(heading, _)| is_its_heading(heading));
        if let Some((text, _)) = section.and_then(|(_, text)| text.split_once("\n ❯")) {
            failed.failure = failure::of_test(text);
        }
    }
    results.failed.extend(unhandled_errors(printed));
    Some(results)
}

/// The report leaves out errors that are thrown outside a test, so they are read from the output.
fn unhandled_errors(output: &str) -> Vec<FailedTest> {
    let starts = Vec::from_iter(
        re!(r"(?m)^(?:⎯)+ (?:Unhandled Rejection|Unhandled Error|Uncaught Exception) .*\n")
            .all(output),
    );
    let mut errors = Vec::new();
    for (start, heading) in starts {
        let text = output[start + heading.len()..]
            .split("\n⎯")
            .next()
            .unwrap_or_default();
        let suite = re!(r#"originated in "(.+?)" test file"#)
            .first(text)
            .unwrap_or_default();
        let error = text.split("\n ❯").next().unwrap_or_default();
        errors.push(FailedTest {
            stops_suite: false,
            ..failed(Test::new(suite, ""), &format!("unhandled: {error}"))
        });
    }
    errors
}
