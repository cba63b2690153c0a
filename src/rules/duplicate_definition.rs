use std::collections::HashMap;

use super::{Hit, Rule, Scope};
use crate::base::path;
use crate::base::text::listed;
use crate::change::{ChangeSet, FileChange};
use crate::lang::facts::Duplicate;
use crate::lang::{Language, Source, functions, role, tree};

pub static RULE: Rule = Rule {
    id: "duplicate-definition",
    summary: "A name is defined twice in one scope, so one definition is dead or the file does not build.",
    blocks: "A new function, class or test shadows one in the same scope, in Python, JavaScript, TypeScript, Rust, Go \
        and Ruby; a JSON or YAML key is repeated.",
    warns: "",
    silent: "Overloads, property setters, conditional definitions, and `\"//\"` comment keys.",
    example: (
        "package.json",
        " {\n   \"build\": \"tsc\",\n+  \"build\": \"vite build\",\n   \"start\": \"node .\"\n }",
    ),
    once: false,
    scope: Scope::File,
    check,
};

fn check(file: &FileChange, change: &ChangeSet) -> Vec<Hit> {
    let Some(new) = file.text() else {
        return Vec::new();
    };
    let defines = |text: &str| text.starts_with("func ") || text.trim_start().starts_with("def ");
    let by_outline = matches!(new.language, Language::Go | Language::Ruby)
        && file.fresh_lines().any(|(_, text)| defines(text));
    let find = |source: &Source| {
        if by_outline {
            repeated_functions(source)
        } else {
            source.facts().duplicates.clone()
        }
    };
    let mut found = find(new);
    // Cirrus CI reads each repeated key.
    if found.is_empty()
        || path::name(&new.path) == ".cirrus.yml"
        || role::is_fixture(&new.path)
        || role::is_meant_to_be_invalid(&new.path)
    {
        return Vec::new();
    }
    // A file that did not parse may have had them all along.
    let was_readable = file
        .old_text()
        .is_none_or(|old| old.facts().error.is_none() && !old.was_beyond_parser());
    let is_fresh = |it: &Duplicate| file.is_fresh(it.line) || file.is_fresh(it.first_line);
    found.sort_by_key(|it| (is_fresh(it), it.line));
    // Scopes get renamed and move between files, so only names are compared.
    let holders = change.files.iter().filter(|it| {
        it.path != file.path
            && found
                .iter()
                .any(|new| it.gone_lines().any(|(_, text)| text.contains(&new.name)))
    });
    let olds: Vec<_> = file
        .old_text()
        .into_iter()
        .chain(holders.filter_map(FileChange::old_text))
        .flat_map(find)
        .collect();
    for old in olds {
        found
            .iter()
            .position(|it| it.name == old.name)
            .map(|index| found.remove(index));
    }
    let hits = found
        .iter()
        .filter(|it| was_readable || is_fresh(it))
        .map(|it| {
            let is_first_new = file.is_fresh(it.first_line) && !file.is_fresh(it.line);
            let (line, other) = if is_first_new {
                (it.first_line, it.line)
            } else {
                (it.line, it.first_line)
            };
            let message = format!("`{}` is also defined on line {other}", it.name);
            Hit::block(line, message, "merge the two, or rename one")
                .about(&format!("{}{}", it.scope, it.name))
        });
    hits.collect()
}

/// For languages with no exact parser here: functions of one name, side by side in one block.
fn repeated_functions(source: &Source) -> Vec<Duplicate> {
    let mut seen = HashMap::new();
    let all = functions::of(source).into_iter().filter(|it| {
        !listed("init _", it.name) && source.tree().is_some_and(|root| !root.has_error())
    });
    let repeated = all.filter_map(|function| {
        let line = tree::line(function.node);
        let first_line =
            seen.insert((function.node.parent()?.id(), function.path.clone()), line)?;
        // Ruby can keep the first one under another name.
        let is_aliased = (first_line..line).any(|it| source.line(it).contains("alias"));
        (!is_aliased).then(|| Duplicate {
            name: function.name.to_owned(),
            scope: function.path,
            line,
            first_line,
        })
    });
    repeated.collect()
}
