//! The set of words that a command can write or search for.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::base::text::name_parts;
use crate::lang::markers;

/// A word that is shorter than this is not distinctive. It may be an option, an extension or a
/// mode.
const DISTINCTIVE_LENGTH: usize = 3;
/// A longer word is not searched for a substitution inside it.
const LONGEST_WORD: usize = 40;

/// A set of words. They are hashed, since a command may hold a secret.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Vocabulary(pub HashSet<u32>);

fn digest(word: &str) -> u32 {
    let hash = blake3::hash(word.as_bytes());
    u32::from_le_bytes(hash.as_bytes().as_chunks().0[0])
}

/// The parts of words in `text`, and its conflict markers.
pub fn words_of(text: &str) -> Vec<String> {
    let mut words: Vec<_> = name_parts(text).collect();
    for marker in ["<", "=", ">", "|"].map(|sign| sign.repeat(markers::LENGTH)) {
        if text.contains(&marker) {
            words.push(marker);
        }
    }
    words
}

impl Vocabulary {
    /// The words that the given commands and scripts can write.
    pub fn of_commands(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut vocabulary = Self::default();
        for text in texts {
            let text = text.as_ref();
            vocabulary.add(text);
            // In `\nword`, the letter of the escape is not part of the word.
            for after_escape in text.split('\\').skip(1) {
                vocabulary.add_first(after_escape.get(1..).unwrap_or_default());
            }
            // Likewise, sed's commands `a`, `i` and `c` need no space before their text.
            for part in text.split(|letter: char| letter.is_numeric() || "\n$/;{".contains(letter))
            {
                let rest = part.strip_prefix(['a', 'i', 'c']).unwrap_or_default();
                vocabulary.add_first(rest);
            }
        }
        vocabulary
    }

    pub fn add(&mut self, text: &str) {
        self.0
            .extend(words_of(text).iter().map(|word| digest(word)));
    }

    fn add_first(&mut self, text: &str) {
        self.add(
            text.split(|letter: char| !letter.is_alphanumeric())
                .next()
                .unwrap_or_default(),
        );
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.contains(&digest(word))
    }

    pub fn has_distinctive_word_of(&self, text: &str) -> bool {
        name_parts(text).any(|word| word.len() >= DISTINCTIVE_LENGTH && self.has(&word))
    }

    /// Whether `new` is `old` with a part of it removed, or replaced by one of these words.
    pub fn can_reword(&self, old: &str, new: &str) -> bool {
        if new.len() > LONGEST_WORD {
            return false;
        }
        let places: Vec<_> = (0..=new.len())
            .filter(|&at| new.is_char_boundary(at))
            .collect();
        let starts = places.iter().filter(|&&at| old.starts_with(&new[..at]));
        starts.into_iter().any(|&start| {
            let mut ends = places
                .iter()
                .filter(|&&at| at >= start && old.ends_with(&new[at..]));
            ends.any(|&end| start == end || self.has(&new[start..end]))
        })
    }
}

impl From<Vocabulary> for Vec<u32> {
    fn from(vocabulary: Vocabulary) -> Self {
        vocabulary.0.into_iter().collect()
    }
}
