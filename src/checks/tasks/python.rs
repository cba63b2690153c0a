//! The environments of tox, the sessions of nox, and the scripts of a `pyproject.toml`.
//!
//! tox and nox would first download an environment of their own. So they never run, and their
//! commands run in the project's environment.

use serde_json::Value;

use super::{
    ParseError, Runner, Script, Task, TaskFile, entries, exports, fill, quote, scalar, strings,
};
use crate::base::ascii::re;
use crate::checks::formats::items;

/// The name of the task for tox's base environment, which runs the tests.
const BASE_ENVIRONMENT: &str = "test";
const COMPUTED: &str = "has a part that only its runner can compute";

/// Replaces the placeholders of tox, PDM and Hatch that need no environment of theirs.
fn fill_placeholders(text: &str) -> Option<String> {
    fill(text, ["{", "}"], |placeholder| {
        let (name, default) = placeholder.split_once(':').unwrap_or((placeholder, ""));
        Some(match name {
            "posargs" | "args" if !default.contains('{') => default.to_owned(),
            "toxinidir" | "tox_root" | "root" => ".".to_owned(),
            "envpython" | "env_python" => "python".to_owned(),
            "envtmpdir" | "env_tmp_dir" | "temp_dir" | "toxworkdir" | "work_dir" => {
                "${TMPDIR:-/tmp}".to_owned()
            }
            "envname" | "env_name" => "py".to_owned(),
            "tty" => String::new(),
            "/" => "/".to_owned(),
            "env" => match default.split_once(':') {
                Some((variable, default)) => format!("${{{variable}:-{default}}}"),
                None => format!("${{{default}}}"),
            },
            _ => return None,
        })
    })
}

fn script(file: &TaskFile, text: &str, task: &Task, settings: &[String]) -> Script {
    let filled = fill_placeholders(text);
    Script {
        line: file.line_of(text, task.origin.line),
        obstacle: filled.is_none().then_some(COMPUTED),
        text: filled.unwrap_or(text.to_owned()),
        settings: settings.to_vec(),
        ..Script::default()
    }
}

/// The lines of a key's value in a section of an INI file.
fn ini_value(section: &str, key: &str) -> Vec<String> {
    let section = section.replace("\\\n", " ");
    let has_key = |line: &&str| {
        let name = line.split('=').next().unwrap_or_default();
        !line.starts_with([' ', '\t']) && name.trim().replace('_', "") == key
    };
    let mut lines = section.lines().skip_while(|line| !has_key(line));
    let first = lines
        .next()
        .and_then(|line| line.split_once('='))
        .map(|(_, value)| value);
    let further =
        lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '#', ';']));
    let lines = first.into_iter().chain(further).map(str::trim);
    lines
        .filter(|line| !line.is_empty() && !line.starts_with(['#', ';']))
        .map(str::to_owned)
        .collect()
}

pub(super) fn read_tox_ini(file: &TaskFile) -> Result<Vec<Task>, ParseError> {
    let text = format!("\n{}", file.text.replace("\r\n", "\n"));
    let sections = Vec::from_iter(
        text.split("\n[")
            .filter_map(|section| section.split_once(']')),
    );
    let base = sections
        .iter()
        .find(|(title, _)| *title == "testenv")
        .map_or("", |(_, body)| body);
    let mut tasks = Vec::new();
    for (title, body) in &sections {
        let names = match title.strip_prefix("testenv") {
            Some("") => base_environments(body),
            Some(names) => expand_braces(names.trim_start_matches(':')),
            None => continue,
        };
        for name in names {
            let task = file.task(Runner::Tox, &name, file.line_of(&format!("[{title}]"), 1));
            tasks.push(with_commands(task, file, body, base));
        }
    }
    Ok(tasks)
}

/// `a-{b,c}` stands for `a-b` and `a-c`.
fn expand_braces(text: &str) -> Vec<String> {
    match re!(r"^([^{]*)\{([^}]*)\}(.*)$").groups(text) {
        Some([before, choices, after]) => {
            let texts = choices
                .split(',')
                .map(|own| format!("{before}{}{after}", own.trim()));
            texts.flat_map(|text| expand_braces(&text)).collect()
        }
        None => vec![text.to_owned()],
    }
}

/// The factors that a line such as `mypy,pyright: ...` is for, and the rest of it.
fn split_condition(line: &str) -> Option<[&str; 2]> {
    re!(r"^([\w!,{}.-]+): +(.*)$").groups(line)
}

/// The base section is one environment, and one more for each condition that its commands have.
fn base_environments(body: &str) -> Vec<String> {
    let mut names = vec![BASE_ENVIRONMENT.to_owned()];
    for line in ini_value(body, "commands") {
        let condition = split_condition(&line).map(|[condition, _]| expand_braces(condition));
        for name in condition.iter().flatten().flat_map(|own| own.split(',')) {
            if !name.contains('!') && !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
        }
    }
    names
}

/// The lines of a setting that hold for the environment with this name.
fn lines_for(environment: &str, body: &str, key: &str) -> Vec<String> {
    let has = |factor: &str| environment.split('-').any(|own| own == factor);
    let holds = |factor: &str| {
        factor
            .strip_prefix('!')
            .map_or(has(factor), |rest| !has(rest))
    };
    let mut lines = Vec::new();
    for line in ini_value(body, key) {
        let Some([condition, rest]) = split_condition(&line) else {
            lines.push(line);
            continue;
        };
        let conditions = expand_braces(condition).join(",");
        if conditions.split(',').any(|own| own.split('-').all(holds)) {
            lines.push(rest.to_owned());
        }
    }
    lines
}

/// `body` is the environment's section, and `base` the one that it inherits from.
fn with_commands(mut task: Task, file: &TaskFile, body: &str, base: &str) -> Task {
    let name = task.name.clone();
    let own = |key: &str| lines_for(&name, body, key);
    let inherited = |key: &str| match ini_value(body, key).is_empty() {
        true => lines_for(&name, base, key),
        false => own(key),
    };
    let mut settings = Vec::new();
    for pair in inherited("setenv")
        .iter()
        .filter_map(|line| fill_placeholders(line))
    {
        if let Some([name, value]) = re!(r"^(\w+) *= *(.*)$").groups(&pair) {
            settings.push(format!("export {name}=\"{value}\""));
        }
    }
    let cwd = inherited("changedir")
        .first()
        .and_then(|cwd| fill_placeholders(cwd));
    for command in [own("commandspre"), own("commands")].concat() {
        let mut script = script(file, &command, &task, &settings);
        script.cwd = cwd.clone().unwrap_or_default();
        task.scripts
            .extend((!command.starts_with('-')).then_some(script));
    }
    task
}

pub(super) fn read_tox_toml(file: &TaskFile) -> Result<Vec<Task>, ParseError> {
    Ok(tox_tasks(file, &file.toml()?))
}

fn tox_tasks(file: &TaskFile, config: &Value) -> Vec<Task> {
    let base = &config["env_run_base"];
    let named =
        entries(&config["env"]).map(|(name, keys)| (name.as_str(), format!("env.{name}"), keys));
    let mut tasks = Vec::new();
    for (name, heading, keys) in [(BASE_ENVIRONMENT, "env_run_base".to_owned(), base)]
        .into_iter()
        .chain(named)
    {
        let mut task = file.task(Runner::Tox, name, file.line_of(&heading, 1));
        let mut settings = exports(keys.get("set_env").unwrap_or(&base["set_env"]));
        settings.retain(|line| !line.contains('{'));
        for command in items(&keys["commands"]) {
            let mut words = Vec::new();
            for word in items(command) {
                // A table stands for the arguments that tox is given, and has their default.
                let written = strings(word.get("default").unwrap_or(word)).into_iter();
                words.extend(written.map(|word| {
                    if word.contains('{') {
                        word.to_owned()
                    } else {
                        quote(word)
                    }
                }));
            }
            task.scripts
                .push(script(file, &words.join(" "), &task, &settings));
        }
        tasks.extend((!task.scripts.is_empty()).then_some(task));
    }
    tasks
}

pub(super) fn read_nox(file: &TaskFile) -> Result<Vec<Task>, ParseError> {
    let mut tasks = Vec::new();
    for function in file.text.split("\ndef ").skip(1) {
        let Some(name) = re!(r"^([a-z]\w*)\(\s*session\b").first(function) else {
            continue;
        };
        let mut task = file.task(Runner::Nox, name, file.line_of(&format!("def {name}("), 1));
        for (start, arguments) in re!(r"(?s)\bsession\.run\((.*?)\)\s*?\n").all(function) {
            let (mut words, mut is_computed) = (Vec::new(), false);
            for (_, argument) in re!(r#""[^"]*"|'[^']*'|[^\s,][^,]*"#).all(arguments) {
                match re!(r#"^["'](.*)["']$"#).first(argument) {
                    Some(word) => words.push(quote(word)),
                    None => {
                        is_computed |= !re!(r"^(?:\*session\.posargs\s*$|external=|silent=)")
                            .is_match(argument)
                    }
                }
            }
            task.scripts.push(Script {
                text: words.join(" "),
                line: task.origin.line + function[..start].matches('\n').count(),
                obstacle: is_computed.then_some(COMPUTED),
                ..Script::default()
            });
        }
        tasks.push(task);
    }
    Ok(tasks)
}

pub(super) fn read_pyproject(file: &TaskFile) -> Result<Vec<Task>, ParseError> {
    let tools = &file.toml()?["tool"];
    let mut tasks = tox_tasks(file, &tools["tox"]);
    let mut tables = vec![
        &tools["poe"]["tasks"],
        &tools["pdm"]["scripts"],
        &tools["taskipy"]["tasks"],
    ];
    tables.extend(entries(&tools["hatch"]["envs"]).map(|(_, environment)| &environment["scripts"]));
    for table in tables {
        for (name, keys) in entries(table) {
            let mut task = file.task(
                Runner::Pyproject,
                name,
                file.line_of(&format!("{name} ="), 1),
            );
            let body = ["cmd", "shell", "sequence", "composite"]
                .iter()
                .find_map(|key| keys.get(key));
            let commands = body.unwrap_or(keys);
            for command in items(commands).chain(commands.is_string().then_some(commands)) {
                let inner = command.get("cmd").or(command.get("ref")).unwrap_or(command);
                let Some(mut text) = scalar(inner) else {
                    continue;
                };
                if table.get(&text).is_some() && text != *name {
                    text = format!("poe {text}");
                }
                task.scripts
                    .push(script(file, &text, &task, &exports(&keys["env"])));
            }
            tasks.push(task);
        }
    }
    Ok(tasks)
}
