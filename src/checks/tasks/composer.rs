//! The scripts of a `composer.json`.

use super::{ParseError, Runner, Script, Task, TaskFile, entries, export, strings};
use crate::base::ascii::re;

pub(super) fn read(file: &TaskFile) -> Result<Vec<Task>, ParseError> {
    let manifest = file.json()?;
    let start = file.line_of("\"scripts\"", 1);
    let mut tasks = Vec::new();
    for (name, commands) in entries(&manifest["scripts"]) {
        let line = file.line_of(&format!("\"{name}\":"), start);
        let (mut task, mut settings) = (file.task(Runner::Composer, name, line), Vec::new());
        for command in strings(commands) {
            if let Some([name, value]) = re!(r"^@putenv (\w+)=(.*)$").groups(command) {
                settings.push(export(name, value));
            } else if re!(r"^[\w\\]+::\w+$").is_match(command) {
                // Only Composer can call a PHP method, and its own only change its settings.
                task.is_computed |= !command.starts_with("Composer\\");
            } else {
                task.scripts.push(Script {
                    text: for_shell(command),
                    settings: settings.clone(),
                    ..file.script(command, line)
                });
            }
        }
        tasks.push(task);
    }
    Ok(tasks)
}

/// After an `@` stands PHP, Composer or another script.
fn for_shell(command: &str) -> String {
    let command = command
        .replace(" @additional_args", "")
        .replace(" @no_additional_args", "");
    match command.strip_prefix('@') {
        Some(rest) if rest.starts_with("php ") || rest.starts_with("composer ") => rest.to_owned(),
        Some(script) => format!("composer {script}"),
        None => command,
    }
}
