//! Bytes as text, and the words in a text.

use std::borrow::Cow;

/// UTF-8, or what a byte order mark says. U+FFFD stands for each byte that is not valid.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Whether `text` contains one of `words`. Rules use this as a prefilter before a regex or a
/// parser.
pub fn mentions(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.contains(word))
}

/// Whether a list of words, separated by white space, holds `word`.
pub fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == word)
}

/// The identifiers and numbers in `text`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

pub fn has_word(text: &str, word: &str) -> bool {
    text.contains(word) && words(text).any(|found| found == word)
}

/// The lower-case words of a name: `parseHTTP_test.go` has `parse`, `http`, `test` and `go`.
pub fn name_parts(name: &str) -> impl Iterator<Item = String> + use<> {
    let mut parts = vec![String::new()];
    let mut after_lower = false;
    for character in name.chars() {
        if !character.is_alphanumeric() || character.is_uppercase() && after_lower {
            parts.push(String::new());
        }
        if let Some(part) = parts.last_mut().filter(|_| character.is_alphanumeric()) {
            part.push(character.to_ascii_lowercase());
        }
        after_lower = character.is_lowercase() || character.is_ascii_digit();
    }
    parts.into_iter().filter(|part| !part.is_empty())
}

/// Where `part`, which is a slice of `whole`, starts in it.
pub fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// The number of bytes of white space that a line starts with.
pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_splits_at_punctuation_and_at_capitals() {
        let parts: Vec<_> = name_parts("parseHTTP_test.v2Api.go").collect();
        assert_eq!(parts, ["parse", "http", "test", "v2", "api", "go"]);
    }

    #[test]
    fn a_byte_order_mark_chooses_the_encoding_and_is_dropped() {
        assert_eq!(decode(b"\xef\xbb\xbfa"), "a");
        assert_eq!(decode(b"\xff\xfea\0\xe9\0"), "aé");
    }
}
