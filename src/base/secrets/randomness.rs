//! Telling a generated value from words, identifiers and placeholders.

use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

use crate::base::text::{mentions, name_parts};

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
        || distinct < 8
        || encodes_a_sample(value)
}

/// Kubernetes manifests hold their samples in Base64.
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

pub fn looks_random(value: &str) -> bool {
    let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
    let classes = [
        u8::is_ascii_lowercase,
        u8::is_ascii_uppercase,
        u8::is_ascii_digit,
    ]
    .map(has);
    let numbers = value
        .split(|c: char| !c.is_ascii_digit())
        .filter(|digits| !digits.is_empty())
        .count();
    let longest_part = value
        .split(|c: char| !c.is_ascii_alphanumeric())
        .map(str::len)
        .max()
        .unwrap_or(0);
    // A word or two occur by chance in a long random value, but not between many numbers.
    let most_words = if numbers >= 4 { 0.8 } else { 0.6 };
    classes.iter().filter(|&&found| found).count() >= 2
        && longest_part >= 8
        && wordiness(value) < most_words
        && !is_placeholder(value)
}
