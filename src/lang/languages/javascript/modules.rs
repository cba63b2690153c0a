//! Resolves a JavaScript or TypeScript import to a file.

use super::aliases::Aliases;
use super::{manifest, workspace};
use crate::base::path;
use crate::base::text::{has_word, listed, mentions, words};
use crate::base::unknown::Answer;
use crate::lang::facts::Import;
use crate::lang::modules::{self, Modules, Resolution};
use crate::lang::{Files, role};

pub static MODULES: Modules = Modules {
    extensions: &[
        "ts", "tsx", "js", "jsx", "mts", "cts", "mjs", "cjs", "vue", "svelte",
    ],
    assets: "json jsonc webmanifest css scss less svg png jpg vue svelte",
    index: "index",
    resolve,
    may_export: |line| line.contains("export") || words(line).count() <= 3,
    export_keywords: "export class async function const let var type interface enum abstract declare",
    default_export: Some("default"),
    mention: |name| format!("/{name}"),
    index_mentions: &["/index", "'.'", "\".\"", "..'", "..\"", "./'", "./\""],
    is_undeclared: manifest::is_undeclared,
};

const SCRIPTS: &str = "ts tsx d.ts js jsx mts cts mjs cjs";
/// What a bundler puts between a module's name and its extension.
const VARIANTS: &str = "ios android native web browser node server client macos windows d";
/// An import without an extension never means a file with one of these extensions.
const COMPANIONS: &str = "md txt snap bak orig rej map";

fn is_step(part: &str) -> bool {
    listed(". ..", part)
}

fn resolve(importer: &str, import: &Import, files: &dyn Files) -> Answer<Resolution> {
    let target = import.target.split('?').next().unwrap_or_default();
    let is_relative = target.split('/').next().is_some_and(is_step);
    let own = path::resolve(path::folder(importer), target).filter(|_| is_relative);
    // Most imports are answered without a look at any config.
    if let Some(place) = &own
        && let Some(found) = module_at(import, place, files)?
    {
        return Ok(found);
    }
    let aliases = Aliases::of(importer, files)?;
    let places = match &own {
        Some(place) => aliases.under_other_roots(place),
        None if is_relative => return Ok(Resolution::Unknown),
        None => aliases.places(target),
    };
    if let Some(found) = best_of(import, &places, files)? {
        return Ok(found);
    }
    // If an alias or `baseUrl` leads to no file, a declared package of that name is used instead.
    let is_declared = !is_relative && manifest::declares(importer, target, files)?;
    let under_base = aliases
        .under_base(target)
        .filter(|_| !is_relative && !is_declared);
    let in_workspace = workspace::place_of(importer, target, files)?;
    let others = Vec::from_iter(under_base.into_iter().chain(in_workspace.clone()));
    if let Some(found) = best_of(import, &others, files)? {
        return Ok(found);
    }
    if aliases.has_suffixes
        || may_be_generated(target)
        || manifest::is_remapped(importer, target, files)?
    {
        return Ok(Resolution::Unknown);
    }
    match own.as_ref().or(places.first()) {
        Some(place) if is_relative => missing_or_unknown(import, place, files),
        Some(place)
            if !is_declared && !aliases.is_from_outer_package && !is_ambient(target, files)? =>
        {
            missing_or_unknown(import, place, files)
        }
        None if in_workspace.is_none()
            && manifest::wanted_version(importer, target, files)?.is_none() =>
        {
            Ok(Resolution::Foreign)
        }
        _ => Ok(Resolution::Unknown),
    }
}

/// Several configs may give one alias, so a module that has all the names comes first.
fn best_of(import: &Import, places: &[String], files: &dyn Files) -> Answer<Option<Resolution>> {
    let mut first = None;
    for place in places {
        match module_at(import, place, files)? {
            Some(found) if found.lacking().is_empty() => return Ok(Some(found)),
            found => first = first.or(found),
        }
    }
    Ok(first)
}

fn may_be_generated(target: &str) -> bool {
    let mut parts = target.split('/');
    target.starts_with('.') && target.contains(['#', '$'])
        || parts.any(|part| part.starts_with('.') && !is_step(part) || part == "version")
}

/// Whether a `declare module` statement describes `target`, which a plugin then supplies.
fn is_ambient(target: &str, files: &dyn Files) -> Answer<bool> {
    let forms = ['"', '\''].map(|quote| format!("declare module {quote}{target}{quote}"));
    for holder in files.mentioning(&forms, &["ts"])? {
        if files
            .read(&holder)?
            .is_some_and(|file| mentions(&file.text, &[&forms[0], &forms[1]]))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn missing_or_unknown(import: &Import, place: &str, files: &dyn Files) -> Answer<Resolution> {
    // Some compilers add an extension to their source's whole name.
    let source = place.rsplit_once('.').map_or("", |(source, _)| source);
    if !path::extension(source).is_empty() && files.exists(source)? {
        return Ok(Resolution::Unknown);
    }
    let endings = ["", ".json", ".ts", ".js", ".tsx", "/index.ts", "/index.js"];
    let candidates = endings.map(|ending| format!("{place}{ending}"));
    modules::missing_or_unknown(import, place, &candidates, files)
}

/// Resolves `place` as a file or as a folder with an index. Returns `None` if neither exists.
fn module_at(import: &Import, place: &str, files: &dyn Files) -> Answer<Option<Resolution>> {
    let endings = || SCRIPTS.split(' ');
    let as_file = [place.to_owned()].into_iter().chain(compiled_from(place));
    let as_file: Vec<_> = as_file
        .chain(endings().map(|ending| format!("{place}.{ending}")))
        .collect();
    let mut found = modules::existing(&as_file, files)?;
    if found.is_empty() {
        if is_bundled(import, place, files)? || files.exists(&path::child(place, "package.json"))? {
            return Ok(Some(Resolution::Unknown));
        }
        let index = path::child(place, "index");
        found = modules::existing(
            &Vec::from_iter(endings().map(|ending| format!("{index}.{ending}"))),
            files,
        )?;
        if found.is_empty() && is_bundled(import, &index, files)? {
            return Ok(Some(Resolution::Unknown));
        }
    }
    let lacking = match &found[..] {
        [] => return Ok(None),
        [only] if !import.target.contains('?') && !import.names.is_empty() => {
            lacking_in(only, import, files)?
        }
        _ => Vec::new(),
    };
    Ok(Some(Resolution::Found {
        files: found,
        lacking,
    }))
}

/// The TypeScript sources that `place` may be compiled from. An import of `./a.js` can mean `a.ts`.
fn compiled_from(place: &str) -> Vec<String> {
    let (base, extension) = place.rsplit_once('.').unwrap_or_default();
    let sources = match extension {
        "js" | "jsx" | "ts" => "ts tsx d.ts js jsx",
        "mjs" => "mts d.mts",
        "cjs" => "cts d.cts",
        _ => "",
    };
    let others = sources
        .split_whitespace()
        .filter(|source| *source != extension);
    others.map(|source| format!("{base}.{source}")).collect()
}

/// Whether a file beside `place` is one that a bundler may take for it.
fn is_bundled(import: &Import, place: &str, files: &dyn Files) -> Answer<bool> {
    let name = path::name(place);
    let stands_in = |entry: &String| {
        let Some(ending) = entry
            .strip_prefix(name)
            .and_then(|rest| rest.strip_prefix('.'))
        else {
            return is_variant_of_asset(entry, name);
        };
        match ending.split_once('.') {
            Some((variant, _)) => listed(VARIANTS, variant),
            // A style sheet is imported for its effect.
            None => {
                !listed(COMPANIONS, ending)
                    && (!ending.ends_with("ss") || import.names.is_empty() && ending != "css")
            }
        }
    };
    Ok(files
        .list(path::folder(place))?
        .unwrap_or_default()
        .iter()
        .any(stands_in))
}

/// Whether `entry` is `asset` for one screen density or platform, as `back@2x.png` and
/// `back.ios.png` are for `back.png`.
fn is_variant_of_asset(entry: &str, asset: &str) -> bool {
    let Some(rest) = entry.strip_prefix(path::name_without_extension(asset)) else {
        return false;
    };
    let extension = path::extension(asset);
    match rest.split('.').collect::<Vec<_>>()[..] {
        ["", variant, ending] => {
            listed(VARIANTS, variant) && ending == extension && !listed(SCRIPTS, extension)
        }
        _ => rest.starts_with('@'),
    }
}

fn lacking_in(module: &str, import: &Import, files: &dyn Files) -> Answer<Vec<String>> {
    // Bundlers load files with such names through a plugin, which changes their exports.
    let is_loaded = mentions(path::name(module), &[".data.", ".worker."]);
    let is_script = listed(SCRIPTS, path::extension(module)) && !is_loaded;
    let source = if is_script { files.read(module)? } else { None };
    let Some(source) = source.filter(|source| !role::is_generated(source)) else {
        return Ok(Vec::new());
    };
    // This prefilter finds nearly every export without parsing the module.
    let is_declared = |name: &String| {
        let mut exporting = source
            .text
            .lines()
            .filter(|line| line.starts_with("export "));
        exporting.any(|line| {
            words(line).find(|word| !listed(MODULES.export_keywords, word)) == Some(name)
        })
    };
    let mut names = import.names.clone();
    names.retain(|name| !is_declared(name));
    if !names.is_empty() {
        let exports = source.facts().exports.as_ref();
        let is_aliased = |name: &str| {
            source
                .text
                .lines()
                .any(|line| line.starts_with("export import") && has_word(line, name))
        };
        names.retain(|name| {
            exports.is_some_and(|exports| !exports.contains(name)) && !is_aliased(name)
        });
    }
    Ok(names)
}
