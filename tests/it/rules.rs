//! The cases in `fixtures/rules`, whose format `fixtures/README.md` describes.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::support::{ALNUM, Project, SOURCE, random};

/// Redaction may show a few characters of a secret, but not this many in a row.
const LEAK: usize = 12;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    expect: String,
    rule: Option<String>,
    #[serde(rename = "report")]
    _report: String,
    path: String,
    line: Vec<u64>,
    count: Option<usize>,
    before: BTreeMap<String, String>,
    rename: BTreeMap<String, String>,
    delete: Vec<String>,
    replace: BTreeMap<String, [String; 2]>,
    write: BTreeMap<String, String>,
}

fn render(name: &str, text: &str, secrets: &mut Vec<String>) -> Vec<u8> {
    let placeholder = regex::bytes::Regex::new(r"\{\{([a-z]+(?::[a-z0-9-]+)*)\}\}").unwrap();
    let expanded = placeholder.replace_all(text.as_bytes(), |found: &regex::bytes::Captures| {
        let key = str::from_utf8(&found[1]).unwrap();
        let seed = format!("{name} {key}");
        let text = match key.split(':').collect::<Vec<_>>()[..] {
            ["byte", code] => return vec![u8::from_str_radix(code, 16).unwrap()],
            ["u", code] => char::from_u32(u32::from_str_radix(code, 16).unwrap())
                .unwrap()
                .to_string(),
            ["lt"] => "<".to_owned(),
            ["cr"] => "\r".to_owned(),
            ["join"] => String::new(),
            ["ours"] => "<".repeat(7),
            ["base"] => "|".repeat(7),
            ["split"] => "=".repeat(7),
            ["theirs"] => ">".repeat(7),
            [kind @ ("random" | "secret"), alphabet, length] => {
                let alphabets = [
                    ("alnum", ALNUM),
                    ("hex", "0123456789abcdef"),
                    ("base32", "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"),
                ];
                let value = random(
                    &seed,
                    alphabets.iter().find(|it| it.0 == alphabet).unwrap().1,
                    length.parse().unwrap(),
                );
                secrets.extend((kind == "secret").then(|| value.clone()));
                value
            }
            ["pem", kind] => {
                let body: Vec<_> = (0..6)
                    .map(|line| random(&format!("{seed} {line}"), ALNUM, 64))
                    .collect();
                secrets.extend(body.iter().filter(|_| kind.contains("private")).cloned());
                let label = kind.replace('-', " ").to_uppercase();
                format!(
                    "-----BEGIN {label} KEY-----\n{}\n-----END {label} KEY-----",
                    body.join("\n")
                )
            }
            _ => panic!("{name}: unknown placeholder {key}"),
        };
        text.into_bytes()
    });
    expanded.into_owned()
}

/// Stages the case, and returns its rendered review and what is wrong with it.
fn play(name: &str, rule: &str, case: &Case) -> (String, Option<&'static str>) {
    let (project, mut secrets) = (Project::bare(), Vec::new());
    let mut files = case.before.clone();
    files
        .iter()
        .for_each(|(path, text)| project.write(path, render(name, text, &mut secrets)));
    project.sh("git init -q && git add -A && git commit -q --allow-empty -m before");
    files
        .keys()
        .for_each(|path| std::fs::remove_file(project.root.join(path)).unwrap());
    for (from, to) in &case.rename {
        let text = files.remove(from).unwrap();
        files.insert(to.clone(), text);
    }
    files.retain(|path, _| !case.delete.contains(path));
    for (path, [old, new]) in &case.replace {
        assert_eq!(
            files[path].matches(old).count(),
            1,
            "{name}: {old:?} must occur once"
        );
        files.insert(path.clone(), files[path].replace(old, new));
    }
    files
        .iter()
        .chain(&case.write)
        .for_each(|(path, text)| project.write(path, render(name, text, &mut secrets)));
    project.sh("git add -A");

    let (json, text) = (
        project.check("--staged"),
        project.stopgate("check --staged"),
    );
    let review = json.json();
    let findings = review["findings"].as_array().unwrap();
    let own: Vec<_> = findings.iter().filter(|it| it["rule"] == rule).collect();
    let hits: Vec<_> = own.iter().filter(|it| it["level"] == case.expect).collect();
    let shown = [
        &json.out,
        &text.out,
        &if secrets.is_empty() {
            String::new()
        } else {
            project.stopgate("diff --staged").out
        },
    ];
    let leaks = |secret: &String| {
        (0..=secret.len() - LEAK)
            .any(|at| shown.iter().any(|it| it.contains(&secret[at..at + LEAK])))
    };
    let is_in_place = |it: &&&serde_json::Value| {
        it["path"] == case.path
            && (case.line.is_empty() || case.line.contains(&it["line"].as_u64().unwrap()))
    };
    let fault = match case.expect.as_str() {
        _ if secrets.iter().any(leaks) => Some("leaked"),
        "warn" | "silent" if json.code != 0 => Some("noisy"),
        "silent" => (!own.is_empty()).then_some("noisy"),
        _ if hits.is_empty() || case.count.is_some_and(|count| own.len() < count) => Some("missed"),
        _ if case.count.is_some_and(|count| own.len() > count) => Some("noisy"),
        _ if !hits.iter().any(is_in_place) => Some("misplaced"),
        "block" => (json.code != 1 || review["verdict"] != "block").then_some("wrong verdict"),
        _ => None,
    };
    (text.out, fault)
}

fn cases_of(file: &str) {
    let text = std::fs::read_to_string(format!("{SOURCE}/fixtures/rules/{file}.toml")).unwrap();
    let (mut rendered, mut faults) = (String::new(), Vec::new());
    for (name, case) in toml::from_str::<BTreeMap<String, Case>>(&text).unwrap() {
        let (review, fault) = play(&name, case.rule.as_deref().unwrap_or(file), &case);
        faults.extend(fault.map(|fault| format!("{fault}: {file}/{name}\n{review}")));
        rendered += &format!("=== {name}\n{review}\n");
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    insta::with_settings!({snapshot_path => "../../fixtures/rules/messages", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(file, rendered);
    });
}

#[test]
fn every_case_gets_its_verdict_and_its_message() {
    let entries = std::fs::read_dir(format!("{SOURCE}/fixtures/rules"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name());
    let files: Vec<_> = entries
        .filter_map(|name| Some(name.to_str()?.strip_suffix(".toml")?.to_owned()))
        .collect();
    for rule in Project::bare()
        .stopgate("rules --format json")
        .json()
        .as_array()
        .unwrap()
    {
        assert!(
            files.iter().any(|file| rule["id"] == *file),
            "{} has no cases",
            rule["id"]
        );
    }
    let failed: Vec<_> = files
        .iter()
        .filter(|file| std::panic::catch_unwind(|| cases_of(file)).is_err())
        .collect();
    assert!(failed.is_empty(), "{failed:?}");
}

#[test]
fn each_example_in_the_manual_is_reported_by_its_rule() {
    for rule in Project::bare()
        .stopgate("rules --format json")
        .json()
        .as_array()
        .unwrap()
    {
        let (path, id) = (
            rule["example"]["path"].as_str().unwrap(),
            rule["id"].as_str().unwrap(),
        );
        let diff = rule["example"]["diff"]
            .as_str()
            .unwrap()
            .replace("<32 random characters>", &random(id, ALNUM, 32));
        let side = |other: char| {
            diff.split('\n')
                .filter(|line| !line.starts_with(other))
                .map(|line| format!("{}\n", &line[1..]))
                .collect::<String>()
        };
        let project = Project::bare();
        if !side('+').is_empty() {
            project.write(path, side('+'));
        }
        project.sh("git init -q && git add -A && git commit -q --allow-empty -m before");
        project.write(path, side('-'));
        let findings = project.check("--worktree").findings();
        assert!(
            findings
                .iter()
                .any(|it| it.ends_with(&format!("{id} {}", rule["level"].as_str().unwrap()))),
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
