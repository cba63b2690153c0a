//! Commands for a finding's fix, which work as they are written in a shell at the project's root.

use serde_json::Value;

use crate::base::path;
use crate::checks::builtin::Fix;
use crate::checks::detect::Detected;
use crate::checks::environment::Environment;
use crate::checks::results::FailedTest;
use crate::checks::tasks::{ProjectFiles, quote};
use crate::exec;

pub struct ByHand {
    command: Detected,
    environment: Environment,
}

impl ByHand {
    pub fn new(command: &Detected, environment: Environment) -> Self {
        Self {
            command: environment.adapt(command),
            environment,
        }
    }

    fn operand(&self, file: &str) -> String {
        quote(&exec::operand(&path::relative(file, self.command.folder())))
    }

    /// The project's own programs are not on the PATH of the user's shell.
    fn line(&self, command: &Detected, text: &str) -> String {
        let line = format!("{} {text}", command.launcher_text());
        let folder = self.environment.own_programs(command);
        let is_alone = command.launcher.is_empty() && command.earlier.is_empty();
        match folder.map(|folder| quote(&path::relative(&folder, command.folder()))) {
            Some(folder) if is_alone => command.describe_with(&format!("{folder}/{text}")),
            Some(folder) => {
                let mut command = command.clone();
                command.add_setting(&format!("export PATH=\"$PWD\"/{folder}:\"$PATH\""));
                command.describe_with(line.trim())
            }
            None => command.describe_with(line.trim()),
        }
    }

    pub fn rerun(&self, failed: &FailedTest) -> Option<String> {
        let test = &failed.test;
        // The agent would run the earlier steps outside isolation, and may not know what they
        // change.
        let tool = self
            .command
            .tool
            .filter(|_| self.command.earlier.is_empty())?;
        let template = tool
            .rerun
            .as_ref()
            .filter(|_| self.command.operands.is_some() || tool.takes_goals())
            .filter(|_| !test.suite.is_empty())?;
        // With no test's name, the whole suite runs.
        let end = template
            .find("{suite}")
            .map_or(0, |start| start + "{suite}".len());
        let template = if test.name.is_empty() {
            &template[..end]
        } else {
            template
        };
        if template.is_empty() {
            return None;
        }
        let suite = format!("./{}", path::relative(&test.suite, self.command.folder()));
        let arguments = template
            .replace("{suite}", &quote(&suite))
            .replace("{line}", &failed.line.to_string())
            .replace("{class}", &quote(&test.suite))
            .replace("{name}", &quote(test.name.split(" - ").last()?))
            .replace(
                "{dotted}",
                &quote(&format!("{}.{}", test.suite, test.name.replace("::", "."))),
            )
            .replace("{title}", &quote(test.title()))
            .replace(
                "{pattern}",
                &quote(
                    &test
                        .title()
                        .replace(|c: char| r"\.+*?()|[]{}^$`".contains(c), "."),
                ),
            );
        Some(self.line(
            &self.command,
            &self.command.text_with(&tool.checks, &arguments, false),
        ))
    }

    pub fn format(&self, file: &str, files: &ProjectFiles) -> Option<String> {
        let mut command = Detected {
            earlier: Vec::new(),
            ..self.command.clone()
        };
        let text = match self.command.tool?.fix.as_ref()? {
            Fix::Options { options } => command.text_with(options, &self.operand(file), false),
            Fix::Command { run } => {
                command.launcher.clear();
                format!(
                    "{} {}",
                    run.replace("{edition}", &rust_edition(file, files)),
                    self.operand(file)
                )
            }
        };
        Some(self.line(&command, &text))
    }
}

fn rust_edition(file: &str, files: &ProjectFiles) -> String {
    for folder in path::folders_above(file) {
        let manifest: Value =
            toml::from_str(&files.text(&path::child(folder, "Cargo.toml"))).unwrap_or_default();
        let places = [
            &manifest["package"]["edition"],
            &manifest["workspace"]["package"]["edition"],
        ];
        match places.iter().find_map(|place| place.as_str()) {
            Some(year) => return year.to_owned(),
            None if manifest["package"].is_object() && places[0].is_null() => break,
            None => {}
        }
    }
    "2015".to_owned()
}
