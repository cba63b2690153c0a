//! Telling a generated value from words, identifiers and placeholders.

use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

use crate::base::text::{mentions, name_parts};

/// A value whose parts are all this short or shorter is a name made of abbreviations.
const SHORT_WORD: usize = 5;

const MADE_UP: &[&str] = &[
    "example",
    "xxxxx",
    "00000",
    "123456",
    "abcdef",
    "dummy",
    "sample",
    "placeholder",
    "changeme",
    "redacted",
    "notreal",
    "deadbeef",
    "your_",
    "your-",
    "_fake",
    "-fake",
    "fake_",
    "fake-",
    "qwerty",
    // Parts of the sample keys in Stripe's and GitHub's manuals, and of the usual sample UUID.
    "4ec39hqlyjwd",
    "bqokikjovbii",
    "26phem9ahjzv",
    "16c7e42f292c",
    "550e8400-e29b",
    // The key of Azure's storage emulator, and the subject of the usual sample JWT.
    "eby8vdm02xno",
    "ioiixmjm0nty3odkw",
];

/// Whether a person made the value up to show its shape.
pub fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let counting = lower
        .as_bytes()
        .windows(2)
        .filter(|pair| pair[1].wrapping_sub(pair[0]) <= 1)
        .count();
    let distinct = lower.bytes().collect::<HashSet<_>>().len();
    mentions(&lower, MADE_UP)
        || counting * 2 > value.len()
        || distinct < 6
        || encodes_a_sample(value)
}

/// Whether the value is Base64 for a sample text, as in Kubernetes manifests.
fn encodes_a_sample(value: &str) -> bool {
    let decoded = BASE64_STANDARD_NO_PAD
        .decode(value)
        .ok()
        .and_then(|bytes| String::from_utf8(bytes).ok());
    decoded.is_some_and(|text| {
        mentions(
            &text.to_lowercase(),
            &[
                "test", "example", "change", "dummy", "sample", "your", "password", "secret",
            ],
        )
    })
}

/// The share of the value's letters and digits that form pronounceable words.
pub fn wordiness(value: &str) -> f32 {
    let in_words: usize = name_parts(value)
        .flat_map(|part| {
            part.split(|c: char| c.is_ascii_digit())
                .map(pronounceable)
                .collect::<Vec<_>>()
        })
        .sum();
    in_words as f32
        / value
            .bytes()
            .filter(u8::is_ascii_alphanumeric)
            .count()
            .max(1) as f32
}

/// The length of `word` if it could be English, and else 0.
fn pronounceable(word: &str) -> usize {
    let is_vowel = |c: char| "aeiouy".contains(c);
    let vowels = word.chars().filter(|&c| is_vowel(c)).count();
    let rare = word.chars().filter(|&c| "jqxz".contains(c)).count();
    let longest_cluster = word.split(is_vowel).map(str::len).max().unwrap_or(0);
    let plausible = word.len() >= 3
        && vowels * 6 >= word.len()
        && rare * 4 <= word.len()
        && longest_cluster <= 4;
    if plausible { word.len() } else { 0 }
}

/// For each letter, those that commonly follow it in the words of programs.
const FOLLOWERS: [&str; 26] = [
    "bcdgiklmnprstuvwxy",
    "aeijlorsuy",
    "acehiklmorstu",
    "adeilorsu",
    "abcdefgiklmnopqrstvwxy",
    "aefilorstu",
    "aehilnorsu",
    "aeiort",
    "abcdefglmnoprstvxz",
    "so",
    "eis",
    "adeilopstuy",
    "abdeimopsuy",
    "acdefgiklnopstuv",
    "abcdfgiklmnoprstuvw",
    "aehiloprstuy",
    "u",
    "acdefgiklmnoprstuvy",
    "acehiklmopstuwy",
    "acdefhilmoprstuwy",
    "abcefilmnprst",
    "aei",
    "aehinors",
    "ceipt",
    "npst",
    "e",
];
/// Names and sentences have an oddness below `PLAIN`. Generated values reach at least `RANDOM`.
pub const PLAIN: f32 = 0.2;
const RANDOM: f32 = 0.3;

/// The share of neighbouring characters that would be unusual in a name.
pub fn oddness(value: &str) -> f32 {
    let bytes = value.as_bytes();
    let separates = |byte: u8| b"_-./".contains(&byte);
    let is_odd = |at: usize| match (bytes[at - 1], bytes[at]) {
        (one, next) if separates(one) || separates(next) => false,
        (one, next) if one.is_ascii_digit() && next.is_ascii_digit() => false,
        (one, next) if !one.is_ascii_alphabetic() || !next.is_ascii_alphabetic() => true,
        // A capital starts a word, which goes on in small letters.
        (b'a'..=b'z', b'A'..=b'Z') => !bytes[at + 1..].iter().take(2).all(u8::is_ascii_lowercase),
        (one, next) => !FOLLOWERS[usize::from(one.to_ascii_lowercase() - b'a')]
            .contains(char::from(next.to_ascii_lowercase())),
    };
    (1..bytes.len()).filter(|&at| is_odd(at)).count() as f32
        / bytes.len().saturating_sub(1).max(1) as f32
}

/// Whether a run of letters and digits reads like a word or a name.
pub fn is_word(run: &str) -> bool {
    run.len() > 2
        && (oddness(run) < PLAIN || wordiness(run) > 0.7 && !run.contains(char::is_numeric))
}

pub fn looks_random(value: &str) -> bool {
    // Digits never count as odd, so hexadecimal values are recognised by their alphabet instead.
    let is_hexadecimal = value
        .trim_start_matches("0x")
        .bytes()
        .all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    let is_short_words = value
        .split(['_', '-', '.', '/'])
        .all(|part| part.len() <= SHORT_WORD);
    (is_hexadecimal || oddness(value) >= RANDOM) && !is_short_words && !is_placeholder(value)
}
