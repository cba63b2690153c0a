//! Results by test, from a JUnit XML report.

use roxmltree::{Document, Node};

use super::failure;
use crate::base::ascii::re;
use crate::base::path;
use crate::checks::results::{FailedTest, Results, Test};
use crate::exec::{Exit, Output};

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
        // A test may fail, and then its clean-up too.
        let is_fault = |node: &Node| node.has_tag_name("failure") || node.has_tag_name("error");
        let count = results.failed.len();
        results.failed.extend(
            case.children()
                .filter(is_fault)
                .map(|fault| failed(case, fault)),
        );
        let has_not_run = matches!(
            case.attribute("status"),
            Some("notrun" | "disabled" | "skipped")
        );
        if has_not_run || case.children().any(|node| node.has_tag_name("skipped")) {
            results.skipped += 1;
        } else if results.failed.len() == count {
            results.passed.push(test(case));
        }
    }
    Some(results)
}

fn file<'a>(case: Node<'a, '_>) -> Option<&'a str> {
    let file = case.ancestors().find_map(|node| node.attribute("file"))?;
    // Pest puts the test's name after the path.
    file.split("::").next()
}

fn test(case: Node) -> Test {
    let class = case.attribute("classname").unwrap_or_default();
    if let Some(test) = php_test(case) {
        return test;
    }
    let name = &name_with_groups(case, class);
    let Some(file) = file(case) else {
        return Test::new(class, name);
    };
    // For a test that a class inherits, pytest gives the file of the base class.
    let is_inherited = file
        .strip_suffix(".py")
        .is_some_and(|stem| !class.contains(&stem.replace('/', ".")));
    let file = &module_of(class)
        .filter(|_| is_inherited)
        .unwrap_or(file.to_owned());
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

/// PHPUnit and Pest name a test's class apart, and spell a row of a table in words.
fn php_test(case: Node) -> Option<Test> {
    case.attribute("class")?;
    let name = case.attribute("name")?;
    let name = match name.split_once(" with data set ") {
        Some((title, row)) => format!("{title}[{row}]"),
        None => name.to_owned(),
    };
    Some(Test::new(file(case)?, &name))
}

/// Some runners give every case the same class, and name its group only in `testsuite`.
fn name_with_groups(case: Node, class: &str) -> String {
    let mut name = case.attribute("name").unwrap_or_default().to_owned();
    for suite in case
        .ancestors()
        .filter(|node| node.has_tag_name("testsuite"))
    {
        let group = suite.attribute("name").unwrap_or_default();
        let is_named_elsewhere =
            class.contains(group) || name.contains(group) || file(case) == Some(group);
        // The one suite of pytest, and of CTest, is the whole run.
        let is_ctest_case = class == name;
        if !is_named_elsewhere && group != "pytest" && !is_ctest_case {
            name = format!("{group} > {name}");
        }
    }
    name
}

/// The file of a Python class such as `tests.test_cart.TestCart`.
fn module_of(class: &str) -> Option<String> {
    let parts: Vec<_> = class.split('.').collect();
    let end = parts
        .iter()
        .rposition(|part| !part.starts_with(char::is_uppercase))?;
    (end + 1 < parts.len()).then(|| parts[..=end].join("/") + ".py")
}

fn failed(case: Node, fault: Node) -> FailedTest {
    let message = fault.attribute("message").unwrap_or_default();
    let details = fault.text().unwrap_or_default();
    let mut test = test(case);
    if message == NOT_LOADED {
        test.name.clear();
    }
    if let Some((path, line)) = jvm_frame(&test.suite, details) {
        let said = details.lines().filter(|line| !line.starts_with('\t'));
        return FailedTest::new(test, &path, line, &Vec::from_iter(said).join("\n"));
    }
    let path = file(case).unwrap_or(&test.suite).to_owned();
    let line: usize = case
        .attribute("line")
        .and_then(|line| line.parse().ok())
        .unwrap_or(0);
    // pytest counts from 0.
    let start = line + usize::from(path.ends_with(".py"));
    let line = failure::line_in(details, &path).unwrap_or(start.max(1));
    let printed = case.children().find(|node| node.has_tag_name("system-out"));
    let output = &match details.trim() {
        "" => format!(
            "{message}\n{}",
            printed.and_then(|node| node.text()).unwrap_or_default()
        ),
        _ => details.to_owned(),
    };
    FailedTest::new(test, &path, line, output)
}

/// The end of the path of a JVM class's source, and the line, from its first frame in a stack
/// trace.
fn jvm_frame(class: &str, trace: &str) -> Option<(String, usize)> {
    let frame = re!(r"^\tat (?:\S*/)?(\S+)\.[^.]+\((\w+\.\w+):(\d+)\)$");
    let mut frames = trace.lines().filter_map(|line| frame.groups(line));
    let is_own = |[owner, _, _]: &[&str; 3]| !class.is_empty() && owner.starts_with(class);
    let [_, file, line] = frames.find(is_own)?;
    let (package, _) = class.rsplit_once('.').unwrap_or_default();
    let path = path::child(&package.replace('.', "/"), file);
    Some((path, line.parse().ok()?))
}

/// With a `conftest.py` that cannot be imported, pytest writes no report.
pub fn read_pytest(xml: &str, output: &Output) -> Option<Results> {
    // After an interrupt or an error of its own, the report lacks the tests that were still to run.
    if matches!(output.exit, Exit::Code(2 | 3)) {
        return None;
    }
    read(xml).or_else(|| {
        let printed = output.all();
        let file = re!(r"while loading conftest '(.+)'").first(&printed)?;
        let failed = vec![FailedTest::new(Test::new("", ""), file, 1, &printed)];
        Some(Results {
            failed,
            ..Results::default()
        })
    })
}

/// bun's report may leave out why a test failed, which it prints above the test's name.
pub fn read_bun(xml: &str, printed: &str) -> Option<Results> {
    let mut results = read(xml)?;
    for failed in results
        .failed
        .iter_mut()
        .filter(|failed| failed.failure.output.is_empty())
    {
        let above = printed
            .split(&format!(" {}", failed.test.title()))
            .next()
            .unwrap_or_default();
        failed.failure = failure::of_test(above.rsplit("\nerror: ").next().unwrap_or_default());
    }
    Some(results)
}
