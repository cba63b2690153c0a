//! Unified diffs.

use anyhow::Result;
use git2::{DiffOptions, Patch};

/// One side of a patch.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub path: &'a str,
    /// `None` where the file does not exist.
    pub text: Option<&'a str>,
}

impl Side<'_> {
    fn bytes(&self) -> &[u8] {
        self.text.unwrap_or_default().as_bytes()
    }

    fn label(&self, prefix: &str) -> String {
        match self.text {
            Some(_) => format!("{prefix}/{}", self.path),
            None => "/dev/null".to_owned(),
        }
    }
}

pub fn patch(old: Side, new: Side, context: u32) -> Result<String> {
    let (from, to) = (old.path, new.path);
    let mut text = format!("diff --git a/{from} b/{to}\n");
    if old.text.is_none() {
        text += "new file mode 100644\n";
    } else if new.text.is_none() {
        text += "deleted file mode 100644\n";
    } else if from != to {
        text += &format!("rename from {from}\nrename to {to}\n");
    }
    let mut options = DiffOptions::new();
    options.context_lines(context);
    let body =
        Patch::from_buffers(old.bytes(), None, new.bytes(), None, Some(&mut options))?.to_buf()?;
    let body = String::from_utf8_lossy(&body);
    let (old_label, new_label) = (old.label("a"), new.label("b"));
    if let Some(start) = body.find("\n@@ ") {
        text += &format!("--- {old_label}\n+++ {new_label}{}", &body[start..]);
    } else if old.bytes() != new.bytes() {
        text += &format!("Binary files {old_label} and {new_label} differ\n");
    }
    Ok(text)
}
