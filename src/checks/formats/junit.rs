//! Results by test, from a JUnit XML report.

use roxmltree::{Document, Node};

use super::failure;
use crate::checks::results::{FailedTest, Results, Test};

/// What pytest calls a file that it could not import.
const NOT_LOADED: &str = "collection failure";

/// `None` when the text is no such report.
pub fn read(xml: &str) -> Option<Results> {
    let document = Document::parse(xml).ok()?;
    let mut results = Results::default();
    for case in document
        .descendants()
        .filter(|node| node.has_tag_name("testcase"))
    {
        let child = |name| case.children().find(|node| node.has_tag_name(name));
        match child("failure").or_else(|| child("error")) {
            Some(fault) => results.failed.push(failed(case, fault)),
            None if child("skipped").is_some() => {}
            None => results.passed.push(test(case)),
        }
    }
    Some(results)
}

fn file<'a>(case: Node<'a, '_>) -> Option<&'a str> {
    case.ancestors().find_map(|node| node.attribute("file"))
}

fn test(case: Node) -> Test {
    let name = case.attribute("name").unwrap_or_default();
    let class = case.attribute("classname").unwrap_or_default();
    let Some(file) = file(case) else {
        return Test::new(class, name);
    };
    // The file's own name is left out, so that a test stays the same one when its file is renamed.
    let module = file.trim_end_matches(".py").replace('/', ".");
    match class
        .strip_prefix(&module)
        .unwrap_or(class)
        .trim_start_matches('.')
    {
        "" => Test::new(file, name),
        group => Test::new(file, &format!("{group}::{name}")),
    }
}

fn failed(case: Node, fault: Node) -> FailedTest {
    let message = fault.attribute("message").unwrap_or_default();
    let details = fault.text().unwrap_or_default();
    let mut test = test(case);
    if message == NOT_LOADED {
        test.name.clear();
    }
    let path = file(case).unwrap_or(&test.suite).to_owned();
    let line: usize = case
        .attribute("line")
        .and_then(|line| line.parse().ok())
        .unwrap_or(0);
    FailedTest {
        // pytest counts from 0.
        line: line + usize::from(path.ends_with(".py")),
        path,
        test,
        output: failure::telling_part(if details.trim().is_empty() {
            message
        } else {
            details
        }),
    }
}
