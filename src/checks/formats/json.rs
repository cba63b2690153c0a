//! Diagnostics as JSON: the formats of ESLint, Ruff, pyright, ShellCheck, Terraform and cargo.

use serde_json::Value;

use super::severity_of;
use crate::checks::results::{Diagnostic, Severity};

/// The items of an array, and none for any other value.
pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub fn diagnostics(value: &Value) -> Vec<Diagnostic> {
    let mut found = Vec::from_iter(cargo(value));
    found.extend(super::sarif::diagnostics(value));
    found.extend(items(&value["generalDiagnostics"]).filter_map(pyright));
    found.extend(items(&value["comments"]).filter_map(shellcheck));
    found.extend(items(&value["diagnostics"]).filter_map(terraform));
    for item in items(value) {
        found.extend(ruff(item));
        found.extend(items(&item["messages"]).filter_map(|message| eslint(item, message)));
    }
    found
}

/// What ESLint left out because the project's file of suppressions lists it. One more fault of the
/// same rule in a file brings them all back.
pub fn suppressed_by_eslint(report: &str) -> Vec<Diagnostic> {
    let files: Value = serde_json::from_str(report).unwrap_or_default();
    let mut found = Vec::new();
    for file in items(&files) {
        let listed = items(&file["suppressedMessages"])
            .filter(|message| message["suppressions"][0]["kind"] == "file");
        found.extend(listed.filter_map(|message| eslint(file, message)));
    }
    found
}

/// The fields that every format has, under whatever names.
struct Fields<'a> {
    path: &'a Value,
    line: Option<u64>,
    rule: Option<&'a str>,
    message: &'a Value,
    is_warning: bool,
}

impl Fields<'_> {
    fn read(self) -> Option<Diagnostic> {
        let mut message = self.message.as_str()?.to_owned();
        if let Some(rule) = self.rule {
            message = format!("{rule}: {message}");
        }
        let severity = if self.is_warning {
            Severity::Warning
        } else {
            severity_of(&message)
        };
        let line = self.line?.try_into().ok()?;
        Some(Diagnostic::new(
            self.path.as_str()?,
            line,
            &message,
            severity,
        ))
    }
}

fn eslint(file: &Value, message: &Value) -> Option<Diagnostic> {
    let fields = Fields {
        path: &file["filePath"],
        line: message["line"].as_u64(),
        rule: message["ruleId"].as_str(),
        message: &message["message"],
        is_warning: message["severity"] == 1,
    };
    fields.read()
}

fn ruff(item: &Value) -> Option<Diagnostic> {
    let fields = Fields {
        path: &item["filename"],
        line: item["location"]["row"].as_u64(),
        rule: item["code"].as_str(),
        message: &item["message"],
        is_warning: item["severity"] == "warning",
    };
    fields.read()
}

fn pyright(item: &Value) -> Option<Diagnostic> {
    let fields = Fields {
        path: &item["file"],
        line: item["range"]["start"]["line"]
            .as_u64()
            .map(|line| line.saturating_add(1)),
        rule: item["rule"].as_str(),
        message: &item["message"],
        is_warning: item["severity"] == "warning",
    };
    fields.read().filter(|_| item["severity"] != "information")
}

/// ShellCheck exits with 1 for a comment of any level.
fn shellcheck(item: &Value) -> Option<Diagnostic> {
    let rule = format!("SC{}", item["code"]);
    let fields = Fields {
        path: &item["file"],
        line: item["line"].as_u64(),
        rule: Some(&rule),
        message: &item["message"],
        is_warning: false,
    };
    let mut found = fields.read()?;
    if rule.starts_with("SC10") && item["level"] == "error" {
        found.severity = Severity::Hiding;
    }
    Some(found)
}

fn terraform(item: &Value) -> Option<Diagnostic> {
    let fields = Fields {
        path: &item["range"]["filename"],
        line: item["range"]["start"]["line"].as_u64(),
        rule: item["summary"].as_str(),
        message: item.get("detail").unwrap_or(&item["summary"]),
        is_warning: item["severity"] == "warning",
    };
    let found = fields.read()?;
    // Terraform does not validate what depends on a block with an error.
    let severity = match found.severity {
        Severity::Warning => Severity::Warning,
        _ => Severity::Hiding,
    };
    Some(Diagnostic { severity, ..found })
}

fn cargo(row: &Value) -> Option<Diagnostic> {
    let message = if row["reason"] == "compiler-message" {
        &row["message"]
    } else {
        row
    };
    let mut span = items(&message["spans"]).find(|span| span["is_primary"] == true)?;
    // A fault inside a macro is its caller's.
    while span["expansion"]["span"].is_object() {
        span = &span["expansion"]["span"];
    }
    let rule = message["code"]["code"].as_str();
    let is_lint = rule.is_some_and(|rule| !rule.starts_with('E'));
    let severity = match message["level"].as_str()? {
        "warning" => Severity::Warning,
        // The crates that depend on this one are not compiled.
        "error" if is_lint => Severity::Hiding,
        "error" => Severity::Fatal,
        _ => return None,
    };
    let fields = Fields {
        path: &span["file_name"],
        line: span["line_start"].as_u64(),
        rule,
        message: &message["message"],
        is_warning: false,
    };
    // The labels and the notes say what was expected and what was found.
    let labels = items(&message["spans"]).map(|span| &span["label"]);
    let notes = items(&message["children"]).map(|child| &child["message"]);
    let mut detail = Vec::from_iter(labels.chain(notes).filter_map(Value::as_str));
    detail.retain(|line| !line.contains("#[") && !line.contains("https://"));
    Some(Diagnostic {
        severity,
        detail: detail.join("\n"),
        ..fields.read()?
    })
}
