//! A bound on how deeply a parser would recurse. A stack overflow cannot be caught, so it has to
//! be foreseen.

use super::Source;
use crate::base::limits;

/// A quoted text that is longer than this is skipped, since it may hold encoded data. A shorter one
/// is scanned, since it may not be a string at all.
const LONG_STRING: usize = 256;

/// Whether brackets nest too deeply, or one expression chains too many operators.
pub fn is_excessive(source: &Source) -> bool {
    let (text, is_program) = (source.text.as_bytes(), source.language.is_program());
    // `chain` counts the operators of the current expression. `outer` saves that count at each open
    // bracket.
    let (mut chain, mut outer, mut at) = (0, Vec::new(), 0);
    let mut last = b'\n';
    while let Some(&byte) = text.get(at) {
        at += 1;
        match byte {
            b' ' | b'\t' | b'\r' => {
                let rest = &text[at..];
                chain += usize::from(
                    rest.starts_with(b"else")
                        || rest.starts_with(b"not ")
                        || rest.starts_with(b"await "),
                );
                continue;
            }
            b'(' | b'[' | b'{' => outer.push(chain),
            b')' | b']' | b'}' => chain = outer.pop().map_or(chain, |before| before + 1),
            b',' | b';' => chain = outer.last().copied().unwrap_or(0),
            b'\n' if ends_statement(last, &text[at..]) => {
                chain = outer.last().copied().unwrap_or(0)
            }
            b'"' | b'\'' | b'`' => {
                let length = memchr::memchr2(byte, b'\n', &text[at..])
                    .filter(|&it| it > LONG_STRING && text[at + it] == byte);
                at += length.map_or(0, |it| it + 1);
            }
            b'!' | b'~' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>'
            | b'?' | b':' | b'.' | b'=' => chain += 1,
            _ => {}
        }
        last = byte;
        if outer.len() > limits::NESTING || is_program && chain > limits::CHAIN {
            return true;
        }
    }
    false
}

fn ends_statement(last: u8, rest: &[u8]) -> bool {
    let next = rest[..rest.len().min(200)].trim_ascii_start();
    let is_comment = next.starts_with(b"//") || next.starts_with(b"* ") && last != b')';
    is_comment
        || !b"+-*&|?=.\\".contains(&last)
            && !next.first().is_some_and(|it| b"+-*&|?:.".contains(it))
            && !next.starts_with(b"else")
}
