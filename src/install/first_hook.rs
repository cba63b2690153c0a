//! The git hook as the first release wrote it: a whole script, which had renamed any earlier hook.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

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
    let mut added = users_lines(text);
    if !added.trim().is_empty() {
        if has_earlier {
            added += &format!("\"$(dirname \"$0\")/{name}.before-stopgate\" \"$@\"\n");
        }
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

fn users_lines(text: &str) -> String {
    let diff = similar::capture_diff_slices(
        similar::Algorithm::default(),
        &SCRIPT.lines().collect::<Vec<_>>(),
        &text.lines().collect::<Vec<_>>(),
    );
    let lines: Vec<_> = text.lines().collect();
    let changed = diff
        .iter()
        .filter(|step| step.tag() != similar::DiffTag::Equal);
    let added = changed.flat_map(|step| &lines[step.new_range()]);
    let own = added.filter(|line| !line.starts_with("stopgate="));
    own.map(|line| format!("{line}\n")).collect()
}
