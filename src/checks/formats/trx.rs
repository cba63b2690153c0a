//! Results by test, from the TRX report of `dotnet test`. A suite is a class.

use std::collections::HashMap;

use roxmltree::{Document, Node};

use crate::base::ascii::re;
use crate::checks::results::{FailedTest, Results, Test};

/// `None` when the text is no such report.
pub fn read(xml: &str) -> Option<Results> {
    let document = Document::parse(xml).ok()?;
    let run = Some(document.root_element()).filter(|root| root.has_tag_name("TestRun"))?;
    let mut classes = HashMap::new();
    for test in named(run, "UnitTest") {
        let class = named(test, "TestMethod").find_map(|method| method.attribute("className"));
        classes.insert(test.attribute("id"), class.unwrap_or_default());
    }
    let mut results = Results::default();
    for result in named(run, "UnitTestResult") {
        let class = classes.get(&result.attribute("testId")).unwrap_or(&"");
        let test = test(class, result.attribute("testName").unwrap_or_default());
        match result.attribute("outcome") {
            Some("Passed") => results.passed.push(test),
            Some("Failed" | "Error" | "Timeout") => results.failed.push(failed(test, result)),
            _ => results.skipped += 1,
        }
    }
    Some(results)
}

fn named<'a, 'x>(node: Node<'a, 'x>, name: &'a str) -> impl Iterator<Item = Node<'a, 'x>> {
    node.descendants()
        .filter(move |inner| inner.has_tag_name(name))
}

/// xUnit puts the class before the name. Every framework puts a row's arguments after it.
fn test(class: &str, name: &str) -> Test {
    let name = name.strip_prefix(&format!("{class}.")).unwrap_or(name);
    match re!(r"^(\w+) ?\((.*)\)$").groups(name) {
        Some([method, row]) => Test::new(class, &format!("{method}[{row}]")),
        None => Test::new(class, name),
    }
}

fn failed(test: Test, result: Node) -> FailedTest {
    let text = |name| named(result, name).find_map(|node| node.text());
    let frame = re!(r" in (.+):line (\d+)$");
    let frames = text("StackTrace").unwrap_or_default().lines();
    // The outermost frame with a source is the test's own.
    let place = frames.rev().find_map(|line| frame.groups(line));
    let [path, line] = place.unwrap_or_default();
    let message = text("Message").unwrap_or_default();
    FailedTest::new(test, path, line.parse().unwrap_or(1), message)
}
