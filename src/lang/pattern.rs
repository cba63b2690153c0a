//! Structural patterns in ast-grep's syntax.

use std::borrow::Cow;
use std::ops::Range;

use ast_grep_core::matcher::PatternBuilder;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_core::{AstGrep, PatternError};

use super::{Language, Source};

/// One pattern, compiled for each dialect that its language stands for.
pub struct Pattern(Vec<(Language, ast_grep_core::Pattern)>);

impl Pattern {
    pub fn new(language: Language, text: &str) -> Result<Self, String> {
        let compile = |language| {
            // Go reads `a.b(c)` at the top of a file as a conversion, so it gets a function around it.
            let in_go = format!("func _() {{\n{text}\n}}");
            let as_call =
                ast_grep_core::Pattern::contextual(&in_go, "call_expression", Grammar(language));
            let pattern = match as_call {
                Ok(call)
                    if language == Language::Go
                        && crate::base::ascii::re!(r"^[\w.$]+\(.*\)$").is_match(text) =>
                {
                    call
                }
                _ => ast_grep_core::Pattern::try_new(text, Grammar(language))
                    .map_err(|e| e.to_string())?,
            };
            if pattern.has_error() {
                return Err(format!("it is not valid {}", language.name()));
            }
            Ok((language, pattern))
        };
        let mut dialects = vec![compile(language)?];
        if language == Language::TypeScript {
            dialects.extend(compile(Language::Tsx));
        }
        Ok(Self(dialects))
    }

    /// The byte ranges of the matches in `source`.
    pub fn find(&self, source: &Source) -> Vec<Range<usize>> {
        let Some((language, pattern)) = self.0.iter().find(|(it, _)| *it == source.language) else {
            return Vec::new();
        };
        if !source.text.contains(&*pattern.fixed_string()) {
            return Vec::new();
        }
        let Some(tree) = source.owned_tree() else {
            return Vec::new();
        };
        let document = AstGrep::doc(StrDoc {
            src: source.text.clone(),
            lang: Grammar(*language),
            tree,
        });
        document
            .root()
            .find_all(pattern)
            .map(|found| found.range())
            .collect()
    }
}

#[derive(Clone)]
struct Grammar(Language);

impl ast_grep_core::Language for Grammar {
    /// A letter that stands for `$` where an identifier cannot hold one.
    fn expando_char(&self) -> char {
        match self.0.family() {
            Language::JavaScript | Language::Java | Language::Shell => '$',
            Language::C => '\u{10000}',
            _ => 'µ',
        }
    }

    fn pre_process_pattern<'q>(&self, query: &'q str) -> Cow<'q, str> {
        let mut pattern = query.to_owned();
        let variables: Vec<_> = crate::base::ascii::re!(r"(\$+)[A-Z_]|(\$\$\$)")
            .all(query)
            .collect();
        for (at, dollars) in variables.into_iter().rev() {
            pattern.replace_range(
                at..at + dollars.len(),
                &self.expando_char().to_string().repeat(dollars.len()),
            );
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
        builder.build(|text| StrDoc::try_new(text, self.clone()))
    }
}

impl LanguageExt for Grammar {
    fn get_ts_language(&self) -> tree_sitter::Language {
        self.0
            .grammar()
            .expect("patterns are only made for parsed languages")
    }
}
