use std::sync::Arc;

use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::base::path;
use crate::base::text::{listed, words};
use crate::base::unknown::{Answer, Unknown};
use crate::change::{ChangeSet, FileChange, Status};
use crate::lang::facts::Import;
use crate::lang::modules::{Dependency, Modules};
use crate::lang::role::{self, Role};
use crate::lang::{Files, Source};

pub static RULE: Rule = Rule {
    id: "broken-import",
    summary: "An import names a file or an export that is not there.",
    blocks: "A new relative import or `mod` of a file that does not exist. A file or an exported name that the change \
        removed and another file still imports. Python, JavaScript, TypeScript and Rust.",
    warns: "",
    silent: "Aliases, packages, generated or ignored files, guarded imports, and a test that imports what is yet to be \
        written.",
    example: Example {
        path: "src/app.ts",
        diff: "+import { slug } from \"./text/slug\";\n export const title = \"Shop\";",
    },
    scope: Scope::File,
    skips: &[Role::Sample],
    traits: &[Trait::BlocksOnce],
    check: Check::Project(check),
};

/// How far below its first line an import's target may stand.
const LONGEST_IMPORT: usize = 40;

/// What the change took away from a file's importers.
enum Loss {
    File,
    Names(Vec<String>),
}

fn check(file: &FileChange, change: &ChangeSet) -> Answer<Vec<Hit>> {
    let mut hits = missing_files(file, change)?;
    if let Some(old) = &file.before
        && let Some(modules) = Modules::importing(old)
        && let Some(loss) = loss(file, old, modules, &change.after)?
    {
        hits.extend(broken_importers(file, &loss, modules, &change.after)?);
    }
    Ok(hits)
}

fn missing_files(file: &FileChange, change: &ChangeSet) -> Answer<Vec<Hit>> {
    let mut hits = Vec::new();
    let Some(new) = file.text() else {
        return Ok(hits);
    };
    let Some(modules) = new.language.modules else {
        return Ok(hits);
    };
    for import in &new.facts().imports {
        if !import.guarded
            && (has_moved(file) || is_touched(file, new, import))
            && modules.is_missing(&new.path, import, &change.after)?
            && is_newly_broken(file, import, modules, &change.before)?
            && !role::is_generated(new)
            && !modules.may_appear(&new.path, import, &change.after)?
        {
            let message = format!("no file answers to `{}`", import.target);
            let hit = Hit::block(import.line, message, "correct the path, or create the file");
            hits.push(hit.about(&import.target));
        }
    }
    Ok(hits)
}

fn has_moved(file: &FileChange) -> bool {
    path::folder(file.old_path()) != path::folder(&file.path)
}

fn is_touched(file: &FileChange, new: &Source, import: &Import) -> bool {
    let name = path::name(&import.target);
    let mut lines = import.line..import.line + LONGEST_IMPORT;
    lines.any(|line| file.hunk_at(line).is_some() && new.line(line).contains(name))
}

/// Whether the import worked before the file moved, or else is new in this file.
fn is_newly_broken(
    file: &FileChange,
    import: &Import,
    modules: &Modules,
    before: &dyn Files,
) -> Answer<bool> {
    if let Some(old) = file.old_text() {
        if old
            .facts()
            .imports
            .iter()
            .any(|was| was.target == import.target)
        {
            return Ok(has_moved(file) && !modules.is_missing(&old.path, import, before)?);
        }
        if !old.parses() && old.text.contains(&import.target) {
            return Ok(false);
        }
    }
    // A test may be written before its subject.
    Ok(!role::is_test(&file.path))
}

fn loss(
    file: &FileChange,
    old: &Source,
    modules: &Modules,
    after: &dyn Files,
) -> Answer<Option<Loss>> {
    if role::is_sample(&old.path) {
        return Ok(None);
    }
    let left_its_path = matches!(file.status, Status::Deleted | Status::Renamed);
    if left_its_path && !modules.is_present(modules.place_of(&old.path), after)? {
        // A file that git now ignores is still there, or is built.
        return Ok((!after.is_ignored(&old.path)?).then_some(Loss::File));
    }
    let names = lost_exports(file, old, modules);
    Ok((!names.is_empty()).then_some(Loss::Names(names)))
}

fn lost_exports(file: &FileChange, old: &Source, modules: &Modules) -> Vec<String> {
    let Some(now) = file.text().and_then(|new| new.facts().exports.as_ref()) else {
        return Vec::new();
    };
    // Parsing the old text waits until a line that could export something has lost a name.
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

/// Texts of which every importer that can be broken holds one.
fn search_texts(file: &FileChange, loss: &Loss, modules: &Modules) -> Vec<String> {
    match loss {
        Loss::Names(names)
            if names
                .iter()
                .all(|name| modules.default_export != Some(name)) =>
        {
            names.clone()
        }
        _ => {
            let module = path::name(modules.place_of(file.old_path()));
            let mut texts = Vec::new();
            if !module.is_empty() {
                texts.push((modules.mention)(module));
            }
            if path::stem(file.old_path()) == modules.index {
                texts.extend(modules.index_mentions.iter().map(|&text| text.to_owned()));
            }
            texts
        }
    }
}

fn broken_importers(
    file: &FileChange,
    loss: &Loss,
    modules: &Modules,
    files: &dyn Files,
) -> Answer<Vec<Hit>> {
    let mut hits = Vec::new();
    let mut unread = None;
    for path in files.mentioning(&search_texts(file, loss, modules), modules.extensions)? {
        if path == file.path || role::is_sample(&path) {
            continue;
        }
        match broken_imports_in(&path, file, loss, modules, files) {
            Ok(found) => hits.extend(found),
            Err(unknown) => unread = Some(unknown),
        }
    }
    // What is proven stands, whatever else could not be read.
    unread.filter(|_| hits.is_empty()).map_or(Ok(hits), Err)
}

fn broken_imports_in(
    path: &str,
    file: &FileChange,
    loss: &Loss,
    modules: &Modules,
    files: &dyn Files,
) -> Answer<Vec<Hit>> {
    let mut hits = Vec::new();
    let Some(importer) = files.read(path)? else {
        return Ok(hits);
    };
    for import in importer
        .facts()
        .imports
        .iter()
        .filter(|import| !import.guarded)
    {
        let dependency = Dependency {
            importer: &importer,
            import,
            path: file.old_path(),
            files,
        };
        if let Some(message) = breach(&dependency, file, loss, modules)?
            && !files.is_ignored(path)?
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
    if importer.was_beyond_parser() && !role::is_generated(&importer) {
        return Err(Unknown::because(format!(
            "{path} may import it, and is too large or too deeply nested to parse"
        )));
    }
    Ok(hits)
}

/// What the import needs and no longer gets, in words.
fn breach(
    dependency: &Dependency,
    file: &FileChange,
    loss: &Loss,
    modules: &Modules,
) -> Answer<Option<String>> {
    let Loss::Names(lost) = loss else {
        let fate = if file.after.is_some() {
            "moved"
        } else {
            "deleted"
        };
        let message = format!("this imports {}, which was {fate}", dependency.path);
        return Ok((modules.needs_file)(dependency)?.then_some(message));
    };
    for name in &dependency.import.names {
        if lost.contains(name) && (modules.needs_name)(dependency, name)? {
            return Ok(Some(format!(
                "this imports `{name}`, which {} no longer exports",
                file.path
            )));
        }
    }
    Ok(None)
}
