//! Tells Python 2 from Python 3. The exact parser knows only Python 3, so its errors prove nothing
//! about a file that may be written for Python 2.

use crate::base::ascii::re;
use crate::base::path;
use crate::base::unknown::Answer;
use crate::lang::breakage::{self, Breakage};
use crate::lang::{Files, Source, tree};

/// The major version in the `#!` line, which is empty for plain `python`.
fn named_version(source: &Source) -> Option<&str> {
    re!(r"^#!.*\bpython(\d?)").first(source.line(1))
}

pub fn names_python_2(source: &Source) -> bool {
    named_version(source) == Some("2")
}

/// The names that handlers such as `except OSError, error:` bind in Python 2. Python 3.14 reads the
/// same text as a list of two exception classes.
pub fn caught_names(source: &Source) -> impl Iterator<Item = (usize, &str)> {
    let handler = re!(r"(?m)^[ \t]*except[ \t]*(?:[\w.]+|\([^()]*\)) *, *([a-z_]\w*) *:");
    handler.all(&source.text)
}

/// Whether the tolerant parser, which reads both versions, accepts the file, and the file has
/// syntax that belongs to Python 2.
pub fn looks_like_python_2(source: &Source) -> bool {
    let Some(root) = source.tree().filter(|root| !root.has_error()) else {
        return false;
    };
    let code = source.code_in(0..source.text.len());
    !tree::find_all(Some(root), "print_statement exec_statement").is_empty()
        || caught_names(source).next().is_some()
        || re!(r"\braise [\w.]+ *,|<>|[^\w.+-]0[0-7]*[1-7][0-7]*\b").is_match(&code)
}

/// Whether a file that looks like Python 2 may be meant for it: its `#!` line does not rule that
/// out, and it is a new script for plain `python`, or it or a file beside it was Python 2 already.
pub fn may_be_python_2(old: Option<&Source>, new: &Source, files: &dyn Files) -> Answer<bool> {
    let version = named_version(new);
    if version == Some("3") || !looks_like_python_2(new) {
        return Ok(false);
    }
    if old.map_or(version.is_some(), looks_like_python_2) {
        return Ok(true);
    }
    let (folder, changed) = (path::folder(&new.path), files.changed());
    for name in files.list(folder)?.unwrap_or_default().iter() {
        let path = path::child(folder, name);
        if name.ends_with(".py")
            && !changed.contains(&path.as_str())
            && let Ok(Some(sibling)) = files.read(&path)
            && (!sibling.parses() || caught_names(&sibling).next().is_some())
            && looks_like_python_2(&sibling)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

pub fn find_breakage(
    old: Option<&Source>,
    new: &Source,
    files: &dyn Files,
) -> Answer<Option<Breakage>> {
    let Some(error) = breakage::new_error(old, new).filter(|_| !names_python_2(new)) else {
        return Ok(None);
    };
    Ok(Some(Breakage {
        is_proven: !may_be_python_2(old, new, files)?,
        ..Breakage::rejected(error)
    }))
}
