//! Which of a script's unbound names are faults. A page or a bundler can provide any name, so
//! one that the file never bound is reported only where no global would look like it.

use std::collections::{BTreeSet, HashSet};

use javascript_globals::GLOBALS;

use super::facts;
use crate::base::ascii::{Ascii, re};
use crate::base::path;
use crate::base::text::{has_word, listed, mentions, name_parts, words};
use crate::base::unknown::Answer;
use crate::lang::facts::{Usage, Use};
use crate::lang::modules::files_above;
use crate::lang::names::{Names, Revision};
use crate::lang::{Files, Kind, Source, role};

const RUNTIMES: &[&str] = &[
    "builtin",
    "browser",
    "worker",
    "node",
    "bun",
    "webextensions",
    "vue",
];
const TEST_RUNNERS: &[&str] = &["jest", "vitest", "mocha", "jasmine", "qunit"];
/// What TypeScript's own library and the usual type packages declare, beyond the runtimes' values.
const AMBIENT: &str = "Deno React JSX NodeJS Express Record Partial Required Readonly Pick \
    Omit Exclude Extract NonNullable ReturnType Parameters InstanceType ConstructorParameters \
    Awaited NoInfer Uppercase Lowercase Capitalize Uncapitalize PromiseLike ArrayLike Iterable \
    AsyncIterable AsyncIterator IterableIterator AsyncIterableIterator Generator AsyncGenerator \
    Disposable AsyncDisposable PropertyKey RequestInit RequestInfo ResponseInit BodyInit \
    HeadersInit ErrorOptions";
/// The prefixes of whole families of such types.
const AMBIENT_PREFIXES: &[&str] = &[
    "HTML",
    "SVG",
    "ReadableStream",
    "WritableStream",
    "Readonly",
    "RTC",
];
/// Files and packages of the tools that import names by themselves.
const AUTO_IMPORTS: &str = "nuxt.config.ts nuxt.config.js nitro.config.ts auto-imports.d.ts";
const AUTO_IMPORTERS: &[&str] = &["auto-import", "\"nuxt\"", "\"nitro", "\"wxt\"", "\"@nuxt/"];
/// Linter configs that a search by extension would miss.
const LINTER_CONFIGS: &str = ".eslintrc .eslintrc.yml .eslintrc.yaml .jshintrc package.json";
const SHARING_EXTENSIONS: &[&str] = &[
    "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "html", "json", "erb", "ejs", "hbs", "php",
];

/// A `declare` statement only describes a name that something else defines.
static AMBIENT_DECLARATION: &Ascii = re!(r"^\s*declare (?:async )?\w+ ([\w$]+)");
/// Projects declare a type of the DOM themselves until TypeScript's library has it.
static TYPE_DECLARATION: &Ascii =
    re!(r"^\s*(?:export )?(?:interface|type) (\w+)\s*(?:[<={]|extends\b)");

pub struct Globals;

impl Names for Globals {
    fn lost(&self, revision: &Revision) -> Vec<Use> {
        let Some(old) = revision.old else {
            return Vec::new();
        };
        let mut uses = faults(revision.new);
        uses.retain(|Use { name, .. }| {
            revision.removed.iter().any(|line| has_word(line, name))
                && !is_from_test_runner(old, name)
                && was_bound(old, name)
                && !revision.new.facts().bound.contains(name)
        });
        uses
    }

    fn never_bound(&self, revision: &Revision) -> Vec<Use> {
        let new = revision.new;
        let mut uses = faults(new);
        uses.retain(|used| {
            looks_like_own_code(used)
                && !GLOBALS
                    .entries()
                    .any(|(_, set)| set.contains_key(&used.name))
                && !facts::is_excused(new, used.line)
                && !new.text.contains(&format!("typeof {}", used.name))
                && revision.old.is_none_or(|old| !was_bound(old, &used.name))
        });
        let has_es_imports = || {
            new.lines()
                .any(|(_, text)| text.starts_with("import ") || text.starts_with("export "))
        };
        let is_hosted = || {
            role::is_test(&new.path)
                || !listed("js jsx mjs ts tsx mts", path::extension(&new.path))
                || mentions(
                    &new.text,
                    &[
                        "@ts-nocheck",
                        "eslint-disable */",
                        "disable no-undef",
                        "<reference ",
                    ],
                )
        };
        if uses.is_empty() || !has_es_imports() || is_hosted() {
            return Vec::new();
        }
        uses
    }

    fn not_provided(
        &self,
        source: &Source,
        mut uses: Vec<Use>,
        files: &dyn Files,
    ) -> Answer<Vec<Use>> {
        let manifests = files_above(&source.path, "package.json", files)?;
        if !files_above(&source.path, AUTO_IMPORTS, files)?.is_empty()
            || manifests
                .iter()
                .any(|manifest| mentions(&manifest.text, AUTO_IMPORTERS))
        {
            return Ok(Vec::new());
        }
        uses.retain(|used| {
            !declares_global(source, &used.name) && !sets_global(source, &used.name)
        });
        for config in files_above(&source.path, LINTER_CONFIGS, files)? {
            let (_, declared) = config.text.split_once("globals").unwrap_or_default();
            uses.retain(|used| !has_word(declared, &used.name));
        }
        let names: Vec<_> = uses.iter().map(|used| used.name.clone()).collect();
        for path in files.mentioning(&names, SHARING_EXTENSIONS)? {
            if path != source.path
                && let Some(other) = files.read(&path)?
            {
                uses.retain(|used| !provides(&other, source, &used.name, files));
            }
        }
        Ok(uses)
    }

    fn may_be_provided(&self, revision: &Revision, used: &Use, files: &dyn Files) -> Answer<bool> {
        let (new, name) = (revision.new, used.name.as_str());
        if was_declared(revision, name, AMBIENT_DECLARATION) {
            return Ok(true);
        }
        let has_signs = match used.usage {
            Usage::Component => false,
            Usage::Type => {
                was_declared(revision, name, TYPE_DECLARATION)
                    && is_named_like_browser_globals(name)
                    || starts_with_browser_global(name)
            }
            Usage::Value | Usage::Call => {
                revision.old.is_none_or(|old| !was_bound(old, name)) && has_host(revision, files)?
            }
        };
        Ok(has_signs && !is_bound_in_a_module(name, new, files)?)
    }
}

/// Whether a name looks like the project's own code: a component, or a function with a name of
/// several words.
fn looks_like_own_code(used: &Use) -> bool {
    used.usage == Usage::Component
        || used.usage == Usage::Call
            && name_parts(&used.name).count() > 1
            && used.name.starts_with(char::is_lowercase)
}

/// Whether the change removed a line on which `declaration` finds the name.
fn was_declared(revision: &Revision, name: &str, declaration: &Ascii) -> bool {
    let mut removed = revision.removed.iter();
    removed.any(|line| declaration.first(line) == Some(name))
}

/// Whether a type is named after a runtime's class, as `RequestCache` is. TypeScript's library for
/// the DOM has hundreds of such types.
fn starts_with_browser_global(name: &str) -> bool {
    let mut word_starts = name.match_indices(char::is_uppercase).skip(1);
    word_starts.any(|(at, _)| is_in(&["browser"], &name[..at]))
}

/// Whether each word of a type's name, except for the last, is also in the name of a browser's
/// global. That holds for `ScrollBehavior`, and not for `InvoiceProps`.
fn is_named_like_browser_globals(name: &str) -> bool {
    let globals = GLOBALS
        .get("browser")
        .into_iter()
        .flat_map(|set| set.keys());
    let known: HashSet<_> = globals.flat_map(|global| name_parts(global)).collect();
    let mut subject: Vec<_> = name_parts(name).collect();
    subject.pop();
    !subject.is_empty() && subject.iter().all(|word| known.contains(word))
}

/// Whether the file seems to run in a program that has globals of its own, as a p5 sketch or a
/// WeChat page does. The signs are a package that the file imports only for its effect, and other
/// values that neither the file nor any other module binds.
fn has_host(revision: &Revision, files: &dyn Files) -> Answer<bool> {
    if re!(r#"(?m)^import ["'](?:@[\w-]+/)?[\w-]+["']"#).is_match(&revision.new.text) {
        return Ok(true);
    }
    let is_from_host = |other: &Use| match revision.old {
        _ if matches!(other.usage, Usage::Type | Usage::Component) => false,
        Some(old) if old.facts().is_unbound(&other.name) => true,
        Some(old) if was_bound(old, &other.name) => false,
        _ => !looks_like_own_code(other),
    };
    let others = faults(revision.new).into_iter().filter(is_from_host);
    for name in BTreeSet::from_iter(others.map(|other| other.name)) {
        if !is_bound_in_a_module(&name, revision.new, files)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether another module defines or imports the name, which shows that it is not a global.
fn is_bound_in_a_module(name: &str, user: &Source, files: &dyn Files) -> Answer<bool> {
    for path in files.mentioning(&[name.to_owned()], SHARING_EXTENSIONS)? {
        if path != user.path
            && let Some(other) = files.read(&path)?
            && other.facts().bound.contains(name)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_in(environments: &[&str], name: &str) -> bool {
    let mut sets = environments
        .iter()
        .filter_map(|environment| GLOBALS.get(environment));
    sets.any(|set| set.contains_key(name))
}

/// The first use of each unbound name that is not a global of a known runtime.
fn faults(source: &Source) -> Vec<Use> {
    let mut seen = HashSet::new();
    let uses = source.facts().unbound.iter();
    uses.filter(|used| !is_global(used) && seen.insert(&used.name))
        .cloned()
        .collect()
}

fn is_global(Use { name, usage, .. }: &Use) -> bool {
    match usage {
        // A browser class such as `Text` cannot be used as a component.
        Usage::Component => false,
        Usage::Type => {
            is_in(RUNTIMES, name)
                || listed(AMBIENT, name)
                || AMBIENT_PREFIXES
                    .iter()
                    .any(|prefix| name.starts_with(prefix))
        }
        Usage::Value | Usage::Call => is_in(RUNTIMES, name) || listed("arguments Deno", name),
    }
}

/// Whether `old` had the name from a test runner, which can also provide it as a global.
fn is_from_test_runner(old: &Source, name: &str) -> bool {
    let mut modules = re!(r#"(?:require\(|from )["'](?:node:)?(\w+)"#).all(&old.text);
    let is_own_package = modules.any(|(_, module)| module == name);
    let is_runners = is_in(TEST_RUNNERS, name) || listed("cy Cypress", name);
    let has_runner =
        || role::is_test(&old.path) || mentions(&old.text, &["vitest", "jest", "mocha", "cypress"]);
    is_runners && !is_own_package && has_runner()
}

fn was_bound(old: &Source, name: &str) -> bool {
    let facts = old.facts();
    if facts.bound.contains(name) {
        return true;
    }
    // The old text declared the name and lacked no binding for it, so it had one in some scope.
    let code = old.code_in(0..old.text.len());
    let mut pairs = words(&code).zip(words(&code).skip(1));
    facts.error.is_none()
        && !facts.is_unbound(name)
        && pairs.any(|(keyword, declared)| {
            declared == name && listed("const let var function", keyword)
        })
}

/// Whether a `/* global */` comment or one of Svelte's reactive statements declares the name.
fn declares_global(source: &Source, name: &str) -> bool {
    let mut declarations = re!(r"/\*\s*globals?\s([^*]*)|\$: *([\w$]+) *=").all(&source.text);
    declarations.any(|(_, names)| has_word(names, name))
}

fn sets_global(source: &Source, name: &str) -> bool {
    let setting = re!(
        r"(?x) \b(?:window|globalThis|global)(?:\ as\ [^)]*\))?\.([\w$]+)\ *=
            | Object\.assign\(\s*(?:window|globalThis|global),([^)]*)"
    );
    setting
        .all(&source.text)
        .any(|(_, names)| names == name || has_word(names, name))
}

fn is_module(source: &Source) -> bool {
    mentions(
        &source.text,
        &["import ", "export ", "require(", "module.exports"],
    )
}

/// Whether `other` may give `name` to `user` with no import.
fn provides(other: &Source, user: &Source, name: &str, files: &dyn Files) -> bool {
    if !has_word(&other.text, name) && !name.contains('$') {
        return false;
    }
    let is_config = mentions(
        path::name(&other.path),
        &["eslint", "biome", ".config.", "oxlint"],
    );
    let uses_it_as_global = other.language.names.is_some()
        && !files.changed().contains(&other.path.as_str())
        && other.facts().is_unbound(name);
    let declares = is_config
        || uses_it_as_global
        || other.text.contains("declare global")
        || other.path.ends_with(".d.ts") && !is_module(other);
    // A page's plain script gives its functions to modules too.
    let is_its_page = other.language.kind == Kind::Markup && !is_module(user)
        || other.text.contains("<script>") && other.text.contains(&format!("function {name}("));
    declares
        || is_its_page
        || sets_global(other, name)
        || !is_module(other) && other.facts().bound.contains(name)
}
