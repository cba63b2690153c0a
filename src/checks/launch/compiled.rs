//! Which changed source files a command did not compile, as its tool tells. A file behind a
//! feature, a build tag or another tsconfig would otherwise pass in silence.

use std::process::Command;

use serde_json::Value;

use super::{Call, narrow};
use crate::base::{path, platform};
use crate::checks::builtin::{Ecosystem, Tool};
use crate::checks::detect::Detected;
use crate::checks::formats::items;
use crate::exec::Output;

/// `None` when the tool cannot say.
pub(super) fn left_out(
    command: &Detected,
    tool: &Tool,
    output: &Output,
    call: &Call,
) -> Option<Vec<String>> {
    let mut files = call.changed.clone();
    files.retain(|file| tool.compiles(file));
    if files.is_empty() || output.is_truncated || output.breakdown().is_some() {
        return None;
    }
    let listing = match tool.ecosystem {
        Ecosystem::Go => return go_ignored(command, &files, call),
        Ecosystem::Rust => cargo_sources(output, call)?,
        _ => command
            .reporting
            .contains("--listFiles")
            .then(|| output.stdout.clone())?,
    };
    let listing = platform::with_slashes(&listing).replace("\\ ", " ");
    let is_listed = |file: &&str| {
        let name = path::relative(file, command.folder());
        listing.contains(*file)
            || listing.contains(&name)
            || listing.contains(&format!("/../{}", path::name(file)))
    };
    Some(
        files
            .into_iter()
            .filter(|file| !is_listed(file))
            .map(str::to_owned)
            .collect(),
    )
}

fn go_ignored(command: &Detected, files: &[&str], call: &Call) -> Option<Vec<String>> {
    let may_be_left_out = |file: &&str| {
        path::stem(file).trim_end_matches("_test").contains('_')
            || call.checkout.read(file).contains("//go:build")
    };
    if !files.iter().any(may_be_left_out) {
        return Some(Vec::new());
    }
    let template = "{{range .IgnoredGoFiles}}{{$.Dir}}/{{.}}\n{{end}}";
    let listing = narrow::go_list(command, template, call).ok()?;
    let listing = platform::with_slashes(&listing.stdout);
    let is_ignored = |file: &&&str| listing.contains(&format!("/{file}\n"));
    Some(
        files
            .iter()
            .filter(is_ignored)
            .map(|file| (*file).to_owned())
            .collect(),
    )
}

/// rustc lists the sources of each artifact in a file beside it.
fn cargo_sources(output: &Output, call: &Call) -> Option<String> {
    let (mut sources, mut lists) = (String::new(), Vec::new());
    for line in output
        .stdout
        .lines()
        .filter(|line| line.contains("path+file:"))
    {
        let row: Value = serde_json::from_str(line).unwrap_or_default();
        sources += row["target"]["src_path"].as_str().unwrap_or_default();
        for artifact in items(&row["filenames"]).filter_map(Value::as_str) {
            let artifact = platform::with_slashes(artifact);
            let (folder, stem) = (path::folder(&artifact), path::stem(&artifact));
            lists.extend(
                [stem, stem.strip_prefix("lib").unwrap_or(stem)]
                    .map(|name| format!("{folder}/{name}.d")),
            );
        }
    }
    // After an error, cargo leaves out whatever depends on the crate that has it.
    if !output.stdout.contains(r#""success":true"#) || lists.is_empty() {
        return None;
    }
    let mut command = Command::new("cat");
    command.args(lists).current_dir(call.working_dir());
    let listed = call.run(command, false).ok()?.stdout;
    (!listed.is_empty()).then(|| sources + &listed)
}
