use std::sync::Arc;

use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::base::finding::Level;
use crate::base::path;
use crate::base::text::{has_word, listed, words};
use crate::base::unknown::{Answer, Unknown};
use crate::change::{ChangeSet, FileChange, Status};
use crate::lang::facts::Import;
use crate::lang::modules::{Modules, Resolution};
use crate::lang::role::{self, Role};
use crate::lang::{Files, Source};

pub static RULE: Rule = Rule {
    id: "broken-import",
    summary: "An import names a file or an export that is not there.",
    blocks: "A new import or `mod` names a project file that does not exist, or a name that the \
        file does not export. The change removes a file or an export that another file still \
        imports. The rule covers Python, JavaScript, TypeScript, Vue, Svelte and Rust, and follows \
        tsconfig's aliases and a workspace's packages.",
    warns: "JavaScript or TypeScript code starts to import a package that is neither declared nor \
        installed. The broken import is in a `.d.ts` file, which tsc usually skips.",
    silent: "The import cannot be resolved for certain, goes through `export *`, names a generated \
        or ignored file, or is guarded by a `try` or a condition. A test may import code that is \
        yet to be written. Notebooks are not checked, and neither are templates and snippets \
        unless they are a Python package.",
    example: Example {
        path: "src/app.ts",
        diff: "+import { slug } from \"./text/slug\";\n export const title = \"Shop\";",
    },
    scope: Scope::File,
    skips: &[Role::Fixture],
    traits: &[Trait::FoundByTools, Trait::BlocksOnce],
    check: Check::Project(check),
};

/// How far below its first line an import's target may stand.
const LONGEST_IMPORT: usize = 40;

fn check(file: &FileChange, change: &ChangeSet) -> Answer<Vec<Hit>> {
    if role::is_sample_in(&file.path, &change.after)? {
        return Ok(Vec::new());
    }
    let mut hits = new_imports(file, change)?;
    if let Some(old) = &file.before
        && let Some(modules) = Modules::importing(old)
        && !role::is_sample_in(&old.path, &change.before)?
    {
        hits.extend(broken_importers(file, old, modules, change)?);
    }
    for hit in &mut hits {
        // With `skipLibCheck`, which most projects set, tsc reports nothing in a declaration file.
        let importer = hit
            .elsewhere
            .as_ref()
            .map_or(&file.path, |other| &other.path);
        if importer.ends_with(".d.ts") {
            hit.level = Level::Warn;
        }
    }
    Ok(hits)
}

fn new_imports(file: &FileChange, change: &ChangeSet) -> Answer<Vec<Hit>> {
    let mut hits = Vec::new();
    let Some(new) = file.text() else {
        return Ok(hits);
    };
    let Some(modules) = new.language.modules else {
        return Ok(hits);
    };
    for import in new.facts().imports.iter().filter(|import| !import.guarded) {
        if has_moved(file) || is_touched(file, new, import) {
            let hit = fault_of(import, file, modules, change)?;
            hits.extend(
                hit.filter(|_| !role::is_generated(new))
                    .map(|hit| hit.about(&import.target)),
            );
        }
    }
    Ok(hits)
}

fn has_moved(file: &FileChange) -> bool {
    path::folder(file.old_path()) != path::folder(&file.path)
}

fn is_touched(file: &FileChange, new: &Source, import: &Import) -> bool {
    let names_it = |text: &str| {
        text.contains(path::name(&import.target))
            || import.names.iter().any(|name| has_word(text, name))
    };
    let first = import.line.saturating_sub(import.names.len() + 1);
    (first..import.line + LONGEST_IMPORT)
        .any(|line| file.hunk_at(line).is_some() && names_it(new.line(line)))
}

/// Reports a fault in one import of `file`, unless the import had that fault before the change.
fn fault_of(
    import: &Import,
    file: &FileChange,
    modules: &Modules,
    change: &ChangeSet,
) -> Answer<Option<Hit>> {
    let now = (modules.resolve)(&file.path, import, &change.after)?;
    if now.may_work() {
        return Ok(None);
    }
    let old = file.old_text();
    let earlier: Vec<_> = old
        .iter()
        .flat_map(|old| &old.facts().imports)
        .filter(|was| was.target == import.target)
        .collect();
    let is_unknown = old.is_some_and(|old| !old.parses() && old.text.contains(&import.target));
    // A test may be written before its subject.
    if is_unknown
        || role::is_clearly_test(&file.path) && (earlier.is_empty() || now != Resolution::Missing)
    {
        return Ok(None);
    }
    let before = (modules.resolve)(file.old_path(), import, &change.before)?;
    let (line, target) = (import.line, &import.target);
    Ok(match &now {
        // If the change removed the imported file, the review of that file reports its importers.
        Resolution::Missing
            if earlier.is_empty()
                || has_moved(file) && matches!(before, Resolution::Found { .. }) =>
        {
            Some(Hit::block(
                line,
                format!("`{target}` does not resolve to any file"),
                "correct the path, or create the file",
            ))
        }
        Resolution::Foreign
            if earlier.is_empty()
                && (modules.is_undeclared)(&file.path, import, &change.after)? =>
        {
            Some(Hit::warn(
                line,
                format!("`{target}` is neither declared nor installed"),
                "add it to package.json, or correct the name",
            ))
        }
        _ => never_exported(&now, &before, &earlier).map(|name| {
            let message = format!("`{target}` does not export `{name}`");
            Hit::block(line, message, "correct the name, or export it")
        }),
    })
}

/// A name that the import newly takes, and that its module never had. One that the module has lost
/// is found by that module's own review. `earlier` are the file's old imports of the same target.
fn never_exported<'r>(
    now: &'r Resolution,
    before: &Resolution,
    earlier: &[&Import],
) -> Option<&'r String> {
    now.lacking().iter().find(|name| {
        let was_exported =
            matches!(before, Resolution::Found { .. }) && !before.lacking().contains(name);
        !was_exported && earlier.iter().all(|import| !import.names.contains(name))
    })
}

/// The texts to search the project for. Every importer that the change may have broken contains
/// one.
fn search_texts(file: &FileChange, old: &Source, modules: &Modules) -> Vec<String> {
    let has_left = matches!(file.status, Status::Deleted | Status::Renamed);
    let names = if has_left {
        Vec::new()
    } else {
        lost_exports(file, old, modules)
    };
    if !has_left
        && names
            .iter()
            .all(|name| modules.default_export != Some(name))
    {
        return names;
    }
    let module = modules.name_of(&old.path);
    let mut texts = Vec::from_iter((!module.is_empty()).then(|| (modules.mention)(module)));
    if path::stem(&old.path) == modules.index {
        texts.extend(modules.index_mentions.iter().map(|&text| text.to_owned()));
    }
    texts
}

fn lost_exports(file: &FileChange, old: &Source, modules: &Modules) -> Vec<String> {
    let Some(now) = file.text().and_then(|new| new.facts().exports.as_ref()) else {
        return Vec::new();
    };
    // Parsing the old text is slow, so first check that a removed line may have exported a name.
    let may_have_lost_one = file.old_hunk_lines().any(|(_, text)| {
        let name = words(text).find(|word| !listed(modules.export_keywords, word));
        (modules.may_export)(text)
            && name.is_some_and(|name| !now.contains(name) || text.contains(','))
    });
    if !may_have_lost_one {
        return Vec::new();
    }
    let before = old.facts().exports.iter().flatten();
    before
        .filter(|&name| !now.contains(name))
        .cloned()
        .collect()
}

fn broken_importers(
    file: &FileChange,
    old: &Source,
    modules: &Modules,
    change: &ChangeSet,
) -> Answer<Vec<Hit>> {
    let (mut hits, mut unread) = (Vec::new(), None);
    let texts = search_texts(file, old, modules);
    if texts.is_empty() {
        return Ok(hits);
    }
    for path in change.after.mentioning(&texts, modules.extensions)? {
        if path == file.path || role::is_sample_in(&path, &change.after)? {
            continue;
        }
        match broken_imports_in(&path, file, modules, change) {
            Ok(found) => hits.extend(found),
            Err(unknown) => unread = Some(unknown),
        }
    }
    // A proven hit is reported even if another importer could not be read.
    unread.filter(|_| hits.is_empty()).map_or(Ok(hits), Err)
}

fn broken_imports_in(
    path: &str,
    file: &FileChange,
    modules: &Modules,
    change: &ChangeSet,
) -> Answer<Vec<Hit>> {
    let mut hits = Vec::new();
    let Some(importer) = change.after.read(path)? else {
        return Ok(hits);
    };
    for import in importer
        .facts()
        .imports
        .iter()
        .filter(|import| !import.guarded)
    {
        if let Some(message) = what_import_lost(path, import, file, modules, change)?
            && !change.after.is_ignored(path)?
        {
            let hit = Hit::block(
                import.line,
                message,
                "update the import, or restore what it names",
            );
            hits.push(Hit {
                elsewhere: Some(Arc::clone(&importer)),
                ..hit.about(&import.target)
            });
        }
    }
    if importer.exceeded_parser_limits() && !role::is_generated(&importer) {
        return Err(Unknown::because(format!(
            "{path} may import it, and is too large or too deeply nested to parse"
        )));
    }
    Ok(hits)
}

/// Describes the file or the name that the import used to get from `file` and no longer gets.
fn what_import_lost(
    importer: &str,
    import: &Import,
    file: &FileChange,
    modules: &Modules,
    change: &ChangeSet,
) -> Answer<Option<String>> {
    let old_path = file.old_path();
    let now = (modules.resolve)(importer, import, &change.after)?;
    if now.may_work() {
        return Ok(None);
    }
    let before = (modules.resolve)(importer, import, &change.before)?;
    let lost = now
        .lacking()
        .iter()
        .find(|name| !before.lacking().contains(name));
    // A file that git now ignores has not been deleted: it is still on disk, or a build makes it.
    if !before.uses(old_path)
        || lost.is_none() && !now.lacking().is_empty()
        || change.after.is_ignored(old_path)?
    {
        return Ok(None);
    }
    Ok(match (file.status, lost) {
        (Status::Deleted, _) => Some(format!("this imports {old_path}, which was deleted")),
        (Status::Renamed, _) if !now.uses(&file.path) => {
            Some(format!("this imports {old_path}, which was moved"))
        }
        (_, name) => name.map(|name| {
            format!(
                "this imports `{name}`, which {} no longer exports",
                file.path
            )
        }),
    })
}
