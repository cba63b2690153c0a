//! JSON, and the dialect with comments and trailing commas that some tools read.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::base::path;
use crate::base::text::{listed, mentions, offset_in};
use crate::base::unknown::Answer;
use crate::lang::breakage::{self, Breakage};
use crate::lang::description::Recognition;
use crate::lang::facts::{Definitions, Facts, ParseError};
use crate::lang::regions::{self, SLASHES, STARS};
use crate::lang::{Feature, Files, Kind, Language, Source};

pub static JSON: Language = Language {
    name: "json",
    family: "json",
    includes: &[],
    kind: Kind::Data,
    features: &[Feature::HoldsCommands],
    recognition: Recognition {
        aliases: "",
        extensions: "json jsonc webmanifest",
        file_names: "",
        interpreters: "",
        content: None,
    },
    grammar: None,
    regions: |source| regions::by_marks(source, &[SLASHES, STARS]),
    exact_parser: Some(facts),
    breakage: Some(find_breakage),
    redefinitions: None,
    embedded: None,
    names: None,
    modules: None,
    tests: None,
    breakpoints: None,
    suppressions: &[],
};

/// The names, up to their first dot, of files whose readers accept comments.
const WITH_COMMENTS: &str = "jsconfig devcontainer deno biome turbo tslint typedoc cspell nx rush api-extractor \
    pyrightconfig appsettings launch launchSettings wrangler renovate markdownlint babel language-configuration \
    keybindings omnisharp global dprint knip opencode";

pub(super) fn facts(source: &Source) -> Facts {
    let lenient = allows_comments(&source.path).then(|| without_extensions(source));
    let text = lenient.as_deref().unwrap_or(&source.text);
    if lenient.is_some() && text.trim().is_empty() {
        return Facts::default();
    }
    if let Some(error) = error_in(text) {
        return Facts {
            error: Some(error),
            ..Facts::default()
        };
    }
    let mut facts = Facts::default();
    let keys = Keys {
        source,
        text,
        scope: String::new(),
        facts: &mut facts,
    };
    // The text is valid JSON, so only the nesting depth or a huge number can cause an error here.
    keys.deserialize(&mut serde_json::Deserializer::from_str(text))
        .ok();
    facts
}

fn find_breakage(old: Option<&Source>, new: &Source, _: &dyn Files) -> Answer<Option<Breakage>> {
    let Some(error) = &new.facts().error else {
        return Ok(None);
    };
    let Some(old) = old.filter(|old| !old.text.trim().is_empty()) else {
        return Ok(breakage_of_new_file(new, error));
    };
    if let Some(error) = breakage::new_error(Some(old), new) {
        return Ok(Some(rejected_unless_for_comments(new, error)));
    }
    // A file that had comments all along has a reader that allows them.
    let is_lenient = error_with_comments(old).is_none();
    let error = error_with_comments(new).filter(|_| is_lenient);
    Ok(error.as_ref().map(Breakage::rejected))
}

fn breakage_of_new_file(new: &Source, error: &ParseError) -> Option<Breakage> {
    if new.text.trim().is_empty() || is_json_lines(new) {
        return None;
    }
    Some(rejected_unless_for_comments(new, error))
}

/// Comments alone only warn, since many readers of JSON allow them and only some of those are
/// known.
fn rejected_unless_for_comments(new: &Source, error: &ParseError) -> Breakage {
    let has_comments = new
        .lines()
        .any(|(line, _)| new.comments(line).next().is_some());
    let is_strict = listed(
        "package.json composer.json manifest.json",
        path::name(&new.path),
    );
    if is_strict || !has_comments || error_with_comments(new).is_some() {
        return Breakage::rejected(error);
    }
    Breakage {
        line: error.line,
        is_proven: false,
        message: "JSON does not allow comments".to_owned(),
        fix: "remove them, unless the file's reader allows comments",
    }
}

/// The error that remains when comments and trailing commas are allowed.
fn error_with_comments(source: &Source) -> Option<ParseError> {
    error_in(&without_extensions(source))
}

/// Whether the file is JSON Lines: several lines, each a value.
fn is_json_lines(source: &Source) -> bool {
    let mut lines = source.text.lines().filter(|line| !line.trim().is_empty());
    lines.clone().count() > 1 && lines.all(|line| error_in(line).is_none())
}

fn allows_comments(path: &str) -> bool {
    let stem = path::stem(path::name(path).trim_start_matches('.'));
    let is_tools_own = path::name(path).starts_with('.') && stem.ends_with("rc");
    listed(WITH_COMMENTS, stem)
        || is_tools_own
        || path::extension(path) == "jsonc"
        || mentions(
            path,
            &[
                "tsconfig",
                ".vscode/",
                ".devcontainer/",
                ".zed/",
                "/User/",
                "-theme.json",
            ],
        )
}

fn error_in(text: &str) -> Option<ParseError> {
    let error = serde_json::from_str::<IgnoredAny>(text).err()?;
    let message = error.to_string();
    let message = message
        .split(" at line ")
        .next()
        .unwrap_or_default()
        .replace("EOF", "the file ends");
    Some(ParseError {
        line: error.line(),
        message,
    })
}

/// The text with spaces in place of comments and trailing commas.
fn without_extensions(source: &Source) -> String {
    let whole = 0..source.text.len();
    let mut text = source.uncommented(whole.clone());
    let structure = source.code_in(whole);
    for (at, _) in structure.match_indices(',') {
        if text[at + 1..].trim_start().starts_with(['}', ']']) {
            text.replace_range(at..=at, " ");
        }
    }
    text
}

/// Walks a value and records repeated keys. A borrowed key's address gives its line.
struct Keys<'a> {
    source: &'a Source,
    text: &'a str,
    scope: String,
    facts: &'a mut Facts,
}

impl Keys<'_> {
    fn inside(&mut self, name: &str) -> Keys<'_> {
        let scope = format!("{}/{name}", self.scope);
        Keys {
            source: self.source,
            text: self.text,
            scope,
            facts: self.facts,
        }
    }
}

impl<'de> DeserializeSeed<'de> for Keys<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        value.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($method:ident($($value:ty)?)),*) => {
        $(fn $method<E>(self $(, _: $value)?) -> Result<(), E> { Ok(()) })*
    };
}

impl<'de> Visitor<'de> for Keys<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    accept!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self.inside(""))?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<(), A::Error> {
        let mut keys = Definitions::new(self.scope.as_str());
        while let Some(key) = entries.next_key::<&RawValue>()? {
            let line = self.source.line_at(offset_in(self.text, key.get()));
            let name = key.get().trim_matches('"');
            let is_comment = !name.contains(char::is_alphanumeric)
                || name.starts_with("//")
                || name
                    .trim_matches(['_', '$', '#'])
                    .eq_ignore_ascii_case("comment");
            self.facts
                .duplicates
                .extend(keys.define(name, line).filter(|_| !is_comment));
            entries.next_value_seed(self.inside(name))?;
        }
        Ok(())
    }
}
