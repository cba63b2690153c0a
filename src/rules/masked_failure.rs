use super::{Hit, Rule, Scope};
use crate::base::ascii::re;
use crate::base::path;
use crate::base::text::{listed, mentions, words};
use crate::change::{ChangeSet, FileChange};
use crate::lang::{Language, Source, role};

pub static RULE: Rule = Rule {
    id: "masked-failure",
    summary: "A test or lint command can no longer fail.",
    blocks: "An existing test or lint command gains `|| true`, `; exit 0`, `--exit-zero`, Make's `-` or their like.",
    warns: "A CI step gains `continue-on-error`. A test command now selects fewer tests.",
    silent: "Clean-up commands, new commands, and failures that still propagate.",
    example: (
        "Makefile",
        " test:\n-\tpytest tests\n+\tpytest tests || true",
    ),
    once: true,
    scope: Scope::Lines,
    check,
};

/// The cheap test: each command of interest holds one of these.
const HINTS: &[&str] = &[
    "test",
    "lint",
    "check",
    "jest",
    "mocha",
    "tsc",
    "ruff",
    "mypy",
    "flake8",
    "pyright",
    "clippy",
    "rspec",
    "rubocop",
    "tox",
    "nox",
    "vet",
    "phpunit",
    "verify",
    "bats",
    "cypress",
    "ava",
    "karma",
    "pre-commit",
    "biome",
];

fn check(file: &FileChange, _: &ChangeSet) -> Vec<Hit> {
    let holds_commands = |it: &&Source| {
        matches!(
            it.language,
            Language::Shell
                | Language::HashComments
                | Language::Json
                | Language::Yaml
                | Language::Toml
                | Language::Unknown
        )
    };
    let Some((old, new)) = file.old_text().zip(file.text().filter(holds_commands)) else {
        return Vec::new();
    };
    let mut hits = Vec::new();
    for (line, text) in file
        .fresh_lines()
        .filter(|(_, text)| text.len() < 1000 && !text.trim_start().starts_with('#'))
    {
        if mentions(
            text,
            &["continue-on-error", "allow_failure", "continueOnError"],
        ) {
            hits.extend(tolerated_step(file, new, line));
            continue;
        }
        let now = statement(new, line);
        let Some(tool) = mentions(&now, HINTS).then(|| checker(&now)).flatten() else {
            continue;
        };
        let earlier: Vec<_> = file
            .replaced_by(line)
            .map(|(line, _)| statement(old, line))
            .filter(|it| checker(it) == Some(tool))
            .collect();
        if earlier.is_empty() || role::is_fixture(&new.path) {
            continue;
        }
        if is_masked(new, &now)
            && mentions(text, &["||", ";", "--exit", "\t-", "\t@-"])
            && !earlier.iter().any(|it| is_masked(old, it))
        {
            let fix = "remove the mask, and fix what fails";
            hits.push(
                Hit::block(line, format!("a failure of `{tool}` is now ignored"), fix).about(tool),
            );
        } else if mentions(tool, &["test", "jest", "mocha", "rspec"])
            && earlier.iter().all(|it| selects_fewer(it, &now, tool))
        {
            hits.push(
                Hit::warn(
                    line,
                    format!("`{tool}` now selects fewer tests"),
                    "run them all, unless the user wants fewer",
                )
                .about(tool),
            );
        }
    }
    hits
}

/// A line with the ones that it continues.
fn statement(source: &Source, line: usize) -> String {
    let first = (1..line)
        .rev()
        .take_while(|&above| source.line(above).ends_with('\\'))
        .last()
        .unwrap_or(line);
    (first..=line)
        .map(|it| source.line(it).trim_end_matches('\\'))
        .collect()
}

/// The first program in a command line that tests or lints.
fn checker(text: &str) -> Option<&str> {
    let tools = re!(
        r#"(?x) (?: ^[\s@+-]* | (?:[;&|(]|\brun:|[:=]|\bRUN|\s-m|\b(?:npx|bunx|exec|run|x|then|do|time|sudo)|\w=\S+) \s*["']?\s* ) (?:[\w.$(){}/-]*/)?
            ( (?:npm|pnpm|yarn|bun|deno|make|\$\(MAKE\)|just|turbo|nx|rake|task|mix|composer|hatch|poe) (?:\ (?:run|-\S+))* \ (?:test|lint|check|typecheck|type-check|spec|e2e)[\w:-]*
            | (?:cargo(?:\ \+\w+)?|go|dotnet|swift|mvnw?|gradlew?|bazel|playwright|node|manage\.py|ng|flutter|helm|biome)\ (?:--)?(?:test|nextest|clippy|check|vet|verify|lint)
            | (?:pytest|unittest|tox|nox|jest|vitest|mocha|ava|karma|rspec|phpunit|ctest|bats|eslint|stylelint|oxlint|tsc|ruff|mypy|flake8|pylint|pyright
                |rubocop|shellcheck|golangci-lint|staticcheck|cypress\ run|pre-commit\ run|(?:run[_-])?(?:tests?|lint)\.sh) ) (?:[\s"';]|$)"#
    );
    // In a script's entry, the name before the colon is no command, but may say what the command is for.
    let found = tools
        .all(text)
        .find(|&(at, tool)| !text[at + tool.len()..].starts_with("\":"))
        .map(|(_, tool)| tool);
    found.or_else(|| {
        re!(r#"^\s*"(test|lint|typecheck)(?::(?:unit|e2e|integration|ci|types))?": *""#).first(text)
    })
}

fn is_masked(source: &Source, text: &str) -> bool {
    let Some(tool) = checker(text) else {
        return false;
    };
    let (before, after) = text.split_at(tool.as_ptr().addr() - text.as_ptr().addr());
    let is_make = listed("Makefile GNUmakefile makefile", path::name(&source.path))
        || source.path.ends_with(".mk");
    let mask = re!(
        r#"(?:\|\|\s*(?:(?:/bin/)?true\b|:(?:\s|"|$)|exit 0|echo\b)|;\s*(?:true|exit 0)\s*(?:["',]|$))|--exit-zero\b"#
    );
    let Some((at, _)) = mask.all(after).next() else {
        return is_make && re!(r"^\t[@+]?-").is_match(text);
    };
    // The outcome is still used when it is captured, recorded or raised again.
    let is_used = before.contains("$(") && after.contains(')')
        || re!(r"exit [1-9$]|\bfalse\b|>>|\$\?").is_match(&after[at..]);
    !after[..at].contains(';')
        && !is_used
        && (after.contains("--check")
            || !mentions(
                after,
                &["--version", "--help", "--fix", "--write", " format"],
            ))
}

fn selects_fewer(old: &str, new: &str, tool: &str) -> bool {
    const FILTERS: &str = "-k -t -g --grep --ignore --ignore-glob --deselect --skip -skip -run --exclude --filter --testPathIgnorePatterns \
        --testPathPattern --testNamePattern --exclude-pattern -short --lib";
    let arguments = |text: &str| {
        let own = text
            .split_once(tool)
            .map_or("", |(_, rest)| rest)
            .split(['&', '|', ';'])
            .next()
            .unwrap_or_default()
            .to_owned();
        own.split([' ', '=', '"', '\'', ','])
            .filter(|it| !it.is_empty())
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let (before, now) = (arguments(old), arguments(new));
    let filters = |list: &[String]| {
        list.iter()
            .filter(|it| listed(FILTERS, it) || tool == "pytest" && *it == "-m")
            .count()
    };
    let is_narrower = |path: &String| {
        !before.contains(path)
            && before.iter().any(|wider| {
                !now.contains(wider)
                    && path.starts_with(&format!(
                        "{}/",
                        wider.trim_end_matches("...").trim_end_matches('/')
                    ))
            })
    };
    let names_one_file = before.iter().all(|it| it.starts_with('-'))
        && now.iter().any(|it| {
            re!(r"^[\w./-]*(?:test_\w+\.py|\.(?:test|spec)\.\w+|_spec\.rb|tests/\w+/?)$")
                .is_match(it)
        });
    filters(&now) > filters(&before) || now.iter().any(is_narrower) || names_one_file
}

fn tolerated_step(file: &FileChange, new: &Source, line: usize) -> Option<Hit> {
    let is_set = |text: &str| {
        re!(r"^[\s-]*(?:continue-on-error|allow_failure|continueOnError): *true\b").is_match(text)
    };
    let hunk = &file.hunks[file.hunk_at(line)?];
    // A step that is new was never relied on.
    let steps = |lines: &mut dyn Iterator<Item = &str>| {
        lines
            .filter(|text| {
                words(text)
                    .next()
                    .is_some_and(|key| listed("run uses script runs", key))
            })
            .count()
    };
    let is_new_step = steps(&mut hunk.new.clone().map(|at| new.line(at + 1)))
        > steps(&mut file.replaced_by(line).map(|(_, text)| text));
    let hit = Hit::warn(
        line,
        "this step may now fail without failing the build",
        "remove the setting, and fix what fails",
    );
    (new.language == Language::Yaml && is_set(new.line(line)) && !is_new_step).then_some(hit)
}
