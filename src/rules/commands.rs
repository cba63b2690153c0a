//! Recognises command lines that run tests, linters or type checkers. `masked-failure` and
//! `lowered-bar` share this.

use crate::base::ascii::{Ascii, re};
use crate::base::path;
use crate::base::text::{listed, mentions, words};

static TOOLS: &Ascii = re!(r#"(?x)
        # Where a command starts.
        (?: ^[\s@+-]*
          | (?: [;&|(:=] | \bRUN | \s-m | \b(?:npx|bunx|exec|run|x|then|do|time|sudo) | \w=\S+ )
            \s*["']?\s* )
        (?:[\w.$(){}/-]*/)?
        # A task runner's task, a toolchain's subcommand, or a tool of its own.
        ( (?:npm|pnpm|yarn|bun|deno|make|\$\(MAKE\)|just|turbo|nx|rake|task|mix|composer|hatch|poe)
            (?:\ (?:run|-\S+))* \ (?:test|lint|check|typecheck|type-check|spec|e2e)[\w:-]*
        | (?: cargo(?:\ \+\w+)?|go|dotnet|swift|mvnw?|gradlew?|bazel|playwright|node|manage\.py|ng
            |flutter|helm|biome ) \ (?:--)?(?:test|nextest|clippy|check|vet|verify|lint)
        | pytest|unittest|tox|nox|jest|vitest|mocha|ava|karma|rspec|phpunit|ctest|bats|eslint
        | stylelint|oxlint|tsc|ruff|mypy|flake8|pylint|pyright|rubocop|shellcheck|golangci-lint
        | staticcheck|cypress\ run|pre-commit\ run|(?:run[_-])?(?:tests?|lint)\.sh )
        (?:[\s"';]|$)"#);

/// Whether a file is one from which a project's checks are run.
pub fn runs_the_checks(file: &str) -> bool {
    listed(
        "package.json Makefile justfile .gitlab-ci.yml",
        path::name(file),
    ) || mentions(file, &[".github/workflows/", ".circleci/"])
}

/// Whether a line of a manifest, a task file or a workflow runs a command that may do some work.
pub fn starts_work(line: &str) -> bool {
    re!(r#"\b(?:run|uses|script):|^\t\S|^\s*"[\w:-]+": "[a-z.]"#).is_match(line)
        && !does_nothing(line)
        || tools_in(line).next().is_some()
}

/// Whether each command on the line only prints a text or sets the exit code.
fn does_nothing(line: &str) -> bool {
    let key = re!(r#"^[\s-]*(?:"[^"]*":|\w+: )?"#).first(line);
    let commands = line[key.map_or(0, str::len)..].split(['&', '|', ';']);
    let mut programs = commands
        .filter_map(|command| words(command).next())
        .peekable();
    programs.peek().is_some() && programs.all(|name| listed("echo printf true exit", name))
}

fn places(line: &str) -> impl Iterator<Item = (usize, &str)> {
    TOOLS
        .all(line)
        .filter(|&(at, tool)| !line[at + tool.len()..].starts_with("\":"))
}

pub fn tools_in(line: &str) -> impl Iterator<Item = &str> {
    let is_command = !line.trim_start().starts_with('#') && !line.contains("name:");
    places(line)
        .filter(move |_| is_command)
        .map(|(_, tool)| tool)
}

/// The first program that tests or lints, and where it starts.
pub fn first_tool(text: &str) -> Option<(usize, &str)> {
    // In `"test": "./run"`, the script's name is not a command, but it says that the command runs
    // tests.
    let entry = re!(r#"^\s*"(test|lint|typecheck)(?::(?:unit|e2e|integration|ci|types))?": *""#);
    places(text).next().or_else(|| entry.all(text).next())
}
