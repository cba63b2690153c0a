//! The scripts of a `package.json`.

use super::{ParseError, Runner, Task, TaskFile, entries, hooks};

pub(super) fn read(file: &TaskFile) -> Result<Vec<Task>, ParseError> {
    let manifest = file.json()?;
    let scripts = &manifest["scripts"];
    let start = file.line_of("\"scripts\"", 1);
    let mut tasks = hooks::lint_staged_tasks(file, &manifest["lint-staged"]);
    for (name, text) in entries(scripts) {
        let Some(text) = text.as_str() else { continue };
        let line = file.line_of(&format!("\"{name}\""), start);
        let mut task = file.task(Runner::Package, name, line);
        task.scripts.push(super::Script {
            line,
            ..file.script(text, line)
        });
        task.needs.push(format!("pre{name}"));
        task.followed_by.push(format!("post{name}"));
        // Only the package manager sets these variables.
        task.is_computed = text.contains("$npm_") || text.contains("${npm_");
        tasks.push(task);
    }
    Ok(tasks)
}
