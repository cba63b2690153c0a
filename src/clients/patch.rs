//! The patches of `apply_patch`, which several clients share. They have no line numbers.

use crate::turn::{Edit, Operation, Replacement};

pub fn edits(patch: &str) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::new();
    for line in patch.lines() {
        let header = line.strip_prefix("*** ");
        match header.map(|rest| rest.trim_end().split_once(": ")) {
            Some(Some((verb, path))) => start_file(verb, path, &mut edits),
            Some(None) => {}
            None => {
                if let Some(edit) = edits.last_mut() {
                    add_line(line, &mut edit.operation);
                }
            }
        }
    }
    edits
}

fn start_file(verb: &str, path: &str, edits: &mut Vec<Edit>) {
    let operation = match verb {
        "Add File" => Operation::Write(String::new()),
        "Delete File" => Operation::Delete,
        _ => Operation::Replace(Vec::new()),
    };
    let mut edit = Edit::new(path.into(), operation);
    if verb == "Move to"
        && let Some(moved) = edits.last_mut()
    {
        moved.operation = Operation::Delete;
        edit.moved_from = Some(moved.path.clone());
    }
    edits.push(edit);
}

/// A hunk replaces its context and its removed lines by its context and its added ones.
fn add_line(line: &str, operation: &mut Operation) {
    let (mark, text) = line.split_at_checked(1).unwrap_or((" ", ""));
    match operation {
        Operation::Write(content) => content.extend([text, "\n"]),
        Operation::Replace(hunks) => {
            if hunks
                .last()
                .is_none_or(|last| mark == "@" && last.old != last.new)
            {
                hunks.push(Replacement::default());
            }
            let Some(hunk) = hunks.last_mut() else { return };
            if matches!(mark, " " | "-") {
                hunk.old.extend([text, "\n"]);
            }
            if matches!(mark, " " | "+") {
                hunk.new.extend([text, "\n"]);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_deletes_one_file_and_edits_the_other() {
        let patch = "*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@ f\n one\n-two\n+2\n@@\n-x\n*** End Patch";
        let [from, to] = &edits(patch)[..] else {
            panic!()
        };
        assert!(matches!(from.operation, Operation::Delete));
        assert_eq!(to.moved_from.as_ref(), Some(&from.path));
        let Operation::Replace(hunks) = &to.operation else {
            panic!()
        };
        let texts: Vec<_> = hunks.iter().map(|hunk| [&hunk.old, &hunk.new]).collect();
        assert_eq!(texts, [["one\ntwo\n", "one\n2\n"], ["x\n", ""]]);
    }
}
