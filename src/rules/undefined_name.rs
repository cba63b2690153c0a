use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::base::unknown::Answer;
use crate::change::{ChangeSet, FileChange};
use crate::lang::facts::Use;
use crate::lang::names::{Names, Revision};
use crate::lang::role::{self, Role};

pub static RULE: Rule = Rule {
    id: "undefined-name",
    summary: "The code uses a name that nothing defines, and fails when it gets there.",
    blocks: "Python code starts to use a name that nothing defines. A JavaScript or TypeScript \
        module starts to use an undefined component, or to call an undefined function whose name \
        has several words. In these languages, a file still uses an import or a definition that \
        was removed. In Go and Rust, a file still uses an import that was removed.",
    warns: "The name may come from outside the project. The file may be Python 2, or shows signs \
        of a host with its own globals, such as p5 or WeChat. A removed declaration was ambient, \
        or was for a type that TypeScript's DOM library may also declare.",
    silent: "The name may come from a star import, is a builtin or a known global, or is declared \
        in the linter's config. Notebooks, build scripts and incomplete snippets get their names \
        from elsewhere, and gettext installs `_`.",
    example: Example {
        path: "store.py",
        diff: " def save(order):\n-    return str(order)\n+    return json.dumps(order)",
    },
    scope: Scope::File,
    skips: &[Role::Fixture],
    traits: &[Trait::FoundByTools],
    check: Check::Project(check),
};

fn check(file: &FileChange, change: &ChangeSet) -> Answer<Vec<Hit>> {
    let Some(names) = file.text().and_then(|new| new.language.names) else {
        return Ok(Vec::new());
    };
    let Some(revision) = file.revision() else {
        return Ok(Vec::new());
    };
    let lost = names.lost(&revision);
    let mut uses = names.never_bound(&revision);
    uses.retain(|used| !role::is_generated(revision.new) && !was_unbound(&used.name, file, change));
    uses.extend(lost.clone());
    if uses.is_empty() || may_be_fragment(names, &revision, change)? {
        return Ok(Vec::new());
    }
    let mut hits = Vec::new();
    for used in names.not_provided(revision.new, uses, &change.after)? {
        let Use { name, line, .. } = &used;
        let (message, fix) = if lost.iter().any(|other| other.name == *name) {
            let message =
                format!("`{name}` is still used, but its import or definition was removed");
            (message, "restore it, or remove its uses")
        } else {
            (format!("`{name}` is not defined"), "import or define it")
        };
        let hit = if names.may_be_provided(&revision, &used, &change.after)? {
            let fix = format!("{fix}, unless the file's environment provides it");
            Hit::warn(*line, message, fix)
        } else {
            Hit::block(*line, message, fix)
        };
        hits.push(hit.about(name));
    }
    Ok(hits)
}

/// Whether the file may be a part of a program, whose other parts define its names. A folder such
/// as `snippets` suggests that, unless the file defined all of its names before the change.
fn may_be_fragment(names: &dyn Names, revision: &Revision, change: &ChangeSet) -> Answer<bool> {
    if !role::is_sample_in(&revision.new.path, &change.after)? {
        return Ok(false);
    }
    let Some(old) = revision.old.filter(|old| old.parses()) else {
        return Ok(true);
    };
    let as_new_file = Revision {
        old: None,
        new: old,
        removed: Vec::new(),
        written: Vec::new(),
    };
    Ok(old.text.trim().is_empty() || !names.never_bound(&as_new_file).is_empty())
}

/// Whether the name lacked a binding before too, here or in a file that its line may come from.
fn was_unbound(name: &str, file: &FileChange, change: &ChangeSet) -> bool {
    let holders = change
        .files
        .iter()
        .filter(|other| other.path == file.path || other.removes(name));
    holders.filter_map(FileChange::old_text).any(|old| {
        let is_same_language = file.text().is_some_and(|new| new.language == old.language);
        is_same_language
            && old.text.contains(name)
            && (!old.parses() || old.facts().is_unbound(name))
    })
}
