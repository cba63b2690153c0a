//! The shell's exact parser. It backtracks, so its time doubles with each level of brackets, and
//! what nests too deeply is not given to it.

use brush_parser::ast::Program;
use brush_parser::{ParseError, ParserOptions, Token};

use crate::base::limits;

pub enum Failure {
    /// With the line at which the parser stopped, unless that is the end.
    Rejected(Option<usize>),
    TooDeep,
}

pub fn parse(code: &str) -> Result<Program, Failure> {
    let options = ParserOptions::default();
    // A here-document needs the end of its last line.
    let code = format!("{code}\n");
    let tokens = brush_parser::uncached_tokenize_str(&code, &options.tokenizer_options());
    let tokens = tokens.map_err(|_| Failure::Rejected(None))?;
    let mut depth = 0_usize;
    for token in &tokens {
        match (token, token.to_str()) {
            (Token::Operator(..), "(") | (_, "case" | "[[") => depth += 1,
            (Token::Operator(..), ")") | (_, "esac" | "]]") => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > limits::SHELL_NESTING {
            return Err(Failure::TooDeep);
        }
    }
    brush_parser::parse_tokens(&tokens, &options).map_err(|error| match error {
        ParseError::ParsingNear(place) => Failure::Rejected(Some(place.line)),
        _ => Failure::Rejected(None),
    })
}

/// Whether the expansions of a word, or of a here-document, are too many levels deep.
pub fn nests_too_deeply(word: &str) -> bool {
    let (mut closers, mut previous) = (Vec::new(), b' ');
    for byte in word.bytes() {
        let closer = match byte {
            b'(' => Some(b')'),
            b'{' => Some(b'}'),
            b'[' => Some(b']'),
            _ => None,
        };
        if closer.is_some() && (!closers.is_empty() || b"$@!?*+".contains(&previous)) {
            closers.extend(closer);
        } else if closers.last() == Some(&byte) {
            closers.pop();
        }
        if closers.len() > limits::SHELL_NESTING {
            return true;
        }
        previous = byte;
    }
    false
}
