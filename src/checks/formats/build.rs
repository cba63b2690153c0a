//! The output of a build that compiles and then tests: Maven, Gradle, MSBuild, CMake or Rake.
//!
//! Tests print into the same output, so only the exact forms of compilers and their plugins count.
//! Warnings are left out, since an incremental build prints them only for what it compiles again.

use super::{junit, trx};
use crate::base::ascii::re;
use crate::checks::results::{Diagnostic, FailedTest, Results, Severity, Test, UnformattedFile};

pub fn read(output: &str, reports: &[String]) -> Results {
    let mut results = Results::of(errors(output));
    results.diagnostics.extend(spotless_errors(output));
    for report in reports {
        results.extend(
            trx::read(report)
                .or_else(|| junit::read(report))
                .unwrap_or_default(),
        );
    }
    // With no test run, an old error of a linter has stopped the build just as a compiler's would.
    if results.tests().next().is_none() {
        results.diagnostics = super::fatal(results.diagnostics);
    }
    // Maven was told to go on after a failing test, so it also exits with 0 after a crash, and when
    // its reports were not found.
    let unread = re!(r"There (?:are|were) test failures.*").first(output);
    let crash = re!(r"The forked VM terminated.*").first(output);
    if let Some(crash) = crash.or(unread.filter(|_| results.failed.is_empty())) {
        let all_tests = Test::new("", "");
        results
            .failed
            .push(FailedTest::new(all_tests, "", 1, crash));
    }
    results
}

pub fn errors(output: &str) -> Vec<Diagnostic> {
    let mut found: Vec<Diagnostic> = Vec::new();
    let mut is_in_error = false;
    for line in output.lines() {
        // javac names what it could not find, or what it expected, on lines of their own.
        let detail = re!(r"^(?:\[ERROR\])? +((?:symbol|location|required|found|reason) *: .+)");
        is_in_error &= !line.is_empty();
        if let Some(error) = error_on(line) {
            found.push(error);
            is_in_error = true;
        } else if let Some(last) = found.last_mut().filter(|_| is_in_error) {
            last.add_detail(detail.first(line).unwrap_or_default());
        }
    }
    // A build repeats its errors in its summary.
    found.sort();
    found.dedup_by(|one, other| {
        (&one.path, one.line, &one.message) == (&other.path, other.line, &other.message)
    });
    found
}

fn error_on(line: &str) -> Option<Diagnostic> {
    let of_linters = [
        // Checkstyle under Maven and under Gradle, and then ktlint and detekt.
        re!(r"^\[(?:ERROR|WARNING)\] (.+?):\[(\d+)(?:,\d+)?\] (\(\w+\) \w+: .+)$"),
        re!(r"^(?:\[ant:checkstyle\] )?\[ERROR\] (.+?):(\d+)(?::\d+)?: (.+ \[\w+\])$"),
        re!(r"^((?:\w:\\)?[^\s\[][^:]*\.kts?):(\d+):\d+:? (.+[\])])$"),
    ];
    let of_compilers = [
        // javac and kotlinc under Maven.
        re!(r"^\[ERROR\] (.+?):\[(\d+),\d+\] (.+)$"),
        re!(r"^(?:e:|\[ERROR\]) (?:file://)?(.+?\.kts?)(?::|: \()(\d+)(?::\d+|, \d+\):?) (.+)$"),
        // javac, GCC and Clang.
        re!(r"^(\S.*?):(\d+)(?::\d+)?: (?:fatal )?error: (.+)$"),
        // MSBuild adds the project, and with it the target framework.
        re!(
            r"^ *(?:\d+>)?(\S.*?)\((\d+)(?:,\d+)*\): error (\w+: .+?)(?: \[[^\[]+proj(?:::.*)?\])?$"
        ),
    ];
    let (severity, [path, line, message]) =
        match of_linters.iter().find_map(|form| form.groups(line)) {
            Some(parts) => (Severity::Hiding, parts),
            None => (
                Severity::Fatal,
                of_compilers.iter().find_map(|form| form.groups(line))?,
            ),
        };
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    Some(Diagnostic::new(
        &path,
        line.parse().ok()?,
        message,
        severity,
    ))
}

/// Spotless names each file on an indented line, above its diff or in a closing list.
fn spotless_errors(output: &str) -> Vec<Diagnostic> {
    let Some((_, listing)) = output.split_once("The following files had format violations:") else {
        return Vec::new();
    };
    // With many files it only counts the rest, and a part of the list would prove nothing.
    if re!(r"Violations also present in \d+ other files").is_match(listing) {
        return Vec::new();
    }
    let file = re!(r"^(?:\[ERROR\])? {4,6}([^\s@+-]\S*\.\w+)$");
    let files = listing.lines().filter_map(|line| file.first(line));
    let message = "Spotless would format this file; run `spotless:apply` or `spotlessApply`";
    Vec::from_iter(files.map(|file| Diagnostic::new(file, 1, message, Severity::Hiding)))
}

/// `dotnet format` reports layout and the rules of analysers in MSBuild's form.
pub fn dotnet_format(output: &str) -> Results {
    let form =
        re!(r"^(\S.*?)\((\d+),\d+\): (?:error|warning|info) (\w+: .+?)(?: \[[^\[]+proj\])?$");
    let is_layout = re!(r"^(?:WHITESPACE|FINALNEWLINE|ENDOFLINE|IMPORTS|CHARSET):");
    let mut results = Results::default();
    for [path, line, message] in output.lines().filter_map(|line| form.groups(line)) {
        let line = line.parse().unwrap_or(1);
        if is_layout.is_match(message) {
            let (path, line) = (path.to_owned(), Some(line));
            results.unformatted.push(UnformattedFile { path, line });
        } else {
            let found = Diagnostic::new(path, line, message, Severity::Error);
            results.diagnostics.push(found);
        }
    }
    results
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn failing_tests_whose_reports_were_not_found_are_a_failure() {
        let results = read("[ERROR] There are test failures.\n", &[]);
        assert_eq!(results.failed.len(), 1);
    }

    #[test]
    fn a_kotlin_error_that_ends_in_a_bracket_is_not_taken_for_a_linters() {
        let results = read(
            "e: file:///p/Tax.kt:1:9 Too many arguments for f(Int)\n",
            &[],
        );
        assert_eq!(results.diagnostics[0].path, "/p/Tax.kt");
    }
}
