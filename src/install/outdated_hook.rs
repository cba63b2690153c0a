//! The git hook as the first release wrote it: a whole script, which had renamed any earlier hook.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

const SCRIPT: &str = include_str!("../../hooks/first-pre-commit");
const SIGNATURE: &str = "# Written by `stopgate install --git`.";

pub fn is_in(text: &str) -> bool {
    text.contains(SIGNATURE)
}

/// Takes it out of the file `hook`, which git knows as `name`. Returns whether it was there.
pub fn remove(hook: &Path, name: &str) -> Result<bool> {
    let bytes = super::read(hook)?.unwrap_or_default();
    let Some(text) = str::from_utf8(&bytes).ok().filter(|text| is_in(text)) else {
        return Ok(false);
    };
    let earlier = hook.with_file_name(format!("{name}.before-stopgate"));
    let has_earlier = earlier.symlink_metadata().is_ok();
    let added = match users_lines(text) {
        Some(added) if added.trim().is_empty() || !has_earlier => added,
        _ => bail!(
            "{} is from an earlier release and was edited, so it was left alone; \
             take stopgate's lines out of it, keep any call of {name}.before-stopgate, and try again",
            hook.display()
        ),
    };
    if !added.trim().is_empty() {
        return super::write(hook, format!("#!/bin/sh\n{added}").as_bytes(), 0o777).map(|()| true);
    }
    let done = match has_earlier {
        true => fs::rename(&earlier, hook),
        false => fs::remove_file(hook),
    };
    let failure = || {
        format!(
            "cannot remove {}; check its folder's permissions",
            hook.display()
        )
    };
    done.map(|()| true).with_context(failure)
}

/// The lines that were added to the script. `None` if they cannot run without it.
fn users_lines(text: &str) -> Option<String> {
    let [own, lines] = [SCRIPT, text].map(|script| {
        let lines = script.lines().filter(|line| !line.starts_with("stopgate="));
        lines.collect::<Vec<_>>()
    });
    let mut added = String::new();
    for step in similar::capture_diff_slices(similar::Algorithm::default(), &own, &lines) {
        match step.tag() {
            similar::DiffTag::Equal => {}
            similar::DiffTag::Insert => added += &(lines[step.new_range()].join("\n") + "\n"),
            _ => return None,
        }
    }
    (!added.contains("$stopgate")).then_some(added)
}
