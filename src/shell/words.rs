//! Words after quoting, braces, variables and splitting, as far as they can be known beforehand.

use std::path::PathBuf;

use brush_parser::ParserOptions;
use brush_parser::ast::IoHereDocument;
use brush_parser::word::{
    self, BraceExpressionMember, BraceExpressionOrText, Parameter, ParameterExpr, SpecialParameter,
    TildeExpr, WordPiece, WordPieceWithSource,
};

use super::printing::unescape;
use super::{Shell, Stream};
use crate::base::limits;
use crate::lang::shell_syntax::can_parse_word;

/// Stands for the part of a word that only running the command would give.
pub const UNKNOWN: char = '\u{1}';

const HEREDOC_AS_WORD: &str = "$(cat <<";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Word {
    pub text: String,
    /// The word as a glob, in which quoted characters match only themselves.
    pub pattern: String,
}

impl Word {
    /// The name of the program that this word starts, without its folder or `.exe`.
    pub fn program_name(&self) -> &str {
        let name = self.text.rsplit(['/', '\\']).next().unwrap_or_default();
        name.trim_end_matches(".exe")
    }

    pub fn new(text: impl Into<String>) -> Self {
        let text = text.into();
        Self {
            pattern: glob::Pattern::escape(&text),
            text,
        }
    }

    pub fn unquoted(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            pattern: text.to_owned(),
        }
    }

    pub fn unknown() -> Self {
        Self::new(UNKNOWN)
    }

    /// Any file below `folder` whose name matches the glob `name`.
    pub fn somewhere_under(folder: &str, name: &str) -> Self {
        Self::new(format!("{folder}/{UNKNOWN}/{name}"))
    }

    pub fn is_glob(&self) -> bool {
        self.pattern != glob::Pattern::escape(&self.text)
    }

    pub fn joined<'w>(words: impl IntoIterator<Item = &'w Self>, separator: &str) -> String {
        let texts: Vec<_> = words.into_iter().map(|word| word.text.as_str()).collect();
        texts.join(separator)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    Bare,
    Quoted,
}

impl Shell<'_> {
    /// The arguments that a word of the command line becomes.
    pub(super) fn fields(&mut self, raw: &str) -> Vec<Word> {
        let alternatives = with_braces_expanded(&self.without_heredocs(raw));
        let fields = alternatives.iter();
        fields
            .flat_map(|text| self.expand(text, Quoting::Bare))
            .collect()
    }

    /// The value of a word that is not split, as in an assignment. A list of files stays a list.
    pub(super) fn unsplit(&mut self, raw: &str) -> Vec<Word> {
        let raw = self.without_heredocs(raw);
        self.expand(&raw, Quoting::Quoted)
    }

    /// `code` with a variable in the place of each `$(cat <<END ...)`, which is how agents pass
    /// long messages. The parser takes the quotes and brackets of such a text for the shell's.
    pub(super) fn without_heredocs(&mut self, code: &str) -> String {
        let (mut plain, mut rest) = (String::new(), code);
        while let Some((before, document)) = rest.split_once(HEREDOC_AS_WORD)
            && let Some((delimiter, body)) = document.split_once('\n')
            && let name = delimiter.trim_matches(['-', ' ', '\'', '"'])
            && let Some((text, after)) = body.split_once(&format!("\n{name}\n"))
            && let Some(after) = after.trim_start().strip_prefix(')')
        {
            let variable = format!("document_{}", self.variables.len());
            let is_literal = delimiter.contains(['\'', '"']) || !text.contains(['$', '`']);
            self.set(
                &variable,
                vec![Word::new(if is_literal {
                    text.to_owned()
                } else {
                    format!("{text}{UNKNOWN}")
                })],
            );
            plain += &format!("{before}${{{variable}}}");
            rest = after;
        }
        plain + rest
    }

    pub(super) fn here_document(&mut self, document: &IoHereDocument) -> String {
        let text = &document.doc.value;
        if !document.requires_expansion || !text.contains(['$', '`', '\\']) {
            return text.clone();
        }
        let parsed =
            can_parse_word(text).then(|| word::parse_heredoc(text, &ParserOptions::default()));
        match parsed {
            Some(Ok(pieces)) => Word::joined(&self.pieces(&pieces, Quoting::Quoted), " "),
            _ => format!("{text}{UNKNOWN}"),
        }
    }

    fn expand(&mut self, raw: &str, quoting: Quoting) -> Vec<Word> {
        let parsed = can_parse_word(raw).then(|| word::parse(raw, &ParserOptions::default()));
        match parsed {
            Some(Ok(pieces)) => self.pieces(&pieces, quoting),
            // A script in quotes still shows which files it names.
            _ => vec![Word::new(format!(
                "{}{UNKNOWN}",
                raw.trim_matches(['"', '\''])
            ))],
        }
    }

    /// Joins the pieces of a word. A piece with several values ends one word and starts the next.
    fn pieces(&mut self, pieces: &[WordPieceWithSource], quoting: Quoting) -> Vec<Word> {
        let mut words: Vec<Word> = Vec::new();
        let mut size = 0;
        for piece in pieces {
            let values = self.nested(|shell| shell.piece(&piece.piece, quoting));
            size += values.iter().map(|word| word.text.len()).sum::<usize>();
            let mut values = values.into_iter();
            if let Some(last) = words.last_mut()
                && let Some(first) = values.next()
            {
                last.text += &first.text;
                last.pattern += &first.pattern;
            }
            words.extend(values);
            if size > limits::COMMAND_BYTES || words.len() > limits::WORD_VALUES {
                return vec![Word::unknown()];
            }
        }
        self.steps += size / limits::COMMAND_BYTES_PER_STEP;
        words
    }

    fn piece(&mut self, piece: &WordPiece, quoting: Quoting) -> Vec<Word> {
        let text = match piece {
            WordPiece::Text(text) if quoting == Quoting::Bare => return vec![Word::unquoted(text)],
            WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => text.clone(),
            WordPiece::AnsiCQuotedText(text) => unescape(text),
            WordPiece::EscapeSequence(text) => text[1..].replace('\n', ""),
            WordPiece::DoubleQuotedSequence(inner)
            | WordPiece::GettextDoubleQuotedSequence(inner) => match inner.is_empty() {
                true => String::new(),
                false => return self.pieces(inner, Quoting::Quoted),
            },
            WordPiece::TildeExpansion(TildeExpr::Home) => return self.variable("HOME"),
            WordPiece::ParameterExpansion(expression) => {
                return split(self.parameter(expression), quoting);
            }
            WordPiece::CommandSubstitution(code)
            | WordPiece::BackquotedCommandSubstitution(code) => {
                let output = self.subshell(|shell| shell.run_text(code, &Stream::empty()));
                return match output.is_exact {
                    true => split(vec![Word::new(output.text.trim_end_matches('\n'))], quoting),
                    false => output.as_words(),
                };
            }
            WordPiece::TildeExpansion(_) | WordPiece::ArithmeticExpression(_) => UNKNOWN.into(),
        };
        vec![Word::new(text)]
    }

    fn parameter(&mut self, expression: &ParameterExpr) -> Vec<Word> {
        match expression {
            ParameterExpr::Parameter {
                parameter,
                indirect: false,
            }
            | ParameterExpr::IndicateErrorIfNullOrUnset { parameter, .. } => {
                self.variable(&name_of(parameter))
            }
            ParameterExpr::UseDefaultValues {
                parameter,
                default_value: Some(default),
                ..
            } => self
                .known(&name_of(parameter))
                .unwrap_or_else(|| self.unsplit(default)),
            _ => vec![Word::unknown()],
        }
    }

    pub(super) fn variable(&self, name: &str) -> Vec<Word> {
        self.known(name).unwrap_or_else(|| vec![Word::unknown()])
    }

    fn known(&self, name: &str) -> Option<Vec<Word>> {
        if let Some(values) = self.variables.get(name) {
            return Some(values.clone());
        }
        // The hook shares the client's environment. Only variables that name a folder are taken
        // from it.
        let folder = match name {
            "PWD" => self.cwd.clone(),
            "TMPDIR" => std::env::temp_dir(),
            _ if name.is_empty() || name.contains(['=', '\0']) => return None,
            _ => PathBuf::from(std::env::var_os(name)?),
        };
        let is_folder = folder == self.cwd || folder.is_absolute() && folder.is_dir();
        is_folder.then(|| vec![Word::new(folder.to_string_lossy())])
    }

    pub(super) fn set(&mut self, name: &str, mut values: Vec<Word>) {
        if values.len() > limits::WORD_VALUES {
            values = vec![Word::unknown()];
        }
        if self.variables.get(name).is_some_and(|old| *old != values) {
            self.reassigned.push(name.to_owned());
        }
        self.variables.insert(name.to_owned(), values);
    }

    /// Sets `$1`, `$2` and so on, and `$@`.
    pub(super) fn set_arguments(&mut self, arguments: &[Word]) {
        let arguments = self.with_globs_expanded(arguments);
        for (index, argument) in arguments.iter().enumerate() {
            self.set(&(index + 1).to_string(), vec![argument.clone()]);
        }
        self.set("@", arguments);
    }
}

/// The name of a parameter. Empty if its value can never be known.
fn name_of(parameter: &Parameter) -> String {
    match parameter {
        Parameter::Named(name) | Parameter::NamedWithAllIndices { name, .. } => name.clone(),
        Parameter::Positional(number) => number.to_string(),
        Parameter::Special(SpecialParameter::AllPositionalParameters { .. }) => "@".to_owned(),
        Parameter::Special(SpecialParameter::ShellName) => "0".to_owned(),
        _ => String::new(),
    }
}

fn split(values: Vec<Word>, quoting: Quoting) -> Vec<Word> {
    if quoting == Quoting::Quoted {
        return values;
    }
    let parts = values.iter().flat_map(|word| word.text.split_whitespace());
    parts.map(Word::unquoted).collect()
}

fn with_braces_expanded(raw: &str) -> Vec<String> {
    let is_plain = raw.matches('{').count() <= limits::SHELL_NESTING && can_parse_word(raw);
    let parts = (raw.contains('{') && raw.contains(',') && is_plain)
        .then(|| word::parse_brace_expansions(raw, &ParserOptions::default()));
    match parts {
        Some(Ok(Some(parts))) => alternatives(&parts),
        _ => vec![raw.to_owned()],
    }
}

fn alternatives(parts: &[BraceExpressionOrText]) -> Vec<String> {
    let mut texts = vec![String::new()];
    for part in parts {
        let endings: Vec<_> = match part {
            BraceExpressionOrText::Text(text) => vec![text.clone()],
            BraceExpressionOrText::Expr(members) => members.iter().flat_map(member).collect(),
        };
        if texts.len() * endings.len() > limits::WORD_VALUES {
            return vec![UNKNOWN.into()];
        }
        let starts = std::mem::take(&mut texts);
        for start in starts {
            texts.extend(endings.iter().map(|ending| format!("{start}{ending}")));
        }
    }
    texts
}

fn member(member: &BraceExpressionMember) -> Vec<String> {
    match member {
        BraceExpressionMember::Child(parts) => alternatives(parts),
        _ => vec![UNKNOWN.into()],
    }
}
