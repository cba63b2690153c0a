//! The questions that every language answers. No field has a default, so the compiler asks a new
//! language each of them; `None` and an empty list say that the rule concerned does not apply.

use super::breakage::FindBreakage;
use super::facts::Facts;
use super::functions::Redefinitions;
use super::languages::{ALL, UNKNOWN};
use super::marks::Marks;
use super::modules::Modules;
use super::names::Names;
use super::regions::Span;
use super::suppressions::Directive;
use super::testing::Tests;
use super::{SHELL, Source};
use crate::base::path;
use crate::base::text::listed;

pub struct Language {
    /// The unique name, which a config's `language` key takes.
    pub name: &'static str,
    /// Dialects share a family. A line that goes from one dialect to another counts as moved.
    pub family: &'static str,
    /// The languages that a config means as well when it names this one.
    pub includes: &'static [&'static Language],
    pub kind: Kind,
    pub features: &'static [Feature],
    pub recognition: Recognition,
    /// The tolerant parser, which gives structure.
    pub grammar: Option<Grammar>,
    /// Finds the comments and strings, in order and not overlapping.
    pub regions: fn(&Source) -> Vec<Span>,
    /// A parser that accepts every valid file, so that its error is proof.
    pub exact_parser: Option<fn(&Source) -> Facts>,
    /// Tells whether a change broke the file's syntax.
    pub breakage: Option<FindBreakage>,
    /// Finds repeated functions, where no exact parser does.
    pub redefinitions: Option<Redefinitions>,
    /// Takes out the code of another language that the file holds.
    pub embedded: Option<fn(&Source) -> Option<Embedded>>,
    pub names: Option<&'static dyn Names>,
    pub modules: Option<&'static Modules>,
    pub tests: Option<&'static Tests>,
    pub breakpoints: Option<Marks>,
    /// The comments that silence the language's linters and type checkers. File-wide ones come
    /// first.
    pub suppressions: &'static [Directive],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Program,
    Data,
    Markup,
    Document,
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Feature {
    /// Files in this language contain command lines, such as those that run the tests.
    HoldsCommands,
    /// A word without quotes is the name of something, and never a value.
    BareWordsAreNames,
    /// A call needs no brackets, so any name may be one.
    BareCalls,
    /// A method that only raises "not implemented" is how an abstract one is declared.
    AbstractMethodsRaise,
    /// A multi-line string never continues on an unindented line.
    StringsAreIndented,
    /// The language has no grammar here, but its comments can still be told reliably from its
    /// strings.
    CommentsAreCertain,
}

/// How a file is recognised as being in a language. Each field but the last is a list of words.
#[derive(Clone, Copy)]
pub struct Recognition {
    /// Further names that a config may use.
    pub aliases: &'static str,
    pub extensions: &'static str,
    pub file_names: &'static str,
    /// The programs of a `#!` line, without their version.
    pub interpreters: &'static str,
    /// Recognises a file by its path and text. This takes precedence over the extension.
    pub content: Option<fn(&str, &str) -> bool>,
}

/// A tree-sitter grammar. Each string lists kinds of named nodes, separated by spaces.
#[derive(Clone, Copy)]
pub struct Grammar {
    pub parser: fn() -> tree_sitter::Language,
    pub strings: &'static str,
    /// The code inside a string.
    pub interpolations: &'static str,
    pub functions: &'static str,
    /// The kinds of anonymous function. `namers` lists the nodes that give such a function a name,
    /// such as a variable declaration.
    pub anonymous_functions: &'static str,
    pub namers: &'static str,
    /// Classes, modules and their like.
    pub scopes: &'static str,
    /// The nodes that may wrap the statements of a body.
    pub wrappers: &'static str,
    /// The nodes before a function that belong to it.
    pub decorators: &'static str,
    /// In a structural pattern, the letter that stands for `$` where an identifier cannot hold one.
    pub pattern_hole: char,
    /// Wraps a structural pattern that would be misread by itself.
    pub pattern_frame: Option<fn(&str) -> Option<super::pattern::Frame>>,
}

/// Code inside a file of another language, as a source of its own.
pub struct Embedded {
    pub code: Source,
    /// The origin of each line of `code`.
    pub origins: Vec<Origin>,
}

#[derive(Clone, Copy)]
pub struct Origin {
    /// The line in the file.
    pub line: usize,
    /// In a notebook, the number of the cell, from 1.
    pub cell: Option<usize>,
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Language {
    pub fn of(path: &str, text: &str) -> &'static Self {
        let name = path::name(path);
        let extension = path::extension(path).to_ascii_lowercase();
        let by_content =
            || Self::first(|signs| signs.content.is_some_and(|claims| claims(path, text)));
        let by_name = || Self::first(|signs| listed(signs.file_names, name));
        let by_extension = || Self::first(|signs| listed(signs.extensions, &extension));
        by_content().unwrap_or_else(|| {
            match (by_name().or_else(by_extension), Self::of_shebang(text)) {
                (Some(named), Some(interpreted)) => named.when_run_by(interpreted, text),
                (named, interpreted) => named.or(interpreted).unwrap_or(&UNKNOWN),
            }
        })
    }

    /// The language of a file whose name says `self` and whose `#!` line says `interpreted`.
    fn when_run_by(&'static self, interpreted: &'static Self, text: &str) -> &'static Self {
        if self.family == interpreted.family || self.grammar.is_none() {
            self
        } else if *interpreted != SHELL {
            interpreted
        } else if text.contains("$0") {
            // The shell only starts the real interpreter on the same file.
            self
        } else {
            // The file is a wrapper script, or its `#!` line is a mistake.
            &UNKNOWN
        }
    }

    fn first(fits: impl Fn(&Recognition) -> bool) -> Option<&'static Self> {
        Self::all().find(|language| fits(&language.recognition))
    }

    pub(super) fn of_shebang(text: &str) -> Option<&'static Self> {
        // In Rust, `#![` starts an attribute.
        let line = text
            .strip_prefix("#!")
            .filter(|rest| !rest.starts_with('['))?;
        line.lines().next()?.split_whitespace().find_map(|word| {
            let program =
                path::name(word).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
            Self::first(|signs| listed(signs.interpreters, program))
        })
    }

    pub(super) fn all() -> impl Iterator<Item = &'static Self> {
        ALL.iter().copied()
    }

    /// The languages that have a grammar.
    pub fn parsed() -> impl Iterator<Item = &'static Self> {
        Self::all().filter(|language| language.grammar.is_some())
    }

    /// The parsed language with this name, alias or extension.
    pub fn named(name: &str) -> Option<&'static Self> {
        let name = name.to_ascii_lowercase();
        Self::parsed().find(|language| {
            let signs = &language.recognition;
            language.name == name || listed(signs.aliases, &name) || listed(signs.extensions, &name)
        })
    }

    /// Whether a config that names this language means `other`.
    pub fn covers(&self, other: &Self) -> bool {
        self == other || self.includes.contains(&other)
    }

    pub fn has(&self, wanted: Feature) -> bool {
        self.features.contains(&wanted)
    }

    pub fn is_known(&self) -> bool {
        self.kind != Kind::Unknown
    }

    pub fn is_program(&self) -> bool {
        self.kind == Kind::Program
    }

    pub fn is_document(&self) -> bool {
        self.kind == Kind::Document
    }

    /// Whether the language has a parser, exact or tolerant.
    pub fn is_parsed(&self) -> bool {
        self.grammar.is_some() || self.exact_parser.is_some()
    }

    pub fn knows_comments(&self) -> bool {
        self.grammar.is_some() || self.has(Feature::CommentsAreCertain)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_name_or_extension_is_claimed_twice() {
        let mut claimed = HashSet::new();
        for language in Language::all() {
            assert!(
                claimed.insert(format!("name {}", language.name)),
                "{}",
                language.name
            );
            for extension in language.recognition.extensions.split_whitespace() {
                assert!(claimed.insert(format!(".{extension}")), "{extension}");
            }
        }
    }

    #[test]
    fn every_kind_of_node_is_in_a_grammar_of_its_family() {
        for language in Language::parsed() {
            let grammar = language.grammar.unwrap();
            let family = Language::parsed().filter(|other| other.family == language.family);
            let parsers: Vec<_> = family
                .map(|other| (other.grammar.unwrap().parser)())
                .collect();
            let lists = [
                grammar.strings,
                grammar.interpolations,
                grammar.functions,
                grammar.anonymous_functions,
                grammar.namers,
                grammar.scopes,
                grammar.wrappers,
                grammar.decorators,
                language.tests.map_or("", |tests| tests.assertion_nodes),
            ];
            for kind in lists.join(" ").split_whitespace() {
                let is_known = parsers
                    .iter()
                    .any(|parser| parser.id_for_node_kind(kind, true) != 0);
                assert!(is_known, "{}: {kind}", language.name);
            }
        }
    }

    #[test]
    fn content_outranks_the_shebang_and_the_shebang_the_name() {
        let name = |path, text| Language::of(path, text).name;
        assert_eq!(name("app.TS", "let a"), "typescript");
        assert_eq!(name("de.ts", "<?xml version"), "xml");
        assert_eq!(name("CMakeLists.txt", ""), name("rules.cmake", ""));
        assert_eq!(name("bin/run", "#!/usr/bin/env python3.12\n"), "python");
        assert_eq!(name("run.py", "#!/usr/bin/env ruby\n"), "ruby");
        assert_eq!(name("run.ts", "#!/usr/bin/env node\n"), "typescript");
        assert_eq!(name("run.rb", "#!/bin/sh\nexec ruby -x \"$0\"\n"), "ruby");
        assert_eq!(name("run.rb", "#!/bin/sh\n"), "unknown");
        assert_eq!(name("notes", "hello"), "unknown");
    }
}
