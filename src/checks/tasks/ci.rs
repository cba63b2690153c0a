//! The jobs of GitHub Actions, GitLab CI and CircleCI. A job is a task, and each step a script.

use serde_json::Value;

use super::{
    ParseError, Runner, Script, Task, TaskFile, entries, export, exports, fill, scalar, strings,
};
use crate::base::ascii::re;
use crate::base::{limits, path};
use crate::checks::builtin;
use crate::checks::formats::items;

const OTHER_SYSTEM: &str = "is for another operating system";
/// Shell text for the project's root, which stands in for the CI's workspace.
pub const ROOT: &str = "$(git rev-parse --show-toplevel)";
const COMPUTED: &str = "has a part that only the CI can compute";

pub(super) fn is_workflow(file: &str) -> bool {
    path::folder(file) == ".github/workflows" && matches!(path::extension(file), "yml" | "yaml")
}

/// Whether the workflow judges changes. Others make releases, or run by the clock or by hand.
fn runs_on_changes(triggers: &Value) -> bool {
    let mut names = strings(triggers);
    for (name, keys) in entries(triggers) {
        let is_for_tags = !keys["tags"].is_null() && keys["branches"].is_null();
        names.extend((!is_for_tags).then_some(name.as_str()));
    }
    let wanted = [
        "push",
        "pull_request",
        "pull_request_target",
        "merge_group",
        "workflow_call",
    ];
    names.iter().any(|name| wanted.contains(name))
}

fn job_task(file: &TaskFile, name: &str, line: usize) -> Task {
    Task {
        folder: String::new(),
        needs_bash: true,
        ..file.task(Runner::Ci, name, line)
    }
}

pub(super) fn read_workflow(file: &TaskFile) -> Result<Vec<Task>, ParseError> {
    let workflow = &file.yaml()?;
    let mut tasks = Vec::new();
    for (name, keys) in entries(&workflow["jobs"]).filter(|_| runs_on_changes(&workflow["on"])) {
        let line = file.line_of(&format!("  {name}:"), file.line_of("jobs:", 1));
        let mut task = job_task(file, name, line);
        // A job that calls another repository's workflow has no steps of its own.
        let called = keys["uses"]
            .as_str()
            .is_some_and(|name| !name.starts_with("./"));
        let mut line = line;
        for step in items(&keys["steps"]).chain(called.then_some(keys)) {
            let first = task.scripts.len();
            for variant in 0..limits::COMMANDS_OF_A_TOOL {
                let job = Job {
                    file,
                    workflow,
                    keys,
                    variant,
                };
                let is_new = |script: &Script| {
                    task.scripts[first..]
                        .iter()
                        .all(|known| (&known.text, &known.cwd) != (&script.text, &script.cwd))
                };
                if let Some(script) = job.script(step, line).filter(is_new) {
                    line = script.line;
                    task.scripts.push(script);
                }
            }
        }
        pass_variables_on(&mut task.scripts);
        tasks.push(task);
    }
    Ok(tasks)
}

/// A step sets a variable for the later ones by writing it to a file.
fn pass_variables_on(scripts: &mut [Script]) {
    let mut settings = Vec::new();
    for script in scripts {
        script.settings.splice(..0, settings.clone());
        for line in script.text.lines().filter(|_| script.obstacle.is_none()) {
            if let Some([name, value]) =
                re!(r#"^echo ["']?(\w+)=([^"'$`]*?)["']? *>> *"?\$\{?GITHUB_ENV"#).groups(line)
            {
                settings.push(export(name, value));
            }
        }
    }
}

struct Job<'a> {
    file: &'a TaskFile<'a>,
    workflow: &'a Value,
    keys: &'a Value,
    /// Which value of each list in the matrix counts.
    variant: usize,
}

impl Job<'_> {
    fn script(&self, step: &Value, from_line: usize) -> Option<Script> {
        if step["if"] == false || self.keys["if"] == false {
            return None;
        }
        let written = step["run"].as_str().or(step["uses"].as_str())?;
        let mut script = self.file.script(written, from_line);
        script.may_fail =
            step["continue-on-error"] == true || self.keys["continue-on-error"] == true;
        script.title = scalar(&step["name"]).unwrap_or_default();
        if step["run"].is_null() {
            match action_command(written, &step["with"]) {
                Some(command) => script.text = command,
                None => script.obstacle = Some("is an action, which only GitHub can run"),
            }
        }
        let default = |key: &str| {
            let levels = [
                step,
                &step["with"],
                &self.keys["defaults"]["run"],
                &self.workflow["defaults"]["run"],
            ];
            levels
                .iter()
                .find_map(|level| level[key].as_str())
                .unwrap_or_default()
        };
        match (
            self.fill(&script.text),
            self.fill(default("working-directory")),
        ) {
            (Some(text), Some(cwd)) => (script.text, script.cwd) = (with_root_quoted(&text), cwd),
            _ => script.obstacle = Some(COMPUTED),
        }
        if re!(r"\$\{?RUNNER_").is_match(&script.text) {
            script.obstacle = Some(COMPUTED);
        }
        for level in [self.workflow, self.keys, step] {
            for (name, value) in entries(&level["env"]) {
                // A variable's value is not read by a shell, so it cannot ask for the root.
                let value = scalar(value).and_then(|value| self.fill(&value));
                let value = value.filter(|value| !value.contains(ROOT));
                // Colours and CI's own build settings would only undo the caches on this machine.
                if !re!(r"COLOR|^CARGO_(?:INCREMENTAL|NET|PROFILE)|^RUSTUP_|^RUSTC_WRAPPER|^UV_")
                    .is_match(name)
                {
                    script
                        .settings
                        .extend(exports(&serde_json::json!({name: value})));
                }
            }
        }
        let system = self
            .fill(&self.keys["runs-on"].to_string())
            .unwrap_or_default();
        let is_elsewhere = system.contains("windows") && !system.contains("ubuntu")
            || re!(r"(?i)== *.(?:windows|macos)").is_match(step["if"].as_str().unwrap_or_default());
        if is_elsewhere || re!(r"^(?:pwsh|powershell|cmd|python)").is_match(default("shell")) {
            script.obstacle = Some(OTHER_SYSTEM);
        } else if script.text.contains("cargo") && self.uses_nightly_rust() {
            script.text = script
                .text
                .replace("cargo +nightly ", "cargo ")
                .replace("cargo ", "cargo +nightly ");
        }
        Some(script)
    }

    fn uses_nightly_rust(&self) -> bool {
        items(&self.keys["steps"]).any(|step| {
            let toolchain = step["with"]["toolchain"].as_str().or(step["uses"].as_str());
            let toolchain = toolchain.and_then(|name| self.fill(name));
            toolchain.is_some_and(|name| re!(r"(?:^|toolchain@)nightly").is_match(&name))
        })
    }

    /// `text` for one of the job's runs on Linux.
    fn fill(&self, text: &str) -> Option<String> {
        let mut text = text.to_owned();
        for name in ["${GITHUB_WORKSPACE}", "$GITHUB_WORKSPACE"] {
            text = text.replace(name, ROOT);
        }
        fill(&text, ["${{", "}}"], |expression| {
            if let Some(key) = re!(r"^matrix\.([\w-]+) \|\| ''$").first(expression) {
                return Some(self.matrix_value(key).unwrap_or_default());
            }
            match expression.split_once('.')? {
                ("github", "workspace") => Some(ROOT.to_owned()),
                ("matrix", name) => self.matrix_value(name),
                ("env", name) => {
                    let value = self.keys["env"]
                        .get(name)
                        .unwrap_or(&self.workflow["env"][name]);
                    scalar(value).filter(|value| !value.contains("${{"))
                }
                _ => None,
            }
        })
    }

    fn matrix_value(&self, name: &str) -> Option<String> {
        let matrix = &self.keys["strategy"]["matrix"];
        let mut runs = Vec::from_iter(items(&matrix["include"]));
        let is_elsewhere = |run: &&Value| re!("(?i)windows|macos").is_match(&run.to_string());
        let is_in_some_run = runs.iter().any(|run| !run[name].is_null());
        if !runs.iter().all(is_elsewhere) {
            runs.retain(|run| !is_elsewhere(run));
        }
        let included = runs.into_iter().map(|run| &run[name]);
        let mut values = Vec::from_iter(items(&matrix[name]).chain(included).filter_map(scalar));
        // Of systems and of toolchains, only the one that this machine is likely to have counts.
        if let Some(usual) = values
            .iter()
            .find(|value| value.contains("ubuntu") || *value == "stable")
        {
            return Some(usual.clone());
        }
        values.dedup();
        let value = values.get(self.variant).or(values.first()).cloned();
        // A key that only other systems' runs have is empty in this one.
        value.or(is_in_some_run.then(String::new))
    }
}

/// Puts each [`ROOT`] in double quotes, in which the shell expands it and keeps it as one word.
fn with_root_quoted(text: &str) -> String {
    let (mut quoted, mut open_quote) = (String::new(), None);
    for (index, part) in text.split(ROOT).enumerate() {
        if index > 0 {
            quoted += &match open_quote {
                Some('"') => ROOT.to_owned(),
                Some(_) => format!("'\"{ROOT}\"'"),
                None => format!("\"{ROOT}\""),
            };
        }
        for letter in part.chars() {
            open_quote = match (letter, open_quote) {
                ('\'' | '"', None) => Some(letter),
                // An apostrophe in a comment opens no string.
                ('\n', _) => None,
                (_, open) => open.filter(|quote| *quote != letter),
            };
        }
        quoted += part;
    }
    quoted
}

/// The command that an action runs, if it is a tool's own.
fn action_command(action: &str, inputs: &Value) -> Option<String> {
    let name = action.split('@').next()?;
    let arguments = inputs["args"]
        .as_str()
        .or(inputs["options"].as_str())
        .unwrap_or_default();
    let command = match name {
        "pre-commit/action" | "j178/prek-action" => "pre-commit run".to_owned(),
        "actions-rs/cargo" => format!("cargo {}", inputs["command"].as_str()?),
        _ => builtin::ALL
            .iter()
            .find_map(|tool| tool.actions.get(name))?
            .clone(),
    };
    // An action's `args` may start with a subcommand, which takes the place of the usual one.
    let (program, _) = command.split_once(' ').unwrap_or_default();
    let names_subcommand = builtin::ALL
        .iter()
        .flat_map(|tool| &tool.commands)
        .any(|known| known.contains(' ') && format!("{program} {arguments}").starts_with(known));
    let start = if names_subcommand { program } else { &command };
    Some(format!("{start} {arguments}").trim().to_owned())
}

/// GitLab has its jobs at the top with a `script` each, and CircleCI under `jobs` with `steps`.
pub(super) fn read_other(file: &TaskFile) -> Result<Vec<Task>, ParseError> {
    let config = file.yaml()?;
    let mut tasks = Vec::new();
    for (name, keys) in entries(config.get("jobs").unwrap_or(&config)) {
        let mut task = job_task(file, name, file.line_of(&format!("{name}:"), 1));
        let lines = [strings(&keys["before_script"]), strings(&keys["script"])]
            .concat()
            .join("\n");
        let mut texts = vec![lines.as_str()];
        for step in items(&keys["steps"]) {
            texts.extend(step["run"].get("command").unwrap_or(&step["run"]).as_str());
        }
        let variables = [
            &config["variables"],
            &keys["variables"],
            &keys["environment"],
        ];
        let mut settings = variables.map(exports).concat();
        settings.retain(|line| !line.contains('$'));
        for text in texts.into_iter().filter(|text| !text.is_empty()) {
            task.scripts.push(Script {
                settings: settings.clone(),
                obstacle: text.contains("<< p").then_some(COMPUTED),
                ..file.script(text, task.origin.line)
            });
        }
        tasks.extend((keys["allow_failure"] != true && keys["when"] != "manual").then_some(task));
    }
    Ok(tasks)
}
