//! A review for programs.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::text;
use crate::base::finding::{Finding, Level, Unchecked};
use crate::base::show::{is_hidden, plain, printable, printable_lines};
use crate::review::Review;
use crate::rules;

const NOT_IN_URI: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

pub fn json(review: &Review) -> Value {
    json!({
        "verdict": if review.blocks() { "block" } else { "allow" },
        "files": review.files,
        "findings": review.findings,
        "unchecked": review.unchecked,
    })
}

/// Indented JSON that is also safe on a terminal: JSON itself escapes only the ASCII controls.
pub fn printed(value: &Value) -> String {
    let mut text = String::new();
    for character in format!("{value:#}\n").chars() {
        if character == '\n' || !is_hidden(character) {
            text.push(character);
            continue;
        }
        for unit in character.encode_utf16(&mut [0; 2]) {
            text += &format!("\\u{unit:04x}");
        }
    }
    text
}

fn severity(finding: &Finding) -> &'static str {
    match finding.level {
        Level::Block => "error",
        Level::Warn => "warning",
    }
}

/// SARIF 2.1.0.
pub fn sarif(review: &Review) -> Value {
    let ids: BTreeSet<_> = review
        .findings
        .iter()
        .map(|finding| finding.rule.as_str())
        .collect();
    let rules: Value = ids.into_iter().map(sarif_rule).collect();
    let results: Value = review.findings.iter().map(sarif_result).collect();
    let notifications: Value = review.unchecked.iter().map(sarif_notification).collect();
    let driver = json!({"name": "stopgate", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    let invocation =
        json!({"executionSuccessful": true, "toolExecutionNotifications": notifications});
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "invocations": [invocation], "results": results}],
    })
}

/// GitHub's code scanning requires a rule to have all three texts.
fn sarif_rule(id: &str) -> Value {
    let rule = rules::find(id);
    let summary = rule.map_or("A criterion or a check of this project.", |rule| {
        rule.summary
    });
    let mut full = summary.to_owned();
    for (heading, text) in rule
        .iter()
        .flat_map(|rule| [("Blocks", rule.blocks), ("Warns", rule.warns)])
    {
        if !text.is_empty() {
            full += &format!(" {heading}: {text}");
        }
    }
    let help = format!("{full} A comment `stopgate: allow({id}) REASON` waives a finding.");
    json!({"id": id, "shortDescription": sarif_text(summary), "fullDescription": sarif_text(&full), "help": sarif_text(&help)})
}

/// In SARIF, brackets make a link and braces a placeholder.
fn sarif_text(text: &str) -> Value {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '[' | ']' | '\\' => escaped.push('\\'),
            '{' | '}' => escaped.push(character),
            _ => {}
        }
        escaped.push(character);
    }
    json!({"text": escaped})
}

fn sarif_file(path: &str) -> Value {
    json!({"uri": utf8_percent_encode(path, NOT_IN_URI).to_string()})
}

fn sarif_result(finding: &Finding) -> Value {
    let region = json!({"startLine": finding.line, "snippet": {"text": finding.evidence}});
    let place = json!({"artifactLocation": sarif_file(&finding.path), "region": region});
    json!({
        "ruleId": finding.rule,
        "level": severity(finding),
        "message": sarif_text(&format!("{}; fix: {}", finding.message, finding.fix)),
        "locations": [{"physicalLocation": place}],
    })
}

fn sarif_notification(entry: &Unchecked) -> Value {
    json!({
        "level": "warning",
        "message": sarif_text(&format!("not checked: {}", entry.reason)),
        "locations": [{"physicalLocation": {"artifactLocation": sarif_file(&entry.path)}}],
    })
}

/// The verdict, then one workflow command of GitHub Actions for each annotation.
pub fn github(review: &Review) -> String {
    // The runner also reads commands of an older form, anywhere in a line.
    let mut text = plain(&text::verdict(&review.at(Level::Block))).replace("##[", "## [");
    for finding in &review.findings {
        let Finding {
            line,
            message,
            evidence,
            fix,
            ..
        } = finding;
        let (file, title) = (
            github_property(&finding.path),
            github_property(&finding.rule),
        );
        let message = github_data(&format!("{message}\n{evidence}\nfix: {fix}"));
        text += &format!(
            "::{} file={file},line={line},title={title}::{message}\n",
            severity(finding)
        );
    }
    for entry in &review.unchecked {
        let (file, reason) = (github_property(&entry.path), github_data(&entry.reason));
        text += &format!("::warning file={file},title=not checked::{reason}\n");
    }
    text
}

fn github_data(text: &str) -> String {
    printable_lines(text)
        .replace('%', "%25")
        .replace('\n', "%0A")
}

fn github_property(text: &str) -> String {
    github_data(&printable(text))
        .replace(':', "%3A")
        .replace(',', "%2C")
}
