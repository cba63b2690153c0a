//! Which of a script's unbound names are faults. A page or a bundler can provide any name, so
//! only one that the file did bind is ever reported.

use javascript_globals::GLOBALS;

use crate::base::text::{has_word, listed, mentions, words};
use crate::base::unknown::Answer;
use crate::lang::facts::Use;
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
const AMBIENT: &str = "arguments Deno React JSX NodeJS Express Record Partial Required Readonly Pick \
    Omit Exclude Extract NonNullable ReturnType Parameters InstanceType ConstructorParameters \
    Awaited NoInfer Uppercase Lowercase Capitalize Uncapitalize PromiseLike ArrayLike Iterable \
    AsyncIterable AsyncIterator IterableIterator AsyncIterableIterator Generator AsyncGenerator \
    Disposable AsyncDisposable PropertyKey RequestInit RequestInfo ResponseInit BodyInit \
    HeadersInit ErrorOptions";
/// The same for whole families of types.
const AMBIENT_PREFIXES: &[&str] = &[
    "HTML",
    "SVG",
    "ReadableStream",
    "WritableStream",
    "Readonly",
    "RTC",
];
/// Files of the tools that import names by themselves.
const AUTO_IMPORTS: &[&str] = &[
    "nuxt.config.ts",
    "nuxt.config.js",
    "auto-imports.d.ts",
    "src/auto-imports.d.ts",
];
const SHARING_EXTENSIONS: &[&str] = &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "html"];

pub struct Globals;

impl Names for Globals {
    fn lost(&self, revision: &Revision) -> Vec<Use> {
        let Some(old) = revision.old else {
            return Vec::new();
        };
        let mut uses = revision.new.facts().first_unbound();
        uses.retain(|Use { name, .. }| {
            !is_global(name)
                && revision.removed.iter().any(|line| has_word(line, name))
                && !is_from_test_runner(old, name)
                && was_bound(old, name)
        });
        uses
    }

    fn never_bound(&self, _: &Revision) -> Vec<Use> {
        Vec::new()
    }

    fn not_provided(
        &self,
        source: &Source,
        mut uses: Vec<Use>,
        files: &dyn Files,
    ) -> Answer<Vec<Use>> {
        for path in AUTO_IMPORTS {
            if files.exists(path)? {
                return Ok(Vec::new());
            }
        }
        uses.retain(|used| !declares_global(source, &used.name));
        let names: Vec<_> = uses.iter().map(|used| used.name.clone()).collect();
        for path in files.mentioning(&names, SHARING_EXTENSIONS)? {
            if path != source.path
                && let Some(other) = files.read(&path)?
            {
                uses.retain(|used| !provides(&other, source, &used.name));
            }
        }
        Ok(uses)
    }
}

fn is_in(environments: &[&str], name: &str) -> bool {
    let mut sets = environments
        .iter()
        .filter_map(|environment| GLOBALS.get(environment));
    sets.any(|set| set.contains_key(name))
}

fn is_global(name: &str) -> bool {
    is_in(RUNTIMES, name)
        || listed(AMBIENT, name)
        || AMBIENT_PREFIXES
            .iter()
            .any(|prefix| name.starts_with(prefix))
}

/// Whether `old` had the name from a test runner, which can also provide it as a global.
fn is_from_test_runner(old: &Source, name: &str) -> bool {
    let is_own_package = mentions(
        &old.text,
        &[
            &format!("require('{name}')"),
            &format!("require(\"{name}\")"),
        ],
    );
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

fn declares_global(source: &Source, name: &str) -> bool {
    source
        .lines()
        .any(|(_, text)| text.contains("/* global") && has_word(text, name))
}

fn is_module(source: &Source) -> bool {
    mentions(
        &source.text,
        &["import ", "export ", "require(", "module.exports"],
    )
}

/// Whether `other` may give `name` to `user` with no import.
fn provides(other: &Source, user: &Source, name: &str) -> bool {
    if !has_word(&other.text, name) && !name.contains('$') {
        return false;
    }
    let declares =
        other.text.contains("declare global") || other.path.ends_with(".d.ts") && !is_module(other);
    let is_its_page = other.language.kind == Kind::Markup && !is_module(user);
    let mut objects = ["window", "globalThis", "global"].into_iter();
    declares
        || is_its_page
        || objects.any(|object| other.text.contains(&format!("{object}.{name} =")))
        || !is_module(other) && other.facts().bound.contains(name)
}
