use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::base::unknown::Answer;
use crate::change::{ChangeSet, FileChange};
use crate::lang::facts::Duplicate;
use crate::lang::role::Role;
use crate::lang::{Source, functions};

pub static RULE: Rule = Rule {
    id: "duplicate-definition",
    summary: "A name is defined twice in one scope, so one definition is dead or the file does not build.",
    blocks: "A new function, class or test has the same name as another in its scope, in Python, \
        JavaScript, TypeScript, Rust, Go or Ruby. A key is repeated in JSON or YAML.",
    warns: "",
    silent: "The repetition is an overload, a property setter, a conditional definition, or a \
        comment key such as `\"//\"`.",
    example: Example {
        path: "package.json",
        diff: " {\n   \"build\": \"tsc\",\n+  \"build\": \"vite build\",\n   \"start\": \"node .\"\n }",
    },
    scope: Scope::File,
    skips: &[Role::Fixture, Role::Invalid],
    traits: &[Trait::FoundByTools],
    check: Check::Project(check),
};

fn check(file: &FileChange, change: &ChangeSet) -> Answer<Vec<Hit>> {
    let Some(new) = file.text().filter(|new| may_define(file, new)) else {
        return Ok(Vec::new());
    };
    let mut found = functions::duplicates(new);
    if found.is_empty() {
        return Ok(Vec::new());
    }
    found.sort_by_key(|duplicate| (is_fresh(file, duplicate), duplicate.line));
    // Scopes get renamed and move between files, so only names are compared.
    for old in old_duplicates(file, change, &found) {
        if let Some(index) = found
            .iter()
            .position(|duplicate| duplicate.name == old.name)
        {
            found.remove(index);
        }
    }
    // If the old file did not parse, its duplicates are unknown. Only newly written ones count
    // then.
    if file.old_text().is_some_and(|old| !old.parses()) {
        found.retain(|duplicate| is_fresh(file, duplicate));
    }
    Ok(found.iter().map(|duplicate| hit(file, duplicate)).collect())
}

/// A prefilter for languages in which finding duplicates needs an extra parse.
fn may_define(file: &FileChange, new: &Source) -> bool {
    let Some(redefinitions) = new.language.redefinitions else {
        return true;
    };
    file.fresh_lines()
        .any(|(_, text)| (redefinitions.starts_function)(text))
}

fn is_fresh(file: &FileChange, duplicate: &Duplicate) -> bool {
    file.is_fresh(duplicate.line) || file.is_fresh(duplicate.first_line)
}

/// The duplicates that existed before the change: in this file, and in other files from which the
/// change removed one of the names.
fn old_duplicates(file: &FileChange, change: &ChangeSet, found: &[Duplicate]) -> Vec<Duplicate> {
    let mut olds = file.old_text().map_or(Vec::new(), functions::duplicates);
    for other in change.files.iter().filter(|other| other.path != file.path) {
        if let Some(old) = other.old_text()
            && found.iter().any(|duplicate| other.removes(&duplicate.name))
        {
            olds.extend(functions::duplicates(old));
        }
    }
    olds
}

fn hit(file: &FileChange, duplicate: &Duplicate) -> Hit {
    let (mut line, mut other) = (duplicate.line, duplicate.first_line);
    if file.is_fresh(other) && !file.is_fresh(line) {
        std::mem::swap(&mut line, &mut other);
    }
    let message = format!("`{}` is also defined on line {other}", duplicate.name);
    Hit::block(line, message, "merge the two, or rename one")
        .about(&format!("{}{}", duplicate.scope, duplicate.name))
}
