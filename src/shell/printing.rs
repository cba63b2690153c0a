//! What `echo` and `printf` print.

use super::words::{UNKNOWN, Word};
use crate::base::ascii::re;
use crate::base::limits;

pub fn echo(words: &[Word]) -> String {
    let is_option = |word: &&Word| {
        let letters = word.text.strip_prefix('-').unwrap_or_default();
        !letters.is_empty() && letters.chars().all(|letter| "neE".contains(letter))
    };
    let options = Word::joined(words.iter().take_while(is_option), "");
    let mut text = Word::joined(words.iter().skip_while(is_option), " ");
    if options.contains('e') {
        text = unescape(&text);
    }
    // Whether a plain `echo` reads escapes depends on the shell.
    if words.iter().any(Word::is_glob) || text.contains("\\n") {
        text.push(UNKNOWN);
    }
    if !options.contains('n') {
        text.push('\n');
    }
    text
}

pub fn printf(words: &[Word]) -> String {
    let mut words = words.iter().skip_while(|word| word.text == "--");
    let format = unescape(&Word::joined(words.next(), ""));
    let (mut values, mut text) = (words.peekable(), String::new());
    loop {
        let (mut copied, unused) = (0, values.clone().count());
        for (at, conversion) in re!(r"%[-+ #.\d]*[a-zA-Z%]").all(&format) {
            text += &format[copied..at];
            copied = at + conversion.len();
            match conversion {
                "%%" => text.push('%'),
                "%s" | "%d" => text += &Word::joined(values.next(), ""),
                _ => text += &format!("{}{UNKNOWN}", Word::joined(values.next(), "")),
            }
        }
        text += &format[copied..];
        // The format is used again while that uses up values.
        let is_stuck = values.clone().count() == unused;
        if values.peek().is_none() || is_stuck || text.len() > limits::COMMAND_BYTES {
            return text;
        }
    }
}

/// Reads the escapes of `printf`, `echo -e` and `$'...'`. The rarer ones make the text unknown.
pub fn unescape(text: &str) -> String {
    let (mut plain, mut characters) = (String::new(), text.chars());
    while let Some(character) = characters.next() {
        let escaped = (character == '\\').then(|| characters.next()).flatten();
        plain.push(match escaped {
            None => character,
            Some('n') => '\n',
            Some('t') => '\t',
            Some('r') => '\r',
            Some(quoted @ ('\\' | '\'' | '"')) => quoted,
            Some(_) => UNKNOWN,
        });
    }
    plain
}
