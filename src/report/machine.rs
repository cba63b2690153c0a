//! A review for programs.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::text;
use crate::base::finding::{Finding, Level};
use crate::base::show::{plain, printable, printable_lines};
use crate::review::Review;
use crate::rules;

const NOT_IN_URI: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

pub fn json(review: &Review) -> Value {
    let verdict = if review.blocks() { "block" } else { "allow" };
    json!({"verdict": verdict, "files": review.files, "findings": review.findings, "unchecked": review.unchecked})
}

fn severity(finding: &Finding) -> &'static str {
    if finding.level == Level::Block {
        "error"
    } else {
        "warning"
    }
}

/// SARIF 2.1.0.
pub fn sarif(review: &Review) -> Value {
    let file = |path: &str| json!({"uri": utf8_percent_encode(path, NOT_IN_URI).to_string()});
    let ids: BTreeSet<_> = review
        .findings
        .iter()
        .map(|finding| finding.rule.as_str())
        .collect();
    let rules = ids.into_iter().map(|id| {
        json!({"id": id, "shortDescription": {"text": rules::find(id).map_or("Defined in the project's config.", |rule| rule.summary)}})
    });
    let results = review.findings.iter().map(|finding| {
        let region = json!({"startLine": finding.line, "snippet": {"text": finding.evidence}});
        json!({
            "ruleId": finding.rule,
            "level": severity(finding),
            "message": {"text": format!("{}; fix: {}", finding.message, finding.fix)},
            "locations": [{"physicalLocation": {"artifactLocation": file(&finding.path), "region": region}}],
        })
    });
    let notifications = review.unchecked.iter().map(|entry| {
        let text = format!("not checked: {}", entry.reason);
        json!({"level": "warning", "message": {"text": text}, "locations": [{"physicalLocation": {"artifactLocation": file(&entry.path)}}]})
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "stopgate", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Value>()}},
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": notifications.collect::<Value>()}],
            "results": results.collect::<Value>(),
        }],
    })
}

/// The verdict, then one workflow command of GitHub Actions for each annotation.
pub fn github(review: &Review) -> String {
    let data = |text: &str| {
        printable_lines(text)
            .replace('%', "%25")
            .replace('\n', "%0A")
    };
    let property = |text: &str| {
        data(&printable(text))
            .replace(':', "%3A")
            .replace(',', "%2C")
    };
    // The runner also reads commands of an older form, anywhere in a line.
    let verdict =
        plain(&text::verdict(&review.blocking().collect::<Vec<_>>())).replace("##[", "## [");
    let findings = review.findings.iter().map(|it| {
        let message = data(&format!("{}\n{}\nfix: {}", it.message, it.evidence, it.fix));
        format!(
            "::{} file={},line={},title={}::{message}\n",
            severity(it),
            property(&it.path),
            it.line,
            property(&it.rule)
        )
    });
    let unchecked = review.unchecked.iter().map(|it| {
        format!(
            "::warning file={},title=not checked::{}\n",
            property(&it.path),
            data(&it.reason)
        )
    });
    [verdict]
        .into_iter()
        .chain(findings)
        .chain(unchecked)
        .collect()
}
