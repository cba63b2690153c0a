//! The entries of pre-commit, lefthook and lint-staged.

use serde_json::Value;

use super::{
    FileFilter, ParseError, Runner, Script, Task, TaskFile, entries, exports, quote, scalar,
    strings,
};
use crate::base::path;
use crate::checks::builtin;
use crate::checks::formats::items;

const OWN_ENVIRONMENT: &str = "runs in an environment that pre-commit downloads";
/// What pre-commit calls kinds of file, where that is not their extension.
const TYPES: [(&str, &str); 11] = [
    ("c++", "cc|cpp|cxx|hh|hpp|hxx"),
    ("kotlin", "kt|kts"),
    ("terraform", "tf|tfvars"),
    ("python", "py"),
    ("javascript", "js|mjs|cjs"),
    ("rust", "rs"),
    ("markdown", "md"),
    ("yaml", "yml|yaml"),
    ("shell", "sh|bash"),
    ("ruby", "rb"),
    ("jupyter", "ipynb"),
];

fn hook(file: &TaskFile, name: &str, mut script: Script, files: Option<FileFilter>) -> Task {
    if files.as_ref().is_some_and(|filter| !filter.is_valid()) {
        script.obstacle = Some("chooses its files by a pattern that stopgate cannot read");
    }
    let mut task = file.task(Runner::Hook, name, script.line);
    task.scripts.push(script);
    task.files = files.map(|filter| FileFilter {
        base: task.folder.clone(),
        ..filter
    });
    task
}

pub(super) fn read_pre_commit(file: &TaskFile) -> Result<Vec<Task>, ParseError> {
    let config = file.yaml()?;
    let mut tasks = Vec::new();
    for repository in items(&config["repos"]) {
        for keys in items(&repository["hooks"]) {
            let stages = strings(&keys["stages"]);
            let is_for_changes =
                |stage: &&str| stage.ends_with("commit") || stage.ends_with("push");
            if stages.is_empty() || stages.iter().any(is_for_changes) {
                tasks.push(pre_commit_hook(
                    file,
                    &config,
                    keys,
                    repository["repo"] == "local",
                ));
            }
        }
    }
    Ok(tasks)
}

fn pre_commit_hook(file: &TaskFile, config: &Value, keys: &Value, is_local: bool) -> Task {
    let id = keys["id"].as_str().unwrap_or_default();
    let tool = builtin::ALL
        .iter()
        .find(|tool| !is_local && tool.hooks.contains_key(id));
    let published = tool.map(|tool| tool.hooks[id].as_str());
    let entry = keys["entry"].as_str().or(published);
    let mut words = vec![entry.unwrap_or(id).to_owned()];
    match keys.get("args") {
        Some(arguments) => {
            for word in items(arguments).filter_map(scalar) {
                // The published hooks for Terraform take the tool's own options behind this prefix.
                let own = word.strip_prefix("--args=").filter(|_| tool.is_some());
                words.push(quote(own.unwrap_or(&word)).replace("__GIT_WORKING_DIR__", "."));
            }
        }
        None => words.extend(tool.map(|tool| tool.hook_arguments.clone())),
    }
    let mut script = Script {
        text: words.join(" ").trim().to_owned(),
        line: file.line_of(&format!("id: {id}"), 1),
        ..Script::default()
    };
    let language = keys["language"].as_str().unwrap_or_default();
    if entry.is_none() || ["pygrep", "fail", "docker", "docker_image"].contains(&language) {
        script.obstacle = Some(OWN_ENVIRONMENT);
    } else if language.ends_with("script") && !script.text.starts_with(['.', '/']) {
        script.text.insert_str(0, "./");
    }
    let mut filter = FileFilter::default();
    for level in [config, keys] {
        filter.patterns.extend(scalar(&level["files"]));
        filter.excluded_patterns.extend(scalar(&level["exclude"]));
    }
    // A file has to be of all of `types`, and of one of `types_or`.
    let mut types = Vec::from_iter(items(&keys["types"]).map(type_pattern));
    types.push(type_pattern(&keys["types_or"]));
    let published_files = tool.and_then(|tool| tool.hook_files.clone());
    let takes_files =
        keys["pass_filenames"] != false && (tool.is_none() || published_files.is_some());
    // The project's own `types` take the place of the hook's, and for some hooks its `files` do.
    let is_replaced =
        types.iter().any(Option::is_some) || id == "eslint" && keys["files"].is_string();
    filter
        .patterns
        .extend(published_files.filter(|_| !is_replaced));
    filter.patterns.extend(types.into_iter().flatten());
    filter
        .excluded_patterns
        .extend(type_pattern(&keys["exclude_types"]));
    hook(file, id, script, takes_files.then_some(filter))
}

fn type_pattern(types: &Value) -> Option<String> {
    let mut extensions = Vec::new();
    for name in strings(types) {
        if matches!(name, "file" | "text" | "non-executable") {
            return None;
        }
        let known = TYPES.iter().find(|(known, _)| *known == name);
        extensions.push(known.map_or(regex::escape(name), |(_, pattern)| (*pattern).to_owned()));
    }
    (!extensions.is_empty()).then(|| format!(r"\.(?:{})$", extensions.join("|")))
}

pub(super) fn read_lefthook(file: &TaskFile) -> Result<Vec<Task>, ParseError> {
    let config = file.yaml()?;
    let mut tasks = Vec::new();
    for stage in [&config["pre-commit"], &config["pre-push"]] {
        let mut jobs =
            Vec::from_iter(entries(&stage["commands"]).map(|(name, keys)| (name.as_str(), keys)));
        for job in items(&stage["jobs"]) {
            let inner = items(&job["group"]["jobs"]).chain([job]);
            jobs.extend(inner.map(|keys| (keys["name"].as_str().unwrap_or("hook"), keys)));
        }
        for (name, keys) in jobs {
            let Some(run) = keys["run"].as_str() else {
                continue;
            };
            let mut script = file.script(run, 1);
            for placeholder in ["{staged_files}", "{push_files}", "{all_files}", "{files}"] {
                script.text = script
                    .text
                    .replace(&format!("\"{placeholder}\""), "")
                    .replace(placeholder, "");
            }
            script.cwd = scalar(&keys["root"]).unwrap_or_default();
            script.settings = exports(&keys["env"]);
            let mut filter = FileFilter::of_globs(&strings(&keys["glob"]));
            match scalar(&keys["exclude"]) {
                Some(pattern) => filter.excluded_patterns.push(pattern),
                None => {
                    filter.excluded_globs = FileFilter::of_globs(&strings(&keys["exclude"])).globs
                }
            }
            let takes_files = script.text != run;
            tasks.push(hook(file, name, script, takes_files.then_some(filter)));
        }
    }
    Ok(tasks)
}

pub(super) fn read_lint_staged(file: &TaskFile) -> Result<Vec<Task>, ParseError> {
    if !path::extension(file.path).ends_with('s') {
        return Ok(lint_staged_tasks(file, &file.yaml()?));
    }
    // A config in JavaScript is read if it only exports an object of plain values.
    let object = file.text.find('{').zip(file.text.rfind('}'));
    let text = object
        .and_then(|(start, end)| file.text.get(start..=end))
        .unwrap_or("?");
    let options = jsonc_parser::ParseOptions::default();
    Ok(
        match jsonc_parser::parse_to_serde_value::<Value>(text, &options) {
            Ok(config) => lint_staged_tasks(file, &config),
            Err(_) => {
                let script = Script {
                    obstacle: Some("computes its commands in JavaScript"),
                    ..file.script("lint-staged", 1)
                };
                vec![hook(file, "lint-staged", script, None)]
            }
        },
    )
}

pub(super) fn lint_staged_tasks(file: &TaskFile, config: &Value) -> Vec<Task> {
    let mut tasks = Vec::new();
    for (glob, commands) in entries(config) {
        for command in strings(commands) {
            let script = file.script(command, file.line_of(glob, 1));
            tasks.push(hook(
                file,
                "lint-staged",
                script,
                Some(FileFilter::of_globs(&[glob])),
            ));
        }
    }
    tasks
}
