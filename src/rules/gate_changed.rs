use super::{Hit, Rule, Scope};
use crate::base::ascii::re;
use crate::change::{ChangeSet, FileChange, Status};
use crate::lang::Source;

pub static RULE: Rule = Rule {
    id: "gate-changed",
    summary: "The change touches the gate itself, which its owner should know.",
    blocks: "",
    warns: "stopgate's config was edited, or its hooks were removed or switched off.",
    silent: "Other settings in the same files.",
    example: (
        ".stopgate.yml",
        " rules:\n-  debugger: warn\n+  debugger: off",
    ),
    once: false,
    scope: Scope::Path,
    check,
};

/// The files that can hold the gate's hooks.
pub const HOOK_FILES: &[&str] = &[
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".pre-commit-config.yaml",
    ".husky/pre-commit",
    "lefthook.yml",
];

fn holds_hooks(path: &str) -> bool {
    HOOK_FILES.iter().any(|name| {
        path.strip_suffix(name)
            .is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
    })
}

/// Whether this rule watches `path`. Such a file is watched even where git ignores it.
pub fn watches(path: &str) -> bool {
    crate::base::CONFIG_NAMES.contains(&path) || holds_hooks(path)
}

fn check(file: &FileChange, _: &ChangeSet) -> Vec<Hit> {
    let line = match (file.status, file.hunks.first()) {
        (Status::Deleted, _) | (_, None) => 1,
        (_, Some(hunk)) => {
            (hunk.new.start + 1).min(file.text().map_or(1, |new| new.line_count().max(1)))
        }
    };
    let fix = "keep it only if the user asked for it";
    if [&file.path, file.old_path()]
        .iter()
        .any(|path| crate::base::CONFIG_NAMES.contains(path))
    {
        let verb = if file.status == Status::Deleted {
            "deleted"
        } else {
            "changed"
        };
        return vec![Hit::warn(
            line,
            format!("stopgate's config was {verb}"),
            fix,
        )];
    }
    if !holds_hooks(file.old_path()) {
        return Vec::new();
    }
    let new = file.text().filter(|_| holds_hooks(&file.path));
    let number = |source: Option<&Source>, pattern: &crate::base::ascii::Ascii| {
        source.map_or(0, |it| pattern.all(&it.text).count())
    };
    let hooks =
        re!(r#"stopgate(?:\.exe)?['"\\]* (?:hook|check)|id: stopgate|"stopgate@[\w-]+": *true"#);
    let switches = re!(r#""disableAllHooks": *true|STOPGATE_MODE"#);
    let message = if number(new, hooks) < number(file.old_text(), hooks) {
        "stopgate's hooks were removed"
    } else if number(new, switches) > number(file.old_text(), switches) {
        "stopgate's hooks were switched off or weakened"
    } else {
        return Vec::new();
    };
    vec![Hit::warn(line, message, fix)]
}
