use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::base::finding::Level;
use crate::base::path;
use crate::base::unknown::Answer;
use crate::change::{ChangeSet, FileChange};
use crate::lang::role::{self, Role};
use crate::lang::{Source, templates};

pub static RULE: Rule = Rule {
    id: "syntax-error",
    summary: "A file no longer parses, so nothing that loads it can run.",
    blocks: "An exact parser rejects a new file, or a file that parsed before. That covers Python, \
        JavaScript, TypeScript, Rust, shell, JSON, YAML, TOML, XML, notebooks, and the scripts of \
        Vue and Svelte files. It includes compile-time errors such as `await` outside `async`. In \
        Go, Java, C#, Ruby, C, C++, CSS, Kotlin, Swift and PHP, the rule blocks when brackets stop \
        balancing or the code contains a curly quote.",
    warns: "A tolerant parser finds a new error in Go, Java, C# or Ruby. A JSON file gains \
        comments, and the program that reads it is not known. A file that may be meant for Python \
        2 or Rust 2015 has syntax that only that version accepts.",
    silent: "The file was already broken, is a template, or has build placeholders. The rule also \
        accepts Flow, comments in JSON whose reader allows them, scripts whose `#!` line names \
        Python 2, and brackets that are split across `#if`.",
    example: Example {
        path: "package.json",
        diff: " {\n-  \"version\": \"1.2.0\",\n+  \"version\": \"1.3.0\"\n   \"private\": true\n }",
    },
    scope: Scope::File,
    skips: &[Role::Invalid, Role::Vendored, Role::Filtered],
    traits: &[Trait::FoundByTools, Trait::ReportsParsing],
    check: Check::Project(check),
};

fn check(file: &FileChange, change: &ChangeSet) -> Answer<Vec<Hit>> {
    let Some(new) = file.text() else {
        return Ok(Vec::new());
    };
    let Some(find_breakage) = new.language.breakage else {
        return Ok(Vec::new());
    };
    // If a rename changed the file's language, the file is judged as a new one.
    let old = file
        .old_text()
        .filter(|old| !file.resolves_conflict && old.language == new.language);
    let Some(breakage) = find_breakage(old, new, &change.after)? else {
        return Ok(Vec::new());
    };
    if templates::is_template(new, breakage.line) {
        return Ok(Vec::new());
    }
    // A new fixture is as likely to test a parser's errors as to be a mistake.
    let is_doubtful = !breakage.is_proven || old.is_none() && is_test_data(new);
    let level = if is_doubtful {
        Level::Warn
    } else {
        Level::Block
    };
    Ok(vec![Hit::new(
        level,
        breakage.line,
        breakage.message,
        breakage.fix,
    )])
}

fn is_test_data(source: &Source) -> bool {
    let is_deep_in_tests = role::is_in_tests(path::folder(&source.path));
    role::is_fixture(&source.path) || !source.language.is_program() && is_deep_in_tests
}
