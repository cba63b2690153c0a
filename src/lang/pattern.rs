//! Structural patterns in ast-grep's syntax.

use std::borrow::Cow;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use ast_grep_core::matcher::PatternBuilder;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_core::{AstGrep, PatternError};

use super::description::Grammar;
use super::{Language, Source};
use crate::base::ascii::re;

/// A pattern, compiled for its language and for each dialect that the language includes.
pub struct Pattern {
    pub text: String,
    compiled: Vec<Compiled>,
}

struct Compiled {
    language: &'static Language,
    grammar: Grammar,
    pattern: ast_grep_core::Pattern,
}

/// Code around a pattern, and the kind of node that the pattern is within it.
pub struct Frame {
    pub text: String,
    pub kind: &'static str,
}

impl Pattern {
    pub fn new(language: &'static Language, text: &str) -> Result<Self> {
        let mut all = vec![compile(language, text)?];
        all.extend(
            language
                .includes
                .iter()
                .filter_map(|dialect| compile(dialect, text).ok()),
        );
        Ok(Self {
            text: text.to_owned(),
            compiled: all,
        })
    }

    /// The byte ranges of the matches in `source`.
    pub fn find(&self, source: &Source) -> Vec<Range<usize>> {
        let Some(compiled) = self
            .compiled
            .iter()
            .find(|compiled| compiled.language == source.language)
        else {
            return Vec::new();
        };
        if !source.text.contains(&*compiled.pattern.fixed_string()) {
            return Vec::new();
        }
        let Some(tree) = source.owned_tree() else {
            return Vec::new();
        };
        let document = AstGrep::doc(StrDoc {
            src: source.text.clone(),
            lang: compiled.grammar,
            tree,
        });
        let mut ranges = Vec::new();
        for found in document.root().find_all(&compiled.pattern) {
            ranges.push(found.range());
        }
        ranges
    }
}

fn compile(language: &'static Language, text: &str) -> Result<Compiled> {
    let grammar = language.grammar.context("its language has no grammar")?;
    let frame = grammar.pattern_frame.and_then(|frame_of| frame_of(text));
    let framed = frame.and_then(|frame| {
        ast_grep_core::Pattern::contextual(&frame.text, frame.kind, grammar).ok()
    });
    let pattern = match framed {
        Some(pattern) => pattern,
        None => ast_grep_core::Pattern::try_new(text, grammar)?,
    };
    ensure!(!pattern.has_error(), "it is not valid {}", language.name);
    Ok(Compiled {
        language,
        grammar,
        pattern,
    })
}

impl ast_grep_core::Language for Grammar {
    fn expando_char(&self) -> char {
        self.pattern_hole
    }

    fn pre_process_pattern<'q>(&self, query: &'q str) -> Cow<'q, str> {
        let mut pattern = query.to_owned();
        let variables: Vec<_> = re!(r"(\$+)[A-Z_]|(\$\$\$)").all(query).collect();
        for (at, dollars) in variables.into_iter().rev() {
            let holes = self.pattern_hole.to_string().repeat(dollars.len());
            pattern.replace_range(at..at + dollars.len(), &holes);
        }
        Cow::Owned(pattern)
    }

    fn kind_to_id(&self, kind: &str) -> u16 {
        self.get_ts_language().id_for_node_kind(kind, true)
    }

    fn field_to_id(&self, field: &str) -> Option<u16> {
        self.get_ts_language()
            .field_id_for_name(field)
            .map(|id| id.get())
    }

    fn build_pattern(
        &self,
        builder: &PatternBuilder,
    ) -> Result<ast_grep_core::Pattern, PatternError> {
        builder.build(|text| StrDoc::try_new(text, *self))
    }
}

impl LanguageExt for Grammar {
    fn get_ts_language(&self) -> tree_sitter::Language {
        (self.parser)()
    }
}
