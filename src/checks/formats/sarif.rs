//! The failures in a SARIF 2.1.0 log.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{items, severity_of};
use crate::base::ascii::re;
use crate::checks::results::{Diagnostic, Severity};

pub fn diagnostics(log: &Value) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for run in items(&log["runs"]) {
        found.extend(items(&run["results"]).filter_map(|result| diagnostic(result, run)));
    }
    found
}

fn diagnostic(result: &Value, run: &Value) -> Option<Diagnostic> {
    let rule = rule_of(result, run);
    let level = result["level"]
        .as_str()
        .or(rule["defaultConfiguration"]["level"].as_str());
    // A suppression counts unless it was rejected, or is still under review.
    let is_accepted =
        |suppression: &Value| matches!(suppression["status"].as_str(), None | Some("accepted"));
    let is_failure = matches!(result["kind"].as_str(), None | Some("fail"))
        && !matches!(level, Some("note" | "none"))
        && result["baselineState"] != "absent"
        && !items(&result["suppressions"]).any(is_accepted);
    let mut message = message_of(&result["message"], rule, run).filter(|_| is_failure)?;
    if let Some(id) = result["ruleId"].as_str().or(rule["id"].as_str()) {
        message = format!("{id}: {message}");
    }
    let severity = match level {
        Some("error") => severity_of(&message),
        _ => Severity::Warning,
    };
    let place = &result["locations"][0]["physicalLocation"];
    let line = place["region"]["startLine"]
        .as_u64()
        .unwrap_or(1)
        .try_into()
        .ok()?;
    Some(Diagnostic::new(
        &path_of(&place["artifactLocation"], run)?,
        line,
        &message,
        severity,
    ))
}

fn at<'v>(list: &'v Value, index: &Value) -> Option<&'v Value> {
    list.get(usize::try_from(index.as_u64()?).ok()?)
}

fn rule_of<'v>(result: &Value, run: &'v Value) -> &'v Value {
    let rules = &run["tool"]["driver"]["rules"];
    let id = result.get("ruleId").unwrap_or(&result["rule"]["id"]);
    let by_index = at(
        rules,
        result.get("ruleIndex").unwrap_or(&result["rule"]["index"]),
    );
    by_index
        .or_else(|| items(rules).find(|rule| rule["id"] == *id))
        .unwrap_or(&Value::Null)
}

fn message_of(message: &Value, rule: &Value, run: &Value) -> Option<String> {
    let id = message["id"].as_str().unwrap_or_default();
    let places = [
        message,
        &rule["messageStrings"][id],
        &run["tool"]["driver"]["globalMessageStrings"][id],
    ];
    let mut text = places
        .iter()
        .find_map(|place| place["text"].as_str())?
        .to_owned();
    for (index, argument) in items(&message["arguments"]).enumerate() {
        text = text.replace(
            &format!("{{{index}}}"),
            argument.as_str().unwrap_or_default(),
        );
    }
    Some(text)
}

fn path_of(location: &Value, run: &Value) -> Option<String> {
    let listed = at(&run["artifacts"], &location["index"]).map(|artifact| &artifact["location"]);
    let location = listed
        .filter(|_| location["uri"].is_null())
        .unwrap_or(location);
    let mut uri = location["uri"].as_str()?.to_owned();
    let base = &run["originalUriBaseIds"][location["uriBaseId"].as_str().unwrap_or_default()];
    if let Some(base) = base["uri"].as_str().filter(|_| !uri.starts_with("file:")) {
        uri.insert_str(0, base);
    }
    // On Windows the slash before the drive's letter is no part of the path.
    let scheme =
        re!(r"^(file:(?://(?:localhost)?)?/)[A-Za-z]:|^(file:(?://(?:localhost)?)?)").first(&uri);
    let path = &uri[scheme.unwrap_or_default().len()..];
    Some(percent_decode_str(path).decode_utf8_lossy().into_owned())
}
