use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::base::unknown::Answer;
use crate::change::{ChangeSet, FileChange};
use crate::lang::facts::Use;
use crate::lang::role::{self, Role};

pub static RULE: Rule = Rule {
    id: "undefined-name",
    summary: "The code uses a name that nothing defines, and fails when it gets there.",
    blocks: "Python: a newly used name that nothing binds. JavaScript and TypeScript modules: such a component, or such \
        a function with a name of several words. All three: a removed import or definition that the file still uses. Go \
        and Rust: such an import.",
    warns: "",
    silent: "Star imports, builtins, globals and names that the linter's config declares; files whose host injects names, such as notebooks, build scripts and \
        gettext's `_`.",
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
    if uses.is_empty() {
        return Ok(Vec::new());
    }
    let mut hits = Vec::new();
    for Use { name, line, .. } in names.not_provided(revision.new, uses, &change.after)? {
        let hit = if lost.iter().any(|used| used.name == name) {
            let message =
                format!("`{name}` is still used, but its import or definition was removed");
            Hit::block(line, message, "restore it, or remove its uses")
        } else {
            Hit::block(
                line,
                format!("`{name}` is not defined"),
                "import or define it",
            )
        };
        hits.push(hit.about(&name));
    }
    Ok(hits)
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
