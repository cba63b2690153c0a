//! Unified diffs.

use std::fmt::Write;

use anyhow::Result;
use git2::{DiffOptions, Patch};

/// One side of a patch: the file's path and its text, or `None` where the file does not exist.
pub type Side<'a> = Option<(&'a str, &'a str)>;

pub fn patch(old: Side, new: Side, context: u32) -> Result<String> {
    let path = |side: Side, other: Side| side.or(other).map_or("", |(path, _)| path).to_owned();
    let (from, to) = (path(old, new), path(new, old));
    let mut text = format!("diff --git a/{from} b/{to}\n");
    match (old, new) {
        (None, _) => text.push_str("new file mode 100644\n"),
        (_, None) => text.push_str("deleted file mode 100644\n"),
        _ if from != to => write!(text, "rename from {from}\nrename to {to}\n")?,
        _ => {}
    }
    let [old_bytes, new_bytes] =
        [old, new].map(|side| side.map_or("", |(_, text)| text).as_bytes());
    let mut options = DiffOptions::new();
    let mut patch = Patch::from_buffers(
        old_bytes,
        None,
        new_bytes,
        None,
        Some(options.context_lines(context)),
    )?;
    let body = patch.to_buf()?;
    let body = String::from_utf8_lossy(&body);
    let name = |side: Side, prefix| {
        side.map_or("/dev/null".to_owned(), |(path, _)| {
            format!("{prefix}/{path}")
        })
    };
    match body.find("\n@@ ") {
        Some(start) => write!(
            text,
            "--- {}\n+++ {}{}",
            name(old, "a"),
            name(new, "b"),
            &body[start..]
        )?,
        None if old_bytes != new_bytes => writeln!(
            text,
            "Binary files {} and {} differ",
            name(old, "a"),
            name(new, "b")
        )?,
        None => {}
    }
    Ok(text)
}
