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
    blocks: "Code or data of several lines is now empty, and its lines went nowhere else.",
    warns: "The same for a document that is short or in a hidden folder, or a file of no known language. A long file kept almost none of its lines, and is far shorter.",
    silent: "Logs, `__init__.py`, deleted files, and lines that moved to another file.",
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
const FAR: usize = 20;

fn check(file: &FileChange, new: &Source) -> Vec<Hit> {
    let Some(old) = file
        .old_text()
        .filter(|old| old.text.len() > FAR * new.text.trim().len())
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
