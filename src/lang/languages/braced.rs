//! Languages that have no parser here, but whose brackets a lexer can tell from their strings and
//! comments.

use super::unparsed::SLASH_COMMENTS;
use crate::base::text::{listed, mentions};
use crate::lang::brackets::{Lexer, Lexicon};
use crate::lang::description::Recognition;
use crate::lang::{Language, breakage};

const fn with_extensions(extensions: &'static str) -> Recognition {
    Recognition {
        extensions,
        ..SLASH_COMMENTS.recognition
    }
}

pub static STYLES: Language = Language {
    name: "css",
    family: "css",
    recognition: with_extensions("css scss less"),
    breakage: Some(|old, new, _| Ok(breakage::by_lexer_alone(old, new, &lexicon(skip_address)))),
    ..SLASH_COMMENTS
};

pub static KOTLIN_AND_SWIFT: Language = Language {
    name: "kotlin-and-swift",
    recognition: with_extensions("kt kts swift"),
    breakage: Some(|old, new, _| Ok(breakage::by_lexer_alone(old, new, &lexicon(skip_string)))),
    ..SLASH_COMMENTS
};

pub static PHP: Language = Language {
    name: "php",
    recognition: with_extensions("php"),
    breakage: Some(|old, new, _| {
        // HTML around the code, and the text of a here-document, may hold any brackets.
        let is_all_code = new.text.starts_with("<?php") && !mentions(&new.text, &["?>", "<<<"]);
        Ok(breakage::by_lexer_alone(old, new, &lexicon(skip_hash_comment)).filter(|_| is_all_code))
    }),
    ..SLASH_COMMENTS
};

const fn lexicon(skip_own_literal: fn(&mut Lexer) -> Option<bool>) -> Lexicon {
    Lexicon {
        has_preprocessor: false,
        skip_own_literal,
    }
}

fn skip_address(lexer: &mut Lexer) -> Option<bool> {
    match lexer.rest() {
        [b'\\', ..] => lexer.advance(2),
        [b':', b'/', b'/', ..] => lexer.advance(3),
        [b'u', b'r', b'l', b'(', next, ..] if !b"\"'$@".contains(next) => {
            lexer.skip_past(4, b")")?
        }
        _ => return Some(false),
    }
    Some(true)
}

fn skip_hash_comment(lexer: &mut Lexer) -> Option<bool> {
    // Give up at a backtick command, or at an interpolation that contains another string.
    let mut inside = lexer.rest().split(|&byte| byte == b'"');
    let opens_code =
        |text: &[u8]| text.windows(2).any(|pair| pair == b"{$") && text.ends_with(b"[");
    if lexer.rest().starts_with(b"`")
        || lexer.rest().starts_with(b"\"") && inside.nth(1).is_some_and(opens_code)
    {
        return None;
    }
    let is_comment = lexer.rest().starts_with(b"#") && !lexer.rest().starts_with(b"#[");
    if is_comment {
        lexer.skip_past(1, b"\n")?;
    }
    Some(is_comment)
}

/// Skips a string, whose interpolations may contain further strings.
fn skip_string(lexer: &mut Lexer) -> Option<bool> {
    match lexer.rest() {
        [b'#', b'"' | b'#' | b'/', ..] => return None,
        // A slash that follows no operand starts one of Swift's regular expressions.
        [b'/', ..] if !follows_operand(lexer.before()) => return None,
        [b'`', ..] => lexer.skip_past(1, b"`")?,
        [b'"', b'"', b'"', ..] => skip_raw_string(lexer)?,
        [b'"', ..] => {
            lexer.advance(1);
            skip_rest_of_string(lexer)?;
        }
        _ => return Some(false),
    }
    Some(true)
}

/// Skips a triple-quoted string. Returns `None` if it does not end, or if an interpolation contains
/// another such string.
fn skip_raw_string(lexer: &mut Lexer) -> Option<()> {
    let start = lexer.before().len();
    lexer.skip_past(3, b"\"\"\"")?;
    let body = &lexer.before()[start..];
    let last_code = memchr::memmem::rfind(body, b"${");
    last_code
        .is_none_or(|at| body[at..].contains(&b'}'))
        .then_some(())
}

fn follows_operand(before: &[u8]) -> bool {
    let code = before.trim_ascii_end();
    let is_value = |byte: &u8| byte.is_ascii_alphanumeric() || b"_)]".contains(byte);
    let last_word = code.rsplit(|byte| !byte.is_ascii_alphanumeric()).next();
    let last_word = String::from_utf8_lossy(last_word.unwrap_or_default());
    code.last().is_some_and(is_value) && !listed("return case try await in if", &last_word)
}

fn skip_rest_of_string(lexer: &mut Lexer) -> Option<()> {
    // The closing bracket of each piece of code that is open, and a quote for each string.
    let mut open = vec![b'"'];
    while let Some(&innermost) = open.last() {
        let mut length = 1;
        match (lexer.rest(), innermost) {
            ([] | [b'\n', ..], _) => return None,
            ([first, ..], _) if *first == innermost => drop(open.pop()),
            ([b'$', b'{', ..] | [b'\\', b'(', ..], b'"') => {
                open.push(if lexer.rest()[1] == b'{' { b'}' } else { b')' });
                length = 2;
            }
            ([b'\\', ..], b'"') => length = 2,
            (_, b'"') => {}
            ([b'"', ..], _) => open.push(b'"'),
            ([b'{', ..], _) => open.push(b'}'),
            ([b'(', ..], _) => open.push(b')'),
            _ => {}
        }
        lexer.advance(length);
    }
    Some(())
}
