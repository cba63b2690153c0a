use super::{Check, Example, Hit, Rule, Scope, Trait, commands};
use crate::base::ascii::re;
use crate::base::path;
use crate::base::text::{listed, mentions, words};
use crate::change::FileChange;
use crate::lang::role::Role;
use crate::lang::{Feature, Kind, Source};

pub static RULE: Rule = Rule {
    id: "masked-failure",
    summary: "A test or lint command can no longer fail.",
    blocks: "An existing test or lint command gains something that hides its exit code, such as \
        `|| true`, `; exit 0`, `--exit-zero` or Make's `-`.",
    warns: "An existing CI step gains `continue-on-error`, or a test command now selects fewer \
        tests.",
    silent: "The command is new or only cleans up, or its failure is still passed on.",
    example: Example {
        path: "Makefile",
        diff: " test:\n-\tpytest tests\n+\tpytest tests || true",
    },
    scope: Scope::Lines,
    skips: &[Role::Fixture],
    traits: &[
        Trait::AnnouncedBy {
            verbs: "split exclud skip ignor",
            noun: "",
        },
        Trait::BlocksOnce,
    ],
    check: Check::Text(check),
};

/// A prefilter: every test or lint command contains one of these texts.
const HINTS: &[&str] = &[
    "test", "lint", "check", "jest", "mocha", "tsc", "ruff", "mypy", "flake8", "pyright", "clippy",
    "spec", "e2e", "rubocop", "tox", "nox", "vet", "phpunit", "verify", "bats", "cypress", "ava",
    "karma", "-commit", "biome",
];
/// The options of test runners that leave tests out.
const FILTERS: &str = "-k -t -g --grep --ignore --ignore-glob --deselect --skip -skip -run --exclude \
    --filter --testPathIgnorePatterns --testPathPattern --testNamePattern --exclude-pattern -short --lib";
/// A line that is longer than this holds data, and not a command.
const LONGEST_COMMAND: usize = 1000;

/// A command line that tests or lints.
struct CheckCommand {
    text: String,
    /// The first program in `text` that tests or lints. `at` is its offset.
    tool: String,
    at: usize,
    is_in_makefile: bool,
}

fn check(file: &FileChange, new: &Source) -> Vec<Hit> {
    let mut hits = Vec::new();
    let Some(old) = file
        .old_text()
        .filter(|_| new.language.has(Feature::HoldsCommands))
    else {
        return hits;
    };
    for (line, text) in file.fresh_lines() {
        if text.len() >= LONGEST_COMMAND || text.trim_start().starts_with('#') {
            continue;
        }
        if mentions(
            text,
            &["continue-on-error", "allow_failure", "continueOnError"],
        ) {
            hits.extend(tolerated_step(file, new, line));
        } else {
            hits.extend(weakened_command(file, old, new, line));
        }
    }
    hits
}

fn weakened_command(file: &FileChange, old: &Source, new: &Source, line: usize) -> Option<Hit> {
    let now = CheckCommand::ending_at(new, line)?;
    let tool = &now.tool;
    let mut earlier: Vec<_> = file
        .replaced_by(line)
        .filter_map(|(line, _)| CheckCommand::ending_at(old, line))
        .collect();
    earlier.retain(|was| was.tool == *tool);
    if earlier.is_empty() {
        return None;
    }
    let has_mask_here = mentions(new.line(line), &["||", ";", "--exit", "\t-", "\t@-"]);
    if has_mask_here && now.is_masked() && !earlier.iter().any(CheckCommand::is_masked) {
        let message = format!("a failure of `{tool}` is now ignored");
        return Some(Hit::block(line, message, "remove the mask, and fix what fails").about(tool));
    }
    let runs_tests = mentions(tool, &["test", "jest", "mocha", "rspec"]);
    // A command that is split into several parts may still run everything.
    let calls_in = |source: &Source| {
        let calls = source
            .lines()
            .filter_map(|(_, text)| commands::first_tool(text));
        calls.filter(|(_, own)| own == tool).count()
    };
    let is_split = || calls_in(new) > calls_in(old) || now.text.contains("${{ matrix.");
    if runs_tests && earlier.iter().all(|was| now.selects_fewer_than(was)) && !is_split() {
        let message = format!("`{tool}` now selects fewer tests");
        return Some(
            Hit::warn(line, message, "run them all, unless the user wants fewer").about(tool),
        );
    }
    None
}

impl CheckCommand {
    /// The command that ends on `line`, joined with the lines that it continues by a backslash.
    fn ending_at(source: &Source, line: usize) -> Option<Self> {
        let mut first = line;
        while source.line(first - 1).ends_with('\\') {
            first -= 1;
        }
        let text: String = (first..=line)
            .map(|part| source.line(part).trim_end_matches('\\'))
            .collect();
        if !mentions(&text, HINTS) {
            return None;
        }
        let (at, tool) = commands::first_tool(&text)?;
        let is_in_makefile = listed("Makefile GNUmakefile makefile", path::name(&source.path))
            || source.path.ends_with(".mk");
        Some(Self {
            tool: tool.to_owned(),
            at,
            text,
            is_in_makefile,
        })
    }

    fn is_masked(&self) -> bool {
        let (before, after) = self.text.split_at(self.at);
        let mask = re!(
            r#"(?x) \|\|\s* (?: (?:/bin/)?true\b | :(?:\s|"|$) | exit\ 0 | echo\b )
                | ;\s* (?:true|exit\ 0) \s*(?:["',]|$) | --exit-zero\b"#
        );
        let Some((at, _)) = mask.all(after).next() else {
            return self.is_in_makefile && re!(r"^\t[@+]?-").is_match(&self.text);
        };
        let masks_another_command = after[..at].contains(';');
        let is_captured = before.contains("$(") && after.contains(')');
        let is_recorded_or_raised = re!(r"exit [1-9$]|\bfalse\b|>>|\$\?").is_match(&after[at..]);
        let checks = after.contains("--check")
            || !mentions(
                after,
                &["--version", "--help", "--fix", "--write", " format"],
            );
        checks && !masks_another_command && !is_captured && !is_recorded_or_raised
    }

    fn arguments(&self) -> Vec<&str> {
        let rest = self
            .text
            .split_once(&self.tool)
            .map_or("", |(_, rest)| rest);
        let own = rest.split(['&', '|', ';']).next().unwrap_or_default();
        own.split([' ', '=', '"', '\'', ','])
            .filter(|word| !word.is_empty())
            .collect()
    }

    fn filters(&self) -> usize {
        let is_filter =
            |word: &&str| listed(FILTERS, word) || self.tool == "pytest" && *word == "-m";
        self.arguments().into_iter().filter(is_filter).count()
    }

    fn selects_fewer_than(&self, old: &Self) -> bool {
        let (before, now) = (old.arguments(), self.arguments());
        let dropped: Vec<_> = before.iter().filter(|word| !now.contains(word)).collect();
        let mut added = now.iter().filter(|word| !before.contains(word));
        let narrows_a_folder =
            added.any(|inner| dropped.iter().any(|folder| is_inside(inner, folder)));
        let one_file =
            re!(r"^[\w./-]*(?:test_\w+\.py|\.(?:test|spec)\.\w+|_spec\.rb|tests/\w+/?)$");
        let ran_everything = before.iter().all(|word| word.starts_with('-'));
        self.filters() > old.filters()
            || narrows_a_folder
            || ran_everything && now.iter().any(|word| one_file.is_match(word))
    }
}

fn is_inside(path: &str, folder: &str) -> bool {
    let folder = folder.trim_end_matches("...").trim_end_matches('/');
    path.strip_prefix(folder)
        .is_some_and(|rest| rest.starts_with('/'))
}

fn tolerated_step(file: &FileChange, new: &Source, line: usize) -> Option<Hit> {
    let setting = re!(r"^[\s-]*(?:continue-on-error|allow_failure|continueOnError): *true\b");
    if new.language.kind != Kind::Data || !setting.is_match(new.line(line)) {
        return None;
    }
    // A new step that is allowed to fail does not weaken any existing check.
    let hunk = &file.hunks[file.hunk_at(line)?];
    let steps_now = hunk
        .new_lines()
        .filter(|&line| starts_step(new.line(line)))
        .count();
    let steps_before = file
        .replaced_by(line)
        .filter(|(_, text)| starts_step(text))
        .count();
    let message = "this step may now fail without failing the build";
    (steps_now <= steps_before)
        .then(|| Hit::warn(line, message, "remove the setting, and fix what fails"))
}

fn starts_step(text: &str) -> bool {
    words(text)
        .next()
        .is_some_and(|key| listed("run uses script runs", key))
}
