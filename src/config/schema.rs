//! The JSON Schema of the config, for editors.

use serde_json::{Map, Value, json};

use crate::lang::Language;
use crate::rules;

fn object(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "additionalProperties": false, "required": required, "properties": properties})
}

fn list_of(item: &Value, description: &str) -> Value {
    json!({"description": description, "anyOf": [{"type": "array", "items": item}, item, {"type": "null"}]})
}

pub fn schema() -> Value {
    let text = |description: &str| json!({"type": "string", "description": description});
    let globs = |description| list_of(&json!({"type": "string"}), description);
    let level = json!({"enum": ["block", "warn", "off", false]});
    let setting =
        |description: &str| json!({"description": description, "$ref": "#/$defs/setting"});
    let rules: Map<_, _> = rules::ALL
        .iter()
        .map(|rule| (rule.id.to_owned(), setting(rule.summary)))
        .collect();
    let mut criterion = object(
        json!({
            "id": text("The name under which findings are reported."),
            "level": level,
            "paths": globs("The files that it covers; all of them by default."),
            "exclude": globs("Files that it does not cover."),
            "language": {"type": "string", "examples": Language::parsed().map(Language::name).collect::<Vec<_>>()},
            "regex": text("A regular expression that added lines must not match."),
            "in": {"description": "Where a match of `regex` counts.", "enum": ["code", "comment", "string"]},
            "pattern": text("Code that must not be added, in ast-grep's pattern syntax."),
            "forbid": list_of(&json!({"enum": ["create", "modify", "delete"]}), "What must not happen to the files in `paths`."),
            "message": text("What the agent is told."),
        }),
        &["id"],
    );
    criterion["oneOf"] = json!([{"required": ["regex"]}, {"required": ["pattern", "language"]}, {"required": ["forbid", "paths"]}]);
    let tool = |mut own: Value, required: &[&str]| {
        let longest = crate::base::limits::LONGEST_TOOL_TIME.as_secs();
        own["run"] = text("A shell command, run in the repository's root after `stopgate trust`.");
        own["paths"] = globs("It runs when one of these files changes; any file by default.");
        own["level"] = level.clone();
        own["timeout"] = json!({"description": "In seconds.", "type": "integer", "minimum": 1, "maximum": longest, "default": crate::base::limits::TOOL_TIME.as_secs()});
        object(own, required)
    };
    let check = json!({
        "id": text("The name under which findings are reported."),
        "kind": {"description": "How its result is read; guessed by default.", "enum": ["diagnostics", "pass-or-fail"]},
        "baseline": {"description": "With `copy`, it may also run on a copy of the project before the change.", "enum": ["recorded", "copy"]},
    });
    let reviewer =
        json!({"criteria": list_of(&json!({"type": "string"}), "What the reviewer looks for.")});
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": ".stopgate.yml",
        "type": ["object", "null"],
        "additionalProperties": false,
        "properties": {
            "max_reworks": {"description": "How often one turn may be blocked.", "type": "integer", "minimum": 0, "default": super::DEFAULT_REWORKS},
            "exclude": globs("Files that are never reviewed, in gitignore's syntax."),
            "rules": {"type": ["object", "null"], "properties": rules, "additionalProperties": setting("The id of a criterion or a check.")},
            "criteria": {"type": ["array", "null"], "items": criterion},
            "checks": {"type": ["array", "null"], "items": tool(check, &["id", "run"])},
            "reviewer": tool(reviewer, &["run", "criteria"]),
        },
        "$defs": {"setting": {"anyOf": [level, object(json!({"level": level, "exclude": globs("Files that this rule skips.")}), &[])]}},
    })
}
