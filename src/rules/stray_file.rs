use super::{Check, Example, Hit, Rule, Scope};
use crate::base::path;
use crate::base::text::{listed, mentions};
use crate::change::{FileChange, Status};
use crate::lang::role::{self, Role};

pub static RULE: Rule = Rule {
    id: "stray-file",
    summary: "A backup or a leftover of a tool was left in the project.",
    blocks: "",
    warns: "A new file is named like a backup or a leftover, such as `.bak`, `.orig`, `.rej`, \
        `.swp` or a trailing `~`.",
    silent: "The name only resembles one of those.",
    example: Example {
        path: "cart.py.bak",
        diff: "+LIMIT = 10",
    },
    scope: Scope::Path,
    skips: &[Role::Fixture, Role::Vendored],
    traits: &[],
    check: Check::File(check),
};

fn check(file: &FileChange) -> Option<Hit> {
    let is_new = match file.status {
        Status::Created => true,
        Status::Renamed => !is_stray(file.old_path()),
        Status::Modified | Status::Deleted => false,
    };
    if !is_new || !is_stray(&file.path) {
        return None;
    }
    let hit = Hit::warn(
        1,
        "this new file looks like a leftover",
        "delete it, unless it belongs to the project",
    );
    Some(hit.showing(path::name(&file.path)))
}

fn is_stray(path: &str) -> bool {
    let name = path::name(path);
    let extension = path::extension(path).to_lowercase();
    let unnumbered = extension.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_marked_inside = mentions(
        name,
        &[
            "_BACKUP_", ".bak.", ".backup.", ".bak-", ".backup-", ".bak_",
        ],
    ) && name.split('.').count() > 3
        && !role::is_named_as_test(name);
    listed("bak orig rej swp swo tmp old backup bkp save", unnumbered)
        || listed("nohup.out .DS_Store Thumbs.db", name)
        || name.ends_with('~')
        || is_marked_inside
}
