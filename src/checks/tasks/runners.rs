//! The tasks of mise and of Task. One with a template that only its runner can fill runs whole.

use serde_json::Value;

use super::{
    ParseError, Runner, Script, Task, TaskFile, entries, exports, fill, quote, scalar, strings,
};
use crate::checks::formats::items;

/// Whether each variable of a mapping has a value that is written out.
fn is_literal(variables: &Value) -> bool {
    exports(variables).len() == entries(variables).count()
}

pub(super) fn read_mise(file: &TaskFile) -> Result<Vec<Task>, ParseError> {
    let config = file.toml()?;
    let mut tasks = Vec::new();
    for (name, keys) in entries(&config["tasks"]) {
        let mut task = file.task(
            Runner::Mise,
            name,
            file.line_of(name, file.line_of("[tasks", 1)),
        );
        task.needs = strings(&keys["depends"])
            .into_iter()
            .map(str::to_owned)
            .collect();
        let cwd = keys["dir"]
            .as_str()
            .unwrap_or_default()
            .replace("{{config_root}}", ".");
        let mut is_computed =
            !is_literal(&config["env"]) || !is_literal(&keys["env"]) || keys["file"].is_string();
        for text in strings(keys.get("run").unwrap_or(keys)) {
            is_computed |= text.contains("{{") || text.starts_with("#!") || cwd.contains("{{");
            task.scripts.push(Script {
                cwd: cwd.clone(),
                settings: [exports(&config["env"]), exports(&keys["env"])].concat(),
                ..file.script(text, task.origin.line)
            });
        }
        task.is_computed = is_computed;
        task.needs_bash = true;
        tasks.push(task);
    }
    Ok(tasks)
}

pub(super) fn read_taskfile(file: &TaskFile) -> Result<Vec<Task>, ParseError> {
    let config = file.yaml()?;
    let mut tasks = Vec::new();
    for (name, keys) in entries(&config["tasks"]) {
        let mut task = file.task(Runner::Taskfile, name, file.line_of(&format!("{name}:"), 1));
        for need in items(&keys["deps"]) {
            task.needs.extend(scalar(need.get("task").unwrap_or(need)));
        }
        let value_of = |name: &str| match name.strip_prefix('.')? {
            "CLI_ARGS" => Some(String::new()),
            name => scalar(keys["vars"].get(name).unwrap_or(&config["vars"][name]))
                .filter(|text| !text.contains("{{")),
        };
        let cwd = keys["dir"].as_str().unwrap_or_default();
        let mut is_computed = cwd.contains("{{");
        for level in [&config, keys] {
            is_computed |= !is_literal(&level["env"]) || !level["dotenv"].is_null();
        }
        let commands = keys.get("cmds").or(keys.get("cmd")).unwrap_or(keys);
        for command in items(commands).chain(commands.is_string().then_some(commands)) {
            let called = command["task"]
                .as_str()
                .map(|name| format!("task {}", quote(name)));
            let Some(text) = called.or(scalar(command.get("cmd").unwrap_or(command))) else {
                continue;
            };
            let filled = fill(&text, ["{{", "}}"], value_of);
            is_computed |= filled.is_none() || !command["vars"].is_null();
            task.scripts.push(Script {
                line: file.line_of(&text, task.origin.line),
                text: filled.unwrap_or(text),
                cwd: if command["task"].is_null() { cwd } else { "" }.to_owned(),
                settings: [exports(&config["env"]), exports(&keys["env"])].concat(),
                ..Script::default()
            });
        }
        task.is_computed = is_computed;
        task.needs_bash = true;
        tasks.push(task);
    }
    Ok(tasks)
}
