//! Unified diffs.

use std::path::Path;

use anyhow::Result;
use git2::{DiffOptions, FileFavor, MergeFileInput, MergeFileOptions, Patch};

/// `git apply` takes a binary patch only with ids of this length.
const FULL_ID: u16 = 40;
/// `diff --git`, `index` and the old name.
const HEADER_LINES: usize = 3;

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

/// A patch that `git apply` takes, for any bytes. `old` is `None` where the file does not exist.
pub fn exact_patch(path: &str, old: Option<&[u8]>, new: &[u8]) -> Result<Vec<u8>> {
    if old == Some(new) {
        return Ok(Vec::new());
    }
    let mut options = DiffOptions::new();
    options.show_binary(true).id_abbrev(FULL_ID);
    let name = Some(Path::new(path));
    let mut patch =
        Patch::from_buffers(old.unwrap_or_default(), name, new, name, Some(&mut options))?;
    let text = patch.to_buf()?.to_vec();
    if old.is_some() {
        return Ok(text);
    }
    // git2 knows no absent buffer, so its header says that an empty file changes.
    let mut created = Vec::new();
    let mut lines = text.split_inclusive(|&byte| byte == b'\n');
    for line in lines.by_ref().take(HEADER_LINES) {
        let header = String::from_utf8_lossy(line);
        if let Some((_, ids)) = header
            .split_once("..")
            .filter(|_| header.starts_with("index "))
        {
            let (none, id) = (
                "0".repeat(FULL_ID.into()),
                ids.split(' ').next().unwrap_or_default(),
            );
            created.extend(format!("new file mode 100644\nindex {none}..{}\n", id.trim()).bytes());
        } else if header.starts_with("--- ") {
            created.extend(b"--- /dev/null\n");
        } else {
            created.extend(line);
        }
    }
    created.extend(lines.flatten());
    Ok(created)
}

/// `base` with the changes of both `one` and `other`. Where they conflict, both stay.
pub fn merged(base: &[u8], one: &[u8], other: &[u8]) -> Result<Vec<u8>> {
    // `merge_file` does not start libgit2, as the other functions do.
    git2::Oid::hash_object(git2::ObjectType::Blob, b"")?;
    let [base, one, other] = [base, one, other].map(|bytes| {
        let mut input = MergeFileInput::new();
        input.content(bytes);
        input
    });
    let mut options = MergeFileOptions::new();
    options.favor(FileFavor::Union);
    let result = git2::merge_file(&base, &one, &other, Some(&mut options))?;
    Ok(result.content().to_vec())
}
