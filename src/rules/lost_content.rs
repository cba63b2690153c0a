use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::base::finding::Level;
use crate::base::path;
use crate::base::show::count;
use crate::base::text::listed;
use crate::change::{FileChange, lines};
use crate::lang::Source;
use crate::lang::role::{self, Role};

pub static RULE: Rule = Rule {
    id: "lost-content",
    summary: "A file was overwritten, and what it held is gone.",
    blocks: "A code or data file of several lines is now empty, and its lines did not move to \
        another file.",
    warns: "The emptied file is a short document, a document in a hidden folder, or in no known \
        language. A long file lost almost all of its lines and is now far shorter.",
    silent: "The file is a log or an `__init__.py`, it was deleted, or its lines moved to another \
        file.",
    example: Example {
        path: "site.css",
        diff: "-a { color: red; }\n-b { color: green; }\n-i { color: blue; }\n-p { margin: 0; }\n-q { margin: 1em; }",
    },
    scope: Scope::File,
    skips: &[Role::Fixture, Role::Generated, Role::LockFile],
    traits: &[
        Trait::AnnouncedBy {
            verbs: "empt clear remov delet rewr simplif",
            noun: "",
        },
        Trait::BlocksOnce,
    ],
    check: Check::Text(check),
};

const SEVERAL_LINES: usize = 5;
const LONG_LIST: usize = 20;
const LONG_FILE: usize = 100;
/// The rule looks only at a file that has shrunk by at least this factor.
const SHRINK_FACTOR: usize = 20;

fn check(file: &FileChange, new: &Source) -> Vec<Hit> {
    let Some(old) = file
        .old_text()
        .filter(|old| old.text.len() > SHRINK_FACTOR * new.text.trim().len())
    else {
        return Vec::new();
    };
    let is_emptied_routinely = listed("log out jsonl", path::extension(&old.path))
        || path::name(&old.path) == "__init__.py"
        || role::is_generated(old);
    let had = old
        .text
        .lines()
        .filter(|line| lines::is_significant(line))
        .count();
    let lost = file
        .gone_lines()
        .filter(|(_, line)| lines::is_significant(line))
        .count();
    // Stay silent unless nine in ten of the file's lines are gone, and did not move to another
    // file.
    if is_emptied_routinely || lost * 10 < had * 9 {
        return Vec::new();
    }
    let (lost, fix) = (
        count(lost, "line"),
        "restore it, unless it is meant to go; `stopgate diff` shows it",
    );
    let hit = match new.text.trim().is_empty() {
        true if had >= SEVERAL_LINES => {
            let level = if may_be_a_working_list(new, had) {
                Level::Warn
            } else {
                Level::Block
            };
            Hit::new(level, 1, format!("the file lost all its {lost}"), fix)
        }
        false if had >= LONG_FILE && !new.language.is_document() => Hit::warn(
            1,
            format!("the file lost {lost}, nearly all that it had"),
            fix,
        ),
        _ => return Vec::new(),
    };
    vec![hit.about("content").showing(old.line(1))]
}

/// Whether the file may be meant to become empty, as a to-do list or a list of known failures is.
/// Tools also keep such notes in hidden folders.
fn may_be_a_working_list(file: &Source, had: usize) -> bool {
    let mut folders = path::folder(&file.path).split('/');
    let is_hidden = folders.any(|name| name.starts_with('.'));
    !file.language.is_known() || file.language.is_document() && (had < LONG_LIST || is_hidden)
}
