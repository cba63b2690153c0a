//! The recipes of a justfile. One that needs more than plain variables runs whole under `just`.

use std::collections::HashMap;

use super::{ParseError, Runner, Script, Task, TaskFile, export, fill};
use crate::base::ascii::re;

/// What a justfile says outside its recipes.
#[derive(Default)]
struct Globals {
    variables: HashMap<String, String>,
    settings: Vec<String>,
    /// A setting changes the variables or the folder of every recipe.
    affects_all: bool,
}

impl Globals {
    fn of(text: &str) -> Self {
        let mut globals = Self::default();
        for line in text.lines() {
            globals.affects_all |= re!(r"^set (?:dotenv|export|working-directory)").is_match(line);
            let Some([keyword, name, value]) = re!(r"^(export +)?([\w-]+) *:= *(.+)$").groups(line)
            else {
                continue;
            };
            match literal(value)
                .map(str::to_owned)
                .or(globals.variables.get(value.trim()).cloned())
            {
                Some(value) => {
                    let setting = export(name, &value);
                    globals
                        .settings
                        .extend((!keyword.is_empty()).then_some(setting));
                    globals.variables.insert(name.to_owned(), value);
                }
                None => globals.affects_all |= !keyword.is_empty(),
            }
        }
        globals
    }
}

fn literal(text: &str) -> Option<&str> {
    re!(r#"^(?:"([^"\\]*)"|'([^']*)')\s*(?:#.*)?$"#).first(text)
}

pub(super) fn read(file: &TaskFile) -> Result<Vec<Task>, ParseError> {
    let heading = re!(r#"^@?([\w-]+)((?: +(?:"[^"]*"|'[^']*'|[^:"' ])+)*) *:((?:[^=].*)?)$"#);
    let globals = Globals::of(file.text);
    let lines = Vec::from_iter(file.text.lines());
    let mut tasks = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let Some([name, parameters, needs]) = heading.groups(line) else {
            continue;
        };
        let attributes = lines[..index]
            .iter()
            .rev()
            .take_while(|line| line.starts_with('['));
        let attributes = String::from_iter(attributes.copied());
        let is_inside = |line: &&&str| line.is_empty() || line.starts_with([' ', '\t']);
        let body = Vec::from_iter(
            lines[index + 1..]
                .iter()
                .take_while(is_inside)
                .map(|line| line.trim()),
        );
        // A recipe that needs an argument is not one that can be run as it stands.
        let Some(variables) = with_defaults(&globals.variables, parameters) else {
            continue;
        };
        let mut task = file.task(Runner::Just, name, index + 1);
        let needs = needs.split('#').next().unwrap_or_default();
        // A recipe that is given arguments stands in parentheses with them.
        let names = re!(r"\(\s*([\w-]+)[^)]*\)|([\w-]+)").all(needs);
        task.needs = names.map(|(_, name)| name.to_owned()).collect();
        let mut is_computed = globals.affects_all
            || needs.contains('(')
            || re!(r"working-directory|no-cd|script|env\(").is_match(&attributes)
            || body.first().is_some_and(|line| line.starts_with("#!"));
        for text in body.join("\n").replace("\\\n", "").lines() {
            let filled = fill(text, ["{{", "}}"], |name| variables.get(name).cloned());
            is_computed |= filled.is_none();
            let command = filled.as_deref().unwrap_or(text).trim_start_matches('@');
            task.scripts
                .extend((!command.starts_with('-')).then(|| Script {
                    text: command.to_owned(),
                    line: file.line_of(text, index + 2),
                    settings: globals.settings.clone(),
                    ..Script::default()
                }));
        }
        task.is_computed = is_computed;
        task.needs_bash = true;
        if !attributes.contains("windows") {
            tasks.push(task);
        }
    }
    Ok(tasks)
}

/// The variables of a recipe that is given no argument. `None` when it needs one.
fn with_defaults(
    globals: &HashMap<String, String>,
    parameters: &str,
) -> Option<HashMap<String, String>> {
    let mut variables = globals.clone();
    for parameter in shlex::split(parameters)? {
        let (name, default) = match parameter.split_once('=') {
            Some(pair) => pair,
            None => (parameter.strip_prefix('*')?, ""),
        };
        let default = globals.get(default).map_or(default, String::as_str);
        variables.insert(
            name.trim_start_matches(['*', '+', '$']).to_owned(),
            default.to_owned(),
        );
    }
    Some(variables)
}
