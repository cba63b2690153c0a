//! Reading the output of a command whose format is not known.

use super::Ran;
use crate::base::ascii::re;
use crate::checks::formats;
use crate::config::{Format, Kind};
use crate::exec::{Exit, Output};

pub fn read(line: &str, kind: Option<Kind>, output: Output) -> Ran {
    // A suite's output names lines too, but those of a traceback are not where a fault is.
    let is_suite = kind.map_or_else(
        || runs_tests(line) || sums_up_tests(&output),
        |kind| kind == Kind::PassOrFail,
    );
    let results = (!is_suite)
        .then(|| formats::read(Format::Text, &output, &[]))
        .flatten();
    let exits_above = |least| matches!(output.exit, Exit::Code(code) if code > least);
    Ran {
        has_results_when_failing: kind == Some(Kind::Diagnostics)
            || is_linter(line) && exits_above(1)
            || line.contains("pytest") && exits_above(2),
        has_results_in_output: !is_suite,
        results: results.unwrap_or_default(),
        output,
    }
}

pub fn runs_tests(line: &str) -> bool {
    re!(
        r"(?x) \b(?:pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|bats)(?:\s|$)
            | \b(?:cargo|go|npm|pnpm|yarn|bun|deno|make|just|dotnet|mvn|gradlew?|rake|mix|node|playwright)
              \ (?:run\ |--)?(?:nex)?test\b"
    )
    .is_match(line)
}

fn sums_up_tests(output: &Output) -> bool {
    re!(
        r"(?mx) short\ test\ summary\ info | ^=*\ ?\d+\ (?:passed|failed)\b | ^test\ result:\ 
            | ^---\ FAIL | ^Ran\ \d+\ tests?\ in | ^\ *Tests:?\ +\d+\  | ^\d+\ examples?,\ "
    )
    .is_match(&output.all())
}

pub fn is_linter(line: &str) -> bool {
    re!(r"\b(?:ruff|eslint|tsc|mypy|pyright|flake8|biome|oxlint|shellcheck|rubocop|golangci-lint|clippy)\b")
        .is_match(line)
}
