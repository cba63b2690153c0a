//! Telling a test suite from a linter, and finding the failing part of its output.

use super::process::Output;
use crate::base::ascii::re;
use crate::base::limits::EVIDENCE_LINES;

/// A suite's output names lines too, but those of a traceback are not where a fault is.
pub fn is_suite(command: &str, output: &str) -> bool {
    let runs_tests = re!(
        r"\b(?:pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|bats)(?:\s|$)|\b(?:cargo|go|npm|pnpm|yarn|bun|deno|make|just|dotnet|mvn|gradlew?|rake|mix|node|playwright) (?:run |--)?(?:nex)?test\b"
    );
    let sums_up = re!(
        r"(?m)short test summary info|^=* ?\d+ (?:passed|failed)\b|^test result: |^--- FAIL|^Ran \d+ tests? in|^ *Tests:? +\d+ |^\d+ examples?, "
    );
    runs_tests.is_match(command) || sums_up.is_match(output)
}

/// Whether an exit code with no diagnostics means that the tool itself could not do its work.
pub fn is_breakdown(command: &str, code: i32) -> bool {
    let is_linter =
        re!(r"\b(?:ruff|eslint|tsc|mypy|pyright|flake8|biome|oxlint|shellcheck|rubocop|golangci-lint|clippy)\b")
            .is_match(command);
    is_linter && code > 1 || command.contains("pytest") && code > 2
}

pub fn failing_part(output: &Output) -> String {
    let all = output.all();
    let lines: Vec<_> = all
        .lines()
        .map(str::trim_end)
        .filter(|it| it.contains(char::is_alphanumeric))
        .collect();
    let tells = re!(
        r"(?i)^(?:E|>) |\bFAIL|error\b|panicked|assert|expected|received|^ *(?:left|right):|^not ok|^ *(?:✗|×|✕|●)"
    );
    let is_noise = re!(r"^[=_-]{5}|\[ *\d+%\]$|\.\.\. ok$|RUST_BACKTRACE");
    let telling: Vec<_> = lines
        .iter()
        .copied()
        .filter(|it| tells.is_match(it) && !is_noise.is_match(it))
        .take(EVIDENCE_LINES)
        .collect();
    match (telling.is_empty(), lines.is_empty()) {
        (_, true) => format!("exit code {}, and no output", output.code),
        (true, _) => lines[lines.len().saturating_sub(EVIDENCE_LINES)..].join("\n"),
        _ => telling.join("\n"),
    }
}
