//! The rules: their cases, and their examples in the manual.

mod case;
mod placeholders;

use std::collections::BTreeMap;

use serde_json::Value;

use self::case::Case;
use crate::support::{ALNUM, Project, SOURCE, random};

/// One test for each file in `fixtures/rules`.
macro_rules! files {
    ($($file:ident)*) => {
        const FILES: &[&str] = &[$(stringify!($file)),*];

        mod cases {
            $(#[test]
            fn $file() {
                super::play_file(&stringify!($file).replace('_', "-"));
            })*
        }
    };
}

files! {
    blanket_suppression
    broken_import
    config
    conflict_marker
    debugger
    duplicate_definition
    elided_code
    encoding_damage
    focused_test
    gate_changed
    gutted_test
    hidden_unicode
    line_endings
    lost_content
    lowered_bar
    masked_failure
    no_block
    removed_test
    secret
    skipped_test
    stray_file
    stubbed_code
    syntax_error
    tool_markup
    undefined_name
    waiver_added
    waivers
    weakened_test
}

fn cases_in(file: &str) -> BTreeMap<String, Case> {
    let path = format!("{SOURCE}/fixtures/rules/{file}.toml");
    toml::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

/// Plays every case of a file and compares the messages, or only the one that `CASE` names.
fn play_file(file: &str) {
    let mut cases = cases_in(file);
    if let Ok(name) = std::env::var("CASE") {
        let Some(case) = cases.remove(&name) else {
            panic!("{file} has no case {name}, only {:?}", cases.keys());
        };
        let outcome = case.play(&name, file);
        println!("{}", outcome.review);
        assert_eq!(outcome.fault, None);
        return;
    }
    let mut messages = String::new();
    let mut faults = String::new();
    for (name, case) in cases {
        let outcome = case.play(&name, file);
        if let Some(fault) = outcome.fault {
            faults += &format!("{fault}: CASE={name}\n{}\n", outcome.review);
        }
        messages += &format!("=== {name}\n{}\n", outcome.review);
    }
    assert!(faults.is_empty(), "{faults}");
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("../../../fixtures/rules/messages");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(file, messages));
}

fn all_rules() -> Vec<Value> {
    let listed = Project::bare().stopgate("rules --format json");
    serde_json::from_value(listed.json()).unwrap()
}

#[test]
fn every_rule_has_cases_and_every_file_of_cases_is_played() {
    let mut names = Vec::new();
    for rule in all_rules()
        .into_iter()
        .filter(|rule| rule["id"] != OF_TURNS_ONLY)
    {
        names.push(rule["id"].as_str().unwrap().to_owned());
    }
    for entry in std::fs::read_dir(format!("{SOURCE}/fixtures/rules")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        names.extend(name.strip_suffix(".toml").map(str::to_owned));
    }
    for name in names {
        assert!(FILES.contains(&name.replace('-', "_").as_str()), "{name}");
    }
}

/// No staged change can show it. Its cases are in `lost.rs`.
const OF_TURNS_ONLY: &str = "lost-work";

/// One side of a diff: its lines without those that start with `other`.
fn side(diff: &str, other: char) -> String {
    let mut text = String::new();
    for line in diff.split('\n').filter(|line| !line.starts_with(other)) {
        text += &format!("{}\n", &line[1..]);
    }
    text
}

#[test]
fn each_example_in_the_manual_is_reported_by_its_rule() {
    for rule in all_rules() {
        let id = rule["id"].as_str().unwrap();
        let path = rule["example"]["path"].as_str().unwrap();
        let diff = rule["example"]["diff"].as_str().unwrap();
        let diff = diff.replace("<32 random characters>", &random(id, ALNUM, 32));
        let project = Project::bare();
        if !side(&diff, '+').is_empty() {
            project.write(path, side(&diff, '+'));
        }
        project.sh("git init -q && git add -A && git commit -q --allow-empty -m before");
        project.write(path, side(&diff, '-'));
        let findings = if id == OF_TURNS_ONLY {
            project.sh("git commit -qam without");
            project.write(path, side(&diff, '+'));
            project.agent().bash("git restore .");
            project.check("").findings()
        } else {
            project.check("--worktree").findings()
        };
        let expected = format!("{id} {}", rule["level"].as_str().unwrap());
        assert!(
            findings.iter().any(|finding| finding.ends_with(&expected)),
            "{id}: {findings:?}"
        );
    }
}

#[test]
fn a_finding_in_a_notebook_names_its_cell() {
    let project = Project::new();
    let cell = |source: &str| {
        format!("  {{\n   \"cell_type\": \"code\",\n   \"source\": [\n    \"{source}\"\n   ]\n  }}")
    };
    project.write(
        "sales.ipynb",
        format!(
            "{{\n \"cells\": [\n{},\n{}\n ],\n \"metadata\": {{}}\n}}\n",
            cell("%time sold = 1"),
            cell("breakpoint()")
        ),
    );
    let review = project.check("--worktree");
    assert_eq!(review.findings(), ["sales.ipynb:12 debugger block"]);
    assert!(review.out.contains("in cell 2"), "{}", review.out);
}
