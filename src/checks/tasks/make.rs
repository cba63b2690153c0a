//! The targets of a Makefile.
//!
//! Plain variables are put into the recipes, and `$(shell ...)` becomes the shell's own `$(...)`. A
//! target that needs any other function, or that a conditional affects, runs whole under `make`.

use std::collections::HashMap;

use super::{Origin, ParseError, Runner, Script, Task, TaskFile};
use crate::base::ascii::re;
use crate::base::path;

/// How deep variables and included files may refer to others.
const DEPTH: usize = 10;

#[derive(Default)]
struct Makefile {
    /// `None` stands for a value that only make can tell.
    variables: HashMap<String, Option<String>>,
    exported: Vec<String>,
    rules: Vec<Rule>,
    /// Variables may come from a file that cannot be read here.
    has_unknown_variables: bool,
    /// Only make can tell which variables a recipe gets.
    has_unknown_exports: bool,
    /// How many conditionals are open.
    conditionals: usize,
}

#[derive(Default)]
struct Rule {
    targets: String,
    needs: String,
    origin: Origin,
    recipe: Vec<(usize, String)>,
    is_computed: bool,
}

pub(super) fn read(file: &TaskFile) -> Result<Vec<Task>, ParseError> {
    let mut makefile = Makefile::default();
    makefile.read(file, file.path, DEPTH)?;
    let mut tasks: Vec<Task> = Vec::new();
    for rule in &makefile.rules {
        let targets = makefile
            .expand(&rule.targets, "", DEPTH)
            .unwrap_or_default();
        for target in targets.split_whitespace() {
            // A target may have several rules, which add up.
            let known = tasks.iter().position(|task| task.name == target);
            let mut task = known.map_or_else(
                || file.task(Runner::Make, target, 1),
                |index| tasks.remove(index),
            );
            if known.is_none() || !rule.recipe.is_empty() {
                task.origin = rule.origin.clone();
            }
            makefile.add_rule(rule, &mut task);
            tasks.push(task);
        }
    }
    Ok(tasks)
}

/// The lines with their numbers, each joined to those that continue it.
fn logical_lines(text: &str) -> Vec<(usize, String)> {
    let mut lines: Vec<(usize, String)> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        match lines.last_mut() {
            Some((_, open)) if open.ends_with('\\') => {
                open.pop();
                *open = format!("{} {}", open.trim_end(), line.trim());
            }
            _ => lines.push((number, line.to_owned())),
        }
    }
    lines
}

impl Makefile {
    fn read(&mut self, file: &TaskFile, name: &str, depth: usize) -> Result<(), ParseError> {
        let mut lines = logical_lines(&file.files.text(name)).into_iter();
        let mut is_in_rule = false;
        while let Some((number, line)) = lines.next() {
            if let Some(rule) = self
                .rules
                .last_mut()
                .filter(|_| is_in_rule && line.starts_with('\t'))
            {
                rule.is_computed |= self.conditionals > 0;
                rule.recipe.push((number, line.trim().to_owned()));
                continue;
            }
            let line = line.split('#').next().unwrap_or_default().trim();
            let (first, rest) = line.split_once([' ', '\t', '(']).unwrap_or((line, ""));
            match first {
                "" | "else" | "vpath" | "undefine" => {}
                "unexport" => self.has_unknown_exports = true,
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => self.conditionals += 1,
                "endif" => self.conditionals = self.conditionals.saturating_sub(1),
                "include" | "-include" | "sinclude" => {
                    self.include(file, rest, first == "include", depth)
                }
                _ if re!(r"^(?:export |override )*define ").is_match(line) => {
                    let name = line.trim_end_matches([' ', '=', ':']).rsplit(' ').next();
                    self.variables
                        .insert(name.unwrap_or_default().to_owned(), None);
                    lines.find(|(_, line)| line.trim_start().starts_with("endef"));
                }
                _ => is_in_rule = self.read_statement(line, Origin::new(name, number))?,
            }
        }
        Ok(())
    }

    fn include(&mut self, file: &TaskFile, names: &str, is_required: bool, depth: usize) {
        for name in names.split_whitespace() {
            let place = path::resolve(path::folder(file.path), name);
            match place.filter(|place| depth > 0 && file.files.tree.get(place).is_some()) {
                Some(place) => {
                    self.has_unknown_variables |= self.read(file, &place, depth - 1).is_err()
                }
                None => self.has_unknown_variables |= is_required || name.contains("env"),
            }
        }
    }

    /// Returns whether the line starts a rule.
    fn read_statement(&mut self, line: &str, origin: Origin) -> Result<bool, ParseError> {
        let assignment = re!(r"^((?:export|override)\s+)?([^\s:=+?!]+)\s*(:*=|\?=|\+=|!=)\s*(.*)$");
        if let Some([keyword, name, operator, value]) = assignment.groups(line) {
            self.exported
                .extend(keyword.starts_with("export").then(|| name.to_owned()));
            self.assign(name, operator, value);
        } else if let Some(names) = line
            .strip_prefix("export")
            .filter(|rest| !rest.contains(':'))
        {
            self.has_unknown_exports |= names.is_empty();
            self.exported
                .extend(names.split_whitespace().map(str::to_owned));
        } else if let Some((targets, rest)) = line.split_once(':') {
            let (needs, command) = rest
                .trim_start_matches(':')
                .split_once(';')
                .unwrap_or((rest, ""));
            self.has_unknown_exports |= targets == ".EXPORT_ALL_VARIABLES";
            self.rules.push(Rule {
                targets: targets.to_owned(),
                needs: needs.to_owned(),
                recipe: Vec::from_iter(
                    (!command.is_empty()).then(|| (origin.line, command.to_owned())),
                ),
                // A target may set variables of its own.
                is_computed: self.conditionals > 0 || needs.contains('='),
                origin,
            });
            return Ok(true);
        } else if !line.starts_with(['$', '@']) {
            let cause = "this line is neither a rule nor a variable, and starts with no tab";
            return Err(ParseError(origin.line, cause.to_owned()));
        }
        Ok(false)
    }

    fn assign(&mut self, name: &str, operator: &str, value: &str) {
        let value = match (operator, self.variables.get(name)) {
            _ if self.conditionals > 0 => None,
            ("?=", Some(_)) => return,
            ("+=", Some(earlier)) => earlier.as_ref().map(|earlier| format!("{earlier} {value}")),
            ("!=", _) => Some(format!("$(shell {value})")),
            // A variable that names itself means its earlier value, which for PATH is the shell's.
            (_, earlier) => {
                let earlier = earlier.cloned().unwrap_or(Some(format!("$${{{name}}}")));
                let own = [format!("$({name})"), format!("${{{name}}}")];
                match own.iter().find(|own| value.contains(*own)) {
                    Some(own) => earlier.map(|earlier| value.replace(own, &earlier)),
                    None => Some(value.to_owned()),
                }
            }
        };
        self.variables.insert(name.to_owned(), value);
    }

    /// `text` as shell text. `None` when only make can tell.
    fn expand(&self, text: &str, target: &str, depth: usize) -> Option<String> {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            let length = reference_length(after)?;
            let name = match length {
                1 => &after[..1],
                _ => &after[1..length - 1],
            };
            expanded += before;
            expanded += &self.value_of(name, target, depth.checked_sub(1)?)?;
            rest = &after[length..];
        }
        Some(expanded + rest)
    }

    fn value_of(&self, name: &str, target: &str, depth: usize) -> Option<String> {
        if matches!(name, "CURDIR" | "shell pwd") {
            return Some("${CURDIR}".to_owned());
        }
        if let Some(command) = name.strip_prefix("shell ") {
            return Some(format!("$({})", self.expand(command, target, depth)?));
        }
        match (name, self.variables.get(name)) {
            (_, Some(value)) => self.expand(value.as_ref()?, target, depth),
            ("$", _) => Some("$".to_owned()),
            ("@", _) => Some(target.to_owned()),
            ("MAKE", _) => Some("make".to_owned()),
            ("RM", _) => Some("rm -f".to_owned()),
            _ if self.has_unknown_variables || !re!(r"^\w+$").is_match(name) => None,
            // make has rules of its own for these, and takes any other from the environment.
            ("CC" | "CXX" | "MAKEFILE_LIST" | "MAKECMDGOALS", _) => None,
            _ => Some(format!("${{{name}}}")),
        }
    }

    fn settings(&self) -> Option<Vec<String>> {
        let mut lines = Vec::new();
        let changes_path = self
            .variables
            .contains_key("PATH")
            .then(|| "PATH".to_owned());
        for name in self.exported.iter().chain(&changes_path) {
            let value = self
                .value_of(name, "", DEPTH)
                .filter(|value| !value.contains('"'))?;
            lines.push(format!("export {name}=\"{value}\""));
        }
        lines.dedup();
        (!self.has_unknown_exports).then_some(lines)
    }

    fn add_rule(&self, rule: &Rule, task: &mut Task) {
        let (needs, settings) = (self.expand(&rule.needs, &task.name, DEPTH), self.settings());
        let mut is_computed = rule.is_computed;
        for need in needs.iter().flat_map(|needs| needs.split_whitespace()) {
            task.needs.push(need.to_owned());
        }
        task.needs_bash = self
            .value_of("SHELL", "", DEPTH)
            .is_some_and(|shell| shell.contains("bash"));
        let has_one_shell = self.rules.iter().any(|rule| rule.targets == ".ONESHELL");
        for (line, text) in &rule.recipe {
            let expanded = self.expand(text, &task.name, DEPTH);
            is_computed |= expanded.is_none() || settings.is_none();
            let text = expanded.unwrap_or(text.clone());
            let command = text.trim_start_matches(['@', '+', ' ']);
            // make lets a command with a leading `-` fail.
            let command = command
                .strip_prefix('-')
                .map_or(command.to_owned(), |rest| {
                    format!("{} || true", rest.trim_start_matches('@'))
                });
            match task.scripts.last_mut().filter(|_| has_one_shell) {
                Some(script) => script.text += &format!("\n{command}"),
                None => task.scripts.push(Script {
                    text: command,
                    line: *line,
                    settings: settings.clone().unwrap_or_default(),
                    ..Script::default()
                }),
            }
        }
        for script in &mut task.scripts {
            // A recipe may change its folder before it uses this one.
            if script
                .settings
                .iter()
                .chain([&script.text])
                .any(|text| text.contains("${CURDIR}"))
            {
                script.settings.insert(0, "CURDIR=$PWD".to_owned());
            }
        }
        task.is_computed |= is_computed;
    }
}

/// The length of what follows a `$`: one character, or all up to the matching bracket.
fn reference_length(text: &str) -> Option<usize> {
    let (open, close) = match text.bytes().next().filter(u8::is_ascii)? {
        b'(' => (b'(', b')'),
        b'{' => (b'{', b'}'),
        _ => return Some(1),
    };
    let mut depth = 0;
    for (index, byte) in text.bytes().enumerate() {
        depth += i32::from(byte == open) - i32::from(byte == close);
        if depth == 0 {
            return Some(index + 1);
        }
    }
    None
}
