//! A command line of the config, as a process. Paths reach it as arguments or variables, and are
//! never part of its text.

use std::path::Path;
use std::process::Command;

use crate::base::programs;

pub const FILES: &str = "{files}";
pub const REPORT: &str = "{report}";
const REPORT_VARIABLE: &str = "STOPGATE_REPORT";

/// `files` and `report` are what the line's placeholders stand for.
pub fn command(line: &str, files: &[String], report: Option<&Path>) -> Command {
    let files = if line.contains(FILES) { files } else { &[] };
    let mut command = match programs::sh() {
        #[cfg(windows)]
        None => in_cmd(line, files),
        sh => in_sh(&sh.unwrap_or_default(), line, files),
    };
    command.envs(report.map(|path| (REPORT_VARIABLE, path)));
    command
}

fn in_sh(sh: &Path, line: &str, files: &[String]) -> Command {
    let line = substitute(line, REPORT, &format!("\"${REPORT_VARIABLE}\""));
    let mut command = Command::new(sh);
    command.args(["-c", &substitute(&line, FILES, "\"$@\""), "sh"]);
    command.args(files);
    command
}

/// Passes the paths in variables. That is safe, since `cmd` expands a variable only once, and a
/// file's name on Windows holds no quote.
#[cfg(windows)]
fn in_cmd(line: &str, files: &[String]) -> Command {
    use std::os::windows::process::CommandExt;

    let line = substitute(line, REPORT, &format!("\"%{REPORT_VARIABLE}%\""));
    let line = substitute(&line, FILES, "%STOPGATE_FILES%");
    let quoted: Vec<_> = files.iter().map(|file| format!("\"{file}\"")).collect();
    let statements: Vec<_> = line.trim().lines().collect();
    let mut command = Command::new("cmd");
    command
        .args(["/d", "/v:off", "/s", "/c"])
        .raw_arg(format!("\"{}\"", statements.join(" & ")))
        .env("STOPGATE_FILES", quoted.join(" "));
    command
}

/// Puts `word` where `placeholder` stands, with or without quotes of its own.
fn substitute(line: &str, placeholder: &str, word: &str) -> String {
    let mut text = line.to_owned();
    for quote in ["\"", "'", ""] {
        text = text.replace(&format!("{quote}{placeholder}{quote}"), word);
    }
    text
}
