use super::{Hit, Rule, Scope};
use crate::base::path;
use crate::base::text::{listed, mentions};
use crate::change::{ChangeSet, FileChange, Status};
use crate::lang::role;

pub static RULE: Rule = Rule {
    id: "stray-file",
    summary: "A backup or a leftover of a tool was left in the project.",
    blocks: "",
    warns: "A new `.bak`, `.orig`, `.rej`, `.swp` or `~` file, and their like.",
    silent: "Names that only resemble those, and fixtures.",
    example: ("cart.py.bak", "+LIMIT = 10"),
    once: false,
    scope: Scope::Path,
    check,
};

fn is_stray(path: &str) -> bool {
    let (name, extension) = (path::name(path), path::extension(path).to_lowercase());
    listed(
        "bak orig rej swp swo tmp old backup bkp save",
        extension.trim_end_matches(|c: char| c.is_ascii_digit()),
    ) || name.ends_with('~')
        || listed("nohup.out .DS_Store Thumbs.db", name)
        || mentions(
            name,
            &[
                "_BACKUP_", ".bak.", ".backup.", ".bak-", ".backup-", ".bak_",
            ],
        ) && !role::is_test(name)
            && name.split('.').count() > 3
}

fn check(file: &FileChange, _: &ChangeSet) -> Vec<Hit> {
    let is_new = file.status == Status::Created
        || file.status == Status::Renamed && !is_stray(file.old_path());
    let hit = || {
        Hit::warn(
            1,
            "this new file looks like a leftover",
            "delete it, unless it belongs to the project",
        )
        .showing(path::name(&file.path))
    };
    (is_new && is_stray(&file.path) && !role::is_fixture(&file.path))
        .then(hit)
        .into_iter()
        .collect()
}
