//! Results by test, from the verbose output of Python's unittest and of Django. A suite is a
//! module.

use std::collections::HashSet;

use crate::base::ascii::re;
use crate::checks::results::{FailedTest, Results, Test};

const BETWEEN_FAILURES: &str =
    "\n======================================================================\n";

/// `None` when the run did not get to its summary.
pub fn read(output: &str) -> Option<Results> {
    let (end, _) = re!(r"\n-{70}\nRan \d+ tests? in ").all(output).last()?;
    let mut sections = output[..end].split(BETWEEN_FAILURES);
    let listing = sections.next()?;
    let mut results = Results::default();
    // A test whose subtests fail has also run others, so a subtest that newly fails passed before.
    let mut failed = HashSet::new();
    for section in sections {
        let Some(failure) = failure(section) else {
            continue;
        };
        if subtest_in(section).is_none() {
            failed.insert(failure.test.clone());
        }
        results.failed.push(failure);
    }
    for line in listing.lines() {
        match test_in(line) {
            _ if line.contains("... skipped") => results.skipped += 1,
            Some(test) if !test.name.is_empty() && !failed.contains(&test) => {
                results.passed.push(test)
            }
            _ => {}
        }
    }
    Some(results)
}

/// The test that a line such as `test_adds (cart.tests.CartTest.test_adds)` names.
fn test_in(line: &str) -> Option<Test> {
    let [name, place] = re!(r"^([\w.]+) \(([\w.]+)\)").groups(line)?;
    // Before Python 3.11 the place ends with the class.
    let place = place.strip_suffix(&format!(".{name}")).unwrap_or(place);
    let (module, class) = place.rsplit_once('.').unwrap_or((place, ""));
    Some(match name {
        _ if class == "_FailedTest" => Test::new(name, ""),
        "setUpModule" | "tearDownModule" => Test::new(place, ""),
        "setUpClass" | "tearDownClass" => Test::new(module, ""),
        _ => Test::new(module, &format!("{class}::{name}")),
    })
}

/// The parameters in the heading of a subtest's failure, such as `(price=2)`.
fn subtest_in(section: &str) -> Option<&str> {
    re!(r"^\w+: [\w.]+ \([\w.]+\) (.+)").first(section)
}

fn failure(section: &str) -> Option<FailedTest> {
    let (heading, rest) = section.split_once('\n')?;
    let test = test_in(heading.split_once(": ")?.1)?;
    let module = format!("{}.py", test.suite.replace('.', "/"));
    let frames = rest
        .lines()
        .filter_map(|line| re!(r#"^  File "(.+)", line (\d+)"#).groups(line));
    let [file, line] = frames
        .into_iter()
        .find(|[file, _]| file.ends_with(&module))
        .unwrap_or_default();
    // The frames of the traceback are indented, and what follows them says what is wrong.
    let message = rest.lines().filter(|line| {
        !line.starts_with("  ") && !line.starts_with("Traceback") && !line.starts_with("-----")
    });
    Some(FailedTest::new(
        test,
        file,
        line.parse().unwrap_or(1),
        &Vec::from_iter(subtest_in(section).into_iter().chain(message)).join("\n"),
    ))
}

#[cfg(test)]
mod tests {
    use super::{BETWEEN_FAILURES, read};

    #[test]
    fn a_test_with_a_failing_subtest_also_counts_as_passed() {
        let (name, rule) = ("test_rows (shop.T.test_rows)", "-".repeat(70));
        let output = format!(
            "{name} ...{BETWEEN_FAILURES}FAIL: {name} (p=2)\nAssertionError\n{rule}\nRan 1 test in 0s"
        );
        let results = read(&output).unwrap();
        assert_eq!(results.passed, [results.failed[0].test.clone()]);
        assert_eq!(results.failed[0].failure.output, "(p=2)\nAssertionError");
    }
}
