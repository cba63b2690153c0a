use super::{Hit, Rule, Scope};
use crate::base::ascii::re;
use crate::base::text::mentions;
use crate::change::{ChangeSet, FileChange, Status, lines};
use crate::lang::{Language, Source, role};

pub static RULE: Rule = Rule {
    id: "blanket-suppression",
    summary: "A linter or a type checker is silenced wholesale.",
    blocks: "An existing file gains a file-wide disable of its linter or type checker.",
    warns: "A line-level one names no rule and gives no reason.",
    silent: "Ones that name a rule, file-wide too; explained line-level ones; generated files.",
    example: (
        "src/cart.ts",
        "+// @ts-nocheck\n export const count = (cart: string[]) => cart.length;",
    ),
    once: true,
    scope: Scope::Lines,
    check,
};

const HINTS: &[&str] = &[
    "disable",
    "@ts-",
    "noqa",
    "NOQA",
    "ignore",
    "skip-file",
    "allow(",
    "nolint",
    "NOLINT",
    "nosec",
    "@noflow",
    "SuppressWarnings",
];

fn check(file: &FileChange, _: &ChangeSet) -> Vec<Hit> {
    let Some(source) = file
        .text()
        .filter(|it| it.language.is_program() || it.language == Language::Markup)
    else {
        return Vec::new();
    };
    let mut hits = Vec::new();
    for (line, _) in file
        .fresh_lines()
        .filter(|(_, text)| text.len() < 1000 && mentions(text, HINTS))
    {
        let code = crate::lang::functions::uncommented(source, source.line_range(line));
        let texts = source
            .comments(line)
            .map(|it| it.trim_matches(|c: char| c.is_whitespace() || "/*#<!->".contains(c)));
        let mut texts = texts.chain(
            [code.trim()]
                .into_iter()
                .filter(|it| it.starts_with(['#', '@'])),
        );
        hits.extend(texts.find_map(|text| {
            if let Some(directive) = file_wide(source, line, text) {
                let message = format!("`{directive}` switches the checks off for the whole file");
                let hit = Hit::block(
                    line,
                    message,
                    "remove it and fix what is reported, or name the one rule that is wrong here",
                );
                let had_one = file.old_text().is_none_or(|old| {
                    old.text.contains(directive)
                        && old
                            .lines()
                            .any(|(_, it)| it.trim() == source.line(line).trim())
                });
                return (file.status != Status::Created && !had_one).then_some(hit);
            }
            let directive = line_level(source, line, text)?;
            Some(Hit::warn(
                line,
                format!("`{directive}` names no rule and gives no reason"),
                "fix what is reported, or name the rule and say why",
            ))
        }));
    }
    if hits.is_empty() || role::is_generated(source) || role::is_fixture(&source.path) {
        Vec::new()
    } else {
        hits
    }
}

fn file_wide<'t>(source: &Source, line: usize, text: &'t str) -> Option<&'t str> {
    let anywhere = re!(
        r"(?x) ^( @ts-nocheck | @noflow | mypy:\ *ignore-errors | pylint:\ *skip-file | pyre-ignore-all-errors ) (?:\s|$)
            | ^( (?:ruff|flake8):\ *(?i:noqa) | deno-lint-ignore-file | shellcheck\ disable=all | pyright:\ *ignore-all ) \s*(?:$|--|\#)
            | ^(biome-ignore-all\ lint): | ^(\#!\[allow\((?:[^)]*[,\ ])?(?:warnings|clippy::all)(?:,[^)]*)?\)\])"
    );
    let until_enabled = re!(
        r"^((?:es|ox|style)lint-disable|tslint:disable|rubocop:disable all|pylint: *disable *= *all|#pragma warning disable|NOLINTBEGIN)\s*(?:$|--)"
    );
    let above_the_code = re!(r"^(type: *ignore|nolint(?::all)?)\s*(?:$|//)");
    let is_first = || (1..=line).all(|above| source.code(above).trim().is_empty());
    let is_lifted = || {
        mentions(
            &source.text[source.line_range(line).end..],
            &[
                "lint-enable",
                "lint:enable",
                "rubocop:enable",
                "enable=all",
                "warning restore",
                "NOLINTEND",
            ],
        )
    };
    // ESLint reads its file-wide directive only from a block comment.
    let is_read =
        || !text.starts_with("eslint") || !source.line(line).trim_start().starts_with("//");
    let stands_alone = || source.code(line).trim().is_empty() || text.starts_with('#');
    let is_top_level = || {
        source.language != Language::Python && source.language != Language::Rust
            || !source.line(line).starts_with([' ', '\t'])
    };
    let found = anywhere.first(text).filter(|_| is_top_level());
    let found = found.or_else(|| {
        until_enabled
            .first(text)
            .filter(|_| is_read() && stands_alone() && is_top_level() && !is_lifted())
    });
    found.or_else(|| above_the_code.first(text).filter(|_| is_first()))
}

fn line_level<'t>(source: &Source, line: usize, text: &'t str) -> Option<&'t str> {
    let bare = re!(
        r#"^((?i:noqa)|(?:type|pyright): *ignore|nosec|@ts-ignore|@ts-expect-error|(?:es|ox|style)lint-disable(?:-next)?-line|nolint|NOLINT(?:NEXTLINE)?|rubocop:disable all|@SuppressWarnings\("all"\)|#\[allow\((?:warnings|clippy::all)\)\])$"#
    );
    let is_explained = || {
        source.code(line - 1).trim().is_empty()
            && source.comments(line - 1).any(lines::is_significant)
    };
    // In a test, an expected type error is the assertion.
    bare.first(text)
        .filter(|it| !(is_explained() || *it == "@ts-expect-error" && role::is_test(&source.path)))
}
